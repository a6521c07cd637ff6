import argparse
import gzip
import re
import zipfile

import numpy as np
import pytest

from optreport.cli.reading import add_reading_options, given_options
from optreport.course.part_two.kernel_sets import sets_in
from optreport.course.part_two.points import points_in
from optreport.errors import InputError
from optreport.reader import limits
from optreport.reader import table as reader
from optreport.reader.labels import encode, find_levels
from optreport.reader.options import Conventions, ReadingOptions
from optreport.reader.table import read_chunks, read_table

CLEAN = "size,count,kind\n1.5,1200,big cat\n-2.25,,dog\n30,7,big cat\n"
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("-2.25", '"-2,25"'),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "european thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "blanks": 'size  count\tkind\n1.5   1200\t"big cat"\n -2.25 ?\t"dog"\n30 7\t"big cat"\n',
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "quotes": re.sub(r"([^,\n]+)", r'"\1"', CLEAN),
    "NA": CLEAN.replace(",,", ",NA,"),
    "question mark": CLEAN.replace(",,", ", ? ,"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing in rows only": CLEAN.replace("t\n", "t,,\n"),
    "case and spaces": " SIZE , Count,kind \n1.5, 1200,big cat\n-2.25,, Dog \n30,7,BIG  cat\n",
    "full stop and full width": CLEAN.replace("7,big cat", "7,ｂｉｇ cat."),
    "accounting": CLEAN.replace("-2.25", "(2.25)").replace("30", "３０"),
    "trailing minus": CLEAN.replace("-2.25", "2.25-"),
    "title": "Animals\n" + CLEAN,
    "padded title": "Animals,,\nYear,2024,\n,,\n" + CLEAN,
    "title with more commas": "Cats, dogs, birds, fish\n" + CLEAN,
    "comments": "# zoo\n# units: m, head, name\n" + CLEAN,
    "group labels": "Measured,,Seen\n" + CLEAN,
    "units": CLEAN.replace("kind\n", "kind\nm,head,\n"),
    "dashes": CLEAN.replace("kind\n", "kind\n-,-,\n"),
    "numpy": '# size count kind\n1.5 1200 "big cat"\n-2.25 nan dog\n30 7 "big cat"\n',
    "R": 'size count kind\n"1" 1.5 1200 "big cat"\n"2" -2.25 NA "dog"\n"3" 30 7 "big cat"\n',
    "pandas": ",size,count,kind\n17,1.5,1200,big cat\n4,-2.25,,dog\n9,30,7,big cat\n",
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "typographic minus and currency": CLEAN.replace("-", "−").replace("1200", "$1200"),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="données 表.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def assert_clean(table, names=("size", "count", "kind")):
    size, count, kind = map(table.find, names)
    assert len(table.names) == 3
    assert table.numbers(size).tolist() == [1.5, -2.25, 30]
    assert np.array_equal(table.numbers(count), [1200, np.nan, 7], equal_nan=True)
    assert encode(table.columns[kind], find_levels(table.columns[kind])).tolist() == [0, 1, 0]


@pytest.mark.parametrize("form", FORMS)
def test_forms_give_the_clean_result(save, form):
    assert_clean(read_table(save(FORMS[form])))


def test_options_named_by_the_messages_work(save):
    titled, bare = save("SheetScan, 2024\n\n" + CLEAN, "a.csv"), save(CLEAN.partition("\n")[2], "b.csv")
    assert_clean(read_table(titled, ReadingOptions()))
    assert_clean(read_table(titled, ReadingOptions(skip_rows=2)))
    with pytest.raises(InputError, match="--no-header"):
        read_table(bare, ReadingOptions())
    assert_clean(read_table(bare, ReadingOptions(header=False)), "123")


def test_a_doubtful_mark_is_asked_about(save):
    path = save("a;b\n1,200;x\n3,400;y\n")
    with pytest.raises(InputError, match="--decimal"):
        read_table(path, ReadingOptions()).numbers(0)
    assert read_table(path, ReadingOptions(decimal="comma")).numbers(0).tolist() == [1.2, 3.4]
    assert read_table(path, ReadingOptions(decimal="point")).numbers(0).tolist() == [1200, 3400]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        (CLEAN + "1,2\n", "line 5 has 2 cells where 3"),
        (CLEAN + "1,2,a,b\n", "line 5 has 4 cells where 3"),
        (CLEAN + "29.25,1207,Total\n", "line 5 looks like a summary"),
        (CLEAN.replace("30", "30%"), "has both “30%” and “1.5”"),
        (CLEAN + CLEAN, "line 5 repeats the header"),
        (CLEAN.replace("count", "Size"), "2 columns are called “size”"),
        (CLEAN.replace("dog", '"dog'), "line 3 opens a quotation mark"),
        (CLEAN.replace("30", "thirty"), "line 4: “thirty” in column “size” is not a number"),
        (CLEAN.replace("30", "inf"), "line 4: “inf”"),
        (CLEAN.replace("30", "1e999"), "too large"),
        (
            CLEAN.replace("30", '"3,5"'),
            "line 4: “3,5” in column “size” does not have this column's decimal mark",
        ),
        (CLEAN.replace("dog", "chèvre").encode("cp1252"), "not UTF-8.*--encoding"),
        (CLEAN.encode("utf-16"), "not UTF-8.*--encoding"),
        (CLEAN.encode("utf-16-le"), "not UTF-8.*--encoding"),
        (CLEAN.replace("dog", "d\0g"), "line 3 holds a NUL"),
        (CLEAN.replace("30", "(30)"), "line 4: “.30.”"),
        (CLEAN.replace("kind\n", "kind\nmetres,,\n"), "“metres” .* line 2 .*--header-rows 2"),
        pytest.param(CLEAN.replace("dog", "g" * 140_000), "line 3 has a cell longer", id="long cell"),
        pytest.param("a," * 600_000, "line 1 is longer than the limit", id="long line"),
        (",".join(f"c{i}" for i in range(201)) + "\n", "limit of 200"),
    ],
)
def test_faults_name_the_file_and_the_cause(save, content, cause):
    with pytest.raises(InputError, match=f"^bad.csv: .*{cause}"):
        read_table(save(content, "bad.csv"), ReadingOptions()).numbers(0)


