"""All fitted pairs together: the model, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from .. import decoding
from ..data.features import feature_of_columns
from ..data.scaling import Scaling
from ..options import Options
from ..recipes import Recipe
from .linear import Linear
from .machine import SvmConfig
from .novelty import Novelty
from .pair import Pair
from .profiles import Profiles, Typical

CHUNK_VALUES = 2**20  # prediction holds about this many numbers in any one array


class Inputs(NamedTuple):
    """Some rows, as the pairs read them."""

    scaled: np.ndarray  # for the SVMs
    z_scores: np.ndarray  # for the linear model
    lost: np.ndarray  # by features: unknown values of a kind that the pairs were not calibrated on

    def take(self, rows: np.ndarray) -> "Inputs":
        return Inputs(*(each[rows] for each in self))


@dataclass(frozen=True)
class Ensemble:
    options: Options
    recipe: Recipe
    release: str  # of the add-on that fitted it
    scaling: Scaling
    features: tuple[tuple[int, ...], ...]  # each one's columns
    class_shares: np.ndarray  # of the training rows, by their row weights
    class_weights: np.ndarray
    class_order: tuple[int, ...]  # in which the DAG lets them meet
    configs: tuple[SvmConfig, ...]  # the tuned ones, best first
    search_config: SvmConfig  # also that of a pair that uses its picks alone
    folds: int
    pairs: tuple[Pair, ...]
    linear: Linear | None
    typical: Typical
    profiles: Profiles | None
    novelty: Novelty | None
    # Each pair's search score with all features, where it was measured.
    all_features_scores: tuple[float, ...] | None = None

    @property
    def problems(self) -> tuple[Pair, ...]:
        """The public name of `pairs`."""
        return self.pairs

    @cached_property
    def code(self) -> np.ndarray:
        code = np.zeros((len(self.pairs), len(self.class_order)), int)
        for signs, pair in zip(code, self.pairs, strict=True):
            signs[list(pair.sides[0])], signs[list(pair.sides[1])] = 1, -1
        return code

    @property
    def feature_weights(self) -> np.ndarray:
        """Pairs by features."""
        weights = np.zeros((len(self.pairs), len(self.features)))
        for row, pair in zip(weights, self.pairs, strict=True):
            row[list(pair.subset)] = pair.weights
        return weights

    @cached_property
    def largest_weights(self) -> np.ndarray:
        """By features, over all pairs."""
        return self.feature_weights.max(axis=0)

    @cached_property
    def feature_of(self) -> np.ndarray:
        """By columns."""
        return feature_of_columns(self.features)

    @cached_property
    def read_columns(self) -> np.ndarray:
        """Those that some pair reads. No other column can change an answer."""
        return self.columns_read_by(self.pairs)

    def columns_read_by(self, pairs: Iterable[Pair]) -> np.ndarray:
        read = np.zeros(len(self.feature_of), bool)
        for pair in pairs:
            for machine in pair.machines:
                read[machine.columns] = True
            if self.linear and pair.coefficients is not None:
                read[self.linear.z_scores.columns] |= pair.coefficients != 0
        return np.flatnonzero(read)

    def by_feature(self, marked: np.ndarray) -> np.ndarray:
        """From rows by columns to rows by features: whether a column that is read is marked."""
        rows, places = np.nonzero(marked[:, self.read_columns])
        features = np.zeros((len(marked), len(self.features)), bool)
        features[rows, self.feature_of[self.read_columns[places]]] = True
        return features

    def widened(self, X: Any) -> np.ndarray:
        """Dense rows with all columns, from ones that may have only `read_columns`."""
        X = X.toarray() if issparse(X) else X
        if X.shape[1] == len(self.feature_of):
            return X
        wide = np.full((len(X), len(self.feature_of)), np.nan)
        wide[:, self.read_columns] = X
        return wide

    def blank_rows(self, X: np.ndarray) -> np.ndarray:
        """Rows of which nothing is known, unless that told the training rows' classes apart."""
        if not len(self.read_columns) or (self.profiles and self.profiles.often_blank):
            return np.zeros(len(X), bool)
        return np.asarray(self.scaling.unknown(X)[:, self.read_columns].all(axis=1))

    def inputs(self, X: np.ndarray) -> Inputs:
        """`X` is dense, with all columns."""
        unknown, lost = self.scaling.unknown(X), np.zeros((len(X), len(self.features)), bool)
        if unknown.any():
            learnt = self.profiles.often_unknown if self.profiles else np.True_
            lost = self.by_feature(unknown & (~learnt | self.blank_rows(X)[:, None]))
        z_scores = self.linear.z_scores.apply(X, self.scaling) if self.linear else X[:, :0]
        return Inputs(self.scaling.apply(X), z_scores, lost)

    def fallback(self, index: int, lost: np.ndarray) -> tuple[float, np.ndarray]:
        """The log odds of a pair's sides' shares, and how far each row falls back on them.

        A pair guesses a lost value, and is as sure as ever. So it falls back by the share of its
        weight that was lost.
        """
        pair, shares = self.pairs[index], self.class_shares * self.class_weights
        prior = np.log(shares[list(pair.sides[0])].sum() / shares[list(pair.sides[1])].sum())
        return prior, lost[:, list(pair.subset)] @ pair.weights

    def log_odds(self, index: int, decisions: np.ndarray, inputs: Inputs) -> np.ndarray:
        log_odds = self.pairs[index].log_odds(decisions, inputs.z_scores)
        if not inputs.lost.any():
            return log_odds
        prior, how_far = self.fallback(index, inputs.lost)
        return log_odds + (prior - log_odds) * how_far

    def probabilities(self, X: Any) -> np.ndarray:
        """`X` has all columns, or only `read_columns`."""
        classes = len(self.class_order)
        per_row = classes if self.options.decoding == "dag" else classes**2
        size = max(1, CHUNK_VALUES // max(len(self.feature_of), per_row))
        result = np.empty((X.shape[0], classes))
        for start in range(0, len(result), size):
            chunk, part = self.widened(X[start : start + size]), result[start : start + size]
            part[:] = self._decode(self.inputs(chunk))
            part[self.blank_rows(chunk)] = self.class_shares
        return result

    def _decode(self, inputs: Inputs) -> np.ndarray:
        if self.options.decoding == "dag":

            def ask(index: int, rows: np.ndarray) -> np.ndarray:
                own = inputs.take(rows)
                return self.log_odds(index, self.pairs[index].decide(own.scaled), own)

            return decoding.knock_out(self.code, self.class_order, len(inputs.scaled), ask)

        decisions = np.array([pair.decide(inputs.scaled) for pair in self.pairs])
        log_odds = np.array([self.log_odds(k, each, inputs) for k, each in enumerate(decisions)])
        pairwise = self.options.coding == "ovo"
        probabilities = (decoding.couple if pairwise else decoding.likelihood)(
            self.code, log_odds.T
        )
        if self.options.decoding == "vote":
            # Pairs vote as published. In other codes, ties are common and need comparable outputs.
            by_decision = pairwise and self.recipe.votes_by_decision
            winners = decoding.vote(self.code, (decisions if by_decision else log_odds).T)
            return decoding.put_first(probabilities, winners)
        return probabilities
