"""The Learning Curve widget."""

from html import escape
from typing import NamedTuple

from AnyQt.QtCore import QEvent, QRect, QSize, Qt
from AnyQt.QtWidgets import QGraphicsScene, QLabel, QTextBrowser
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, MultiInput, Output, OWWidget

from ..assessment import outlook
from ..assessment.learning import LearningCurve, Study
from ..learner import PerPairSFSLearner
from ..tables.phrases import quoted
from .common.background import BackgroundMixin, progress_of, publish
from .common.controls import open_large, splitter
from .common.images import ExportMixin, Paper, picture_html
from .common.plot import PlotView
from .common.rich_text import paragraphs
from .common.style import Style, changes_look
from .common.text import failure_text, text_message
from .learningcurve.view import curves_plot, figures_html

FIGURE = QRect(0, 0, 620, 380)


class Found(NamedTuple):
    curves: list[LearningCurve]
    caution: str = ""
    method: str = ""  # once the curves are whole


def draw_curves(data: Table, learners: list[Learner], state: TaskState) -> Found:
    study = Study(data, learners)
    for _ in study.steps(progress_of(state)):
        publish(state, Found(study.curves(), outlook.caution(study)))
    best = outlook.best(curves := study.curves())
    return Found(curves, outlook.caution(study), outlook.method(study, best) if best else "")


class OWLearningCurve(BackgroundMixin, ExportMixin, OWWidget):
    name = "Learning Curve"
    description = "See whether more rows would help, and what accuracy to expect of them."
    icon = "icons/LearningCurve.svg"
    priority = 80
    keywords = "sample size, more data, pilot, forecast, power, training size, evaluate"
    want_control_area = False

    class Inputs:
        data = Input("Data", Table, default=True)
        learner = MultiInput("Learner", Learner)

    class Outputs:
        curves = Output("Curves", Table)

    class Error(OWWidget.Error):
        no_curve = text_message()

    class Warning(OWWidget.Warning):
        failed = text_message()
        flattered = text_message()

    found = Found([])

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWWidget.__init__(self)
        self.data: Table | None = None
        self.learners: list[Learner | None] = []
        self.headline = QLabel(wordWrap=True, alignment=Qt.AlignTop, textFormat=Qt.RichText)
        self.plot_view, self.figures = PlotView(), QTextBrowser()
        self.plot_view.setMinimumSize(260, 170)
        self.body = splitter(Qt.Vertical, self.plot_view, self.figures, sizes=[390, 250])
        self.mainArea.layout().addWidget(self.headline)
        self.mainArea.layout().addWidget(self.body, stretch=1)
        row = gui.hBox(self.mainArea)
        gui.rubber(row)
        self.button = gui.button(row, self, "Stop", callback=self._stop_or_start, autoDefault=False)
        self.handleNewSignals()
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(860, 720)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, index: int, learner: Learner | None) -> None:
        self.learners[index] = learner

    @Inputs.learner.insert
    def insert_learner(self, index: int, learner: Learner | None) -> None:
        self.learners.insert(index, learner)

    @Inputs.learner.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    def handleNewSignals(self) -> None:
        self.cancel()
        self.Error.no_curve.clear()
        self.Outputs.curves.send(None)
        # A learner's widget that sends nothing must not be taken for a wish for ours.
        learners = [each for each in self.learners or [PerPairSFSLearner()] if each is not None]
        if self.data is None:
            self._clear("Connect Data, with a categorical target.")
        elif not learners:
            self._clear("The connected learners send nothing. Check their widgets.")
        else:
            self.on_partial_result(Found([]))
            self.button.setText("Stop")
            self.button.show()
            self.start(draw_curves, self.data, learners)

    def _stop_or_start(self) -> None:
        if self.task is None:
            self.handleNewSignals()
            return
        self.cancel()
        self.button.setText("Start Again")
        self._show(self.found, "Stopped before the curves were whole.")

    def _clear(self, notice: str) -> None:
        self.button.hide()
        self._show(Found([]), "", notice)

    def _show(self, found: Found, headline: str, context: str = "") -> None:
        self.found = found
        faults = [f"{quoted([c.name])} failed. {c.fault}" for c in found.curves if c.fault]
        self.Warning.failed("\n\n".join(faults), shown=bool(faults))
        self.Warning.flattered(found.caution, shown=bool(found.caution))
        title = f"<p><big><b>{escape(headline)}</b></big></p>" * bool(headline)
        self.headline.setText(title + paragraphs(*context.split("\n"), found.caution))
        self._draw()

    def _draw(self) -> None:
        (curves, _, method), look = self.found, Style.of(self)
        best = outlook.best(curves)
        self.body.setVisible(best is not None)
        self.plot_view.show_plot(curves_plot(curves, look) if best else None)
        tables = figures_html(curves, best, look) if best and method else ""
        self.figures.setHtml(tables + paragraphs(method, ink=look.faint))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if changes_look(event) and self.found.curves:
            self._draw()

    def on_partial_result(self, found: Found) -> None:  # type: ignore[override]
        self._show(found, "Testing...", "Each learner learns from all rows first, then from fewer.")

    def on_done(self, found: Found) -> None:
        self.button.hide()
        if best := outlook.best(found.curves):
            self._show(found, outlook.headline(best), outlook.expectation(best))
            self.Outputs.curves.send(outlook.curves_table(found.curves))
        else:
            self._show(found, "", "No learner could be tested. The warning below says why.")

    def on_exception(self, ex: Exception) -> None:
        message = failure_text(ex)
        self.Error.no_curve(message)
        self._clear(message)

    @property
    def scene(self) -> QGraphicsScene | None:
        """For Save Image and the report."""
        if not self.found.method:
            return None
        paper = Paper()
        paper.add_plot(curves_plot(self.found.curves, Style.on_paper(self.font())), FIGURE)
        return paper

    def send_report(self) -> None:
        curves, _, method = self.found
        if not (method and (best := outlook.best(curves))):
            return
        faults = str(self.Warning.failed) * self.Warning.failed.is_shown()
        answer = self.headline.text() + paragraphs(faults)
        self.report_raw(outlook.QUESTION, answer + picture_html(self.scene))
        self.report_raw("Figures", figures_html(curves, best, Style.on_paper(self.font())))
        self.report_raw("Methods", paragraphs(method))
