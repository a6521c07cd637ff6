"""Sets a document's formulas, and keeps them from one build to the next."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import msgspec

from optreport.files import bytes_digest, file_digest, text_digest, write_atomically
from optreport.paths import CACHE
from optreport.typeset.fonts import METRICS
from optreport.typeset.formats import LOWERED, POWER
from optreport.typeset.math import markup, mathjax, symbols
from optreport.typeset.math.drawing import EM
from optreport.typeset.math.lines import SetFormula, break_lines
from optreport.typeset.math.macros import PREDEFINED
from optreport.typeset.math.markup import Number
from optreport.typeset.math.mathjax import FIRST_VALUE, FormulaError, Token

LONGEST = 10_000  # characters in a formula, its printed values included
_MOST_VALUES = 2_000
_SIGNS = {"-": "−", "<=": "≤", ">=": "≥"} | {sign: sign for sign in "+−±∓×÷·<>=≤≥≠≈≪≫∼"}
_PRIVATE = re.compile("[\ud800-\uf8ff]")
# MathJax would take the [a, b] of \begin{aligned} [a, b] &= … for an option, and drop it.
_BRACKET_IN_FIRST_CELL = re.compile(r"(\\begin\{(?:aligned|gathered)\})(?=\s*\[(?![tcb]\]))")
_SILENTLY_LOST = {
    r"(?m)^(?:\\.|[^%\\\n])*[0-9\ue100-\uf8ff]%(?!\n)": (
        r"% starts a comment in a formula. For per cent, write \%"
    ),
    r"\\begin\{array\}\s*\{(?:[^{}]|\{[^{}]*\})*?[@<>]\{[^\\\s}]": (
        "text among an array's column types cannot be set. Give it a column of its own"
    ),
}
_DEFINED = SetFormula("", [], ())  # stands in the cache for a definition that is right


@dataclass(frozen=True)
class Value:
    """A printed value. `evidence` is its number in the page's evidence, if it has any."""

    text: str
    numeric: bool
    evidence: int | None = None


@dataclass(frozen=True)
class Formula:
    screen: str  # HTML
    print: str  # HTML
    text: str
    width: float  # em
    bracketed: tuple[int, ...]  # the values that were given parentheses, as in (−3)²


def _token(value: Value) -> Token:
    text = re.sub(r"\s", "\u00a0", value.text)
    if text in _SIGNS:
        return Token("mo", [(_SIGNS[text], "")])
    if not value.numeric:
        return Token("mtext", [(text, "")])
    *pieces, rest = POWER.split(text)
    mantissas, powers = pieces[::2], pieces[1::2]
    parts = [(m.removesuffix("10"), p.translate(LOWERED)) for m, p in zip(mantissas, powers, strict=True)]
    return Token("mn", [*parts, (rest, "")], compound=bool(re.search("^[-−+]|[×±]", text)))


def _source(parts: Sequence[str | Value | Number]) -> str:
    """Gives the TeX with a private character for each value, and a tag for each number."""
    length = sum(len(part if isinstance(part, str) else part.text) for part in parts)
    if length > LONGEST or len(parts) > 2 * _MOST_VALUES:
        raise FormulaError(f"a formula may have {LONGEST:,} characters and {_MOST_VALUES:,} values. Split it")
    source, values, numbers = "", 0, 0
    for part in parts:
        if isinstance(part, Value):
            source += chr(FIRST_VALUE + values)
            values += 1
        elif isinstance(part, Number):
            in_comment = re.search(r"(?<!\\)%[^\n]*\Z", source)
            source += ("\n" if in_comment else "") + rf"\tag*{{number {numbers}}}"
            numbers += 1
        else:
            source += symbols.respelt(_without_private_characters(part))
    for pattern, cause in _SILENTLY_LOST.items():
        if lost := re.search(pattern, source):
            raise FormulaError(cause, source.count("\n", 0, lost.start()))
    return _BRACKET_IN_FIRST_CELL.sub(r"\1{}", source)


