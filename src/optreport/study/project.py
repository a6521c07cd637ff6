"""Each study in the config, as a document of the engine."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from optreport.config import convert
from optreport.documents.document import Document
from optreport.engine.steps import steps_in
from optreport.errors import InputError
from optreport.files import write_atomically
from optreport.paths import TEMPLATES
from optreport.study import steps
from optreport.study.metrics import NAMES
from optreport.study.models.loading import model_in
from optreport.study.names import check_name, claim, folder_of, task_file
from optreport.study.prepare.table import prepare
from optreport.study.prepare.validation_file import read_validation_file
from optreport.study.sections import (
    answer,
    comparison,
    data,
    drivers,
    misses,
    new_groups,
    probabilities,
    time_order,
    tuning,
    validation,
)
from optreport.study.settings import BASELINES, SELECTED, Models, Study

Find = Callable[[str, str], Path]

# The HTML may embed these whole: they keep to the rules of `disclosure`. summary.csv and model.json do not.
PUBLIC_TABLES = [
    *("model_scores", "split_scores", "methods", "new_groups", "split_new_groups", "blocks", "validation"),
    *("importance", "split_importance", "effects", "coefficients", "columns", "left_out"),
    *("intervals", "split_intervals", "all_misses", "miss_bands"),
    *("classes", "split_recalls", "confusion", "reliability", "thresholds"),
    *("cv_curves", "learning", "convergence"),
]


def projects(studies: Mapping[str, Any], models: Mapping[str, Any], find: Find) -> list[Document]:
    modules = convert(models, Models, "models")
    for task, baseline in BASELINES.items():
        if not getattr(modules, task).get(baseline):
            raise InputError(f"config: models.{task}.{baseline} is the baseline and cannot be left out")
        if SELECTED in getattr(modules, task):
            raise InputError(f"config: models.{task}.{SELECTED} is a reserved name")
    asked = {str(name): convert(study, Study, f"studies.{name}") for name, study in studies.items()}
    return [_project(name, study, modules, find) for name, study in asked.items()]


def _project(name: str, study: Study, modules: Models, find: Find) -> Document:
    check_name(name)
    file, *validation_files = (find(path, f"study “{name}”") for path in (study.file, *study.validation))
    owner = claim(name, file, str(study.target))
    # The files are read here and nowhere else: the task decides which models run, and a fault shows before
    # any job does. The steps get the arrays as settings, and so depend on the values and not on the bytes.
    prepared = prepare(file, study)
    validation_sets = [read_validation_file(other, study, prepared) for other in validation_files]

    dataset, task = prepared.dataset, prepared.profile["task"]
    write_atomically(task_file(name), task.encode())
    learners = {
        key: model_in(module, f"models.{task}.{key}")
        for key, module in getattr(modules, task).items()
        if module
    }
    sections = [answer, comparison, drivers, probabilities if dataset.classes else misses, data, tuning]
    if dataset.times is not None:
        sections.append(time_order)
    if prepared.suspected_groups:
        sections.append(new_groups)
    if validation_sets:
        sections.append(validation)
    config = {
        "claim": owner,
        "prepared": prepared,
        "validation_sets": validation_sets,
        "learners": learners,
        "baseline": BASELINES[task],
        "seeds": study.seeds,
        "suspects_groups": bool(prepared.suspected_groups),
        "split_seeds": list(dataset.blocks or study.split_seeds),
    }
    return Document(
        name=name,
        steps=steps_in(steps, *sections),
        text=TEMPLATES / "study" / "study.md",
        config=config,
        variables={"name": name, "public_tables": PUBLIC_TABLES, "metric_names": NAMES},
        results=str(folder_of("{scope}")),
        tables="",
        scope=name,
        rule_prefix="study_",
        private=True,
        watched=[file, *validation_files, *folder_of(name).glob("owner.json")],
    )
