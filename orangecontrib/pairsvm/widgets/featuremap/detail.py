"""The panel that explains one pair."""

from collections.abc import Callable
from html import escape

import numpy as np
from AnyQt.QtCore import QEvent, QSize, Qt
from AnyQt.QtGui import QPalette, QTextOption
from AnyQt.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy, QTextBrowser
from Orange.data import Table

from ...explain import sentences
from ...explain.sentences import percent
from ...explain.summary import Summary
from ..text import tooltip
from .plots import CurvePlot, RowsPlot
from .style import Style, mix


def pair_html(summary: Summary, pair: int, look: Style, shorten: Callable[[str], str] = str) -> str:
    """The pair's sentence, confusion matrix and notes."""
    caution, notes = sentences.caution(summary, pair), " ".join(sentences.notes(summary, pair))
    paragraphs = [
        f"<b>{escape(summary.title(pair))}</b><br/>{escape(sentences.headline(summary, pair))}",
        caution and f'<b style="color: {look.orange.name()}">{escape(caution)}</b>',
    ]
    start = '<p style="margin-top: 0; margin-bottom: 4px">'
    return (
        "".join(f"{start}{text}</p>" for text in paragraphs if text)
        + _matrix_html(summary, pair, look, shorten)
        + f'<p style="margin-top: 4px; color: {look.faint.name()}">{escape(notes)}</p>'
    )


def _matrix_html(summary: Summary, pair: int, look: Style, shorten: Callable[[str], str]) -> str:
    measures = summary.measures[pair]
    names = [escape(shorten(name)) for name in summary.side_names(pair)]

    def cell(text: str, extra: str = "") -> str:
        return f'<td align="center" valign="middle" style="padding: 0 3px" {extra}>{text}</td>'

    faint = f'<span style="color: {look.faint.name()}">'
    heads = ["Actual", *names, "Precision", "Recall", "F1"]
    rows = [
        cell("") + cell(f"{faint}Predicted</span>", 'colspan="2"'),
        "".join(cell(f"{faint}{head}</span>") for head in heads),
    ]
    for side, name in enumerate(names):
        row = f'<td align="right" valign="middle">{name}</td>'
        for predicted, count in enumerate(measures.counts[side]):
            share = count / max(1, measures.counts[side].sum())
            tint = mix(
                look.base, look.blue if predicted == side else look.orange, 0.06 + 0.4 * share
            )
            row += cell(f"{count:,}", f'bgcolor="{tint.name()}"')
        per_side = measures.precisions, measures.recalls, measures.f1s
        rows.append(row + "".join(cell(percent(values[side])) for values in per_side))
    overall = (
        f"Accuracy {percent(measures.accuracy)}; balanced {percent(measures.balanced_accuracy)}"
    )
    rows.append(f'<td></td><td colspan="5">{overall}</td>')
    return (
        f'<table cellspacing="2" cellpadding="1">{"".join(f"<tr>{r}</tr>" for r in rows)}</table>'
    )


class DetailPanel(QFrame):
    def __init__(self) -> None:
        super().__init__(frameShape=QFrame.StyledPanel, autoFillBackground=True)
        self.setBackgroundRole(QPalette.Base)
        self.text = QTextBrowser(frameShape=QFrame.NoFrame, openLinks=False)
        self.text.setWordWrapMode(QTextOption.WordWrap)
        self.curve, self.rows = CurvePlot(), RowsPlot()
        self.no_rows = QLabel("Connect Data to see this pair's rows.", wordWrap=True, enabled=False)
        self.no_rows.setAlignment(Qt.AlignCenter)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        for part, stretch in ((self.text, 9), (self.curve, 5), (self.rows, 5), (self.no_rows, 3)):
            part.setMinimumSize(100, 120)
            part.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Ignored)
            layout.addWidget(part, stretch)
        self.text.setMinimumWidth(240)
        self.show_pair(None, None, None, np.zeros(0))

    def sizeHint(self) -> QSize:
        return QSize(900, 16 * self.fontMetrics().lineSpacing())

    def show_pair(
        self, summary: Summary | None, pair: int | None, data: Table | None, classes: np.ndarray
    ) -> None:
        self._shown = summary, pair, data, classes
        if summary is None or pair is None:
            self.text.setPlainText("Click a pair to see its details." if summary else "")
            self.text.setToolTip("")
            for part in (self.curve, self.rows, self.no_rows):
                part.hide()
            return
        look, problem = Style(self.palette(), self.font()), summary.problems[pair]
        room = look.width("m" * 12)
        self.text.setHtml(
            pair_html(
                summary,
                pair,
                look,
                lambda name: look.metrics.elidedText(name, Qt.ElideMiddle, room),
            )
        )
        self.text.setToolTip(tooltip(summary.title(pair)))
        self.curve.setVisible(bool(problem.steps))
        self.curve.show_pair(summary, pair, look)
        self.no_rows.setVisible(data is None)
        self.rows.setVisible(data is not None and bool(problem.subset))
        if data is not None and problem.subset:
            self.rows.show_pair(summary, pair, look, data, classes)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.PaletteChange, QEvent.FontChange) and hasattr(self, "_shown"):
            self.show_pair(*self._shown)
