"""Writes what stands within a paragraph as LaTeX."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from optreport.typeset import tree
from optreport.typeset.latex.text import escaped, guarded
from optreport.typeset.math.symbols import spelt_for_latex
from optreport.typeset.plain import citation_words, paragraphs

_COMMANDS = {
    "em": "emph",
    "i": "textit",
    "strong": "textbf",
    "b": "textbf",
    "sub": "textsubscript",
    "sup": "textsuperscript",
    "kbd": "texttt",
    "smallcaps": "textsc",
}
_BOXING = {"u": "underline", "s": "struck", "mark": "marked"}  # a line cannot break within these
_SIGNS = {"<": "<", ">": ">", "=": "=", "+": "+", "-": "-", "−": "-", "<=": r"\leq", ">=": r"\geq"}
_SIGNS |= {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "±": r"\pm", "×": r"\times"}


class Inlines:
    """Needs no package and no other part of the document, as the files of report/latex/ must.

    So it spells out references and citations. The writer of the whole manuscript builds on it.
    """

    def __init__(self) -> None:
        self.formulas: list[str] = []
        self.needs: set[str] = set()  # the parts of the preamble that have been called for
        self._held: list[tuple[int, tree.Note]] | None = None
        self._notes = 0
        self._boxed = False  # where TeX takes no displayed formula

    def inlines(self, nodes: Sequence[tree.Inline]) -> str:
        return "".join(map(self.inline, nodes))

    @contextmanager
    def boxed(self) -> Iterator[list[tuple[int, tree.Note]]]:
        """Holds back the footnotes of a cell, a caption or a title, where LaTeX would lose them.

        The outermost such place receives them, with their numbers.
        """
        outer = self._held, self._boxed
        held: list[tuple[int, tree.Note]] = []
        self._held, self._boxed = held if self._held is None else self._held, True
        yield held
        self._held, self._boxed = outer

    @contextmanager
    def unboxed(self) -> Iterator[None]:
        """Within a float there are paragraphs again, though its footnotes are still held."""
        outer, self._boxed = self._boxed, False
        yield
        self._boxed = outer

    def note_text(self, note: tree.Note) -> str:
        parts = []
        for block in note.blocks:
            if isinstance(block, tree.Paragraph):
                parts.append(self.inlines(block.children))
            else:
                parts.append(escaped(" ".join(paragraphs([block]))))
        return " ".join(parts)

    def inline(self, node: tree.Inline) -> str:
        match node:
            case tree.Text():
                return "\n" if node.text == "\n" else guarded(node.text)
            case tree.Value():
                return guarded(node.printed.text)
            case tree.Styled():
                return self.styled(node)
            case tree.Code():
                return rf"\texttt{{{escaped(node.text)}}}"
            case tree.LineBreak():
                return "\\mbox{}\\newline{} "
            case tree.Link() | tree.Reference() | tree.Claimed():
                return self.inlines(node.children)
            case tree.Citation():
                return self.inlines(citation_words(node))
            case tree.Formula():
                return f"${self.formula(node.parts, node.typeset.bracketed)}$"
            case tree.Equation():
                return self._equation_in_line(node)
            case tree.Image():
                return self.inlines(node.description) or escaped(node.path.name)
            case tree.Note():
                assert self._held is not None, "only the writer of the whole manuscript has a page for notes"
                self._notes += 1
                self._held.append((self._notes, node))
                return rf"\textsuperscript{{{self._notes}}}"

    def styled(self, node: tree.Styled) -> str:
        if node.style in _BOXING:
            return self._word_by_word(_BOXING[node.style], node.children)
        if node.style == "small":
            return rf"{{\small {self.inlines(node.children)}}}"
        return rf"\{_COMMANDS[node.style]}{{{self.inlines(node.children)}}}"

    def _word_by_word(self, command: str, nodes: Sequence[tree.Inline]) -> str:
        self.needs.add(command)
        parts = []
        for node in nodes:
            if isinstance(node, tree.Text):
                parts.append(re.sub(r"\S+", lambda word: rf"\{command}{{{escaped(word[0])}}}", node.text))
            else:
                parts.append(rf"\{command}{{{self.inline(node)}}}")
        return "".join(parts)

    def _equation_in_line(self, node: tree.Equation) -> str:
        if node.environment or node.lines[0].target:
            raise node.place.fault(
                "LaTeX cannot set a numbered equation, or one of several lines, in a heading, a caption, "
                "a cell or styled text. Give it a paragraph"
            )
        return rf"$\displaystyle {self.formula(node.lines[0].parts, node.typeset.bracketed)}$"

    def formula(self, parts: tree.FormulaParts, bracketed: Sequence[int], first: int = 0) -> str:
        """`bracketed` lists the values that take parentheses; `first` values came on earlier lines."""
        pieces, count = [], first
        for part in parts:
            if isinstance(part, str):
                pieces.append(spelt_for_latex(part))
                continue
            latex = (
                _value(part.printed.text)
                if isinstance(part, tree.Value)
                else rf"\mbox{{{self.inline(part)}}}"
            )
            pieces.append(f"{{({latex})}}" if count in bracketed else latex)
            count += 1
        # The author's comments are private.
        source = re.sub(r"(\\.)|%[^\n]*", lambda found: found[1] or "", "".join(pieces))
        self.formulas.append(source)
        lines = (re.sub(r"(?<!\\)[ \t]+$", "", line.lstrip()) for line in source.split("\n"))
        return "\n".join(filter(None, lines)) or "{}"


def _value(text: str) -> str:
    """A printed value is one atom, unless it is a lone sign. It is text even within \\text."""
    if text in _SIGNS:
        return rf"\ensuremath{{{_SIGNS[text]}}}"
    return f"{{{text}}}" if re.fullmatch(r"[0-9.]+", text) else rf"{{\textnormal{{{escaped(text)}}}}}"
