r"""Symbols that MathJax or pdfLaTeX would not take as authors write them: \BbbR by name, or a typed dash."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

from optreport.typeset.latex.text import escaped

TABLE = Path(__file__).with_name("symbols.tsv")

# What a typed character means in a formula, outside \text. Word processors put in most of these.
TYPED = {
    **dict.fromkeys("‐‑‒–—―﹣－", "-"),
    **dict.fromkeys("\u2009\u202f", r"\,"),
    **dict.fromkeys("\u00ad\u200b\u2060\ufeff", ""),
    **{"×": r"\times", "÷": r"\div", "·": r"\cdot", "’": "'", "′": "'", "″": "''"},
}
_OPERATORS = ("arcctg", "arctg", "ch", "cosec", "cotg", "ctg", "cth", "sh", "tg", "th")


class Symbol(NamedTuple):
    character: str
    kind: str  # TeX's class, such as rel for \mathrel
    names: str = ""  # with spaces between them
    latex: str = ""  # empty if pdfLaTeX has no such symbol

    def for_mathjax(self) -> str:
        if self.character.isascii() or self.character in TYPED:
            return self.latex
        return rf"\math{self.kind}{{{self.character}}}"

    def for_latex(self) -> str:
        latex = self.latex or rf"\textnormal{{{escaped(self.character)}}}"
        if re.fullmatch(r"\\[a-zA-Z]+|\\?.", latex):
            return latex
        return f"{{{latex}}}" if self.kind == "ord" else rf"\math{self.kind}{{{latex}}}"


@cache
def _symbols() -> dict[str, Symbol]:
    rows = (line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    symbols = (Symbol(chr(int(code, 16)), *columns) for code, *columns in rows)
    return {symbol.character: symbol for symbol in symbols}


@cache
def _named() -> dict[str, Symbol]:
    return {name: symbol for symbol in _symbols().values() for name in symbol.names.split()}


def expansions() -> dict[str, str]:
    """Gives MathJax the TeX of each name. It is used only where the author has not defined that name."""
    operators = {name: rf"\operatorname{{{name}}}" for name in _OPERATORS}
    return operators | {name: symbol.for_mathjax() for name, symbol in _named().items()}


def latex_definition(name: str) -> str:
    """Gives the line of a LaTeX preamble that defines a name, or nothing if it is not one of ours."""
    if name == "th":  # in text this is LaTeX's thorn, which hyperref defines anew
        return r"\AtBeginDocument{\let\thorn\th\def\th{\TextOrMath{\thorn}{\operatorname{th}}}}"
    if name in _OPERATORS:
        return rf"\providecommand{{\{name}}}{{\operatorname{{{name}}}}}"
    symbol = _named().get(name)
    return rf"\providecommand{{\{name}}}{{{symbol.for_latex()}}}" if symbol else ""


def respelt(source: str) -> str:
    r"""Composes accents, and sets \left\llbracket as two brackets, since no font here has one that grows."""
    source = unicodedata.normalize("NFC", source)
    source = re.sub("[′″]", lambda prime: TYPED[prime[0]], source)  # TeX looks ahead for a run of primes
    for names, bracket in (("llbracket|lBrack", "["), ("rrbracket|rBrack", "]")):
        sized = rf"(\\(?:left|right|[bB]igg?[lr]?))\s*\\(?:{names})(?![a-zA-Z])"
        source = re.sub(sized, rf"\1{bracket}\\!\1{bracket}", source)
    return source


def spelt_for_latex(source: str, is_formula: bool = True) -> str:
    """MathJax takes a symbol as it is typed, and pdfLaTeX wants its name. Outside a formula, letters stay."""

    def spelt(found: re.Match[str]) -> str:
        character = found[0]
        if TYPED.get(character) == "-":  # within \text it stays a dash
            return rf"\TextOrMath{{{'---' if character in '—―' else '--'}}}{{-}}"
        if (typed := TYPED.get(character)) is not None:
            return rf"\ensuremath{{{typed}}}" if typed[1:].isalpha() else typed
        if (symbol := _symbols().get(character)) and symbol.latex:
            return rf"\ensuremath{{{symbol.for_latex()}}}"
        return rf"\textnormal{{{escaped(character)}}}" if is_formula else character

    return re.sub(r"[^\x00-\x7f]", spelt, respelt(source))
