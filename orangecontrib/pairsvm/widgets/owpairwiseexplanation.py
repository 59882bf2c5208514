"""The explanation widget."""

import zlib
from html import escape

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QGraphicsScene, QLabel, QSplitter
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.widget import Input, Output, OWWidget

from ..explain.rows.explained import Account, ExplainedRows
from ..explain.rows.tables import explained_table
from ..explain.sentences import counted
from ..explain.wrapping import unwrap
from .common.background import BackgroundMixin, progress_of, publish
from .common.export import ExportMixin, picture_html
from .common.style import Style
from .common.text import text_message
from .common.window import open_large
from .explanation import picture
from .explanation.account_view import AccountView
from .explanation.row_list import RowList, columns_of

PICTURE_WIDTH = 720
MOST_REPORTED_ROWS = 50


def explain_all(model: Model, data: Table, state: TaskState) -> Table:
    report = progress_of(state)
    rows = ExplainedRows(model, data, report)
    publish(state, rows)
    return explained_table(rows, rows.reason_texts(report))


def fingerprint(data: Table) -> int:
    """A saved selection holds for the same rows only."""
    return zlib.crc32(np.asarray(data.X.sum(axis=1), np.float32).tobytes())


class OWPairwiseExplanation(BackgroundMixin, ExportMixin, OWWidget):
    name = "Pairwise Explanation"
    description = "See why a row got its class rather than another, and whether to trust that."
    icon = "icons/PairwiseExplanation.svg"
    priority = 30
    keywords = "svm, explain, prediction, why, reasons, shapley, shap, outlier, trust"

    class Inputs:
        model = Input("Model", Model)
        data = Input("Data", Table)

    class Outputs:
        explained_data = Output("Explained Data", Table, default=True)
        selected_data = Output("Selected Data", Table)

    class Error(OWWidget.Error):
        cannot_explain = text_message("{}")

    class Information(OWWidget.Information):
        old_model = text_message(
            "This model was saved by an older version, and holds no usual ranges.\n"
            "Train it again to see them, and to flag rows that are unlike its training rows."
        )
        predicted_otherwise = text_message(
            "This model gives {} another class than Confusion Matrix did.\n"
            "Test & Score predicts with models of its own, which had not seen those rows. "
            "To explain mistakes, connect Confusion Matrix to Predictions on held-out rows."
        )

    settings_version = 1
    want_main_area = False
    most_features = Setting(8)
    auto_commit = Setting(True)
    # Places in the data with this fingerprint, the explained row last. On other data, the most
    # doubtful row is selected.
    selection = Setting([], schema_only=True)
    selection_of = Setting(None, schema_only=True)
    rival = Setting("", schema_only=True)  # empty for the runner-up

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWWidget.__init__(self)
        self.model: Model | None = None
        self.data: Table | None = None
        self.rows: ExplainedRows | None = None
        self.explained: Table | None = None
        self.selected: list[int] = []
        self.account: Account | None = None

        self.row_list, self.view = RowList(), AccountView()
        self.row_list.rows_selected.connect(self._on_selection)
        self.view.rival_chosen.connect(self._on_rival)
        self.view.rival_stepped.connect(self._step_rival)
        splitter = QSplitter(Qt.Horizontal, childrenCollapsible=False)
        splitter.addWidget(self.row_list)
        splitter.addWidget(self.view)
        self.controlArea.layout().addWidget(splitter)

        self.count_label = QLabel()
        self.buttonsArea.layout().addWidget(self.count_label)
        gui.rubber(self.buttonsArea)
        gui.spin(
            self.buttonsArea, self, "most_features", 1, 64, label="Features shown:",
            callback=self._show_account, alignment=Qt.AlignRight,
            tooltip="The strongest features get a bar each, and the others share one.",
        )  # fmt: skip
        gui.auto_send(self.buttonsArea, self, "auto_commit")
        self._show_rows(None)
        open_large(self)

    def sizeHint(self) -> QSize:
        return QSize(1240, 760)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def handleNewSignals(self) -> None:
        self.cancel()
        self.clear_messages()
        self.explained = None
        try:
            if self.model is not None:
                unwrap(self.model)
                if self.data:
                    self.start(explain_all, self.model, self.data)
        except ValueError as fault:
            self.Error.cannot_explain(fault)
        self._show_rows(None)
        if self.task is None:
            self._send(None)

    def on_partial_result(self, rows: ExplainedRows) -> None:  # type: ignore[override]
        self.Information.old_model(shown=not rows.has_profiles)
        if count := rows.predicted_otherwise():
            self.Information.predicted_otherwise(counted(count, "row"))
        self._show_rows(rows)

    def on_done(self, explained: Table) -> None:
        self._send(explained)

    def on_exception(self, ex: Exception) -> None:
        self.Error.cannot_explain(ex)
        self._show_rows(None)
        self._send(None)

    def _show_rows(self, rows: ExplainedRows | None) -> None:
        self.rows, self.selected = rows, []
        self.row_list.show_rows(rows)
        self.count_label.clear()
        if rows is not None:
            if self.selection_of != fingerprint(rows.data):
                self.selection, self.selection_of, self.rival = [], None, ""
            chosen = self.selection_of is not None
            self.selected = self.selection if chosen else rows.doubtful_first[:1].tolist()
            self.row_list.select_rows(self.selected)
            flagged = rows.flags.any(axis=1).sum()
            self.count_label.setText(f"{counted(len(rows.data), 'row')}, {flagged:,} flagged")
        self._explain_selected()

    def _remember(self, selected: list[int], rival: str) -> None:
        assert self.rows is not None
        self.selected, self.selection, self.rival = selected, selected, rival
        if self.selection_of is None:
            self.selection_of = fingerprint(self.rows.data)
        self._explain_selected()

    def _on_selection(self, selected: list[int]) -> None:
        self._remember(selected, self.rival if selected[-1:] == self.selected[-1:] else "")
        if self.explained is not None:
            self.commit.deferred()

    def _on_rival(self, name: str) -> None:
        self._remember(self.selected, name)

    def _step_rival(self, step: int) -> None:
        if self.account is not None:
            names = [standing.name for standing in self.account.standings]
            self._on_rival(names[(names.index(self.account.rival) + step) % len(names)])

    def _explain_selected(self) -> None:
        rows, selected = self.rows, self.selected
        self.account = rows.account(selected[-1], self.rival) if rows and selected else None
        self._show_account()

    def _show_account(self) -> None:
        if self.account is not None:
            self.view.show_picture(self._picture, "Click a class to make it the rival.")
        elif self.rows is not None:
            self.view.show_picture(None, "Click a row to see why it got its class.")
        else:
            waiting = self.model is None or self.data is None
            self.view.show_picture(None, "Connect a Model, and the Data to explain." * waiting)

    def _picture(self, look: Style, width: int) -> QGraphicsScene:
        assert self.rows is not None and self.account is not None
        title, target = self.rows.title(self.selected[-1]), self.rows.target
        return picture.scene_of(self.account, title, target, look, width, self.most_features)

    def _send(self, explained: Table | None) -> None:
        self.explained = explained
        self.Outputs.explained_data.send(explained)
        self.commit.now()

    @gui.deferred
    def commit(self) -> None:
        explained, selected = self.explained, sorted(self.selected)
        self.Outputs.selected_data.send(explained[selected] if explained and selected else None)

    @property
    def scene(self) -> QGraphicsScene | None:
        """For Save Image and the report."""
        return self.account and self._picture(Style.on_paper(self.font()), PICTURE_WIDTH)

    def send_report(self) -> None:
        if self.rows is None or self.model is None:
            return
        self.report_items([("Model", escape(self.model.name)), ("Data", self.count_label.text())])
        if self.account is not None:
            self.report_raw(picture_html(self.scene))
        columns, shown = columns_of(self.rows), self.rows.doubtful_first[:MOST_REPORTED_ROWS]
        lines = ["".join(f"<th>{escape(column.title)}</th>" for column in columns)]
        lines += ["".join(f"<td>{escape(c.text(row))}</td>" for c in columns) for row in shown]
        more = len(self.rows.data) - len(shown)
        self.report_raw(
            "Rows, doubtful ones first",
            f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
            + f"<p>And {more:,} more.</p>" * (more > 0),
        )
