"""The Compare Learners widget."""

from html import escape

import numpy as np
from AnyQt.QtCore import QEvent, QRect, QSize, Qt
from AnyQt.QtWidgets import QGraphicsScene, QLabel, QTabWidget
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.widget import Input, Output, OWWidget

from ..assessment import ranking_text
from ..assessment.ranking import Ranking
from ..assessment.ranking_text import CLASS_SCORES, SCORES
from ..tables.phrases import counted, quoted
from .common.background import BackgroundMixin, progress_of
from .common.controls import NameBox, choice_box, open_large, splitter
from .common.images import ExportMixin, Paper, picture_html
from .common.rich_text import columns_html, paragraphs
from .common.style import Style, changes_look
from .common.table import Grid, TableView
from .common.text import text_message
from .common.tiles import TileView
from .comparelearners import views

PAGE_WIDTH = 620


def run(results: Results, group_by: str | None, state: TaskState) -> Ranking:
    ranking, report = Ranking(results, group_by), progress_of(state)
    for done, name in enumerate(ranking.classes):
        report(done / len(ranking.classes), "Comparing")
        for score in CLASS_SCORES:
            ranking.in_class(name, score)  # it keeps them
    return ranking


class OWCompareLearners(BackgroundMixin, ExportMixin, OWWidget):
    name = "Compare Learners"
    description = "See which learner is best, and whether its lead could be luck."
    icon = "icons/CompareLearners.svg"
    priority = 70
    keywords = "compare, rank, best, model, significance, confidence interval, test, evaluation"
    want_control_area = False

    class Inputs:
        evaluation_results = Input("Evaluation Results", Results)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        scores = Output("Scores", Table)

    class Error(OWWidget.Error):
        no_ranking = text_message()

    class Warning(OWWidget.Warning):
        caution = text_message()

    settings_version = 1
    score = Setting("accuracy")
    class_score = Setting("recall")
    group_by = Setting("", schema_only=True)
    # By name, so that they outlast a new test.
    clicked_learner: str | None = Setting(None, schema_only=True)
    clicked_class: str | None = Setting(None, schema_only=True)

    ranking: Ranking | None = None

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWWidget.__init__(self)
        self.results: Results | None = None
        self.headline = QLabel(textFormat=Qt.RichText, wordWrap=True)
        self.headline.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.footer = QLabel(textFormat=Qt.PlainText, wordWrap=True)
        self.plot_view = views.IntervalView()
        self.plot_view.clicked.connect(self.choose)
        self.table = TableView(selectionMode=TableView.SingleSelection)
        self.table.items_selected.connect(lambda rows: self.choose(rows[-1] if rows else -1))
        self.tiles = TileView(
            selectionMode=TileView.SingleSelection, selectionBehavior=TileView.SelectItems
        )
        self.tiles.items_selected.connect(lambda items: self.choose(*items[-1] if items else [-1]))

        self.tabs = QTabWidget()
        overall = splitter(Qt.Vertical, self.plot_view, self.table, sizes=[280, 170])
        for title, setting, labels, view, legend in (
            ("Learners", "score", SCORES, overall, ""),
            ("Classes", "class_score", CLASS_SCORES, self.tiles, views.MARK_MEANING),
        ):
            page = gui.vBox(None, margin=4)
            bar = gui.hBox(page).layout()
            bar.addWidget(choice_box(self, setting, labels, self._show))
            bar.addWidget(QLabel(legend), stretch=1)
            page.layout().addWidget(view, stretch=1)
            self.tabs.addTab(page, title)
        self.mainArea.layout().addWidget(self.headline)
        self.mainArea.layout().addWidget(self.tabs, stretch=1)
        bar = gui.hBox(self.mainArea)
        bar.layout().addWidget(self.footer, stretch=1)
        gui.widgetLabel(bar, "Subjects:")
        self.subjects = NameBox(bar, self, "group_by", self._compare, "Find automatically")
        self.subjects.setToolTip("Rows that share a value of this column count once.")
        self.set_results(None)
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(860, 640)

    @Inputs.evaluation_results
    def set_results(self, results: Results | None) -> None:
        self.results, names = results, []
        if results is not None and results.data is not None:
            domain = results.data.domain
            columns = [*domain.metas, *(each for each in domain.attributes if each.is_discrete)]
            names = [each.name for each in columns]
        self.subjects.offer(names)
        self._compare()

    def _compare(self) -> None:
        self.cancel()
        self.clear_messages()
        if self.results is None:
            self._clear("Connect the Evaluation Results of Test & Score.")
        else:
            self._clear("Comparing...")
            self.start(run, self.results, self.subjects.currentData() or None)

    def _clear(self, notice: str) -> None:
        self.ranking = None
        self.headline.setText(paragraphs(*notice.split("\n")))
        self.plot_view.show_plot(None)
        self.table.show_grid(Grid())
        self.tiles.show_grid(Grid())
        self.footer.clear()
        self.Outputs.scores.send(None)
        self.Outputs.selected_data.send(None)

    def on_exception(self, ex: Exception) -> None:
        self.Error.no_ranking(ex)
        self._clear(str(ex))

    def on_done(self, ranking: Ranking) -> None:  # type: ignore[override]
        self.ranking, cautions = ranking, ranking_text.cautions(ranking)
        self.Warning.caution("\n".join(cautions), shown=bool(cautions))
        self._show()
        self.Outputs.scores.send(ranking_text.scores_table(self.ranking))

    def _show(self) -> None:
        if (ranking := self.ranking) is None:
            return
        look = Style.of(self)
        self.headline.setText(_answer_html(ranking, look))
        self.plot_view.show_plot(views.interval_plot(ranking, self.score, look))
        self.table.show_grid(views.learners_grid(ranking, look))
        self.table.resizeColumnsToContents()
        self.tiles.show_grid(views.ClassesGrid(ranking, self.class_score, look))
        self._send_rows(ranking)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if changes_look(event):
            self._show()

    def choose(self, index: int, class_name: str | None = None) -> None:
        """Selects the learner at `index` in the ranking, or none if there is none there."""
        if self.ranking is not None:
            names = {k: each.name for k, each in enumerate(self.ranking.learners)}
            self.clicked_learner, self.clicked_class = names.get(index), class_name
            self._send_rows(self.ranking)

    def _send_rows(self, ranking: Ranking) -> None:
        names, name = [each.name for each in ranking.learners], self.clicked_class
        is_there = self.clicked_learner in names and name in (None, *ranking.classes)
        chosen = [k for k, each in enumerate(names) if is_there and each == self.clicked_learner]
        self.table.select(chosen * (name is None))
        self.tiles.select([(k, name) for k in chosen])
        rows, text = None, "Click a learner or a cell for the rows on which it and the best differ."
        if len(names) == 1:
            text = "Connect more learners to Test & Score to compare them."
        elif chosen and (rows := ranking.disputed(chosen[0], name, self.class_score)) is not None:
            counts = np.bincount(rows.metas[:, -1].astype(int), minlength=2)
            rival, own = (quoted([each]) for each in rows.domain.metas[-1].values)
            text = f"Sent: {counted(counts[0], 'row')} where {rival} is right and {own} wrong, "
            text += f"and {counts[1]:,} the other way round."
        self.footer.setText(text)
        self.Outputs.selected_data.send(rows or None)

    def _figure(self, ranking: Ranking, look: Style) -> Paper:
        paper, height = Paper(), (5 + 2 * len(ranking.learners)) * look.line_height
        plot = views.interval_plot(ranking, self.score, look)
        paper.add_plot(plot, QRect(0, 0, PAGE_WIDTH, height))
        return paper

    @property
    def scene(self) -> QGraphicsScene | None:
        """For Save Image: the view in sight."""
        if (ranking := self.ranking) is None:
            return None
        look = Style.on_paper(self.font())
        if self.tabs.currentIndex() == 0:
            return self._figure(ranking, look)
        paper, grid = Paper(), views.ClassesGrid(ranking, self.class_score, look)
        picture = self.tiles.picture(grid, look, len(grid.rows))
        paper.addItem(picture)
        size = picture.boundingRect().toRect()
        look.add_text(paper, self._classes_caption(), size.height(), size.width())
        return paper

    def _classes_caption(self) -> str:
        return paragraphs(f"{CLASS_SCORES[self.class_score]}. {views.MARK_MEANING}")

    def send_report(self) -> None:
        if (ranking := self.ranking) is None:
            self.report_raw(self.headline.text())
            return
        look = Style.on_paper(self.font())
        grid = views.learners_grid(ranking, look)
        table = columns_html(grid.columns, grid.rows, look)
        figure = picture_html(self._figure(ranking, look))
        caption = paragraphs("In brackets: 95% intervals.")
        self.report_raw("Results", _answer_html(ranking, look) + table + caption + figure)
        grid = views.ClassesGrid(ranking, self.class_score, look)
        table = columns_html([*grid.heads, *grid.columns], grid.rows, look)
        self.report_raw("Classes", table + self._classes_caption())
        self.report_raw("Methods", paragraphs(ranking_text.methods(ranking)))


def _answer_html(ranking: Ranking, look: Style) -> str:
    cautions = paragraphs(" ".join(ranking_text.cautions(ranking)), ink=look.orange)
    return f"<p><b>{escape(ranking_text.conclusion(ranking))}</b></p>{cautions}"
