"""What both widgets say of new rows as a whole: whether they differ, and how the model did."""

from contextlib import suppress

import numpy as np

from ..core.validation.figures import Validation
from ..model import PerPairSFSModel
from ..tables.answered import AnsweredRows
from ..tables.flattery import stated
from ..tables.learnt import learnt_rows
from ..tables.phrases import counted, listed, percent, quoted, with_interval
from ..tables.prepare import weights_of
from .about import axis_of, is_adjusted

MOST_NAMED, MOST_BANDS = 4, 3
BAND_SKIP = 0.02  # of the axis: columns that moved within this of each other are one band


class NewRows:
    def __init__(self, answers: AnsweredRows) -> None:
        self._answers, model, data = answers, answers.model, answers.data
        self._model, self._data, self._is_wrapped = model, data, answers.given is not model
        learnt = learnt_rows(answers.given, data) if self._is_wrapped else answers.learnt
        self.learnt = np.zeros(len(data), bool) if learnt is None else learnt
        new = np.flatnonzero(~self.learnt)
        moved = answers.batch_check(new).features if len(new) else ()
        self.difference = _difference(model, moved, bool(self.learnt.any())) if moved else ""
        self.test: Validation | None = None
        # A calibration learns from rows of the same table, and keeps no record of them.
        if not (self._is_wrapped and self.learnt.any()):
            with suppress(ValueError):  # no true classes, or a model too old to tell new rows
                self.test = answers.test

    def score(self, validation: Validation | None) -> str:
        """Beside what the model's `validation` promised. Empty if no row can test it."""
        if (test := self.test) is None or not test.tested_rows:
            return ""
        before = ", before calibration or a threshold was added," * self._is_wrapped
        text = (
            f"On {counted(test.tested_rows, 'new row')}, the model{before} was right for "
            f"{with_interval(test.accuracy)}"
        )
        if validation and validation.tested_rows:
            text += f"; its validation expected {stated(validation)}"
            text += " with the shares and costs that were set" * is_adjusted(self._model)
        if unknown := test.table_rows - test.tested_rows:
            text += f". Left out: {counted(unknown, 'row')} of classes that it does not know"
        model = self._model
        if model.original_data is None and (name := model.group_by) and name in self._data.domain:
            text += (
                f". That is too high if training had the same '{name}': a loaded model cannot tell"
            )
        return f"{text}."

    def coverage(self, plausible: np.ndarray) -> str:
        """Follows `score`. `plausible` is rows by classes."""
        if self.test is None or not self.test.tested_rows:
            return ""
        actual = self._model.classes_in(self._data)
        tested = (actual >= 0) & self._answers.unseen
        weights = weights_of(self._data)[tested]
        share = float(np.average(plausible[tested, actual[tested]], weights=weights))
        return f"The true class was named or not ruled out for {percent(share)}."


def _difference(model: PerPairSFSModel, moved: tuple[str, ...], some_learnt: bool) -> str:
    index = {variable.name: feature for feature, variable in enumerate(model.features)}
    rank = {index[name]: rank for rank, name in enumerate(moved)}
    where = f"in {quoted(moved, MOST_NAMED)}"
    if (axis := axis_of(model)) and index[moved[0]] in axis:
        bands = axis.bands(rank, skip=1 + int(BAND_SKIP * len(axis.places)))
        bands.sort(key=lambda band: min(rank[feature] for feature in band.features))
        where = f"in the bands {listed([band.name for band in bands[:MOST_BANDS]])}"
        where = where if bands[1:] else bands[0].phrase
    return (
        f"{'The new' if some_learnt else 'These'} rows differ from the training rows, most {where}"
        ". The model's error rate is not promised for them. Check the units; if they are right, "
        "add about ten such rows, with their true classes, to the training table."
    )
