"""The Pairwise Explanation widget."""

from functools import partial
from html import escape

import numpy as np
from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QGraphicsScene
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Output, OWWidget

from ..explanation.account import Account, account_of
from ..explanation.explained import AllReasons, ExplainedRows, Verdicts
from ..explanation.hand_over import TILTED, HandOver
from ..explanation.row_outputs import contributions_table, explained_table
from ..tables.phrases import counted
from .common.background import BackgroundMixin, Errand, abandon, progress_of, publish
from .common.controls import open_large
from .common.images import ExportMixin, picture_html
from .common.rich_text import columns_html, more, paragraphs
from .common.style import Style
from .common.table import Column
from .common.text import text_message
from .explanation import row_report
from .explanation.row_form import ExplanationForm
from .explanation.row_list import columns_of
from .explanation.row_picture import RowPicture

PICTURE_WIDTH = 720


def explain_all(model: Model, data: Table, state: TaskState) -> AllReasons:
    progress = progress_of(state)
    rows = ExplainedRows(model, data, progress)
    publish(state, rows)
    return rows.all_reasons(progress)


class OWPairwiseExplanation(BackgroundMixin, ExportMixin, OWWidget):
    name = "Pairwise Explanation"
    description = "Get a verdict for each row, with its reasons and a stated error rate."
    icon = "icons/PairwiseExplanation.svg"
    priority = 30
    keywords = "svm, explain, prediction, why, reasons, shapley, shap, outlier, trust, conformal"

    class Inputs:
        model = Input("Model", Model)
        data = Input("Data", Table)

    class Outputs:
        explained_data = Output("Explained Data", Table, default=True)
        selected_data = Output("Selected Data", Table)
        contributions = Output("Contributions", Table)

    class Error(OWWidget.Error):
        cannot_explain = text_message()

    class Warning(OWWidget.Warning):
        training_rows = text_message()

    class Information(OWWidget.Information):
        tilted = text_message(TILTED)
        predicted_otherwise = text_message(
            "This model gives {} another class than Confusion Matrix did.\n"
            "Test & Score predicts with models of its own, which had not seen those rows. "
            "To explain mistakes, connect Confusion Matrix to Predictions on held-out rows."
        )

    settings_version = 1
    want_main_area = False
    coverage = Setting(90)  # in percent
    most_features = Setting(8)
    auto_commit = Setting(True)
    # Indices into the data with this fingerprint, the explained row last. On other data, the most
    # doubtful row is selected.
    selection = Setting([], schema_only=True)
    selection_of = Setting(None, schema_only=True)
    rival = Setting("", schema_only=True)  # empty for the runner-up
    sought = Setting("", schema_only=True)  # the class whose probability sorts the list

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWWidget.__init__(self)
        self.model: Model | None = None
        self.data: Table | None = None
        self.hand_over: HandOver | None = None
        self.rows: ExplainedRows | None = None
        self.verdicts: Verdicts | None = None
        self.reasons: AllReasons | None = None
        self.explained: Table | None = None
        self.selected: list[int] = []
        self.account: Account | None = None
        self.errand = Errand(self)
        self.errand.done.connect(self._take_account)

        self.form = ExplanationForm(self, self._on_coverage, self._list_rows, self._show_account)
        self.row_list, self.view = self.form.row_list, self.form.view
        self.row_list.items_selected.connect(self._on_selection)
        self.view.rival_chosen.connect(self._on_rival)
        self.view.rival_stepped.connect(self._step_rival)
        self.form.show_coverage(None)
        self._show_rows(None)
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(1240, 760)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def handleNewSignals(self) -> None:
        self.cancel()
        self.Warning.clear()
        self.Information.clear()
        self.hand_over = self.reasons = self.explained = None
        with self.Error.cannot_explain.catching():
            if self.model is not None:
                self.hand_over = HandOver(self.model, self.coverage / 100)
                if self.data:
                    self.start(explain_all, self.model, self.data)
        self.form.show_coverage(self.hand_over)
        self._show_rows(None)
        if self.task is None:
            self.on_done(None)

    def on_partial_result(self, rows: ExplainedRows) -> None:  # type: ignore[override]
        self.Warning.training_rows(rows.learnt_warning, shown=rows.learnt.any())
        self.Information.tilted(shown=rows.answers.is_tilted)
        if count := rows.predicted_otherwise():
            self.Information.predicted_otherwise(counted(count, "row"))
        self._show_rows(rows)

    def on_done(self, reasons: AllReasons | None) -> None:
        self.reasons, rows = reasons, self.rows
        self.Outputs.contributions.send(rows and reasons and contributions_table(rows, reasons))
        self.commit.now()

    def on_exception(self, ex: Exception) -> None:
        self.Error.cannot_explain(ex)
        self._show_rows(None)
        self.on_done(None)

    def _show_rows(self, rows: ExplainedRows | None) -> None:
        self.rows, self.selected = rows, []
        self.form.sought_box.offer(rows.class_names if rows else [])
        self._judge()
        self._list_rows()
        if rows is not None:
            if self.selection_of != rows.fingerprint:
                self.selection, self.selection_of, self.rival = [], None, ""
            chosen = self.selection_of is not None
            self.selected = self.selection if chosen else self.row_list.model().sorted_rows(1)
            self.row_list.select(self.selected)
        self._explain_selected()

    def _judge(self) -> None:
        rows, sheet = self.rows, self.hand_over
        self.verdicts = Verdicts(rows, sheet.promise) if rows and sheet else None
        self.explained = None
        self.form.show_batch(
            rows.new.difference if rows else "", self.verdicts.score if self.verdicts else ""
        )
        hint = "Connect Data to get a verdict for each row." * (self.data is None)
        self.form.count_label.setText(self.verdicts.summary if self.verdicts else hint)

    def _columns(self, look: Style | None = None) -> list[Column]:
        sought, look = self.form.sought_box.currentData(), look or Style.of(self)
        return (
            columns_of(self.rows, self.verdicts, sought, look)
            if self.rows and self.verdicts
            else []
        )

    def _on_coverage(self) -> None:
        if self.model is None or self.hand_over is None:
            return
        self.hand_over = HandOver(self.model, self.coverage / 100)
        self.form.show_coverage(self.hand_over)
        self._judge()
        self.row_list.change_columns(self._columns())
        self._explain_selected()
        if self.reasons is not None:
            self.commit.deferred()

    def _list_rows(self) -> None:
        count, sought = len(self.rows.data) if self.rows else 0, self.form.sought_box.currentData()
        self.row_list.show_columns(self._columns(), count, bool(sought))
        self.row_list.select(self.selected, scrolls=False)

    def _remember(self, selected: list[int], rival: str) -> None:
        assert self.rows is not None
        self.selected, self.selection, self.rival = selected, selected, rival
        self.selection_of = self.rows.fingerprint
        self._explain_selected()

    def _on_selection(self, selected: list[int]) -> None:
        self._remember(selected, self.rival if selected[-1:] == self.selected[-1:] else "")
        if self.reasons is not None:
            self.commit.deferred()

    def _on_rival(self, name: str) -> None:
        self._remember(self.selected, name)

    def _step_rival(self, step: int) -> None:
        if self.account is not None:
            names = [standing.name for standing in self.account.others]
            self._on_rival(names[(names.index(self.account.rival) + step) % len(names)])

    def _explain_selected(self) -> None:
        abandon(self.errand)
        if not (self.rows and self.verdicts and self.selected):
            return self._take_account(None)
        row = self.selected[-1]
        work = partial(account_of, self.rows, row, self.verdicts, self.rival)
        if not self.rows.answers.gaps(np.array([row])).any():
            return self._take_account(work())
        self.errand.run(work)  # what to measure next takes hundreds of answers

    def _take_account(self, account: Account | None) -> None:
        self.account = account
        self._show_account()

    def _show_account(self) -> None:
        if self.account is not None:
            self.view.show_picture(self._picture, "Click a class to make it the rival.")
        elif self.rows is not None:
            self.view.show_picture(None, "Click a row to see why it got its class.")
        elif self.hand_over is not None and self.task is None:
            self.view.show_picture(partial(row_report.sheet_scene, self.hand_over), "")
        else:
            hint = "Connect a Model, and the Data to explain." * (self.model is None)
            self.view.show_picture(None, hint)

    def _picture(self, look: Style, width: int) -> QGraphicsScene:
        assert self.rows is not None and self.account is not None
        picture = RowPicture(self.account, self.rows.target, look, width, self.most_features)
        return picture.draw(self.rows.title(self.account.row))

    @gui.deferred
    def commit(self) -> None:
        if self.explained is None:  # a new selection alone must not set all that follows to work
            if self.rows and self.verdicts and self.reasons:
                self.explained = explained_table(self.rows, self.verdicts, self.reasons)
            self.Outputs.explained_data.send(self.explained)
        explained, selected = self.explained, sorted(self.selected)
        self.Outputs.selected_data.send(explained[selected] if explained and selected else None)

    @property
    def scene(self) -> QGraphicsScene | None:
        """For Save Image and the report."""
        return self.account and self._picture(Style.on_paper(self.font()), PICTURE_WIDTH)

    def onDeleteWidget(self) -> None:
        abandon(self.errand)
        super().onDeleteWidget()

    def send_report(self) -> None:
        rows, verdicts, look = self.rows, self.verdicts, Style.on_paper(self.font())
        if rows and rows.new.difference:
            self.report_raw(paragraphs(rows.new.difference))
        if self.hand_over is not None:
            self.report_raw(row_report.sheet_html(self.hand_over, look))
        if rows and verdicts:
            first = self.row_list.model().sorted_rows(row_report.MOST_ROWS)
            html = paragraphs(verdicts.score, *rows.learnt_warning.splitlines())
            html += picture_html(self.scene) if self.account else ""
            html += columns_html(self._columns(look), first, look)
            self.report_raw(escape(verdicts.summary), html + more(len(rows.data) - len(first)))
