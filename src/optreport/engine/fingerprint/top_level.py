"""Most top-level statements only give a name a value. The others have an effect that any step may feel."""

import ast
import builtins
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import IntEnum
from types import FunctionType, ModuleType
from typing import Any

from optreport.engine.fingerprint.syntax import FUNCTIONS, dotted_name, is_docstring


class Effect(IntEnum):
    NONE = 0  # it changes only values, which are digested where they are used, or what is logged
    STYLE = 1  # it changes how figures look
    UNKNOWN = 2


_DECLARATIONS = (*FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Pass, ast.Assert)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_STYLE_LIBRARIES = ("matplotlib", "seaborn")
# A call into these computes a value and changes nothing else, but for the names below.
_PURE_LIBRARIES = frozenset(
    ("builtins", "_io", "collections", "csv", "cycler", "datetime", "fractions", "functools", "itertools")
) | {"json", "math", "numpy", "operator", "pandas", "pathlib", "re", "scipy", "tomllib", "typing", "yaml"}
_IMPURE_PREFIXES = ("set_", "seterr", "setattr", "seed", "exec", "eval", "__import__")
_PURE_IN_OS = ("os.path.", "os.getenv", "os.environ.get", "os.listdir", "os.cpu_count")


class TopLevel:
    """This sorts the top-level statements of a loaded module by their effect.

    `names_read` has the names that any code reads. An assignment to another name may be there for its
    effect, as in `old = np.seterr(all="raise")`.
    """

    def __init__(
        self, tree: ast.Module, namespace: Mapping[str, Any], names_read: Container[str] | None
    ) -> None:
        self._namespace, self._names_read = namespace, names_read
        self._body = tree.body
        self._effects = [self._effect(statement) for statement in tree.body]

    def with_effect(self, effect: Effect) -> list[ast.stmt]:
        return [node for node, found in zip(self._body, self._effects, strict=True) if found is effect]

    def assignments_to(self, name: str) -> list[ast.stmt]:
        return [
            node for node in self._body if not isinstance(node, _DECLARATIONS) and name in _assigned(node)
        ]

    def _effect(self, node: ast.stmt) -> Effect:
        if isinstance(node, _DECLARATIONS) or is_docstring(node) or _is_skipped_on_import(node):
            return Effect.NONE
        if isinstance(node, ast.With):
            managers = [self._effect_of_calls(item.context_expr) for item in node.items]
            return max(*managers, *map(self._effect, node.body))
        if isinstance(node, _ASSIGNMENTS):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if changed := [part for target in targets for part in _changed_objects(target)]:
                is_style = all(self._library_of(part) in _STYLE_LIBRARIES for part in changed)
                return max(Effect.STYLE, self._effect_of_calls(node)) if is_style else Effect.UNKNOWN
            if self._names_read is None or any(name in self._names_read for name in _assigned(node)):
                return Effect.NONE
            return self._effect_of_calls(node)
        if isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if self._library_of(call.func) in (*_STYLE_LIBRARIES, "logging"):
                return self._effect_of_calls(call)
            if self._library_of(call.func) == "warnings" and _starts_with_text(call.args, "ignore"):
                return Effect.NONE
        return Effect.UNKNOWN

    def _effect_of_calls(self, node: ast.AST) -> Effect:
        calls = (part for part in ast.walk(node) if isinstance(part, ast.Call))
        return max(map(self._effect_of_call, calls), default=Effect.NONE)

    def _effect_of_call(self, call: ast.Call) -> Effect:
        library, name = self._library_of(call.func), dotted_name(call.func)
        if library in _STYLE_LIBRARIES:
            return Effect.STYLE
        if library == "logging" or ".".join(name).startswith(_PURE_IN_OS):
            return Effect.NONE
        if library is None and isinstance(call.func, ast.Attribute):  # a method of a value that was just made
            return Effect.NONE
        arguments = [self._namespace.get(part.id) for part in call.args if isinstance(part, ast.Name)]
        may_call_back = any(isinstance(argument, FunctionType) for argument in arguments)  # as `map` does
        is_pure = library in _PURE_LIBRARIES and not (name and name[-1].startswith(_IMPURE_PREFIXES))
        return Effect.NONE if is_pure and not may_call_back else Effect.UNKNOWN

    def _library_of(self, node: ast.expr) -> str | None:
        """Return the package that the start of an expression, such as `plt` in `plt.rc`, comes from."""
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            node = node.func if isinstance(node, ast.Call) else node.value
        if not isinstance(node, ast.Name):
            return None
        if node.id not in self._namespace:
            return "builtins" if hasattr(builtins, node.id) else None
        value = self._namespace[node.id]
        if isinstance(value, ModuleType):
            return value.__name__.partition(".")[0]
        return str(getattr(value, "__module__", None) or type(value).__module__).partition(".")[0]


def _is_skipped_on_import(node: ast.stmt) -> bool:
    guards = ("__name__ == '__main__'", "TYPE_CHECKING")
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in guards


def _assigned(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _changed_objects(target: ast.expr) -> Iterator[ast.expr]:
    return (part.value for part in ast.walk(target) if isinstance(part, ast.Attribute | ast.Subscript))


def _starts_with_text(arguments: Sequence[ast.expr], text: str) -> bool:
    return bool(arguments) and isinstance(arguments[0], ast.Constant) and arguments[0].value == text
