"""Plain text and numbers as HTML."""

from html import escape

from optreport.typeset.formats import LOWERED, POWER


def text_html(text: str) -> str:
    return POWER.sub(lambda power: f"<sup>{power[0].translate(LOWERED)}</sup>", escape(text, quote=False))


def attributes(**values: object) -> str:
    """Writes those that are not empty, as in ` data-row="3"` for `data_row=3`. `class_` is `class`."""
    given = {
        name.rstrip("_").replace("_", "-"): value for name, value in values.items() if value not in (None, "")
    }
    return "".join(f' {name}="{escape(str(value))}"' for name, value in given.items())


def classes(*names: object) -> str:
    return " ".join(str(name) for name in names if name)