def _without_private_characters(tex: str) -> str:
    if private := _PRIVATE.search(tex):
        raise FormulaError(f"the formulas' font lacks U+{ord(private[0]):04X}")
    return tex


@cache
def _typesetter() -> str:
    """Gives a digest of all that decides how a formula is set. MathJax's own version is pinned."""
    files = *sorted(Path(__file__).parent.glob("*.py")), *mathjax.SCRIPTS, METRICS, symbols.TABLE
    return text_digest(repr(list(map(file_digest, files))))


class Formulas:
    r"""The formulas of one document, with its macros.

    With a `name`, the formulas are kept in results/.cache when the `with` block ends, so that the
    next build starts MathJax only for new ones.

    >>> with Formulas() as formulas:
    ...     formulas.define(r"\newcommand{\R}{\mathbb{R}}")
    ...     formulas.inline([r"x \in \R,\ n = ", Value("300", numeric=True)]).text
    'x ∈ ℝ, n = 300'
    """

    def __init__(self, name: str = "") -> None:
        self._path = CACHE / "formulas" / f"{name}.msgpack" if name else None
        self._definitions: tuple[str, ...] = (PREDEFINED,)
        self._state = _typesetter()  # a digest of the typesetter and the definitions
        self._kept: dict[str, SetFormula] = {}
        self._used: dict[str, SetFormula] = {}
        if self._path:
            with suppress(OSError, msgspec.DecodeError):
                self._kept = msgspec.msgpack.decode(self._path.read_bytes(), type=dict[str, SetFormula])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, fault: type[BaseException] | None, *_: object) -> None:
        keep = self._kept | self._used if fault else self._used  # a fault leaves the rest of the text unread
        if self._path and keep.keys() != self._kept.keys():
            write_atomically(self._path, msgspec.msgpack.encode(keep))

    def define(self, tex: str) -> None:
        r"""Adds definitions such as \newcommand for the formulas that follow. Raises FormulaError."""
        definitions = (*self._definitions, symbols.respelt(_without_private_characters(tex)))
        state = text_digest(self._state + tex)
        if state not in self._kept:
            mathjax.define(definitions)
        self._used[state] = _DEFINED
        self._definitions, self._state = definitions, state

    def inline(self, parts: Sequence[str | Value]) -> Formula:
        """Sets TeX and printed values within a line of text. Raises FormulaError."""
        return self._formula(parts, display=False)

    def display(self, parts: Sequence[str | Value | Number]) -> Formula:
        r"""Sets a formula on lines of its own, where a Number acts as \tag does. Raises FormulaError."""
        return self._formula(parts, display=True)

    def _formula(self, parts: Sequence[str | Value | Number], display: bool) -> Formula:
        values = [part for part in parts if isinstance(part, Value)]
        numbers = [part for part in parts if isinstance(part, Number)]
        source = _source(parts)
        if not display and re.search(r"\\tag(?![a-zA-Z])", source):
            raise FormulaError("only a displayed formula can have a \\tag")
        formula = self._set(source, display, list(map(_token, values)))
        if [row.number for row in formula.rows if row.number is not None] != list(range(len(numbers))):
            raise FormulaError(
                "only a whole formula, or a row of an environment that fills it, can be numbered"
            )
        evidence = {i: (v.evidence, v.text) for i, v in enumerate(values) if v.evidence is not None}
        html = markup.display(formula, evidence, numbers) if display else markup.inline(formula, evidence)
        text = " ".join(piece.drawing.text for row in formula.rows for piece in row.pieces)
        width = max(sum(piece.drawing.width / EM + piece.gap for piece in row.pieces) for row in formula.rows)
        return Formula(*html, text, width, formula.bracketed)

    def _set(self, source: str, display: bool, tokens: list[Token]) -> SetFormula:
        key = bytes_digest(msgspec.msgpack.encode([self._state, source, display, tokens]))
        formula = self._used.get(key) or self._kept.get(key)
        if formula is None:
            formula = break_lines(mathjax.lay_out(source, display, tokens, self._definitions), display)
        self._used[key] = formula
        return formula
