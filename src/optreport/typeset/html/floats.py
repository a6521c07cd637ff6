"""The HTML of numbered tables, figures and listings."""

from html import escape

from optreport.typeset.document import Document
from optreport.typeset.faults import Place
from optreport.typeset.html.media import in_print, on_screen, plain_text
from optreport.typeset.html.table_layout import Grid
from optreport.typeset.images import figure_address
from optreport.typeset.jinja.calls import Block, FigureBlock, ListingBlock, TableBlock
from optreport.typeset.jinja.listings import code_html
from optreport.typeset.markdown.inlines import Inlines

LONG = 14  # rows: a longer table may break across pages
_CLASSES = {"tbl": "table", "fig": "picture", "lst": "listing"}


def description(document: Document, caption: str) -> str:
    return document.later(lambda: escape(plain_text(document.later.resolve(caption))))


def numbered(
    document: Document, kind: str, key: str, place: Place, caption: str, content: str, style: str = ""
) -> str:
    key = key or f"{kind}-{len(document.captions) + 1}-unlabelled"
    document.captions[key] = caption
    caption = f"<figcaption><b>{document.outline.number(kind, key, place)}.</b> {caption}</figcaption>"
    false = " false" * (not all(claim.finding for claim in document.open_claims))
    inside = content + caption if kind == "fig" else caption + content
    return f'<figure class="{_CLASSES[kind]} {style}{false}" id="{escape(key)}">{inside}</figure>\n'


def block_html(document: Document, block: Block) -> str:
    def inline(markdown: str) -> str:
        return Inlines(document, markdown, block.place).whole()

    caption, style = inline(block.caption), ""
    if isinstance(block, TableBlock):
        headers = document.headers[block.label] = list(map(inline, block.headers))
        grid = Grid(block, headers, inline)
        content, style = (
            on_screen(grid.for_screen()) + in_print(grid.for_print()),
            "long" * grid.is_long(LONG),
        )
    elif isinstance(block, FigureBlock):
        address = figure_address(block.path.read_text(encoding="utf-8"))
        content = f'<img src="{address}" alt="{escape(block.description) or description(document, caption)}">'
    else:
        assert isinstance(block, ListingBlock)
        caption += f" From <code>{escape(block.name)}</code>."
        content = code_html(block.code, "python")
        style = "long" * (block.code.count("\n") > LONG)
    html = numbered(document, block.label[:3], block.label, block.place, caption, content, style)
    document.blocks.append((document.outline.name(block.label), block))
    return html
