"""The map's work in the background: validating a model, and checking its picks' stability."""

from typing import Any

from Orange.widgets.utils.concurrent import TaskState

from ...core.validation.figures import Validation
from ...featuremap.labelled import LabelledRows
from ...featuremap.steadiness import Stability, fingerprint, pack, unpack
from ...featuremap.summary import Summary
from ...learner import validate
from ...model import PerPairSFSModel
from ..common.background import BackgroundMixin, progress_of

TESTING = "Testing the model on rows that it has not seen..."
UNTESTED = "This model was saved without a test. Train it again in {}, which tests it."


def _check_stability(rows: LabelledRows, state: TaskState) -> Stability:
    return rows.model.stability_check(rows.data, progress_of(state))


def _validate(model: PerPairSFSModel, state: TaskState) -> Validation:
    return validate(model, progress_of(state))


class ChecksMixin(BackgroundMixin):
    """One check runs at a time. The widget's `rescore` shows what it found."""

    rows: LabelledRows | None
    summary: Summary | None
    saved_stability: dict[str, Any] | None
    stability: Stability | None = None
    validation: Validation | None = None  # made here, for a model that has none
    untested = ""  # why there is none
    _is_outdated = False  # whether the saved stability check lacks families

    def reset_checks(self) -> None:
        """For a new model or new rows."""
        self.cancel()
        self.Error.stability_failed.clear()
        self.stability, self.untested, self._is_outdated = None, "", False
        if (saved := self.saved_stability) and self.rows and saved["of"] == fingerprint(self.rows):
            self.stability = unpack(saved, self.rows.model)
            self._is_outdated = self.stability is None

    def start_checks(self) -> None:
        summary = self.summary
        if summary and not (summary.evaluation or summary.model.validation or self.validation):
            if not self.untested:
                self._start_test(summary.model)
        elif self.untested == TESTING:  # Evaluation Results have come
            self.cancel()
            self.untested = ""
        if self._is_outdated and self.task is None:
            self.toggle_stability()
        self.update_stability_button()

    def _start_test(self, model: PerPairSFSModel) -> None:
        if not model.can_retrain:
            widget = "Feature Panel" if model.chosen_from else "Per-Pair SFS OVO SVM"
            self.untested = UNTESTED.format(widget)
        else:
            self.untested = TESTING
            self.start(_validate, model)
        self.rescore()

    def toggle_stability(self) -> None:
        self.Error.stability_failed.clear()
        self._is_outdated = False
        if self.task is None:
            self.start(_check_stability, self.rows)
            self.setInvalidated(False)  # the outputs stay valid, and follow clicks meanwhile
        else:
            self.cancel()
        self.update_stability_button()

    def update_stability_button(self) -> None:
        button, is_free = self.sidebar.stability_button, self.untested != TESTING
        button.setText("Stop checking" if self.task and is_free else "Check stability")
        button.setEnabled(bool(self.summary and self.summary.searched and self.rows and is_free))

    def on_done(self, result: Any) -> None:
        if isinstance(result, Validation):
            self.validation, self.untested = result, ""
        elif self.rows:
            self.stability, self.saved_stability = result, pack(result, self.rows)
        self.rescore()

    def on_exception(self, ex: Exception) -> None:
        if self.untested == TESTING:
            self.untested = str(ex)
        else:
            self.Error.stability_failed(ex)
        self.rescore()
