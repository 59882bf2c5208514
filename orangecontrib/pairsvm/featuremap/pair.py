"""One pair, as the map shows it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE, Pair
from ..core.validation.figures import PairFigures, Validation
from ..core.validation.intervals import UNKNOWN, Figure
from ..model import PerPairSFSModel
from ..tables import flattery
from ..tables.phrases import decimal_figure

CHANCE = 0.5


class PairView:
    """`validation` gives its scores, and `own` is the model's test: only that tests the picks."""

    def __init__(
        self,
        index: int,
        model: PerPairSFSModel,
        class_names: Sequence[str],
        validation: Validation | None,
        own: Validation | None,
    ) -> None:
        record = model.ensemble.pairs[index]
        self.index, self.record = index, record
        self.sides, self.rows = record.sides, record.rows
        self.picks, self.subset = record.picks, record.subset
        self.is_partly_linear = bool(model.ensemble.predictor.coefficients[index].any())
        self.stand_ins = dict(zip(record.picks, record.stand_ins or (), strict=False))

        members = [[class_names[each] for each in side] for side in self.sides]
        self.against_rest = len(members[0]) == 1 < len(members[1])
        self.names = " + ".join(members[0]), "rest" if self.against_rest else " + ".join(members[1])
        self.title = " vs ".join(self.names)
        # Names the pair in a saved workflow, whatever the order of the classes.
        self.key = sorted(map(sorted, members))

        self.from_others: np.ndarray  # the third classes' rows that were taken for each side
        self.figures, self.from_others = (
            _in_test(validation, self.sides) if validation else (_in_training(record), np.zeros(2))
        )
        self.auc = self.figures.auc
        # The picks alone, and the whole model on the same held-out rows.
        self.picks_auc = self.own_auc = UNKNOWN
        if own and own.tested_rows:
            self.own_auc = own.between(*self.sides).auc
            if self.picks and own.picks_aucs is not None:
                self.picks_auc = Figure(*own.picks_aucs[index].tolist())
        self.is_from_results = validation not in (None, own)
        self.picks_may_flatter = bool(own and own.stricter)
        self.stricter, self.stricter_auc = "", UNKNOWN  # the stricter test's separation leads
        if validation and validation.stricter:
            self.stricter_auc = flattery.leading(validation).between(*self.sides).auc
            figure = decimal_figure(self.stricter_auc) or "unknown"
            self.stricter = f"{figure} {flattery.condition(validation)}; otherwise "
        first, second = self.figures.counts.tolist()
        self.mixed_up, self.elsewhere = int(first[1] + second[0]), int(first[2] + second[2])
        # Of a side's rows, how many went to the other side; the mean of the two.
        self.mixed_share = (first[1] / max(sum(first), 1) + second[0] / max(sum(second), 1)) / 2
        self.too_small = min(self.figures.units) < FEWEST_ROWS_TO_VALIDATE
        self.may_be_chance = not self.too_small and self.auc.low <= CHANCE
        self.is_doubtful = self.too_small or self.may_be_chance

    @property
    def by_weight(self) -> list[int]:
        weight = dict(zip(self.subset, self.record.weights, strict=True))
        return sorted(weight, key=lambda feature: -weight[feature])


def _in_test(
    validation: Validation, sides: Sequence[tuple[int, ...]]
) -> tuple[PairFigures, np.ndarray]:
    """Precision counts the rows of all classes, as Confusion Matrix does."""
    figures, classes = validation.between(*sides), range(len(validation.classes))
    first, second = (validation.between(s, [k for k in classes if k not in s]) for s in sides)
    wrongly_named = np.array([first.counts[1, 0], second.counts[1, 0]])
    precision = first.precision[0], second.precision[0]
    return replace(figures, precision=precision), wrongly_named - figures.counts[[1, 0], [0, 1]]


def _in_training(record: Pair) -> PairFigures:
    """Optimistic counts of the pair's own rows, and so neither intervals nor precision."""
    counts = record.confusion

    def bare(right: int, among: int) -> Figure:
        return UNKNOWN._replace(value=right / among) if among else UNKNOWN

    recall = bare(counts[0, 0], counts[0].sum()), bare(counts[1, 1], counts[1].sum())
    accuracy, none_elsewhere = bare(counts.trace(), counts.sum()), np.pad(counts, [(0, 0), (0, 1)])
    return PairFigures(none_elsewhere, record.rows, UNKNOWN, accuracy, recall, (UNKNOWN, UNKNOWN))
