"""Keeps Jinja away from what is not meant for it: LaTeX's definitions, shortcodes, and comments in code.

Each is rewritten, before Jinja reads the file, on the same lines.
"""

import re
from urllib.parse import quote

from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import PRIVATE, hidden_from_jinja
from optreport.typeset.preamble import DEFINITION, definition_end

_COMMENTS_BEFORE = r"(?:^[ \t]*%[^\n]*\n(?:[ \t]*\n)*){1,50}[ \t]*"
_SPECIAL = re.compile(
    r"<!--.*?-->"
    r"|(?P<shortcode>\{\{<\s*(?P<command>[\w-]*)\s*(?P<argument>[^\n]*?)\s*>\}\})"
    r"|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}"
    r"|(?P<include>\{%[-+]?\s*include\s+(?P<file>\"[^\"\n]+\.tex\"|'[^'\n]+\.tex')[\w\s]*[-+]?%\})"
    r"|\{\{.*?\}\}|\{%.*?%\}"
    r"|(?P<code>(?:^|(?<=%\}))(?:[ \t>]|[-+*:][ \t]|\d+[.)][ \t])*(?P<fence>`{3,}(?=[^`\n]*\n)|~{3,})"
    r".*?^[ \t>]*(?P=fence)[`~]*[ \t]*(?:$|(?=\{%))"
    r"|(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n[ \t]*\n).)+?(?<!`)(?P=ticks)(?!`))"
    rf"|(?P<disabled>^[ \t]*%[^\n]*?(?:{DEFINITION})[^\n]*)"
    rf"|(?:{_COMMENTS_BEFORE})?(?P<dollars>(?<![^\s])\$\$?\s*)?(?P<definition>{DEFINITION})"
    r"|\\input\{(?P<input>[^{}\n]+)\}"
    r"|\\.",
    re.S | re.M,
)
_IN_CODE = re.compile(r"\{\{<.*?>\}\}|\{\{.*?\}\}|\{%.*?%\}|<!--")
_NEXT_DEFINITION = re.compile(rf"(?:\s|%[^\n]*\n)*(?={DEFINITION})")
_REST = re.compile(r"[ \t]*(?:%[^\n]*)?")  # spaces, and a comment on the same line


def protected(source: str, top: Place) -> str:
    source = PRIVATE.sub("", source)
    pieces, position = [], 0
    while found := _SPECIAL.search(source, position):
        pieces.append(source[position : found.start()])
        text, position = _definitions(found, top) if found["definition"] else (_rewritten(found), found.end())
        pieces.append(text)
    return "".join(pieces) + source[position:]


def _rewritten(found: re.Match[str]) -> str:
    if found["command"] == "include":
        name = found["argument"].strip("\"'")
        return f"{{% include {name!r} %}}"
    if found["shortcode"]:
        return hidden_from_jinja(found[0])
    if found["code"]:
        return _IN_CODE.sub(lambda tag: hidden_from_jinja(tag[0]) if "<" in tag[0][:3] else tag[0], found[0])
    if found["disabled"]:
        return "<!-- -->"
    if name := found["input"]:
        name = repr(name if name.endswith(".tex") else f"{name}.tex")
        return f"{{% if not _macros_from({name}) %}}{{% include {name} %}}{{% endif %}}"
    if found["include"]:
        return f"{{% if not _macros_from({found['file']}) %}}{found[0]}{{% endif %}}"
    return found[0]


def _definitions(found: re.Match[str], top: Place) -> tuple[str, int]:
    """Turns a run of definitions into a call. Dollars that enclose nothing else go with them."""
    source, start = found.string, found.start("definition")
    place = top.below(source.count("\n", 0, start))
    end = definition_end(source, start, place)
    while following := _NEXT_DEFINITION.match(source, end):
        end = definition_end(source, following.end(), place.below(source.count("\n", start, following.end())))
    call = f'{{% do _define("{quote(source[start:end])}", {place.line})'
    kept = found["dollars"] or ""
    if kept and (closing := re.compile(r"\s*" + re.escape(kept.strip())).match(source, end)):
        kept, end = "", closing.end()
    if rest := _REST.match(source, end):
        end = rest.end()
    return kept + call + "\n" * (source.count("\n", found.start(), end) - kept.count("\n")) + " %}", end
