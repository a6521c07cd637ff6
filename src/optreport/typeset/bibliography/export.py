"""A cited entry as BibTeX source that pdflatex and the standard styles take, whatever dialect it came in."""

import re

from optreport.typeset.bibliography.database import Entry
from optreport.typeset.bibliography.names import parse_names
from optreport.typeset.bibliography.style import GENRES, arxiv_number
from optreport.typeset.bibliography.text import Converter, address

_KINDS = (
    "article book booklet inbook incollection inproceedings manual mastersthesis misc phdthesis proceedings "
    "techreport unpublished"
)
_NEAREST_KINDS = {
    "collection": "book",
    "conference": "inproceedings",
    "mvbook": "book",
    "report": "techreport",
    "thesis": "phdthesis",
}
# The others, such as `file` and `annote`, are the author's own notes.
_FIELDS = (
    "author editor title booktitle journal series edition volume number chapter pages type school "
    "institution organization publisher howpublished address month year note key doi url isbn"
)
_FORMULA = r"\$(?:\\.|[^$\\])+\$|\\\(.*?\\\)"
_ARGUMENT = r"\s*\{(?:[^{}]|\{[^{}]*\})*\}"
_KEPT_AS_WRITTEN = re.compile(rf"({_FORMULA}|\\(?:url|ensuremath){_ARGUMENT}|\\href{_ARGUMENT}{_ARGUMENT})")


def _for_pdflatex(latex: str) -> str:
    def escaped(text: str) -> str:
        text = re.sub(r"(?<!\\)[&%#_$]", r"\\\g<0>", text).replace("^", r"\^{}").replace(r"\\^{}", r"\^")
        if text.isascii():
            return text
        from pylatexenc.latexencode import unicode_to_latex  # it takes long to load

        options = {"replacement_latex_protection": "braces-all", "unknown_char_warning": False}
        return unicode_to_latex(text, non_ascii_only=True, **options)

    parts = _KEPT_AS_WRITTEN.split(latex)
    parts[::2] = map(escaped, parts[::2])
    parts[1::2] = (f"{{{{{part}}}}}" for part in parts[1::2])  # so that no style lowers their capitals
    return re.sub(r"\\(?:La|Bib)?TeX\b", r"{{\g<0>}}", "".join(parts))


def as_bibtex(entry: Entry, converter: Converter) -> str:
    kind = entry.kind if entry.kind in _KINDS.split() else _NEAREST_KINDS.get(entry.kind, "misc")
    fields = dict(entry.fields)
    for role in fields.keys() & {"author", "editor"}:
        fields[role] = " and ".join(name.bibtex() for name in parse_names(fields[role], converter.plain))
    if "subtitle" in fields and "title" in fields:
        fields["title"] += f": {fields['subtitle']}"
    if "type" in fields:
        fields["type"] = GENRES.get(fields["type"], fields["type"])
    if kind.endswith("thesis") and "institution" in fields:
        fields.setdefault("school", fields.pop("institution"))
    if (number := arxiv_number(entry)) and number not in fields.get("journal", ""):
        fields["note"] = ". ".join(filter(None, [f"{{arXiv}}:{number}", fields.get("note")]))
    if not fields.keys() & {"author", "editor"}:
        fields.setdefault("key", fields.get("title", entry.key))
    lines = []
    for name in [name for name in _FIELDS.split() if name in fields]:
        value = address(fields[name]) if name in ("url", "doi") else _for_pdflatex(fields[name])
        lines.append(f"  {name} = {{{value}}},\n")
    return f"@{kind}{{{entry.key},\n{''.join(lines)}}}\n"
