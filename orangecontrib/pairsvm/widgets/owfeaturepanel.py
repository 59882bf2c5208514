"""The Feature Panel widget."""

import zlib
from html import escape
from typing import NamedTuple

from AnyQt.QtCore import QRect, QSize
from AnyQt.QtGui import QResizeEvent
from AnyQt.QtWidgets import QComboBox, QFormLayout, QGraphicsScene
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output, OWWidget

from ..assessment import guesses
from ..panels import advice
from ..panels.curve import Panel, PanelCurve, PanelLearner, PerPairSFSModel
from ..panels.memory import Memory
from ..panels.prices import MissingPriceError, read_price_list
from ..panels.review import PanelReview, panels_table
from ..tables.phrases import quoted
from ..tables.warnings import header_doubts, suspicions
from .common.background import BackgroundMixin, progress_of, publish
from .common.controls import open_large
from .common.images import ExportMixin, Paper, picture_html
from .common.rich_text import paragraphs
from .common.style import Style
from .common.text import failure_text, text_message
from .featurepanel.curve_plot import curve_plot
from .featurepanel.price_list import Wishes, WishList, chooser_of
from .featurepanel.result_view import LETTERS_ON_PAPER, ResultView, classes_html, features_html

FIGURE = QRect(0, 0, 620, 380)
LIST_MARGINS = 24  # pixels
LIST_SHARE = 0.38  # of the window, at most


class Drawn(NamedTuple):
    """The curve so far."""

    curve: PanelCurve
    panels: list[Panel]
    doubts: list[str]  # about the data


def draw_curve(
    chooser: PanelLearner, data: Table, memory: Memory, sizes: list[int], state: TaskState
) -> None:
    curve = PanelCurve(chooser, data, progress_of(state), memory=memory, sizes=sizes)
    fitter = curve.fitter
    doubts = [*header_doubts(fitter.data), *suspicions(fitter.table, fitter.group_by)]
    doubts += filter(None, [advice.untested_classes(curve)])

    def show() -> None:
        if len(curve.tested) == len(curve.limits):
            curve.expected(curve.suggested)  # too slow for the GUI's thread, and then kept
        publish(state, Drawn(curve, curve.tested, doubts))

    show()
    curve.panels(show)


def review_and_fit(
    curve: PanelCurve, to_review: Panel | None, to_fit: Panel | None, state: TaskState
) -> PerPairSFSModel | None:
    if to_review is not None:
        publish(state, PanelReview(curve, to_review))
    return None if to_fit is None else curve.model(to_fit, progress_of(state))


