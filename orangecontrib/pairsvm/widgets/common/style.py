"""Colours and text for painted views, in light and dark themes.

The two accents are blue and orange: they differ in lightness too, so that colour-blind readers
can tell them apart.
"""

import re
from collections.abc import Sequence
from html import escape
from math import dist

from AnyQt.QtCore import QEvent, QRect, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetrics, QPainter, QPalette, QTextDocument
from AnyQt.QtWidgets import QGraphicsScene, QWidget
from Orange.data import DiscreteVariable

PAD = 5
BLUE, ORANGE = QColor("#0b5cad"), QColor("#d55e00")
BLUE_ON_DARK, ORANGE_ON_DARK = QColor("#56b4e9"), QColor("#f0963c")
WORD = r"\S+?(?:[-_](?=[^\W\d])| |$)"  # with what ends it; 1e-05 and 2020-01 stay whole
WHOLE_NAME = 40  # in letters m
LEAST_COLOUR_DISTANCE = 110  # in red, green and blue, each from 0 to 255
LEAST_CONTRAST = 0.36  # in brightness, from 0 to 1, between a mark and its background


def mix(start: QColor, end: QColor, share: float) -> QColor:
    channels = zip(start.getRgb()[:3], end.getRgb()[:3], strict=True)
    return QColor(*(round(a + (b - a) * share) for a, b in channels))


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(*colour.getRgb()[:3], round(255 * opacity))


def brightness(colour: QColor) -> float:
    red, green, blue = colour.getRgbF()[:3]
    return 0.3 * red + 0.59 * green + 0.11 * blue


def coloured(html: str, colour: QColor | None) -> str:
    return f'<span style="color: {colour.name()}">{html}</span>' if html and colour else html


def changes_look(event: QEvent) -> bool:
    return event.type() in (QEvent.PaletteChange, QEvent.FontChange)


def legend(parts: Sequence[str]) -> str:
    """Join HTML entries, so that lines break only between them."""
    return " ".join(
        f'<span style="white-space: nowrap">{part}&nbsp;&nbsp;&nbsp;</span>' for part in parts
    )


