"""Formulas as nodes: their values and references, and the lines and numbers of a displayed one."""

import re

from optreport.typeset import tree
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import Printed
from optreport.typeset.markdown.draft import Draft
from optreport.typeset.markdown.syntax import ENVIRONMENTS
from optreport.typeset.preamble import group_end

_WHOLE = re.compile(
    rf"(?P<space>\s*)\\begin\{{(?P<name>{ENVIRONMENTS})\}}(?P<argument>(?:(?<=at\}})|(?<=at\*\}}))\{{\d+\}})?"
    r"(?P<body>(?:(?!\\end\{(?P=name)\}).)*)\\end\{(?P=name)\}\s*",
    re.S,
)
_STRUCTURE = re.compile(
    r"%[^\n]*|\\\\\*?(?:\[[^\]]*\])?|\\begin(?![a-zA-Z])|\\end(?![a-zA-Z])|\\.|[{}]", re.S
)
_NUMBERING = re.compile(
    r"%[^\n]*|\\label\s*\{(?P<label>[^{}]*)\}|\\tag\*?\s*\{(?P<tag>(?:[^{}]|\{[^{}]*\})*)\}"
    r"|(?P<none>\\(?:nonumber|notag)(?![a-zA-Z]))|\\."
)
_REFERENCE = re.compile(r"%[^\n]*|\\(?P<command>eqref|ref)\s*\{(?P<key>[^{}]*)\}|\\.")
_INTERTEXT = re.compile(r"\s*\\(?:short)?intertext\s*(?=\{)")
_ONE_NUMBER = ("", "equation", "displaymath", "multline")
_INNER = {"align": "aligned", "gather": "gathered", "alignat": "alignedat"}
_OUTER = re.compile(r"\\(begin|end)\{(align|gather|alignat)\*?\}")
_TAG_SIGNS = {r"\ast": "∗", r"\star": "⋆", r"\dagger": "†", r"\ddagger": "‡", r"\prime": "′"}


def formula(draft: Draft, source: str, place: Place) -> tree.Formula:
    if any(found.lastgroup for found in _NUMBERING.finditer(source)):
        raise place.fault("a formula within a line has no number. Put it between $$ signs")
    return tree.Formula(_parts(draft, source, place), place)


def around_intertext(source: str) -> list[tuple[str, str]]:
    r"""Cuts an environment at each \intertext. Gives each part as an environment, and the text after it."""
    whole = _WHOLE.fullmatch(source)
    if not whole or whole["name"].removesuffix("*") not in _INNER:
        return [(source, "")]
    begin, end = source[: whole.start("body")], source[whole.end("body") :].rstrip()
    parts, body = [], ""
    for row, ending in _rows(whole["body"]):
        found = _INTERTEXT.match(row)
        if body and found and (after := group_end(row, found.end())):
            parts.append((begin + body + end, row[found.end() + 1 : after - 1]))
            begin, body = begin.lstrip(), "\n" * found[0].count("\n")  # so that a fault finds its line
            row = row[after:]
        body += row + ending
    return [*parts, (begin + body + end, "")] if parts else [(source, "")]


def equation(draft: Draft, source: str, label: str, place: Place) -> tree.Equation:
    """`label` is the {#eq-name} after the formula, which gives all of it one number."""
    name, argument, numbered = "", "", False
    if whole := _WHOLE.fullmatch(source):
        name, argument = whole["name"].removesuffix("*"), whole["argument"] or ""
        numbered = whole["name"] == name and name != "displaymath"
        place, source = place.below(whole["space"].count("\n")), whole["body"]
    else:  # within a larger formula, LaTeX takes only the inner forms
        source = _OUTER.sub(lambda found: rf"\{found[1]}{{{_INNER[found[2]]}}}", source)
    if label and name in _INNER and not any(found.lastgroup for found in _NUMBERING.finditer(source)):
        source = rf"\begin{{{_INNER[name]}}}{argument}{source}" + f"\n\\end{{{_INNER[name]}}}"
        name, argument = "", ""
    if name in _ONE_NUMBER and name != "multline":
        source = _gathered(source)
    rows = [(source, "")] if name in _ONE_NUMBER else _rows(source)
    if label and len(rows) > 1:
        raise place.fault(f"{{#{label}}} cannot name the lines of {name}. Give each line its own \\label")
    lines, line_place = [], place
    for row, ending in rows:
        lines.append(_line(draft, row, ending, label, numbered, line_place))
        line_place = line_place.below(row.count("\n"))
    environment = "" if name in ("equation", "displaymath") else name
    return tree.Equation(environment, argument, lines, place, draft.in_false_claim)


