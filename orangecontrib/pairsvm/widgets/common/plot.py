"""pyqtgraph's plots in the widgets' style, for the screen and for paper."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QColor, QFont, QPainter, QPalette, QPen, QTransform
from AnyQt.QtWidgets import QGraphicsTextItem
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols

from .style import PAD, Style, coloured, faded, legend, mix
from .text import tooltip

GLYPHS = {"o": "●", "s": "■", "d": "◆", "x": "✕"}  # of pyqtgraph's symbols
OUTLINES = {"o": "○", "s": "□"}
SMALLEST = 0.6  # of the font, to which names shrink before some are left out
EDGE = 20  # pixels by which a tick's label may pass the end of its axis
NAME_WIDTH, NAME_LINES = 9, 3  # of a tick's name: beside the plot in letters m, and under it


class Plot(pg.PlotItem):
    """Titles and names are plain text. The legend stands above the plot, where it hides nothing."""

    def __init__(
        self, look: Style, x_title: str = "", y_title: str = "", zooms: bool = False
    ) -> None:
        axes = {"bottom": _Axis("bottom", look, x_title), "left": _Axis("left", look, y_title)}
        self.look, self._keys = look, QGraphicsTextItem()
        self.keys: list[str] = []  # as HTML
        self._html = ""
        super().__init__(axisItems=axes, enableMenu=False)
        self._keys.setParentItem(self)
        self._keys.setFont(look.font)
        self._keys.setDefaultTextColor(look.ink)
        self.setContentsMargins(0, 0, EDGE, 0)
        self.setMouseEnabled(x=zooms, y=False)
        self.hideButtons()

    def key(self, name: str, glyph: str = "", colour: QColor | None = None) -> None:
        if name:
            name = self.look.shortened(name, self.look.room_for_name(self.look.width("m" * 22)))
            seen = mix(self.look.base, colour, colour.alphaF()) if colour else self.look.ink
            self.keys.append(f"{coloured(glyph, seen)} {escape(name)}")
            # A key without a glyph is a title, which may wrap between its words.
            self._html += f"{legend(self.keys[-1:]) if glyph else self.keys[-1]} "
            self._keys.setHtml(self._html)

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        name: str = "",
        width: float = 1.5,
        dashed: bool = False,
    ) -> None:
        """It breaks at unknown values."""
        self.addItem(_Path(x, y, QPen(colour, width, Qt.DashLine if dashed else Qt.SolidLine)))
        self.key(name, "╌" if dashed else "━", colour)

    def shade(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: QColor) -> None:
        """The area between two curves or levels. Give a `faded` colour."""
        x, low, high = np.broadcast_arrays(x, low, high)
        known = np.isfinite(low + high)
        x, low, high = x[known], low[known], high[known]
        self.addItem(_Path(np.r_[x, x[::-1]], np.r_[low, high[::-1]], QPen(Qt.NoPen), colour))

    def marks(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: QColor,
        name: str = "",
        symbol: str = "o",
        size: float = 7,
        opacity: float = 1,
        tips: Sequence[str] | None = None,
    ) -> pg.ScatterPlotItem:
        """An opacity of 0 gives outlines. Each of `tips` comes from `tooltip`."""
        item = _Marks(
            x=x, y=y, symbol=symbol, size=size, brush=faded(colour, opacity), pen=colour, data=tips,
            hoverable=tips is not None, tip=lambda x, y, data: f"<p>{data}</p>",
        )  # fmt: skip
        self.addItem(item)
        self.key(name, (GLYPHS if opacity else OUTLINES)[symbol], colour)
        return item

    def name_ticks(self, side: str, names: Sequence[str]) -> None:
        """Names for the places 0, 1, 2... of the axis "bottom" or "left"."""
        axis, look = self.getAxis(side), self.look
        axis.names = list(names)
        axis.setToolTip(tooltip(axis.title, *names))
        if side == "left":
            widest = max(map(look.width, axis.tickStrings(range(len(names)), 1, 1)))
            axis.setWidth(widest + 3 * PAD + look.line_height * bool(axis.title))
        self.setRange(**{"xRange" if side == "bottom" else "yRange": (-0.5, len(names) - 0.5)})

    def resizeEvent(self, _event: Any) -> None:
        self._keys.setTextWidth(self.width())
        self.layout.setRowFixedHeight(0, self._keys.boundingRect().height() if self.keys else PAD)
        self.layout.setGeometry(self.contentsRect())  # or it would wait for the next resize


class _Path(pg.PlotCurveItem):
    """Drawn in pixels. pyqtgraph's pens become hairlines in a file of high resolution."""

    def __init__(self, x: ArrayLike, y: ArrayLike, pen: QPen, fill: QColor | None = None) -> None:
        super().__init__(np.asarray(x, float), np.asarray(y, float), connect="finite")
        self._pen, self._fill = pen, fill

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setTransform(self.sceneTransform().inverted()[0], True)
        painter.setPen(self._pen)
        painter.setBrush(Qt.NoBrush if self._fill is None else self._fill)
        painter.drawPath(self.sceneTransform().map(self.getPath()))


