"""The map's report, as HTML.

Orange's report window goes blank once all its items together exceed 2 MB, so each part has a limit.
"""

from collections.abc import Callable, Sequence
from html import escape

from AnyQt.QtWidgets import QGraphicsScene

from ...explain.pairs.methods import CITATION, methods
from ...explain.pairs.pair import PairView
from ...explain.pairs.summary import Summary
from ..common.export import picture_html
from .list_view import columns_of

MOST_PANELS, MOST_ROWS = 10, 100
MAP_SIZE, PANELS_SIZE = 500_000, 250_000  # in characters
# Orange's cells do not wrap, and would run off the printed page.
TABLE_STYLE = "<style>.pairs td, .pairs th {white-space: normal; font-size: 80%}</style>"


def map_html(scene_of: Callable[[int], QGraphicsScene]) -> str:
    """`scene_of` takes the most rows to show."""
    return _fitting(scene_of, MOST_ROWS, MAP_SIZE)[0]


def panels_html(scene_of: Callable[[int], QGraphicsScene], selected: int) -> str:
    """`scene_of` takes the most pairs to show."""
    html, shown = _fitting(scene_of, min(selected, MOST_PANELS), PANELS_SIZE)
    return html + _more_html(selected - shown)


def _fitting(scene_of: Callable[[int], QGraphicsScene], count: int, size: int) -> tuple[str, int]:
    while len(html := picture_html(scene_of(count))) > size and count > 1:
        count = max(1, min(count - 1, count * size // len(html)))
    return html, count


def methods_html(summary: Summary) -> str:
    return f"<p>{escape(methods(summary))}</p><p>{escape(CITATION)}</p>"


def pairs_html(summary: Summary, pairs: Sequence[PairView]) -> str:
    columns = columns_of(summary)
    rows = ["".join(f"<th>{column.name}</th>" for column in columns)]
    rows += [
        "".join(f"<td>{escape(column.text(pair))}</td>" for column in columns)
        for pair in pairs[:MOST_ROWS]
    ]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'{TABLE_STYLE}<table class="pairs">{body}</table>{_more_html(len(pairs) - MOST_ROWS)}'


def _more_html(count: int) -> str:
    return f"<p>And {count:,} more. The Pairs output has them all.</p>" * (count > 0)
