"""Tables, figures and listings that float, as in LaTeX: text from after one fills the page that it missed.

CSS cannot ask for this, so it is the one place that reaches into WeasyPrint's layout.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

_LEAST_GAP = 0.1  # of the page's height: a smaller one is not worth laying out the page again
_GAP_FOR_SECTION = 0.17  # only for a larger one may the next section pass a float


def _classes(box: Any) -> list[str]:
    return box.element.get("class", "").split() if box.element is not None else []


def _is_float(box: Any) -> bool:
    return box.element_tag == "figure"


def _is_barrier(box: Any, gap: float) -> bool:
    return box.element_tag == "h2" and (gap < _GAP_FOR_SECTION or "section" not in _classes(box))


def _break(resume_at: Any) -> tuple[int, bool] | None:
    """The index in the body of the block that the next page starts with, and whether it starts inside it."""
    if not resume_at or not (inside := resume_at.get(0)) or len(inside) > 1:
        return None
    ((index, rest),) = inside.items()
    return index, rest is not None


def _gap(page: Any) -> float:
    html, *others = page.children
    last = html.children[0].children[-1]
    notes = sum(area.margin_height() for area in others if area.children)
    return 1 - (last.position_y + last.margin_height() + notes - page.content_box_y()) / page.height


def _passing(blocks: list[Any], gap: float) -> list[Any]:
    """What may pass the floats at the start of the blocks. Each kind of float keeps its order."""
    waiting: set[str] = set()
    passing: list[Any] = []
    for block in blocks:
        if _is_barrier(block, gap):
            break
        if _is_float(block) and (not passing or _kind(block) in waiting):
            waiting.add(_kind(block))
        else:
            passing.append(block)
    while passing and passing[-1].style["break_after"] == "avoid":  # a heading stays with its text
        passing.pop()
    return passing


def _kind(box: Any) -> str:
    return next(iter(_classes(box)), "")


def _remake_page(remake: Any, settled: set[int], index: int, context: Any, root: Any, html: Any) -> Any:
    notes = list(context.footnotes), list(context.reported_footnotes)
    page, resume_at = remake(index, context, root, html)
    body, found = root.children[0], _break(resume_at)
    again = index in settled  # for the page numbers in the contents
    settled.add(index)
    if again or not found or found[1] or not _is_float(body.children[found[0]]):
        return page, resume_at
    before, after = list(body.children[: found[0]]), list(body.children[found[0] :])

    def put_first(blocks: list[Any]) -> None:
        body.children = (*before, *blocks, *(block for block in after if block not in blocks))

    passing = _passing(after, _gap(page))
    if not passing or _gap(page) < _LEAST_GAP:
        return page, resume_at
    put_first(passing)
    context.footnotes, context.reported_footnotes = notes
    page, resume_at = remake(index, context, root, html)
    if (found := _break(resume_at)) and 0 <= (passed := sum(found) - len(before)) < len(passing):
        while found[1] and passed < len(passing) and passing[passed].style["break_before"] == "avoid":
            passed += 1  # a paragraph keeps its equation
        put_first(passing[:passed])
    return page, resume_at


@contextmanager
def floating() -> Iterator[None]:
    from weasyprint.layout import page

    remake = page.remake_page
    page.remake_page = partial(_remake_page, remake, set())
    try:
        yield
    finally:
        page.remake_page = remake
