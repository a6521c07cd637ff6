import datetime
import zipfile

import numpy as np
import openpyxl
import pytest

from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader.table import ReadingOptions, read_table

ROWS = [["site", "size", "count"], ["North", 1.234, 1200], [], ["South", -2.25, None], ["South", 30, 7]]


@pytest.fixture
def book():
    made = openpyxl.Workbook()
    for row in ROWS:
        made.active.append(row)
    return made


@pytest.fixture
def read(tmp_path):
    def save_and_read(book, edit=(b"", b""), **options):
        book.save(tmp_path / "saved.xlsx")
        with (
            zipfile.ZipFile(tmp_path / "saved.xlsx") as old,
            zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new,
        ):
            for name in old.namelist():
                content = old.read(name)
                if name.endswith("sheet1.xml"):
                    assert edit[0] in content
                    content = content.replace(*edit)
                new.writestr(name, content, zipfile.ZIP_DEFLATED)
        return read_table(tmp_path / "t.xlsx", ReadingOptions(**options))

    return save_and_read


def assert_whole(table):
    assert (table.names, table.columns[0], table.lines) == (ROWS[0], ["North", "South", "South"], [2, 4, 5])
    np.testing.assert_array_equal(
        [table.numbers(1), table.numbers(2)], [[1.234, -2.25, 30], [1200, np.nan, 7]]
    )


def test_the_sheet_with_the_table_is_found_or_asked_for(book, read):
    assert_whole(read(book))
    book.create_sheet("Notes", 0).append(["see the other sheet"])
    assert_whole(read(book))
    book["Notes"].append(["a second", "table"])
    for options in ({}, {"sheet": "other"}):
        with pytest.raises(InputError, match="Notes, Sheet; choose one with --sheet"):
            read(book, **options)
    assert_whole(read(book, sheet="sheet"))
    book["Notes"].sheet_state, book.active = "hidden", 1
    assert_whole(read(book))


def test_a_merged_value_fills_its_range(book, read):
    book.active.merge_cells("A4:A5")
    table = read(book)
    assert_whole(table)
    assert "Merged cells (1 range)" in table.notes[0].text


def test_merged_titles_and_group_labels_are_skipped(book, read):
    sheet = book.active
    sheet.insert_rows(1, 2)
    sheet["A1"], sheet["A2"], sheet["B2"] = "Harvest", "site", "Measured"
    for cells in ("A1:C1", "A2:A3", "B2:C2"):
        sheet.merge_cells(cells)
    assert read(book).names == ROWS[0]


def test_formulas_count_only_with_their_stored_values(book, read):
    book.active["C5"] = "=3+4"
    table = read(book)
    assert table.numbers(1).tolist() == [1.234, -2.25, 30]
    with pytest.raises(InputError, match="column “count” has formulas without stored values, from line 5"):
        table.numbers(2)
    assert_whole(read(book, (b"</f><v />", b"</f><v>7</v>")))
    empty_text = (b'<c r="C5">', b'<c r="C5" t="str">')
    assert np.isnan(read(book, empty_text).numbers(2)[-1])


def test_errors_are_not_blanks(book, read):
    book.active["C4"] = "#N/A"
    assert_whole(read(book))
    book.active["C4"] = "#DIV/0!"
    with pytest.raises(InputError, match="line 4: “#DIV/0!”"):
        read(book).numbers(2)


def test_dates_and_codes_are_read_as_they_are_shown(book, read):
    sheet = book.active
    sheet["B2"], sheet["B4"], sheet["B5"] = datetime.date(1970, 1, 3), datetime.datetime(1970, 2, 1, 18), None
    sheet["C2"].number_format = sheet["C5"].number_format = "00000"
    table = read(book)
    np.testing.assert_array_equal(table.dates(1), [2, 31.75, np.nan])
    assert table.columns[2] == ["01200", "", "00007"]


def test_far_formats_cost_nothing_and_far_values_are_refused(book, read):
    book.active["XFD1000000"].number_format = "0.0"
    assert_whole(read(book))
    book.active["XFD1000000"] = 1
    with pytest.raises(InputError, match="spread over 1,000,000 rows and 16,384 columns"):
        read(book)


def test_odd_and_damaged_sheets(book, read):
    assert_whole(read(book, (b'<c r="C5"', b'<c r="C5" s=""')))
    assert np.isnan(read(book, (b"<v>7</v>", b"<v>NaN</v>")).numbers(2)[-1])
    for edit in ((b"</worksheet>", b""), (b"</sheetData>", b"<row><c><v>")):
        with pytest.raises(InputError, match=r"^t\.xlsx: it is not a readable \.xlsx workbook \(.+\)$"):
            read(book, edit)


def test_limits(book, read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_MEGABYTES", 1)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read(book, (b"</sheetData>", b" " * 10**6 + b"</sheetData>"))
    monkeypatch.setattr(limits, "MOST_ROWS", 3)
    assert_whole(read(book))
    book.active.append(ROWS[1])
    with pytest.raises(InputError, match="more rows than the limit of 3"):
        read(book)


def test_a_shared_text_counts_for_every_cell_that_uses_it(book, tmp_path, monkeypatch):
    book.save(tmp_path / "saved.xlsx")
    uses = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>1</v></c></row>' % (n, n) for n in range(6, 46))
    with zipfile.ZipFile(tmp_path / "saved.xlsx") as old, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new:
        for name in set(old.namelist()) - {"xl/sharedStrings.xml"}:
            new.writestr(name, old.read(name).replace(b"</sheetData>", uses + b"</sheetData>"))
        new.writestr("xl/sharedStrings.xml", f"<sst><si><t>a</t></si><si><t>{'x' * 30_000}</t></si></sst>")
    assert read_table(tmp_path / "t.xlsx").columns[0][-1] == "x" * 30_000
    monkeypatch.setattr(limits, "MOST_MEGABYTES", 1)
    with pytest.raises(InputError, match="texts unpack to more than the limit"):
        read_table(tmp_path / "t.xlsx")
