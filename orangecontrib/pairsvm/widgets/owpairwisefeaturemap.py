"""The map widget."""

from html import escape

import numpy as np
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QGraphicsScene, QLabel, QLineEdit
from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.widget import AttributeList, Input, Output, OWWidget
from orangewidget.io import PdfFormat, PngFormat, SvgFormat

from ..core.stability import RESAMPLES
from ..explain import evaluation, sentences, tables
from ..explain.summary import Summary, unwrap
from ..model import PerPairSFSModel
from .background import BackgroundMixin, progress_of
from .controls import NameBox
from .featuremap import picture, report
from .featuremap.panel import MapPanel
from .text import text_message


def check_stability(model: PerPairSFSModel, data: Table, state: TaskState) -> np.ndarray:
    return model.stability(data, progress_of(state))


class OWPairwiseFeatureMap(BackgroundMixin, OWWidget):
    name = "Pairwise Feature Map"
    description = "See which features tell each two classes apart, and which classes get confused."
    icon = "icons/PairwiseFeatureMap.svg"
    priority = 20
    keywords = "svm, explain, feature selection, confusion, pairs"

    class Inputs:
        model = Input("Model", Model, default=True)
        data = Input("Data", Table, default=True)
        evaluation_results = Input("Evaluation Results", Results)
        confused_data = Input("Confused Data", Table)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        features = Output("Features", AttributeList, dynamic=False)
        pairs = Output("Pairs", Table, dynamic=False)
        feature_scores = Output("Feature Scores", Table, dynamic=False)

    class Error(OWWidget.Error):
        wrong_model = text_message("{}")
        stability_failed = text_message("{}")

    class Warning(OWWidget.Warning):
        wrong_data = text_message("{}")
        wrong_results = text_message("{}")
        wrong_confused_data = text_message("{}")

    class Information(OWWidget.Information):
        nothing_confused = text_message(
            "No two of the model's classes are mixed up in Confused Data.\n"
            "In Confusion Matrix, click a cell off the diagonal."
        )

    settings_version = 1
    view = Setting("features")
    best_features = Setting(20)
    auto_commit = Setting(True)
    class_filter = Setting("", schema_only=True)
    search = Setting("", schema_only=True)
    learner = Setting("", schema_only=True)
    # Each selected pair by its classes' names. None stands for the hardest pair.
    selection = Setting(None, schema_only=True)

    graph_name = "scene"
    graph_writers = [PngFormat, SvgFormat, PdfFormat]

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWWidget.__init__(self)
        self.given_model: Model | None = None
        self.given_data: Table | None = None
        self.results: Results | None = None
        self.confused_data: Table | None = None
        self._confused_data_is_new = False

        self.model: PerPairSFSModel | None = None
        self.data: Table | None = None
        self.classes = np.zeros(0, int)  # of `data`'s rows
        self.stability: np.ndarray | None = None
        self.summary: Summary | None = None
        self.selected: list[int] = []

        self.panel = MapPanel()
        self.panel.choose_view(self.view)
        self.panel.view_chosen.connect(self._on_view)
        self.panel.pairs_selected.connect(self._on_selection)
        self.mainArea.layout().addWidget(self.panel)
        self._add_controls()
        self._update()
        if not self.savedWidgetGeometry:  # left alone, Qt would stop at two thirds of the screen
            self.resize(self.sizeHint().boundedTo(self.screen().availableSize() * 0.92))

    def sizeHint(self) -> QSize:
        return QSize(1220, 780)

    def _add_controls(self) -> None:
        box = gui.vBox(self.controlArea, "Pairs")
        self.class_box = NameBox(self, "class_filter", self._narrow, anything="All classes")
        self.class_box.setToolTip("Show only the pairs with this class.")
        box.layout().addWidget(self.class_box)

        self.features_box = box = gui.vBox(self.controlArea, "Features")
        gui.spin(
            box, self, "best_features", 1, 9999, label="Show the best:", callback=self._narrow,
            alignment=Qt.AlignRight, tooltip="The features that gain most, over the shown pairs.",
        )  # fmt: skip
        self.search_box = QLineEdit(
            self.search, placeholderText="Search...", clearButtonEnabled=True
        )
        self.search_box.textChanged.connect(self._on_search)
        self.shown_label = QLabel(toolTip="Features that no shown pair uses are hidden.")
        box.layout().addWidget(self.search_box)
        box.layout().addWidget(self.shown_label)

        box = gui.vBox(self.controlArea, "Scores From")
        self.learner_box = NameBox(self, "learner", self._update)
        self.learner_box.setToolTip("Connect Test & Score to choose among its learners.")
        box.layout().addWidget(self.learner_box)

        box = gui.vBox(self.controlArea, "Is It Luck?")
        self.stability_button = gui.button(box, self, "", self.toggle_stability, autoDefault=False)
        gui.rubber(self.controlArea)
        gui.auto_send(self.buttonsArea, self, "auto_commit")

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.given_model = model

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.given_data = data

    @Inputs.evaluation_results
    def set_evaluation_results(self, results: Results | None) -> None:
        self.results = results

    @Inputs.confused_data
    def set_confused_data(self, data: Table | None) -> None:
        self.confused_data, self._confused_data_is_new = data, True

    def handleNewSignals(self) -> None:
        self.clear_messages()
        before = self.model, self.data
        self._take_model()
        self._take_data()
        if before[0] is not self.model or before[1] is not self.data:
            self.cancel()
            self.stability = None
        if self.model is not None and self.confused_data:
            self._follow_confusion_matrix(self.model, self.confused_data)
        self._update(send_now=True)

    def _take_model(self) -> None:
        self.model = None
        if self.given_model is not None:
            try:
                self.model = unwrap(self.given_model)
            except ValueError as fault:
                self.Error.wrong_model(fault)

    def _take_data(self) -> None:
        self.data, data = None, self.given_data
        if data is None and self.model is not None:
            # Calibrated Learner may have trained our model on a part of its rows.
            data = getattr(self.given_model, "original_data", None) or self.model.original_data
        if data is not None and self.model is not None:
            try:
                self.classes, self.data = self.model.classes_in(data), data
                self.model.check_has_features(data)
            except ValueError as fault:
                self.data = None
                self.Warning.wrong_data(fault)

    def _follow_confusion_matrix(self, model: PerPairSFSModel, data: Table) -> None:
        try:
            learner, mixed_up = evaluation.confusions(model, data)
        except ValueError as fault:
            self.Warning.wrong_confused_data(fault)
            return
        self.Information.nothing_confused(shown=not mixed_up)
        if mixed_up and self._confused_data_is_new:
            summary = Summary(model)
            self.selection = [summary.key(pair) for pair in summary.pairs_between(mixed_up)[::-1]]
            self.learner, self.class_filter = learner, ""
        self._confused_data_is_new = False

    def _update(self, send_now: bool = False) -> None:
        scores = self._evaluate()
        summary = self.summary = self.model and Summary(self.model, scores, self.stability)
        self.selected = summary.pairs_named(self.selection) if summary else []
        self.class_box.offer(summary.class_names if summary else [])
        self._narrow()
        self.panel.select_pairs(self.selected)
        self._show_detail()
        self._update_stability_button()
        (self.commit.now if send_now else self.commit.deferred)()

    def _evaluate(self) -> evaluation.Evaluation | None:
        self.Warning.wrong_results.clear()
        names = evaluation.learner_names(self.results) if self.results and self.model else []
        ours = getattr(self.given_model, "name", "")
        self.learner_box.offer(names, preferred=ours, otherwise="The model's search")
        if not names or self.model is None:
            return None
        try:
            return evaluation.evaluate(self.model, self.results, self.learner_box.currentIndex())
        except ValueError as fault:
            self.Warning.wrong_results(fault)
            return None

    def _narrow(self) -> None:
        summary, pairs, features = self.summary, [], []
        if summary:
            place = self.class_box.currentIndex() - 1
            pairs = summary.pairs_with(place) if place >= 0 else summary.hardest_first
            features = summary.best_features(pairs, self.search)[: self.best_features]
        self.panel.show_summary(summary, pairs, features)
        self.shown_label.setText(
            f"{len(features)} of {len(summary.feature_names)} shown" if summary else ""
        )
        self._on_view(self.view)

    def _on_search(self, text: str) -> None:
        self.search = text
        self._narrow()

    def _on_view(self, name: str) -> None:
        self.view = name
        self.features_box.setEnabled(name == "features")
        self.class_box.parentWidget().setEnabled(name != "classes")

    def _on_selection(self, pairs: list[int]) -> None:
        assert self.summary is not None
        self.selected, self.selection = pairs, [self.summary.key(pair) for pair in pairs]
        self._show_detail()
        self.commit.deferred()

    def _show_detail(self) -> None:
        pair = self.selected[-1] if self.selected else None
        self.panel.detail.show_pair(self.summary, pair, self.data, self.classes)

    def toggle_stability(self) -> None:
        self.Error.stability_failed.clear()
        if self.task is None:
            self.start(check_stability, self.model, self.data)
            self.setInvalidated(False)  # the outputs stay valid, and follow clicks meanwhile
        else:
            self.cancel()
        self._update_stability_button()

    def _update_stability_button(self) -> None:
        searched = self.summary is not None and self.summary.options.selection != "none"
        self.stability_button.setText("Check stability" if self.task is None else "Stop checking")
        self.stability_button.setEnabled(searched and self.data is not None)
        self.stability_button.setToolTip(
            f"Repeat the search on {RESAMPLES} random halves of the rows, and count the picks.\n"
            "It needs data, and a model that chose its features."
        )

    def on_done(self, stability: np.ndarray) -> None:
        self.stability = stability
        self._update()

    def on_exception(self, ex: Exception) -> None:
        self.Error.stability_failed(ex)
        self._update_stability_button()

    @gui.deferred
    def commit(self) -> None:
        summary, selected_data, annotated_data, features = self.summary, None, None, None
        if summary and self.selected:
            features = AttributeList(summary.plot_variables(self.selected[::-1]))
        if summary and self.data is not None:
            data = tables.with_features(self.data, features or [])
            if features:  # as this table has them, which is what other widgets look for
                features = AttributeList(data.domain[variable.name] for variable in features)
            rows = summary.rows_of(self.selected, self.classes)
            selected_data = data[rows] if len(rows) else None
            annotated_data = create_annotated_table(data, rows)
        self.Outputs.selected_data.send(selected_data)
        self.Outputs.annotated_data.send(annotated_data)
        self.Outputs.features.send(features)
        self.Outputs.pairs.send(summary and tables.pairs_table(summary))
        self.Outputs.feature_scores.send(summary and tables.feature_scores_table(summary))

    @property
    def scene(self) -> QGraphicsScene | None:
        """The whole of the current view, for Save Image and the report."""
        sheet = self.panel.view.sheet_for(picture.ROOM)
        shown = f" Features: {self.shown_label.text()}." * (self.view == "features")
        return sheet and picture.scene_of(sheet, sentences.source(sheet.summary) + shown)

    def send_report(self) -> None:
        if self.summary is None:
            return
        model = self.summary.model
        self.report_items(
            [("Model", escape(model.name)), ("Target", escape(model.domain.class_var.name))]
        )
        self.report_raw(report.picture_html(self.scene))
        if self.selected:
            self.report_raw("Selected", report.details_html(self.summary, self.selected[::-1]))
        self.report_raw("Pairs", report.pairs_html(self.summary, self.summary.hardest_first))
