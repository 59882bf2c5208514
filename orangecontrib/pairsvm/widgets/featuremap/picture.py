"""The map and a pair's panel as a scene, for Save Image and reports."""

from collections.abc import Sequence
from functools import partial
from html import escape
from itertools import accumulate

from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...explain.pairs import model_text
from ...explain.pairs.pair import PairView
from ...explain.pairs.summary import Summary
from ..common.export import Paper
from ..common.painted import Painted
from ..common.style import Style, legend
from .detail import detail_of
from .sheet import Sheet
from .style import MapStyle

ROOM = QSize(1100, 900)
MOST_ROWS = 500  # no page holds more, and they would take minutes
GAP = 16
UNWRAPPED = -1  # as a text's width
# In lines of text.
TEXT_WIDTH, PLOT_SIZE, CURVE_HEIGHT = 31, 28, 10


def scene_of(
    summary: Summary, style: Style, sheet: Sheet | None, pairs: Sequence[PairView], most_rows: int
) -> Paper:
    """The sheet, if there is one, then a panel for each of `pairs`, then where scores come from."""
    scene, top = Paper(), 0
    if sheet:
        top = _add_sheet(scene, sheet, most_rows) + GAP
    for pair in pairs:
        top = _add_pair(scene, MapStyle(style, summary), pair, top) + GAP
    source = (
        f'<span style="color: {style.faint.name()}">{escape(model_text.source(summary))}</span>'
    )
    _add_text(scene, style, source, top - GAP, round(scene.itemsBoundingRect().width()))
    return scene


def _add_text(scene: Paper, style: Style, html: str, top: int, width: int) -> QRect:
    item = scene.addText("", style.font)
    item.setDefaultTextColor(style.ink)
    item.setHtml(html)
    item.setTextWidth(width)
    item.setY(top)
    return item.sceneBoundingRect().toAlignedRect()


def _add_sheet(scene: Paper, sheet: Sheet, most_rows: int) -> int:
    """Returns its bottom."""
    style, rows = sheet.style, min(sheet.row_count, most_rows)
    width = sheet.header.width() + sum(sheet.column_widths)
    text_width = max(width, (TEXT_WIDTH + PLOT_SIZE) * style.line_height)
    top = _add_text(scene, style, escape(model_text.how_few(sheet.summary)), 0, text_width).bottom()
    rect = QRect(0, top, width, sheet.header.height() + rows * sheet.row_height)
    scene.addItem(Painted(rect, partial(_paint_sheet, sheet, rows)))
    entries = [*sheet.legend, *sheet.left_out()]
    if rows < sheet.row_count:
        entries.append(f"The first {rows:,} of {sheet.row_count:,} rows are shown.")
    return _add_text(scene, style, legend(entries), rect.bottom() + GAP // 2, text_width).bottom()


def _paint_sheet(sheet: Sheet, rows: int, painter: QPainter, rect: QRect) -> None:
    header, height = sheet.header, sheet.row_height
    lefts = accumulate(sheet.column_widths, initial=header.width())
    columns = list(enumerate(zip(lefts, sheet.column_widths, strict=False)))
    sheet.paint_corner(painter, QRect(rect.topLeft(), header))
    for column, (left, width) in columns:
        sheet.paint_column_header(painter, QRect(left, rect.top(), width, header.height()), column)
    for row in range(rows):
        top = rect.top() + header.height() + row * height
        sheet.paint_row_header(painter, QRect(0, top, header.width(), height), row)
        for column, (left, width) in columns:
            sheet.paint_cell(painter, QRect(left, top, width, height), row, column)


def _add_pair(scene: Paper, look: MapStyle, pair: PairView, top: int) -> int:
    """Returns its bottom."""
    detail, line = detail_of(look, pair), look.style.line_height
    text = _add_text(scene, look.style, detail.words, top, TEXT_WIDTH * line)
    text |= _add_text(scene, look.style, detail.tables, text.bottom(), UNWRAPPED)
    bottom = text.bottom()
    if detail.curve:
        rect = QRect(0, bottom, text.width(), CURVE_HEIGHT * line)
        scene.add_plot(detail.curve, rect)
        bottom = rect.bottom()
    if detail.rows:
        rect = QRect(text.right() + GAP, top + GAP // 4, PLOT_SIZE * line, PLOT_SIZE * line)
        scene.add_plot(detail.rows, rect)
        bottom = max(bottom, rect.bottom())
    return bottom
