"""The typefaces, which come with the theme and with Matplotlib: no system font is needed."""

import base64
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from optreport.paths import TEMPLATES

_THEME = TEMPLATES / "theme"
FOLDER = _THEME / "fonts"
METRICS = FOLDER / "metrics.json"

_STYLES = {"": "", "-bold": "Bol", "-italic": "Italic", "-bold-italic": "BolIta"}
_SMALL = [*(family + style for family in ("text", "math") for style in _STYLES), "math-alternate", "code"]
_RARE = "math-rare"  # this one is large, and few papers need it
# The PDF takes whole fonts, since it embeds only the letters that it uses. "wide" has those that others lack.
_WHOLE = {f"text{style}": f"STIXGeneral{file}" for style, file in _STYLES.items()}
_WHOLE |= {"code": "DejaVuSansMono", "wide": "DejaVuSans"}


def _face(name: str, address: str) -> str:
    weight, style = "bold" if "bold" in name else "normal", "italic" if "italic" in name else "normal"
    family = "Report" + name.removesuffix("-italic").removesuffix("-bold").title().replace("-", "")
    face = f"font-family: {family}; font-weight: {weight}; font-style: {style}"
    return f"@font-face {{ {face}; src: url({address}) }}\n"


def for_screen(read: Callable[[Path], bytes], formulas: Iterable[str]) -> str:
    """Gives the CSS that embeds the fonts and styles the formulas, which are given as HTML."""
    names = [*_SMALL, _RARE] if any(_RARE in formula for formula in formulas) else _SMALL
    contents = {name: base64.b64encode(read(FOLDER / f"{name}.woff2")).decode() for name in names}
    faces = "".join(_face(name, f"data:font/woff2;base64,{content}") for name, content in contents.items())
    return faces + read(_THEME / "formulas-screen.css").decode()


def for_print() -> str:
    """Gives the same for print, where fonts go by name, so that the page is small and holds no path."""
    faces = "".join(_face(name, f"font:{name}") for name in _WHOLE)
    return faces + (_THEME / "formulas-print.css").read_text(encoding="utf-8")


def content(name: str) -> bytes:
    if name not in _WHOLE:
        return (FOLDER / f"{name}.woff2").read_bytes()
    package = find_spec("matplotlib")  # found but not imported, which is slow
    assert package and package.origin
    return (Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / f"{_WHOLE[name]}.ttf").read_bytes()
