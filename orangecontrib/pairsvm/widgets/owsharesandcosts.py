"""The Shares and Costs widget."""

from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QRect, QSize, Qt
from AnyQt.QtWidgets import QHBoxLayout, QLabel
from Orange.base import Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output, OWWidget

from ..model import PerPairSFSModel
from ..tables.phrases import quoted
from .common.controls import NameBox, open_large
from .common.images import Paper, picture_html
from .common.plot import PlotView
from .common.rich_text import columns_html, paragraphs
from .common.style import Style
from .common.text import text_message
from .sharesandcosts.class_table import ClassTable, NumberBox
from .sharesandcosts.expectations import Expectations
from .sharesandcosts.trade_off import TradeOff

ADJUSTED = " (adjusted)"
FIGURE = QRect(0, 0, 420, 340)


def adjustable(model: Model) -> PerPairSFSModel:
    if isinstance(model, PerPairSFSModel):
        model.check_readable()
        return model
    if isinstance(getattr(model, "base_model", None), PerPairSFSModel):
        raise ValueError(
            "This model is inside another, such as Calibrated Learner's, which changes its "
            "answers.\nConnect the model straight from Per-Pair SFS OVO SVM."
        )
    raise ValueError(
        "This kind of model cannot be adjusted.\n"
        "Connect one from Per-Pair SFS OVO SVM or Feature Panel."
    )


def fractions(percents: dict[str, float]) -> dict[str, float]:
    return {name: percent / 100 for name, percent in percents.items()}


def with_share(typed: dict[str, float], name: str, share: float, classes: int) -> dict[str, float]:
    """The oldest entries give way, until the rest fit in 100% and leave a class to fill it."""
    kept = [*(entry for entry in typed.items() if entry[0] != name), (name, share)]
    while len(kept) == classes or round(sum(percent for _, percent in kept), 8) > 100:
        del kept[0]
    return dict(kept)


