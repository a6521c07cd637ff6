"""Sentences on what was skipped, taken as missing or suspected while a table was read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from optreport.arrays import Array
from optreport.reader.cells import is_missing, parse_number
from optreport.reader.labels import missing_texts
from optreport.reader.options import Note
from optreport.reader.table import Table
from optreport.study.disclosure import FEWEST_SHOWN
from optreport.study.prepare.columns import Feature, padded_code
from optreport.study.prepare.identifiers import MOSTLY_UNIQUE, may_identify
from optreport.study.prepare.target import Target
from optreport.wording import counted

_NAMED = 4
_FEWEST_NAMES = 25  # categories, below which many rare ones are only a small table
_SENTINEL = re.compile(r"-?(?:9{2,}[87]?|8{3,}|7{3,})(?:\.9+)?|-999\.25|-[19]")


def _quoted(texts: Iterable[str], word: str = "and") -> str:
    names = [f"“{text}”" for text in texts]
    if len(names) > _NAMED + 1:
        names[_NAMED:] = [f"{len(names) - _NAMED} more"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _spellings(counts: Counter[str]) -> str:
    words = [text for text, _ in counts.most_common() if text]
    if not words:
        return "empty"
    return f"empty or {_quoted(words, 'or')}" if "" in counts else _quoted(words, "or")


def sentinels(numbers: Array) -> list[float]:
    """Finds numbers such as -999 that lie far from all others, and so probably stand for a missing value."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    ends = {*distinct[:3].tolist(), *distinct[-3:].tolist()}
    suspects = sorted(number for number in ends if _SENTINEL.fullmatch(f"{number:.15g}"))
    others = distinct[~np.isin(distinct, suspects)]
    if len(others) < 2:
        return []
    low, high = others[0], others[-1]
    return [
        number
        for number in suspects
        if number < low - (high - low) or number > high + 2 * (high - low) or (number <= -99 and low >= 0)
    ]


def _sentinel_note(number: float, counts: dict[str, int]) -> Note:
    cells = sum(counts.values())
    where = f"stands in {counted(cells, 'cell')} of {_quoted(counts)}, far from the other values"
    if cells < FEWEST_SHOWN:  # it may be one person's true value
        subject, remedy = "A number like the usual codes for “missing”", "list it in --missing"
    else:
        subject, remedy = f"{number:.15g}", f"use --missing {number:.15g}"
    return Note(
        f"{subject} {where}, and was read as a value. If it means that there is none, {remedy}.", True
    )


def _suspicions(columns: dict[str, Array]) -> list[Note]:
    found: dict[float, dict[str, int]] = {}
    for name, numbers in columns.items():
        for number in sentinels(numbers):
            found.setdefault(number, {})[name] = int(np.sum(numbers == number))
    return [_sentinel_note(number, counts) for number, counts in found.items()]


def _without_target(table: Table, name: str, targets: Array, has_classes: bool) -> list[Note]:
    column = table.columns[table.find(name)]
    texts = Counter(column[row] for row in np.flatnonzero(np.isnan(targets)))
    if not texts:
        return []
    rows = texts.total()
    verb = "was" if rows == 1 else "were"
    text = f"{counted(rows, 'row')} {verb} left out because “{name}” is {_spellings(texts)}."
    may_be_class = has_classes and any(texts) and table.options.missing is None
    hint = ' If that is a class, list the texts that do mean missing in --missing; --missing "" is for none.'
    return [Note(text + hint, warning=True) if may_be_class else Note(text)]


def _gaps(found: dict[str, Counter[str]], outcome: str) -> list[Note]:
    found = {name: texts for name, texts in found.items() if texts}
    if not found:
        return []
    texts = sum(found.values(), Counter[str]())
    cells = f"{counted(texts.total(), 'cell')} of {_quoted(found)} {'is' if texts.total() == 1 else 'are'}"
    return [Note(f"{cells} {_spellings(texts)}, which {outcome}.")]


def reading_notes(table: Table, features: Sequence[Feature], target: Target) -> list[Note]:
    """Returns the notes on a study's own table, which must still have its rows without a target."""
    notes = table.notes + _without_target(table, target.name, target.values, bool(target.classes))
    studied = table.take(np.flatnonzero(~np.isnan(target.values)).tolist())
    classes = np.array([parse_number(label, ".") for label in target.classes], dtype=float)
    known = target.values[~np.isnan(target.values)]
    amounts = {target.name: classes[known.astype(int)] if target.classes else known}
    gaps, missing_labels, codes, doubtful = {}, {}, [], []
    for feature in features:
        index = table.find(feature.name)
        column = studied.columns[index]
        if feature.categories is not None:
            missing_labels[feature.name] = missing_texts(column, table.missing_keys)
            if padded_code(table, index, column):
                codes.append(feature.name)
            if len(feature.categories) >= max(_FEWEST_NAMES, MOSTLY_UNIQUE * len(column)):
                doubtful.append(feature.name)
        elif feature.dates:
            gaps[feature.name] = Counter(
                {t: n for t, n in Counter(column).items() if is_missing(t, table.missing_keys)}
            )
        else:
            numbers = amounts[feature.name] = studied.numbers(index)
            gaps[feature.name] = Counter(column[row] for row in np.flatnonzero(np.isnan(numbers)))
            if may_identify(feature.name, numbers):
                doubtful.append(feature.name)
    notes += _gaps(gaps, "is taken as missing")
    notes += _gaps(missing_labels, "counts as a category of its own")
    if codes:
        notes.append(
            Note(
                f"Numbers with leading zeros were read as codes in {_quoted(codes)}; "
                "--numeric reads them as amounts."
            )
        )
    advice = "--drop leaves it out, and --group keeps rows that share a value together"
    notes += [Note(f"“{name}” was used, but may be an identifier: {advice}.", True) for name in doubtful]
    return notes + _suspicions(amounts)


def further_notes(
    table: Table, features: Sequence[Feature], values: Array, target: str, targets: Array, has_classes: bool
) -> list[Note]:
    """Notes on a file that is read for the features of a study."""
    amounts = {f.name: column for f, column in zip(features, values.T, strict=True) if f.kind == "numbers"}
    suspicions = _suspicions(amounts if has_classes else amounts | {target: targets})
    return table.notes + _without_target(table, target, targets, has_classes) + suspicions
