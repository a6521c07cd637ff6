"""The LaTeX of a .bib file's fields as runs of styled text."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from optreport.errors import InputError

Style = Literal["plain", "italic", "bold", "code", "math"]

_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328\u0331"
_ACCENTS = dict(zip("`'^~=u.\"rHvdckb", _MARKS, strict=True))
_SYMBOLS = {
    **{name: name for name in ("LaTeX", "TeX", "BibTeX", *"&%$#_{}")},
    **{
        "ss": "ß",
        "o": "ø",
        "O": "Ø",
        "l": "ł",
        "L": "Ł",
        "aa": "å",
        "AA": "Å",
        "ae": "æ",
        "i": "ı",
        "j": "ȷ",
    },
    **dict.fromkeys((" ", ",", ";", "\\", "newblock"), " "),
    **dict.fromkeys(
        ("-", "/", "!", "@", "relax", "protect", "xspace", "mbox", "hbox", "text", "nolinkurl"), ""
    ),
}
# A command styles its argument, and a switch the rest of its group. None leaves the style as it is.
_COMMANDS: dict[str, Style | None] = {
    **dict.fromkeys(("emph", "textit", "textsl", "mkbibemph"), "italic"),
    **dict.fromkeys(("textsc", "textsf", "textrm", "textup", "textnormal", "NoCaseChange"), None),
    "textbf": "bold",
    "texttt": "code",
}
_SWITCHES: dict[str, Style | None] = {
    **dict.fromkeys(("em", "it", "itshape", "sl"), "italic"),
    **dict.fromkeys(("bf", "bfseries"), "bold"),
    **dict.fromkeys(("tt", "ttfamily"), "code"),
    **dict.fromkeys(("sc", "scshape", "sf", "rm", "normalfont", "small"), None),
}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘", "~": "\u00a0"}
_TOKEN = re.compile(
    r"\\(?P<command>[a-zA-Z]+\s*|.)|\$(?P<math>(?:\\.|[^$\\])+)\$|(?P<group>\{)"
    r"|(?P<address>https?://[^\s{}]+)|---|--|``|''|.",
    re.S,
)
_DEFINITION = re.compile(
    r"\\(?:(?:new|renew|provide)command\*?|def)\s*\{?\\([a-zA-Z]+)\}?\s*(\[\d\]|(?:#\d)*)"
)
_DEEPEST = 30
_LONGEST = 10_000
_MOST_MACROS = 1000  # in one entry


@dataclass(frozen=True)
class Run:
    """A stretch of text in one style. That of the style "math" is TeX."""

    text: str
    style: Style = "plain"
    link: str = ""


def plain(runs: Iterable[Run]) -> str:
    return "".join(re.sub(r"[\\{}]", "", run.text) if run.style == "math" else run.text for run in runs)


def joined(runs: Iterable[Run]) -> list[Run]:
    """Merges neighbours of one style."""
    groups = groupby((run for run in runs if run.text), lambda run: (run.style, run.link))
    return [Run("".join(run.text for run in group), *looks) for looks, group in groups]


def address(latex: str) -> str:
    return re.sub(r"\\url|[\\{}]", "", latex).strip()


def link(text: str, target: str) -> Run:
    return Run(text, link=target if target.startswith(("http://", "https://")) else "")


def _argument(latex: str) -> tuple[str, str]:
    """Splits off the first group, command or character."""
    latex = latex.lstrip()
    if not latex.startswith("{"):
        first = re.match(r"\\[a-zA-Z]+\s*|.?", latex)
        return (first[0], latex[first.end() :]) if first else ("", "")
    depth = 0
    for found in re.finditer(r"\\.|[{}]", latex):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if not depth:
            return latex[1 : found.start()], latex[found.end() :]
    return latex[1:], ""


class Converter:
    """Converts the fields of one entry. It knows the macros of a @preamble, and notes unknown ones."""

    def __init__(self, preamble: str) -> None:
        self.unknown: dict[str, str] = {}  # each with the text that stands for it
        self._expansions = 0
        self._macros = {
            found[1]: (int(re.sub(r"\D", "", found[2])[-1:] or 0), _argument(preamble[found.end() :])[0])
            for found in _DEFINITION.finditer(preamble)
        }

    def plain(self, latex: str) -> str:
        return plain(self.runs(latex)).strip()

    def runs(self, latex: str, style: Style = "plain", depth: int = 0) -> list[Run]:
        if depth > _DEEPEST or self._expansions > _MOST_MACROS:
            raise InputError("its braces or macros are nested too deeply")
        if len(latex) > _LONGEST:
            raise InputError(f"a field has more than {_LONGEST:,} characters")
        runs: list[Run] = []
        while token := _TOKEN.match(latex):
            latex = latex[token.end() :]
            name = (token["command"] or "").strip() or token["command"]
            if token["group"]:
                inside, latex = _argument("{" + latex)
                runs += self.runs(inside, style, depth + 1)
            elif token["math"]:
                runs.append(Run(token["math"], "math"))
            elif token["address"]:
                runs.append(link(address(token[0]), address(token[0]).rstrip(".,;")))
            elif name in _SWITCHES:
                style = _SWITCHES[name] or style
            elif name:
                made, latex = self._command(name, latex, style, depth + 1)
                is_word = name in self.unknown and token[0].endswith(" ") and not latex.startswith("{")
                runs += [*made, Run(" " if is_word else "", style)]
            elif token[0] != "}":
                runs.append(Run(_LIGATURES.get(token[0], token[0]), style))
        return joined(runs)

    def _command(self, name: str, latex: str, style: Style, depth: int) -> tuple[list[Run], str]:
        """Gives what a command prints, and the LaTeX that is left after its arguments."""
        argument, rest = _argument(latex)
        if name in self._macros:
            count, body = self._macros[name]
            self._expansions += 1
            for number in range(1, count + 1):
                argument, latex = _argument(latex)
                body = body.replace(f"#{number}", argument)
            return self.runs(body, style, depth), latex
        if name in _ACCENTS:
            letters = plain(self.runs(argument, style, depth)).replace("ı", "i").replace("ȷ", "j")
            accented = letters[0] + _ACCENTS[name] + letters[1:] if letters else name
            return [Run(unicodedata.normalize("NFC", accented), style)], rest
        if name in _COMMANDS:
            return self.runs(argument, _COMMANDS[name] or style, depth), rest
        if name in _SYMBOLS:
            return [Run(_SYMBOLS[name], style)], latex
        match name:
            case "url" | "path":
                return [link(address(argument), address(argument))], rest
            case "href":
                words, rest = _argument(rest)
                target = link("", address(argument)).link
                return [replace(run, link=target) for run in self.runs(words, style, depth)], rest
            case "ensuremath":
                return [Run(argument, "math")], rest
            case "textsuperscript" | "textsubscript":
                return [Run(rf"\{name}{{{argument}}}", "math")], rest
            case "(":
                formula, _, rest = latex.partition(r"\)")
                return [Run(formula, "math")], rest
        return [Run(self._symbol(name, has_argument=bool(argument) and latex.startswith("{")), style)], latex

    def _symbol(self, name: str, has_argument: bool) -> str:
        from pylatexenc.latex2text import get_default_latex_context_db  # it takes long to load

        known = get_default_latex_context_db().get_macro_spec(name)
        symbol = known.simplify_repl if known else None
        if isinstance(symbol, str) and symbol and not re.search("[%<]", symbol):
            return symbol
        return self.unknown.setdefault(name, "" if has_argument else name)
