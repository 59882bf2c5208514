"""A whole sheet with its legend, as a scene for Save Image and reports."""

from html import escape
from itertools import accumulate
from typing import Any

from AnyQt.QtCore import QRect, QRectF, QSize
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene

from .sheet import Sheet

ROOM = QSize(1500, 900)
MOST_ROWS = 1000  # more stand side by side, as Qt paints no image over 32,767 pixels high


class _Block(QGraphicsItem):
    def __init__(self, sheet: Sheet, rows: range) -> None:
        super().__init__()
        self.sheet, self.rows = sheet, rows
        self.lefts = list(accumulate(sheet.column_widths, initial=sheet.header.width()))

    def boundingRect(self) -> QRectF:
        height = self.sheet.header.height() + len(self.rows) * self.sheet.row_height
        return QRectF(0, 0, self.lefts[-1], height)

    def paint(self, painter: QPainter, _option: Any, _widget: Any = None) -> None:
        sheet, header = self.sheet, self.sheet.header
        columns = list(enumerate(zip(self.lefts, sheet.column_widths, strict=False)))
        sheet.paint_corner(painter, QRect(0, 0, header.width(), header.height()))
        for column, (left, width) in columns:
            sheet.paint_column_header(painter, QRect(left, 0, width, header.height()), column)
        for place, row in enumerate(self.rows):
            top = header.height() + place * sheet.row_height
            sheet.paint_row_header(painter, QRect(0, top, header.width(), sheet.row_height), row)
            for column, (left, width) in columns:
                sheet.paint_cell(painter, QRect(left, top, width, sheet.row_height), row, column)


def scene_of(sheet: Sheet, caption: str) -> QGraphicsScene:
    scene = QGraphicsScene()
    scene.setBackgroundBrush(sheet.style.base)
    for start in range(0, sheet.row_count, MOST_ROWS):
        block = _Block(sheet, range(start, min(start + MOST_ROWS, sheet.row_count)))
        block.setX(start // MOST_ROWS * (block.boundingRect().width() + 30))
        scene.addItem(block)
    blocks = scene.itemsBoundingRect()
    legend = scene.addText("", sheet.style.font)
    legend.setDefaultTextColor(sheet.style.ink)
    legend.setHtml(f"<p>{sheet.legend}</p><p>{escape(caption)}</p>")
    legend.setTextWidth(max(blocks.width(), 560))
    legend.setY(blocks.bottom() + 8)
    return scene
