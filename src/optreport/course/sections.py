"""The report's sections, in order.

The steps of a section NAME are in the module or folder NAME, in its part's folder or directly in course/, and
in any module NAME_*.py beside it. Its text is templates/course/NAME.md. Each part opens with a section of the
part's own name, whose steps are in the part's data.py.
"""

from collections.abc import Sequence

from optreport.errors import InputError

PARTS = {
    "part_one": (
        "closed_form",
        "descent",
        "logistic",
        "sgd",
        "linear_programme",
        "hinge",
    ),
    "part_two": (
        "degrees",
        "penalties",
        "scaling",
        "dual",
        "tuning",
        "audit",
        "cross_validation",
    ),
}
APPENDICES = ("replication",)


def selected(wanted: Sequence[str] | None) -> tuple[list[str], list[str]]:
    """The body and the appendices that hold the wanted sections, or all of them."""
    known = [*(name for names in PARTS.values() for name in names), *APPENDICES]
    for name in wanted or ():
        if name not in known:
            raise InputError(f"config: sections has no “{name}”; choose from {', '.join(known)}")
    body = []
    for part, names in PARTS.items():
        if chosen := [name for name in names if name in (wanted or known)]:
            body += [part, *chosen]
    return body, [name for name in APPENDICES if name in (wanted or known)]


def belongs_to(module: str, section: str) -> bool:
    """Whether a module of this package, such as "part_one.hinge", holds steps of the section."""
    if section in PARTS:
        return module == f"{section}.data"
    name = next((piece for piece in module.split(".") if piece not in PARTS), "")
    return name == section or name.startswith(f"{section}_")