def test_other_refusals(save, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match=r"not a readable \.xlsx"):
        read_table(save(CLEAN, "renamed.xlsx"))
    with pytest.raises(InputError, match="the columns are size, count, kind"):
        read_table(save(CLEAN)).find("weight")
    monkeypatch.setattr(limits, "MOST_ROWS", 300)
    assert len(read_table(save("a,b\n" + "1,2\n" * 300)).lines) == 300
    with pytest.raises(InputError, match="more rows than the limit"):
        read_table(save("a,b\n" + "1,2\n" * 301))


def test_what_is_skipped_is_said(save):
    table = read_table(save("# zoo\n\n# 2024\n" + FORMS["units"]))
    assert [note.text for note in table.notes] == [
        "Lines 1 to 3 (“# zoo”) were skipped above the header.",
        "Line 5 (“m head”) was skipped as part of the header.",
    ]
    assert table.lines == [6, 7, 8]


def test_further_header_rows_above_categories(save):
    answers = "agree,no\ndisagree,yes\nagree,yes\n" * 10
    path = save("Q1,Q2\nThe food was good,Would you return?\nid1,id2\n" + answers)
    with pytest.raises(InputError, match=r"lines 2 and 3 .* --header-rows 3 .* --skip-rows 2"):
        read_table(path, ReadingOptions())
    assert read_table(path, ReadingOptions(header_rows=3)).columns[1] == ["no", "yes", "yes"] * 10
    assert len(read_table(path, ReadingOptions(header_rows=1)).lines) == 32
    wider = save("Q1,Q2,Q3\nFood?,Staff?,Return?\n" + answers.replace("\n", ",x\n"))
    assert len(read_table(wider, ReadingOptions()).lines) == 30
    with pytest.raises(InputError, match=r"the columns are Q1, Q2, Q3.*--skip-rows 1"):
        read_table(wider, ReadingOptions()).find("Food?")


def test_a_first_column_that_only_looks_like_a_comment_or_an_index_is_kept(save):
    assert read_table(save("#,colour\n1,#ff0000\n2,#00ff00\n")).names == ["#", "colour"]
    assert read_table(save("colour,n\n#ff0000,1\n#00ff00,2\n")).columns[0] == ["#ff0000", "#00ff00"]
    assert read_table(save(",y\n0.5,1\n0.7,2\n")).names == ["1", "y"]


