"""Internal: counts, times, sizes and lists as messages spell them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(1, round(seconds)), "second")


def size(byte_count: int) -> str:
    for unit, length in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if byte_count >= length:
            return f"{byte_count / length:,.1f} {unit}"
    return counted(byte_count, "byte")


def first_few(items: Sequence[str], most: int, total: int | None = None) -> list[str]:
    """Gives the first items, and then how many more there are. `total` counts those that were not kept."""
    total = len(items) if total is None else total
    if total == len(items) <= most + 1:
        return list(items)
    return [*items[:most], f"… and {total - len(items[:most]):,} more"]
