"""Each row's verdict: one class, or "A or B", and whether the row is unusual."""

from collections.abc import Sequence

import numpy as np

from ...tables.phrases import listed
from ...validation import Promise
from ..sentences import counted
from .explained import ExplainedRows

UNUSUAL = " (unusual)"


def either(names: Sequence[str]) -> str:
    return listed(names, last="or")


class Verdicts:
    """Without a promise, only the predicted class is plausible."""

    def __init__(self, rows: ExplainedRows, promise: Promise | None) -> None:
        self._rows, answers = rows, rows.answers
        is_predicted = np.arange(len(rows.class_names)) == rows.predicted[:, None]
        self.plausible = (
            promise.listed(answers.probabilities, rows.predicted) if promise else is_predicted
        )
        order = np.argsort(-np.where(is_predicted, 2, answers.chances), axis=1, kind="stable")
        order[~np.take_along_axis(self.plausible, order, axis=1)] = -1
        # Few lists differ, so a large table costs few strings.
        kinds, kind_of = np.unique(order, axis=0, return_inverse=True)
        lists = [[rows.class_names[each] for each in kind if each >= 0] for kind in kinds]
        self.classes = np.array(["; ".join(names) for names in lists], object)[kind_of]
        self.texts = np.array([either(names) for names in lists], object)[kind_of]
        self.texts[rows.unlike] += UNUSUAL

    @property
    def summary(self) -> str:
        several, unusual = self.plausible.sum(axis=1) > 1, int(self._rows.unlike.sum())
        counts = {"with one class": (~several).sum(), "with several": several.sum()}
        parts = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        return (
            counted(len(several), "row") + f" ({unusual:,} unusual)" * bool(unusual) + f": {parts}"
        )
