"""The course report as a project for the engine."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from optreport import course
from optreport.course.schema import Course
from optreport.course.sections import belongs_to, selected
from optreport.course.settings import Find, resolved, users_files
from optreport.documents.document import Document
from optreport.engine.steps import steps_in
from optreport.errors import InputError
from optreport.paths import TEMPLATES


def _modules() -> dict[str, ModuleType]:
    """Every module of this package, under a name such as "part_one.hinge"."""
    prefix = f"{course.__name__}."
    found = pkgutil.walk_packages(course.__path__, prefix)
    return {module.name.removeprefix(prefix): import_module(module.name) for module in found}


def project(settings: Mapping[str, Any], find: Find) -> Document:
    """The chosen sections' steps and text. Any other step runs only if one of those needs it."""
    modules = _modules()
    every_step = steps_in(*modules.values())

    overridden = {step.name for step in every_step} - set(Course.__struct_fields__)
    for step in every_step:
        if step.options.config and step.name in overridden & settings.keys():
            # The text and the replication would still go by the config.
            raise InputError(f"config: {step.name} is set through the keys of config/config.yaml")
    config = resolved({key: value for key, value in settings.items() if key not in overridden}, find)
    body, appendices = selected(config["sections"])
    shown = [
        module
        for name, module in modules.items()
        if any(belongs_to(name, section) for section in body + appendices)
    ]
    for module in shown:
        if hasattr(module, "check"):
            module.check(config)

    return Document(
        name="report",
        steps=steps_in(*shown),
        optional=steps_in(*(module for module in modules.values() if module not in shown)),
        text=TEMPLATES / "course/report.md",
        config=config,
        overrides={key: value for key, value in settings.items() if key in overridden},
        variables={"sections": body + appendices, "body": body, "appendices": appendices},
        prints_answer=False,
        watched=users_files(config),
    )
