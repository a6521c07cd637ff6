"""From the author's files to Markdown: the Jinja stage."""

import sys
import warnings
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import jinja2
from jinja2.runtime import Context
from jinja2.utils import missing

from optreport.files import file_digest
from optreport.paths import CACHE
from optreport.typeset.faults import Place, PlacedError
from optreport.typeset.jinja import filters
from optreport.typeset.jinja.compiler import Compiler
from optreport.typeset.jinja.errors import Undefined, explained
from optreport.typeset.jinja.marks import Markdown, Slots, Written, concatenated
from optreport.typeset.reading import Reader, shown
from optreport.typeset.results import Results


class _Context(Context):
    def resolve_or_missing(self, key: str) -> Any:
        found = super().resolve_or_missing(key)
        results: Results = self.environment.results  # type: ignore[attr-defined]
        return results.variable(key) if found is missing and key in results.sources else found


@cache
def _compiler_digest() -> str:
    folder = Path(__file__).parent
    return "".join(file_digest(folder / f"{name}.py")[:8] for name in ("compiler", "marks", "prose"))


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
    concat = staticmethod(concatenated)

    def __init__(self, reader: Reader, results: Results, slots: Slots) -> None:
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
        self.results, self._reader = results, reader
        self._paths: dict[str, Path] = {}
        self.sources: dict[str, str] = {}
        self.tests["known"] = filters.known
        self.filters |= filters.FILTERS
        self.filters |= {"_joined": filters.joined, "_written": Written, "_arithmetic": filters.arithmetic}
        self.filters["_print"] = _at_run_time(
            lambda value, file, line, what: filters.to_markdown(slots, value, Place(file, line), what)
        )
        self.filters["markdown"] = self.filters["safe"] = lambda text: Markdown(filters.defined(text))
        self.globals |= {"value": results.value, "row": results.row, "rows": results.rows}

    def join_path(self, template: str, parent: str) -> str:
        path = self._reader.path(template)
        self._paths[shown(path)] = path
        return shown(path)

    def _source(self, name: str) -> tuple[str, str, None]:
        self.sources[name] = self._reader.text(self._paths[name])
        return self.sources[name], name, None

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A setting or column called `values` or `items` comes before the method of that name."""
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def markdown(self, source: str, start: Place) -> Markdown:
        """Render a part of the main file that begins at `start`."""
        source = "<!-- " + "\n" * (start.line - 1) + "-->" + source
        self.sources[start.file] = source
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
