"""From projects to the plan: a rule for each step, and a job with a digest for each batch of its cells."""

import inspect
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from optreport.engine.batches import Cell, batches, combinations, slice_name, split_axes
from optreport.engine.digests import digest_steps
from optreport.engine.fingerprint.sources import source_bytes, source_modules
from optreport.engine.graph import Node, resolve
from optreport.engine.manuscripts import manuscript, typesetter_digest, typesetter_files
from optreport.engine.plan import Document, Job, Plan, Request, Rule
from optreport.engine.project import Project
from optreport.files import bytes_digest, content_digest, text_digest

# These are written along with the text.
_RESERVED = ("findings", "sources")


class Planned:
    """The plan, and the steps behind it."""

    def __init__(self, request: Request, projects: Sequence[Project]) -> None:
        self.nodes: dict[tuple[str, str], Node] = {}
        self.plan = Plan(request, [], {}, {})
        self._last: dict[Node, list[Job]] = {}  # the jobs after which a step's results exist
        self._by_slice: dict[Node, dict[str, Job]] = {}
        graphs = [resolve(project) for project in projects]
        digest_steps([node for nodes in graphs for node in nodes])
        for project, nodes in zip(projects, graphs, strict=True):
            for node in nodes:
                self.nodes[project.name, node.step.name] = node
                self._add_step(node)
                self.plan.watched |= {str(path): digest for path, digest in node.reach.files.items()}
            self._add_document(project, nodes)
            self.plan.watched |= {str(path): content_digest(path) for path in project.watched}
        sources = {
            *source_modules(),
            *typesetter_files(),
            *(f for n in self.nodes.values() for f in n.sources),
        }
        self.plan.watched |= {file: bytes_digest(source_bytes(file)) for file in sources}
        self._refuse_taken_names()

    def _add(
        self,
        rule: Rule,
        action: str,
        project: Project,
        step: str,
        own: object,
        needs: Iterable[Job],
        batch: str = "",
    ) -> Job:
        needs = list(dict.fromkeys(needs))
        wildcards = {name: value for name, value in (("scope", project.scope), ("batch", batch)) if value}
        digest = text_digest(repr([own, rule.outputs, [job.digest for job in needs]]))
        self.plan.jobs.append(job := Job(rule, action, project.name, step, wildcards, digest, needs))
        return job

    def _add_step(self, node: Node) -> None:
        step, project = node.step, node.project
        if not node.axes:
            rule = _rule(node, step.name, list(node.outputs.values()))
            action = "cells" if step.has_cells else "result"
            job = self._add(rule, action, project, step.name, node.reach.digest, self._needs(node, [{}]))
            self._last[node], self._by_slice[node] = [job], {"all": job}
            return

        groups = batches(node)
        rule = _rule(node, step.name, [], batch_size=len(next(iter(groups.values()))))
        unsplit = [name for name in node.axes if name not in split_axes(node)]
        grid = text_digest(
            repr([(n, [(v, node.axes[n].digest(v)) for v in node.axes[n].values]) for n in unsplit])
        )
        self._last[node], self._by_slice[node] = [], {}
        for batch, slices in groups.items():
            labels = [
                [(name, label, node.axes[name].digest(label)) for name, label in s.items()] for s in slices
            ]
            own = [node.reach.digest, grid, labels]
            job = self._add(rule, "cells", project, step.name, own, self._needs(node, slices), batch)
            self._last[node].append(job)
            self._by_slice[node] |= {slice_name(node, part): job for part in slices}
        if step.stage == "experiment":
            rule = _plain_rule(project, f"{step.name}_csv", "table", list(node.outputs.values()))
            rule.description = f"Joins the rows of {step.name}."
            self._last[node] = [
                self._add(rule, "gather", project, step.name, list(node.axes), self._last[node])
            ]

    def _needs(self, node: Node, slices: Sequence[Cell]) -> Iterable[Job]:
        for needed in node.inputs.values():
            if needed.step.stage != "dataset" or not slices[0].keys() & set(split_axes(needed)):
                yield from self._last[needed]
                continue
            for part in slices:
                for wanted in combinations(needed, split_axes(needed), part):
                    yield self._by_slice[needed][slice_name(needed, wanted)]

    def _add_document(self, project: Project, nodes: Sequence[Node]) -> None:
        text = manuscript(project, nodes)
        self.plan.documents[project.name] = Document(text, project.path(project.home), project.prints_answer)
        name, file = ("report", "{scope}") if project.scope else (project.name, project.name)
        public = [f"report/{file}.pdf", f"report/{file}.html"]
        public += [project.pattern(project.tables, f"{table}.csv") for table in _RESERVED]
        # Snakemake deletes a job's outputs before it runs. So the text is set out of sight and then
        # published, and the last good PDF outlives a fault.
        needs, own = [job for node in nodes for job in self._last[node]], [text, typesetter_digest()]
        for action, rule_name, description in (
            ("html", f"{name}_text", "Sets the text."),
            ("pdf", f"{name}_pages", "Lays the text out as a PDF."),
            ("publish", name, "Puts the finished document in report/."),
            ("claims", f"{name}_claims", "Fails while a claim of the text is false."),
        ):
            rule = _plain_rule(project, rule_name, "document", public if action == "publish" else [])
            rule.description = description
            needs, own = [self._add(rule, action, project, "", own, needs)], []

    def _refuse_taken_names(self) -> None:
        ours = {"all", *_RESERVED} | {
            j.rule.name for j in self.plan.jobs if j.action not in ("cells", "result")
        }
        first: dict[str, Node] = {}
        for node in self.nodes.values():
            if (name := node.project.rule_name(node.step.name)) in ours or not name.isidentifier():
                raise node.step.fault(f"a step cannot be called {name}, which the workflow uses itself")
            if first.setdefault(name.casefold(), node).step is not node.step:
                raise node.step.fault(f"{name} differs from {first[name.casefold()].step.name} only in case")


def _plain_rule(project: Project, name: str, stage: str, outputs: list[str]) -> Rule:
    receipt, log = f"{project.home}/{name}/receipt.json", f"{project.logs}/{name}.log"
    return Rule(project.rule_name(name), stage, receipt, log, outputs)


def _rule(node: Node, name: str, outputs: list[str], batch_size: int = 0) -> Rule:
    step, options = node.step, node.step.options
    rule = _plain_rule(node.project, name, step.stage, outputs)
    if batch_size:
        rule.receipt = str(Path(rule.receipt).with_name("{batch}.json"))
        rule.log = f"{node.project.logs}/{name}/{{batch}}.log"
    if step.stage == "finding":
        rule.outputs = []  # its file is internal
    if options.memory_mb:
        rule.resources["mem_mb"] = math.ceil(options.memory_mb)
    if options.minutes:
        rule.resources["runtime"] = math.ceil(options.minutes * max(1, batch_size / (options.block or 1)))
    if options.threads > 1:  # Snakemake would cut its threads down to the profile's cores
        rule.resources["cpus_per_task"] = int(options.threads)
    rule.threads, rule.local = int(options.threads), not (step.has_cells or rule.resources)
    rule.description = (inspect.getdoc(step.function) or "").partition("\n")[0]
    return rule
