"""MathJax in the QuickJS engine, which has no access to files or the network. The files in js/ drive it."""

import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from threading import local
from typing import Any, Literal

import msgspec

from optreport.errors import InputError, suggestion
from optreport.typeset.fonts import METRICS
from optreport.typeset.math import symbols

SCRIPTS = [Path(__file__).parent / "js" / f"{name}.js" for name in ("tex", "fonts", "layout", "main")]
COMPONENTS = ("loader", "core", "adaptors/liteDOM", "input/tex-full", "output/svg", "output/svg/fonts/tex")
FIRST_VALUE = 0xE100  # the private character that stands for a formula's first printed value
_SECONDS, _BYTES = 5, 300_000_000  # the most that one formula may take


class FormulaError(InputError):
    """A formula is wrong. `line` counts from its first line, which is 0."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


class Token(msgspec.Struct):
    """A printed value as MathJax takes it. Each part is a text and the power of ten that follows it."""

    kind: Literal["mn", "mo", "mtext"]
    parts: list[tuple[str, str]]
    compound: bool = False


class Element(msgspec.Struct, array_like=True):
    """A node of MathJax's SVG."""

    tag: str
    attributes: dict[str, str | float | bool]
    children: list["Element"]
    text: str


class Atom(msgspec.Struct):
    """A part of a line. Its sizes are in em, and `after` is the kind of break that it allows."""

    left: float
    right: float
    height: float
    depth: float
    after: Literal["", "operator", "relation", "quad", "line"]
    element: Element


class Line(msgspec.Struct):
    number: int | None
    gap: float  # to the line above, in em
    atoms: list[Atom]


class _Failure(msgspec.Struct):
    kind: str
    message: str


class Layout(msgspec.Struct):
    mathml: str = ""
    lines: list[Line] = []
    bracketed: tuple[int, ...] = ()
    error: _Failure | None = None


def component(name: str) -> str:
    return (files("mathjax") / f"static/mathjax/es5/{name}.js").read_text(encoding="utf-8")


class _Engine(local):
    """Each thread has its own, since QuickJS crashes when two share one."""

    context: Any = None
    definitions: Sequence[str] = ()

    def start(self) -> None:
        # The `quickjs` wrapper would start a thread, which is unsafe before a fork.
        from _quickjs import Context

        if self.context is not None:
            return
        context = Context()
        context.eval("var global = globalThis, MathJax = {};")
        for source in (*map(component, COMPONENTS), *(path.read_text(encoding="utf-8") for path in SCRIPTS)):
            context.eval(source + "\n;null")
        spellings = msgspec.json.encode({"named": symbols.expansions(), "typed": symbols.TYPED}).decode()
        context.get("start")(METRICS.read_text(encoding="utf-8"), spellings)
        context.set_time_limit(_SECONDS)
        context.set_memory_limit(_BYTES)
        self.context, self.definitions = context, ()

    def call(self, function: str, source: str, **request: object) -> Layout:
        from _quickjs import JSException

        try:
            answer = self.context.get(function)(msgspec.json.encode({"source": source, **request}).decode())
            layout = msgspec.json.decode(answer, type=Layout)
        except (JSException, RecursionError, msgspec.ValidationError) as error:
            self.context = None  # its state is unknown
            reason = str(error).partition("\n")[0]
            raise FormulaError(
                f"a formula is too large, too deeply nested or too unusual to be set ({reason})"
            ) from None
        if layout.error:
            raise self._explained(layout.error, source)
        return layout

    def _explained(self, failure: _Failure, source: str) -> FormulaError:
        message = re.sub("[\ue100-\uf8ff]", "{{ … }}", failure.message)
        named = re.search(r"\\[a-zA-Z]+|(?<=')[a-zA-Z*]+(?=')", message)
        name = named[0] if named else ""
        where = re.search(re.escape(name) + "(?![a-zA-Z])", source)
        if failure.kind == "UndefinedControlSequence":
            name = message.rpartition(" ")[2]
            hint = suggestion(name, ["\\" + known for known in self._names("macro")])
            cause = f"unknown macro {name} in a formula" + (hint if "?" in hint else "")
        elif failure.kind == "UnknownEnv":
            hint = suggestion(name, self._names("environment"))
            cause = f"unknown environment {name} in a formula" + (hint if "?" in hint else "")
        elif failure.kind in ("MissingCloseBrace", "ExtraOpenMissingClose", "ExtraCloseMissingOpen"):
            cause = "the braces of a formula do not match"
        else:
            cause = f"a formula is not valid LaTeX: {message[0].lower()}{message[1:]}"
        return FormulaError(cause, source.count("\n", 0, where.start()) if where else 0)

    def _names(self, kind: str) -> list[str]:
        return msgspec.json.decode(self.context.get("names")(kind), type=list[str])

    def define(self, definitions: Sequence[str]) -> None:
        self.start()
        known = len(self.definitions)
        if definitions[:known] != self.definitions:
            self.definitions, known = (), 0
        for source in definitions[known:]:
            self.call("define", source, fresh=not self.definitions)
            self.definitions = (*self.definitions, source)


_engine = _Engine()


def start() -> None:
    _engine.start()


def define(definitions: tuple[str, ...]) -> None:
    """Raises FormulaError for the first definition that is wrong."""
    _engine.define(definitions)


def lay_out(source: str, display: bool, values: Sequence[Token], definitions: tuple[str, ...]) -> Layout:
    _engine.define(definitions)
    return _engine.call("typeset", source, display=display, printed=values)
