"""The map's work in the background: predicting new rows, validating, and checking stability."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from Orange.widgets.utils.concurrent import TaskState

from ...assessment.new_rows import NewRows
from ...core.validation.figures import Validation
from ...featuremap.labelled import LabelledRows
from ...featuremap.steadiness import Stability, fingerprint, pack, unpack
from ...featuremap.summary import Summary
from ...learner import ProgressCallback, validate
from ...model import PerPairSFSModel
from ...tables.answered import AnsweredRows
from ..common.background import BackgroundMixin, progress_of, publish

TESTING = "Testing the model on rows that it has not seen..."
UNTESTED = "This model was saved without a test. Train it again in {}, which tests it."


Predict = Callable[[ProgressCallback], AnsweredRows]
Check = Callable[[ProgressCallback], Validation | Stability]


def _run(predict: Predict | None, check: Check | None, state: TaskState) -> object:
    progress = progress_of(state)
    if predict:
        with suppress(ValueError):  # the widget's warning about the data names the cause
            publish(state, NewRows(predict(progress)))
    return check and check(progress)


class ChecksMixin(BackgroundMixin):
    """One check runs at a time, after any new rows. The widget's `rescore` shows what it found."""

    rows: LabelledRows | None
    summary: Summary | None
    saved_stability: dict[str, Any] | None
    predict: Predict | None = None  # while new rows wait for it
    new_rows: NewRows | None = None
    stability: Stability | None = None
    validation: Validation | None = None  # made here, for a model that has none
    untested = ""  # why there is none
    _is_resampling = False
    _is_outdated = False  # whether the saved stability check lacks families

    @property
    def is_testing(self) -> bool:
        return self.untested == TESTING and self.task is not None

    def stop_checks(self) -> None:
        """Their model is about to be replaced."""
        self.predict = None
        self._start(None)

    def reset_checks(self) -> None:
        """For a new model or new rows."""
        self._start(None)
        self.Error.stability_failed.clear()
        self.stability, self.untested, self._is_outdated = None, "", False
        if (saved := self.saved_stability) and self.rows and saved["of"] == fingerprint(self.rows):
            self.stability = unpack(saved, self.rows.model)
            self._is_outdated = self.stability is None

    def _start(self, check: Check | None, is_resampling: bool = False) -> None:
        """In place of the check that runs."""
        self.cancel()
        self._is_resampling = is_resampling
        if self.predict or check:
            self.start(_run, self.predict, check)
            # Only a validation is worth waiting for. Otherwise the outputs follow clicks meanwhile.
            self.setInvalidated(check is not None and not is_resampling)

    def start_checks(self) -> None:
        summary = self.summary
        if summary and not (summary.evaluation or summary.model.validation or self.validation):
            if not self.untested:
                self._start_test(summary.model)
        elif self.untested == TESTING:  # Evaluation Results have come
            self._start(None)
            self.untested = ""
        if self._is_outdated and self.untested != TESTING:
            self.toggle_stability()
        self.update_stability_button()

    def _start_test(self, model: PerPairSFSModel) -> None:
        if not model.can_retrain:
            widget = "Feature Panel" if model.chosen_from else "Per-Pair SFS OVO SVM"
            self.untested = UNTESTED.format(widget)
        else:
            self.untested = TESTING
            self._start(partial(validate, model))
        self.rescore()

    def toggle_stability(self) -> None:
        self.Error.stability_failed.clear()
        self._is_outdated = False
        if self.rows and not self._is_resampling:
            self._start(partial(self.rows.model.stability_check, self.rows.data), True)
        else:
            self._start(None)
        self.update_stability_button()

    def update_stability_button(self) -> None:
        button, is_free = self.sidebar.stability_button, self.untested != TESTING
        button.setText("Stop checking" if self._is_resampling else "Check stability")
        button.setEnabled(bool(self.summary and self.summary.searched and self.rows and is_free))

    def on_partial_result(self, new_rows: NewRows) -> None:  # type: ignore[override]
        self.predict, self.new_rows = None, new_rows
        if self.summary:
            self.summary.note(new_rows)
            self.panel.headline.show_summary(self.summary)

    def on_done(self, result: Any) -> None:
        self._is_resampling = False
        if result is None:
            return
        if isinstance(result, Validation):
            self.validation, self.untested = result, ""
        elif self.rows:
            self.stability, self.saved_stability = result, pack(result, self.rows)
        self.rescore()

    def on_exception(self, ex: Exception) -> None:
        self._is_resampling = False
        if self.untested == TESTING:
            self.untested = str(ex)
        else:
            self.Error.stability_failed(ex)
        self.rescore()
