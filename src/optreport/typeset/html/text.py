"""Plain text and numbers as HTML."""

import unicodedata
from html import escape

from optreport.typeset.formats import LOWERED, POWER


def text_html(text: str) -> str:
    html = escape(unicodedata.normalize("NFC", text), quote=False)
    return POWER.sub(lambda power: f"<sup>{power[0].translate(LOWERED)}</sup>", html)


def attributes(**values: object) -> str:
    """Writes those that are not empty, as in ` data-row="3"` for `data_row=3`. `class_` is `class`."""
    given = {
        name.rstrip("_").replace("_", "-"): value for name, value in values.items() if value not in (None, "")
    }
    return "".join(f' {name}="{escape(str(value))}"' for name, value in given.items())


def classes(*names: object) -> str:
    return " ".join(str(name) for name in names if name)
