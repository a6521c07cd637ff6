"""People's names in a .bib file, in BibTeX's three forms and in biblatex's."""

import re
from collections.abc import Callable
from typing import NamedTuple


class Name(NamedTuple):
    """Each part is LaTeX."""

    family: str  # with its "van der"
    given: str = ""
    suffix: str = ""  # such as "Jr."

    def bibtex(self) -> str:
        parts = (self.family, self.suffix, self.given) if self.suffix else filter(None, self[:2])
        return ", ".join(parts)


def _split(latex: str, separator: str) -> list[str]:
    """Splits where the separator stands outside braces."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(rf"\\[^a-zA-Z]|[{{}}]|({separator})", latex):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[1] and depth == 0:
            parts.append(latex[start : found.start()])
            start = found.end()
    return [part.strip() for part in (*parts, latex[start:])]


def _name(latex: str, plain: Callable[[str], str]) -> Name:
    parts = [part for part in _split(latex, ",") if part]
    if all(re.match(r"[a-z-]+\s*=", part) for part in parts):
        named = {key.strip(): value.strip() for key, _, value in (part.partition("=") for part in parts)}
        family = f"{named.get('prefix', '')} {named.get('family', '')}".strip()
        return Name(family, named.get("given", ""), named.get("suffix", ""))
    if len(parts) > 3:
        return Name(f"{{{latex}}}")  # a list with commas where BibTeX wants "and" is kept whole
    if len(parts) > 1:
        return Name(parts[0], parts[-1], parts[1] if len(parts) == 3 else "")
    words = _split(parts[0], r"(?<!\\[a-zA-Z])\s+|~")
    suffix = words.pop() if len(words) > 2 and words[-1] in ("Jr.", "Jr", "Sr.", "II", "III") else ""
    first = next((index for index, word in enumerate(words) if plain(word)[:1].islower()), len(words) - 1)
    return Name(" ".join(words[first:]), " ".join(words[:first]), suffix)


def parse_names(field: str, plain: Callable[[str], str]) -> list[Name]:
    """Reads an author or editor field. `plain` turns LaTeX into text, by which a "van" is told."""
    return [_name(latex, plain) for latex in _split(field, r"\s(?i:and)(?=\s)") if latex.strip(", ")]


def initials(given: str) -> str:
    """Shortens "Jean-Paul Marie" to "J.-P. M.", and "JM" to "J. M."."""
    spaced = re.sub(r"\b[A-Z]{2,3}\b", lambda letters: " ".join(letters[0]), given.replace("\u00a0", " "))
    shortened = re.sub(r"(\w)[^\s.-]*\.?", r"\1.", spaced)
    return re.sub(r"\.(?=\w)", ". ", shortened)
