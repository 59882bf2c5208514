"""A model's answers for some rows: each one's class and rival, with the reasons and the flags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...predictor.answering import CHUNK_VALUES, Answered, inputs_of
from ...predictor.doubts import Flags, expected_rows, flags_of, runners_up
from ...predictor.gaps import open_gaps
from ..ensemble import Ensemble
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
    hopeful: np.ndarray  # these two are as in `Answered`
    unsettled: np.ndarray
    calibrated: bool = False  # whether the probabilities are those of a wrapper

    @property
    def is_tilted(self) -> bool:
        """Whether class weights lean the probabilities towards some classes."""
        model = self.ensemble.predictor
        return model.share_factors is None and bool(np.ptp(model.lean)) and not self.calibrated

    @cached_property
    def chances(self) -> np.ndarray:
        """The probabilities, without that tilt."""
        chances = self.probabilities / (self.ensemble.class_weights if self.is_tilted else 1)
        return chances / chances.sum(axis=1, keepdims=True)

    @cached_property
    def runners_up(self) -> np.ndarray:
        return runners_up(self.ensemble.predictor, self.chances, self.predicted)

    def answered(self, rows: np.ndarray | slice = slice(None)) -> Answered:
        parts = self.probabilities, self.chances, self.predicted, self.hopeful, self.unsettled
        return Answered(*(each[rows] for each in parts))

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
        return np.asarray(self.gaps(rows).all(axis=1)) & bool(len(self.ensemble.predictor.columns))

    def gaps(self, rows: np.ndarray) -> np.ndarray:
        """By the predictor's columns: the unknown values that are averaged over."""
        return open_gaps(self.ensemble.predictor, self.values(rows))

    def lead(self, shares: np.ndarray, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """The log odds against the rivals, by `shares`: the probabilities or the chances."""
        logs = np.log(shares[rows, [self.predicted[rows], rivals]].clip(1e-300))
        return logs[0] - logs[1]

    def tilt(self, rows: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """What class weights add to the log odds against the rivals."""
        model = self.ensemble.predictor
        logs = np.log(model.lean) * (model.share_factors is None)
        return logs[self.predicted[rows]] - logs[rivals]

    def reasons(
        self, rows: np.ndarray, rivals: np.ndarray, players: np.ndarray | None = None
    ) -> Reasons:
        """Of the rows with their gaps as expected. `players` are as in `Comparison.parts`."""
        shape = len(rows), len(self.ensemble.features)
        base, contributions = np.zeros(len(rows)), np.zeros(shape)
        together, used = np.zeros(shape, bool), np.zeros(shape, bool)
        model = self.ensemble.predictor
        for places, comparison, X in self._comparisons(rows, rivals):
            cells = np.ix_(places, comparison.features)
            parts = comparison.parts(inputs_of(model, expected_rows(model, X)), players)
            base[places], contributions[cells], together[cells] = parts
            used[cells] = True
        blank = self.blank(rows)
        shifts = np.log(model.lean / model.class_weights)  # by other shares of the classes
        base += shifts[self.predicted[rows]] - shifts[rivals]
        contributions[blank] = 0
        base[blank] = self.lead(self.probabilities, rows[blank], rivals[blank])
        return Reasons(base, contributions, together, used)

    def flags(self, rows: np.ndarray) -> Flags:
        """By features, where the predictor's are by columns."""
        ensemble = self.ensemble
        found = flags_of(
            ensemble.predictor, ensemble.limits, self.values(rows), self.answered(rows)
        )
        outside, unknown = map(ensemble.by_feature, (found.outside, found.unknown))
        return found._replace(outside=outside, unknown=unknown)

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
    overruling: float  # zero, unless the row has gaps, or the two classes' pair prefers the rival
    flags: tuple[str, ...]  # among "unlike", "outside", "unknown", "close" and "favoured"


def explanations(
    answers: Answers,
    rows: np.ndarray,
    rivals: np.ndarray,
    class_names: Sequence[str],
    names: Sequence[str],
) -> list[Explanation]:
    reasons, flags = answers.reasons(rows, rivals), answers.flags(rows)
    # Coupling or a vote can name a class that lost to its rival, and gaps make an answer less sure.
    own = reasons.base + reasons.contributions.sum(axis=1)
    lead = answers.lead(answers.probabilities, rows, rivals).clip(0)
    overruling = np.where((own < 0) | answers.gaps(rows).any(axis=1), lead - own, 0)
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
