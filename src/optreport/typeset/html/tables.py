"""A table as HTML: whole on the screen, where it scrolls, and in print in pieces that fit the page."""

import re
from collections.abc import Callable, Sequence

from optreport.typeset import tree
from optreport.typeset.alignment import Padded, aligned
from optreport.typeset.fitting import BAR, Fitted, Measured
from optreport.typeset.html.text import attributes, classes, text_html
from optreport.typeset.values import Record

Write = Callable[[Sequence[tree.Inline]], str]


def table_html(table: tree.Table, fit: Fitted, screen: bool, write: Write) -> str:
    # In the order of reading, and once for all pieces, since a cell may hold a footnote.
    headers = [_header(one, write) for one in fit.columns]
    numbers = [aligned(column.texts)[0] if column.kind == "number" else None for column in table.columns]
    rows = []
    for line, marked in enumerate(table.marked):
        shown = [cell.row for column in table.columns if (cell := column.cells[line]).row is not None]
        source = _row_number(shown[0]) if shown else None
        cells = []
        for one, padded in zip(fit.columns, numbers, strict=True):
            cell = one.column.cells[line]
            content = _number(padded[line], marked or cell.bold) if padded else _content(one, line, write)
            own = _row_number(cell.row) if cell.row is not None else ""
            data = f' data-row="{own}"' if screen and table.computed and padded and own != source else ""
            style = attributes(
                class_=classes(_style(one, screen), cell.bold and "chosen"), style=_alignment(one)
            )
            cells.append(f"<td{style}{data}>{content}</td>")
        rows.append(
            (attributes(class_="chosen" if marked else "", data_row=source if screen else None), cells)
        )

    def piece(indices: list[int]) -> str:
        body = "".join(f"<tr{start}>{''.join(cells[i] for i in indices)}</tr>\n" for start, cells in rows)
        if not body and table.computed:
            body = f'<tr><td class="label" colspan="{max(1, len(indices))}">no rows</td></tr>'
        head = _head(fit, indices, headers, screen)
        style = classes(not table.computed and "written", fit.size)
        return f'<table class="{style}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'

    if screen:
        return f'<div class="frame">{piece(list(range(len(fit.columns))))}</div>'
    return "".join(map(piece, fit.pieces))


def _row_number(row: Record) -> int:
    return row.table_.numbers[row.index_]


def _style(one: Measured, screen: bool) -> str:
    if one.column.kind == "typed":
        return classes(one.numeric and not one.wraps and "whole", one.long_word and not screen and "anywhere")
    if one.wraps:
        return classes("text", one.long_word and "anywhere")
    return "" if one.numeric else "label"


def _alignment(one: Measured) -> str:
    return one.column.align and f"text-align:{one.column.align}"


def _header(one: Measured, write: Write) -> str:
    header = write(one.column.header)
    return f'<span class="anywhere">{header}</span>' if one.long_header_word else header


def _head(fit: Fitted, indices: list[int], headers: list[str], screen: bool) -> str:
    """Headers that must wrap do so evenly, and leave the table no wider than it need be."""
    columns = [fit.columns[index] for index in indices]
    wraps = not fit.fits([one.natural for one in columns]) and fit.fits([one.balanced for one in columns])
    cells = []
    for index, one in zip(indices, columns, strict=True):
        is_typed = one.column.kind == "typed"
        width = f"width:{one.balanced:.1f}em" if wraps and one.balanced < one.natural and not is_typed else ""
        key = one.column.key if screen and one.column.kind == "number" else ""
        start = attributes(
            class_="" if is_typed else _style(one, screen), style=width or _alignment(one), data_column=key
        )
        cells.append(f"<th{start}>{headers[index]}</th>")
    return "".join(cells)


def _content(one: Measured, line: int, write: Write) -> str:
    if one.column.kind != "bar":
        return write(one.column.cells[line].children)
    width = BAR * float(one.column.texts[line])
    return (
        f'<span class="{classes("bar", width < 0 and "negative")}" style="width:{abs(width):.2f}em"></span>'
    )


def _number(parts: list[Padded], bold: bool) -> str:
    html = ""
    for text, left, right in parts:
        shown = text_html(text)
        if bold:  # bold signs are wider, and would push the digits out of line
            shown = re.sub("\u00a0[±×]\u00a0", r'<span class="sign">\g<0></span>', shown)
        is_padded = max(left, right) >= 0.01
        html += f'<span style="padding:0 {right:.2f}em 0 {left:.2f}em">{shown}</span>' if is_padded else shown
    return html
