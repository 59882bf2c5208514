"""A grid as coloured tiles. The screen and a saved image paint each with `paint_cell`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from AnyQt.QtCore import QEvent, QModelIndex, QRect, QSize, Qt
from AnyQt.QtGui import QPainter, QPen
from AnyQt.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QWidget

from .images import Painted
from .style import PAD, Style, mix
from .table import Cell, Column, Grid, TableView, as_cell


def paint_cell(painter: QPainter, rect: QRect, cell: Cell, look: Style) -> None:
    ink = cell.ink or (cell.fill and look.ink_on(cell.fill))
    if cell.fill:
        painter.fillRect(rect.adjusted(1, 1, -1, -1), cell.fill)
    if cell.frame:
        _outline(painter, rect.adjusted(2, 2, -3, -3), cell.frame)
    if cell.paint:
        cell.paint(painter, rect)
    elif cell.align == Qt.AlignLeft:
        look.listing(painter, rect, cell.text, ink)
    else:
        lines, margin = cell.text.split("\n"), PAD if cell.align else 2
        lines = lines if len(lines) * look.line_height <= rect.height() else [" ".join(lines)]
        inner = rect.adjusted(margin, 0, -margin, 0)
        look.lines(painter, inner, lines, ink, cell.align or Qt.AlignHCenter)


def _paint_body(row: Any, look: Style, painter: QPainter, rect: QRect, column: Column) -> None:
    paint_cell(painter, rect, as_cell(column.cell(row)), look)


def _paint_title(
    look: Style, painter: QPainter, rect: QRect, column: Column, arrow: str = ""
) -> None:
    cell = column.heading or Cell(column.title)
    if not (cell.fill or cell.paint):  # it stands on its column
        rect = rect.adjusted(0, 0, 0, -PAD)
        rect.setTop(rect.bottom() + 1 - (cell.text.count("\n") + 1) * look.line_height)
    paint_cell(painter, rect, cell._replace(text=cell.text + arrow), look)


def _across(columns: Sequence[Column], paint: Callable, painter: QPainter, rect: QRect) -> None:
    left = rect.left()
    for column in columns:
        paint(painter, QRect(left, rect.top(), column.width, rect.height()), column)
        left += column.width


def _rule(painter: QPainter, rect: QRect, look: Style) -> None:
    painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), look.neutral)


def _outline(painter: QPainter, rect: QRect, pen: QPen) -> None:
    painter.setPen(pen)
    painter.setBrush(Qt.NoBrush)
    painter.drawRect(rect)


def _paint_selection(painter: QPainter, rect: QRect, look: Style, left: bool, right: bool) -> None:
    """An outline, since a fill would hide the tint. It may run on to the `left` or `right`."""
    painter.save()
    painter.setClipRect(rect)
    outline = rect.adjusted(1 - 4 * left, 1, 4 * right - 1, -1)
    _outline(painter, outline, QPen(look.ink, 2, join=Qt.MiterJoin))
    painter.restore()


def width_of(columns: Sequence[Column]) -> int:
    return sum(column.width for column in columns)


class TileView(TableView):
    """The grid gives every size, and so is made for the view's `room` and `look`."""

    def make_headers(self) -> None:
        self.setItemDelegate(_Tiles(self))
        self.setHorizontalHeader(_Header(Qt.Horizontal, self))
        self.setVerticalHeader(_Header(Qt.Vertical, self))
        self._corner, self.look = _Corner(self), Style.of(self)

    def room(self) -> QSize:
        bar = self.style().pixelMetric(QStyle.PM_ScrollBarExtent) + 2 * self.frameWidth() + 1
        return self.size() - QSize(bar, bar)

    def show_grid(self, grid: Grid) -> None:
        scrolled = {
            bar: bar.value() for bar in (self.horizontalScrollBar(), self.verticalScrollBar())
        }
        self.look, corner = Style.of(self), QSize(width_of(grid.heads), grid.header_height)
        super().show_grid(grid)
        self.verticalHeader().setFixedWidth(corner.width())
        self.horizontalHeader().setFixedHeight(corner.height())
        self._corner.setGeometry(QRect(self.contentsRect().topLeft(), corner))
        for index, column in enumerate(grid.columns):
            self.setColumnWidth(index, column.width)
        self.updateGeometries()
        for bar, value in scrolled.items():
            bar.setValue(value)
        self._corner.update()

    def picture(self, grid: Grid, look: Style, most_rows: int) -> Painted:
        """For a scene: the first rows as they are sorted here, in a grid made for paper."""
        rows, columns = self.model().sorted_rows(most_rows), [*grid.heads, *grid.columns]
        width, is_ruled = width_of(columns), self.selects_rows

        def paint(painter: QPainter, _rect: QRect) -> None:
            band = QRect(0, 0, width, grid.header_height)
            _across(columns, partial(_paint_title, look), painter, band)
            for row in rows:
                band = QRect(0, band.bottom() + 1, width, grid.row_height)
                if is_ruled:
                    _rule(painter, band.adjusted(width_of(grid.heads), 0, 0, 0), look)
                _across(columns, partial(_paint_body, row, look), painter, band)

        return Painted(QRect(0, 0, width, grid.header_height + len(rows) * grid.row_height), paint)


class _Tiles(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        view, rect, column = self.parent(), option.rect, index.column()
        grid, look, by_rows = view.grid, view.look, view.selects_rows
        painter.save()
        painter.fillRect(rect, look.base)
        if by_rows:
            _rule(painter, rect, look)
        _paint_body(view.model().row_at(index.row()), look, painter, rect, grid.columns[column])
        if option.state & QStyle.State_Selected:
            left, right = bool(column or grid.heads), column < len(grid.columns) - 1
            _paint_selection(painter, rect, look, by_rows and left, by_rows and right)
        painter.restore()


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, view: TileView) -> None:
        super().__init__(orientation, view, minimumSectionSize=1)
        self.setSectionResizeMode(QHeaderView.Fixed)
        self.setSectionsClickable(True)

    def paintEvent(self, event: QEvent) -> None:
        super().paintEvent(event)
        end, across = self.length() - self.offset(), self.orientation() == Qt.Horizontal
        unused = self.viewport().rect().adjusted(end * across, end * (not across), 0, 0)
        with QPainter(self.viewport()) as painter:
            painter.setClipRect(unused)
            painter.fillRect(unused, self.parent().palette().base())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        view = self.parent()
        model, look = view.model(), view.look
        painter.fillRect(rect, look.base)
        if self.orientation() == Qt.Horizontal:
            arrow = " ▲" if model.sortOrder() == Qt.AscendingOrder else " ▼"
            arrow *= section == model.sortColumn()
            _paint_title(look, painter, rect, view.grid.columns[section], arrow)
            return
        selected = view.selects_rows and view.selectionModel().isSelected(model.index(section, 0))
        if selected:
            painter.fillRect(rect, mix(look.base, look.highlight, 0.2))
        _across(view.grid.heads, partial(_paint_body, model.row_at(section), look), painter, rect)
        if selected:
            _paint_selection(painter, rect, look, False, True)


class _Corner(QWidget):
    def paintEvent(self, _event: QEvent) -> None:
        view = self.parent()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), view.look.base)
            _across(view.grid.heads, partial(_paint_title, view.look), painter, self.rect())
