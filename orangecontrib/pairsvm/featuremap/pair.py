"""One pair, as the map shows it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE, Pair
from ..core.validation.figures import PairFigures, Validation
from ..core.validation.intervals import UNKNOWN, Figure
from ..model import PerPairSFSModel

CHANCE = 0.5


class Point(NamedTuple):
    """A point on the search's curve."""

    feature: int | None  # None at the start
    added: bool  # or removed
    score: float
    taken: bool  # whether it is on the way to the picks


class PairView:
    def __init__(self, index: int, model: PerPairSFSModel, validation: Validation | None) -> None:
        record, class_names = model.ensemble.pairs[index], model.class_names
        self.index, self._record = index, record
        self.sides, self.rows, self.searched_rows = record.sides, record.rows, record.searched_rows
        self.picks, self.subset, self.converged = record.picks, record.subset, record.converged
        self.gains, self.is_sampled = record.gains, record.is_sampled
        self.uses_picks_alone = record.uses_picks_alone
        self.is_partly_linear = bool(model.ensemble.predictor.coefficients[index].any())
        # How the picks alone and all weighted features did while training, which is optimistic.
        self.picks_alone, self.whole = record.picks_alone, record.whole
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
        self.separation, counts = self.figures.separation, self.figures.counts
        self.mixed_up, self.elsewhere = int(counts[0, 1] + counts[1, 0]), int(counts[:, 2].sum())
        # Of a side's rows, how many went to the other side; the mean of the two.
        self.mixed_share = np.mean(counts[[0, 1], [1, 0]] / counts.sum(axis=1).clip(1))
        self.too_small = min(self.figures.units) < FEWEST_ROWS_TO_VALIDATE
        self.may_be_chance = not self.too_small and self.separation.low <= CHANCE

    @property
    def by_weight(self) -> list[int]:
        weight = dict(zip(self.subset, self._record.weights, strict=True))
        return sorted(weight, key=lambda feature: -weight[feature])

    @property
    def tried(self) -> list[int]:
        """What the search added, in order, whether it was picked or not."""
        return list(dict.fromkeys(step.feature for step in self._record.steps))

    @property
    def curve(self) -> list[Point]:
        record = self._record
        if not record.steps:
            return []
        steps = [
            Point(step.feature, step.added, step.score, place < record.chosen_steps)
            for place, step in enumerate(record.steps)
        ]
        return [Point(None, True, record.start_score, True), *steps]

    def picks_replaced_by(self, feature: int) -> list[int]:
        return [pick for pick, others in self.stand_ins.items() if feature in others]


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
