"""Cuts a formula where a line may break, and refuses one that no page could show."""

from collections.abc import Sequence

from msgspec import Struct

from optreport.typeset.math.drawing import EM, Drawing, draw
from optreport.typeset.math.mathjax import Atom, FormulaError, Layout

# All in em.
TEXT_WIDTH = 39  # less the room for an equation's number
WIDEST = 100  # what is wider than the text is scaled down to it
TALLEST = 60
_MARGIN = 5  # how far \rlap, \smash and negative spaces may reach
_LONG_INLINE = 7  # a shorter formula is never broken
_SHORTEST_PIECE = 2


class Piece(Struct, array_like=True):
    drawing: Drawing
    gap: float  # to the next piece, in em


class Row(Struct, array_like=True):
    number: int | None  # an index into the formula's numbers
    gap: float  # to the row above, in em
    pieces: list[Piece]


class SetFormula(Struct, array_like=True):
    mathml: str
    rows: list[Row]
    bracketed: tuple[int, ...]


def _width(atoms: Sequence[Atom]) -> float:
    return atoms[-1].right - atoms[0].left


def _split_at_spaces(atoms: Sequence[Atom], kind: str) -> list[list[Atom]]:
    """Splits at the atoms of this kind, which are spaces and are left out."""
    groups: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.after == kind:
            groups.append([])
        else:
            groups[-1].append(atom)
    return [group for group in groups if group]


def _split_at_operators(atoms: Sequence[Atom], longest: float) -> list[list[Atom]]:
    if _width(atoms) <= longest:
        return [list(atoms)]
    groups: list[list[Atom]] = [[]]
    for atom in atoms:
        groups[-1].append(atom)
        shorter_side = min(_width(groups[-1]), atoms[-1].right - atom.right)
        if atom.after in ("relation", "operator") and shorter_side > _SHORTEST_PIECE:
            groups.append([])
    return groups


def _checked(drawing: Drawing, display: bool) -> Drawing:
    width, height = drawing.width / EM, (drawing.height + drawing.depth) / EM
    if width > WIDEST:
        raise FormulaError(
            f"a formula is {width:,.0f} em wide where it cannot be broken, and the limit is {WIDEST}. "
            "Break it with \\begin{aligned} … \\end{aligned}"
        )
    if height > TALLEST:
        raise FormulaError(f"a formula is {height:,.0f} em tall, and a page holds {TALLEST}. Split it")
    ink, room = drawing.ink, max(0, TEXT_WIDTH - width) / 2 if display else 0
    sideways = max(-ink.left, ink.right - drawing.width) / EM - room
    if max(sideways, (-ink.top - drawing.height) / EM, (ink.bottom - drawing.depth) / EM) > _MARGIN:
        raise FormulaError("a part of a formula is moved so far that it could leave the page")
    return drawing


def _pieces(atoms: Sequence[Atom], display: bool) -> list[Piece]:
    longest = TEXT_WIDTH if display else _LONG_INLINE
    parts = _split_at_spaces(atoms, "quad") if display else [list(atoms)]
    groups = [group for part in parts for group in _split_at_operators(part, longest)]
    starts = [group[0].left for group in groups[1:]] + [group[-1].right for group in groups[-1:]]
    pieces = [
        Piece(_checked(draw(group), display), round(start - group[-1].right, 3))
        for group, start in zip(groups, starts, strict=True)
    ]
    if any(piece.gap > TEXT_WIDTH for piece in pieces):
        raise FormulaError(f"a space in a formula is wider than the text, which has {TEXT_WIDTH} em")
    if display:  # pieces of one height line up by their tops
        height = max((piece.drawing.height for piece in pieces), default=0)
        depth = max((piece.drawing.depth for piece in pieces), default=0)
        for piece in pieces:
            piece.drawing.height, piece.drawing.depth = height, depth
    return pieces


def break_lines(layout: Layout, display: bool) -> SetFormula:
    rows = []
    for line in layout.lines:
        if line.gap > TALLEST:
            raise FormulaError(
                f"a space between a formula's rows is taller than a page, which has {TALLEST} em"
            )
        *first, last = _split_at_spaces(line.atoms, "line") or [[]]
        rows += [Row(None, 0.3, _pieces(atoms, display)) for atoms in first]
        rows.append(Row(line.number, 0.3 if first else line.gap, _pieces(last, display) if last else []))
    return SetFormula(layout.mathml, rows, layout.bracketed)
