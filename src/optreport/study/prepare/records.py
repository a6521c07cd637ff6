"""What is recorded about a table while it is prepared. The report is written from these records."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypedDict

from optreport.study.settings import Task

Kind = Literal["numbers", "dates", "categories"]
TaskReason = Literal["asked", "codes", "text", "measured", "two_values", "few_whole_values"]


class Exclusion(Enum):
    """Why a column is left out. Code and templates test the name; the value is what users read."""

    ON_REQUEST = "on request"
    GROUPS = "the groups"
    EMPTY = "empty"
    CONSTANT = "constant"
    DATES = "dates or times"
    TIMES_OF_DAY = "times of day"
    AMBIGUOUS_DATES = "dates that could have the day or the month first (--date-order says which)"
    UNREADABLE_DATES = "dates that cannot be read (naming the column in --features shows why)"
    SERIAL = "serial numbers"
    UNIQUE_TEXT = "nearly unique text"
    UNIQUE_CODES = "nearly unique codes with leading zeros (--numeric reads them as amounts)"
    REPEATED = "identifiers, some of which repeat (--group keeps their rows together)"
    ROW_NAMES = "an unnamed column of row numbers or row names"


IDENTIFIERS = frozenset(
    {Exclusion.SERIAL, Exclusion.UNIQUE_TEXT, Exclusion.UNIQUE_CODES, Exclusion.REPEATED, Exclusion.ROW_NAMES}
)
UNUSED_DATES = frozenset({Exclusion.DATES, Exclusion.AMBIGUOUS_DATES, Exclusion.UNREADABLE_DATES})


@dataclass(frozen=True)
class ColumnRecord:
    """A column that is used."""

    column: str
    kind: Kind
    missing: int
    values: str  # a summary of them, for display
    rare: int  # the categories that are pooled
    error_left: float  # the share of the baseline's error that this column alone leaves
    giveaway: bool
    in_formula: bool  # the target is a sum or a product that it is part of


@dataclass(frozen=True)
class ClassRecord:
    label: str  # as it is shown
    rows: int
    share: float
    independent: int  # the groups or sets of copies that hold it


class NoteRecord(TypedDict):
    text: str
    warning: bool


class MergedSpellings(TypedDict):
    column: str
    spellings: list[str]  # of one label; none if only rare labels have several


class Range(TypedDict):
    """The usual values of a column, as they are shown."""

    low: str
    median: str
    high: str


class TableProfile(TypedDict):
    """Facts about the table, as plain data. None of them depends on the number of random splits."""

    file: str
    target: str
    task: Task
    task_reason: TaskReason
    metric: str
    metric_name: str
    classes: list[str]  # as they are shown: a rare one has a number in place of its label
    has_hidden_classes: bool
    positive: str | None  # of two classes, the rarer, which the report follows
    target_range: Range | None
    never_negative: bool
    notes: list[NoteRecord]
    merged: list[MergedSpellings]
    twins: list[list[str]]  # sets of columns that differ only in their labels
    rows: int
    rows_without_time: int
    duplicates: int | None  # None where rows repeat by chance
    common_rows: int  # equal rows that are too many to be copies of one record
    rows_never_tested: int  # in groups that are too large for a test set
    ignored_in_copies: list[str]
    group: str | None
    time: str | None
    times_are_dates: bool
    time_option: str | None  # a column of dates, quoted for the shell
    units: int  # groups or sets of copies
    folds: int
    folds_asked: int
    has_rare_categories: bool
    has_missing_numbers: bool


class Profile(TableProfile):
    """The content of profile.json."""

    splits: int
    test_rows: int
