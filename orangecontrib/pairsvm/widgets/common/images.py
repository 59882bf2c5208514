"""A scene as a file, on the clipboard or in a report.

Orange's own writers read an SVG back in the locale's encoding, and size a PNG by the screen.
These depend on neither.
"""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from AnyQt.QtCore import QBuffer, QEvent, QIODevice, QMarginsF, QRect, QRectF, QSizeF, Qt
from AnyQt.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from AnyQt.QtSvg import QSvgGenerator
from AnyQt.QtWidgets import QApplication, QGraphicsItem, QGraphicsScene, QGraphicsWidget
from pyqtgraph import AxisItem, GraphicsScene, GraphicsView

Paint = Callable[[QPainter, QRect], None]
MARGIN = 12
DENSITY = 3  # a PNG's pixels for each of the screen's: about 300 to the inch, as journals ask
MOST_PIXELS = 40e6
LONGEST_SIDE = 32_000  # Qt paints no larger image
INCHES_PER_METRE = 39.37
# Qt's SVG has one group for its defaults, and in it one for each change of pen, brush or font.
GROUP = re.compile(r"<g ([^>]*)>\s*(.*?)(?=</?g\b)", re.DOTALL)
SHAPE = re.compile(r"<(\w+)([^>]*)(>[^<]*</text>|>)")
INHERITED = re.compile(r'\s*(?:fill|stroke|font)[\w-]*="[^"]*"')
INITIAL = {"fill-opacity": "1", "stroke-opacity": "1", "stroke-dasharray": "none"}
NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


class Painted(QGraphicsItem):
    def __init__(self, rect: QRect, paint: Paint) -> None:
        super().__init__()
        self._rect, self._paint = rect, paint

    def boundingRect(self) -> QRectF:
        return QRectF(self._rect)

    def paint(self, painter: QPainter, _option: Any, _widget: Any = None) -> None:
        self._paint(painter, self._rect)


class Paper(GraphicsScene):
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
            self.prepareForPaint()
            with QPainter(scratch) as painter:
                for item in self.items():
                    if isinstance(item, AxisItem) and item.isVisible():
                        item.paint(painter, None, None)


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


def compacted(svg: bytes) -> bytes:
    """The same picture, far smaller: Qt repeats its pen, brush and font around every shape."""
    text, look_of = re.sub(NOT_IN_XML, "", svg.decode()), cache(_look)
    (defaults, _), *groups = GROUP.findall(text)
    shapes = []
    for state, content in groups:
        for tag, own, end in SHAPE.findall(content):
            transform, look = look_of(tag, defaults, state, *INHERITED.findall(own))
            shapes.append((transform, look, f"<{tag}{INHERITED.sub('', own).rstrip()}{end}"))
    tally = Counter(item for _, look, _ in shapes for item in look.items())
    usual, places = dict(item for item, _ in reversed(tally.most_common())), []
    for transform, placed in groupby(shapes, itemgetter(0)):
        runs = []
        for look, alike in groupby(placed, itemgetter(1)):
            unusual = {name: value for name, value in look.items() if value != usual[name]}
            runs.append(_group(unusual, [shape for *_, shape in alike]))
        places.append(_group({"transform": transform}, runs))
    return f"{text.partition('<title>')[0]}{_group(usual, places)}</svg>".encode()


def _look(tag: str, *attributes: str) -> tuple[str, dict[str, str]]:
    """The transform, and the rest that such a shape uses. Later attributes override earlier."""
    look = INITIAL | dict(re.findall(r'([\w-]+)="([^"]*)"', " ".join(attributes)))
    # Other programs do not know the system's font by Qt's name for it, and would use serifs.
    look["font-family"] = f"'{look['font-family']}', sans-serif"
    unused = [f"{paint}-" for paint in ("fill", "stroke") if look[paint] == "none"]
    unused += ["transform", "opacity", *["font"] * (tag != "text")]
    used = {name: value for name, value in look.items() if not name.startswith(tuple(unused))}
    return look["transform"], used


def _group(attributes: dict[str, str], parts: list[str]) -> str:
    written = "".join(f' {name}="{value}"' for name, value in attributes.items())
    content = "\n".join(parts)
    return f"<g{written}>{content}</g>" if attributes else content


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
