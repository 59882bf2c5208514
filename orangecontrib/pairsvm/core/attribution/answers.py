"""A model's answers for some rows: each one's class and rival, with the reasons and the flags."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...predictor.answering import CHUNK_VALUES, blank_rows, inputs_of
from ..ensemble import Ensemble
from .flags import Flags, decisive_gaps, is_close, novelty_scores, out_of_range
from .reasons import Comparison


class Reasons(NamedTuple):
    """By rows. The base and the contributions add up to the comparison's log odds."""

    base: np.ndarray
    contributions: np.ndarray  # by features
    together: np.ndarray  # by features, as in `Parts`
    used: np.ndarray  # by features


@dataclass(frozen=True)
class Answers:
    """Methods take a few rows, by their places."""

    ensemble: Ensemble
    X: Any  # as `Ensemble.probabilities` takes it
    probabilities: np.ndarray
    predicted: np.ndarray
    # Where another model wraps the ensemble: how it names the classes of rows like `X`'s,
    # and whether the probabilities are its own.
    classify: Callable[[np.ndarray], np.ndarray] | None = None
    calibrated: bool = False

    @property
    def is_tilted(self) -> bool:
        """Whether class weights lean the probabilities towards some classes."""
        return bool(np.ptp(self.ensemble.class_weights)) and not self.calibrated

    @cached_property
    def chances(self) -> np.ndarray:
        """The probabilities, without that tilt."""
        if not self.is_tilted:
            return self.probabilities
        weights = self.ensemble.class_weights
        chances = self.probabilities / np.where(weights > 0, weights, np.inf)
        return chances / chances.sum(axis=1, keepdims=True)

    @cached_property
    def runners_up(self) -> np.ndarray:
        order = self.ensemble.predictor.class_order[::-1]  # among equals, the larger class
        others = np.where(order == self.predicted[:, None], -1, self.chances[:, order])
        return order[others.argmax(axis=1)]

    def batches(self, most_rows: int = 4096) -> Iterator[np.ndarray]:
        """All rows, few enough at a time for the other methods."""
        count, size = len(self.predicted), CHUNK_VALUES // len(self.ensemble.feature_of)
        size = max(1, min(size, most_rows))
        return (np.arange(start, min(start + size, count)) for start in range(0, count, size))

    def rivals(self, rows: np.ndarray, wanted: int | None) -> np.ndarray:
        """The wanted class, or else the runner-up: no class is its own rival."""
        if wanted is None:
            return self.runners_up[rows]
        return np.where(self.predicted[rows] == wanted, self.runners_up[rows], wanted)

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Dense, with the predictor's columns."""
        return self.ensemble.narrowed(self.X[rows])

    def blank(self, rows: np.ndarray) -> np.ndarray:
        return blank_rows(self.ensemble.predictor, self.values(rows))

    def lead(self, shares: np.ndarray, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """The log odds against the rivals, by `shares`: the probabilities or the chances."""
        logs = np.log(shares[rows, [self.predicted[rows], rivals]].clip(1e-300))
        return logs[0] - logs[1]

    def tilt(self, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """What class weights add to the log odds against the rivals."""
        logs = np.log(self.ensemble.class_weights.clip(1e-300))
        return logs[self.predicted[rows]] - logs[rivals]

    def reasons(
        self, rows: np.ndarray, rivals: np.ndarray, players: np.ndarray | None = None
    ) -> Reasons:
        """`players` are as in `Comparison.parts`."""
        shape = len(rows), len(self.ensemble.features)
        base, contributions = np.zeros(len(rows)), np.zeros(shape)
        together, used = np.zeros(shape, bool), np.zeros(shape, bool)
        for places, comparison, X in self._comparisons(rows, rivals):
            cells = np.ix_(places, comparison.features)
            parts = comparison.parts(inputs_of(self.ensemble.predictor, X), players)
            base[places], contributions[cells], together[cells] = parts
            used[cells] = True
        blank = self.blank(rows)
        contributions[blank] = 0
        base[blank] = self.lead(self.probabilities, rows[blank], rivals[blank])
        return Reasons(base, contributions, together, used)

    def flags(self, rows: np.ndarray) -> Flags:
        ensemble, X, rivals = self.ensemble, self.values(rows), self.runners_up[rows]
        outside = np.zeros((len(rows), len(ensemble.features)), bool)
        one_to_one = -self.tilt(rows, rivals)
        for places, comparison, own in self._comparisons(rows, rivals):
            one_to_one[places] += comparison.log_odds(inputs_of(ensemble.predictor, own))
            outside[places] = out_of_range(comparison, own)
        among_all = self.lead(self.chances, rows, rivals)
        lead = among_all if self.calibrated else np.minimum(among_all, one_to_one)
        predicted, favoured = self.predicted[rows], among_all < -1e-9
        chance = self.chances[rows, predicted]
        return Flags(
            unlike=novelty_scores(ensemble, X) > 1,
            outside=outside,
            unknown=decisive_gaps(ensemble, X, predicted, chance, rivals, self._classify),
            close=is_close(chance, lead) & ~favoured,
            favoured=favoured,
        )

    def _classify(self, X: np.ndarray) -> np.ndarray:
        X = X[:, np.argsort(self.ensemble.predictor.columns)]
        return self.classify(X) if self.classify else self.ensemble.probabilities(X).argmax(axis=1)

    def _comparisons(
        self, rows: np.ndarray, rivals: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Comparison, np.ndarray]]:
        firsts = self.predicted[rows]
        for first, second in sorted(set(zip(firsts.tolist(), rivals.tolist(), strict=True))):
            places = np.flatnonzero((firsts == first) & (rivals == second))
            yield places, Comparison(self.ensemble, first, second), self.values(rows[places])


@dataclass(frozen=True)
class Explanation:
    """Why a row got its class rather than its rival. `base` plus `contributions` is `log_odds`."""

    predicted: str
    rival: str
    probability: float  # of the predicted class, among all classes, as the model gives it
    chance: float  # the same, without the tilt of class weights
    log_odds: float  # of the predicted class against the rival
    base: float  # the log odds of the two classes' typical rows, and `overruling`
    contributions: dict[str, float]  # by feature, strongest first; positive for the predicted class
    together: tuple[str, ...]  # features of little weight, which share one contribution by weight
    overruling: float  # zero, unless the two classes' own pair prefers the rival
    flags: tuple[str, ...]  # among "unlike", "outside", "unknown", "close" and "favoured"


def explanations(
    answers: Answers,
    rows: np.ndarray,
    rivals: np.ndarray,
    class_names: Sequence[str],
    names: Sequence[str],
) -> list[Explanation]:
    reasons, flags = answers.reasons(rows, rivals), answers.flags(rows)
    # Coupling or a vote can name a class that lost to its rival. Its log odds then say so.
    own = reasons.base + reasons.contributions.sum(axis=1)
    lead = answers.lead(answers.probabilities, rows, rivals).clip(0)
    overruling = np.where(own < 0, lead - own, 0)
    records = []
    for place, row in enumerate(rows):
        values, predicted = reasons.contributions[place], answers.predicted[row]
        base = float(reasons.base[place] + overruling[place])
        strongest = np.argsort(-np.abs(values), kind="stable")
        record = Explanation(
            predicted=class_names[predicted],
            rival=class_names[rivals[place]],
            probability=float(answers.probabilities[row, predicted]),
            chance=float(answers.chances[row, predicted]),
            log_odds=base + float(values.sum()),
            base=base,
            contributions={names[feature]: float(values[feature]) for feature in strongest},
            together=tuple(names[feature] for feature in np.flatnonzero(reasons.together[place])),
            overruling=float(overruling[place]),
            flags=tuple(kind for kind, found in flags._asdict().items() if found[place].any()),
        )
        records.append(record)
    return records
