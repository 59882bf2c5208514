"""One pair, as the map shows it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.fitted.pair import HeldOut, Pair
from .evaluation import Evaluation
from .measures import Measures


class Trial(NamedTuple):
    """How a list of features did in the model's own cross-validation."""

    features: int
    measures: Measures
    used: bool


class Point(NamedTuple):
    """A point on the search's curve."""

    feature: int | None  # None at the start
    added: bool  # or removed
    score: float
    taken: bool  # whether it is on the way to the picks


class PairView:
    def __init__(
        self,
        index: int,
        record: Pair,
        class_names: Sequence[str],
        evaluation: Evaluation | None,
        groups_per_class: np.ndarray | None,
    ) -> None:
        self.index, self._record = index, record
        self.sides, self.rows, self.searched_rows = record.sides, record.rows, record.searched_rows
        self.picks, self.subset, self.converged = record.picks, record.subset, record.converged
        self.gains, self.is_sampled = record.gains, record.is_sampled
        self.uses_picks_alone = record.uses_picks_alone
        self.stand_ins = dict(zip(record.picks, record.stand_ins or (), strict=False))

        members = [[class_names[each] for each in side] for side in self.sides]
        self.against_rest = len(members[0]) == 1 < len(members[1])
        self.names = " + ".join(members[0]), "rest" if self.against_rest else " + ".join(members[1])
        self.title = " vs ".join(self.names)
        # Names the pair in a saved workflow, whatever the order of the classes.
        self.key = sorted(map(sorted, members))

        self._units = self.rows
        if groups_per_class is not None:
            first, second = (int(groups_per_class[list(side)].sum()) for side in self.sides)
            self._units = first or self.rows[0], second or self.rows[1]
        self.picks_alone = self._trial(record.picks_alone, record.uses_picks_alone)
        self.whole = self._trial(record.whole, not record.uses_picks_alone)
        self.own = self._measures(record.confusion)
        self.measures = evaluation.measures(self.sides) if evaluation else self.own
        self.few_rows = record.too_small
        self.too_small = self.few_rows or not self.measures.has_both_sides
        self.is_guessing = not self.too_small and self.measures.is_guessing

    def _measures(self, confusion: np.ndarray) -> Measures:
        return Measures([[*row, 0] for row in confusion.tolist()], self._units)

    def _trial(self, held_out: HeldOut | None, used: bool) -> Trial | None:
        if held_out is None:
            return None
        return Trial(held_out.features, self._measures(held_out.confusion), used)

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
