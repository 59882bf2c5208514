"""The map's report, as HTML."""

from collections.abc import Sequence
from html import escape

from AnyQt.QtGui import QColor, QFont, QPalette
from AnyQt.QtWidgets import QGraphicsScene
from orangewidget.report.report import get_html_img

from ...explain.summary import Summary
from .detail import pair_html
from .list_view import columns_of
from .style import Style

MOST_DETAILS = 10


def picture_html(scene: QGraphicsScene) -> str:
    fit = "<style>.pairsvm-map img { max-width: 100%; }</style>"
    return f'{fit}<div class="pairsvm-map">{get_html_img(scene)}</div>'


def pairs_html(summary: Summary, pairs: Sequence[int]) -> str:
    columns = columns_of(summary)
    rows = ["".join(f"<th>{column.name}</th>" for column in columns)]
    rows += [
        "".join(f"<td>{escape(column.text(pair))}</td>" for column in columns) for pair in pairs
    ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def details_html(summary: Summary, pairs: Sequence[int]) -> str:
    paper = QPalette(QColor("white"))  # reports are light in every theme
    look = Style(paper, QFont())
    more = len(pairs) - MOST_DETAILS
    shown = "".join(pair_html(summary, pair, look) for pair in pairs[:MOST_DETAILS])
    return shown + f"<p>And {more} more.</p>" * (more > 0)
