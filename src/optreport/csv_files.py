"""The CSV form of results, in which types survive: text is quoted, and all else is bare and unrounded."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from pandas import DataFrame

Cell = str | int | float | bool | None

_FORMULA = re.compile(r"(?![+-][\d.,]*$)[=+\-@\t\r]")
_FIELD = re.compile(r'("[^"]*(?:""[^"]*)*"|[^,\n]*)[,\n]')
_ROW = re.compile(r'[^"\n]*(?:"[^"]*"[^"\n]*)*\n')
_BLOCK_BYTES = 1 << 18
_WORDS = {"": None, "True": True, "False": False}


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text.lstrip("'")) else text


def to_cell(value: Any) -> Cell:
    """Return the Python scalar that a value stands for. A list, an array and the like raise TypeError."""
    if value is None or type(value) in (float, int, str, bool):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, str | Path):
        return str(value)
    if getattr(value, "shape", None) == () and (item := value.item()) is not value:
        return to_cell(item) if type(item) is not type(value) else float(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise TypeError(f"a cell must be one number, text or truth value, not {type(value).__name__}")


def _quoted(text: str) -> str:
    return '"' + spreadsheet_safe(text).replace('"', '""') + '"'


def line(cells: Iterable[Cell]) -> str:
    return ",".join(_quoted(c) if isinstance(c, str) else "" if c is None else repr(c) for c in cells) + "\n"


def header(columns: Sequence[str]) -> str:
    names = (name if re.fullmatch(r"\w+", name) else _quoted(name) for name in columns)
    return ",".join(names) + "\n" if columns else ""


def to_csv(frame: "DataFrame") -> str:
    rows = frame.itertuples(index=False, name=None)
    return header(list(map(str, frame.columns))) + "".join(line(map(to_cell, row)) for row in rows)


def fields(text: str) -> list[str]:
    """Return the fields of some lines as they are written, row after row."""
    return _FIELD.findall(text)


def parse_field(field: str) -> Cell:
    """Return the value of a field as it is written: `"007"` in its quotes is text, and `7` is a number."""
    if field.startswith('"'):
        return _text(field)
    if field in _WORDS:
        return _WORDS[field]
    return int(field) if field.lstrip("-").isdigit() else float(field)


def split_rows(content: bytes) -> tuple[list[str], list[str]]:
    """Return the names of a table's columns, and each row's line as it is written, with its line end."""
    names, blocks = _header_and_blocks(io.BytesIO(content))
    return names, [row for block in blocks for row in _ROW.findall(block)]


def read_csv(path: Path) -> "DataFrame":
    """Read a result with the types that it was written with.

    No library's reader tells the text "NA" or "007" from a bare one. A column of whole numbers with gaps has
    pandas' type `Int64`.
    """
    with path.open("rb") as file:
        return _frame(file)


def parse_csv(content: bytes) -> "DataFrame":
    """Do what `read_csv` does, for the content of a file."""
    return _frame(io.BytesIO(content))


def _text(field: str) -> str:
    text = field[1:-1].replace('""', '"') if field.startswith('"') else field
    return text[1:] if text.startswith("'") and _FORMULA.match(text.lstrip("'")) else text


def _header_and_blocks(file: BinaryIO) -> tuple[list[str], Iterator[str]]:
    """Return the columns' names, and the rows in blocks. Line ends that git has made CRLF are put back."""
    first = _whole_rows(file, 0)
    line_end = "\r\n" if first.endswith("\r\n") else "\n"
    blocks = iter(lambda: _whole_rows(file, _BLOCK_BYTES).replace(line_end, "\n"), "")
    return list(map(_text, fields(first.replace(line_end, "\n")))), blocks


def _whole_rows(file: BinaryIO, size: int) -> str:
    """Read `size` bytes, and on to the end of a row. A line end between quotes is part of a text."""
    parts = [file.read(size) + file.readline()]
    quotes = parts[0].count(b'"')
    while quotes % 2 and (more := file.readline()):
        parts.append(more)
        quotes += more.count(b'"')
    text = b"".join(parts).decode()
    return text + "\n" if text and not text.endswith("\n") else text


def _frame(file: BinaryIO) -> "DataFrame":
    """Each block becomes arrays at once, so a large table never exists as Python objects."""
    import pandas as pd

    names, blocks = _header_and_blocks(file)
    pieces: list[list[Any]] = [[] for _ in names]
    for block in blocks:
        written = _split(block)
        if len(written) % len(names):
            raise ValueError("a row has more or fewer fields than the header")
        for place, column in enumerate(pieces):
            column.append(_array(_parse_column(written[place :: len(names)])))
    return pd.DataFrame({name: _joined(pieces.pop(0)) for name in names})


def _split(block: str) -> list[str]:
    quoted = "".join(block.split('"')[1::2])
    if "," in quoted or "\n" in quoted:
        return fields(block)
    return block[:-1].replace("\n", ",").split(",")  # far quicker than the pattern


def _parse_column(written: list[str]) -> list[Cell]:
    import msgspec

    # Finite numbers are written as in JSON, whose parser is exact and several times as fast as `float`.
    if (joined := ",".join(written)) and '"' not in joined:
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(f"[{joined}]")
    values = {field: parse_field(field) for field in set(written)}
    return list(map(values.__getitem__, written))


def _array(values: list[Cell]) -> Any:
    import numpy as np

    if (kinds := set(map(type, values))) in ({int}, {float}):
        with suppress(OverflowError):
            return np.array(values, dtype=np.int64 if kinds == {int} else np.float64)
    return np.array(values, dtype=object)


def _joined(pieces: list[Any]) -> Any:
    import numpy as np
    import pandas as pd

    if pieces and all(piece.dtype != object for piece in pieces):
        return np.concatenate(pieces)
    values = list(chain.from_iterable(piece.tolist() for piece in pieces))
    if set(map(type, values)) == {int, type(None)}:
        whole = [value for value in values if value is not None]
        fits = min(whole) >= -(2**63) and max(whole) < 2**63
        return pd.Series(values, dtype="Int64" if fits else object)
    return pd.Series(values) if values else values
