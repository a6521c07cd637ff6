"""Each study in the config, as a document of the engine."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from optreport.config import convert
from optreport.engine.project import Project
from optreport.engine.steps import steps_in
from optreport.errors import InputError
from optreport.paths import TEMPLATES
from optreport.reader.options import KEYS, Conventions
from optreport.study import steps
from optreport.study.jobs import model_in
from optreport.study.metrics import NAMES
from optreport.study.names import check_name, claim, folder_of
from optreport.study.prepare.table import prepare
from optreport.study.prepare.validation_file import read_validation_file
from optreport.study.sections import (
    answer,
    comparison,
    data,
    drivers,
    misses,
    probabilities,
    time_order,
    tuning,
    validation,
)
from optreport.study.settings import BASELINES, SELECTED, Models, Study

Find = Callable[[str, str], Path]

# These hold no row of the user's table, so the HTML may offer them as its figures' data.
PUBLIC_TABLES = [
    "split_scores",
    "importance",
    "effects",
    "reliability",
    "cv_curves",
    "learning",
    "convergence",
]


def projects(studies: Mapping[str, Any], models: Mapping[str, Any], find: Find) -> list[Project]:
    modules = convert(models, Models, "models")
    for task, baseline in BASELINES.items():
        if not getattr(modules, task).get(baseline):
            raise InputError(f"config: models.{task}.{baseline} is the baseline and cannot be left out")
        if SELECTED in getattr(modules, task):
            raise InputError(f"config: models.{task}.{SELECTED} is a reserved name")
    asked = {str(name): convert(study, Study, f"studies.{name}") for name, study in studies.items()}
    return [_project(name, study, modules, find) for name, study in asked.items()]


def _texts(value: Any) -> Any:
    """Columns and sheets may go by number."""
    return value if value is None else list(map(str, value)) if isinstance(value, list) else str(value)


def _reading(study: Study) -> dict[str, Any]:
    """The arguments of `prepare`."""
    layout = {key: getattr(study, key) for key in KEYS} | {"sheet": _texts(study.sheet)}
    names = {
        key: _texts(getattr(study, key))
        for key in ("target", "features", "drop", "categorical", "group", "time")
    }
    reading = names | {key: getattr(study, key) for key in ("task", "metric", "folds", "test_fraction")}
    # Random splits do not depend on one another, so more seeds must leave the rest of the reading as it is.
    return reading | {"layout": layout, "block_seeds": [] if study.time is None else study.split_seeds}


def _project(name: str, study: Study, modules: Models, find: Find) -> Project:
    check_name(name)
    file, *validation_files = (find(path, f"study “{name}”") for path in (study.file, *study.validation))
    own, reading = claim(name, file, str(study.target)), _reading(study)
    # Reading the files now shows their faults before any job runs; and the task decides which models do.
    prepared = prepare(file, **reading)
    dataset, profile = prepared.dataset, prepared.profile
    conventions = Conventions(**profile["conventions"])
    for other in validation_files:
        read_validation_file(
            str(other),
            reading["layout"],
            prepared.features,
            profile["target"],
            profile["classes"],
            conventions,
        )

    task = profile["task"]
    learners = {
        key: model_in(module, f"models.{task}.{key}")
        for key, module in getattr(modules, task).items()
        if module
    }
    sections = [answer, comparison, drivers, probabilities if dataset.classes else misses, data, tuning]
    sections += [time_order] * (dataset.times is not None) + [validation] * bool(validation_files)
    config = {
        "file": file,
        "claim": own,
        "reading": reading,
        "layout": reading["layout"],
        "validation_files": validation_files,
        "learners": learners,
        "baseline": BASELINES[task],
        "seeds": study.seeds,
        "split_seeds": list(dataset.blocks or study.split_seeds),
    }
    return Project(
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
