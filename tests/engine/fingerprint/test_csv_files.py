"""A result is read back as it was written, whatever its size and line ends."""

import random

import pandas as pd
import pytest

from optreport import csv_files
from optreport.csv_files import fields, header, line, parse_csv, parse_field, split_rows, to_csv
from optreport.typeset.manuscript import Source
from optreport.typeset.results import Results

KINDS = [
    [0, -7, 2**62],
    [0.1 + 0.2, -0.0, 1e-5, 1e22, 5e-324, 1.0],
    [float("inf"), float("nan")],
    ["NA", "007", "", "é", "\\n", "=1"],
    ['a,"b"', "two\nlines", '",\n"'],
    [True, False],
    [None],
    [2**70],
]


@pytest.mark.parametrize("block_bytes", [1, 60, 10**6])
def test_any_table_is_read_as_pandas_would_take_its_values(monkeypatch, block_bytes):
    monkeypatch.setattr(csv_files, "_BLOCK_BYTES", block_bytes)
    draw = random.Random(0)
    for _ in range(100):
        names, length = ["a", "b, c", "d"][: draw.randint(1, 3)], draw.randint(0, 12)
        pools = [[v for kind in draw.sample(KINDS, draw.randint(1, 2)) for v in kind] for _ in names]
        columns = {name: draw.choices(pool, k=length) for name, pool in zip(names, pools, strict=True)}
        lines = list(map(line, zip(*columns.values(), strict=True)))
        expected = pd.DataFrame(columns)
        for name, values in columns.items():
            if set(map(type, values)) == {int, type(None)}:
                expected[name] = pd.Series(values, dtype=object if 2**70 in values else "Int64")
        content = (header(names) + "".join(lines)).encode()
        for saved in (content, content.replace(b"\n", b"\r\n")):
            pd.testing.assert_frame_equal(parse_csv(saved), expected, check_exact=True)
            assert split_rows(saved) == (names, lines)
        assert all(line(map(parse_field, fields(row))) == row for row in lines)


def test_whole_numbers_with_a_gap_stay_whole_and_the_gap_can_be_asked_for(tmp_path):
    content = b'depth,kind,loss\n2,"a",0.5\n,,0.25\n9007199254740993,"b",0.125\n'
    assert to_csv(parse_csv(content)[["depth"]]) == "depth\n2\n\n9007199254740993\n"
    (tmp_path / "trees.csv").write_bytes(content)
    results = Results({"trees": Source(str(tmp_path / "trees.csv"), "trees", "table", "", "", "", [])})
    assert results.value("trees", "loss", depth=None) == results.value("trees", "loss", kind=None) == 0.25
    assert results.value("trees", "loss", depth=2) == 0.5
