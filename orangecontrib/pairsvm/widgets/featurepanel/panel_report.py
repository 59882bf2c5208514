"""The figure and the report."""

from collections.abc import Sequence
from html import escape

from AnyQt.QtCore import QRect
from AnyQt.QtWidgets import QGraphicsScene

from ...panels import advice
from ...panels.advice import caption, methods
from ...panels.curve import Curve, Panel
from ...panels.review import Account
from ..common.images import Paper, picture_html
from ..common.style import Style
from .curve_plot import curve_plot
from .result_view import classes_html, features_html, pairs_html

FIGURE = QRect(0, 0, 620, 380)
LETTERS_FOR_PAIRS = 500


def figure(curve: Curve, panels: Sequence[Panel], account: Account, look: Style) -> QGraphicsScene:
    paper = Paper()
    paper.add_plot(curve_plot(curve, panels, account, look), FIGURE)
    return paper


def sections(
    curve: Curve, panels: Sequence[Panel], account: Account, look: Style
) -> dict[str, str]:
    """HTML by heading."""
    answer = f"<p><b>{escape(' '.join(advice.headline(curve, account)))}</b></p>"
    picture = picture_html(figure(curve, panels, account, look))
    return {
        "Panel": f"{answer}{picture}<p>{escape(caption(curve))}</p>",
        "Features": features_html(account, look, LETTERS_FOR_PAIRS),
        "Classes": classes_html(account, look) + pairs_html(account, look),
        "Methods": f"<p>{escape(methods(curve, panels, account))}</p>",
    }
