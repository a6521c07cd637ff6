"""Tables, figures and listings that float, as in LaTeX, so that one that misses its page leaves no gap there.

Text from after the float fills the gap. A float never leaves its section or follows its answer, so where such
text is lacking, it moves up past a paragraph or two instead. CSS cannot ask for this, so this module, and no
other, reaches into WeasyPrint's layout.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

Box = Any  # WeasyPrint's

# As shares of the page's height.
_LEAST_GAP = 0.1  # a smaller one is not worth laying out the page again
_GAP_FOR_RISING = 0.17  # only for a larger one does a float come before the text that it followed
_MOST_PARAGRAPHS = 3  # that it may pass on its way up


def _classes(box: Box) -> list[str]:
    return box.element.get("class", "").split() if box.element is not None else []


def _kind(box: Box) -> str:
    return next(iter(_classes(box)), "")


def _is_float(box: Box) -> bool:
    return box.element_tag == "figure"


def _is_barrier(box: Box) -> bool:
    return box.element_tag == "h2" or _kind(box) in ("answer", "page-break")


def _belong_together(first: Box, second: Box) -> bool:
    """Tells a heading and its text, and an equation and the paragraphs around it."""
    is_discussed = _kind(first) == "display" and second.element_tag == "p"
    return is_discussed or "avoid" in (first.style["break_after"], second.style["break_before"])


class _Page(NamedTuple):
    box: Box
    resume_at: Any  # where the next page starts, as nested indexes into the boxes

    @property
    def next_block(self) -> int | None:
        """The index in the body of the block that the next page starts with or continues."""
        inside = (self.resume_at or {}).get(0)
        return next(iter(inside)) if inside and len(inside) == 1 else None

    @property
    def splits_block(self) -> bool:
        return self.resume_at[0][self.next_block] is not None

    @property
    def blocks(self) -> Sequence[Box]:
        return self.box.children[0].children[0].children

    @property
    def gap(self) -> float:
        notes = sum(area.margin_height() for area in self.box.children[1:] if area.children)
        bottom = self.blocks[-1].position_y + self.blocks[-1].margin_height()
        return 1 - (bottom + notes - self.box.content_box_y()) / self.box.height


def _passing(blocks: Sequence[Box]) -> list[Box]:
    """Lists what may pass the floats at the start of the blocks. Each kind of float keeps its order."""
    waiting: set[str] = set()
    passing: list[Box] = []
    for block in blocks:
        if _is_barrier(block):
            break
        if _is_float(block) and (not passing or _kind(block) in waiting):
            waiting.add(_kind(block))
        else:
            passing.append(block)
    while passing and passing[-1].style["break_after"] == "avoid":  # a heading stays with its text
        passing.pop()
    return passing


def _fill_from_below(page: _Page, body: Box, lay_out: Callable[[], _Page]) -> _Page:
    before, after = body.children[: page.next_block], body.children[page.next_block :]

    def put_first(blocks: list[Box]) -> None:
        moved = set(blocks)
        body.children = (*before, *blocks, *(block for block in after if block not in moved))

    if not (passing := _passing(after)):
        return page
    put_first(passing)
    page = lay_out()
    if page.next_block is not None and (passed := page.next_block + page.splits_block - len(before)) >= 0:
        while 0 < passed < len(passing) and _belong_together(passing[passed - 1], passing[passed]):
            passed += 1
        put_first(passing[:passed])
    return page


def _rise(page: _Page, body: Box, lay_out: Callable[[], _Page]) -> _Page:
    blocks, at = tuple(body.children), page.next_block or 0
    places = []
    for place in range(at - 1, at - len(page.blocks), -1):  # the page's first block stays its first
        if blocks[place].element_tag != "p" and _kind(blocks[place]) != "display":
            break
        if not _belong_together(blocks[place - 1], blocks[place]):
            places.append(place)
    for place in places[:_MOST_PARAGRAPHS]:
        body.children = (*blocks[:place], blocks[at], *blocks[place:at], *blocks[at + 1 :])
        if ((risen := lay_out()).next_block or len(blocks)) > place:
            return risen
    body.children = blocks
    return lay_out() if places else page


def _place_floats(body: Box, lay_out: Callable[[], _Page]) -> _Page:
    def is_cut_short(page: _Page, least_gap: float) -> bool:
        if page.next_block is None or page.splits_block:
            return False
        return _is_float(body.children[page.next_block]) and page.gap >= least_gap

    page = lay_out()
    if is_cut_short(page, _LEAST_GAP):
        page = _fill_from_below(page, body, lay_out)
    if is_cut_short(page, _GAP_FOR_RISING):
        page = _rise(page, body, lay_out)
    return page


@contextmanager
def floating() -> Iterator[None]:
    """Makes figures float in the documents that WeasyPrint lays out meanwhile."""
    from weasyprint.layout import page as layout

    remake_page = layout.remake_page
    settled: set[int] = set()

    def remake_with_floats(index: int, context: Any, root: Box, html: Any) -> tuple[Box, Any]:
        if index in settled:  # it is laid out again for the page numbers in the contents
            return remake_page(index, context, root, html)
        settled.add(index)
        notes, reported_notes = list(context.footnotes), list(context.reported_footnotes)

        def lay_out() -> _Page:
            context.footnotes, context.reported_footnotes = list(notes), list(reported_notes)
            return _Page(*remake_page(index, context, root, html))

        return _place_floats(root.children[0], lay_out)

    layout.remake_page = remake_with_floats
    try:
        yield
    finally:
        layout.remake_page = remake_page
