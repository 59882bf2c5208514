"""The model as a whole: one line, and the rest on demand."""

from html import escape

from AnyQt.QtCore import QEvent, Qt
from AnyQt.QtGui import QFontMetrics
from AnyQt.QtWidgets import QLabel, QSizePolicy, QToolButton

from ...featuremap import model_text
from ...featuremap.summary import Summary
from ..common.style import Style, changes_look, coloured

NO_MODEL = "Connect the Model output of Per-Pair SFS OVO SVM to see its map."
WARNING = "⚠"


def whole_html(summary: Summary, style: Style) -> str:
    accuracy = model_text.accuracy(summary)
    lead = escape(accuracy) if summary.new_score else f"<b>{escape(accuracy)}</b>"
    parts = model_text.weakest_class, model_text.needs, model_text.suspects
    lines = [
        coloured(escape(summary.difference), style.orange),
        summary.new_score and f"<b>{escape(summary.new_score)}</b>",
        accuracy and f"{lead} {escape(model_text.test(summary))}",
        coloured(escape(" ".join(model_text.cautions(summary))), style.orange),
        *(escape(part(summary)) for part in parts),
    ]
    return "<br/>".join(filter(None, lines))


class Headline(QLabel):
    """`button` unfolds it."""

    summary: Summary | None = None

    def __init__(self) -> None:
        super().__init__(NO_MODEL, textFormat=Qt.RichText)
        self.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self.button = QToolButton(checkable=True)
        self.button.toggled.connect(lambda: self.show_summary(self.summary))

    def show_summary(self, summary: Summary | None) -> None:
        self.summary, is_open = summary, self.button.isChecked()
        self.button.setEnabled(summary is not None)
        self.setWordWrap(is_open)
        warnings = [summary.difference, *model_text.cautions(summary)] if summary else []
        warning = " ".join(filter(None, warnings))
        # On the button too, where a narrow window cannot cut it off.
        self.button.setText("Less" if is_open else f"{WARNING} More" if warning else "More")
        if summary is None:
            self.setText(NO_MODEL)
        else:
            style = Style.of(self)
            self.setText(whole_html(summary, style) if is_open else self._line(summary, warning))
        self.setToolTip(f"<p>{escape(model_text.method(summary))}</p>" if summary else "")

    def _line(self, summary: Summary, warning: str) -> str:
        style, lead = Style.of(self), model_text.headline(summary)
        room = self.width() - QFontMetrics(style.bold).horizontalAdvance(f"{lead}mm")
        rest = style.metrics.elidedText(warning and f"{WARNING} {warning}", Qt.ElideRight, room)
        return f"<b>{escape(lead)}</b>&nbsp; {coloured(escape(rest), style.orange)}"

    def event(self, event: QEvent) -> bool:
        if self.summary and (event.type() == QEvent.Resize or changes_look(event)):
            self.show_summary(self.summary)
        return super().event(event)
