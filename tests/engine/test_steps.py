"""What steps are given and what they write, and what a user is told about a faulty one."""

import math

import pandas as pd
import pytest
from paper_support import compute, tables, write

from optreport import dataset, experiment, finding, options, table
from optreport.csv_files import read_csv, to_csv
from optreport.errors import InputError


def test_steps_stay_plain_functions():
    def double(x):
        return 2 * x

    for decorator in (
        dataset,
        dataset(x=[1]),
        experiment,
        experiment(x=[1]),
        table,
        finding,
        options(threads=2),
    ):
        assert decorator(double) is double


def test_types_survive_the_trip_through_csv(tmp_path):
    frame = pd.DataFrame(
        {
            "text": ["NA", "007", "", "True", '=a,"b"\r\n', "'=1"],
            "truth": [True, False] * 3,
            "whole, too": [1, -2, 2**62, 0, 0, 0],
            "real": [math.nan, math.inf, -math.inf, 1.0, 0.1 + 0.2, 5e-324],
            "mixed": ["auto", 1, 2.5, True, None, "1"],
        }
    )
    (tmp_path / "a.csv").write_bytes(to_csv(frame).encode())
    pd.testing.assert_frame_equal(read := read_csv(tmp_path / "a.csv"), frame, check_exact=True)
    assert list(map(type, read["mixed"])) == list(map(type, frame["mixed"]))
    assert "\"'=a" in to_csv(frame)  # a spreadsheet does not run it


def test_datasets_join_and_gather_and_each_cell_gets_its_own_copy(tmp_path):
    code = """
        @dataset(seed=[1, 2], kind=["NA", "007"])
        def numbers(seed, kind):
            return {"items": [seed]}

        @dataset(seed=[1, 2])
        def more(seed):
            return {"n": 10 * seed}

        @experiment(flag=[True, False])
        def run(numbers, more, kind, flag, spare=[]):
            numbers["items"].append(0)
            spare.append(0)
            row = {"a": len(numbers["items"]), "b": more["n"] + len(spare)}
            yield row if flag else {"b": 0, "a": len(kind)}

        @options(gather="seed", outputs=["tables/sums.csv", "curves/counts.csv"])
        @experiment
        def pooled(numbers):
            return {"sums": [{"sum": sum(d["items"][0] for d in numbers.values())}], "counts": []}

        @table
        def by_kind(run, numbers):
            assert list(numbers) == [(1, "NA"), (1, "007"), (2, "NA"), (2, "007")]
            return run[run.flag].groupby("kind").agg({"b": ["min", "max"]})
    """
    compute(write(tmp_path, experiments=code))
    written = {name: content.decode().split() for name, content in tables(tmp_path).items()}
    assert written["run.csv"][:4] == [
        "seed,kind,flag,a,b",
        '1,"NA",True,2,11',
        '1,"NA",False,2,0',
        '1,"007",True,2,11',
    ]
    assert written["sums.csv"] == ["kind,sum", '"NA",3', '"007",3']
    assert written["by_kind.csv"] == ["kind,b_min,b_max", '"007",11,21', '"NA",11,21']
    assert (tmp_path / "results/curves/counts.csv").read_text() == "kind\n"


def test_a_step_may_have_no_outputs(tmp_path):
    compute(write(tmp_path, experiments="@options(outputs=[])\n@table\ndef nothing():\n    return {}"))
    assert compute(tmp_path).jobs == {}


def test_a_folder_of_modules_may_import_each_other(tmp_path):
    write(tmp_path)
    write(
        tmp_path / "experiments",
        a="from optreport import experiment\nfrom b import data\n@experiment\ndef run(data): return data",
        b="from optreport import dataset\n@dataset(seed=[3])\ndef data(seed): return {'x': seed + 1}",
    )
    compute(tmp_path)
    assert tables(tmp_path) == {"run.csv": b"seed,x\n3,4\n"}


