"""Jinja's errors, and those of what the text calls, in the author's words and at the author's line."""

import re
import traceback
from collections.abc import Mapping
from inspect import signature
from typing import TYPE_CHECKING

import jinja2
from jinja2.defaults import DEFAULT_NAMESPACE

from optreport.errors import InputError, suggestion
from optreport.typeset.faults import Place, PlacedError
from optreport.typeset.results import no_column
from optreport.typeset.tables.options import computed_table
from optreport.typeset.values import Finding, Record

if TYPE_CHECKING:
    from optreport.typeset.jinja.prose import Prose

_BRACES = "\nIf the {{ is LaTeX, put a space between the braces: { {a} }"


class Undefined(jinja2.StrictUndefined):
    @property
    def _undefined_message(self) -> str:
        owner, name = self._undefined_obj, self._undefined_name
        if isinstance(owner, Record):
            return str(no_column(owner.table_, name))
        if isinstance(owner, Finding):
            return f"the finding {owner.name_} has no value “{name}”{suggestion(name, owner.evidence_)}"
        if isinstance(owner, Mapping) or hasattr(owner, "columns"):
            return f"there is no “{name}” here{suggestion(name, owner)}"
        return super()._undefined_message


def explained(prose: "Prose", error: Exception, start: Place) -> PlacedError:
    place, variables = start, []
    for frame, line in traceback.walk_tb(error.__traceback__):
        if "__jinja_exception__" in frame.f_globals:
            file = frame.f_code.co_filename
            place = Place(file if file in prose.sources else start.file, line)
            variables = list(frame.f_locals)
    cause = str(error)
    text = "".join(prose.sources[place.file].split("\n")[place.line - 1 : place.line])
    if isinstance(error, jinja2.TemplateSyntaxError):
        cause = error.message or ""
        if " escape" in cause:
            cause = "Jinja reads \\x and \\u in a string as escapes. Double the backslash"
        else:
            cause += _BRACES * bool(re.search(r"\{\{[^}]*\\|[\\^_]\w*\{\{\S", text))
        if "end of template" in cause:
            place = _unclosed(prose.sources[place.file], place)
    if unknown := re.match(r"No filter named '(\w+)'", cause):
        names = (name for name in prose.filters if not name.startswith("_"))
        cause = f"there is no filter “{unknown[1]}”{suggestion(unknown[1], names)}"
    elif unknown := re.search(r"(\w+)\(\) got an unexpected keyword argument '(\w+)'", cause):
        name = "table" if unknown[1] == computed_table.__name__ else unknown[1]
        called = [prose.globals.get(name), computed_table if name == "table" else None]
        options = [
            option for function in filter(callable, called) for option in signature(function).parameters
        ]
        cause = f"{name} has no option “{unknown[2]}”{suggestion(unknown[2], options)}"
    elif unknown := re.fullmatch(r"'(\w+)' is undefined", cause):
        known = [*prose.results.sources, *variables, *prose.globals]
        known = [name for name in known if name not in DEFAULT_NAMESPACE and not name.startswith("_")]
        latex = re.search(r"\{\{" + unknown[1], text) and re.search(r"[\\$^_]", text)
        cause = f"“{unknown[1]}” is not defined{_BRACES if latex else suggestion(unknown[1], known)}"
    elif isinstance(error, RecursionError):
        cause = "a file includes itself, or a macro calls itself without end"
    elif not isinstance(error, InputError | jinja2.TemplateError):
        cause = f"{type(error).__name__}: {re.sub(r'^[A-Z][a-z]+[.]', '', cause):.300}"
    return place.fault(cause)


def _unclosed(source: str, place: Place) -> Place:
    """Jinja names the end of the file; the author needs the tag that is still open there."""
    opened: list[int] = []
    for tag in re.finditer(r"\{%[-+]?\s*(end)?(?:if|for|call|macro|filter|with|set\b(?![^%]*=))", source):
        opened = opened[:-1] if tag[1] else [*opened, source.count("\n", 0, tag.start()) + 1]
    return place._replace(line=opened[-1]) if opened else place
