"""The recommendation, the curve, and the panel's features and classes: on screen and as HTML."""

from collections.abc import Iterable, Sequence
from html import escape

from AnyQt.QtCore import QEvent, Qt
from AnyQt.QtGui import QTextOption
from AnyQt.QtWidgets import QLabel, QTextBrowser, QVBoxLayout, QWidget

from ...panels import advice
from ...panels.curve import Panel, PanelCurve
from ...panels.review import Member, PanelReview
from ...tables.flattery import leading
from ...tables.phrases import decimal, interval, percent
from ..common.controls import splitter
from ..common.rich_text import more, paragraphs, table_html
from ..common.style import Style, changes_look, coloured
from ..common.table import Cell
from ..common.text import tooltip
from .curve_plot import CurveView

MOST_CONFUSED, MOST_IN_A_TIP = 20, 40
LETTERS_ON_SCREEN, LETTERS_ON_PAPER = 110, 500  # in which a feature's pairs are named
UNSTEADY = "A feature that few folds chose is one of many that would do, or luck."
BALANCED = (
    "Balanced accuracy is the share of a class's rows that is found, averaged over the classes."
)


def features_html(review: PanelReview, look: Style, letters: int) -> str:
    all_letters = sum(len(pair.name) for pair in review.pairs) or 1
    most_pairs = max(2, letters * len(review.pairs) // all_letters)
    folds, members = len(review.panel.fold_features), review.members
    columns = {
        "Feature": [f"{k + 1}.&nbsp;<b>{_name(m.name, look)}</b>" for k, m in enumerate(members)],
        "Price": [advice.amount(each.price) for each in members] * review.curve.is_priced,
        "What it adds": [_role(each, len(review.pairs), most_pairs, look) for each in members],
        "Chosen in folds": [_folds(each, folds, look) for each in members],
        "Could stand in": [
            escape(advice.stand_ins(each, review.curve.is_priced)) for each in members
        ],
    }
    shown = {title: cells for title, cells in columns.items() if any(cells)}
    table = _table(list(shown), zip(*shown.values(), strict=True), look)
    is_unsteady = any(each.folds < folds / 2 for each in members)
    return table + paragraphs(UNSTEADY * is_unsteady, ink=look.faint)


def _role(member: Member, pairs: int, most: int, look: Style) -> str:
    role = escape(advice.role(member, pairs, most)).replace(" vs ", "&nbsp;vs&nbsp;")
    if not (named := member.tells_apart or member.helps):
        return role if member.is_gain else coloured(role, look.faint)
    if look.has_tips and len(named) > most:
        return f'<span title="{escape(tooltip(member.name, *named[:MOST_IN_A_TIP]))}">{role}</span>'
    return role


def _folds(member: Member, folds: int, look: Style) -> str:
    words = _unbroken("forced in" if member.is_forced else f"{member.folds} of {folds}")
    return coloured(words, look.orange) if member.folds < folds / 2 else words


def classes_html(review: PanelReview, look: Style) -> str:
    """The weakest class first, and then the pairs."""
    validation = leading(review.validation)
    tested = [(name, each) for name, each in validation.recall.items() if interval(each)]
    rows = [
        (_name(name, look), f"<b>{percent(each.value)}</b>&nbsp;{_faint(interval(each), look)}")
        for name, each in sorted(tested, key=lambda each: each[1].value)
    ]
    missed = paragraphs(advice.missed_classes(review), ink=look.orange)
    return _table(["Class", "Rows found (recall)"], rows, look) + missed + _pairs(review, look)


def _pairs(review: PanelReview, look: Style) -> str:
    if not review.pairs:
        return ""
    summary, confused = f"<p><b>{escape(advice.pairs_summary(review))}</b></p>", review.confused
    rows = [
        (escape(p.name), _unbroken(f"{p.mixed_up:,} of {p.rows:,}"), decimal(p.auc.value))
        for p in confused[:MOST_CONFUSED]
    ]
    table = _table(["Pair", "Mixed up", "Separation"], rows, look) * bool(rows)
    return summary + table + more(len(confused) - len(rows))


def _table(titles: list[str], rows: Iterable[Sequence[str]], look: Style) -> str:
    """Of cells that are HTML already."""
    lines = ([Cell(html=html) for html in row] for row in rows)
    return table_html([Cell(html=_unbroken(title)) for title in titles], lines, look, is_wide=True)


def _name(name: str, look: Style) -> str:
    return _unbroken(name) if look.width(name) < look.width("m" * 14) else escape(name)


def _faint(words: str, look: Style) -> str:
    return coloured(_unbroken(words), look.faint)


def _unbroken(words: str) -> str:
    return f'<span style="white-space: nowrap">{escape(words)}</span>'


class ResultView(QWidget):
    _shown: tuple[PanelCurve, Sequence[Panel], PanelReview | None] | None = None

    def __init__(self) -> None:
        super().__init__()
        self.headline, self.context = (
            QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop) for _ in range(2)
        )
        font = self.font()
        font.setBold(True)
        font.setPointSizeF(font.pointSizeF() * 1.2)
        self.headline.setFont(font)
        self.headline.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.headline.setToolTip(BALANCED)
        self.curve_view, self.features, self.classes = CurveView(), QTextBrowser(), QTextBrowser()

        for browser in (self.features, self.classes):
            browser.setWordWrapMode(QTextOption.WordWrap)  # never within a name or a number
        self.classes.setMinimumWidth(self.fontMetrics().horizontalAdvance("m" * 19))
        top = splitter(Qt.Horizontal, self.curve_view, self.classes, sizes=[620, 330])
        self._body = splitter(Qt.Vertical, top, self.features, sizes=[390, 230])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(self.headline)
        layout.addWidget(self.context)
        layout.addWidget(self._body, stretch=1)

    def show_notice(self, notice: str) -> None:
        self._shown = None
        self.headline.clear()
        self.context.setText(notice)
        self.curve_view.show_plot(None)
        self._body.hide()

    def show_curve(
        self, curve: PanelCurve, panels: Sequence[Panel], review: PanelReview | None
    ) -> None:
        """There is no `review` while points are still coming."""
        self._shown, look = (curve, panels, review), Style.of(self)
        self._body.show()
        self.curve_view.show_curve(curve, panels, review.panel if review else None)
        if review is None:
            self.headline.setText(f"Testing panels\n{len(panels)} of {len(curve.limits)} done")
            self.context.setText("Each is chosen anew in every fold, and tested on other rows.")
            self.features.clear()
            self.classes.clear()
            return
        self.headline.setText("\n".join(advice.headline(review)))
        hint = " Click a point for another." * (len(panels) > 1)
        self.context.setText(advice.context(review) + hint)
        self.features.setHtml(features_html(review, look, LETTERS_ON_SCREEN))
        self.classes.setHtml(classes_html(review, look))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if changes_look(event) and self._shown:
            self.show_curve(*self._shown)