class OWFeaturePanel(BackgroundMixin, ExportMixin, OWWidget):
    name = "Feature Panel"
    description = "Find the fewest or cheapest features to measure, and how accurate they will be."
    icon = "icons/FeaturePanel.svg"
    priority = 40
    keywords = "svm, feature selection, panel, biomarker, signature, cost, price, budget, rank"

    class Inputs:
        data = Input("Data", Table, default=True)
        learner = Input("Learner", Learner)
        costs = Input("Costs", Table)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        reduced_data = Output("Reduced Data", Table, default=True)
        panels = Output("Panels", Table)

    class Error(OWWidget.Error):
        no_panel = text_message()

    class Warning(OWWidget.Warning):
        unmatched_costs = text_message(
            "In Costs, no feature matches {}.\nWrite the names as they are in the data."
        )
        suspicious_data = text_message()

    class Information(OWWidget.Information):
        typed_prices = text_message(
            "Typed prices replace those in Costs for {}.\nClear a price to use the table's."
        )
        other_prices = text_message(
            "Some features have no price yet.\nType theirs, or one Price of the others."
        )
        guessed = text_message()

    settings_version = 1
    auto_commit = Setting(True)
    # By name and as typed. They outlast data that lacks those features.
    prices: dict[str, str] = Setting({}, schema_only=True)
    forced: list[str] = Setting([], schema_only=True)
    excluded: list[str] = Setting([], schema_only=True)
    other_price = Setting("", schema_only=True)
    budget = Setting("", schema_only=True)
    price_column = Setting("", schema_only=True)
    # The size and cost of the panel that was clicked. A curve without it gives the suggested one.
    clicked: list[float] = Setting([], schema_only=True)
    clicked_on: int | None = Setting(None, schema_only=True)  # a checksum of the table's columns

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWWidget.__init__(self)
        self.data: Table | None = None
        self.learner: Learner | None = None
        self.costs: Table | None = None
        self.curve: PanelCurve | None = None
        self.panels: list[Panel] = []
        self.chosen: Panel | None = None  # once the curve is whole
        self.review: PanelReview | None = None  # it follows `chosen`, from the background
        self._to_fit: Panel | None = None  # the panel that was sent, until its model is
        self._memory = Memory()

        box = gui.vBox(self.controlArea, "Features")
        self.feature_list = WishList()
        self.feature_list.changed.connect(self._search)
        box.layout().addWidget(self.feature_list)
        self.column_box = gui.hBox(box)
        gui.widgetLabel(self.column_box, "Prices are in:")
        self.column_combo = QComboBox(placeholderText="choose a column of Costs")
        self.column_combo.textActivated.connect(self._choose_column)
        self.column_box.layout().addWidget(self.column_combo, stretch=1)
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        self.price_box = gui.widgetBox(box, orientation=form)
        for setting, label, empty in (
            ("other_price", "Price of the others:", "none"),
            ("budget", "Budget:", "no limit"),
        ):
            edit = gui.lineEdit(None, self, setting, callback=self._search, placeholderText=empty)
            form.addRow(label, edit)
        self.price_box.setToolTip("These count once some feature has a price.")
        gui.auto_send(self.buttonsArea, self, "auto_commit")

        self.view = ResultView()
        self.view.curve_view.clicked.connect(self.choose)
        self.view.curve_view.stepped.connect(self._step)
        self.mainArea.layout().addWidget(self.view)
        self._search()
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(1240, 720)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data, self._memory = data, Memory()
        if data is not None:
            columns = zlib.crc32(ascii([each.name for each in data.domain.variables]).encode())
            if self.clicked_on not in (None, columns):
                self.clicked = []
            self.clicked_on = columns

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner, self._memory = learner, Memory()

    @Inputs.costs
    @check_sql_input
    def set_costs(self, costs: Table | None) -> None:
        self.costs = costs

    def handleNewSignals(self) -> None:
        self._search()

    def _choose_column(self, title: str) -> None:
        self.price_column = title
        self._search()

    def _search(self) -> None:
        self.cancel()
        self.Error.no_panel.clear()
        self.Warning.clear()
        self.Information.clear()
        self._clear("Connect Data, with a categorical target." * (self.data is None))
        try:
            chooser = self._chooser()
        except ValueError as fault:
            self.on_exception(fault)
            return
        if self.data is not None:
            self.view.show_notice("Testing all features first...")
            self.start(draw_curve, chooser, self.data, self._memory, self.clicked[:1])

    def _chooser(self) -> PanelLearner:
        names = [] if self.data is None else [each.name for each in self.data.domain.attributes]
        wishes = Wishes(self.prices, self.forced, self.excluded)
        listed: dict[str, float] = {}
        self.column_combo.clear()
        try:
            if names and self.costs is not None:
                price_list = read_price_list(self.costs, names)
                self.column_combo.addItems(price_list.columns)
                self.column_combo.setCurrentText(price_list.price_column(self.price_column))
                listed, unmatched = price_list.prices(names, self.price_column)
                self.Warning.unmatched_costs(quoted(unmatched), shown=bool(unmatched))
        finally:
            self.column_box.setVisible(self.column_combo.count() > 1)
            self.feature_list.offer(names, listed, wishes)
            self._fit_names()
            self.price_box.setEnabled(bool(listed or self.prices.keys() & set(names)))
        replaced = [name for name in self.prices if name in listed]
        self.Information.typed_prices(quoted(replaced), shown=bool(replaced))
        return chooser_of(self.learner, names, wishes, listed, self.other_price, self.budget)

    def _fit_names(self) -> None:
        wanted = self.feature_list.width_for_names() + LIST_MARGINS
        wanted = min(wanted, int(LIST_SHARE * self.width()))
        self.left_side.setMinimumWidth(max(wanted, self.controlArea.sizeHint().width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def _clear(self, notice: str) -> None:
        self.curve, self.panels, self.chosen, self.review = None, [], None, None
        self.view.show_notice(notice)
        self.commit.now()

    def on_partial_result(self, result: Drawn | PanelReview) -> None:  # type: ignore[override]
        if isinstance(result, PanelReview):
            self.review = result
            self.view.show_curve(result.curve, self.panels, result)
            return
        self.curve, self.panels, doubts = result
        if not self.panels:
            self._tell_about_data(self.curve, doubts)
        if len(self.panels) < len(self.curve.limits):
            self.view.show_curve(self.curve, self.panels, None)
            return
        # Here, because `on_done` may not start the model's fit.
        own = (each for each in self.panels if [len(each.features), each.cost] == self.clicked)
        self.chosen = next(own, self.curve.suggested)
        self.commit.now()

    def _tell_about_data(self, curve: PanelCurve, doubts: list[str]) -> None:
        self.Warning.suspicious_data("\n\n".join(doubts), shown=bool(doubts))
        found = guesses.points(curve.whole_model)
        self.Information.guessed(guesses.message(found), shown=bool(found))

    def on_done(self, model: PerPairSFSModel | None) -> None:
        if model is not None:
            model.instances, self._to_fit = self.data, None
            self.Outputs.model.send(model)

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, MissingPriceError) and self.costs is None:  # they are being typed
            self.Information.other_prices()
            self._clear(str(self.Information.other_prices))
            return
        message = failure_text(ex)
        self.Error.no_panel(message)
        self._clear(message)

    def choose(self, index: int) -> None:
        """A click while points are still coming counts once the curve is whole."""
        panel = self.panels[index]
        is_suggested = self.curve and self.chosen and panel is self.curve.suggested
        self.clicked = [] if is_suggested else [len(panel.features), panel.cost]
        if self.chosen not in (None, panel):
            self.chosen = panel
            self.commit.deferred()
            if not self.auto_commit:
                self._catch_up()

    def _step(self, step: int) -> None:
        if self.chosen is not None:
            index = self.panels.index(self.chosen) + step
            self.choose(min(max(index, 0), len(self.panels) - 1))

    def _catch_up(self) -> None:
        is_reviewed = self.review is not None and self.review.panel is self.chosen
        self.start(review_and_fit, self.curve, None if is_reviewed else self.chosen, self._to_fit)

    @gui.deferred
    def commit(self) -> None:
        learner = reduced = panels = None
        curve, panel = self.curve, self.chosen
        self._to_fit = panel
        if curve is not None and panel is not None:
            learner, panels = curve.chooser.limited_to(panel), panels_table(curve, panel)
            reduced = curve.fitter.reduced_data(panel.features)
            self._catch_up()
        self.Outputs.model.send(None)
        self.Outputs.learner.send(learner)
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.panels.send(panels)

    @property
    def scene(self) -> QGraphicsScene | None:
        """For Save Image and the report."""
        if self.review is None:
            return None
        paper, look = Paper(), Style.on_paper(self.font())
        paper.add_plot(curve_plot(self.review.curve, self.panels, self.review.panel, look), FIGURE)
        return paper

    def send_report(self) -> None:
        if (review := self.review) is None:
            return
        look, caption = Style.on_paper(self.font()), escape(advice.caption(review.curve))
        answer = f"<p><b>{escape(' '.join(advice.headline(review)))}</b></p>"
        answer += paragraphs(advice.context(review))
        self.report_raw("Panel", f"{answer}{picture_html(self.scene)}<p>{caption}</p>")
        self.report_raw("Features", features_html(review, look, LETTERS_ON_PAPER))
        self.report_raw("Classes", classes_html(review, look))
        self.report_raw("Methods", paragraphs(advice.methods(review)))
