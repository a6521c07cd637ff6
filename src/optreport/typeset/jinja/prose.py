"""From the author's files to Markdown: the Jinja stage."""

import re
import sys
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote

import jinja2
from jinja2.runtime import Context
from jinja2.utils import missing

from optreport.errors import InputError
from optreport.files import file_digest
from optreport.paths import CACHE
from optreport.typeset.faults import Place, PlacedError
from optreport.typeset.jinja import budget, filters
from optreport.typeset.jinja.compiler import Compiler
from optreport.typeset.jinja.errors import Undefined, explained
from optreport.typeset.jinja.marks import PRIVATE, Markdown, Slots, Written, hidden_from_jinja
from optreport.typeset.jinja.verbatim import protected
from optreport.typeset.preamble import Preamble, has_definitions
from optreport.typeset.reading import Reader, shown
from optreport.typeset.results import Results

_SKIPPED_LINES = re.compile(r"<!-- \n*-->")  # stands for the lines before a part of the main file


class _Context(Context):
    def resolve_or_missing(self, key: str) -> Any:
        found = super().resolve_or_missing(key)
        results: Results = self.environment.results  # type: ignore[attr-defined]
        return results.variable(key) if found is missing and key in results.sources else found


@cache
def _compiler_digest() -> str:
    folder = Path(__file__).parent
    return "".join(
        file_digest(folder / f"{name}.py")[:8]
        for name in ("compiler", "marks", "prose", "verbatim", "../preamble")
    )


def here() -> Place:
    """The line of prose that made the current call, if one did."""
    frame: FrameType | None = sys._getframe()
    while frame and "__jinja_template__" not in frame.f_globals:
        frame = frame.f_back
    if not frame:
        return Place("", 0)
    template = frame.f_globals["__jinja_template__"]
    return Place(template.name, template.get_corresponding_lineno(frame.f_lineno))


class Prose(jinja2.Environment):
    code_generator_class = Compiler
    context_class = _Context

    def __init__(self, reader: Reader, results: Results, slots: Slots, preamble: Preamble) -> None:
        compiled = CACHE / "prose" / _compiler_digest()
        compiled.mkdir(parents=True, exist_ok=True)
        super().__init__(
            loader=jinja2.FunctionLoader(self._source),
            bytecode_cache=jinja2.FileSystemBytecodeCache(str(compiled)),
            undefined=Undefined,
            comment_start_string="<!--",
            comment_end_string="-->",
            lstrip_blocks=True,
            keep_trailing_newline=True,
            optimized=False,  # folding constants would forget which strings the author wrote
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        self.results, self._reader, self.slots, self._preamble = results, reader, slots, preamble
        self._budget = budget.Budget()
        self.concat = self._budget.concatenated  # type: ignore[method-assign]
        self._paths: dict[str, Path] = {}
        self.sources: dict[str, str] = {}
        self.tests["known"] = filters.known
        self.filters |= filters.FILTERS
        self.filters |= {"_joined": budget.joined, "_written": Written, "_arithmetic": budget.arithmetic}
        self.filters |= {"_print": _at_run_time(self._print), "_turns": _at_run_time(self._budget.turns)}
        self.filters["markdown"] = self.filters["safe"] = lambda text: Markdown(filters.defined(text))
        self.globals |= {"value": results.value, "row": results.row, "rows": results.rows}
        self.globals |= {
            "range": budget.bounded_range,
            "_define": self._define,
            "_macros_from": self._macros_from,
        }

    def _print(self, value: Any, file: str, line: int, expression: str) -> Markdown:
        self._budget.spend(place := Place(file, line))
        self._budget.count_printed(value)
        return filters.to_markdown(self.slots, value, place, expression)

    def _define(self, quoted: str, line: int) -> None:
        self._preamble.read(unquote(quoted), Place(here().file, line))

    def _macros_from(self, name: str) -> bool:
        """A .tex file with definitions is a preamble. Any other is text, such as a formula."""
        path = self._reader.path(name)
        if is_preamble := self._reader.exists(path) and has_definitions(self._reader.text(path)):
            self._preamble.read_file(name, here())
        return is_preamble

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        if name and name.endswith(".tex"):
            return hidden_from_jinja(PRIVATE.sub("", source))
        skipped = found[0] if (found := _SKIPPED_LINES.match(source)) else ""
        return skipped + protected(source.removeprefix(skipped), Place(name or "", 1 + skipped.count("\n")))

    def join_path(self, template: str, parent: str) -> str:
        path = self._reader.path(template)
        self._paths[shown(path)] = path
        return shown(path)

    def _source(self, name: str) -> tuple[str, str, None]:
        try:
            self.sources[name] = self._reader.text(self._paths[name])
        except InputError as error:
            if self._paths[name].exists():
                raise
            raise jinja2.TemplateNotFound(name, str(error)) from None  # which `ignore missing` ignores
        return self.sources[name], name, None

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A setting or column called `values` or `items` comes before the method of that name."""
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def markdown(self, source: str, start: Place) -> Markdown:
        """Render a part of the main file that begins at `start`."""
        source = "<!-- " + "\n" * (start.line - 1) + "-->" + source
        self.sources[start.file], self._budget.place = source, start
        loader = jinja2.FunctionLoader(lambda name: (source, f"{name}:{start.line}", None))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)  # "\lambda" is no escape, and stays
                return Markdown(loader.load(self, start.file, self.make_globals(None)).render())
        except PlacedError:
            raise
        except Exception as error:
            raise explained(self, error, start) from None


def _at_run_time(function: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja would otherwise apply the filter to a constant once, when it compiles."""
    return jinja2.pass_context(lambda _, *arguments: function(*arguments))
