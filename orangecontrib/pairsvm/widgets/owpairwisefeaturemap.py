"""The Pairwise Feature Map widget: its inputs, settings and outputs."""

from functools import partial
from html import escape
from typing import Any

from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QGraphicsScene
from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Output, OWWidget

from ..assessment.results import learner_names
from ..featuremap import evaluation, map_outputs, model_text
from ..featuremap.labelled import LabelledRows
from ..featuremap.pair import PairView
from ..featuremap.rival import Rival
from ..featuremap.scoring import Scoring
from ..featuremap.summary import Summary
from ..model import PerPairSFSModel, unwrap
from ..tables.phrases import counted
from ..tables.subjects import left_out_note
from .common.controls import open_large
from .common.images import ExportMixin
from .common.text import text_message
from .featuremap.grid import Narrowing
from .featuremap.main_area import MapArea
from .featuremap.on_paper import MOST_ROWS, picture_of, report_of
from .featuremap.scorer import Scorer
from .featuremap.sidebar import Sidebar
from .featuremap.suspect_search import SuspectSearch
from .featuremap.testing_mixin import ChecksMixin


class OWPairwiseFeatureMap(ChecksMixin, ExportMixin, OWWidget):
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
        mistakes = Output("Mistakes", Table, dynamic=False)
        reduced_data = Output("Reduced Data", Table, dynamic=False)
        pairs = Output("Pairs", Table, dynamic=False)
        feature_scores = Output("Feature Scores", Table, dynamic=False)
        suspect_labels = Output("Suspect Labels", Table, dynamic=False)

    class Error(OWWidget.Error):
        wrong_model = text_message()
        stability_failed = text_message()

    class Warning(OWWidget.Warning):
        wrong_data = text_message()
        wrong_results = text_message()
        not_compared = text_message()
        left_out = text_message()
        split_groups = text_message()
        wrong_confused_data = text_message()

    class Information(OWWidget.Information):
        labels_unchecked = text_message("The labels were not checked for mistakes.\n{}")
        learnt_rows = text_message("The scores leave out {} that the model learnt from.")
        nothing_confused = text_message(
            "No two of the model's classes are mixed up in Confused Data.\n"
            "In Confusion Matrix, click a cell off the diagonal."
        )

    settings_version = 3
    view = Setting("features")
    details = Setting(False)
    best_features = Setting(20)
    image_holds = Setting("both")
    auto_commit = Setting(True)
    class_filter = Setting("", schema_only=True)
    search = Setting("", schema_only=True)
    own_learner = Setting("", schema_only=True)  # among several with the model's name
    compare_with = Setting("", schema_only=True)
    # Each selected pair by its classes' names. None stands for the hardest pair.
    selection = Setting(None, schema_only=True)
    # The last stability check, with a fingerprint of its model and data.
    saved_stability: dict[str, Any] | None = Setting(None, schema_only=True)

    def __init__(self) -> None:
        ChecksMixin.__init__(self)
        OWWidget.__init__(self)
        self.given_model: Model | None = None
        self.given_data: Table | None = None
        self.results: Results | None = None
        self.confused_data: Table | None = None
        self._new: set[str] = set()  # inputs that came since they were last handled
        self.scorer = Scorer(self)
        self.scorer.done.connect(lambda _: self._take_inputs())
        self._next_model: Model | None = None  # these two count once they are scored
        self._next_results: Results | None = None
        self.scoring: Scoring | None = None

        self.model: PerPairSFSModel | None = None
        self.rows: LabelledRows | None = None
        self.summary: Summary | None = None
        self._summary_is_sent = False
        self.suspects: Table | None = None
        self.suspect_search = SuspectSearch(self)
        self.suspect_search.found.connect(self._on_suspects)
        self.suspect_search.failed.connect(lambda why: self.Information.labels_unchecked(why))

        self.panel = MapArea()
        self.panel.choose_view(self.view)
        self.panel.view_chosen.connect(self._on_view)
        self.panel.pairs_selected.connect(self._on_selection)
        self.mainArea.layout().addWidget(self.panel)
        self.sidebar = Sidebar(self)
        gui.auto_send(self.buttonsArea, self, "auto_commit")
        self._summarise()
        open_large(self)

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int) -> None:
        if version < 2 and settings.get("saved_stability"):
            settings["saved_stability"]["families"] = None  # so the check will be repeated
        if version < 3:  # our own learner's name is never offered, and so chooses nothing
            settings["compare_with"] = settings.pop("learner", "")

    def onDeleteWidget(self) -> None:
        self.suspect_search.look_in(None)
        self.scorer.score(None, None)
        super().onDeleteWidget()

    def sizeHint(self) -> QSize:
        return QSize(1260, 820)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self._next_model = model
        self._new.add("model")

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.given_data = data
        self._new.add("data")

    @Inputs.evaluation_results
    def set_evaluation_results(self, results: Results | None) -> None:
        self._next_results = results
        self._new.add("results")

    @Inputs.confused_data
    @check_sql_input
    def set_confused_data(self, data: Table | None) -> None:
        self.confused_data = data
        self._new.add("confused")

    def handleNewSignals(self) -> None:
        if self._new & {"model", "results"}:
            self.scorer.score(self._next_model, self._next_results)
        if self.scorer.task is None:
            self._take_inputs()
            return
        if "model" in self._new:
            self.stop_checks()
        self.setInvalidated(True)

    def _take_inputs(self) -> None:
        self.given_model, self.results = self._next_model, self._next_results
        self.scoring = self.scorer.scoring
        self.setInvalidated(self.is_testing)
        if self._new & {"model", "data"}:
            self._take_model()
            self._take_data()
            self.reset_checks()
        mixed_up = self._read_confusions()
        if self._new - {"confused"}:
            self._summarise()
            self.start_checks()
        if mixed_up and "confused" in self._new and self.summary:
            self.selection = [pair.key for pair in self.summary.pairs_between(mixed_up)[::-1]]
            self.sidebar.class_box.setCurrentIndex(0)
            self._restore_selection()
        # A click in Confusion Matrix waits for its model.
        self._new &= set() if self.model else {"confused"}
        self.commit.now()

    def _take_model(self) -> None:
        self.model = None
        with self.Error.wrong_model.catching():
            self.model = None if self.given_model is None else unwrap(self.given_model)
        if "model" in self._new:
            self.validation = self.suspects = None
            self.Information.labels_unchecked.clear()
            self.Outputs.suspect_labels.send(None)
            self.suspect_search.look_in(self.model)
        left_out = self.model and self.model.left_out
        self.Warning.left_out(left_out and left_out_note(left_out), shown=bool(left_out))

    def _on_suspects(self, suspects: Table) -> None:
        self.suspects = suspects or None
        self.Outputs.suspect_labels.send(self.suspects)
        if self.summary and suspects:
            self.summary.suspects = len(suspects)
            self.redraw()

    def _take_data(self) -> None:
        self.rows, self.new_rows, self.predict, data = None, None, None, self.given_data
        if data and self.model is not None:
            self.predict = partial(self.model.answers, data, self.given_model)
        if data is None and self.model is not None:
            # Calibrated Learner may have trained our model on a part of its rows.
            data = getattr(self.given_model, "original_data", None) or self.model.original_data
        with self.Warning.wrong_data.catching():
            if data is not None and self.model is not None:
                self.rows = LabelledRows(self.model, data)

    def _read_confusions(self) -> set[tuple[int, int]]:
        self.Information.nothing_confused.clear()
        with self.Warning.wrong_confused_data.catching():
            if self.model is not None and self.confused_data:
                mixed_up = evaluation.confusions(self.model, self.confused_data)
                self.Information.nothing_confused(shown=not mixed_up)
                return mixed_up
        return set()

    def _summarise(self) -> None:
        ours, scores = self._evaluate()
        self.summary = self.model and Summary(
            self.model, scores, self.stability, self.rows, self.validation, self.untested,
            is_calibrated=self.model is not self.given_model, new_rows=self.new_rows,
            suspects=len(self.suspects or ()),
        )  # fmt: skip
        self._compare(ours)
        self._summary_is_sent = False
        left_out = scores.left_out if scores else 0
        self.Information.learnt_rows(counted(left_out, "tested row"), shown=bool(left_out))
        split = model_text.split_units(self.summary) if self.summary else ""
        self.Warning.split_groups(split, shown=bool(split))
        self.sidebar.class_box.offer(self.summary.class_names if self.summary else [])
        self.redraw()
        self.update_stability_button()

    def redraw(self) -> None:
        self.narrow()
        self._restore_selection()

    def rescore(self) -> None:
        self._summarise()
        self.commit.deferred()

    def _evaluate(self) -> tuple[int, evaluation.Evaluation | None]:
        """Our learner's index in Evaluation Results, and its scores."""
        self.Warning.wrong_results.clear()
        names = learner_names(self.results) if self.results and self.model else []
        name = getattr(self.given_model, "name", "")
        possible = evaluation.possible_indices(self.given_model, self.results) if names else []
        chosen = self.sidebar.offer_namesakes([names[index] for index in possible])
        if self.scoring and chosen:
            with self.Warning.wrong_results.catching():
                ours = names.index(chosen)
                return ours, self.scoring.of(ours)
        elif possible:
            self.Warning.wrong_results(
                f"Evaluation Results have {len(possible)} learners named '{name}', and are "
                "ignored.\nChoose one under This Model's Learner, or give each its own name."
            )
        elif names:
            self.Warning.wrong_results(
                f"Evaluation Results have no learner named '{name}', and are "
                "ignored.\nConnect this model's learner to Test & Score too."
            )
        return -1, None

    def _compare(self, ours: int) -> None:
        """A test that flatters favours the learner that memorises best, and so gives no lead."""
        summary, names, best = self.summary, [], None
        scores = summary and summary.is_pairwise and not summary.is_flattered and summary.evaluation
        if self.scoring and scores:
            names = learner_names(self.results)
            best = self.scoring.best_rival(ours)
        others = [name for index, name in enumerate(names) if index != ours]
        name = self.sidebar.offer_rivals(others, "" if best is None else names[best])
        with self.Warning.not_compared.catching():
            if summary and self.scoring and scores and name:
                summary.rival = Rival(name, self.scoring.comparison(ours, names.index(name)))

    def narrow(self) -> None:
        summary, pairs, features = self.summary, [], []
        if summary:
            index = self.sidebar.class_box.currentIndex() - 1
            pairs = summary.pairs_with(index) if index >= 0 else summary.hardest_first
            unpicked = self.details or not summary.axis  # a spectrum's plot has all its weights
            features = summary.columns(pairs, self.search, unpicked or len(summary.pairs) == 1)[
                : self.best_features
            ]
        self.panel.show_summary(summary, Narrowing(pairs, features, self.details))
        self._on_view(self.view)

    def _on_view(self, name: str) -> None:
        self.view = name
        self.sidebar.enable_for(name)

    @property
    def selected(self) -> list[PairView]:
        return self.panel.selected

    def _restore_selection(self) -> None:
        self.panel.select_pairs(self.summary.pairs_named(self.selection) if self.summary else [])

    def _on_selection(self, pairs: list[PairView]) -> None:
        self.selection = [pair.key for pair in pairs]
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        summary, outputs = self.summary, self.Outputs
        chosen = (
            map_outputs.selection_of(summary, self.selected[::-1])
            if summary
            else map_outputs.PairOutputs()
        )
        data, indices = chosen.data, chosen.indices
        outputs.selected_data.send(data[indices] if data and indices else None)
        outputs.annotated_data.send(None if data is None else create_annotated_table(data, indices))
        outputs.features.send(AttributeList(chosen.features) if chosen.features else None)
        outputs.mistakes.send(chosen.mistakes)
        if not self._summary_is_sent:  # a click changes none of these
            outputs.reduced_data.send(summary and map_outputs.reduced_data(summary))
            outputs.pairs.send(summary and map_outputs.pairs_table(summary))
            outputs.feature_scores.send(summary and map_outputs.feature_scores_table(summary))
            self._summary_is_sent = True

    @property
    def scene(self) -> QGraphicsScene | None:
        """For Save Image. With no pair selected, that is the map."""
        if self.summary is None:
            return None
        holds = self.image_holds
        pairs = self.selected[-1:] if holds in ("both", "pair") else []
        most_rows = MOST_ROWS if holds == "all" else None
        return picture_of(self.panel, holds != "pair" or not pairs, pairs, most_rows)[0]

    def send_report(self) -> None:
        if summary := self.summary:
            names = [("Model", summary.model.name), ("Target", summary.target.name)]
            self.report_items([(label, escape(name)) for label, name in names])
            for title, html in report_of(self.panel, summary).items():
                self.report_raw(title, html)
