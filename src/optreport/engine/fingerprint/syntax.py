"""What code says, without its comments, docstrings and layout."""

import ast
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import decode_source
from types import CodeType

from optreport.engine.fingerprint.sources import source_bytes
from optreport.files import text_digest

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OUR_DECORATORS = ("dataset", "experiment", "table", "figure", "finding", "options")
_DECLARATIONS = (*_FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Pass, ast.Assert)


@dataclass
class Syntax:
    digest: str = ""
    names: set[tuple[str, ...]] = field(default_factory=set)  # np.linalg.norm is ("np", "linalg", "norm")
    imports: list[ast.Import | ast.ImportFrom] = field(default_factory=list)


def syntax_of(nodes: Sequence[ast.AST]) -> Syntax:
    syntax = Syntax()

    def spelt(node: object) -> str:
        if isinstance(node, list):
            return f"[{','.join(spelt(item) for item in node if not _is_idle(item))}]"
        if not isinstance(node, ast.AST):
            return repr(node)
        if isinstance(node, ast.Name | ast.Attribute) and (dotted := _dotted(node)):
            syntax.names.add(dotted)
            return ".".join(dotted)
        if isinstance(node, ast.Import | ast.ImportFrom):
            syntax.imports.append(node)
        fields = dict(ast.iter_fields(node))
        if isinstance(node, _FUNCTIONS):  # axes and options are digested by their values
            fields["decorator_list"] = [d for d in node.decorator_list if not _is_ours(d)]
        return f"{type(node).__name__}({','.join(map(spelt, fields.values()))})"

    syntax.digest = text_digest(spelt(list(nodes)))
    return syntax


def _dotted(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, ast.Attribute):
        return (*start, node.attr) if (start := _dotted(node.value)) else ()
    return (node.id,) if isinstance(node, ast.Name) else ()


def _is_idle(node: object) -> bool:
    """A docstring, or any other bare constant."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_ours(decorator: ast.expr) -> bool:
    name = _dotted(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return bool(name) and name[-1] in _OUR_DECORATORS and name[:-1] in ((), ("optreport",))


def _first_line(node: ast.FunctionDef | ast.AsyncFunctionDef) -> int:
    return min(part.lineno for part in (node, *node.decorator_list))


class File:
    def __init__(self, path: str) -> None:
        self.text = decode_source(source_bytes(path))
        self.tree = ast.parse(self.text, path)

    @cached_property
    def _definitions(self) -> dict[tuple[str, int], list[ast.AST]]:
        """By name and first line; classes, whose line is not known at run time, have 0."""
        found: dict[tuple[str, int], list[ast.AST]] = defaultdict(list)
        for node in ast.walk(self.tree):
            if isinstance(node, _FUNCTIONS):
                found[node.name, _first_line(node)].append(node)
            elif isinstance(node, ast.Lambda):
                found["<lambda>", node.lineno].append(node)
            elif isinstance(node, ast.ClassDef):
                found[node.name, 0].append(node)
        return found

    def definition(self, name: str, line: int = 0) -> list[ast.AST]:
        return self._definitions.get((name, line), [])

    def listing(self, code: CodeType) -> str:
        """A function as it is written, decorators included."""
        ends = [getattr(node, "end_lineno", 0) for node in self.definition(code.co_name, code.co_firstlineno)]
        return textwrap.dedent(
            "\n".join(self.text.split("\n")[code.co_firstlineno - 1 : max(ends, default=0)])
        )

    @cached_property
    def whole(self) -> Syntax:
        return syntax_of(self.tree.body)

    @cached_property
    def mentioned(self) -> set[str]:
        """Every name that is read, as a variable or as an attribute."""
        nodes = [n for n in ast.walk(self.tree) if isinstance(getattr(n, "ctx", None), ast.Load)]
        return {getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes}

    def loose_statements(self, used: set[str] | None) -> Iterator[ast.stmt]:
        """Top-level code whose effect is not just the value of a name. `used` has the names that are read."""
        for node in self.tree.body:
            if isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                parts = [part for target in targets for part in ast.walk(target)]
                names = {part.id for part in parts if isinstance(part, ast.Name)}
                calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
                for_effect = calls and used is not None and not names & used  # as in old = np.seterr(…)
                if for_effect or any(isinstance(part, ast.Attribute | ast.Subscript) for part in parts):
                    yield node
            elif isinstance(node, ast.If):
                if ast.unparse(node.test) not in ("__name__ == '__main__'", "TYPE_CHECKING") or node.orelse:
                    yield node
            elif not (isinstance(node, _DECLARATIONS) or _is_idle(node)):
                yield node


parsed = cache(File)


def global_names(code: CodeType) -> set[str]:
    """The names that compiled code looks up outside itself, along with its attributes'."""
    inner = (global_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner) - set(
        code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    )