class _Marks(pg.ScatterPlotItem):
    """Drawn in pixels, with one pen. pyqtgraph's are bitmaps, or slow and large in a file."""

    def paint(self, painter: QPainter, *_: Any) -> None:
        symbol, size, to_scene = self.opts["symbol"], self.opts["size"], self.sceneTransform()
        shape = QTransform.fromScale(size, size).map(Symbols[symbol])
        in_sight = self.getViewBox().sceneBoundingRect().adjusted(-1, -1, 1, 1)
        painter.setRenderHint(QPainter.Antialiasing)
        painter.setTransform(to_scene.inverted()[0], True)
        painter.setPen(QPen(self.opts["pen"].color(), 1))
        painter.setBrush(self.opts["brush"])
        points = np.column_stack(self.getData())
        for x, y in points[np.isfinite(points).all(axis=1)].tolist():
            if not in_sight.contains(centre := to_scene.map(QPointF(x, y))):
                continue  # an SVG clips nothing
            if symbol == "o":  # a path would take four curves
                painter.drawEllipse(centre, size / 2, size / 2)
            else:
                painter.drawPath(shape.translated(centre))


class _Axis(pg.AxisItem):
    """Shortens its title and its ticks' names to the room that they have."""

    def __init__(self, side: str, look: Style, title: str) -> None:
        self.look, self.title = look, title
        self.names: list[str] = []
        self.text_of = "{:.12g}".format
        super().__init__(side, pen=QPen(look.faint, 1), textPen=look.ink, maxTickLength=4)
        self.setStyle(tickFont=look.font, maxTickLevel=0, tickAlpha=255, hideOverlappingLabels=EDGE)
        self.enableAutoSIPrefix(False)
        self.label.setFont(look.font)
        self.setLabel(escape(title))
        self.setToolTip(title and tooltip(title))

    def resizeEvent(self, event: Any = None) -> None:
        room = max(self.width(), self.height(), 3 * self.look.line_height)
        self.label.setHtml(coloured(escape(self.look.shortened(self.title, room)), self.look.ink))
        if self.names and self.orientation == "left":
            font, fit = (
                QFont(self.look.font),
                self.height() / len(self.names) / self.look.line_height,
            )
            font.setPointSizeF(font.pointSizeF() * np.clip(fit, SMALLEST, 1))
            self.style["tickFont"] = font
        super().resizeEvent(event)

    def tickValues(self, low: float, high: float, size: float) -> list:
        if self.names:
            needed = self.look.line_height * (SMALLEST if self.orientation == "left" else 1)
            every = int(np.ceil(needed * len(self.names) / max(size, 1)))
            return [(1, list(range(0, len(self.names), every)))]
        # pyqtgraph's ticks are too few on a long axis, and may overlap on a short one.
        spacing, values = super().tickValues(low, high, size * max(size / 250, 1))[0]
        needed = self.look.line_height
        if self.orientation == "bottom":
            needed = max(map(self.look.width, self.tickStrings(values, 1, spacing)), default=0)
        return [(spacing, values[:: int((needed + PAD) * abs(high - low) / spacing / size) + 1])]

    def tickStrings(self, values: Sequence[float], _scale: float, _spacing: float) -> list[str]:
        if not self.names:
            return [self.text_of(round(value, 14) + 0.0) for value in values]
        look, room, lines = self.look, self.width() / max(len(values), 1) - PAD, NAME_LINES
        if self.orientation == "left":
            room = look.room_for_name(look.width("m" * NAME_WIDTH))
            lines = int(np.clip(self.height() / look.line_height / len(self.names), 1, lines))
        elif not look.has_tips:
            lines *= 2
        names = (look.wrapped(self.names[int(value)], room, lines) for value in values)
        return ["\n".join(look.shortened(line, room) for line in name) for name in names]


class PlotView(pg.GraphicsView):
    """Shows a `Plot`, or a pyqtgraph layout of several. It is hidden while it has none."""

    def __init__(self, parent: Any = None) -> None:
        super().__init__(parent, background=None)
        self.setBackgroundRole(QPalette.Base)
        self.plot: Any = None

    def show_plot(self, plot: pg.GraphicsWidget | None) -> None:
        self.plot = plot
        self.setCentralItem(plot)
        self.setVisible(plot is not None)
