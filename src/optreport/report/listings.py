"""Code listings, cut from the source that ran."""

import ast
import textwrap

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from optreport.paths import PACKAGE


def source_listing(file: str, name: str) -> Markup:
    """The definition of a function, class or `Class.method` in a file of the package."""
    source = (PACKAGE / file).read_text(encoding="utf-8")
    node: ast.AST = ast.parse(source)
    for part in name.split("."):
        (node,) = (child for child in ast.iter_child_nodes(node) if getattr(child, "name", None) == part)
    code = textwrap.dedent(ast.get_source_segment(source, node, padded=True) or "")
    return Markup(highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).rstrip())
