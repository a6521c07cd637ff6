"""The rows of one sheet of an .xlsx workbook."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader.blocks import Line, RawRows, cell_text
from optreport.reader.options import Note, ReadingOptions
from optreport.reader.sheet_scan import SheetScan, long_texts, padded_styles, scan_sheet, sheet_files
from optreport.wording import counted

_SHEET_ROWS = 2**20  # all that the format allows


def open_workbook(path: Path, options: ReadingOptions, has_options: bool, any_rows: bool) -> RawRows:
    most_rows = _SHEET_ROWS if any_rows else limits.MOST_ROWS + options.skip_rows + (options.header_rows or 1)
    asked = None if options.sheet is None else str(options.sheet)
    try:
        with ZipFile(path) as archive, path.open("rb") as stream:
            if sum(member.file_size for member in archive.infolist()) > limits.MOST_MEGABYTES * 10**6:
                raise InputError(
                    f"it unpacks to more than the limit of {limits.MOST_MEGABYTES} MB; save the table as CSV"
                )
            styles, sizes = padded_styles(archive), long_texts(archive)
            scans = {
                name: scan_sheet(archive, file, styles, sizes, most_rows)
                for name, file in sheet_files(archive).items()
                if not asked or name.casefold() == asked.casefold()
            }
            book = CalamineWorkbook.from_filelike(stream)
        name = _choose(book, scans, asked, has_options)
        _refuse_large(scans[name], most_rows)
        sheet = book.get_sheet_by_name(name)
    except InputError:
        raise
    except (BadZipFile, zlib.error, ParseError, CalamineError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"it is not a readable .xlsx workbook ({str(error).strip(chr(34))})") from None
    if sheet.start is None:
        raise InputError("it is empty, or holds only formulas without stored values")
    # A range across the whole sheet is a title or a remark, not a value for each column.
    merged = [
        (first, last)
        for first, last in sheet.merged_cell_ranges or ()
        if last[1] - first[1] + 1 < max(2, sheet.width)
    ]
    notes = [Note(f"The table is that of the sheet “{name}”.")] if len(scans) > 1 else []
    if merged:
        ranges = counted(len(merged), "range")
        notes.append(Note(f"Merged cells ({ranges}) were each given the value of their range."))
    lines = _lines(sheet, scans[name], merged)
    return RawRows((line for line in lines if line[0] > options.skip_rows), notes=notes)


def _choose(book: CalamineWorkbook, scans: dict[str, SheetScan], asked: str | None, has_options: bool) -> str:
    visible = {sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible}
    filled = [name for name, scan in scans.items() if scan.rows]
    if scans and not filled:
        raise InputError("it is empty")
    wanted = [name for name in filled if asked or name in visible]
    if len(wanted) > 1:
        wanted = [name for name in wanted if scans[name].is_table]
    if len(wanted) != 1:
        fix = "choose one with --sheet" if has_options else "keep only the one with the table"
        raise InputError(f"its sheets are {', '.join(filled or book.sheet_names)}; {fix}")
    return wanted[0]


def _refuse_large(scan: SheetScan, most_rows: int) -> None:
    if scan.rows > most_rows:
        raise InputError(f"it has more rows than the limit of {limits.MOST_ROWS:,}")
    if scan.text_bytes > limits.MOST_MEGABYTES * 10**6:
        raise InputError(f"its texts unpack to more than the limit of {limits.MOST_MEGABYTES} MB")
    if len(scan.columns) > limits.MOST_COLUMNS:
        raise InputError(f"it has more columns than the limit of {limits.MOST_COLUMNS}")
    width = max(scan.columns) - min(scan.columns) + 1
    if scan.row_span * width > limits.MOST_SHEET_CELLS:
        raise InputError(
            f"its values spread over {scan.row_span:,} rows and {width:,} columns, more than the limit of "
            f"{limits.MOST_SHEET_CELLS:,} cells; delete stray cells far from the table, or save it as CSV"
        )


def _lines(
    sheet: CalamineSheet, scan: SheetScan, merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> Iterator[Line]:
    margin = [""] * (sheet.start or (0, 0))[1]  # rows come from the top, but columns from the first in use
    starting = defaultdict(list)
    for (top, left), (bottom, right) in merged:
        starting[top].append((bottom, left, right))
    filling: list[tuple[int, int, int, str]] = []
    for row, values in enumerate(sheet.iter_rows()):
        cells = margin + list(map(cell_text, values))
        for column, digits in scan.digits.items():
            if column < len(cells) and cells[column].isdigit():
                cells[column] = cells[column].zfill(digits)
        for column, text in scan.texts.get(row, {}).items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        filling = [span for span in filling if span[0] >= row]
        filling += [(*span, cells[span[1]]) for span in starting.get(row, ()) if span[1] < len(cells)]
        if any(cells):
            for _, left, right, text in filling:
                cells[left : right + 1] = [text] * len(cells[left : right + 1])
            yield row + 1, cells
