"""Stops a template that would run for minutes or fill the memory."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from optreport.errors import InputError
from optreport.typeset.faults import Place
from optreport.typeset.jinja import filters
from optreport.typeset.jinja.marks import Joined, Markdown, concatenated
from optreport.typeset.limits import MOST_CHARACTERS, MOST_STEPS

Item = TypeVar("Item")
_TOO_MANY = (
    f"the text takes more than {MOST_STEPS:,} turns of loops, calls of macros and printed values. "
    "Do such work in a step"
)
_TOO_LONG = f"the text grows beyond {MOST_CHARACTERS:,} characters, which is the limit"
_MOST_BITS = 10_000  # of a whole number's power


class Budget:
    def __init__(self) -> None:
        self.place = Place("", 1)  # of the latest step
        self._steps = self._printed = 0

    def spend(self, place: Place) -> None:
        self.place = place
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise place.fault(_TOO_MANY)

    def count_printed(self, text: object) -> None:
        """A printed value is kept apart from the Markdown, where only a short mark stands for it."""
        if isinstance(text, str) and not isinstance(text, Markdown):
            self._printed += len(text)
        if self._printed > MOST_CHARACTERS:
            raise self.place.fault(_TOO_LONG)

    def turns(self, items: Iterable[Item], file: str, line: int) -> Iterator[Item]:
        place = Place(file, line)
        for item in items:
            self.spend(place)
            yield item

    def concatenated(self, parts: Iterable[str]) -> Markdown:
        """Joins what a file, a macro or a block yields."""
        self.spend(self.place)
        kept, size = [], 0
        for part in parts:
            kept.append(part)
            size += len(part)
            if size > MOST_CHARACTERS:
                raise self.place.fault(_TOO_LONG)
        return concatenated(kept)


def bounded_range(*bounds: int) -> range:
    numbers = range(*bounds)
    if numbers[MOST_STEPS:]:
        raise InputError(f"a range in the text has at most {MOST_STEPS:,} numbers. Do such work in a step")
    return numbers


def joined(parts: list[Any]) -> Joined:
    if sum(len(part) for part in parts if isinstance(part, str)) > MOST_CHARACTERS:
        raise InputError(_TOO_LONG)
    return filters.joined(parts)


def arithmetic(operands: list[Any], sign: str) -> Any:
    lengths = [len(operand) for operand in operands if isinstance(operand, str | list | tuple)]
    whole = [operand for operand in operands if isinstance(operand, int)]
    if sum(lengths) * (whole[0] if sign == "*" and whole else 1) > MOST_CHARACTERS:
        raise InputError(_TOO_LONG)
    if sign == "**" and len(whole) == 2 and (whole[0].bit_length() - 1) * whole[1] > _MOST_BITS:
        raise InputError("this power is too large to work out")
    return filters.arithmetic(operands, sign)
