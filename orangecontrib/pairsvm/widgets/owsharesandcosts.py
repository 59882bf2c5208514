"""The Shares and Costs widget."""

from html import escape

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QLabel
from Orange.base import Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output, OWWidget

from ..model import PerPairSFSModel
from ..tables.phrases import quoted
from .common.controls import NameBox, open_large
from .common.rich_text import columns_html, paragraphs
from .common.style import Style
from .common.text import text_message
from .sharesandcosts.class_table import ClassTable
from .sharesandcosts.expectations import Expectations

ADJUSTED = " (adjusted)"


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
    typed_for = Setting(None, schema_only=True)
    positive = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: PerPairSFSModel | None = None
        self.adjusted: PerPairSFSModel | None = None

        self.table = ClassTable()
        self.table.share_typed.connect(self._on_share)
        self.table.cost_typed.connect(self._on_cost)
        self.controlArea.layout().addWidget(self.table, 1)
        self.summary = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        self.controlArea.layout().addWidget(self.summary)

        self.positive_row = gui.hBox(self.buttonsArea)
        gui.widgetLabel(self.positive_row, "Positive class:")
        self.positive_box = NameBox(self.positive_row, self, "positive", self._show)
        gui.rubber(self.buttonsArea)
        self.reset_button = gui.button(
            self.buttonsArea, self, "Reset", self.reset, autoDefault=False
        )
        self.reset_button.setToolTip("Go back to the shares and costs of the incoming model.")
        gui.auto_apply(self.buttonsArea, self, "auto_commit")
        self.set_model(None)
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(920, 360)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.clear_messages()
        self.model = None
        with self.Error.cannot_adjust.catching():
            self.model = None if model is None else adjustable(model)
        names = self.model.class_names if self.model else []
        self.table.show_classes(names)
        self.positive_row.setVisible(len(names) == 2)
        if self.model and len(names) == 2:
            first, second = self.model.shares
            self.positive_box.offer(names, preferred=names[int(second <= first)])
        else:
            self.positive_box.offer([])
        self._adjust()
        self.commit.now()

    def _subject(self) -> tuple[str, list[str], list[str]]:
        assert self.model is not None
        columns = [column.name for column in self.model.original_domain.attributes]
        return self.model.domain.class_var.name, sorted(self.model.class_names), columns

    def _typed(self) -> tuple[dict[str, float], dict[str, float]]:
        """Unrelated tables often share a target such as y, with 0 and 1, but seldom a column."""
        if self.typed_for:
            (*target, columns), (*own_target, own_columns) = self.typed_for, self._subject()
            if target == own_target and set(columns) & set(own_columns):
                return self.shares, self.costs
        return {}, {}

    def _on_share(self, name: str, share: float) -> None:
        shares, costs = self._typed()
        self._store(with_share(shares, name, share, len(self.table.grid.rows)), costs)

    def _on_cost(self, name: str, cost: float) -> None:
        shares, costs = self._typed()
        self._store(shares, costs | {name: cost})

    def reset(self) -> None:
        self._store({}, {})

    def _store(self, shares: dict[str, float], costs: dict[str, float]) -> None:
        self.shares, self.costs = shares, costs
        self.typed_for = self._subject() if shares or costs else None
        self._adjust()
        self.commit.deferred()

    def _adjust(self) -> None:
        self.adjusted = None
        if self.model is not None:
            shares, costs = self._typed()
            self.adjusted = self.model.adjusted({n: s / 100 for n, s in shares.items()}, costs)
            self.adjusted.name = self.model.name.removesuffix(ADJUSTED) + ADJUSTED
        self._show()

    def _show(self) -> None:
        self.reset_button.setEnabled(bool(self.model and self.typed_for))
        if self.model is None or self.adjusted is None:
            self.summary.setText("Connect a Model from Per-Pair SFS OVO SVM or Feature Panel.")
            return
        expected = Expectations(self.model, self.adjusted, self.positive_box.currentData())
        typed, own = self._typed(), self.model.ensemble.predictor
        self.table.show_figures(expected, *typed)
        self.summary.setText("\n".join(expected.sentences))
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
        items = ("Model", self.model.name), ("Positive class", positive)
        self.report_items([(title, escape(text)) for title, text in items if text])
        grid, messages = self.table.grid, map(str, (*self.Warning.active, *self.Information.active))
        self.report_raw(columns_html(grid.columns, grid.rows, Style.on_paper(self.font())))
        self.report_raw(paragraphs(*self.summary.text().splitlines(), *messages))
