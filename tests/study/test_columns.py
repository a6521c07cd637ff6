"""What a column means, and what the reader says about it."""

import numpy as np
import pandas as pd
import pytest
from study_support import frame, prepared

from optreport.errors import InputError
from optreport.reader.frames import table_from_frame
from optreport.reader.labels import UNSEEN
from optreport.reader.options import ReadingOptions
from optreport.reader.table import read_table
from optreport.study.prepare.columns import (
    Feature,
    interpret,
    missing_count,
    read_feature,
    read_times,
)
from optreport.study.prepare.notes import reading_notes, sentinels
from optreport.study.prepare.records import IDENTIFIERS, Exclusion
from optreport.study.prepare.target import read_target
from optreport.study.prepare.validation_file import read_validation_file

ROWS = 120
SIZES = np.random.default_rng(0).normal(10, 2, ROWS).round(2)
PICKS = np.random.default_rng(1).permutation(ROWS)


def table_of(layout=None, **columns):
    table = pd.DataFrame({name: np.resize(np.array(cells, object), ROWS) for name, cells in columns.items()})
    return table_from_frame(table, layout)


def meaning(cells, name="x", insist=False, **options):
    return interpret(table_of(ReadingOptions(**options), **{name: cells}), 0, ROWS, False, insist)


def notes_on(x, y=SIZES, name="x", **options):
    table = table_of(ReadingOptions(**options), **{name: x, "y": y})
    feature, _ = interpret(table, 0, ROWS, False, False)
    notes = reading_notes(table, [feature], read_target(table, 1, None))
    return " ".join("Warning: " * note.warning + note.text for note in notes)


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["NA", "EU"], ["EU", "NA"]),
        (["null", "EU", "APAC"], ["APAC", "EU", "null"]),
        (["", "x"], ["x", "(empty)"]),
    ],
)
def test_a_missing_category_is_a_category_of_its_own(cells, categories):
    feature, values = meaning(cells)
    assert feature.categories == categories
    assert values[: len(cells)].tolist() == list(reversed(range(len(cells))))
    assert missing_count(table_of(x=cells), feature) == ROWS / len(cells)
    assert "a category of its own" in notes_on(cells)


def test_a_feature_without_that_category_reads_gaps_as_missing():
    values = read_feature(table_of(x=["b", "NA", "c"]), Feature("x", ["a", "b"]))
    np.testing.assert_array_equal(values[:3], [1, np.nan, UNSEEN])


def test_rows_without_a_target_are_counted_and_the_option_keeps_them():
    regions = ["EU", "NA", "APAC"]
    assert notes_on(SIZES, regions).startswith("Warning: 40 rows were left out because “y” is “NA”.")
    assert "--missing" in notes_on(SIZES, regions)
    assert read_target(table_of(ReadingOptions(missing=[""]), y=regions), 0, None).classes == [
        "APAC",
        "EU",
        "NA",
    ]
    with pytest.raises(InputError, match=r"single class.*--missing"):
        read_target(table_of(y=["EU", "NA"]), 0, None)


@pytest.mark.parametrize("code", [-999, -9999.0, 999, -99.9, -999.25])
def test_a_stand_in_is_suspected_until_it_is_listed(code):
    spoilt = np.where(PICKS < 8, code, SIZES)
    for text in (notes_on(spoilt), notes_on(SIZES, spoilt)):
        assert text.startswith(f"Warning: {code:g} stands in 8 cells") and f"--missing {code:g}." in text
    expected = np.where(PICKS < 8, np.nan, SIZES)
    np.testing.assert_array_equal(meaning(spoilt, missing=[code])[1], expected)
    np.testing.assert_array_equal(
        read_target(table_of(ReadingOptions(missing=[code]), y=spoilt), 0, None).values, expected
    )
    assert (
        notes_on(spoilt, missing=[code]) == f"8 cells of “x” are “{code * 1.0}”, which is taken as missing."
    )


def test_ordinary_nines_are_not_suspected():
    for numbers in ([199, 499, 999], [-1, 0, 1], [-999, -700, 20, 850], [0, 50, 99]):
        assert sentinels(np.array(numbers, float)) == []
    assert "-9 stands in" in notes_on(SIZES, [1, 2, 3, -9])


def test_listed_texts_add_to_the_usual_ones_among_numbers():
    values = meaning(["1.5", "Not Asked", "NA", "2"], missing=["not asked"])[1]
    np.testing.assert_array_equal(values[:4], [1.5, np.nan, np.nan, 2])


