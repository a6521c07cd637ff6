"""This script makes the fonts in its folder, and metrics.json, with which MathJax lays formulas out in them.

    python make.py STIXTwoMath-Regular.ttf      # version 2.11, from https://github.com/stipub/stixfonts

The text's fonts come from Matplotlib. All are cut down to what a paper needs, so that no build has to. The
faces for formulas put the mathematical italic and bold letters at the places of the plain ones, so that a
search for x finds the x of a formula.
"""

import json
import shutil
import sys
import unicodedata
from importlib.resources import files
from pathlib import Path
from string import ascii_letters

from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.ttLib.woff2 import WOFF2FlavorData

HERE = Path(__file__).parent
TEXT = Path(str(files("matplotlib") / "mpl-data/fonts/ttf"))
UNITS_PER_EM = 1042  # for STIX Two's 1000: this brings its letters to the height of the text's

LATIN = (
    "20-7e,a0-17f,2c6-2dd,391-3f5,2010-203a,2070-2089,20ac,2190-2194,2212,221a,221e,2248,2260-2265,fb01-fb02"
)
# The root sign is MathJax's own, since its stroke has to meet the rule that MathJax draws.
SYMBOLS = (
    "20-7e,a0-17f,237,2c6-2dd,386-3f5,401,410-44f,451,2010-2026,2030-2034,2070-2089,20ac,2102-2138,2190-21aa,"
    "21bc-21d5,2200-2219,221d-22af,22b2-22c8,22ee-22f1,2308-230b,25a0-25a1,25b3,25bd,2605,2713,27c2,27e6-27e9,"
    "27f5-27fc,2a00-2a06,2a7d-2a7e,2aaf-2ab0,1d49c-1d4b5,1d504-1d56b,1d5a0-1d5d3,1d7d8-1d7e1"
)
# These are the other mathematical symbols and letters. A page embeds their face only if it uses one.
RARE = "1b5,3d8-3f6,2016-205f,20ac,2100-214f,2190-23ff,2500-27ff,2900-2b59,3012,3030,1d400-1d7ff"
LARGE_OPERATORS = "∏∐∑∫∬∭∮⋀⋁⋂⋃⨀⨁⨂⨄⨆"
STANDS_FOR = {"^": "ˆ", "~": "˜", "∣": "|", "∥": "‖", "∖": "\\"}  # MathJax asks for these in TeX's shapes
TEXT_FACES = {
    "text": "STIXGeneral",
    "text-bold": "STIXGeneralBol",
    "text-italic": "STIXGeneralItalic",
    "text-bold-italic": "STIXGeneralBolIta",
    "code": "DejaVuSansMono",
}


def save(font: TTFont, name: str, characters: list[int], features: list[str]) -> None:
    options = subset.Options(
        hinting=False, layout_features=features, notdef_outline=True, name_IDs=[0, 1, 2, 6]
    )
    options.drop_tables += ["MATH", "FFTM"]
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=characters)
    cutter.subset(font)
    for record in font["name"].names:  # the licences ask that a changed font have another name
        if record.nameID in (1, 6):
            record.string = f"Report-{name}"
    font.flavor = "woff2"
    if name.startswith("math"):  # the PDF reads these too, and undoing the transforms is slow
        font.flavorData = WOFF2FlavorData(transformedTables=[])
    font.save(HERE / f"{name}.woff2")


def styled(style: str) -> dict[int, int]:
    """Maps each plain letter to its mathematical form in a style, such as "bold-italic"."""
    forms = {}
    for code in (*range(0x1D400, 0x1D7D8), *range(0x210A, 0x2135)):
        name = unicodedata.name(chr(code), "").replace("PLANCK CONSTANT", "ITALIC")
        styles = ("BOLD", "ITALIC", "SCRIPT", "FRAKTUR", "SANS-SERIF")
        is_letter = unicodedata.decomposition(chr(code)).startswith("<font>") and "TWO PI" not in name
        if is_letter and "-".join(word for word in name.split() if word in styles).lower() == style:
            forms.setdefault(int(unicodedata.decomposition(chr(code)).split()[1], 16), code)
    return forms


def extent(font: TTFont, name: str) -> list[int]:
    """Gives a glyph's height, depth and width in thousandths of an em."""
    glyph = font["glyf"][name]
    sizes = getattr(glyph, "yMax", 0), -getattr(glyph, "yMin", 0), font["hmtx"][name][0]
    return [round(size * 1000 / font["head"].unitsPerEm) for size in sizes]


