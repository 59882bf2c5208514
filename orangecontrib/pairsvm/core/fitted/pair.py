"""A fitted pair: any two-sided question, whose sides may hold several classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .machine import Machine

FEWEST_ROWS_TO_VALIDATE = 5  # on each side: one for each of the usual folds


@dataclass(frozen=True)
class Step:
    feature: int
    added: bool  # or removed, by a floating search
    score: float  # 1 - loss, so that higher is better; optimistic, as the search chose by it


@dataclass(frozen=True)
class HeldOut:
    """How a list of features did on rows that its SVMs did not learn from."""

    features: int  # how many
    confusion: np.ndarray  # counts: actual side by predicted side


@dataclass(frozen=True)
class Pair:
    sides: tuple[tuple[int, ...], tuple[int, ...]]
    rows: tuple[int, int]
    searched_rows: int
    subset: tuple[int, ...]  # fixed features, picks in their order, the rest in column order
    weights: tuple[float, ...]  # of the subset's features; they sum to one
    picks: tuple[int, ...]
    stand_ins: tuple[tuple[int, ...], ...] | None  # for each pick; None where none were sought
    steps: tuple[Step, ...]  # the whole search, of which the first `chosen_steps` gave the picks
    chosen_steps: int
    start_score: float  # with the fixed features alone; NaN where nothing was searched
    picks_alone: HeldOut | None  # with the fixed features; None where it was not measured
    whole: HeldOut | None  # the picks and all that weight would keep, whether it does or not
    uses_picks_alone: bool
    converged: bool
    machines: tuple[Machine, ...]  # the pair's decision value is their mean; there may be none
    # Its log odds are slope * decision + coefficients @ z-scores + intercept.
    coefficients: np.ndarray | None  # of the ensemble's linear model, if the pair uses that
    slope: float
    intercept: float

    @property
    def confusion(self) -> np.ndarray:
        """Held-out counts of what the pair predicts from."""
        held_out = self.picks_alone if self.uses_picks_alone else self.whole
        assert held_out is not None
        return held_out.confusion

    @property
    def too_small(self) -> bool:
        return min(self.rows) < FEWEST_ROWS_TO_VALIDATE

    @property
    def is_sampled(self) -> bool:
        """Whether tuning and search saw only some of its rows."""
        return self.searched_rows < sum(self.rows)

    @property
    def gains(self) -> dict[int, float]:
        """How much each pick raised the score when it entered."""
        steps = self.steps[: self.chosen_steps]
        before = (self.start_score, *(step.score for step in steps))
        gains = {s.feature: s.score - b for s, b in zip(steps, before, strict=False) if s.added}
        return {feature: gains[feature] for feature in self.picks}

    def key(self, labels: Sequence[Any]) -> tuple[Any, Any]:
        """The two sides by label: a class, or a tuple of several."""
        first, second = (
            labels[side[0]] if len(side) == 1 else tuple(labels[each] for each in side)
            for side in self.sides
        )
        return first, second

    def mirrored(self) -> "Pair":
        """The same pair, with its sides swapped."""
        alone, whole = (
            each and HeldOut(each.features, each.confusion[::-1, ::-1].copy())
            for each in (self.picks_alone, self.whole)
        )
        machines = (replace(m, coefficients=-m.coefficients, bias=-m.bias) for m in self.machines)
        return replace(
            self,
            sides=self.sides[::-1],
            rows=self.rows[::-1],
            picks_alone=alone,
            whole=whole,
            machines=tuple(machines),
            coefficients=None if self.coefficients is None else -self.coefficients,
            intercept=-self.intercept,
        )

    def decide(self, scaled: np.ndarray) -> np.ndarray:
        decisions = [machine.decide(scaled) for machine in self.machines]
        return np.mean(decisions, axis=0) if decisions else np.zeros(len(scaled))

    def log_odds(self, decisions: np.ndarray, z_scores: np.ndarray | None = None) -> np.ndarray:
        """Of the first side against the second. Without `z_scores`, all but the linear model's."""
        log_odds = self.slope * decisions + self.intercept
        if z_scores is None or self.coefficients is None:
            return log_odds
        return log_odds + np.einsum("rc,c->r", z_scores, self.coefficients.astype(float))
