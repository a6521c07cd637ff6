"""The Markdown parser: CommonMark, and Pandoc's spelling of formulas, labels, references and divs."""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.footnote import footnote_plugin

from optreport.typeset.jinja.marks import LATEX_COMMAND

_WORD = r"[\w\ue000\ue001]"  # a printed value may be part of a label
KEY = rf"{_WORD}+(?:[-:./+]{_WORD}+)*"
ATTRIBUTES = re.compile(r"\s*\{((?:\s*(?:[#.][^\s{}]+|-|\w+=[^\s{}]+))+)\s*\}\s*$")

_LATEX = r"(?:[^$\\]|\\.)"
_DISPLAY = re.compile(r"\$\$((?:(?!\$\$|\n[ \t]*\n).)+)\$\$(?:[ \t]*\n?[ \t]*\{#([^\s{}]+)\})?", re.S)
_DIV = re.compile(r":{3,}\s*(?:\{\s*[.#]?)?([\w-]*)\s*\}?\s*:*\s*")
_INLINE = {
    "display": ("$", _DISPLAY),
    "open_display": ("$", re.compile(r"(?<!\S)\$\$(?=\s|\\|\Z)")),
    # Pandoc's rule, which leaves "$5 and $6" alone; but what starts with a macro is no price.
    "math_inline": ("$", re.compile(rf"\$(\s*\\{_LATEX}+(?=\$)|(?!\s){_LATEX}+(?<!\s)(?=\$(?!\d)))\$", re.S)),
    "latex": ("\\", re.compile(LATEX_COMMAND)),
    "mention": ("@", re.compile(rf"(?<![\w\ue001])@({KEY})")),
    "citation": ("[", re.compile(rf"\[((?:[^\[\]]*[\s;])?-?@{KEY}[^\[\]]*)\](?![(\[])")),
    "tag": ("<", re.compile(r"</?(?:su[bp]|small|kbd|mark|em|strong|[bi])>|<br ?/?>")),
}
_INTERRUPTS = {"alt": ["paragraph", "reference", "blockquote", "list"]}


def _inline_rule(name: str) -> Callable[[StateInline, bool], bool]:
    first, pattern = _INLINE[name]

    def rule(state: StateInline, silent: bool) -> bool:
        found = state.src[state.pos] == first and pattern.match(state.src, state.pos, state.posMax)
        if not found or (silent and name == "citation"):  # a caption's brackets may hold a citation's
            return False
        if not silent:
            token = state.push(name, "", 0)
            token.content, token.markup = found[found.re.groups and 1], found[0]
            token.info = found[2] or "" if name == "display" else ""
        state.pos = found.end()
        return True

    return rule


def _display_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """As a block, a formula may have lines that start with + or −."""
    if not state.src.startswith("$$", state.bMarks[line] + state.tShift[line]):
        return False
    last = next((n for n in range(line, end) if state.isEmpty(n)), end)
    text = state.getLines(line, last, state.blkIndent, False).lstrip()
    found = _DISPLAY.match(text)
    if not found or text[found.end() :].partition("\n")[0].strip():
        return False
    if not silent:
        token = state.push("display", "", 0)
        token.content, token.info, token.markup = found[1], found[2] or "", found[0]
        state.line = line + found[0].count("\n") + 1
        token.map = [line, state.line]
    return True


def _div(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    found = _DIV.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if found and not silent:
        token = state.push("div" if found[1] else "div_end", "", 0)
        token.info, token.map, state.line = found[1], [line, line + 1], line + 1
    return bool(found)


def _heading_attributes(state: StateCore) -> None:
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type == "heading_open" and (found := ATTRIBUTES.search(inline.content)):
            opening.info, inline.content = found[1], inline.content[: found.start()]


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False, "typographer": True})
    markdown.enable(["table", "strikethrough", "smartquotes"])
    markdown.disable("code")  # indentation is for laying out Jinja; code goes in fences
    markdown.disable("text_join")  # so that an escaped hyphen stays one
    markdown.use(footnote_plugin, move_to_end=False, always_match_refs=True)
    for name in _INLINE:
        markdown.inline.ruler.before("escape", name, _inline_rule(name))
    markdown.block.ruler.before("table", "display", _display_block, _INTERRUPTS)  # type: ignore[arg-type]
    markdown.block.ruler.before("table", "div", _div, _INTERRUPTS)  # type: ignore[arg-type]
    markdown.core.ruler.after("block", "heading_attributes", _heading_attributes)
    markdown.normalizeLink = lambda url: url  # type: ignore[method-assign]  # it may still hold slots
    return markdown
