"""What a result inherits from the results that it was made from."""

from collections.abc import Iterable, Mapping

from optreport.typeset.manuscript import Source


def _ancestry(sources: Mapping[str, Source], names: Iterable[str]) -> list[Source]:
    """Lists the results themselves, then their inputs, and so on."""
    found = [name for name in dict.fromkeys(names) if name in sources]
    for name in found:  # the list grows as it is read
        found += [other for other in sources[name].inputs if other in sources and other not in found]
    return [sources[name] for name in found]


def notes(sources: Mapping[str, Source], *names: str) -> list[str]:
    return list(dict.fromkeys(note for source in _ancestry(sources, names) for note in source.notes))


def caveats(sources: Mapping[str, Source], *names: str) -> list[str]:
    return list(dict.fromkeys(caveat for source in _ancestry(sources, names) for caveat in source.caveats))
