"""Finds the first difference between a published result and one that was computed again."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from optreport.csv_files import fields, parse_field, split_rows
from optreport.engine.rows import CellRows, Rows, key_difference, lines_in_order
from optreport.engine.store.records import Facts
from optreport.wording import counted


@dataclass(frozen=True)
class Comparer:
    """Each method gives words for the difference, or an empty text if there is none."""

    tolerance: float = 0  # absolute or relative, whichever allows more
    ignored: Collection[str] = ()  # columns of measured times

    def cells(self, old: CellRows, old_facts: Facts, new: CellRows, new_facts: Facts) -> str:
        if old_facts.outcome != new_facts.outcome:
            return f"its outcome was {old_facts.outcome}, and is now {new_facts.outcome}"
        for output, rows in new.items():
            if new_facts.folder:  # a path that the cell returns leads to the trial's folder
                rows = Rows(rows.columns, [s.replace(new_facts.folder, old_facts.folder) for s in rows.lines])
            if difference := self.rows(old.get(output, Rows()), rows):
                return f"in {output}, {difference}" if len(new) > 1 else difference
        for file in sorted({*old_facts.files, *new_facts.files}):
            digests = old_facts.files.get(file), new_facts.files.get(file)
            # Files can only be compared byte for byte, which times and rounding would upset.
            if None in digests or (digests[0] != digests[1] and not (self.tolerance or self.ignored)):
                return f"{file} in its folder is different"
        return ""

    def rows(self, old: Rows, new: Rows) -> str:
        if len(old.lines) != len(new.lines):
            return f"it had {counted(len(old.lines), 'row')}, and now has {len(new.lines):,}"
        if not old.lines:
            return ""
        if difference := key_difference(new.columns, old.columns):
            return f"its rows now have {difference}"
        for number, (before, after) in enumerate(
            zip(old.lines, lines_in_order(new, old.columns), strict=True), 1
        ):
            for column, *pair in (
                zip(old.columns, fields(before), fields(after), strict=False) if before != after else ()
            ):
                if column not in self.ignored and not self._agree(*map(parse_field, pair)):
                    where = f" in row {number}" if len(old.lines) > 1 else ""
                    return f"{column}{where} was {pair[0] or 'empty'}, and is now {pair[1] or 'empty'}"
        return ""

    def files(self, name: str, old: bytes, new: bytes) -> str:
        if old == new:
            return ""
        if name.endswith(".csv"):
            return self.rows(Rows(*split_rows(old)), Rows(*split_rows(new)))
        return (
            self._values("its content", json.loads(old), json.loads(new))
            if name.endswith(".json")
            else "its bytes are different"
        )

    def _values(self, name: str, old: Any, new: Any) -> str:
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
            parts = [(key, old[key], new[key]) for key in old]
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            parts = [(name, before, after) for before, after in zip(old, new, strict=True)]
        else:
            return "" if self._agree(old, new) else f"{name} was {old!r:.200}, and is now {new!r:.200}"
        return next(filter(None, (self._values(*part) for part in parts)), "")

    def _agree(self, old: Any, new: Any) -> bool:
        if old == new:
            return isinstance(old, bool) == isinstance(new, bool)
        if not {type(old), type(new)} <= {int, float} or type(old) is type(new) is int:
            return False
        if math.isnan(old) and math.isnan(new):
            return True
        return math.isclose(old, new, rel_tol=self.tolerance, abs_tol=self.tolerance)
