"""Pairwise Explanation's controls, and the view of one row."""

from collections.abc import Callable
from html import escape
from typing import Any

from AnyQt.QtCore import QEvent, QSize, Qt, Signal
from AnyQt.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from AnyQt.QtWidgets import QGraphicsScene, QGraphicsView, QLabel, QSizePolicy
from Orange.widgets import gui

from ...explanation.hand_over import HandOver
from ..common.controls import NameBox, splitter
from ..common.style import Style, changes_look, coloured
from .row_list import RowList
from .row_picture import RIVAL

MARGIN = 8
NARROWEST = 32  # letters

Draw = Callable[[Style, int], QGraphicsScene]
Callback = Callable[[], None]


class AccountView(QGraphicsView):
    rival_chosen = Signal(str)
    rival_stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAlignment(Qt.AlignLeft | Qt.AlignTop)
        self.setTransformationAnchor(QGraphicsView.NoAnchor)  # or it opens at its middle
        self.setRenderHint(QPainter.Antialiasing)
        # Coming and going, it would change the width, and with it the height that it depends on.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self.show_picture(None, "")

    def sizeHint(self) -> QSize:
        return QSize(620, 400)

    def minimumSizeHint(self) -> QSize:
        frame = self.verticalScrollBar().sizeHint().width() + 2 * (self.frameWidth() + MARGIN + 1)
        return QSize(self.fontMetrics().horizontalAdvance("m" * NARROWEST) + 1 + frame, 100)

    def show_picture(self, draw: Draw | None, hint: str) -> None:
        """The hint stands below the picture, on the screen only."""
        self._shown, look = (draw, hint), Style.of(self)
        width = max(self.viewport().width() - 2 * MARGIN - 2, look.width("m" * NARROWEST))
        scene = draw(look, width) if draw else QGraphicsScene()
        bar, bottom = self.verticalScrollBar(), scene.itemsBoundingRect().bottom()
        scrolled = bar.value() - bar.minimum()
        text = scene.addText(hint, look.font)
        text.setDefaultTextColor(look.faint)
        text.setY(bottom)
        scene.setSceneRect(scene.itemsBoundingRect().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN))
        self.setScene(scene)
        self._scene = scene  # the view does not keep it alive
        bar.setValue(bar.minimum() + scrolled)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        item = self.itemAt(event.pos())
        if event.button() == Qt.LeftButton and item is not None and item.data(RIVAL) is not None:
            self.rival_chosen.emit(item.data(RIVAL))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key_Up, Qt.Key_Down):
            self.rival_stepped.emit(1 if event.key() == Qt.Key_Down else -1)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.show_picture(*self._shown)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if changes_look(event) and hasattr(self, "_shown"):
            self.show_picture(*self._shown)


class ExplanationForm:
    def __init__(
        self, widget: Any, on_coverage: Callback, on_sought: Callback, on_features: Callback
    ) -> None:
        self.batch_label = QLabel(textFormat=Qt.RichText, wordWrap=True)
        widget.controlArea.layout().addWidget(self.batch_label)
        top = gui.hBox(widget.controlArea, spacing=18)
        self._coverage_box = gui.hBox(top)
        spin = gui.spin(
            self._coverage_box, widget, "coverage", 50, 99, label="Find at least",
            callback=on_coverage, alignment=Qt.AlignRight, keyboardTracking=False,
            tooltip="The more you ask for, the more verdicts name several classes.",
        )  # fmt: skip
        spin.setSuffix("%")
        gui.widgetLabel(self._coverage_box, "of each class")
        self.price_label = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        top.layout().addWidget(self.price_label, 1)

        self.row_list, self.view = RowList(), AccountView()
        widget.controlArea.layout().addWidget(splitter(Qt.Horizontal, self.row_list, self.view), 1)

        bottom = widget.buttonsArea
        gui.widgetLabel(bottom, "Sort by:")
        self.sought_box = NameBox(bottom, widget, "sought", on_sought, anything="(doubt)")
        self.sought_box.setToolTip("Choose a class to see its most likely rows first.")
        self.count_label = QLabel(indent=12, wordWrap=True)
        self.count_label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        bottom.layout().addWidget(self.count_label, 1)
        gui.spin(
            bottom, widget, "most_features", 1, 64, label="Features shown:",
            callback=on_features, alignment=Qt.AlignRight,
            tooltip="The strongest features get a bar each, and the others share one.",
        )  # fmt: skip
        gui.auto_send(bottom, widget, "auto_commit")

    def show_batch(self, difference: str, score: str) -> None:
        label = self.batch_label
        orange = Style.of(label).orange
        lines = (
            difference and coloured(escape(difference), orange),
            score and f"<b>{escape(score)}</b>",
        )
        label.setText("<br/>".join(filter(None, lines)))
        label.setVisible(bool(difference or score))

    def show_coverage(self, hand_over: HandOver | None) -> None:
        self._coverage_box.setVisible(hand_over is None or hand_over.promise is not None)
        self.price_label.setText(hand_over.price if hand_over else "")
