"""The Markdown parser: CommonMark, and Pandoc's spelling of formulas, labels, references, tables and divs.

Its rules only recognise constructs. What each means, or why it is refused, is decided as the tree is built.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from optreport.typeset.jinja.marks import SLOT_END, SLOT_START
from optreport.typeset.limits import MOST_NESTING
from optreport.typeset.markdown.attributes import AT_END, BRACES

_WORD = rf"[\w{SLOT_START}{SLOT_END}]"  # a printed value may be part of a label
KEY = rf"{_WORD}+(?:[-:./+]{_WORD}+)*"
ENVIRONMENTS = r"(?:equation|displaymath|multline|gather|align|alignat|flalign|eqnarray)\*?"
TABLE_CAPTION = re.compile(r"(?:[Tt]able)?: +")

_LATEX = r"(?:[^$\\]|\\.)"
# Pandoc's rule, which leaves "$5 and $6" alone; but what starts with a macro is no price.
_FORMULA = rf"\$(?P<content>\s*\\{_LATEX}+(?=\$)|(?!\s){_LATEX}+(?<!\s)(?=\$(?!\d)))\$"
_LABEL = r"(?:[ \t]*\n?[ \t]*\{\s*#(?P<info>[^\s{}]+)\s*\})?"
_DISPLAY = re.compile(rf"\$\$(?P<content>(?:(?!\$\$|\n[ \t]*\n).)+)\$\${_LABEL}", re.S)
_ENVIRONMENT = re.compile(
    rf"(?P<content>\\begin\{{(?P<name>{ENVIRONMENTS})\}}.*?\\end\{{(?P=name)\}}){_LABEL}", re.S
)
_DIV = re.compile(r":{3,}\s*(\{.*\}|[^:]*?)\s*:*\s*")
_HTML = "a|img|div|span|p|table|details|center|figure|br|hr|ul|ol|u|h[1-6]|iframe|video|code|pre|font"
# In order: the token's type, its first character and its pattern.
_INLINE = [
    ("display", "$", _DISPLAY),
    ("open_display", "$", re.compile(r"(?<!\S)\$\$(?=\s|\\|\Z)")),
    ("math_inline", "$", re.compile(_FORMULA, re.S)),
    ("display", "\\", _ENVIRONMENT),
    ("latex_reference", "\\", re.compile(r"\\(?P<info>eqref|ref|[cC]ref|autoref)\{(?P<content>[^{}]+)\}")),
    ("latex", "\\", re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[a-zA-Z]+\*?(?:\[[^\]]*\])*\{")),
    ("latex_math", "\\", re.compile(r"\\\[(?=\s)|\\\((?=[^)]*[\^_=][^)]*\\\))")),
    ("latex_word", "\\", re.compile(rf"(?<![\w:\\.{SLOT_END}])\\[a-zA-Z]+")),
    (
        "mention",
        "@",
        re.compile(
            rf"(?<![\w{SLOT_END}])@(?P<content>{KEY})(?: \[(?![@^])(?P<info>[^\[\]@]+)\](?![(\[{{]))?"
        ),
    ),
    ("citation", "[", re.compile(rf"\[(?P<content>(?:[^\[\]]*[\s;])?-?@{KEY}[^\[\]]*)\](?!\(|\[(?!-?@|\^))")),
    ("tag", "<", re.compile(r"</?(?P<info>su[bp]|small|kbd|mark|em|strong|[bi])>")),
    ("hardbreak", "<", re.compile(r"<br ?/?>")),
    ("html", "<", re.compile(rf"<(?:{_HTML})(?=[\s>/])")),
    ("shortcode", "{", re.compile(r"\{\{<\s*(?P<info>[\w-]*).*?>\}\}")),
    ("attributes", "{", re.compile(rf"(?<=[)\]`]){BRACES}|(?=\{{#[a-z]+-){BRACES}")),
]
_SCRIPT = re.compile(r"\^(?!\[)(?:[^\s^\\`$\[\]]|\\.)+\^|(?<![~/])~(?:[^\s~\\`$\[\]]|\\.)+~(?!~)")
_BRACES = re.compile(BRACES)
_INTERRUPTS = {"alt": ["paragraph", "reference", "blockquote", "list"]}

_RULER = re.compile(r"\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?")
_BAR = re.compile(r"\\.|\|")
_BAR_OUTSIDE_SPANS = re.compile(rf"\\.|(`+).+?\1|{_FORMULA}|\|")
_OTHER_TABLES = {
    "grid": re.compile(r"\+(?:[-=:]{2,}\+)+\s*"),
    "simple": re.compile(r"-{3,}(?: +-{3,})+\s*"),
}


def _inline_rule(name: str, first: str, pattern: re.Pattern[str]) -> Callable[[StateInline, bool], bool]:
    def rule(state: StateInline, silent: bool) -> bool:
        found = state.src[state.pos] == first and pattern.match(state.src, state.pos, state.posMax)
        if not found or (silent and name == "citation"):  # a caption's brackets may hold a citation's
            return False
        if not silent:
            token, groups = state.push(name, "", 0), found.groupdict("")
            token.content, token.info = groups.get("content", found[0]), groups.get("info", "")
            token.markup = found[0]
        state.pos = found.end()
        return True

    return rule


def _enclose(state: StateInline, name: str, end: int, info: str = "") -> None:
    """Parses from after the current character up to `end`, between an opening and a closing token."""
    outer_end, state.pos, state.posMax = state.posMax, state.pos + 1, end
    state.push(f"{name}_open", name, 1).info = info
    state.md.inline.tokenize(state)
    state.push(f"{name}_close", name, -1)
    state.posMax = outer_end


def _script(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] in "^~" and _SCRIPT.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        _enclose(state, "sup" if found[0][0] == "^" else "sub", found.end() - 1)
    state.pos = found.end()
    return True


def _span(state: StateInline, silent: bool) -> bool:
    # Silently, its brackets count as any others: the label of a link around it may hold them.
    if silent or state.src[state.pos] != "[" or state.src.find("]{", state.pos, state.posMax) < 0:
        return False
    end = parseLinkLabel(state, state.pos)
    if end < 0 or not (braces := _BRACES.match(state.src, end + 1, state.posMax)):
        return False
    _enclose(state, "span", end, braces[0])
    state.pos = braces.end()
    return True


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _take(state: StateBlock, name: str, line: int, count: int, info: str = "") -> None:
    token = state.push(name, "", 0)
    token.info, token.map, state.line = info, [line, line + count], line + count


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """At its own limit markdown-it would skip the rest of the text without a word."""
    if too_deep := state.level > 2 * MOST_NESTING:  # a list and its item are two levels
        _take(state, "too_deep", line, end - line)
    return too_deep


def _display(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """As a block, a formula may have lines that start with + or −."""
    if _line(state, line).startswith("$$"):
        pattern, last = _DISPLAY, next((n for n in range(line, end) if state.isEmpty(n)), end)
    elif opening := re.match(rf"\\begin(\{{{ENVIRONMENTS}\}})", _line(state, line)):
        closing = next((n for n in range(line, end) if rf"\end{opening[1]}" in _line(state, n)), line)
        pattern, last = _ENVIRONMENT, min(closing + 2, end)
    else:
        return False
    text = state.getLines(line, last, state.blkIndent, False).lstrip()
    found = pattern.match(text)
    if not found or text[found.end() :].partition("\n")[0].strip():
        return False
    if not silent:
        _take(state, "display", line, found[0].count("\n") + 1, found["info"] or "")
        state.tokens[-1].content, state.tokens[-1].markup = found["content"], found[0]
    return True


def _div(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    found = _DIV.fullmatch(_line(state, line))
    if found and not silent:
        _take(state, "div" if found[1] else "div_end", line, 1, found[1])
    return bool(found)


def _cells(row: str, bars: re.Pattern[str]) -> list[str]:
    row = row.strip()
    cuts = [-1, *(found.start() for found in bars.finditer(row) if found[0] == "|"), len(row)]
    cells = [row[start + 1 : end] for start, end in pairwise(cuts)]
    first, last = (0 if cells[0] else 1), (len(cells) if cells[-1] else len(cells) - 1)
    return [cell.strip() for cell in cells[first:last]]


def _row(row: str, count: int) -> list[str]:
    """A bar within a formula or code parts no cells, unless they are prices and the row then lacks some."""
    cells = _cells(row, _BAR_OUTSIDE_SPANS)
    if len(cells) < count and len(every := _cells(row, _BAR)) == count:
        return every
    return cells


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The token holds the ruler's cells and every cell of every row: none is dropped here."""
    if line + 1 >= end or state.sCount[line + 1] < state.blkIndent or "|" not in _line(state, line):
        return False
    ruler = _line(state, line + 1).strip()
    if not _RULER.fullmatch(ruler) or ruler.startswith("- "):
        return False
    count = len(_cells(ruler, _BAR))
    if "|" not in ruler and len(_cells(_line(state, line), _BAR_OUTSIDE_SPANS)) != count:
        return False  # an underlined heading
    if silent:
        return True
    enders, last = state.md.block.ruler.getRules("blockquote"), line + 2
    while last < end and not state.isEmpty(last) and state.sCount[last] >= state.blkIndent:
        text = _line(state, last)
        is_caption = TABLE_CAPTION.match(text) and len(_row(text, count)) == 1
        if is_caption or any(ends(state, last, end, True) for ends in enders):
            break
        last += 1
    _take(state, "table", line, last - line)
    rows = {n: _row(_line(state, n), count) for n in (line, *range(line + 2, last))}
    state.tokens[-1].meta = {"ruler": _cells(ruler, _BAR), "rows": rows}
    return True