def test_zero_padded_numbers_are_codes():
    codes = ["01002", "30301", "94103"]
    feature, _ = meaning(codes)
    assert feature.categories == codes and "read as codes in “x”" in notes_on(codes)
    assert read_feature(table_of(x=[1002, 94103]), feature)[:2].tolist() == [0, 2]
    assert meaning(codes, numeric=["X"])[1][:3].tolist() == [1002, 30301, 94103]
    for amounts in (["07", *"123456789", "10"], ["01.5", "02", "10"]):
        assert meaning(amounts)[0].kind == "numbers"
    accounts = [f"{110 * i:04}" for i in range(1, 13)]
    assert read_target(table_of(y=accounts), 0, None).classes == accounts
    assert read_target(table_of(y=accounts), 0, "regression").values[0] == 110


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("PID", 526_301_100 + 37_010 * PICKS),
        ("parcel", [f"{526_301_100 + 37_010 * pick:010}" for pick in PICKS]),
        ("customer_id", 17 * (PICKS % 80)),
        ("visitor", [f"C-{pick % 80}" for pick in PICKS]),
    ],
)
def test_identifiers_are_left_out_unless_asked_for(name, cells):
    assert meaning(cells, name) in IDENTIFIERS
    assert meaning(cells, name, insist=True)[0].name == name


def test_doubtful_identifiers_are_flagged_and_amounts_are_not():
    assert "may be an identifier" in notes_on(PICKS % 30, name="store_id")
    assert "may be an identifier" in notes_on(526_301_101 + 37_013 * PICKS, name="parcel")
    assert notes_on(1000 + 37 * PICKS, name="PAID") == notes_on(100 + 3701 * PICKS, name="income") == ""


def test_an_index_is_left_out_but_can_be_asked_for_by_its_number(tmp_path):
    pd.DataFrame({"y": SIZES}, index=7 * PICKS).to_csv(tmp_path / "t.csv")
    table = read_table(tmp_path / "t.csv", ReadingOptions())
    assert interpret(table, 0, ROWS, False, False) in IDENTIFIERS
    assert read_feature(table, Feature("1", None)).tolist() == list(7 * PICKS)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p",
        "%d.%m.%Y, %H:%M",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%B %d, %Y %I:%M%p",
    ],
)
def test_times_in_their_usual_spellings(form):
    times = pd.date_range("2023-12-30", periods=ROWS, freq="390min")
    feature, days = meaning(times.strftime(form))
    assert feature.kind == "dates"
    assert days == pytest.approx(19_721 + np.arange(ROWS) * 390 / 1440, abs=1e-9)


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["19700102", "19700201"], [1, 31]),
        (["1970-02", "Mar 1970"], [31, 59]),
        (["1970-01-02T02:00+02:00", "1970-01-02 06:30-0530"], [1, 1.5]),
        ([45_292, 45_292.5], [19_723, 19_723.5]),
        ([1_704_067_200, 1_704_153_600_000], [19_723, 19_724]),
    ],
)
@pytest.mark.parametrize("name", ["order_date", "Day"])
def test_other_dates(name, cells, days):
    values, are_dates = read_times(table_of(**{name: cells}), 0)
    assert are_dates and values[:2].tolist() == days


def test_an_order_in_doubt_is_never_guessed():
    cells = ["01/02/1970", "03/02/1970"]
    assert meaning(cells) is Exclusion.AMBIGUOUS_DATES
    with pytest.raises(InputError, match=r"“01/02/1970” .* --date-order"):
        meaning(cells, insist=True)
    assert meaning(cells, date_order="dmy")[1][:2].tolist() == [31, 33]
    assert meaning(cells, date_order="mdy")[1][:2].tolist() == [1, 60]
    assert meaning(["24-01-15", "24-02-16"]) is Exclusion.AMBIGUOUS_DATES
    with pytest.raises(InputError, match="line 2: “02/14/1970” in column “x” is not a date of the calendar"):
        meaning(["13/02/1970", "02/14/1970"], insist=True)


def test_time_may_be_numbers_but_not_words():
    values, are_dates = read_times(table_of(year=[2001, 1999]), 0)
    assert values[:2].tolist() == [2001, 1999] and not are_dates
    with pytest.raises(InputError, match="neither dates nor numbers"):
        read_times(table_of(x=["market 12", "decor 20"]), 0)


def test_a_validation_file_is_read_with_the_study_s_conventions(tmp_path):
    (tmp_path / "later.csv").write_text("Later days\nY,x,note\n1.5,-999,a\nNA,2,b\n2.5,3,c\n")
    studied = prepared(tmp_path, frame()[["a", "y"]].rename(columns={"a": "x"}), missing=[-999])
    later = read_validation_file(tmp_path / "later.csv", ReadingOptions(), studied)
    np.testing.assert_array_equal([later.values[:, 0], later.target], [[np.nan, 3], [1.5, 2.5]])
    assert [note.text for note in later.notes] == [
        "later.csv: Line 1 (“Later days”) was skipped above the header.",
        "later.csv: 1 row was left out because “Y” is “NA”.",
    ]


@pytest.mark.parametrize("form", ["20{:02}FAIL", "{}FAIL", "20{:02}b"])
def test_codes_that_end_in_letters_are_categories(form):
    assert len(meaning([form.format(number) for number in range(5, 20)])[0].categories) == 15


@pytest.mark.parametrize("form", ["{}kg", "{}GB", "{} MONTHS", "{}00kg"])
def test_amounts_with_a_unit_are_refused(form):
    with pytest.raises(InputError, match="remove the unit"):
        meaning([form.format(number) for number in range(5, 25)])
