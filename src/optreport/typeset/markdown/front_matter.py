"""The YAML at the top of the main file. Its values may hold Jinja, with or without quotes."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches

import yaml

from optreport.errors import suggestion
from optreport.typeset.faults import Place
from optreport.typeset.jinja.marks import PRIVATE, SLOT, SLOT_END, SLOT_START
from optreport.typeset.jinja.prose import Prose

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(?!\s*\n)(.*?)(?:^(?:---|\.\.\.)[ \t]*(?:\n|\Z)|(\Z))", re.S | re.M)
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_SYNONYMS = {"author": "authors", "affiliation": "affiliations", "institute": "affiliations"}
# A near miss of one of these is a slip. Any other unknown key may be meant for Pandoc or Quarto.
_ESSENTIAL = (
    "title",
    "subtitle",
    "date",
    "abstract",
    "lang",
    "toc",
    "compact",
    "authors",
    "bibliography",
    "anonymous",
)
_KEYS = (*_ESSENTIAL, "affiliations", "nocite", "header-includes", "include-in-header", "latex")


@dataclass(frozen=True)
class Entry:
    text: str
    place: Place


@dataclass(frozen=True)
class Field:
    """A value of the front matter, which its reader takes as text, as a list or as a mapping."""

    name: str
    node: yaml.Node
    matter: "FrontMatter"

    @property
    def place(self) -> Place:
        return self.matter.start.below(self.node.start_mark.line)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def source(self) -> Entry:
        """Gives the text as it was typed."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.place.fault(
                f"{self.name} must be text. If it holds a colon or brackets, put it in quotes"
            )
        quote = {'"': '\\"', "'": "''"}.get(self.node.style or "", "")
        text = SLOT.sub(lambda tag: self.matter.tags[int(tag[1])].replace(quote, quote[-1:]), self.node.value)
        return Entry(text, self.place.below(1) if self.node.style in ("|", ">") else self.place)

    def markdown(self) -> Entry:
        source = self.source()
        return Entry(self.matter.prose.markdown(source.text, source.place).strip(), source.place)

    def plain(self) -> str:
        return self.matter.prose.slots.plain(self.markdown().text)

    def is_on(self) -> bool:
        if (word := self.plain().lower()) not in ("true", "yes", "false", "no", ""):
            raise self.place.fault(f"{self.name} must be true or false")
        return word in ("true", "yes")

    def items(self) -> list["Field"]:
        """A single value is a list of one."""
        nodes = self.node.value if isinstance(self.node, yaml.SequenceNode) else [self.node]
        return [Field(self.name, node, self.matter) for node in nodes]

    def mapping(self) -> dict[str, "Field"]:
        if not self.is_mapping:
            raise self.place.fault(f"{self.name} must be lines of “key: value”")
        fields: dict[str, Field] = {}
        for key, node in self.node.value:
            if (name := str(key.value)) in fields:
                raise Field(name, key, self.matter).place.fault(f"the key “{name}” is given twice")
            fields[name] = Field(name, node, self.matter)
        return fields


@dataclass
class FrontMatter:
    prose: Prose
    start: Place  # of the YAML
    body: Entry  # still Jinja
    fields: dict[str, Field] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)  # Jinja's, which are kept from the YAML parser

    def items(self, key: str) -> list[Field]:
        return self.fields[key].items() if key in self.fields else []

    def is_on(self, key: str) -> bool:
        return key in self.fields and self.fields[key].is_on()


def split(source: str, file: str, prose: Prose, warnings: list[str]) -> FrontMatter:
    source, top = PRIVATE.sub("", source), Place(file, 1)
    if not (block := _BLOCK.match(source)):
        return FrontMatter(prose, top, Entry(source, top))
    start = top.below(source.count("\n", 0, block.start(1)))
    if block[2] is not None:
        raise start.below(-1).fault("the front matter is not closed by a line of ---")
    matter = FrontMatter(prose, start, Entry(source[block.end() :], top.below(block[0].count("\n"))))
    if not (root := _composed(block[1], matter)):
        return matter
    whole = Field("the front matter", root, matter)
    for (name, value), (key_node, _) in zip(whole.mapping().items(), root.value, strict=True):
        key, place = _SYNONYMS.get(name, name), start.below(key_node.start_mark.line)
        if key in _KEYS:
            matter.fields[key] = value
        elif meant := get_close_matches(key.lower(), _ESSENTIAL, n=1, cutoff=0.75):
            raise place.fault(f"the front matter has no key “{key}”. Did you mean {meant[0]}?")
        else:
            hint = suggestion(key, _KEYS) if get_close_matches(key, _KEYS, cutoff=0.8) else ""
            warnings.append(place.warning(f"the key “{key}” of the front matter has no effect{hint}"))
    return matter


def _composed(source: str, matter: FrontMatter) -> yaml.Node | None:
    def hidden(tag: re.Match[str]) -> str:
        matter.tags.append(tag[0])
        return f"{SLOT_START}{len(matter.tags) - 1}{SLOT_END}"

    try:
        return yaml.compose(_TAG.sub(hidden, source), yaml.BaseLoader)
    except yaml.YAMLError as error:
        place = matter.start.below(getattr(getattr(error, "problem_mark", None), "line", 0))
        problem = getattr(error, "problem", "a character is not allowed")
        hint = "Put a value that holds a colon or a backslash, or starts with a symbol, in 'single quotes'"
        raise place.fault(f"the front matter is not YAML: {problem}.\n{hint}") from None
    except RecursionError:
        raise matter.start.fault("the front matter is nested too deeply") from None
