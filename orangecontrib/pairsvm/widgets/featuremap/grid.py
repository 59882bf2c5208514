"""A sheet on the screen: scrolling under fixed headers, selection, keys and tooltips."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from AnyQt.QtGui import QPainter, QPen
from AnyQt.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QTableView, QWidget

from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ..common.style import Style, mix
from .sheet import Narrowing, Sheet

AMPLE_HEIGHT = 600


class SheetModel(QAbstractTableModel):
    sheet: Sheet | None = None

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return self.sheet.row_count if self.sheet else 0

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.sheet.column_widths) if self.sheet else 0

    def flags(self, index: QModelIndex) -> Qt.ItemFlag:
        if self.sheet and index.isValid() and self.pair_at(index) is not None:
            return Qt.ItemIsEnabled | Qt.ItemIsSelectable
        return Qt.NoItemFlags

    def pair_at(self, index: QModelIndex) -> PairView | None:
        return self.sheet.pair_at(index.row(), index.column()) if self.sheet else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> str | None:
        if not self.sheet or not index.isValid() or role not in (Qt.DisplayRole, Qt.ToolTipRole):
            return None
        read = self.sheet.text if role == Qt.DisplayRole else self.sheet.cell_tip
        return read(index.row(), index.column())

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> str | None:
        sheet, across = self.sheet, orientation == Qt.Horizontal
        if not sheet or not 0 <= section < (self.columnCount() if across else self.rowCount()):
            return None
        if role == Qt.DisplayRole:
            return (sheet.column_name if across else sheet.row_name)(section)
        if role == Qt.ToolTipRole:
            return (sheet.column_tip if across else sheet.row_tip)(section)
        return None


class GridView(QTableView):
    pairs_selected = Signal(list)  # the one clicked last comes last
    laid_out = Signal()

    def __init__(self, kind: type[Sheet]) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False, tabKeyNavigation=False)
        self.kind = kind
        self._summary: Summary | None = None
        self._narrowing = Narrowing([], [])
        self._selected: list[PairView] = []
        self._quiet = False
        self.setModel(SheetModel(self))
        self.setItemDelegate(_Cells(self))
        self.setHorizontalHeader(_Header(Qt.Horizontal, self))
        self.setVerticalHeader(_Header(Qt.Vertical, self))
        self._corner = _Corner(self)
        self.setSelectionBehavior(self.SelectRows if kind.selects_rows else self.SelectItems)
        self.setHorizontalScrollMode(self.ScrollPerPixel)
        self.setVerticalScrollMode(self.ScrollPerPixel)
        self.verticalHeader().setSectionsClickable(True)
        self.horizontalHeader().setSectionsClickable(kind.sortable or not kind.selects_rows)
        if kind.sortable:
            self.horizontalHeader().sectionClicked.connect(self._sort_by)

    @property
    def sheet(self) -> Sheet | None:
        return self.model().sheet

    def show_summary(self, summary: Summary | None, narrowing: Narrowing) -> None:
        """The view keeps its own sorting."""
        self._summary, own = summary, self._narrowing
        self._narrowing = narrowing._replace(sort_column=own.sort_column, descending=own.descending)
        self._lay_out()

    def sheet_for(self, room: QSize, style: Style) -> Sheet | None:
        return self.kind(self._summary, self._narrowing, style, room) if self._summary else None

    def whole_height(self) -> int:
        """What it takes to show every row."""
        sheet = self.sheet_for(QSize(self._room().width(), AMPLE_HEIGHT), self._style())
        rows = sheet.header.height() + sheet.row_count * sheet.row_height if sheet else 0
        return rows + self.height() - self._room().height()

    def _room(self) -> QSize:
        bar = self.style().pixelMetric(QStyle.PM_ScrollBarExtent) + 2 * self.frameWidth() + 1
        return self.size() - QSize(bar, bar)

    def _style(self) -> Style:
        return Style(self.palette(), self.font())

    def select_pairs(self, pairs: Sequence[PairView]) -> None:
        """Show a selection that was made elsewhere."""
        self._selected = list(pairs)
        self._show_selection()
        self._reveal_selection()

    def _lay_out(self) -> None:
        sheet = self.sheet_for(self._room(), self._style())
        scrolled = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        self._quiet = True
        self.model().beginResetModel()
        self.model().sheet = sheet
        self.model().endResetModel()
        header = sheet.header if sheet else QSize(0, 0)
        self.verticalHeader().setFixedWidth(header.width())
        self.horizontalHeader().setFixedHeight(header.height())
        self._corner.setGeometry(QRect(self.contentsRect().topLeft(), header))
        if sheet:
            self.verticalHeader().setDefaultSectionSize(sheet.row_height)
            for column, width in enumerate(sheet.column_widths):
                self.setColumnWidth(column, width)
        self._show_selection()
        self.updateGeometries()
        self.horizontalScrollBar().setValue(scrolled[0])
        self.verticalScrollBar().setValue(scrolled[1])
        self._corner.update()
        self.laid_out.emit()

    def _show_selection(self) -> None:
        places = [self.sheet.place_of(pair) for pair in self._selected] if self.sheet else []
        indices = [self.model().index(*place) for place in places if place]
        selection = QItemSelection()
        for index in indices:
            selection.select(index, index)
        command = QItemSelectionModel.ClearAndSelect
        self._quiet = True
        self.selectionModel().select(
            selection, command | QItemSelectionModel.Rows if self.kind.selects_rows else command
        )
        if indices:
            self.setAutoScroll(False)
            self.selectionModel().setCurrentIndex(indices[-1], QItemSelectionModel.NoUpdate)
            self.setAutoScroll(True)
        self._quiet = False

    def _reveal_selection(self) -> None:
        if self.selectionModel().hasSelection():
            self.scrollTo(self.currentIndex())

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        self.verticalHeader().viewport().update()
        if self._quiet:
            return
        pairs = dict.fromkeys(map(self.model().pair_at, self.selectedIndexes()))
        kept = [pair for pair in self._selected if pair in pairs]
        self._selected = [pair for pair in dict.fromkeys([*kept, *pairs]) if pair is not None]
        self.pairs_selected.emit(self._selected)

    def _sort_by(self, column: int) -> None:
        again = column == self._narrowing.sort_column and not self._narrowing.descending
        self._narrowing = self._narrowing._replace(sort_column=column, descending=again)
        self._lay_out()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Resize, QEvent.PaletteChange, QEvent.FontChange):
            if getattr(self, "_summary", None):
                self._lay_out()
        elif event.type() == QEvent.Show:
            self._reveal_selection()
        return handled


class _Cells(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        sheet, rect = self.parent().sheet, option.rect
        painter.save()
        painter.fillRect(rect, sheet.style.base)
        sheet.paint_cell(painter, rect, index.row(), index.column())
        if option.state & QStyle.State_Selected:
            # An outline, since a fill would hide the tint.
            outline = rect.adjusted(1, 1, -1, -1)
            if sheet.selects_rows:
                first = index.column() == 0 and not sheet.header.width()
                last = index.column() == len(sheet.column_widths) - 1
                outline.adjust(0 if first else -4, 0, 0 if last else 4, 0)
            _outline(painter, rect, outline, sheet.style)
        painter.restore()


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, view: GridView) -> None:
        super().__init__(orientation, view)
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.Fixed)

    def paintEvent(self, event: QEvent) -> None:
        super().paintEvent(event)
        end, across = self.length() - self.offset(), self.orientation() == Qt.Horizontal
        unused = self.viewport().rect().adjusted(end * across, end * (not across), 0, 0)
        with QPainter(self.viewport()) as painter:
            painter.setClipRect(unused)
            painter.fillRect(unused, self.parent().palette().base())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        view = self.parent()
        sheet = view.sheet
        painter.fillRect(rect, sheet.style.base)
        if self.orientation() == Qt.Horizontal:
            sheet.paint_column_header(painter, rect, section)
            return
        selected = sheet.selects_rows and view.selectionModel().isSelected(
            view.model().index(section, 0)
        )
        if selected:
            painter.fillRect(rect, mix(sheet.style.base, sheet.style.highlight, 0.2))
        sheet.paint_row_header(painter, rect, section)
        if selected:
            _outline(painter, rect, rect.adjusted(1, 1, 4, -1), sheet.style)


class _Corner(QWidget):
    def paintEvent(self, _event: QEvent) -> None:
        if sheet := self.parent().sheet:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), sheet.style.base)
                sheet.paint_corner(painter, self.rect())


def _outline(painter: QPainter, clip: QRect, outline: QRect, style: Style) -> None:
    painter.save()
    painter.setClipRect(clip)
    painter.setPen(QPen(style.ink, 2, join=Qt.MiterJoin))
    painter.setBrush(Qt.NoBrush)
    painter.drawRect(outline)
    painter.restore()
