"""The learner widget."""

from html import escape
from typing import Any

import numpy as np
from AnyQt.QtCore import QTimer
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Output

from ..assessment import guesses
from ..core.spares import spares
from ..learner import (
    NEIGHBOURS,
    PerPairSFSLearner,
    PerPairSFSModel,
    is_ready,
    prepare_in_background,
)
from ..tables import flattery
from ..tables.checks import MisreadError
from ..tables.settled import Settled
from ..tables.subjects import AUTO, candidates, group_labels, names_of
from ..tables.warnings import header_doubts, suspicions
from .common.background import NonBlockingMixin, progress_of
from .common.text import text_message
from .learner.form import LearnerForm
from .learner.settings import described, learner_keywords


def fit(learner: PerPairSFSLearner, data: Table, state: TaskState) -> PerPairSFSModel:
    return learner.validated(data, progress_callback=progress_of(state))


class OWPerPairSVM(NonBlockingMixin, OWBaseLearner):
    name = "Per-Pair SFS OVO SVM"
    description = "A support vector machine that gives each pair of classes its own features."
    icon = "icons/PerPairSVM.svg"
    priority = 10
    keywords = "svm, support vector machine, multiclass, feature selection, one-vs-one"

    LEARNER = PerPairSFSLearner

    class Outputs(OWBaseLearner.Outputs):
        # Explicit, so that a new link to Test & Score still carries the learner.
        folded_data = Output("Data with Folds", Table, explicit=True)

    settings_version = 2
    method = Setting("recommended")
    selection = Setting("per_pair")
    limit_features = Setting(False)
    max_features = Setting(5)
    balance_classes = Setting(False)
    group_by = Setting(AUTO, schema_only=True)  # or a column's name, or "" for none
    leave_out: list[str] = Setting([], schema_only=True)
    trusted: list[str] = Setting([], schema_only=True)
    no_guess: list[str] = Setting([], schema_only=True)
    accept_misread = Setting(False, schema_only=True)
    # These count under Custom only.
    kernel = Setting("auto")
    set_cost = Setting(False)
    cost = Setting(10.0)
    set_gamma = Setting(False)
    gamma = Setting(0.1)
    coding = Setting("ovo")
    decoding = Setting("coupling")
    search_rows = Setting(2000)
    criterion = Setting("margin")
    subset_size = Setting("safe")
    stop_early = Setting(True)
    patience = Setting(2)
    floating = Setting(False)
    fixed_features = Setting([], schema_only=True)

    class Error(OWBaseLearner.Error):
        data_error = text_message()
        fitting_failed = text_message()

    class Warning(OWBaseLearner.Warning):
        suspicious_data = text_message()
        guessed = text_message()  # if a feature was left out
        flattered = text_message(
            "The score may be too good to be true. {}\n{}\n"
            "Test & Score gives the higher figure. For the lower one, link Data with Folds to its "
            "Data input, and choose Cross validation by feature there."
        )
        untested = text_message()
        not_converged = text_message(
            "Training stopped at its step limit for {} of {} pairs.\n"
            "The model may be rough. Under Custom, set a smaller cost (C) or another kernel."
        )

    class Information(OWBaseLearner.Information):
        compiling = text_message(
            "Preparing the solver for this computer. This is needed only once.\n"
            "It takes up to a minute; you can go on building the workflow."
        )
        guessed = text_message()
        grouped = text_message(
            "{} are kept together: {:,} groups.{}\n"
            "Test & Score does not do that by itself. To score that way, link the output\n"
            "Data with Folds to its Data input, and choose Cross validation by feature there."
        )
        sampled = text_message(
            "Features were chosen on a sample of {:,} rows for each large pair.\n"
            "The final SVMs learnt from all rows. The sample's size is under Custom."
        )

    def __init__(self) -> None:
        NonBlockingMixin.__init__(self)
        self.looks_misread = False  # the form reads it
        OWBaseLearner.__init__(self)
        self.settled: Settled | None = None
        self._folded: tuple[Table | None, object] = None, None
        self.watch_canvas()
        spares.start()
        if not is_ready():
            self._compiler = prepare_in_background()
            self._watch = QTimer(self, interval=1000, timeout=self._watch_compiler)
            self._watch.start()

    @property
    def kept_together(self) -> str | None:
        return self.settled.group_by if self.settled else None

    def _watch_compiler(self) -> None:
        self.Information.compiling(shown=self._compiler.is_alive())
        if not self.Information.compiling.is_shown():
            self._watch.stop()

    def add_main_layout(self) -> None:
        self.form = LearnerForm(self)

    def create_learner(self) -> PerPairSFSLearner:
        return PerPairSFSLearner(preprocessors=self.preprocessors, **learner_keywords(self))

    @OWBaseLearner.Inputs.data
    def set_data(self, data: Table | None) -> None:
        super().set_data(data)
        self.cancel()
        if isinstance(data, Table) and data.domain.class_var is None:
            self.data = data  # for `check_data` to explain, in the learner's words
        features = () if self.data is None else self.data.domain.attributes
        self.form.offer_features([variable.name for variable in features])
        self.form.offer_groups([] if self.data is None else candidates(self.data))

    def handleNewSignals(self) -> None:
        if self.learner is None:
            self.update_learner()
        self.update_model()

    def settings_changed(self, *args: Any, **kwargs: Any) -> None:
        self.cancel()  # also when Apply Automatically is off
        super().settings_changed(*args, **kwargs)

    def learner_name_changed(self) -> None:
        # Orange's own would make the next Apply forget any other changes.
        super().settings_changed()

    def apply(self) -> None:
        before = self.learner
        self.update_learner()
        if before is None or before.params != self.learner.params or not (self.model or self.task):
            self.update_model()
        elif self.model:
            self.on_done(self.model)  # under its new name

    def check_data(self) -> bool:
        self.Error.data_error.clear()
        self.valid_data, self.settled, self.looks_misread = False, None, False
        warnings = []
        if self.data is not None and self.learner is not None:
            warnings = header_doubts(self.data)
            try:
                self.settled = self.learner.settled(self.data)
                self.valid_data = True
            except ValueError as fault:
                self.Error.data_error(fault)
                self.looks_misread = isinstance(fault, MisreadError)
        self.form.refresh()
        warnings += suspicions(self.data, self.kept_together) if self.valid_data else []
        self.Warning.suspicious_data("\n\n".join(warnings), shown=bool(warnings))
        return self.valid_data

    def update_model(self) -> None:
        self.cancel()
        self.Error.fitting_failed.clear()
        self.Error.out_of_memory.clear()
        self.Warning.not_converged.clear()
        self.Information.sampled.clear()
        self.Warning.untested.clear()
        self._show_findings(None)
        self.model: PerPairSFSModel | None = None
        self.Outputs.model.send(None)
        if self.check_data():
            self.start(fit, self.learner, self.data)
        self._update_groups()
        self._send_folds(self.settled)

    def _update_groups(self) -> None:
        name = self.kept_together
        is_guess = self.learner.params["group_by"] == AUTO
        self.form.show_found_group(name if is_guess else None)
        self.Information.grouped.clear()
        if name is None:
            return
        rows, is_feature = "Neighbouring rows", False
        if name != NEIGHBOURS:
            column = self.data.domain[name]
            is_feature = column in self.data.domain.attributes
            rows = f"Rows with the same {'part of ' * names_of(self.data, column)[1]}'{name}'"
        unused = " It is not used as a feature." * (is_feature and not is_guess)
        self.Information.grouped(
            rows, len(np.unique(np.asarray(group_labels(self.data, name)))), unused
        )

    def _strictest(self, model: PerPairSFSModel) -> Settled | None:
        """With every open question answered strictly; of two ways to fold, the lower scoring."""
        if not (model.validation and model.validation.stricter):
            return self.settled
        learner = self.learner
        for stricter in reversed(model.validation.stricter):
            learner = learner.answering(flattery.question_of(stricter).concern)
        return learner.settled(self.data)

    def _send_folds(self, settled: Settled | None) -> None:
        """Only when they change, since Test & Score would start anew."""
        how = settled and settled.departures
        if self._folded[0] is not self.data or self._folded[1] != how:
            self._folded = self.data, how
            self.Outputs.folded_data.send(settled.with_folds() if settled and how else None)

    def _show_findings(self, model: PerPairSFSModel | None) -> None:
        points, validation = guesses.points(model) if model else [], model and model.validation
        is_grave = bool(model and model.left_out) or any(p.kind == "row_numbers" for p in points)
        self.form.guess_box.show_points(points, self.no_guess)
        self.Warning.guessed(guesses.message(points), shown=is_grave)
        self.Information.guessed(guesses.message(points), shown=bool(points) and not is_grave)
        self.form.question_box.show_questions(validation, self.leave_out, self.trusted)
        self.Warning.flattered.clear()
        if validation and validation.stricter:
            self.Warning.flattered(flattery.figures(validation), flattery.question(validation))

    def on_done(self, model: PerPairSFSModel) -> None:
        model.name, model.instances = self.learner.name, self.data
        pairs = model.ensemble.pairs
        rough = sum(not pair.converged for pair in pairs)
        self.Warning.not_converged(rough, len(pairs), shown=rough > 0)
        sample = max((pair.searched_rows for pair in pairs if pair.is_sampled), default=0)
        self.Information.sampled(int(round(sample, -1) or sample), shown=sample > 0)
        fault = model.validation and model.validation.fault
        self.Warning.untested(fault, shown=bool(fault))
        self._show_findings(model)
        self._send_folds(self._strictest(model))
        self.model = model
        self.Outputs.model.send(model)

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, MemoryError):
            self.Error.out_of_memory()
        else:
            self.Error.fitting_failed(ex)

    def send_report(self) -> None:
        keywords = self.create_learner().params | {"method": self.method}
        if self.valid_data:
            keywords["group_by"] = self.kept_together
        items = [("Name", self.effective_learner_name()), *described(keywords)]
        if self.data is not None:
            targets = ", ".join(variable.name for variable in self.data.domain.class_vars)
            size = f"{len(self.data):,} rows, {len(self.data.domain.attributes):,} features"
            items += [("Data", size), ("Target", targets)]
        if self.model:
            items += [("Guessed", point.text) for point in guesses.points(self.model)]
            if (test := self.model.validation) and test.stricter:
                items += [
                    ("Open question", f"{flattery.figures(test)} {flattery.question(test, '')}")
                ]
        self.report_items([(label, escape(value)) for label, value in items])

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        if version == 1:
            # The default patience was 3. It stays where it counted: under Custom.
            if settings.get("method") == "custom":
                settings.setdefault("patience", 3)
            elif settings.get("patience") == 3:
                settings["patience"] = 2
