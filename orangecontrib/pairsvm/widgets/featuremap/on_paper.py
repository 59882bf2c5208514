"""The map on paper: a figure for a journal, and the report that adds its caption and sentences.

Orange's report window goes blank once all its items together exceed 2 MB, so each part has a limit.
"""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from itertools import accumulate
from typing import NamedTuple

from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QPainter

from ...featuremap import model_text, pair_text
from ...featuremap.methods import CITATION, methods
from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ...tables.phrases import decimal_figure
from ..common.images import Painted, Paper, picture_html
from ..common.plot import Plot
from ..common.style import Style, legend
from .detail import table_html
from .features_view import FeaturesSheet
from .list_view import columns_of
from .main_area import MapArea, headline_html
from .sheet import MapStyle, Sheet

# In lines of text. The width is about that of a journal's two columns.
WIDTH, PAIR_WIDTH, PLOT_HEIGHT = 50, 36, 25
MOST_ROWS = 500  # no page holds more, and they would take minutes
GAP = 16
REPORTED_PAIRS, REPORTED_ROWS = 10, 100
PICTURE_SIZE = 400_000  # in characters
# Orange's cells do not wrap, and would run off the printed page.
TABLE_STYLE = "<style>.pairs td, .pairs th {white-space: normal; font-size: 80%}</style>"


class MapPicture(NamedTuple):
    scene: Paper
    caption: str


def picture_of(
    area: MapArea, with_map: bool, pairs: Sequence[PairView], most_rows: int = MOST_ROWS
) -> MapPicture:
    """The view that is on screen above the pairs' tables and plots, all of one width."""
    style, summary, on_screen = Style.on_paper(area.font()), area.summary, area.view.sheet
    assert summary and on_screen
    look, scene, top, caption = MapStyle(style, summary), Paper(), 0, []
    width, usual = PAIR_WIDTH * style.line_height, WIDTH * style.line_height
    room = QSize(max(usual, style.html_width(legend(on_screen.legend)) + GAP), usual)
    if with_map and (sheet := area.view.sheet_for(room, style)):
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
        if plot := area.detail.plot_of(look, pair):
            scene.add_plot(plot, QRect(0, top, width, PLOT_HEIGHT * style.line_height))
            top += PLOT_HEIGHT * style.line_height
            caption.append(model_text.ROWS if isinstance(plot, Plot) else model_text.SPECTRUM)
        top += GAP
    parts = [*dict.fromkeys(caption), model_text.TABLE * bool(pairs), model_text.of_scores(summary)]
    return MapPicture(scene, " ".join(filter(None, parts)))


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


def report_of(area: MapArea, summary: Summary, selected: list[PairView]) -> dict[str, str]:
    the_map, _ = _figure_html(lambda rows: picture_of(area, True, [], rows), REPORTED_ROWS)
    found = {"Map": f"<p>{headline_html(summary, Style.on_paper(area.font()))}</p>{the_map}"}
    if selected:
        most = min(len(selected), REPORTED_PAIRS)
        panels, shown = _figure_html(lambda count: picture_of(area, False, selected[:count]), most)
        stories = (
            _paragraph([f"{p.title}.", *pair_text.story(summary, p)]) for p in selected[:shown]
        )
        found["Selected"] = "".join(stories) + panels + _more_html(len(selected) - shown)
    found["Methods"] = _paragraph([methods(summary)]) + _paragraph([CITATION])
    return found | {"Pairs": _pairs_html(summary)}


def _paragraph(sentences: Sequence[str]) -> str:
    return f"<p>{escape(' '.join(filter(None, sentences)))}</p>"


def _figure_html(draw: Callable[[int], MapPicture], count: int) -> tuple[str, int]:
    """A picture of `count` rows or pairs, or of as many as fit, with its caption."""
    while len(html := picture_html((picture := draw(count)).scene)) > PICTURE_SIZE and count > 1:
        count = max(1, min(count - 1, count * PICTURE_SIZE // len(html)))
    if len(html) > PICTURE_SIZE:  # as with the curves of thousands of columns
        html = picture_html(picture.scene, as_pixels=True)
    return html + _paragraph(["Caption:", picture.caption]), count


def _pairs_html(summary: Summary) -> str:
    columns, pairs = columns_of(summary), summary.hardest_first
    rows = ["".join(f"<th>{column.name}</th>" for column in columns)]
    rows += [
        "".join(f"<td>{escape(column.text(pair))}</td>" for column in columns)
        for pair in pairs[:REPORTED_ROWS]
    ]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        f'{TABLE_STYLE}<table class="pairs">{body}</table>{_more_html(len(pairs) - REPORTED_ROWS)}'
    )


def _more_html(count: int) -> str:
    return f"<p>And {count:,} more. The Pairs output has them all.</p>" * (count > 0)
