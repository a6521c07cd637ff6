"""Plain text, numbers and a line of Markdown, as LaTeX that needs no package."""

import re
import unicodedata

from optreport.typeset.formats import LOWERED, POWER
from optreport.typeset.jinja.marks import Slots, without_places
from optreport.typeset.markdown.syntax import parser

_SPECIAL = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
    **{letter: "{" + letter + "}" for letter in "[]*"},  # after \\ they would be its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",
    "\u00a0": "~",
    "–": "--",
}
_MATH = "−±×≤≥≈≠∞→←√∈∑∇∂αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_NAMES = (
    r"- \pm \times \leq \geq \approx \neq \infty \to \gets \surd \in \sum \nabla \partial \alpha \beta "
    r"\gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi \pi \rho \sigma \tau "
    r"\upsilon \varphi \chi \psi \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega"
)
_SPECIAL |= {sign: rf"\ensuremath{{{name}}}" for sign, name in zip(_MATH, _NAMES.split(), strict=True)}
_COMMANDS = {"em": "emph", "strong": "textbf", "sub": "textsubscript", "sup": "textsuperscript"}


def _letter(letter: str) -> str:
    if letter in _SPECIAL:
        return _SPECIAL[letter]
    if not letter.isprintable():
        return " "
    if letter < "\u0180" or letter in "—‘’“”…€•‰":
        return letter
    # pdfLaTeX would stop at it; XeLaTeX and LuaLaTeX can print it.
    return rf"\ifdefined\Umathcode {letter}\else{{[U+{ord(letter):04X}]}}\fi{{}}"


def escaped(text: str) -> str:
    parts = POWER.split(unicodedata.normalize("NFC", text))
    latex = (
        rf"\textsuperscript{{{escaped(part.translate(LOWERED))}}}"
        if index % 2
        else "".join(map(_letter, part))
        for index, part in enumerate(parts)
    )
    return re.sub(r"-\{\}(?!-)", "-", "".join(latex))


def from_markdown(markdown: str, slots: Slots) -> str:
    latex = []
    for token in parser().parseInline(without_places(markdown), {})[0].children or ():
        parts = [p for p in slots.split(token.content) if isinstance(p, str) or hasattr(p, "text")]
        tag = token.content.strip("</>") if token.type == "tag" else token.tag
        if token.type == "math_inline":
            pieces = (p if isinstance(p, str) else rf"\mbox{{{escaped(p.text)}}}" for p in parts)
            latex.append(f"${''.join(pieces)}$")
        elif tag in _COMMANDS:
            latex.append("}" if token.nesting < 0 or "/" in token.content else rf"\{_COMMANDS[tag]}{{")
        elif tag.startswith("br"):
            latex.append(" ")
        elif token.type != "tag":
            text = escaped("".join(getattr(p, "text", p) for p in parts))
            latex.append(rf"\texttt{{{text}}}" if token.type == "code_inline" else text)
    return "".join(latex)