def test_dates_can_name_columns_of_numbers(save):
    assert read_table(save("town,2024-01-01,Feb 2024\na,1,2\nb,3,4\n")).lines == [2, 3]
    with pytest.raises(InputError, match="looks like data"):
        read_table(save("a,2024-01-01\nb,2024-01-02\nc,2024-01-03\n"))


def test_packed_files_are_limited_by_what_they_unpack_to(save, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "one.ZIP", "w") as archive:
        archive.writestr("folder/table.csv", CLEAN)
    assert_clean(read_table(tmp_path / "one.ZIP"))
    packed = gzip.compress(b"a,b\n" + b"1,2\n" * 300_000)
    for broken in (packed[:-50], CLEAN):
        with pytest.raises(InputError, match="cannot be unpacked"):
            read_table(save(broken, "t.csv.gz"))
    monkeypatch.setattr(limits, "MOST_MEGABYTES", 1)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_table(save(packed, "t.csv.gz"))


def test_chunks_know_no_limit_and_follow_what_later_rows_show(save, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 1000)
    monkeypatch.setattr(reader, "CHUNK_ROWS", 500)
    path = save("a\tday\tcode\n" + "1.200\t01/02/1970\t007\n" * 3000 + "2,5\t01/13/1970\t008\n")
    chunks = list(read_chunks(path))
    assert len(chunks) > 3 and max(len(chunk.lines) for chunk in chunks) <= 2000
    assert np.hstack([chunk.numbers(0) for chunk in chunks]).tolist() == [1200] * 3000 + [2.5]
    assert np.hstack([chunk.dates(1) for chunk in chunks]).tolist() == [1] * 3000 + [12]
    assert chunks[0].columns[2][0] == "007"


def test_a_study_s_conventions_settle_doubts_and_no_more(save):
    study = read_table(save("a;day\n2,5;13/02/1970\n-999;14/02/1970\n"), ReadingOptions(missing=[-999]))
    study.numbers(0), study.dates(1)
    assert study.conventions() == Conventions(["-999"], "comma", "dmy")
    for rows, numbers, days in (
        ("1,200;01/02/1970\n-999;01/02/1970\n", [1.2, np.nan], [31, 31]),
        ("1.5;01/02/1970\n-999.000;01/13/1970\n", [1.5, np.nan], [1, 12]),
    ):
        (later,) = read_chunks(save("a;day\n" + rows), None, study.conventions())
        np.testing.assert_array_equal([later.numbers(0), later.dates(1)], [numbers, days])


@pytest.mark.parametrize("options", [{"encoding": "hex"}, {"skip_rows": -1}, {"header_rows": 0}])
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        ReadingOptions(**options)


def test_flags_become_options():
    parser = argparse.ArgumentParser()
    add_reading_options(parser)
    flags = ["--missing", "-999", "", "--no-header", "--date-order", "dmy", "--missing", "-"]
    given = given_options(parser.parse_args(flags), ReadingOptions)
    assert ReadingOptions(**given) == ReadingOptions(
        header=False, missing=["-999", "", "-"], date_order="dmy"
    )


def test_numbered_labels_sort_by_value_whatever_their_spelling():
    assert find_levels(["10", "2", "2.0", "2", "+10", "10", "NA", "-1"]) == ["-1", "2", "10"]
    assert find_levels(["+", "-"]) == ["+", "-"]


def test_part_two_files_match_columns_by_name(save):
    assert [a.tolist() for a in points_in(read_table(save("Y;X\n1,5;2\n3;4\n")))] == [[2, 4], [1.5, 3]]
    train = read_table(save("a,b,label\n1,2,no\n3,4,yes\n", "train.csv"))
    sets = sets_in(train, [read_table(save("B,label,a\n6,YES,5\n", "v.csv"))])
    assert (sets["training"].tolist(), sets["validation"][1].tolist(), sets["levels"]) == (
        [[1, 2, -1], [3, 4, 1]],
        [[5, 6, 1]],
        ["no", "yes"],
    )
    for content, cause in (
        ("a,b,label\n1,2,maybe\n", "“maybe” is not in train.csv"),
        ("a,b,label\n1,,no\n", "missing value"),
        ("a,label\n1,no\n", "no column “b”"),
    ):
        with pytest.raises(InputError, match=f"v.csv: .*{cause}"):
            sets_in(train, [read_table(save(content, "v.csv"))])
