"""A model's answers for some rows: each one's class and rival, with the reasons and the flags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from ...predictor.answering import CHUNK_VALUES, Answered, inputs_of
from ...predictor.doubts import Flags, expected_rows, flags_of, runners_up
from ...predictor.gaps import open_gaps
from ..ensemble import Ensemble
from ..workers import ProgressCallback
from .reasons import Comparison

ROWS_BETWEEN_REPORTS = 250


class Reasons(NamedTuple):
    """By rows. The base and the contributions add up to the comparison's log odds."""

    base: np.ndarray
    contributions: np.ndarray  # by features
    together: np.ndarray  # by features, as in `Parts`
    used: np.ndarray  # by features


class Answers:
    """Methods take a few rows, by their indices. `X` is as `Ensemble.probabilities` takes it."""

    calibrated = False  # whether the probabilities are those of a wrapper

    def __init__(
        self, ensemble: Ensemble, X: Any, callback: ProgressCallback | None = None
    ) -> None:
        self.ensemble, self.X, self._callback = ensemble, X.tocsr() if issparse(X) else X, callback

    @cached_property
    def own(self) -> Answered:
        """The ensemble's answers."""
        parts, count = [], self.X.shape[0] or 1
        for start in range(0, count, ROWS_BETWEEN_REPORTS):
            if self._callback:
                self._callback(start / count, "Predicting")
            parts.append(
                self.ensemble.answer(self.values(np.s_[start : start + ROWS_BETWEEN_REPORTS]))
            )
        return Answered(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def answered(self) -> Answered:
        """The answers that count."""
        return self.own

    @property
    def probabilities(self) -> np.ndarray:
        return self.answered.probabilities

    @property
    def predicted(self) -> np.ndarray:
        return self.answered.predicted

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

    def plausible(self, thresholds: np.ndarray, names: Sequence[str]) -> list[tuple[str, ...]]:
        """For each row, most probable first."""
        masks = self.answered.plausible(thresholds)
        orders = np.argsort(-self.probabilities, kind="stable")
        return [
            tuple(names[index] for index in order[mask[order]])
            for order, mask in zip(orders, masks, strict=True)
        ]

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

    def values(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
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
        for indices, comparison, X in self._comparisons(rows, rivals):
            cells = np.ix_(indices, comparison.features)
            parts = comparison.parts(inputs_of(model, expected_rows(model, X)), players)
            base[indices], contributions[cells], together[cells] = parts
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
        answered = Answered(*(each[rows] for each in self.answered._replace(chances=self.chances)))
        found = flags_of(ensemble.predictor, ensemble.limits, self.values(rows), answered)
        outside, unknown = map(ensemble.by_feature, (found.outside, found.unknown))
        return found._replace(outside=outside, unknown=unknown)

    def _comparisons(
        self, rows: np.ndarray, rivals: np.ndarray
    ) -> Iterator[tuple[np.ndarray, Comparison, np.ndarray]]:
        firsts = self.predicted[rows]
        for first, second in sorted(set(zip(firsts.tolist(), rivals.tolist(), strict=True))):
            indices = np.flatnonzero((firsts == first) & (rivals == second))
            yield indices, Comparison(self.ensemble, first, second), self.values(rows[indices])


@dataclass(frozen=True)
class Explanation:
    """Why a row got its class rather than its rival. `base` plus `contributions` is `log_odds`.

    Attributes
    ----------
    predicted, rival : str
    probability, chance : float
        Of the predicted class: as the model gives it, and without the lean of class weights.
    log_odds : float
        Of the predicted class against the rival.
    base : float
        The log odds of the two classes' typical rows, plus `overruling`.
    contributions : dict of str to float
        By feature, strongest first; positive for the predicted class.
    together : tuple of str
        Features of little weight, which share one contribution by weight.
    overruling : float
        Zero, unless the row has gaps, or the two classes' pair prefers the rival.
    flags : tuple of str
        Any of "unlike", "outside", "unknown", "close" and "favoured".
    """

    predicted: str
    rival: str
    probability: float
    chance: float
    log_odds: float
    base: float
    contributions: dict[str, float]
    together: tuple[str, ...]
    overruling: float
    flags: tuple[str, ...]


def explanations(
    answers: Answers, rival: str | None, class_names: Sequence[str], names: Sequence[str]
) -> Iterator[Explanation]:
    if rival is not None and rival not in class_names:
        raise ValueError(f"The rival {rival!r} is none of the model's classes: {class_names}.")
    wanted = None if rival is None else class_names.index(rival)
    for rows in answers.batches():
        yield from _explanations(answers, rows, answers.rivals(rows, wanted), class_names, names)


def _explanations(
    answers: Answers,
    rows: np.ndarray,
    rivals: np.ndarray,
    class_names: Sequence[str],
    names: Sequence[str],
) -> Iterator[Explanation]:
    reasons, flags = answers.reasons(rows, rivals), answers.flags(rows)
    # Coupling or a vote can name a class that lost to its rival, and gaps make an answer less sure.
    own = reasons.base + reasons.contributions.sum(axis=1)
    lead = answers.lead(answers.probabilities, rows, rivals).clip(0)
    overruling = np.where((own < 0) | answers.gaps(rows).any(axis=1), lead - own, 0)
    for index, row in enumerate(rows):
        values, predicted = reasons.contributions[index], answers.predicted[row]
        base = float(reasons.base[index] + overruling[index])
        strongest = np.argsort(-np.abs(values), kind="stable")
        yield Explanation(
            predicted=class_names[predicted],
            rival=class_names[rivals[index]],
            probability=float(answers.probabilities[row, predicted]),
            chance=float(answers.chances[row, predicted]),
            log_odds=base + float(values.sum()),
            base=base,
            contributions={names[feature]: float(values[feature]) for feature in strongest},
            together=tuple(names[feature] for feature in np.flatnonzero(reasons.together[index])),
            overruling=float(overruling[index]),
            flags=tuple(kind for kind, found in flags._asdict().items() if found[index].any()),
        )
