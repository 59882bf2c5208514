"""All fitted pairs together: the model, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .. import decoding
from ..data.features import feature_of_columns
from ..data.scaling import Scaling
from ..options import Options
from ..recipes import Recipe
from .machine import SvmConfig
from .pair import Pair
from .profiles import Novelty, Profiles, Typical

CHUNK_VALUES = 2**20  # prediction holds about this many numbers in any one array


def columns_read_by(pairs: Iterable[Pair]) -> np.ndarray:
    return np.unique(np.concatenate([each.columns for pair in pairs for each in pair.machines]))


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
    nested: bool  # whether held-out rows had no say in the picks; if not, scores are optimistic
    pairs: tuple[Pair, ...]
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
        """Those that some SVM reads. No other column can change an answer."""
        return columns_read_by(self.pairs)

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

    def lost_features(self, X: np.ndarray) -> np.ndarray:
        """Rows by features: unknown values of a kind that the pairs were not calibrated on."""
        unknown = self.scaling.unknown(X)
        if not unknown.any():
            return np.zeros((len(X), len(self.features)), bool)
        learnt = self.profiles.often_unknown if self.profiles else np.True_
        return self.by_feature(unknown & (~learnt | self.blank_rows(X)[:, None]))

    def log_odds(self, index: int, decisions: np.ndarray, lost: np.ndarray) -> np.ndarray:
        """A pair's log odds. The last axis of `decisions` runs over the rows of `lost`.

        The SVMs take a lost value for an average one, and are as sure as ever. So the log odds
        move towards those of the sides' shares, by the share of the pair's weight that was lost.
        """
        pair = self.pairs[index]
        log_odds = pair.log_odds(decisions)
        if not lost.any():
            return log_odds
        shares = self.class_shares * self.class_weights
        prior = np.log(shares[list(pair.sides[0])].sum() / shares[list(pair.sides[1])].sum())
        return log_odds + (prior - log_odds) * (lost[:, list(pair.subset)] @ pair.weights)

    def probabilities(self, X: Any) -> np.ndarray:
        """`X` has all columns, or only `read_columns`."""
        classes = len(self.class_order)
        per_row = classes if self.options.decoding == "dag" else classes**2
        size = max(1, CHUNK_VALUES // max(len(self.feature_of), per_row))
        result = np.empty((X.shape[0], classes))
        for start in range(0, len(result), size):
            chunk, part = self.widened(X[start : start + size]), result[start : start + size]
            part[:] = self._decode(self.scaling.apply(chunk), self.lost_features(chunk))
            part[self.blank_rows(chunk)] = self.class_shares
        return result

    def _decode(self, scaled: np.ndarray, lost: np.ndarray) -> np.ndarray:
        if self.options.decoding == "dag":

            def ask(index: int, rows: np.ndarray) -> np.ndarray:
                return self.log_odds(index, self.pairs[index].decide(scaled[rows]), lost[rows])

            return decoding.knock_out(self.code, self.class_order, len(scaled), ask)

        decisions = np.array([pair.decide(scaled) for pair in self.pairs])
        log_odds = np.array([self.log_odds(k, each, lost) for k, each in enumerate(decisions)])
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
