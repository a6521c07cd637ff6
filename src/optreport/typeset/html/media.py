"""One string of HTML serves the screen and the page, with marks around what only one of them shows."""

import re
from collections.abc import Callable
from html import escape, unescape

from optreport.typeset.formats import LOWERED, POWER, RAISED

SCREEN, PRINT, END = "\ue005", "\ue006", "\ue007"
_EDGE = re.compile(f"([{SCREEN}{PRINT}{END}])")
_LATER = re.compile("\ue00a(\\d+)\ue00b")


def on_screen(html: str) -> str:
    return SCREEN + html + END


def in_print(html: str) -> str:
    return PRINT + html + END


def for_medium(html: str, medium: str) -> str:
    kept, inside = [], [True]
    for part in _EDGE.split(html):
        if part in (SCREEN, PRINT):
            inside.append(inside[-1] and part == medium)
        elif part == END:
            inside.pop()
        elif inside[-1]:
            kept.append(part)
    return "".join(kept)


def text_html(text: str) -> str:
    return POWER.sub(lambda power: f"<sup>{power[0].translate(LOWERED)}</sup>", escape(text, quote=False))


def plain_text(html: str) -> str:
    html = re.sub(r'<span class="note">.*?</span><!--note-->', "", for_medium(html, PRINT), flags=re.S)
    html = re.sub(r"<sup>([−\d]+)</sup>", lambda n: n[1].replace("−", "-").translate(RAISED), html)
    html = re.sub(r'<img[^>]* alt="([^"]*)"[^>]*>', r"\1", html)
    html = re.sub(r"<(?:br|/p|/li|/t[dh])\b[^>]*>", " ", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


class Later:
    """HTML that can be written only once the whole document is known, such as a forward reference."""

    def __init__(self) -> None:
        self._writers: list[Callable[[], str]] = []
        self._checks: list[Callable[[], object]] = []

    def __call__(self, write: Callable[[], str]) -> str:
        self._writers.append(write)
        return f"\ue00a{len(self._writers) - 1}\ue00b"

    def check(self, test: Callable[[], object]) -> None:
        self._checks.append(test)

    def run_checks(self) -> None:
        for test in self._checks:
            test()

    def resolve(self, html: str) -> str:
        return _LATER.sub(lambda found: self.resolve(self._writers[int(found[1])]()), html)
