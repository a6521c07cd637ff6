"""The column to predict, and whether that is regression or classification."""

from dataclasses import dataclass

import numpy as np

from optreport.arrays import Array
from optreport.reader.labels import encode, find_levels, merged_spellings, missing_texts
from optreport.reader.table import Table
from optreport.study.prepare.columns import holds_numbers, padded_code, refuse_units
from optreport.study.prepare.records import TaskReason
from optreport.study.settings import Task

MOST_CLASSES = 20
MOST_NUMBERED_CLASSES = 10  # whole numbers with more distinct values are taken as a quantity


@dataclass(frozen=True)
class Target:
    name: str
    values: Array  # numbers, or places among the classes; NaN where missing
    classes: list[str]  # empty for regression
    reason: TaskReason  # for its task

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"


def read_target(table: Table, index: int, task: Task | None) -> Target:
    name, column = table.names[index], table.cells(index)
    code = padded_code(table, index, column)
    reason: TaskReason = "codes" if code else "text"
    if task == "regression" or (task is None and not code and holds_numbers(column, table.missing_keys)):
        numbers = table.numbers(index, "correct it, or use --task classification")
        distinct = np.unique(numbers[~np.isnan(numbers)])
        if len(distinct) < 2:
            table.fail(f"the target “{name}” has a single value, so there is nothing to predict")
        few = len(distinct) <= MOST_NUMBERED_CLASSES and 2 * len(distinct) <= len(numbers)
        if task or not (len(distinct) == 2 or (few and not np.any(distinct % 1))):
            return Target(name, numbers, [], "asked" if task else "measured")
        reason = "two_values" if len(distinct) == 2 else "few_whole_values"
        column = ["" if np.isnan(number) else text for text, number in zip(column, numbers, strict=True)]

    classes = find_levels(column, table.missing_keys)
    if task is None:
        refuse_units(table, name, classes, "or use --task classification")
    if len(classes) == 1 and (spellings := merged_spellings(column, table.missing_keys)):
        table.fail(
            f"the target “{name}” has a single class, since {', '.join(spellings[:5])} count as one label"
        )
    if len(classes) < 2:
        problem = f"has a single class, “{classes[0]}”" if classes else "is empty"
        if word := next(filter(None, missing_texts(column, table.missing_keys)), None):
            problem += f'; “{word}” is taken as missing, and --missing "" makes it a class'
        table.fail(f"the target “{name}” {problem}")
    if len(classes) > MOST_CLASSES:
        hint = f"; if codes such as {code} are amounts, use --task regression" if code and not task else ""
        table.fail(
            f"the target “{name}” has {len(classes):,} classes, more than the limit of {MOST_CLASSES}{hint}"
        )
    return Target(name, encode(column, classes, table.missing_keys), classes, "asked" if task else reason)
