"""A scene's item that a function paints."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import QRect, QRectF
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsItem

Paint = Callable[[QPainter, QRect], None]


class Painted(QGraphicsItem):
    def __init__(self, rect: QRect, paint: Paint) -> None:
        super().__init__()
        self._rect, self._paint = rect, paint

    def boundingRect(self) -> QRectF:
        return QRectF(self._rect)

    def paint(self, painter: QPainter, _option: Any, _widget: Any = None) -> None:
        self._paint(painter, self._rect)