def text_face(face: str) -> dict[int, list]:
    font = TTFont(TEXT / f"{TEXT_FACES[face]}.ttf", recalcTimestamp=False)
    save(font, face, subset.parse_unicodes(LATIN), [] if face == "code" else ["kern", "liga"])
    return {code: [face, chr(code), *extent(font, name), 0, 0] for code, name in font.getBestCmap().items()}


def math_face(face: str, glyphs: dict[int, str]) -> dict[int, list]:
    """Saves a face with these glyphs, and gives for each its face, character, extent, slant and skew."""
    font = TTFont(sys.argv[1], recalcTimestamp=False)
    font["head"].unitsPerEm = UNITS_PER_EM
    info = font["MATH"].table.MathGlyphInfo
    corrections, accents = info.MathItalicsCorrectionInfo, info.MathTopAccentAttachment
    slants = dict(zip(corrections.Coverage.glyphs, corrections.ItalicsCorrection, strict=True))
    centres = dict(zip(accents.TopAccentCoverage.glyphs, accents.TopAccentAttachment, strict=True))
    metrics = {}
    for code, name in sorted((glyphs | {ord(" "): "space"}).items()):
        width = font["hmtx"][name][0]
        slant = slants[name].Value if name in slants and chr(code) not in "∂∇" else 0
        if chr(code) in LARGE_OPERATORS:  # OpenType counts an operator's slant in its width, and TeX does not
            width -= slant
        elif face in ("math", "math-bold") and code < 0x2100:
            slant = 0
        centre = width / 2 + 0.75 * slant  # where MathJax would put an accent
        skew = centres[name].Value - centre if name in centres and chr(code).isalpha() else 0
        sizes = [round(size * 1000 / UNITS_PER_EM) for size in (width, slant, skew)]
        metrics[code] = [face, chr(code), *extent(font, name)[:2], *sizes]
    table = font["cmap"].getcmap(3, 10)
    table.cmap, font["cmap"].tables = glyphs | {ord(" "): "space"}, [table]
    save(font, face, list(table.cmap), [])
    return metrics


def math_variants() -> dict[str, dict[int, list]]:
    """Gives the glyphs of each of MathJax's variants of a font, by the code under which it asks for them."""
    font = TTFont(sys.argv[1])
    names = font.getBestCmap()
    upright = {code: names[code] for code in subset.parse_unicodes(SYMBOLS) if code in names}
    upright |= {ord(asked): names[ord(meant)] for asked, meant in STANDS_FOR.items()}
    normal = math_face("math", upright | {ord("∅"): "uni2205.var"})
    for style in ("italic", "bold", "bold-italic"):
        forms = styled(style)
        face = math_face(f"math-{style}", {plain: names[form] for plain, form in forms.items()})
        normal |= {form: face[plain] for plain, form in forms.items()}

    variants = font["MATH"].table.MathVariants
    grown = dict(zip(variants.VertGlyphCoverage.glyphs, variants.VertGlyphConstruction, strict=True))
    operators = list(map(ord, LARGE_OPERATORS))
    script = {plain: form for plain, form in styled("script").items() if chr(plain) in ascii_letters[26:]}
    other_forms = {ord(prime): f"{names[ord(prime)]}.ssty" for prime in "′″‴⁗"}
    other_forms |= {ord(sign): names[ord(sign)] for sign in "∅ℏ"}
    alternate = math_face(
        "math-alternate",
        {code: grown[names[code]].MathGlyphVariantRecord[1].VariantGlyph for code in operators}
        | {form: f"{names[form]}.ss01" for form in script.values()}
        | other_forms,
    )
    rare = {code: names[code] for code in subset.parse_unicodes(RARE) if code in names and code not in normal}
    return {
        "normal": normal,
        "rare": math_face("math-rare", rare),
        "-smallop": {code: normal[code] for code in operators},
        "-largeop": {code: alternate[code] for code in operators},
        "-tex-calligraphic": {plain: normal[form] for plain, form in script.items()},
        "script": {form: alternate[form] for form in script.values()},
        "-tex-variant": {code: alternate[code] for code in other_forms},
    }


if __name__ == "__main__":
    metrics = math_variants() | {face: text_face(face) for face in TEXT_FACES}
    (HERE / "metrics.json").write_text(
        json.dumps(metrics, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8"
    )
    for licence in ("LICENSE_STIX", "LICENSE_DEJAVU"):
        shutil.copyfile(TEXT / licence, HERE / licence)
