"""Shows the selected row's picture at the view's width, and lets a class be made the rival."""

from collections.abc import Callable

from AnyQt.QtCore import QEvent, QSize, Qt, Signal
from AnyQt.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from AnyQt.QtWidgets import QGraphicsScene, QGraphicsView

from ..common.style import Style
from .picture import RIVAL

MARGIN = 8
NARROWEST = 32  # letters

Draw = Callable[[Style, int], QGraphicsScene]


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
        self._shown, look = (draw, hint), Style(self.palette(), self.font())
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
        if event.type() in (QEvent.PaletteChange, QEvent.FontChange) and hasattr(self, "_shown"):
            self.show_picture(*self._shown)
