"""A config is read as its author meant it, or refused with its file and line."""

import pickle

import msgspec
import pytest

from optreport.config import as_text, as_value, convert, read_config
from optreport.errors import InputError


class Settings(msgspec.Struct):
    title: str = ""
    steps: int = 0
    rates: list[float] = []
    columns: list[str] = []
    variant: int | str | None = None
    shuffle: bool = True


def read(tmp_path, content, name="c.yaml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return pickle.loads(pickle.dumps(read_config(tmp_path / name)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_settings_type_decides_what_a_value_means(tmp_path, encoding):
    text = """
        title: 1.10
        steps: 010
        rates: [1e-5, 0.10, 1_000, .5]
        columns: [no, 2027, 007, 1:30, 2027-01-01, true, é]
        variant: 0417
        shuffle: no
    """
    config = read(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    columns = ["no", "2027", "007", "1:30", "2027-01-01", "true", "é"]
    assert convert(config, Settings) == Settings("1.10", 10, [1e-5, 0.1, 1000, 0.5], columns, "0417", False)
    assert [as_text(config[key], key) for key in ("title", "steps", "shuffle")] == ["1.10", "010", "no"]
    values = as_value([config["title"], config["steps"], config["shuffle"]])
    assert values == [1.1, 10, False] and list(map(type, values)) == [float, int, bool]


def test_json_anchors_and_an_empty_file_are_read(tmp_path):
    assert convert(read(tmp_path, '{\n\t"title": 1.10\n}', "c.json"), Settings).title == "1.10"
    assert read(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nno: !!str 1")["b"] == {"x": 1, "y": 3}
    assert read(tmp_path, "# nothing yet\n") == {}


def test_an_empty_value_is_no_text(tmp_path):
    with pytest.raises(InputError, match="label is empty"):
        as_text(read(tmp_path, "label:")["label"], "label")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.yaml", "race:\n  a: 1\nrace:\n  b: 2", "c.yaml:3: race is given twice, first on line 1"),
        ("c.yaml", "race:\n  a: 1\n\tb: 2", "c.yaml:3: this line is indented with a tab"),
        ("c.yaml", "race:\n\xa0\xa0a: 1", "c.yaml:2: this line is indented with no-break spaces"),
        ("c.yaml", "a: 1\ntitle: Part 1: basics", "c.yaml:2: mapping values are not allowed"),
        ("c.yaml", b"a: 1\ntitle: caf\xe9", "c.yaml:2: this is not UTF-8"),
        ("c.yaml", "a: 1\nb: \x07", "c.yaml:2: control characters"),
        ("c.yaml", "seeds:5", "c.yaml:1: a config is a mapping"),
        ("c.yaml", "a: &a [*a]", "c.yaml:1: found unconstructable recursive"),
        ("c.json", '{"a": 1,\n"a": 2}', "c.json:2: a is given twice"),
        ("c.json", '{"a": 1\n"b": 2}', "c.json:2: expecting ','"),
    ],
)
def test_a_fault_is_refused_with_its_line(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name)
