"""A formula as SVG, by ziamath, whose reading of MathML is first brought nearer to TeX's."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from optreport.errors import InputError
from optreport.files import file_digest, text_digest, write_atomically
from optreport.paths import CACHE
from optreport.typeset.math.spacing import SCRIPTS

SIZE = 100  # of the font, in the SVG's units
_EM = 0.75  # ziamath takes an em for 4/3 of the font's size


@cache
def _typesetter() -> str:
    return repr([file_digest(Path(__file__)), *map(version, ("ziamath", "ziafont"))])


def drawing(root: Element) -> str:
    path = CACHE / "formulas" / f"{text_digest(tostring(root, 'unicode') + _typesetter())}.svg"
    if not path.exists():
        write_atomically(path, _draw(root).encode())
    return path.read_text(encoding="utf-8")


def _adapt(node: Element) -> None:
    for key in ("width", "minsize", "maxsize"):
        if node.get(key, "").endswith("em"):
            node.set(key, f"{float(node.attrib[key][:-2]) * _EM:.3f}em")
    if node.tag == "mtable" and len(node) and len(node[0]):
        aligned, left = "displaystyle" in node.attrib, node[0][0].get("columnalign") == "left"
        node.set("rowspacing", "0.5em" if aligned else "0.35em")
        node.set("columnspacing", "0em 1.5em" if aligned else "0.9em" if left else "0.6em")
    elif node.tag == "mover" and node[1].text in ("^", "~"):
        wide = node[0].tag == "mrow" and len(node[0]) > 1
        node[1].text = {"^": "ˆ\u0302", "~": "\u0303\u0303"}[node[1].text][wide]
        node.set("accent", "true")
    elif node.tag == "mfrac":  # a sum in a fraction takes its limits at the side
        for inner in node.iter():
            if inner.tag in SCRIPTS[:3] and inner[0].tag == "mo":
                inner[0].set("displaystyle", "false")
    for index, child in enumerate(node):
        if child.tag == "mtable":  # a matrix's brackets
            for fence in (*node[max(0, index - 1) : index], *node[index + 1 : index + 2]):
                if fence.tag == "mo":
                    fence.set("stretchy", "true")


def _plain(svg: Element) -> str:
    """Each glyph once, placed by transforms: the subset of SVG that vector.py takes."""
    symbols = {f"#{symbol.get('id')}": symbol for symbol in svg.findall("symbol")}
    names = {address: f"g{number}" for number, address in enumerate(symbols)}
    glyphs = Element("defs")
    for address, symbol in symbols.items():
        svg.remove(symbol)
        SubElement(glyphs, "g", id=names[address]).extend(symbol)
    for node in svg:
        colour = node.attrib.pop("fill", "black")
        if node.tag == "use":
            address = node.attrib["href"]
            left, top, _, height = map(float, symbols[address].attrib["viewBox"].split())
            scale = float(node.attrib["height"]) / height
            x, y = float(node.attrib["x"]) - left * scale, float(node.attrib["y"]) - top * scale
            placed = f"translate({x:.1f} {y:.1f}) scale({scale:.3f})"
            node.attrib = {"xlink:href": f"#{names[address]}", "transform": placed}
        if colour != "black":
            node.set("fill", colour)
    svg.insert(0, glyphs)
    svg.set("xmlns:xlink", "http://www.w3.org/1999/xlink")
    return tostring(svg, "unicode")


def _draw(root: Element) -> str:
    import ziamath  # not needed while every formula is cached

    import optreport.typeset.math.drawing_rows  # noqa: F401

    ziamath.config.svg2, ziamath.config.precision = True, 2
    try:
        for node in root.iter():
            _adapt(node)
        return _plain(ziamath.Math(root, size=SIZE).svgxml())
    except (ValueError, IndexError, KeyError, AssertionError, AttributeError):
        raise InputError("a formula cannot be drawn. Is a part of it empty?") from None