RUN = "@experiment(n=[1, 2])\ndef run(n):\n    "
# The code, which starts on line 2; the line that is blamed; and how the message goes on.
FAULTS = [
    (
        RUN + "return {}\n@table\ndef t(rnu): pass",
        5,
        "t asks for rnu, which is no axis, step or setting with a default; did you mean run?",
    ),
    (
        "@table\ndef a(b): pass\n@table\ndef b(a): pass",
        2,
        "these steps need each other in a cycle: a → b → a",
    ),
    (
        "@table\ndef a(): pass\n@figure\ndef a(): pass",
        4,
        "two steps are called a; the other is at experiments.py:2",
    ),
    ("@options(outputs='../a.csv')\n@table\ndef t(): pass", 2, "outputs are files under results/"),
    ("@table\ndef all(): pass", 2, "a step cannot be called all"),
    ("@experiment(rates=[1])\ndef run(rate=1): pass", 2, "run has the axis rates, but no parameter"),
    ("@experiment(n=[1, 1.0])\ndef run(n): pass", 2, "the axis n has 1.0 twice"),
    ("@experiment(n=5)\ndef run(n): pass", 2, "the axis n must be a list of values, not int"),
    ("@experiment(n=[(1, 2)])\ndef run(n): pass", 2, "the axis n has a tuple among its values"),
    ("@experiment(n=range(10**12))\ndef run(n): pass", 2, "the axis n has more values than the limit"),
    ("@experiment(n=range(9999), m=range(999))\ndef run(n, m): pass", 2, "run has 9,989,001 cells"),
    ("x = (1,", 2, "'(' was never closed"),
    ("import missing_module", 2, "ModuleNotFoundError: No module named 'missing_module'"),
    (
        "import random\nR = random.Random(0)\n" + RUN + "return {'x': R.random()}",
        4,
        "run uses the random generator experiments.R",
    ),
    ("from pathlib import Path\n@table\ndef t(f=Path('no.csv')): pass", 3, "t reads no.csv, and there"),
    (
        "def part(n):\n    return 1 / (2 - n)\n" + RUN + "return {'x': part(n)}",
        3,
        "in run (n=2): ZeroDivisionError: division by zero\n    return 1 / (2 - n)\n"
        "  called from experiments.py:6, in run",
    ),
    (RUN + "raise SystemExit('no')", 4, "in run (n=1): SystemExit: no"),
    (RUN + "return [{'a': 1}, {'b': 1}]", 2, "in run (n=1): row 2 has the key b and no key a, unlike"),
    (
        RUN + "return {'ab'[n - 1]: 1}",
        2,
        "the rows of run (n=2) have the key b and no key a, unlike those of (n=1)",
    ),
    (RUN + "return {'a': [1]}", 2, "in run (n=1): the column a: a cell must be one number"),
    (RUN + "return {'n': 5}", 2, "in run (n=1): a row has n=5, but n is an axis"),
    (RUN + "pass", 2, "in run (n=1): it must return or yield rows"),
    (RUN + "while True: yield {'a': 1}", 2, "in run (n=1): it has more rows than the limit"),
    ("@dataset\ndef d(): return 1", 2, "in d: a dataset returns a mapping"),
    ("@table\ndef t(): return 1", 2, "in t: a table must return a data frame, not int"),
    ("@finding\ndef f(): return 0.03", 2, "in f: a finding must return True, False or Evidence"),
    (
        "from optreport import tuned\n" + RUN + "return {'loss': 1}\n@table\ndef t(run):\n"
        "    return tuned(run, [], 'n', 'los')",
        8,
        "in t: there is no column los; did you mean loss?",
    ),
]


@pytest.mark.parametrize(("code", "line", "cause"), FAULTS, ids=[cause[:50] for *_, cause in FAULTS])
def test_a_fault_gets_a_few_lines_with_the_users_file_and_line(tmp_path, code, line, cause):
    with pytest.raises(InputError) as caught:
        compute(write(tmp_path, experiments=code))
    message = str(caught.value)
    assert message.startswith(f"experiments.py:{line}: {cause}")
    assert message.count("\n") < 4 and "optreport/" not in message


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"rnu": {}}, "rnu is not a known key or step; did you mean run?"),
        ({"run": 3}, "run must be a mapping"),
        ({"run": {"step": 3}}, "called step; did you mean steps?"),
        ({"run": {"steps": "many"}}, "run.steps must be a number"),
        ({"run": {"steps": None}}, "run.steps is empty, and must be a number"),
        ({"run": {"rate": ["fast"]}}, "run.rate must be numbers"),
        ({"run": {"method": ["maxx"]}}, "run.method has no value maxx; did you mean max?"),
        ({"seeds": 0}, "seeds must be at least 1"),
    ],
)
def test_a_fault_in_the_config_names_its_key(tmp_path, config, message):
    write(
        tmp_path, experiments="@experiment(rate=[1], method=[min, max])\ndef run(rate, method, steps=3): pass"
    )
    with pytest.raises(InputError) as caught:
        compute(tmp_path, config)
    assert message in str(caught.value)
