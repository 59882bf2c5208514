"""The main area: the answer, the curve, and the chosen panel's features and classes."""

from collections.abc import Sequence

from AnyQt.QtCore import QEvent, Qt
from AnyQt.QtGui import QTextOption
from AnyQt.QtWidgets import QLabel, QSplitter, QTextBrowser, QVBoxLayout, QWidget

from ...explain.panels import text
from ...explain.panels.account import Account
from ...panel import Curve, Panel
from ..common.style import Style
from .account_html import classes_html, features_html, pairs_html
from .curve_plot import CurveView

LETTERS_FOR_PAIRS = 110
HINT = "Click a point for another."
BALANCED = (
    "Balanced accuracy is the share of a class's rows that is found, averaged over the classes."
)


class ResultView(QWidget):
    _shown: tuple[Curve, Sequence[Panel], Account | None] | None = None

    def __init__(self) -> None:
        super().__init__()
        self.headline, self.context = (
            QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop) for _ in range(2)
        )
        font = self.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.headline.setFont(font)
        self.headline.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.headline.setToolTip(BALANCED)
        self.curve_view, self.features, self.classes = CurveView(), QTextBrowser(), QTextBrowser()

        for browser in (self.features, self.classes):
            browser.setWordWrapMode(QTextOption.WordWrap)  # never within a name or a number
        self.classes.setMinimumWidth(self.fontMetrics().horizontalAdvance("m" * 19))
        top = _splitter(Qt.Horizontal, {self.curve_view: 620, self.classes: 330})
        self._body = _splitter(Qt.Vertical, {top: 390, self.features: 230})
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(self.headline)
        layout.addWidget(self.context)
        layout.addWidget(self._body, stretch=1)

    def show_notice(self, notice: str) -> None:
        self._shown = None
        self.headline.clear()
        self.context.setText(notice)
        self.curve_view.show_plot(None)
        self._body.hide()

    def show_curve(self, curve: Curve, panels: Sequence[Panel], account: Account | None) -> None:
        """There is no `account` while points are still coming."""
        self._shown, look = (curve, panels, account), Style(self.palette(), self.font())
        self._body.show()
        self.curve_view.show_curve(curve, panels, account)
        if account is None:
            self.headline.setText(f"Testing panels\n{len(panels)} of {len(curve.limits)} done")
            self.context.setText("Each is chosen anew in every fold, and tested on other rows.")
            self.features.clear()
            self.classes.clear()
            return
        self.headline.setText("\n".join(text.headline(curve, account)))
        hint = f" {HINT}" * (len(panels) > 1)
        self.context.setText(text.context(curve, panels, account) + hint)
        self.features.setHtml(features_html(account, look, LETTERS_FOR_PAIRS))
        self.classes.setHtml(classes_html(account, look) + pairs_html(account, look))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self._shown:
            self.show_curve(*self._shown)


def _splitter(direction: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes(list(sizes.values()))
    return splitter
