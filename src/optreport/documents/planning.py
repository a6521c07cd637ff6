"""The plan of a build: the engine's plan of the steps, and what each document's text needs."""

from dataclasses import dataclass
from pathlib import Path

from optreport.documents.document import Document
from optreport.documents.manuscripts import manuscript, typesetter_digest, typesetter_files
from optreport.documents.text_jobs import WRITTEN_WITH_TEXT, Text, text_rules
from optreport.engine.plan.jobs import Rule
from optreport.engine.plan.model import Plan
from optreport.engine.plan.planner import load
from optreport.engine.plan.schedule import refuse_taken_names, step_rules
from optreport.engine.project import Request
from optreport.files import content_digest


@dataclass
class BuildPlan:
    steps: Plan
    texts: dict[str, Text]  # by the name of the document

    @property
    def rules(self) -> list[Rule]:
        """One for each name, since studies share theirs."""
        rules: list[Rule] = []
        for name, project in self.steps.projects.items():
            rules += [rule for step in project.steps.values() for rule in step_rules(project, step)]
            rules += text_rules(project, self.texts[name]).values()
        return list({rule.name: rule for rule in rules}.values())

    @property
    def targets(self) -> list[Path]:
        """Each document's files, and the marker of its last job."""
        return [
            path for text in self.texts.values() for path in (text.pdf, text.html, text.receipt("claims"))
        ]


def plan_documents(request: Request) -> BuildPlan:
    """Runs in the worker, since it imports the steps."""
    loaded, typesetter, texts = load(request), typesetter_digest(), {}
    plan, taken = loaded.plan, ["all", *WRITTEN_WITH_TEXT]
    for document in loaded.projects:
        assert isinstance(document, Document)
        project, nodes = plan.projects[document.name], list(loaded.nodes[document.name].values())
        texts[document.name] = text = Text(
            manuscript=manuscript(document, nodes),
            typesetter=typesetter,
            home=project.home,
            lock_file=project.lock_file,
            rule_stem="report" if document.scope else document.name,
            tables_pattern=document.pattern(document.tables),
            prints_answer=document.prints_answer,
        )
        taken += [rule.name for rule in text_rules(project, text).values()]
    refuse_taken_names(plan.projects.values(), taken)
    plan.watched |= {str(path): content_digest(path) for path in typesetter_files()}
    return BuildPlan(plan, texts)
