"""A figure for a journal: the map above pairs' tables and plots, all of one width, and no prose."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from itertools import accumulate
from typing import NamedTuple

from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsWidget

from ...featuremap import model_text
from ...featuremap.pair import PairView
from ...tables.phrases import decimal_figure
from ..common.images import Painted, Paper
from ..common.plot import Plot
from ..common.style import Style, legend
from .detail import table_html
from .features_view import FeaturesSheet
from .sheet import MapStyle, Sheet

# In lines of text. The width is about that of a journal's two columns.
WIDTH, PAIR_WIDTH, PLOT_HEIGHT = 50, 36, 25
MOST_ROWS = 500  # no page holds more, and they would take minutes
GAP = 16


class Picture(NamedTuple):
    scene: Paper
    caption: str


def room_for(style: Style, on_screen: Sheet | None) -> QSize:
    """Enough for the legend to fit one line."""
    usual, entries = WIDTH * style.line_height, on_screen.legend if on_screen else []
    return QSize(max(usual, style.html_width(legend(entries)) + GAP), usual)


def picture_of(
    look: MapStyle,
    sheet: Sheet | None,
    pairs: Sequence[PairView],
    plot_of: Callable[[MapStyle, PairView], QGraphicsWidget | None],
    most_rows: int,
) -> Picture:
    style, summary, scene, top, caption = look.style, look.summary, Paper(), 0, []
    width = PAIR_WIDTH * style.line_height
    if sheet:
        rows = min(sheet.row_count, most_rows)
        size = sheet.header + QSize(sum(sheet.column_widths), rows * sheet.row_height)
        width = max(width, size.width())
        scene.addItem(
            Painted(QRect(0, 0, size.width(), size.height()), partial(_paint, sheet, rows))
        )
        top = _add_text(scene, style, legend(sheet.legend), size.height() + GAP // 4, width) + GAP
        features = sheet.features if isinstance(sheet, FeaturesSheet) else None
        caption.append(model_text.of_map(summary, features, rows, sheet.row_count))
    for pair in pairs:
        score = "" if pair.too_small else decimal_figure(pair.separation)
        title = f"<b>{escape(pair.title)}</b>{score and f', separation {score}'}"
        top = _add_text(scene, style, title + table_html(look, pair), top, width)
        if plot := plot_of(look, pair):
            scene.add_plot(plot, QRect(0, top, width, PLOT_HEIGHT * style.line_height))
            top += PLOT_HEIGHT * style.line_height
            caption.append(model_text.ROWS if isinstance(plot, Plot) else model_text.SPECTRUM)
        top += GAP
    parts = [*dict.fromkeys(caption), model_text.TABLE * bool(pairs), model_text.of_scores(summary)]
    return Picture(scene, " ".join(filter(None, parts)))


def _add_text(scene: Paper, style: Style, html: str, top: int, width: int) -> int:
    """Returns its bottom."""
    item = scene.addText("", style.font)
    item.setDefaultTextColor(style.ink)
    item.setHtml(html)
    item.setTextWidth(width)
    item.setY(top)
    return item.sceneBoundingRect().toAlignedRect().bottom()


def _paint(sheet: Sheet, rows: int, painter: QPainter, rect: QRect) -> None:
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
