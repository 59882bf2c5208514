"""The map's report, as HTML.

Orange's report window goes blank once all its items together exceed 2 MB, so each part has a limit.
"""

from collections.abc import Callable, Sequence
from html import escape

from ...featuremap import model_text, pair_text
from ...featuremap.methods import CITATION, methods
from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ..common.images import picture_html
from .list_view import columns_of
from .map_picture import Picture

MOST_PANELS, MOST_ROWS = 10, 100
PICTURE_SIZE = 400_000  # in characters
# Orange's cells do not wrap, and would run off the printed page.
TABLE_STYLE = "<style>.pairs td, .pairs th {white-space: normal; font-size: 80%}</style>"


def sections(
    summary: Summary, selected: list[PairView], draw: Callable[..., Picture]
) -> dict[str, str]:
    """`draw` takes whether to show the map, the pairs to show, and the most rows."""
    headline = [
        model_text.accuracy(summary),
        model_text.test(summary),
        model_text.weak_spots(summary),
        model_text.needs(summary),
        *model_text.cautions(summary),
    ]
    the_map, _ = _figure_html(lambda rows: draw(True, [], rows), MOST_ROWS)
    found = {"Map": _paragraph(headline) + the_map}
    if selected:
        most = min(len(selected), MOST_PANELS)
        panels, shown = _figure_html(lambda count: draw(False, selected[:count]), most)
        stories = (
            _paragraph([f"{p.title}.", *pair_text.story(summary, p)]) for p in selected[:shown]
        )
        found["Selected"] = "".join(stories) + panels + _more_html(len(selected) - shown)
    found["Methods"] = _paragraph([methods(summary)]) + _paragraph([CITATION])
    return found | {"Pairs": _pairs_html(summary)}


def _paragraph(sentences: Sequence[str]) -> str:
    return f"<p>{escape(' '.join(filter(None, sentences)))}</p>"


def _figure_html(draw: Callable[[int], Picture], count: int) -> tuple[str, int]:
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
        for pair in pairs[:MOST_ROWS]
    ]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'{TABLE_STYLE}<table class="pairs">{body}</table>{_more_html(len(pairs) - MOST_ROWS)}'


def _more_html(count: int) -> str:
    return f"<p>And {count:,} more. The Pairs output has them all.</p>" * (count > 0)
