"""A row's value against two classes' usual values, each class in a lane of its own."""

from collections.abc import Sequence
from math import isnan

from AnyQt.QtCore import QPointF, QRect, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QPen

from ...explain.rows.readings import Reading
from ...explain.sentences import percent
from ..common.style import PAD, Style, faded

LEAST_WIDTH = 4  # a range of one value must still show


def paint_ranges(
    painter: QPainter, cell: QRect, reading: Reading, colours: Sequence[QColor], look: Style
) -> None:
    texts = [usual.text for usual in reading.usual]
    texts += [f"same in {percent(share)}" for share in reading.shares]
    # A shortened number would be a wrong one, so the text gets all the room that it needs.
    room = max(map(look.width, [*texts, "00.0 to 00.00"]))
    height, width = cell.height() // 2, max(cell.width() - room - 3 * PAD, 0)
    tracks = []
    for lane, text in enumerate(texts):
        top = cell.top() + lane * height
        place = QRect(cell.right() - room, top, room, height)
        look.text(painter, place, text, look.faint, Qt.AlignLeft)
        tracks.append(QRectF(cell.left() + PAD, top + 0.2 * height, width, 0.6 * height))

    if reading.usual:
        _paint_numbers(painter, tracks, reading, colours, look)
    for track, colour, share in zip(tracks, colours, reading.shares, strict=False):
        painter.fillRect(track, look.neutral)
        painter.fillRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), colour)


def _paint_numbers(
    painter: QPainter,
    tracks: Sequence[QRectF],
    reading: Reading,
    colours: Sequence[QColor],
    look: Style,
) -> None:
    ends = [end for usual in reading.usual for end in usual.quantiles]
    has_value = not (reading.ignored or isnan(reading.value))
    ends += [reading.value] * has_value
    low, span = min(ends), max(ends) - min(ends) or 1

    def x(value: float) -> float:
        return tracks[0].left() + (value - low) / span * tracks[0].width()

    for track, colour, usual in zip(tracks, colours, reading.usual, strict=True):
        for outer, fill in enumerate((faded(colour, 0.4), colour)):
            left, right = x(usual.quantiles[outer]), x(usual.quantiles[-1 - outer])
            width = max(right - left, LEAST_WIDTH)
            box = QRectF((left + right - width) / 2, track.top(), width, track.height())
            painter.fillRect(box, fill)
    if has_value:
        at = x(reading.value)
        painter.setPen(QPen(look.ink, 1.6))
        painter.drawLine(QPointF(at, tracks[0].top() - 2), QPointF(at, tracks[1].bottom() + 2))
