"""A scene as a file, on the clipboard or in a report.

Orange's own writers read an SVG back in the locale's encoding, and size a PNG by the screen.
These depend on neither.
"""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from AnyQt.QtCore import QBuffer, QEvent, QIODevice, QMarginsF, QRect, QRectF, QSizeF, Qt
from AnyQt.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from AnyQt.QtSvg import QSvgGenerator
from AnyQt.QtWidgets import QApplication, QGraphicsItem, QGraphicsScene, QGraphicsWidget
from pyqtgraph import GraphicsView, ScatterPlotItem, ViewBox

from .svg import compacted

Paint = Callable[[QPainter, QRect], None]


class Painted(QGraphicsItem):
    def __init__(self, rect: QRect, paint: Paint) -> None:
        super().__init__()
        self._rect, self._paint = rect, paint

    def boundingRect(self) -> QRectF:
        return QRectF(self._rect)

    def paint(self, painter: QPainter, _option: Any, _widget: Any = None) -> None:
        self._paint(painter, self._rect)


MARGIN = 12
DENSITY = 3  # a PNG's pixels for each of the screen's: about 300 to the inch, as journals ask
MOST_PIXELS = 40e6
LONGEST_SIDE = 32_000  # Qt paints no larger image
INCHES_PER_METRE = 39.37


class Paper(QGraphicsScene):
    """A scene that can hold pyqtgraph's plots, which measure themselves by a view."""

    def __init__(self) -> None:
        super().__init__()
        self._view = GraphicsView()
        self._view.setScene(self)

    def add_plot(self, plot: QGraphicsWidget, rect: QRect) -> None:
        self.addItem(plot)
        plot.setGeometry(QRectF(rect))
        # An axis learns how wide its labels are by painting them.
        scratch = QImage(1, 1, QImage.Format_RGB32)
        for _ in range(3):
            QApplication.sendPostedEvents(None, QEvent.LayoutRequest)
            _paint(self, scratch)


def _frame(scene: QGraphicsScene) -> QRectF:
    frame = QRectF()
    for item in scene.items():
        if item.parentItem() is None:  # a plot's parts claim more room than they take
            frame |= item.sceneBoundingRect()
    return QRectF(frame.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN).toAlignedRect())


def _dots_per_inch() -> int:
    """The one that the scene's text was measured at."""
    return round(QApplication.primaryScreen().logicalDotsPerInch())


def _paint(scene: QGraphicsScene, device: QPaintDevice, scale: float = 1) -> None:
    for item in scene.items():
        if isinstance(item, ViewBox):
            item.prepareForPaint()
        elif isinstance(item, ScatterPlotItem):  # as vectors
            item.setExportMode(True, {"resolutionScale": scale})
    frame = _frame(scene)
    with QPainter(device) as painter:
        page = QRectF(0, 0, scale * frame.width(), scale * frame.height())
        painter.fillRect(page, Qt.white)  # faint shades mean nothing on a report's grey
        painter.setRenderHint(QPainter.Antialiasing)
        scene.render(painter, page, frame)


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.WriteOnly)
    return buffer


def image_of(scene: QGraphicsScene) -> QImage:
    size = _frame(scene).size()
    width, height = size.width(), size.height()
    scale = min(DENSITY, (MOST_PIXELS / width / height) ** 0.5, LONGEST_SIDE / max(width, height))
    image = QImage((size * scale).toSize(), QImage.Format_RGB32)
    image.fill(Qt.white)
    _paint(scene, image, scale)
    # Only now, or the text would grow twice.
    density = round(_dots_per_inch() * scale * INCHES_PER_METRE)
    image.setDotsPerMeterX(density)
    image.setDotsPerMeterY(density)
    return image


def png_of(scene: QGraphicsScene) -> bytes:
    buffer = _buffer()
    image_of(scene).save(buffer, "PNG")
    return buffer.data().data()


def svg_of(scene: QGraphicsScene) -> bytes:
    buffer, svg, size = _buffer(), QSvgGenerator(), _frame(scene).size()
    svg.setOutputDevice(buffer)
    svg.setResolution(_dots_per_inch())
    svg.setSize(size.toSize())
    svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
    _paint(scene, svg)
    return compacted(buffer.data().data())


def pdf_of(scene: QGraphicsScene) -> bytes:
    buffer = _buffer()
    pdf, inches = QPdfWriter(buffer), QSizeF(_frame(scene).size()) / _dots_per_inch()
    pdf.setResolution(_dots_per_inch())
    pdf.setPageSize(QPageSize(inches, QPageSize.Inch, "", QPageSize.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    _paint(scene, pdf)
    return buffer.data().data()


class Writer(NamedTuple):
    """What Orange's Save Image dialog asks of a format."""

    DESCRIPTION: str
    EXTENSIONS: tuple[str, ...]
    PRIORITY: int
    encode: Callable[[QGraphicsScene], bytes]

    def write(self, filename: str, scene: QGraphicsScene) -> None:
        Path(filename).write_bytes(self.encode(scene))


WRITERS = [
    Writer("Portable Network Graphics", (".png",), 50, png_of),
    Writer("Scalable Vector Graphics", (".svg",), 100, svg_of),
    Writer("Portable Document Format", (".pdf",), 110, pdf_of),
]


def picture_html(scene: QGraphicsScene, as_pixels: bool = False) -> str:
    """For `report_raw`: the scene, no wider than the page."""
    kind, encode = ("png", png_of) if as_pixels else ("svg+xml", svg_of)
    source = f"data:image/{kind};base64,{b64encode(encode(scene)).decode()}"
    return f'<div><img style="max-width: 100%; max-height: none" src="{source}"/></div>'


class ExportMixin:
    """Save Image and Copy for a widget whose `scene` property gives a scene, or None."""

    graph_name = "scene"
    graph_writers = WRITERS

    def copy_to_clipboard(self) -> None:
        if (scene := getattr(self, self.graph_name)) is not None:
            QApplication.clipboard().setImage(image_of(scene))