class Style:
    def __init__(self, palette: QPalette, font: QFont, has_tips: bool = True) -> None:
        self.has_tips = has_tips
        self.base, self.ink = palette.color(QPalette.Base), palette.color(QPalette.Text)
        self.highlight = palette.color(QPalette.Active, QPalette.Highlight)
        self.faint, self.line = mix(self.base, self.ink, 0.66), mix(self.base, self.ink, 0.14)
        self.neutral = mix(self.base, self.ink, 0.07)
        dark = self.base.lightness() < 128
        self.blue, self.orange = (BLUE_ON_DARK, ORANGE_ON_DARK) if dark else (BLUE, ORANGE)
        self.font, self.bold = QFont(font), QFont(font)
        self.bold.setBold(True)
        self.metrics = QFontMetrics(font)
        self.line_height = self.metrics.lineSpacing()
        self.row_height = self.line_height + 8

    @classmethod
    def of(cls, widget: QWidget) -> "Style":
        return cls(widget.palette(), widget.font())

    @classmethod
    def on_paper(cls, font: QFont) -> "Style":
        """For reports and saved images, which are light in every theme."""
        return cls(QPalette(QColor("white")), font, has_tips=False)

    def visible(self, colour: QColor) -> QColor:
        """The colour, moved towards the ink until it stands out, as yellow on white does not."""
        base = brightness(self.base)
        reach = brightness(self.ink) - base
        contrast = (brightness(colour) - base) * (1 if reach > 0 else -1)
        if contrast >= min(LEAST_CONTRAST, abs(reach)):
            return colour
        return mix(colour, self.ink, min(1, (LEAST_CONTRAST - contrast) / (abs(reach) - contrast)))

    def class_colour(self, target: DiscreteVariable, name: str) -> QColor:
        """The colour that Orange gives this class, made visible."""
        return self.visible(QColor(*target.colors[target.values.index(name)].tolist()))

    def apart_from(self, own: QColor, other: QColor) -> QColor:
        """The other colour, or an accent if the two look alike, as two of many classes' do."""

        def distance(colour: QColor) -> float:
            return dist(own.getRgb(), colour.getRgb())

        alike = distance(other) < LEAST_COLOUR_DISTANCE
        return max(self.blue, self.orange, key=distance) if alike else other

    @staticmethod
    def ink_on(fill: QColor) -> QColor:
        return QColor("black" if brightness(fill) > 0.45 else "white")

    def width(self, text: str) -> int:
        return self.metrics.horizontalAdvance(text) + 1

    def html_width(self, html: str) -> int:
        document = QTextDocument()
        document.setDefaultFont(self.font)
        document.setHtml(html)
        return round(document.idealWidth()) + 1

    def shortened(self, text: str, width: float) -> str:
        # Long names often differ at their ends only.
        return self.metrics.elidedText(text, Qt.ElideMiddle, int(width))

    def fitting(self, names: Sequence[str], width: float) -> str:
        """As many names as fit, and how many more there are."""
        text = ""
        for shown in range(1, len(names) + 1):
            longer = ", ".join(names[:shown]) + f" +{len(names) - shown:,}" * (shown < len(names))
            if text and self.width(longer) > width:
                break
            text = longer
        return text.replace("\n", " ")

    def room_for_name(self, on_screen: float) -> int:
        """Paper has no tooltip to complete a shortened name, and no edge to stay within."""
        return int(on_screen if self.has_tips else max(on_screen, self.width("m" * WHOLE_NAME)))

    def wrapped(self, text: str, width: float, most_lines: int) -> list[str]:
        """One long word, or the last line, may still be too wide."""
        lines: list[str] = []
        for word in re.findall(WORD, " ".join(text.split())):
            if lines and (
                len(lines) >= most_lines or self.width(lines[-1] + word.strip()) <= width
            ):
                lines[-1] += word
            else:
                lines.append(word)
        return [line.strip() for line in lines]

    def text(
        self,
        painter: QPainter,
        rect: QRect,
        text: str,
        ink: QColor | None = None,
        align: Qt.AlignmentFlag = Qt.AlignHCenter,
        bold: bool = False,
    ) -> None:
        if not text:
            return
        painter.setFont(self.bold if bold else self.font)
        painter.setPen(ink or self.ink)
        metrics = QFontMetrics(self.bold) if bold else self.metrics
        shortened = metrics.elidedText(text, Qt.ElideMiddle, rect.width())
        flags = align | Qt.AlignVCenter | Qt.TextSingleLine | Qt.TextDontClip
        painter.drawText(rect, flags, shortened)

    def lines(
        self,
        painter: QPainter,
        rect: QRect,
        lines: Sequence[str],
        ink: QColor | None = None,
        align: Qt.AlignmentFlag = Qt.AlignHCenter,
    ) -> None:
        top = rect.top() + (rect.height() - len(lines) * self.line_height) // 2
        for index, line in enumerate(lines):
            band = QRect(
                rect.left(), top + index * self.line_height, rect.width(), self.line_height
            )
            self.text(painter, band, line, ink, align)

    def listing(self, painter: QPainter, rect: QRect, text: str, ink: QColor | None = None) -> None:
        """Text whose start matters most."""
        inner = rect.adjusted(PAD, 0, 0, 0)
        start = self.metrics.elidedText(text, Qt.ElideRight, inner.width() - 1)
        self.text(painter, inner, start, ink, Qt.AlignLeft)

    def upright_text(self, painter: QPainter, rect: QRect, text: str) -> None:
        painter.save()
        rect = rect.adjusted(0, 0, 0, -PAD)
        painter.translate(rect.left(), rect.bottom() + 1)
        painter.rotate(-90)
        lines = self.wrapped(text, rect.height(), rect.width() // self.line_height)
        self.lines(painter, QRect(0, 0, rect.height(), rect.width()), lines, align=Qt.AlignLeft)
        painter.restore()

    def add_text(self, scene: QGraphicsScene, html: str, top: int, width: int) -> int:
        """Returns its bottom."""
        item = scene.addText("", self.font)
        item.setDefaultTextColor(self.ink)
        item.setHtml(html)
        item.setTextWidth(width)
        item.setY(top)
        return item.sceneBoundingRect().toAlignedRect().bottom()

    def swatch(self, fill: QColor, text: str) -> str:
        """A tile for a legend, as HTML."""
        colours = f"background-color: {fill.name()}; color: {self.ink_on(fill).name()}"
        return f'<span style="{colours}">&nbsp;{escape(text)}&nbsp;</span>'
