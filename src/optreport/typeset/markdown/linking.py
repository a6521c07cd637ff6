"""Finishes the tree, once all of it is known: references, citations, the bibliography and formulas."""

from collections.abc import Iterator

from optreport.typeset import tree
from optreport.typeset.bibliography.text import Run
from optreport.typeset.bibliography.works import Work
from optreport.typeset.faults import Place
from optreport.typeset.markdown.draft import Draft
from optreport.typeset.math import formulas
from optreport.typeset.math.formulas import FormulaError, Formulas
from optreport.typeset.plain import plain, unlinked

Part = str | formulas.Value


def link(draft: Draft, document: tree.Document, setter: Formulas) -> None:
    works = draft.bibliography.works()
    if draft.references:
        draft.references.entries = {
            key: [_run(run, work) for run in work.runs] for key, work in works.items()
        }
    entries = list(draft.references.entries.values()) if draft.references else []
    nodes = list(tree.walk([document, entries]))
    for key, place in draft.links:
        draft.outline.find(key, place)
    for node in nodes:
        if isinstance(node, tree.Cited):
            node.work = works[node.key]
        elif isinstance(node, tree.Reference):
            node.target = draft.outline.find(node.key, node.place)
    references = [node for node in nodes if isinstance(node, tree.Reference)]
    for node in sorted(references, key=lambda node: not node.target.number):  # a title may hold a number
        node.children = _words(node)
    _define(draft.preamble.definitions, setter)
    for node in nodes:
        if isinstance(node, tree.Formula | tree.Equation) and not hasattr(node, "typeset"):
            try:
                if isinstance(node, tree.Formula):
                    node.typeset = setter.inline(_parts(node.parts))
                else:
                    node.typeset = setter.display(list(_display(node)))
            except FormulaError as error:
                raise node.place.below(error.line).fault(error) from None


def _define(definitions: list[tuple[str, Place]], setter: Formulas) -> None:
    for source, place in definitions:
        try:
            setter.define(source)
        except FormulaError as error:
            raise place.below(error.line).fault(error) from None


def _run(run: Run, work: Work) -> tree.Inline:
    node: tree.Inline = tree.Text(run.text)
    if run.style == "math":
        node = tree.Formula([run.text], work.place)
    elif run.style == "code":
        node = tree.Code([run.text])
    elif run.style != "plain":
        node = tree.Styled({"italic": "i", "bold": "b"}[run.style], [node])
    return tree.Link(run.link, [node]) if run.link else node


def _words(reference: tree.Reference) -> list[tree.Inline]:
    target = reference.target
    if not target.number:
        return unlinked(target.title)
    forms = {"name": target.name, "number": target.number, "parenthesised": f"({target.number})"}
    return [tree.Text(forms[reference.form])]


def _parts(parts: tree.FormulaParts) -> list[Part]:
    def part_of(part: str | tree.Value | tree.Reference) -> Part:
        if isinstance(part, tree.Reference):
            if not part.target.number:
                raise part.place.fault(f"@{part.key} has no number for a formula to show")
            return formulas.Value(plain([part]), numeric=False)
        if isinstance(part, tree.Value):
            return formulas.Value(part.printed.text, part.printed.numeric, part.evidence)
        return part

    return list(map(part_of, parts))


def _display(equation: tree.Equation) -> Iterator[Part | formulas.Number]:
    if equation.environment:
        yield rf"\begin{{{equation.environment}*}}{equation.argument}"
    for line in equation.lines:
        yield from _parts(line.parts)
        if line.target:
            yield formulas.Number(line.target.name, line.target.key)
        yield line.ending
    if equation.environment:
        yield rf"\end{{{equation.environment}*}}"
