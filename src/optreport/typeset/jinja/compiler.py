"""Jinja's compiler, changed so that each printed value and each line can be traced to its place."""

import re
from typing import Any

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.visitor import NodeTransformer

from optreport.typeset.jinja.marks import SOFT_BREAK, revealed, with_places

_MARKUP = re.compile(r"[$*`\[\\@<&]")
# In a Jinja string "$\theta$" starts with a tab. No formula means that.
_ESCAPES = str.maketrans(dict(zip("\a\b\f\n\r\t\v", (rf"\{letter}" for letter in "abfnrtv"), strict=True)))


def _spelled(node: nodes.Node | None) -> str:
    """An expression without its filters, to name a value in the list of changes."""
    match node:
        case nodes.Name():
            return node.name
        case nodes.CondExpr():
            return ""  # a choice of words, not a value
        case nodes.Const():
            return str(node.value)
        case nodes.Getattr():
            return f"{_spelled(node.node)}.{node.attr}"
        case nodes.Getitem():
            return f"{_spelled(node.node)}[{_spelled(node.arg)}]"
        case nodes.BinExpr():
            return f"{_spelled(node.left)} {node.operator} {_spelled(node.right)}"
        case nodes.Call():
            return f"{_spelled(node.node)}({', '.join(map(_spelled, [*node.args, *node.kwargs]))})"
        case nodes.Filter():
            return _spelled(node.node)
    return ", ".join(filter(None, map(_spelled, node.iter_child_nodes()))) if node else ""


def _filtered(node: nodes.Node, name: str, *arguments: Any) -> nodes.Node:
    call = nodes.Filter(node, name, list(map(nodes.Const, arguments)), [], None, None)
    return call.set_lineno(node.lineno)


class _Tracer(NodeTransformer):
    def __init__(self, file: str) -> None:
        self._file = file

    def visit_Output(self, node: nodes.Output) -> nodes.Output:
        node.nodes = list(map(self._output, node.nodes))
        return node

    def _output(self, node: nodes.Expr) -> Any:
        if not isinstance(node, nodes.TemplateData):
            expression = "" if isinstance(node, nodes.Const) else _spelled(node)
            return _filtered(self.visit(node), "_print", self._file, node.lineno, expression)
        marked = with_places(revealed(node.data), self._file, node.lineno)
        return nodes.TemplateData(re.sub(r"\A[ \t]*\n", SOFT_BREAK, marked), lineno=node.lineno)

    def visit_For(self, node: nodes.For) -> nodes.For:
        self.generic_visit(node)
        node.iter = _filtered(node.iter, "_turns", self._file, node.lineno)
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        return _filtered(nodes.List(list(map(self.visit, node.nodes)), lineno=node.lineno), "_joined")

    def _arithmetic(self, node: nodes.BinExpr) -> nodes.Node:
        operands = nodes.List([self.visit(node.left), self.visit(node.right)], lineno=node.lineno)
        return _filtered(operands, "_arithmetic", node.operator)

    visit_Add = visit_Sub = visit_Mul = visit_Div = visit_Pow = _arithmetic

    def visit_Neg(self, node: nodes.Neg) -> nodes.Node:
        return self._arithmetic(nodes.Mul(nodes.Const(-1), node.node, lineno=node.lineno))

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        if not isinstance(node.value, str):
            return node
        node.value = revealed(node.value)
        if not _MARKUP.search(node.value):
            return node
        node.value = re.sub(r"\$[^$]+\$", lambda formula: formula[0].translate(_ESCAPES), node.value)
        return _filtered(node, "_written")


class Compiler(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        traced = _Tracer(self.name or "").visit(node)
        super().visit_Template(traced.set_environment(self.environment), frame)
