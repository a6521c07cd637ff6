"""What follows an @: a reference to a part of the document, or a citation."""

import re
from collections.abc import Callable

from optreport.typeset.document import Document
from optreport.typeset.faults import Place
from optreport.typeset.markdown.outline import KINDS
from optreport.typeset.markdown.syntax import KEY

_CITED = re.compile(rf"(.*?)(-?)@({KEY})(.*)", re.S)
_NARRATIVE, _BRACKETED, _BARE = "{} ({})", "{}, {}", "{1}"


def _is_label(document: Document, key: str) -> bool:
    return key.partition("-")[0].lower() in KINDS and key not in document.bibliography.entries


def mention(document: Document, marked: str, place: Place, form: str = _NARRATIVE) -> str:
    key = document.slots.plain(marked)
    if _is_label(document, key):
        key = key[0].lower() + key[1:]  # Quarto's @Fig-x
        return document.later(lambda: document.outline.link(key, place, bare=form == _BARE))
    if ":" in key and key.partition(":")[0] in KINDS and key not in document.bibliography.entries:
        raise place.fault(f"write @{key.replace(':', '-', 1)} for @{key}")
    document.bibliography.cite(key, place)
    return document.later(lambda: document.bibliography.link(key, form))


def bracketed(
    document: Document, content: str, place: Callable[[str], Place], inline: Callable[[str], str]
) -> str:
    """As in [see @a, p. 3; @b]. `place` finds where something was written, and `inline` writes Markdown."""
    parts, works = [], False
    for item in map(str.strip, content.split(";")):
        if not (found := _CITED.fullmatch(item)):
            parts.append(inline(item))
            continue
        before, bare, key, after = found.groups()
        link = mention(document, key, place("@" + key), _BARE if bare else _BRACKETED)
        parts.append(inline(before) + link + inline(after))
        works |= not _is_label(document, document.slots.plain(key))
    return f"({'; '.join(parts)})" if works else ", ".join(parts)
