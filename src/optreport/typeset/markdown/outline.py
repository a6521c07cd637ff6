"""Numbers sections, floats, equations and theorems, and finds them by their labels."""

from collections import Counter
from string import ascii_uppercase

from optreport.errors import suggestion
from optreport.typeset.faults import Place
from optreport.typeset.tree import KINDS, UNLABELLED, Inline, Target


class Outline:
    def __init__(self) -> None:
        self.screen_only = False  # inside ::: html-only
        self._targets: dict[str, Target] = {}
        self._counts: Counter[str] = Counter()
        self._section: list[str] = []
        self._numbered = True

    def __contains__(self, key: str) -> bool:
        return key in self._targets

    def _register(self, target: Target, place: Place) -> Target:
        if target.key in self._targets:
            hint = '. Give one of them label="another"' if target.kind in ("tbl", "fig") else ""
            raise place.fault(f"two parts of the document are called @{target.key}{hint}")
        self._targets[target.key] = target
        return target

    def number(self, kind: str, key: str, place: Place, given: str = "") -> Target:
        """Gives the next number of a kind, unless the number is `given`, as a subfigure's is."""
        if not given:
            self._counts[kind] += 1
        key = key or f"{kind}-{len(self._targets) + 1}{UNLABELLED}"
        number = given or str(self._counts[kind])
        return self._register(Target(key, kind, KINDS[kind], number, self.screen_only), place)

    def heading(self, key: str, level: int, kind: str, title: list[Inline], place: Place) -> Target:
        if level == 1:
            self._numbered = kind in ("section", "appendix")
        number = ""
        if self._numbered and kind in ("section", "appendix") and level <= 3:
            if level == 1:
                self._counts[kind] += 1
                count = self._counts[kind]
                self._section = [str(count) if kind == "section" else ascii_uppercase[(count - 1) % 26]]
            elif self._section:
                *above, last = [*self._section, "0", "0"][:level]
                self._section = [*above, str(int(last) + 1)]
            number = ".".join(self._section)
        word = "Appendix" if number[:1].isalpha() else "Section"
        return self._register(Target(key, "sec", word, number, self.screen_only, title), place)

    def find(self, key: str, place: Place) -> Target:
        if key in self._targets:
            return self._targets[key]
        if (hyphenated := key.replace(":", "-", 1)) in self._targets:
            raise place.fault(f"write @{hyphenated} for @{key}")
        labels = [other for other in self._targets if not other.endswith(UNLABELLED)]
        same_kind = [other for other in labels if other[:3] == key[:3]] or labels
        hint = suggestion(f"@{key}", (f"@{other}" for other in same_kind))
        raise place.fault(f"nothing is labelled @{key}{hint}")
