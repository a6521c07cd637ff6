"""Plain text and numbers as LaTeX that needs no package."""

import re
import unicodedata

from optreport.typeset.formats import LOWERED, POWER

_SPECIAL = {
    **{letter: "\\" + letter for letter in "#$%&_{}"},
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
_MORE_MATH = {"′": "'", "ℓ": r"\ell", "‖": r"\|", "∼": r"\sim", "∗": "*", "⋆": r"\star", "⇒": r"\Rightarrow"}
_SPECIAL |= {sign: f"${name}$" for sign, name in zip(_MATH, _NAMES.split(), strict=True)}
_SPECIAL |= {sign: f"${name}$" for sign, name in _MORE_MATH.items()}
_SPECIAL |= {
    raised: rf"\textsuperscript{{{digit}}}" for raised, digit in zip("⁰⁴⁵⁶⁷⁸⁹", "0456789", strict=True)
}
_SPECIAL |= {lowered: rf"\textsubscript{{{digit}}}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_SPECIAL |= {"⁻": r"\textsuperscript{$-$}", "\u2009": r"\,", "\u202f": r"\,", "\u00ad": r"\-"}
# LaTeX's default font encoding lacks the first, and pdfLaTeX has no font at all for the second.
_SPECIAL |= {letter: rf"{{\fontencoding{{T1}}\selectfont {letter}}}" for letter in "«»‹›„‚ÐðÞþĐđĄąĘęĮįŲųŊŋ"}
_NO_FONT = "ĦħĸĿŀŉŦŧſ"
_BEYOND_LATIN = "—‘’“”…€•‰†‡™ȘșȚț"


def lacking(text: str) -> list[str]:
    """Lists the letters that pdfLaTeX cannot print."""
    return [
        letter
        for letter in dict.fromkeys(unicodedata.normalize("NFC", text))
        if letter.isprintable() and not _is_known(letter)
    ]


def _is_known(letter: str) -> bool:
    return letter in _SPECIAL or letter in _BEYOND_LATIN or (letter < "\u0180" and letter not in _NO_FONT)


def _letter(letter: str) -> str:
    if letter in _SPECIAL:
        return _SPECIAL[letter]
    if not letter.isprintable():
        return " "
    if _is_known(letter):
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


def guarded(text: str) -> str:
    """Escapes text that may follow \\\\ or \\item, which would take a leading [ or * for their own."""
    return re.sub(r"\A(\s*)([\[*])", r"\1{\2}", escaped(text))


def environment(name: str, body: str, arguments: str = "") -> str:
    return f"\\begin{{{name}}}{arguments}\n{body}\n\\end{{{name}}}"


def label(key: str) -> str:
    """Spells a label, or a file's name, in the characters that every package takes."""
    return re.sub(r"[^A-Za-z0-9:_.-]", lambda sign: f"+{ord(sign[0]):x}+", key)
