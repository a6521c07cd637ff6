"""A pandas data frame as a table, so that it is read by the same rules as a file."""

from typing import TYPE_CHECKING

from optreport.errors import InputError
from optreport.reader.blocks import Block, Columns, cell_text
from optreport.reader.formats import Formats
from optreport.reader.options import Conventions, ReadingOptions
from optreport.reader.source import column_names
from optreport.reader.table import Table, with_conventions

if TYPE_CHECKING:
    import pandas as pd

NAME = "the data frame"
_BLOCK_ROWS = 5000


def check_frame(frame: "pd.DataFrame") -> None:
    if frame.columns.empty:
        raise InputError(f"{NAME} has no columns")
    if frame.columns.nlevels > 1:
        raise InputError(f"{NAME} has several levels of column names; give each column one name")


def table_from_frame(
    frame: "pd.DataFrame", options: ReadingOptions | None = None, conventions: Conventions | None = None
) -> Table:
    """Every row is kept, and the index is ignored. Rows are numbered from 1."""
    check_frame(frame)
    try:
        names = column_names([str(name).strip() for name in frame.columns], range(frame.shape[1]))
    except InputError as error:
        raise InputError(f"{NAME}: {error}") from None
    blocks = []
    for start in range(0, len(frame), _BLOCK_ROWS):
        part = frame.iloc[start : start + _BLOCK_ROWS]
        values = part.astype(str).where(part.notna().to_numpy(), "").to_numpy().tolist()
        blocks.append(Block.of(list(enumerate(([*map(cell_text, row)] for row in values), start + 1))))
    usual = conventions or Conventions()
    options = with_conventions(options, usual)
    return Table(NAME, names, Columns(blocks), options, Formats(options, usual, separator="", first_cells=()))
