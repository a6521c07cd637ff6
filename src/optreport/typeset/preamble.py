"""The LaTeX that an author writes outside formulas: definitions of macros, and what stands beside them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from optreport.typeset.faults import Place
from optreport.typeset.reading import Reader, shown

_NAME = r"\\(?:[a-zA-Z@]+|[^a-zA-Z\s])"
# What each command takes before its groups in braces, and how many groups follow.
_NAMED = rf"\*?\s*(?:\{{\s*{_NAME}\s*\}}|{_NAME})"
_OPTIONS = r"(?:\s*\[[^\]]*\])*"
_FORMS = {
    rf"\\(?:(?:new|renew|provide)command|DeclareRobustCommand){_NAMED}{_OPTIONS}": 1,
    rf"\\DeclareMathOperator{_NAMED}": 1,
    rf"\\DeclarePairedDelimiter{_NAMED}": 2,
    rf"\\(?:re)?newenvironment\*?\s*\{{\w+\*?\}}{_OPTIONS}": 2,
    rf"\\def\s*{_NAME}[^{{}}\n]*(?=\{{)": 1,
    rf"\\let\s*{_NAME}\s*=?\s*{_NAME}": 0,
}
DEFINITION = "|".join(_FORMS)
_TOKEN = re.compile(rf"{_NAME}|%[^\n]*|\S")
_STATEMENT = re.compile(
    rf"(?P<definition>{DEFINITION})"
    r"|\\(?:input|include)\s*\{(?P<input>[^{}]+)\}"
    r"|\{%-?\s*include\s+(?P<quote>[\"'])(?P<included>.+?)(?P=quote)\s*-?%\}"
    r"|\\(?:usepackage|RequirePackage)(?:\[[^\]]*\])?\s*\{[^{}]*\}|\\make(?:atletter|atother)"
    r"|(?P<comment>%[^\n]*)"
    rf"|(?P<other>{_NAME}|[^\s\\%{{]+|\{{)"
)


def group_end(source: str, start: int) -> int | None:
    """Finds the end of the next argument: a group in braces, or one token."""
    depth = 0
    for token in _TOKEN.finditer(source, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth <= 0 and not token[0].startswith("%"):
            return token.end() if depth == 0 else None
    return None


def definition_end(source: str, start: int, place: Place) -> int:
    """Finds the end of the definition at `start`, which `place` names."""
    head, groups = next(
        (found, groups) for form, groups in _FORMS.items() if (found := re.compile(form).match(source, start))
    )
    end = head.end()
    for _ in range(groups):
        if (after := group_end(source, end)) is None:
            raise place.fault(f"the braces of {' '.join(head[0].split())} do not match")
        end = after
    return end


def has_definitions(source: str) -> bool:
    return any(found["definition"] for found in _STATEMENT.finditer(source))


@dataclass
class Preamble:
    reader: Reader
    warnings: list[str]
    definitions: list[tuple[str, Place]] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)  # all that was read, for the LaTeX export
    _files: set[Path] = field(default_factory=set)

    @property
    def macros(self) -> set[str]:
        return {re.findall(_NAME, source)[1] for source, _ in self.definitions if source.count("\\") > 1}

    def read(self, source: str, start: Place) -> None:
        """Takes the definitions from a stretch of LaTeX, and from the files that it names."""
        copied, others = 0, []
        for found, end, place in _statements(source, start):
            if found["definition"]:
                if (source[found.start() : end], place) in self.definitions:
                    return  # its file is imported twice, or it stands in a loop
                self._define(source[found.start() : end], place)
            elif name := found["input"] or found["included"]:
                self._keep(source[copied : found.start()])
                self.read_file(name, place)
                copied = end
            elif found["other"]:
                others.append((found[0], place))
        self._keep(source[copied:])
        if others:
            first, place = others[0]
            cause = f"{first} has no effect on the HTML and the PDF, which take only macros from LaTeX"
            self.warnings.append(place.warning(f"{cause}. Move it to the venue's preamble under `latex`"))

    def read_file(self, name: str, place: Place) -> None:
        path = self.reader.path(name if Path(name).suffix else f"{name}.tex")
        if path not in self._files:
            self._files.add(path)
            self.read(self.reader.text(path, named_at=place), Place(shown(path), 1))

    def _keep(self, source: str) -> None:
        # Comments stay out, since what is sent to a venue or to arXiv is public.
        source = re.sub(r"(?m)^[ \t]*%.*\n?|(\\.)|(%).*", lambda found: found[1] or found[2] or "", source)
        if source.strip():
            self.pieces.append(source.strip())

    def _define(self, source: str, place: Place) -> None:
        if re.search(r"\{\{ [^\\{}#]+ \}\}", source):
            cause = "a macro's definition is LaTeX, so {{ … }} prints no result there"
            self.warnings.append(place.warning(f"{cause}. Print it in the formula itself"))
        self.definitions.append((source, place))


def _statements(source: str, start: Place) -> Iterator[tuple[re.Match[str], int, Place]]:
    position, place = 0, start
    while found := _STATEMENT.search(source, position):
        place = place.below(source.count("\n", position, found.start()))
        position = definition_end(source, found.start(), place) if found["definition"] else found.end()
        yield found, position, place
        place = place.below(source.count("\n", found.start(), position))
