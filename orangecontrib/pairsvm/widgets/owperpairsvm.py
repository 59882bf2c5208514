"""The learner widget."""

from html import escape
from typing import Any

from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner

from ..checks import check_table, suspicions
from ..core.options import PAPER
from ..learner import PerPairSFSLearner, PerPairSFSModel
from .background import BackgroundMixin, progress_of
from .learner_form import CHOICES, LearnerForm, described
from .text import text_message


def fit(learner: PerPairSFSLearner, data: Table, state: TaskState) -> PerPairSFSModel:
    return learner(data, progress_callback=progress_of(state))


class OWPerPairSVM(BackgroundMixin, OWBaseLearner):
    name = "Per-Pair SFS OVO SVM"
    description = "A support vector machine that gives each pair of classes its own features."
    icon = "icons/PerPairSVM.svg"
    priority = 10
    keywords = "svm, support vector machine, multiclass, feature selection, one-vs-one"

    LEARNER = PerPairSFSLearner

    settings_version = 1
    method = Setting("recommended")
    selection = Setting("per_pair")
    limit_features = Setting(False)
    max_features = Setting(5)
    balance_classes = Setting(False)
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
    patience = Setting(3)
    floating = Setting(False)
    fixed_features = Setting([], schema_only=True)

    class Error(OWBaseLearner.Error):
        data_error = text_message("{}")
        fitting_failed = text_message("{}")

    class Warning(OWBaseLearner.Warning):
        suspicious_data = text_message("{}")
        not_converged = text_message(
            "Training stopped at its step limit for {} of {} pairs.\n"
            "The model may be rough. Under Custom, set a smaller cost (C) or another kernel."
        )

    class Information(OWBaseLearner.Information):
        sampled = text_message(
            "Features were chosen on a sample of {:,} rows for each large pair.\n"
            "The final SVMs learnt from all rows. The sample's size is under Custom."
        )

    def __init__(self) -> None:
        BackgroundMixin.__init__(self)
        OWBaseLearner.__init__(self)

    def add_main_layout(self) -> None:
        self.form = LearnerForm(self)

    def create_learner(self) -> PerPairSFSLearner:
        selects = self.selection != "none"
        keywords: dict[str, Any] = {
            "selection": self.selection,
            "max_features": self.max_features if self.limit_features and selects else None,
            "class_weight": "balanced" if self.balance_classes else None,
        }
        if self.method == "published":
            keywords |= PAPER
        elif self.method == "custom":
            names = ("kernel", "coding", "decoding", "criterion", "subset_size")
            keywords |= {name: getattr(self, name) for name in names}
            keywords |= {
                "search_rows": self.search_rows,
                "floating": self.floating,
                "C": self.cost if self.set_cost else "auto",
                "gamma": self.gamma if self.set_gamma else "auto",
                "patience": self.patience if self.stop_early else None,
                "fixed_features": tuple(self.fixed_features) if selects else (),
            }
        return PerPairSFSLearner(preprocessors=self.preprocessors, **keywords)

    @OWBaseLearner.Inputs.data
    def set_data(self, data: Table | None) -> None:
        super().set_data(data)
        self.Error.data_error.clear()
        if isinstance(data, Table) and data.domain.class_var is None:
            self.data = data  # for `check_data` to explain, in the learner's words
        self.form.offer_features([v.name for v in self.data.domain.attributes] if self.data else [])

    def check_data(self) -> bool:
        self.Error.data_error.clear()
        self.Warning.suspicious_data.clear()
        self.valid_data = self.data is not None and self.learner is not None
        if self.valid_data:
            try:
                check_table(self.data)
            except ValueError as fault:
                self.Error.data_error(fault)
                self.valid_data = False
            else:
                warnings = suspicions(self.data)
                self.Warning.suspicious_data("\n\n".join(warnings), shown=bool(warnings))
        return self.valid_data

    def settings_changed(self, *args: Any, **kwargs: Any) -> None:
        self.cancel()  # also when Apply Automatically is off
        super().settings_changed(*args, **kwargs)

    def update_model(self) -> None:
        self.cancel()
        for message in (self.Error.fitting_failed, self.Error.out_of_memory):
            message.clear()
        self.Warning.not_converged.clear()
        self.Information.sampled.clear()
        self.model: PerPairSFSModel | None = None
        self.Outputs.model.send(None)
        if self.check_data():
            self.start(fit, self.learner, self.data)

    def on_done(self, model: PerPairSFSModel) -> None:
        model.name, model.instances = self.effective_learner_name(), self.data
        problems = model.ensemble.problems
        rough = sum(not problem.converged for problem in problems)
        self.Warning.not_converged(rough, len(problems), shown=rough > 0)
        sampled = any(problem.searched_rows < sum(problem.rows) for problem in problems)
        self.Information.sampled(model.ensemble.options.search_rows, shown=sampled)
        self.model = model
        self.Outputs.model.send(model)

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, MemoryError):
            self.Error.out_of_memory()
        else:
            self.Error.fitting_failed(ex)

    def send_report(self) -> None:
        items = [
            ("Name", self.effective_learner_name()),
            ("Method", CHOICES["method"][2][self.method]),
        ]
        items += described(self.create_learner().params)
        if self.data is not None:
            targets = ", ".join(variable.name for variable in self.data.domain.class_vars)
            size = f"{len(self.data):,} rows, {len(self.data.domain.attributes):,} features"
            items += [("Data", size), ("Target", targets)]
        self.report_items([(label, escape(value)) for label, value in items])
