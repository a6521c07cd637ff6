"""Formulas in the PDF, as text in embedded fonts at the places that MathJax gave."""

import io
import re
from itertools import pairwise

import msgspec
import pydyf
from fontTools import subset
from fontTools.ttLib import TTFont

from optreport.files import text_digest
from optreport.typeset import fonts
from optreport.typeset.math.drawing import EM, Run, Shape
from optreport.typeset.math.markup import PrintedDrawing
from optreport.typeset.pdf.vector import Graphic, Part, colour_operands, path_operators

_TO_UNICODE = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <ffff> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class FormulaFonts:
    """Numbers the characters that formulas use in each face, and embeds those alone."""

    def __init__(self) -> None:
        self._codes: dict[str, dict[str, int]] = {}

    def code(self, face: str, character: str) -> int:
        codes = self._codes.setdefault(face, {})
        return codes.setdefault(character, len(codes) + 1)

    def embed(self, pdf: pydyf.PDF) -> dict[str, bytes]:
        """Adds the fonts to a PDF, and gives a reference to each by the name under which formulas use it."""
        return {face: _add_font(pdf, face, list(codes)) for face, codes in self._codes.items()}


def _add_font(pdf: pydyf.PDF, face: str, characters: list[str]) -> bytes:
    def add(item: pydyf.Object) -> bytes:
        pdf.add_object(item)
        return item.reference

    def stream(content: bytes, **extra: int) -> bytes:
        return add(pydyf.Stream([content], extra, compress=True))

    def dictionary(**entries: object) -> bytes:
        return add(pydyf.Dictionary(entries))

    font = _subset(face, characters)
    glyphs = [font.getBestCmap()[ord(character)] for character in characters]
    head, scale = font["head"], EM / font["head"].unitsPerEm
    font.save(program := io.BytesIO())
    tag = "".join(chr(ord("A") + int(digit, 16)) for digit in text_digest(face + "".join(characters))[:6])
    name = f"/{tag}+Report-{face}"
    descriptor = dictionary(
        Type="/FontDescriptor",
        FontName=name,
        Flags=4,
        FontBBox=pydyf.Array(round(side * scale) for side in (head.xMin, head.yMin, head.xMax, head.yMax)),
        ItalicAngle=round(font["post"].italicAngle),
        Ascent=round(font["hhea"].ascent * scale),
        Descent=round(font["hhea"].descent * scale),
        CapHeight=650,
        StemV=80,
        FontFile2=stream(program.getvalue(), Length1=program.tell()),
    )
    descendant = dictionary(
        Type="/Font",
        Subtype="/CIDFontType2",
        BaseFont=name,
        CIDSystemInfo="<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
        FontDescriptor=descriptor,
        W=pydyf.Array([1, pydyf.Array(round(font["hmtx"][glyph][0] * scale) for glyph in glyphs)]),
        CIDToGIDMap=stream(b"".join(number.to_bytes(2) for number in [0, *map(font.getGlyphID, glyphs)])),
    )
    meanings = (
        f"1 beginbfchar\n<{code:04x}> <{character.encode('utf-16-be').hex()}>\nendbfchar"
        for code, character in enumerate(characters, 1)
    )
    return dictionary(
        Type="/Font",
        Subtype="/Type0",
        BaseFont=name,
        Encoding="/Identity-H",
        DescendantFonts=pydyf.Array([descendant]),
        ToUnicode=stream(_TO_UNICODE.format("\n".join(meanings)).encode()),
    )


def _subset(face: str, characters: list[str]) -> TTFont:
    font = TTFont(io.BytesIO(fonts.content(face)), recalcBBoxes=False, recalcTimestamp=False, lazy=True)
    options = subset.Options(hinting=False, layout_features=[], name_IDs=[0])
    options.drop_tables += ["GDEF", "GPOS", "GSUB", "kern", "FFTM"]
    cutter = subset.Subsetter(options)
    cutter.populate(text="".join(characters))
    cutter.subset(font)
    font.flavor = None
    return font


def _coloured(operators: str, colour: str) -> str:
    return (
        f"q {colour_operands(colour)} rg {colour_operands(colour)} RG {operators} Q" if colour else operators
    )


def _shape(shape: Shape) -> str:
    path = path_operators(re.sub("[MLCZ]", r" \g<0> ", shape.path))
    if not shape.thickness:
        return _coloured(f"{path} f", shape.colour)
    return _coloured(f"{shape.thickness} w [{140 if shape.dashed else ''}] 0 d {path} S", shape.colour)


def _run(run: Run, fonts: FormulaFonts) -> str:
    steps = (x - before for before, x in pairwise([0, *run.xs]))
    glyphs = " ".join(
        f"{step} 0 Td <{fonts.code(run.face, character):04x}> Tj"
        for step, character in zip(steps, run.text, strict=True)
    )
    return _coloured(f"BT /{run.face} {run.size} Tf 1 0 0 -1 0 {run.y} Tm {glyphs} ET", run.colour)


def formula_graphic(content: bytes, fonts: FormulaFonts) -> Graphic:
    """Turns the content of a formula's image into PDF operators."""
    printed = msgspec.msgpack.decode(content, type=PrintedDrawing)
    drawing = printed.drawing
    width, height = max(drawing.width, 1), max(drawing.height + drawing.depth - printed.hanging, 1)
    operators = " ".join([*map(_shape, drawing.shapes), *(_run(run, fonts) for run in drawing.runs)])
    return Graphic(
        (width / EM, height / EM), (0, -drawing.height, width, height), [Part(operators)], is_text=True
    )
