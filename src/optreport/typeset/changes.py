"""What changed between two builds, from their records. It imports nothing heavy."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

Value = dict[str, Any]

_MOST_NAMED = 6
# Lines move, so they identify nothing. The later keys find a value whose row was chosen anew.
_KEYS = (
    ("file", "expression", "what", "where", "row"),
    ("file", "expression", "what", "where"),
    ("file", "expression", "what"),
)


def between(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """One line a change: the findings that flipped, then the values in the text, then those in its tables.

    A table that both builds show also tells which rows and columns it has gained or lost.
    """
    before = old.get("findings", {})
    lines = [
        f"{finding['place']}: {name}: {'false → true' if finding['holds'] else 'true → false'}"
        + (f" ({finding['evidence']})" if finding["evidence"] else "")
        for name, finding in new.get("findings", {}).items()
        if name in before and before[name]["holds"] != finding["holds"]
    ]
    for part, keys in (("values", _KEYS), ("cells", _KEYS[:1])):
        now = new.get(part, [])
        partners = _partners(old.get(part, []), now, keys)
        for value in now:
            was = partners.get(id(value))
            if was and was["exact"] != value["exact"] and was["text"] != value["text"]:
                row = was["row"] + f" → {value['row']}" * (was["row"] != value["row"])
                what = value["what"] + f" ({row})" * bool(row)
                texts = (one["text"].removeprefix("=").strip() for one in (was, value))  # p_value may print =
                lines.append(f"{value['file']}:{value['line']}: {what}: {' → '.join(texts)}")
    for label, table in new.get("tables", {}).items():
        if label in old.get("tables", {}):
            lines += _reshaped(label, old["tables"][label], table)
    return [" ".join(line.split()) for line in dict.fromkeys(lines)]


def _reshaped(label: str, old: Value, new: Value) -> Iterator[str]:
    for part in ("rows", "columns"):
        gained, lost = _absent(new[part], old[part]), _absent(old[part], new[part])
        for names, verb in ((gained, "gained"), (lost, "lost")):
            if names:
                what = f"{len(names)} {part}" if len(names) > 1 else f"a {part.removesuffix('s')}"
                listed = "; ".join(names[:_MOST_NAMED]) + ("; …" if len(names) > _MOST_NAMED else "")
                yield f"{new['place']}: @{label} {verb} {what}: {listed}"


def _absent(items: dict[str, list[str]], others: dict[str, list[str]]) -> list[str]:
    """Each name comes with its row's cells, since method=gd may be the row that is now method=gd, rate=1."""

    def is_there(name: str) -> bool:
        parts = set(name.split(", ")) - {""}
        return name in others or any(parts.issubset(cells) for cells in others.values())

    return [name for name in items if not is_there(name)]


def _partners(old: list[Value], new: list[Value], passes: tuple[tuple[str, ...], ...]) -> dict[int, Value]:
    partners: dict[int, Value] = {}
    for keys in passes:
        groups: dict[tuple[Any, ...], tuple[list[Value], list[Value]]] = defaultdict(lambda: ([], []))
        for side, values in enumerate((old, new)):
            for value in values:
                groups[tuple(value[key] for key in keys)][side].append(value)
        for olds, news in groups.values():
            partners |= {id(now): was for was, now in _in_order(olds, news)}
        taken = set(map(id, partners.values()))
        old, new = [v for v in old if id(v) not in taken], [v for v in new if id(v) not in partners]
    return partners


def _in_order(old: list[Value], new: list[Value]) -> Iterator[tuple[Value, Value]]:
    """Where the text gained or lost some, those that stayed the same show which."""
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
        return
    matcher = SequenceMatcher(None, [v["exact"] for v in old], [v["exact"] for v in new], autojunk=False)
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield from zip(old[old_start:old_end], new[new_start:new_end], strict=False)
