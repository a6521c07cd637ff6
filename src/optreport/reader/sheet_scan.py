"""What calamine does not tell about a workbook's sheets, from a quick look at their XML.

It loads a sheet as a dense rectangle, so the extent must be known first. And it gives errors and formulas
without values as empty cells, and a code formatted as 00000 as a bare number.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from optreport.reader import limits
from optreport.reader.blocks import UNCOMPUTED

_TAG = rb"(?:\w+:)?"
_CELL = rb"<" + _TAG + rb"c\b(?=[^>]*?\sr=.([A-Z]+)(\d+))"
_FILLED = re.compile(rb""" r=["']([A-Z]+)(\d+)[^<>]*(?<!/)>(?!</)""")  # only cells have such an attribute
_ERROR = re.compile(_CELL + rb"[^>]*\st=.e.[^>]*>(?:<[^>]*>[^<]*)*?<" + _TAG + rb"v>(#[^<]*)")
_FORMULA = rb"<" + _TAG + rb"f\b(?:[^>]*/>|[^>]*>[^<]*</[^>]*>)"
_NO_VALUE = rb"\s*(?:<" + _TAG + rb"v ?/>|<" + _TAG + rb"v></|</)"
_UNCOMPUTED = re.compile(_CELL + rb"(?![^>]*\st=.str)[^>]*>\s*" + _FORMULA + _NO_VALUE)
_STYLED = re.compile(_CELL + rb"[^>]*\ss=.(\d+)")
_SHARED_TEXT = re.compile(rb"<" + _TAG + rb"si\b(?:[^>]*/>|.*?</" + _TAG + rb"si>)", re.DOTALL)
_USE_OF_TEXT = re.compile(rb""" t=["']s["'][^>]*>\s*<[^>]*>(\d+)""")
_SHORT = 60  # bytes with the tags: about what the cell that uses it takes
_HAS_FORMULA = re.compile(rb"f[ >/]")
_UNPLACED = re.compile(rb"<" + _TAG + rb"(?:v|is)>")


@dataclass
class SheetScan:
    """Rows and columns count from 0."""

    rows: int = 0  # that hold a value
    row_span: int = 0
    text_bytes: int = 0
    columns: set[int] = field(default_factory=set)
    is_table: bool = False  # a sheet of notes has one value in a row
    texts: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column
    digits: dict[int, int] = field(default_factory=dict)  # to which a column's numbers are padded


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def sheet_files(archive: ZipFile) -> dict[str, str]:
    """Returns the name of each sheet's file in the archive."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"]) for link in links}
    return {
        sheet.attrib["name"]: posixpath.normpath(targets[link]).lstrip("/")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link
    }


def _part(archive: ZipFile, file: str) -> bytes:
    return next((archive.read(name) for name in archive.namelist() if name.lower() == file), b"")


def long_texts(archive: ZipFile) -> dict[bytes, int]:
    """Returns the sizes of the longer shared texts.

    Each is stored once, but loaded for every cell that uses it.
    """
    texts = enumerate(_SHARED_TEXT.finditer(_part(archive, "xl/sharedstrings.xml")))
    return {b"%d" % index: size for index, text in texts if (size := text.end() - text.start()) > _SHORT}


def padded_styles(archive: ZipFile) -> dict[bytes, int]:
    """Returns the styles whose number format is a row of zeros, with its length."""
    xml = _part(archive, "xl/styles.xml")
    if not re.search(rb"formatCode=.00", xml):
        return {}
    styles = ElementTree.fromstring(xml)
    codes = {form.get("numFmtId"): form.get("formatCode", "") for form in styles.iterfind(".//{*}numFmt")}
    used = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: len(code) for index, code in enumerate(used) if re.fullmatch("00+", code)}


def _whole_rows(archive: ZipFile, file: str) -> Iterator[bytes]:
    with archive.open(file) as stream:
        rest = b""
        while piece := stream.read(2**20):
            rows, end, rest = (rest + piece).rpartition(b"row>")
            if len(rest) > 20 * limits.LONGEST_LINE:
                raise ValueError("a row is longer than the limit")
            yield rows + end
    if not rest.rstrip().endswith(b"heet>"):
        raise ValueError("a sheet is cut short")


def scan_sheet(
    archive: ZipFile, file: str, styles: dict[bytes, int], sizes: dict[bytes, int], most_rows: int
) -> SheetScan:
    """It stops early once the sheet has more than `most_rows`."""
    scan, top = SheetScan(), None
    for xml in _whole_rows(archive, file):
        if places := _FILLED.findall(xml):
            letters, numbers = zip(*places, strict=True)
            rows, columns = set(map(int, set(numbers))), set(map(_column, set(letters)))
            widest = 1 + (len(places) > len(rows))
        else:  # cells need not give their place: they then follow one another
            counts = [count for row in xml.split(b"row>") if (count := len(_UNPLACED.findall(row)))]
            widest = max(counts, default=0)
            rows, columns = set(range(scan.rows + 1, scan.rows + 1 + len(counts))), set(range(widest))
        if rows:
            top = min(rows) if top is None else min(top, *rows)
            scan.row_span = max(scan.row_span, max(rows) - top + 1)
        scan.rows += len(rows)
        scan.columns |= columns
        scan.is_table |= widest > 1
        if scan.rows > most_rows:
            break
        if sizes:
            scan.text_bytes += sum(sizes.get(index, 0) for index in _USE_OF_TEXT.findall(xml))
        odd = _ERROR.findall(xml) if b">#" in xml else []
        if _HAS_FORMULA.search(xml):
            odd += [(*place, None) for place in _UNCOMPUTED.findall(xml)]
        for column, row, error in odd:
            text = error.decode() if error else UNCOMPUTED
            scan.texts.setdefault(int(row) - 1, {})[_column(column)] = text
        for column, _, style in _STYLED.findall(xml) if styles else ():
            if style in styles:
                scan.digits[_column(column)] = styles[style]
    return scan
