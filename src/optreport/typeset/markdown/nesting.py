"""Nests markdown-it's flat list of block tokens, and the divs among them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from markdown_it.token import Token

from optreport.typeset.faults import Place
from optreport.typeset.limits import MOST_NESTING

TOO_DEEP = f"lists, quotations, divs and styles may lie {MOST_NESTING} deep in one another, and no deeper"
_LEVELS = ("bullet_list_open", "ordered_list_open", "blockquote_open", "dl_open", "div")


@dataclass
class Branch:
    token: Token
    children: list["Branch"] = field(default_factory=list)


def nested(tokens: list[Token], place: Callable[[Token, str], Place]) -> list[Branch]:
    stack = [Branch(Token("root", "", 0))]
    waiting: list[Token] = []  # a ::: that is indented like the list before it closes its div after that list
    for index, token in enumerate(tokens):
        if waiting and token.nesting >= 0 and token.type != "div_end":
            raise place(waiting[0], ":::").fault("this ::: closes no div")
        if token.type == "div_end":
            waiting.append(token)
        elif token.nesting < 0:
            _require_closed(stack.pop(), place)
        else:
            stack[-1].children.append(branch := Branch(token))
            if token.nesting > 0 or (token.type == "div" and not _stands_alone(tokens, index)):
                stack.append(branch)
            if token.type == "too_deep" or sum(one.token.type in _LEVELS for one in stack) > MOST_NESTING:
                raise place(token, "").fault(TOO_DEEP)
        while waiting and stack[-1].token.type == "div":
            waiting.pop(0)
            stack.pop()
    if waiting:
        raise place(waiting[0], ":::").fault("this ::: closes no div")
    _require_closed(stack[-1], place)
    return stack[0].children


def _stands_alone(tokens: list[Token], index: int) -> bool:
    """The place of the bibliography needs no closing line."""
    closed = index + 1 < len(tokens) and tokens[index + 1].type == "div_end"
    return tokens[index].info.strip("{#. }") == "refs" and not closed


def _require_closed(branch: Branch, place: Callable[[Token, str], Place]) -> None:
    if branch.token.type == "div":
        raise place(branch.token, ":::").fault(f"::: {branch.token.info} is never closed by a line of :::")


def images_of(branch: Branch) -> list[tuple[Token, str]]:
    """Gives each image with its attributes, if the branch is a paragraph that holds nothing else."""
    images: list[tuple[Token, str]] = []
    if branch.token.type != "paragraph_open":
        return images
    for token in branch.children[0].token.children or []:
        if token.type == "image":
            images.append((token, ""))
        elif images and token.type == "attributes":
            images[-1] = images[-1][0], token.content
        elif token.type != "softbreak" and not (token.type == "text" and not token.content.strip()):
            return []
    return images
