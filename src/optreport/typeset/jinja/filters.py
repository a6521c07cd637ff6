"""The filters of the text, and how a value without one is printed. All keep a value's origin."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from numbers import Integral
from numbers import Real as Number
from typing import Any

from jinja2 import Undefined
from jinja2.filters import FILTERS as JINJA_FILTERS

from optreport.errors import InputError
from optreport.typeset import formats
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import PRIVATE, Joined, Markdown, Printed, Slots, Written
from optreport.typeset.values import Finding, Formatted, Real, Spread, Text, Whole, worked_out

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def defined(value: Any) -> Any:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    return value


def _like(source: Any, text: str, kind: type[Text] = Formatted) -> Text:
    shown = kind(text)
    shown.origin = getattr(source, "origin", None)
    shown.exact = getattr(source, "exact", None) or str(source)
    return shown


def _number(source: Any, text: str) -> Text:
    """A number as it is printed: never without the count of its runs, if it leaves some out."""
    origin = getattr(source, "origin", None)
    return _like(source, (origin.words or text) + origin.count_of_runs if origin else text)


def _formatted(name: str, value: Any, *options: Any, **named: Any) -> Text:
    if name == "yes_no":
        return _like(value, formats.yes_no(value), Text)
    if defined(value) is None:
        value = math.nan
    if not isinstance(value, Number):
        raise InputError(f"the filter {name} needs a number, not {type(value).__name__} “{value!s:.40}”")

    def shown(number: Any) -> str:
        return formats.FORMATS[name](number, *options, **named)

    if not isinstance(value, Spread):
        return _number(value, shown(value))
    same_places = name == "significant" and formats.TIMES_TEN not in shown(value) and value != 0
    style = partial(formats.fixed, places=len(shown(value).partition(".")[2])) if same_places else shown
    return _number(value, formats.with_spread(style, value, value.origin.std or 0.0))


def as_text(value: Any) -> str:
    """A value that has no filter."""
    if type(value) is Undefined:  # `a if b` with no else
        return ""
    if isinstance(defined(value), str):
        return value
    if isinstance(value, Finding | bool) or type(value).__name__ == "bool":
        return formats.yes_no(bool(value))
    if isinstance(value, Spread):
        std = value.origin.std or 0.0
        return _number(value, formats.with_spread(formats.for_column(*value.peers), value, std))
    if isinstance(value, Number):
        return _number(value, formats.default(int(value) if isinstance(value, Integral) else float(value)))
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        raise InputError("a whole table, row or mapping cannot be printed. Print one of its values")
    if callable(value):
        raise InputError("this is a function or macro, so call it with ( )")
    if isinstance(value, Iterable):
        return listed(value, most=100)
    return formats.NOTHING if value is None else str(value)


def joined(parts: Iterable[Any]) -> Joined:
    """The ~ operator. As a name or label it reads as Python spells its parts; printed, as each part would."""
    parts = list(parts)
    whole = Joined("".join(map(str, parts)))
    whole.parts = parts
    return whole


def arithmetic(operands: list[Any], sign: str) -> Any:
    if sign == "+" and all(isinstance(operand, str) for operand in operands):
        return joined(operands)
    return worked_out(_OPERATIONS[sign](*operands), f"{{}} {sign} {{}}", *operands)


def join(items: Iterable[Any], separator: str = "", attribute: str | None = None) -> Joined:
    items = [item[attribute] for item in items] if attribute else items
    return joined([part for item in items for part in (separator, item)][1:])


def listed(items: Iterable[Any], most: int = 8, last: str = "and") -> Joined:
    """As in "a, b and c". A long list is cut short, and says so."""
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 2], f"{len(words) - most + 2} more"]
    return joined([join(words[:-1], ", "), f" {last} ", words[-1]] if len(words) > 1 else words)


def counted(number: float, noun: str, plural: str = "") -> Joined:
    """As in "one seed" and "1,000 seeds"."""
    word = _WORDS[int(number)] if number in range(len(_WORDS)) else formats.count(number)
    return joined([_like(number, word), " ", noun if number == 1 else plural or joined([noun, "s"])])


def sentence(value: Any) -> str:
    """With a capital first letter, and the rest as it is."""
    text = as_text(value)
    if isinstance(text, Joined) and text.parts:
        return joined([sentence(text.parts[0]), *text.parts[1:]])
    return _keeping_kind(lambda text: text[:1].upper() + text[1:], text)


def _keeping_kind(function: Callable[..., Any], value: Any, *options: Any, **named: Any) -> Any:
    result = function(value, *options, **named)
    if isinstance(value, Markdown | Written):
        return type(value)(result) if isinstance(result, str) else result
    if isinstance(value, Text) and isinstance(result, str):
        return _like(value, result, type(value))
    arguments = [*options, *named.values()]
    brackets = f"({', '.join('{}' for _ in arguments)})" if arguments else ""
    return worked_out(result, f"{{}}|{function.__name__.removeprefix('do_')}{brackets}", value, *arguments)


def known(value: Any) -> bool:
    return value is not None and (isinstance(defined(value), str) or math.isfinite(value))


def to_markdown(slots: Slots, value: Any, place: Place, expression: str, written: bool = False) -> Markdown:
    """A slot for each part that is not Markdown already. With `written`, the author's own strings are."""
    if isinstance(value, Markdown) or (written and isinstance(value, Written)):
        return Markdown(value)
    text = as_text(value)
    if isinstance(text, Joined):
        return Markdown("".join(to_markdown(slots, part, place, expression, written) for part in text.parts))
    if not text:
        return Markdown()
    shown = code = PRIVATE.sub("", text)
    if isinstance(value, Number) and not isinstance(value, bool | Spread):
        code = str(value) if isinstance(value, Integral) else f"{value:.6g}"
        code += value.origin.count_of_runs if isinstance(value, Real | Whole) else ""
    origin = getattr(text, "origin", None)
    exact, numeric = getattr(text, "exact", code), isinstance(text, Formatted)
    return Markdown(slots.add(Printed(shown, code, exact, numeric, origin, place, expression)))


_KEEPING = ("abs", "round", "int", "float", "trim", "capitalize", "upper", "lower", "title", "indent")
FILTERS: dict[str, Callable[..., Any]] = {
    **{name: partial(_formatted, name) for name in formats.FORMATS},
    **{name: partial(_keeping_kind, JINJA_FILTERS[name]) for name in _KEEPING},
    **{function.__name__: function for function in (join, listed, counted, sentence, formats.places_for)},
    "replace": partial(_keeping_kind, lambda text, *options: str(text).replace(*options)),
}