def _gathered(source: str) -> str:
    """LaTeX ignores a \\\\ that stands in no environment, where the author means a new line."""
    rows = _rows(source)
    if len(rows) == 1:
        return rows[0][0]
    name = "aligned" if "&" in re.sub(r"(?s)\\begin.*\\end|\\&", "", source) else "gathered"
    return rf"\begin{{{name}}}" + "".join(row + ending for row, ending in rows) + f"\n\\end{{{name}}}"


def _rows(body: str) -> list[tuple[str, str]]:
    """Gives each line of an environment, and the \\\\ that ends it. An empty last line is none."""
    rows, depth, start = [], 0, 0
    for token in _STRUCTURE.finditer(body):
        depth += {"{": 1, r"\begin": 1, "}": -1, r"\end": -1}.get(token[0], 0)
        if depth == 0 and token[0].startswith("\\\\"):
            rows.append((body[start : token.start()], token[0]))
            start = token.end()
    if rows and not re.sub(r"%.*", "", body[start:]).strip():
        return [*rows[:-1], (rows[-1][0], "")]
    return [*rows, (body[start:], "")]


def _line(draft: Draft, row: str, ending: str, label: str, numbered: bool, place: Place) -> tree.EquationLine:
    commands = [found for found in _NUMBERING.finditer(row) if found.lastgroup]
    labels = [text for text in (label, *(found["label"] for found in commands)) if text]
    tags = [_tag(draft, found["tag"], place) for found in commands if found["tag"]]
    if len(labels) > 1 or len(tags) > 1:
        raise place.fault(
            "this equation has one number, and several labels or tags. For a number on each line, use align"
        )
    target, tag = None, "".join(tags)
    if labels or tag or (numbered and not any(found["none"] for found in commands)):
        key = draft.slots.plain("".join(labels)).strip()
        target = draft.outline.number("eq", key, place, given=tag)
    source = _NUMBERING.sub(
        lambda found: " " + "\n" * found[0].count("\n") if found.lastgroup else found[0], row
    )
    return tree.EquationLine(_parts(draft, source, place), ending, target, tag)


def _tag(draft: Draft, source: str, place: Place) -> str:
    text = re.sub(r"\\(?:text|mathrm)(?![a-z])|[${}]", "", draft.slots.plain(source))
    text = re.sub(r"\\[a-zA-Z]+", lambda macro: _TAG_SIGNS.get(macro[0], macro[0]), text).strip()
    if not text or re.search(r"[\\^_]", text):
        raise place.fault(f"\\tag takes plain text, such as P1, or one of {' '.join(_TAG_SIGNS)}")
    return text


def _parts(draft: Draft, source: str, place: Place) -> tree.FormulaParts:
    parts: tree.FormulaParts = []
    start = 0
    for found in _REFERENCE.finditer(source):
        if found["command"]:
            parts += _with_values(draft, source[start : found.start()], place)
            key, line = draft.slots.plain(found["key"]).strip(), source.count("\n", 0, found.start())
            is_bare = found["command"] == "ref"
            parts.append(tree.Reference(key, "number" if is_bare else "parenthesised", place.below(line)))
            start = found.end()
    return parts + _with_values(draft, source[start:], place)


def _with_values(draft: Draft, source: str, place: Place) -> tree.FormulaParts:
    parts = draft.slots.split(source)
    if not all(isinstance(part, str | Printed) for part in parts):
        raise place.fault("a claim or table cannot start or end inside a formula")
    return [part if isinstance(part, str) else draft.value(part) for part in parts]
