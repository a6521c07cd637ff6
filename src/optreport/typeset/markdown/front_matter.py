"""The YAML at the top of the main file. Its values may hold Jinja, with or without quotes."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

import yaml

from optreport.typeset.faults import Place
from optreport.typeset.jinja.prose import Prose

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(?!\s*\n)(.*?)(?:^(?:---|\.\.\.)[ \t]*(?:\n|\Z)|(\Z))", re.S | re.M)
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_ONE = ("title", "subtitle", "date", "abstract", "lang", "toc", "compact")
_MANY = ("authors", "bibliography")


@dataclass(frozen=True)
class Entry:
    markdown: str
    place: Place


@dataclass
class FrontMatter:
    body: Entry  # still Jinja
    one: dict[str, Entry] = field(default_factory=dict)
    many: dict[str, list[Entry]] = field(default_factory=dict)


def split(source: str, file: str, prose: Prose) -> FrontMatter:
    block = _BLOCK.match(source)
    if not block:
        return FrontMatter(Entry(source, Place(file, 1)))
    first = source.count("\n", 0, block.start(1)) + 1
    if block[2] is not None:
        raise Place(file, first - 1).fault("the front matter is not closed by a line of ---")
    tags: list[str] = []

    def hidden(tag: re.Match[str]) -> str:
        tags.append(tag[0])
        return f"\ue000{len(tags) - 1}\ue001"

    def place(node: yaml.Node) -> Place:
        return Place(file, first + node.start_mark.line)

    def entry(key: str, node: yaml.Node) -> Entry:
        if key == "authors" and isinstance(node, yaml.MappingNode):
            parts = [entry(key, v).markdown for k, v in node.value if k.value in ("name", "affiliation")]
            return Entry(", ".join(parts), place(node))
        if not isinstance(node, yaml.ScalarNode):
            raise place(node).fault(f"{key} must be text. If it holds a colon or brackets, put it in quotes")
        quote = {'"': '\\"', "'": "''"}.get(node.style or "", "")
        text = re.sub("\ue000(\\d+)\ue001", lambda n: tags[int(n[1])].replace(quote, quote[-1:]), node.value)
        start = Place(file, place(node).line + (node.style in ("|", ">")))
        return Entry(prose.markdown(text, start).strip(), start)

    try:
        root = yaml.compose(_TAG.sub(hidden, block[1]), yaml.BaseLoader)
    except yaml.YAMLError as error:
        line = first + getattr(getattr(error, "problem_mark", None), "line", 0)
        problem = getattr(error, "problem", "a character is not allowed")
        hint = "Put a value that holds a colon or a backslash, or starts with a symbol, in 'single quotes'"
        raise Place(file, line).fault(f"the front matter is not YAML: {problem}.\n{hint}") from None
    if root and not isinstance(root, yaml.MappingNode):
        raise place(root).fault("the front matter must be lines of “key: value”")
    matter = FrontMatter(Entry(source[block.end() :], Place(file, source.count("\n", 0, block.end()) + 1)))
    for name, node in root.value if root else ():
        key = "authors" if name.value == "author" else str(name.value)
        if key in _ONE:
            matter.one[key] = entry(key, node)
        elif key in _MANY:
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            matter.many[key] = [found for item in items if (found := entry(key, item)).markdown]
        elif meant := get_close_matches(key.lower(), _ONE + _MANY, n=1, cutoff=0.75):  # others are Pandoc's
            raise place(name).fault(f"the front matter has no key “{key}”. Did you mean {meant[0]}?")
    return matter