def _other_table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    kind = next((kind for kind, ruler in _OTHER_TABLES.items() if ruler.fullmatch(_line(state, line))), "")
    found = bool(kind) and line + 1 < end and not state.isEmpty(line + 1)
    if found and not silent:
        _take(state, "other_table", line, 1, kind)
    return found


def _attributes_at_end(state: StateCore) -> None:
    """Moves a heading's attributes to its opening token, before its text is parsed."""
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and (found := AT_END.search(inline.content)):
            opening.info, inline.content = found[0], inline.content[: found.start()].rstrip()


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "typographer": True, "maxNesting": 4 * MOST_NESTING})
    markdown.enable(["strikethrough", "smartquotes"])
    markdown.disable("code")  # indentation is for laying out Jinja; code goes in fences
    markdown.disable("text_join")  # so that an escaped hyphen stays one
    markdown.use(footnote_plugin, move_to_end=False, always_match_refs=True).use(deflist_plugin)
    for index, (name, first, pattern) in enumerate(_INLINE):
        markdown.inline.ruler.before("escape", f"{name}_{index}", _inline_rule(name, first, pattern))
    markdown.inline.ruler.before("escape", "script", _script)
    markdown.inline.ruler.before("link", "span", _span)
    blocks = markdown.block.ruler
    blocks.before("table", "too_deep", _too_deep)
    for rule in (_display, _div, _other_table):
        blocks.before("table", rule.__name__, rule, _INTERRUPTS)  # type: ignore[arg-type]
    blocks.before("table", "pipe_table", _table, {"alt": ["paragraph", "reference"]})
    markdown.core.ruler.after("block", "heading_attributes", _attributes_at_end)
    markdown.normalizeLink = lambda url: url  # type: ignore[method-assign]  # it may still hold slots
    return markdown
