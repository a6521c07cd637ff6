"""LaTeX formulas as SVG images, since WeasyPrint has no MathML."""

import base64
import re
from importlib.metadata import version
from pathlib import Path

from markupsafe import Markup

from optreport.files import file_digest, text_digest, write_atomically

_SIZE = 100  # of the font, in the SVG's units


class Formulas:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._typesetter = [
            file_digest(Path(__file__)),
            *map(version, ("ziamath", "ziafont", "latex2mathml")),
        ]

    def image(self, latex: str, inline: bool = True) -> Markup:
        latex = " ".join(str(latex).split())
        path = self._cache / f"{text_digest(repr([latex, inline, self._typesetter]))}.svg"
        if not path.exists():
            write_atomically(path, _typeset(latex, inline).encode())
        svg = path.read_text(encoding="utf-8")
        _, top, width, height = (
            float(n) / _SIZE for n in svg.split('viewBox="')[1].partition('"')[0].split()
        )
        style = (
            f"width:{width:.3f}em;height:{height:.3f}em" + f";vertical-align:{-top - height:.3f}em" * inline
        )
        return Markup('<img class="formula" src="{}" alt="{}" style="{}">').format(
            svg_address(svg), latex, style
        )


def _typeset(latex: str, inline: bool) -> str:
    import ziamath  # not needed while every formula is cached

    ziamath.config.svg2 = False  # plain paths draw faster than <use>
    ziamath.config.precision = 1
    formula = ziamath.Latex(latex, size=_SIZE, inline=inline)
    if unknown := re.search(r"\\[a-zA-Z]+", formula.mathmlstr()):  # ziamath would print it as it stands
        raise ValueError(f"unknown macro {unknown[0]} in the formula {latex}")
    return formula.svg()


def svg_address(svg: str) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
