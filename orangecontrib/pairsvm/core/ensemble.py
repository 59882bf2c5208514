"""A fitted model: its predictor, and beside it the records that predicting never reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from ..predictor import answering, doubts
from ..predictor.batches import HeldOutDistances
from ..predictor.description import Predictor
from ..predictor.novelty import Novelty
from .data.cleaning import Guesses
from .data.features import feature_of_columns
from .options import Options
from .svm.sums import kernel_sums

FEWEST_ROWS_TO_VALIDATE = 5  # on each side: one for each of the usual folds
QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


class SvmConfig(NamedTuple):
    """What tuning chooses, for all pairs at once."""

    kernel: str
    C: float
    gamma: float
    relative: bool  # whether gamma is divided by the spread of the columns, or used as it is
    rounds: int = 0  # of learning the features' weights; with none, all count alike


class Step(NamedTuple):
    feature: int
    added: bool  # or removed, by a floating search
    score: float  # 1 - loss, so that higher is better; optimistic, as the search chose by it


class HeldOut(NamedTuple):
    """How a list of features did on rows that its SVMs did not learn from."""

    features: int  # how many
    confusion: np.ndarray  # counts: actual side by predicted side


@dataclass(frozen=True)
class Pair:
    """How the features of a two-sided question were chosen. A side may hold several classes."""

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
    # On the search's own folds, and so optimistic; none, and NaN, in a model saved before 0.5.
    step_aucs: tuple[float, ...]
    whole_auc: float
    uses_picks_alone: bool
    converged: bool

    @property
    def confusion(self) -> np.ndarray:
        """Held-out counts of what the pair predicts from."""
        held_out = self.picks_alone if self.uses_picks_alone else self.whole
        assert held_out is not None
        return held_out.confusion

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
        alone, whole = (
            each and HeldOut(each.features, each.confusion[::-1, ::-1].copy())
            for each in (self.picks_alone, self.whole)
        )
        sides, rows = self.sides[::-1], self.rows[::-1]
        return replace(self, sides=sides, rows=rows, picks_alone=alone, whole=whole)


class Linear(NamedTuple):
    """What tuning chose for the pairs' linear models."""

    share: float  # of a pair's log odds; the SVMs have the rest
    ridge: float
    class_means: np.ndarray  # z-scores, classes by the predictor's columns


class Typical(NamedTuple):
    """A few means of similar rows for each class: what a row's values are compared with."""

    rows: np.ndarray  # scaled; float32, by the predictor's columns
    classes: np.ndarray
    shares: np.ndarray  # of its class that each stands for


class Profiles(NamedTuple):
    """In the user's units, by all columns. NaN where no pair reads one, or nothing is on record."""

    quantiles: np.ndarray  # classes by QUANTILES by columns
    means: np.ndarray  # classes by columns; for a category's column, the share that has it
    lowest: np.ndarray  # of all classes
    highest: np.ndarray
    centres: np.ndarray  # of all classes too, and of every column


@dataclass(frozen=True)
class Ensemble:
    predictor: Predictor

    # How it was made.
    options: Options
    release: str  # of the add-on
    guesses: Guesses | None  # None where none are on record
    features: tuple[tuple[int, ...], ...]  # each one's columns
    configs: tuple[SvmConfig, ...]  # the tuned ones, best first
    search_config: SvmConfig  # also that of a pair that uses its picks alone
    folds: int
    varies: bool  # whether any column did
    pairs: tuple[Pair, ...]
    linear: Linear | None

    # What the training rows were like.
    typical: Typical
    profiles: Profiles
    novelty: Novelty | None
    held_out: HeldOutDistances
    row_hashes: np.ndarray | None  # sorted; of the predictor's columns
    # Each pair's search score with all features, where it was measured.
    all_features_scores: tuple[float, ...] | None = None

    @property
    def problems(self) -> tuple[Pair, ...]:
        """The public name of `pairs`."""
        return self.pairs

    @property
    def class_shares(self) -> np.ndarray:
        """Of the training rows, by their row weights."""
        return self.predictor.spread.shares

    @property
    def class_weights(self) -> np.ndarray:
        return self.predictor.class_weights

    @cached_property
    def limits(self) -> doubts.Limits:
        weights = self.feature_weights.copy()
        owner, columns = self.predictor.features, self.predictor.columns
        for row, pair in zip(weights, self.pairs, strict=True):
            picked = [*self.options.fixed, *pair.picks]
            row[picked] = row[picked].clip(doubts.RELIED_WEIGHT)
        by_column = (weights[:, owner] / np.bincount(owner)[owner]).astype(np.float32)
        ends = self.profiles.lowest[columns], self.profiles.highest[columns]
        coded = [feature for feature, *_ in self.guesses.codes] if self.guesses else []
        has_codes = np.isin(owner, coded) | self.predictor.learnt_gaps
        return doubts.Limits(*ends, has_codes, by_column, self.novelty, self.held_out)

    @cached_property
    def feature_weights(self) -> np.ndarray:
        """Pairs by features."""
        weights = np.zeros((len(self.pairs), len(self.features)))
        for row, pair in zip(weights, self.pairs, strict=True):
            row[list(pair.subset)] = pair.weights
        return weights

    @cached_property
    def feature_of(self) -> np.ndarray:
        """By all columns."""
        return feature_of_columns(self.features)

    @cached_property
    def read_columns(self) -> np.ndarray:
        """The predictor's, in the table's order. No other column can change an answer."""
        return np.sort(self.predictor.columns)

    def narrowed(self, X: Any) -> np.ndarray:
        """Dense rows as the predictor takes them, from all columns or from `read_columns`."""
        columns = self.predictor.columns
        if X.shape[1] < len(self.feature_of):
            columns = np.searchsorted(self.read_columns, columns)
        return X[:, columns].toarray() if issparse(X) else X.take(columns, axis=1)

    def by_feature(self, mask: np.ndarray) -> np.ndarray:
        """From rows by the predictor's columns to rows by features: whether any is set."""
        rows, columns = np.nonzero(mask)
        features = np.zeros((len(mask), len(self.features)), bool)
        features[rows, self.predictor.features[columns]] = True
        return features

    def probabilities(self, X: Any) -> np.ndarray:
        """`X` is as `narrowed` takes it. A sparse one is never written out whole."""
        size = 1 + answering.CHUNK_VALUES // len(self.feature_of)
        parts = (self.narrowed(X[at : at + size]) for at in range(0, X.shape[0] or 1, size))
        return np.vstack([self.answer(x).probabilities for x in parts])

    def answer(self, X: np.ndarray) -> answering.Answered:
        """`X` is narrowed."""
        return answering.answer(self.predictor, X, kernel_sums)

    def next_to_measure(self, row: np.ndarray) -> doubts.Turn | None:
        """`row` is narrowed."""
        return doubts.next_to_measure(self.predictor, self.limits, row, kernel_sums)
