"""The map on paper: a figure for a journal, and the report that adds its caption and sentences.

Orange's report window goes blank once all its items together exceed 2 MB, so each part has a limit.
"""

from collections.abc import Sequence
from html import escape

from AnyQt.QtCore import QRect, QSize

from ...featuremap import model_text, pair_text
from ...featuremap.methods import CITATION, methods
from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ..common.images import Paper, picture_html
from ..common.plot import Plot
from ..common.rich_text import columns_html, more, paragraphs
from ..common.style import Style, legend
from .detail import counts_html
from .features_view import FeaturesGrid
from .headline import whole_html
from .list_view import columns_of
from .main_area import MapArea
from .map_style import MapStyle
from .pair_plots import ROWS, SPECTRUM, STEPS, curve_plot

# In lines of text. Shrunk to fit an A4 page, a figure of this size has letters of about 7 points.
WIDTH, HEIGHT = 60, 86
PAIR_WIDTH, PAIR_HEIGHT, PLOT_HEIGHT = 54, 30, 22
LEGEND_HEIGHT = 4
MOST_ROWS = 500  # no page holds more, and they would take minutes
GAP = 16
REPORTED_PAIRS, REPORTED_ROWS = 10, 100
DRAWN_PAIRS = 3  # more would hold the window noticeably
PICTURE_SIZE = 400_000  # in characters
SMALL_PRINT = "<style>.pairs td, .pairs th {font-size: 80%}</style>"
ALL_PAIRS = "The Pairs output has them all."


def picture_of(
    area: MapArea, with_map: bool, pairs: Sequence[PairView], most_rows: int | None = None
) -> tuple[Paper, list[str]]:
    """The view that is on screen above the pairs' tables and plots, and its parts' captions.

    By default it has as many rows as fit on a page.
    """
    style, summary = Style.on_paper(area.font()), area.summary
    assert summary
    look, scene, top, caption = MapStyle(style, summary), Paper(), 0, []
    width = PAIR_WIDTH * style.line_height
    room = QSize(WIDTH, HEIGHT - LEGEND_HEIGHT - PAIR_HEIGHT * len(pairs)) * style.line_height
    if with_map:
        grid = area.view.grid_for(room, style)
        most_rows = most_rows or max(1, (room.height() - grid.header_height) // grid.row_height)
        scene.addItem(tiles := area.view.picture(grid, style, most_rows))
        size, count = tiles.boundingRect().size().toSize(), len(grid.rows)
        width = max(width, size.width())
        cut = [f"<b>The first {most_rows:,} of {count:,} rows</b>"] * (most_rows < count)
        top = (
            style.add_text(scene, legend(cut + grid.legend), size.height() + GAP // 4, width) + GAP
        )
        features = grid.features if isinstance(grid, FeaturesGrid) else None
        caption.append(model_text.of_map(summary, features))
    for pair in pairs:
        title = f"<b>{escape(pair.title)}</b>. {escape(pair_text.score(pair))} "
        title += legend(look.doubts()) * (not with_map)
        top = style.add_text(scene, title + counts_html(look, pair), top, width)
        band = QRect(0, top, width, PLOT_HEIGHT * style.line_height)
        curve, plot = curve_plot(look, pair), area.detail.plot_of(look, pair)
        left = width // 3 if curve else 0
        if curve:
            scene.add_plot(curve, band.adjusted(0, 0, left - width - GAP, 0))
            caption.append(STEPS)
        if plot:
            scene.add_plot(plot, band.adjusted(left, 0, 0, 0))
            caption.append(ROWS if isinstance(plot, Plot) else SPECTRUM)
        top += GAP + band.height() * bool(curve or plot)
    return scene, caption


def report_of(area: MapArea, summary: Summary) -> dict[str, str]:
    style = Style.on_paper(area.font())
    found = {"Map": f"<p>{whole_html(summary, style)}</p>{_map_html(area, summary)}"}
    if area.selected:
        found["Selected"] = _selected_html(area, summary)
    found["Methods"] = paragraphs(methods(summary), CITATION)
    pairs = summary.hardest_first
    table = columns_html(columns_of(MapStyle(style, summary)), pairs[:REPORTED_ROWS], style)
    found["Pairs"] = f'{SMALL_PRINT}<div class="pairs">{table}</div>'
    found["Pairs"] += more(len(pairs) - REPORTED_ROWS, ALL_PAIRS)
    return found


def _map_html(area: MapArea, summary: Summary) -> str:
    """With as many rows as fit."""
    scene, captions = picture_of(area, True, [], rows := REPORTED_ROWS)
    while len(html := picture_html(scene)) > PICTURE_SIZE and rows > 1:
        scene, captions = picture_of(area, True, [], rows := rows * PICTURE_SIZE // len(html) or 1)
    return _within_size(html, scene) + _caption_html(summary, captions)


def _selected_html(area: MapArea, summary: Summary) -> str:
    """Each pair has its own picture, so that none is drawn in vain when the room runs out."""
    pairs, pictures, captions = area.selected[::-1][:REPORTED_PAIRS], "", []
    stories = [" ".join([f"{pair.title}.", *pair_text.story(summary, pair)]) for pair in pairs]
    for pair in pairs[:DRAWN_PAIRS]:
        scene, own_captions = picture_of(area, False, [pair])
        pictures += (html := _within_size(picture_html(scene), scene))
        captions += own_captions
        if len(pictures) + len(html) > PICTURE_SIZE:  # the next will be about as large
            break
    rest = more(len(area.selected) - len(stories), ALL_PAIRS)
    return paragraphs(*stories) + pictures + _caption_html(summary, captions) + rest


def _within_size(html: str, scene: Paper) -> str:
    """Thousands of columns take less room as pixels."""
    return html if len(html) <= PICTURE_SIZE else picture_html(scene, as_pixels=True)


def _caption_html(summary: Summary, parts: list[str]) -> str:
    return paragraphs(" ".join(["Caption:", *dict.fromkeys(parts), model_text.of_scores(summary)]))
