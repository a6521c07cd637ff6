"""The syntax of code is what it says, without its comments, docstrings and layout."""

import ast
import copy
import glob
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import decode_source
from types import CodeType
from typing import Any

from optreport.engine.fingerprint.sources import source_bytes
from optreport.files import text_digest

DottedName = tuple[str, ...]  # np.linalg.norm is ("np", "linalg", "norm")

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OUR_DECORATORS = ("dataset", "experiment", "table", "figure", "finding", "options")


@dataclass
class Syntax:
    digest: str = ""
    names: set[DottedName] = field(default_factory=set)  # those that the code reads
    attributes: set[str] = field(default_factory=set)  # every word that follows a dot
    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)
    texts: set[str] = field(default_factory=set)
    patterns: set[str] = field(default_factory=set)  # f"data/{name}.h5" is "data/*.h5"

    @property
    def imported_packages(self) -> set[str]:
        plain = [alias.name for node in self.imports if isinstance(node, ast.Import) for alias in node.names]
        sources = [
            node.module for node in self.imports if isinstance(node, ast.ImportFrom) and not node.level
        ]
        return {module.partition(".")[0] for module in (*plain, *sources) if module}


def syntax_of(nodes: Sequence[ast.AST]) -> Syntax:
    syntax = Syntax()

    def as_text(node: Any) -> str:
        kind = type(node)  # comparing types is far quicker than isinstance, and planning spends its time here
        if kind is ast.Name or kind is ast.Attribute:
            if name := dotted_name(node):
                syntax.names.add(name)
                syntax.attributes.update(name[1:])
                return ".".join(name)
            syntax.attributes.add(node.attr)
        elif kind is list:
            items = [as_text(item) for item in node if type(item) is not ast.Expr or not is_docstring(item)]
            return f"[{','.join(items)}]"
        elif kind is ast.Constant:
            if type(node.value) is str:
                syntax.texts.add(node.value)
            return repr(node.value)
        elif node is None or kind is str or kind is int:
            return repr(node)
        elif kind is ast.Import or kind is ast.ImportFrom:
            syntax.imports.append(node)
        elif kind is ast.JoinedStr:
            parts = (glob.escape(str(p.value)) if isinstance(p, ast.Constant) else "*" for p in node.values)
            syntax.patterns.add("".join(parts))
        elif kind in FUNCTIONS:  # axes and options are digested by their values
            node = copy.copy(node)
            node.decorator_list = [d for d in node.decorator_list if not _is_our_decorator(d)]
        return f"{kind.__name__}({','.join([as_text(getattr(node, part, None)) for part in node._fields])})"

    syntax.digest = text_digest(as_text(list(nodes)))
    return syntax


def dotted_name(node: ast.AST) -> DottedName:
    """Return the parts of a name such as `np.pi`, or none if the node is any other expression."""
    if isinstance(node, ast.Attribute):
        return (*start, node.attr) if (start := dotted_name(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()


def is_docstring(node: object) -> bool:
    """Any other constant that stands as a statement does as little, and counts as one."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _is_our_decorator(decorator: ast.expr) -> bool:
    name = dotted_name(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return bool(name) and name[-1] in _OUR_DECORATORS and name[:-1] in ((), ("optreport",))


class File:
    """A parsed source file finds the definitions that functions and classes were made from."""

    def __init__(self, path: str, content: bytes) -> None:
        self.text = decode_source(content)
        self.tree = ast.parse(self.text, path)

    @cached_property
    def whole(self) -> Syntax:
        return syntax_of(self.tree.body)

    @cached_property
    def names_read(self) -> set[str]:
        """These are all the names that the file reads, as variables or as attributes."""
        nodes = [n for n in ast.walk(self.tree) if isinstance(getattr(n, "ctx", None), ast.Load)]
        return {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}

    def function(self, code: CodeType) -> list[ast.AST]:
        """Return the definition of compiled code, or nothing if it cannot be told."""
        if code.co_name != "<lambda>":
            return self._definitions.get((code.co_name, code.co_firstlineno), [])
        if len(found := self._lambdas(code.co_firstlineno)) < 2:
            return list(found)
        # Several lambdas start on this line. Ours is the innermost that holds one of its instructions.
        starts = {
            (line, column) for line, _, column, end in code.co_positions() if column is not None and end
        }
        holders = [node for node in found if _holds_any(node.body, starts)]
        return [max(holders, key=lambda node: node.col_offset)] if holders else []

    def classes(self, name: str) -> list[ast.ClassDef]:
        """Return every class of this name, since a class does not know its line."""
        return [node for node in self._definitions.get((name, 0), []) if isinstance(node, ast.ClassDef)]

    def listing(self, code: CodeType) -> str:
        """Return a function as it is written, decorators included."""
        end = max((getattr(node, "end_lineno", 0) for node in self.function(code)), default=0)
        return textwrap.dedent("\n".join(self.text.split("\n")[code.co_firstlineno - 1 : end]))

    def _lambdas(self, line: int) -> list[ast.Lambda]:
        around = (node for node in self.tree.body if first_line(node) <= line <= (node.end_lineno or 0))
        parts = (part for node in around for part in ast.walk(node))
        return [part for part in parts if isinstance(part, ast.Lambda) and part.lineno == line]

    @cached_property
    def _definitions(self) -> dict[tuple[str, int], list[ast.AST]]:
        """Functions are listed by name and first line, and classes by name and 0."""
        found: dict[tuple[str, int], list[ast.AST]] = defaultdict(list)
        for node in _statements_within(self.tree):
            if isinstance(node, FUNCTIONS):
                found[node.name, first_line(node)].append(node)
            elif isinstance(node, ast.ClassDef):
                found[node.name, 0].append(node)
        return found


def _statements_within(node: ast.AST) -> Iterator[ast.AST]:
    """Unlike `ast.walk`, this skips expressions, which are nine tenths of a tree."""
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements_within(statement)


def _holds_any(node: ast.expr, positions: set[tuple[int | None, int]]) -> bool:
    start, end = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    return any(start <= (line or 0, column) < end for line, column in positions)


@cache
def parsed(path: str) -> File:
    return File(path, source_bytes(path))


def global_names(code: CodeType) -> set[str]:
    """Return the names that compiled code looks up outside itself, along with those of attributes."""
    inner = (global_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return set(code.co_names).union(*inner) - set(parameters)
