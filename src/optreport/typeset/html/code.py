"""Highlighted code as HTML."""

from functools import lru_cache
from html import escape
from itertools import groupby

_COLUMNS = 96


def code_html(code: str, language: str) -> str:
    """Type a little smaller keeps lines of up to 110 characters whole on the page."""
    wide = max(map(len, code.split("\n"))) > _COLUMNS
    return ('<pre class="wide">' if wide else "<pre>") + _highlighted(code, language) + "</pre>"


@lru_cache(maxsize=256)
def _highlighted(code: str, language: str) -> str:
    """Only keywords, strings, comments and numbers get an element: each costs time in the layout."""
    from pygments.lexers import LEXERS, get_lexer_by_name
    from pygments.token import Comment, Keyword, Number, Operator, String

    if not any(language in entry[2] for entry in LEXERS.values()):
        return escape(code, quote=False)
    kinds = {Keyword: "k", Operator.Word: "k", String: "s", Comment: "s", Number: "n"}
    tokens = get_lexer_by_name(language, stripnl=False, ensurenl=False).get_tokens(code)
    runs = groupby(tokens, lambda token: next((name for kind, name in kinds.items() if token[0] in kind), ""))
    texts = ((name, escape("".join(text for _, text in run), quote=False)) for name, run in runs)
    return "".join(f'<span class="{name}">{text}</span>' if name else text for name, text in texts)
