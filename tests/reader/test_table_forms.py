"""A random table, written in a random form, reads back equal."""

import bz2
import csv
import gzip
import io
import lzma
import random
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from optreport.reader import table as reader
from optreport.reader.frames import table_from_frame
from optreport.reader.table import ReadingOptions, read_chunks, read_table
from optreport.study.prepare.columns import interpret, read_feature

LABELS = ["Köln", "New York", 'the "best"', "a,b", "c;d", "Málaga", "=x", "#1 fan"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d", "%d-%b-%y"]
TITLES = [[], [["SheetScan of 2024"]], [["# exported"], ["# by: the lab"], ["#"]], [["Source:", "lab"], []]]
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def random_table(chance):
    rows, labels = chance.randint(30, 90), chance.sample(LABELS, 3)
    kinds = {
        "whole": lambda: chance.randint(-50, 40_000),
        "fraction": lambda: round(chance.gauss(0, 900), 2),
        "label": lambda: chance.choice(labels),
        "code": lambda: chance.choice(["007", "010", "125"]),
        "day": lambda: datetime(2020, 1, 1) + timedelta(days=chance.randint(0, 900)),
    }
    picked = ["fraction", *chance.choices(list(kinds), k=chance.randint(2, 5))]
    table = {f"{kind} {i}": [kinds[kind]() for _ in range(rows)] for i, kind in enumerate(picked)}
    for column in list(table.values())[1:]:
        for row in chance.sample(range(rows), chance.choice([0, 3])):
            column[row] = None
    return dict(chance.sample(list(table.items()), len(table)))


def write_text(chance, table, folder):
    separator, gap = chance.choice(",;\t| "), chance.choice(["", "NA", "n/a", "?", "NULL"])
    marks = str.maketrans(",.", chance.choice([",.", ".,"]))
    grouping, dates = chance.choice(["", ","]), chance.choice(DATES)

    def text(value):
        if isinstance(value, int | float):
            return format(value, grouping + (".2f" if isinstance(value, float) else "")).translate(marks)
        return gap if value is None else value.strftime(dates) if isinstance(value, datetime) else value

    rows = [list(table), *([text(value) for value in row] for row in zip(*table.values(), strict=True))]
    if chance.random() < 0.3:  # pandas' index, or R's row names
        rows = [chance.choice([[""], []]) + rows[0], *([str(i), *row] for i, row in enumerate(rows[1:]))]
    rows.insert(chance.randint(2, len(rows)), [])
    content, ending = io.StringIO(), chance.choice(["\n", "\r\n"])
    content.writelines(separator.join(row) + ending for row in chance.choice(TITLES))
    quoting = csv.QUOTE_ALL if separator == " " else chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(content, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    encoding, suffix = chance.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]), chance.choice(list(PACKERS))
    (folder / f"t.csv{suffix}").write_bytes(PACKERS[suffix](content.getvalue().encode(encoding)))
    return folder / f"t.csv{suffix}", ReadingOptions(encoding=None if "8" in encoding else encoding)


def write_workbook(chance, table, folder):
    book, margin = openpyxl.Workbook(), [None] * chance.randint(0, 6)
    for row in (*chance.choice(TITLES), table, *zip(*table.values(), strict=True)):
        book.active.append([*margin, *row])
    for row in book.active.iter_rows():
        for cell in (cell for cell in row if isinstance(cell.value, str)):
            cell.data_type = "s"
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx", ReadingOptions()


def read_back(table, truth):
    outcomes = [interpret(table, i, len(table.lines), False, False) for i in range(len(table.names))]
    outcomes = outcomes[table.has_row_names :]
    assert [feature.name for feature, _ in outcomes] == list(truth)
    for (feature, values), column in zip(outcomes, truth.values(), strict=True):
        if feature.categories:
            labels = [*feature.categories[:-1], None] if None in column else feature.categories
            assert [labels[int(place)] for place in values] == column
        else:
            days = [(v - datetime(1970, 1, 1)).days if isinstance(v, datetime) else v for v in column]
            np.testing.assert_array_equal(values, np.array(days, dtype=float))
        assert (feature.kind == "categories") == feature.name.startswith(("label", "code"))
    return outcomes


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_form_reads_back(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    truth = random_table(chance)
    path, layout = (write_text if seed % 6 else write_workbook)(chance, truth, tmp_path)
    outcomes = read_back(read_table(path, layout), truth)

    monkeypatch.setattr(reader, "CHUNK_ROWS", 1)
    chunks = list(read_chunks(path, layout))
    assert len(chunks) > 1
    for feature, values in outcomes:
        np.testing.assert_array_equal(np.hstack([read_feature(chunk, feature) for chunk in chunks]), values)


@pytest.mark.parametrize("seed", range(10))
def test_a_data_frame_reads_as_its_values(seed):
    truth = random_table(random.Random(seed))
    frame = pd.DataFrame(truth)
    read_back(table_from_frame(frame.convert_dtypes() if seed % 2 else frame), truth)
