"""Tells whether the user's files still say what the lock file recorded, without running any of them."""

import ast
from contextlib import suppress
from pathlib import Path

from optreport.engine.fingerprint.syntax import is_docstring
from optreport.files import content_digest, text_digest


def source_digest(path: Path) -> str:
    """Code goes by its syntax tree, without comments and docstrings. Any other file goes by content."""
    if path.suffix == ".py" and path.is_file():
        with suppress(SyntaxError, ValueError):
            return text_digest(_spelled(ast.parse(path.read_bytes())))
    return content_digest(path)


def _spelled(node: object) -> str:
    """Leaves out empty fields, since a co-author's newer Python has more of them."""
    if isinstance(node, list):
        return f"[{','.join(_spelled(item) for item in node if not is_docstring(item))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [f"{name}={_spelled(value)}" for name, value in ast.iter_fields(node) if value not in (None, [])]
    return f"{type(node).__name__}({','.join(fields)})"