class OWSharesAndCosts(OWWidget):
    name = "Shares and Costs"
    description = "Adjust a model to how common each class will be, and to the cost of missing it."
    icon = "icons/SharesAndCosts.svg"
    priority = 50
    keywords = "svm, prevalence, prior, cost, threshold, screening, sensitivity, specificity, ppv"

    class Inputs:
        model = Input("Model", Model)

    class Outputs:
        model = Output("Model", Model)

    class Error(OWWidget.Error):
        cannot_adjust = text_message()
        cannot_find = text_message()

    class Warning(OWWidget.Warning):
        other_model = text_message(
            "Your shares and costs are not used: they were for other classes or columns.\n"
            "Type them for this model, or press Reset."
        )
        untested_classes = text_message(
            "No row of {} was tested, so the figures hold only for new rows of the other classes.\n"
            "Train on more rows of each class."
        )
        never_found = text_message(
            "At these shares and costs, no tested row of {} is found.\n"
            "If that matters, raise the cost of missing it."
        )

    class Information(OWWidget.Information):
        untested = text_message(
            "The model is adjusted, but it was never tested, so there are no figures.\n"
            "To get them, train it in the Per-Pair SFS OVO SVM widget."
        )
        weighted = text_message(
            "The shares and costs here replace the model's balancing of the classes.\n"
            "To favour a rare class, raise the cost of missing it."
        )

    settings_version = 1
    want_main_area = False
    auto_commit = Setting(True)
    # What was typed, by class name, and for which target, classes and columns.
    shares = Setting({}, schema_only=True)  # in percent, the oldest first
    costs = Setting({}, schema_only=True)
    recall = Setting({}, schema_only=True)  # in percent, for one class at most
    typed_for = Setting(None, schema_only=True)
    positive = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: PerPairSFSModel | None = None
        self.adjusted: PerPairSFSModel | None = None
        self.trade_off: TradeOff | None = None

        row = gui.hBox(self.controlArea)
        self.recall_box = NumberBox(0, 99.99, "%")
        self.recall_box.setSpecialValueText("?")
        self.recall_box.setAccessibleName("Share of the class to find")
        self.recall_box.setToolTip("Type a share, such as 95%, and the cost is set for you.")
        self.recall_box.valueChanged.connect(self._on_recall)
        gui.widgetLabel(row, "Find")
        row.layout().addWidget(self.recall_box)
        gui.widgetLabel(row, "of the class")
        self.positive_box = NameBox(row, self, "positive", self._show)
        gui.rubber(row)
        self.summary = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        self.controlArea.layout().addWidget(self.summary)

        self.table = ClassTable()
        self.table.share_typed.connect(self._on_share)
        self.table.cost_typed.connect(self._on_cost)
        self.curve = PlotView()
        self.curve.setMinimumSize(280, 220)
        self.curve.setCursor(Qt.PointingHandCursor)
        self.curve.scene().sigMouseClicked.connect(self._on_click)
        beside = QHBoxLayout()
        beside.addWidget(self.table, 5)
        beside.addWidget(self.curve, 3)
        self.controlArea.layout().addLayout(beside, 1)

        gui.rubber(self.buttonsArea)
        self.reset_button = gui.button(
            self.buttonsArea, self, "Reset", self.reset, autoDefault=False
        )
        self.reset_button.setToolTip("Go back to the shares and costs of the incoming model.")
        gui.auto_apply(self.buttonsArea, self, "auto_commit")
        self.set_model(None)
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(980, 440)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.clear_messages()
        self.model = None
        with self.Error.cannot_adjust.catching():
            self.model = None if model is None else adjustable(model)
        names = self.model.class_names if self.model else []
        self.table.show_classes(names)
        rarest = names[-1 - self.model.shares[::-1].argmin()] if self.model else ""
        self.positive_box.offer(names, preferred=rarest)
        self._adjust()
        self.commit.now()

    def _subject(self) -> tuple[str, list[str], list[str]]:
        assert self.model is not None
        columns = [column.name for column in self.model.original_domain.attributes]
        return self.model.domain.class_var.name, sorted(self.model.class_names), columns

    def _typed(self) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
        """Unrelated tables often share a target such as y, with 0 and 1, but seldom a column."""
        if self.typed_for:
            (*target, columns), (*own_target, own_columns) = self.typed_for, self._subject()
            if target == own_target and set(columns) & set(own_columns):
                return self.shares, self.costs, self.recall
        return {}, {}, {}

    def _on_share(self, name: str, share: float) -> None:
        shares, costs, recall = self._typed()
        self._store(with_share(shares, name, share, len(self.table.grid.rows)), costs, recall)

    def _on_cost(self, name: str, cost: float) -> None:
        shares, costs, recall = self._typed()
        self._store(shares, costs | {name: cost}, {} if name in recall else recall)

    def _on_recall(self, percent: float) -> None:
        (shares, costs, _), name = self._typed(), self.positive_box.currentData()
        others = {other: cost for other, cost in costs.items() if other != name}
        self._store(shares, others, {name: percent} if percent else {})

    def _on_click(self, event: Any) -> None:
        area = self.curve.plot.vb
        if self.trade_off and area.sceneBoundingRect().contains(event.scenePos()):
            point = area.mapSceneToView(event.scenePos())
            self._on_recall(self.trade_off.target_at(point.x(), point.y()))

    def reset(self) -> None:
        self._store({}, {}, {})

    def _store(
        self, shares: dict[str, float], costs: dict[str, float], recall: dict[str, float]
    ) -> None:
        self.shares, self.costs, self.recall = shares, costs, recall
        self.typed_for = self._subject() if shares or costs or recall else None
        self._adjust()
        self.commit.deferred()

    def _adjust(self) -> None:
        """A target that cannot be met sends no model, lest one be taken to meet it."""
        self.adjusted = None
        self.Error.cannot_find.clear()
        if self.model is not None:
            shares, costs, recall = self._typed()
            with self.Error.cannot_find.catching():
                self.adjusted = self.model.adjusted(fractions(shares), costs, fractions(recall))
                self.adjusted.name = self.model.name.removesuffix(ADJUSTED) + ADJUSTED
        self._show()

    def _show(self) -> None:
        self.reset_button.setEnabled(bool(self.model and self.typed_for))
        self.recall_box.setEnabled(self.model is not None)
        if self.model is None:
            self.curve.show_plot(None)
            self.summary.setText("Connect a Model from Per-Pair SFS OVO SVM or Feature Panel.")
            return
        shares, costs, recall = typed = self._typed()
        name, own = self.positive_box.currentData(), self.model.ensemble.predictor
        shown = self.adjusted or self.model.adjusted(fractions(shares), costs)
        expected = Expectations(self.model, shown, name)
        self.recall_box.show_value(recall.get(name, 0), name in recall)
        self.table.show_figures(expected, shares, costs)
        self.trade_off = expected.trade_off
        self.curve.show_plot(self.trade_off.plot(Style.of(self)) if self.trade_off else None)
        targets = [
            f"The cost of missing {quoted([sought])} is set to find {percent:g}% of its new rows, "
            "on average. The figures here are the test's, and can be a little higher."
            for sought, percent in recall.items()
            if self.adjusted
        ]
        self.summary.setText("\n".join([*targets, *expected.sentences]))
        self.Warning.other_model(shown=bool(self.typed_for) and not any(typed))
        self.Warning.untested_classes(quoted(expected.untested), shown=bool(expected.untested))
        self.Warning.never_found(quoted(expected.never_found), shown=bool(expected.never_found))
        self.Information.untested(shown=not expected.tests)
        self.Information.weighted(shown=own.share_factors is None and np.ptp(own.lean) > 0)

    @gui.deferred
    def commit(self) -> None:
        self.Outputs.model.send(self.adjusted)

    def send_report(self) -> None:
        if self.model is None:
            return
        positive = self.positive_box.currentData()
        items = ("Model", self.model.name), ("Class to find", positive)
        self.report_items([(title, escape(text)) for title, text in items if text])
        grid, messages = (
            self.table.grid,
            map(str, (*self.Error.active, *self.Warning.active, *self.Information.active)),
        )
        self.report_raw(columns_html(grid.columns, grid.rows, Style.on_paper(self.font())))
        self.report_raw(paragraphs(*self.summary.text().splitlines(), *messages))
        if self.trade_off:
            paper = Paper()
            paper.add_plot(self.trade_off.plot(Style.on_paper(self.font())), FIGURE)
            self.report_raw(picture_html(paper))
