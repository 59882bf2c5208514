"""What the map's three grids share, and the view that lays one out for its size."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from AnyQt.QtCore import QEvent, QSize, Signal

from ...featuremap import pair_text
from ...featuremap.pair import PairView
from ...featuremap.summary import Summary
from ..common.style import PAD, Style, changes_look
from ..common.table import Cell, Grid
from ..common.text import tooltip
from ..common.tiles import TileView
from .map_style import MapStyle

AMPLE_HEIGHT = 600
HEADER_LINES = 3


class Narrowing(NamedTuple):
    """What the user chose to see."""

    pairs: list[PairView]
    features: list[int]
    details: bool = False


class MapGrid(Grid):
    def __init__(self, summary: Summary, narrowing: Narrowing, style: Style, room: QSize) -> None:
        super().__init__(narrowing.pairs, row_height=style.line_height + PAD)
        self.summary, self.style, self.look = summary, style, MapStyle(style, summary)
        self.pairs = narrowing.pairs
        self.legend = self.look.auc_legend()
        self.lay_out(narrowing, room)

    def lay_out(self, narrowing: Narrowing, room: QSize) -> None:
        raise NotImplementedError

    def pair_tip(self, pair: PairView) -> str:
        lines = *pair_text.verdict(self.summary, pair), pair_text.picked(self.summary, pair)
        return tooltip(pair.title, *lines)

    def titles_width(self, most: float) -> int:
        widest = max(map(self.look.title_width, self.rows), default=0)
        return min(widest, 2 * self.style.room_for_name(max(most, 160) / 2))

    def upright(self, name: str) -> Cell:
        return Cell(paint=partial(self.style.upright_text, text=name))


class MapView(TileView):
    laid_out = Signal()
    _shown: tuple[Summary, Narrowing] | None = None

    def __init__(self, kind: Callable[..., MapGrid], **properties: Any) -> None:
        super().__init__(**properties)
        self.kind = kind
        self.horizontalHeader().setSectionsClickable(
            self.isSortingEnabled() or not self.selects_rows
        )

    def show_summary(self, summary: Summary | None, narrowing: Narrowing) -> None:
        self._shown = (summary, narrowing) if summary else None
        self.show_grid(self.grid_for(self.room(), Style.of(self)))
        self.laid_out.emit()

    def grid_for(self, room: QSize, style: Style) -> Grid:
        return self.kind(*self._shown, style, room) if self._shown else Grid()

    def height_for(self, most_rows: int | None = None) -> int:
        """What it takes to show so many rows, or all."""
        grid = self.grid_for(QSize(self.room().width(), AMPLE_HEIGHT), self.look)
        frame = self.height() - self.room().height()
        return grid.header_height + len(grid.rows[:most_rows]) * grid.row_height + frame

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if self._shown and (event.type() == QEvent.Resize or changes_look(event)):
            self.show_summary(*self._shown)
        elif event.type() == QEvent.Show:
            self.select(self.selected)
        return handled
