"""How well a list of features tells all classes apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from scipy.special import softmax

from ..core.at_once import computed
from ..core.data.cleaning import cleaned
from ..core.data.features import feature_of_columns
from ..core.data.folds import USUAL_FOLDS, Folds
from ..core.data.rows import Rows
from ..core.data.scaling import scale
from ..core.options import Options
from ..core.workers import Workers, one_blas_thread
from .quick_models import KernelRidge, QuickDiscriminant, QuickModel

Subset = tuple[int, ...]

LINEAR_ROWS, KERNEL_ROWS = 2000, 250  # more kernel rows chose no better, at a cubic cost
LOSS_FLOOR = 0.05  # halving a loss that is far below this is worth little
LEAST_NEW_VARIANCE = 0.02  # of a column's; keeps a near copy of the panel from looking new


class PanelScorer:
    """Losses are logarithms, so that a difference is a relative gain on easy and hard tables."""

    def __init__(self, rows: Rows, features: Sequence[tuple[int, ...]], options: Options) -> None:
        """`features` holds each one's columns. Every class has rows."""
        rows, options, _ = cleaned(rows, features, options)
        rows = rows.without_copies(features) if options.merges_copies else rows
        rows = _sample(rows, LINEAR_ROWS, options.seed)
        rows = replace(rows, X=scale(rows.X, features, True, Workers(1))[1])
        self._features, self._feature_of = features, feature_of_columns(features)
        self._linear = QuickDiscriminant(rows)
        self._kernel = KernelRidge(_sample(rows, KERNEL_ROWS, options.seed))
        self._known: dict[QuickModel, dict[Subset, float]] = defaultdict(dict)
        self.units = self._linear.unit_count
        self.varies = self._largest(self._linear.variances) > 0

    def loss(self, panel: Subset) -> float:
        return float(self._mean_losses([panel])[0])

    def losses(self, panel: Subset, candidates: np.ndarray) -> np.ndarray:
        """With each candidate added."""
        return self._mean_losses([(*panel, each) for each in candidates.tolist()])

    def rough_gains(self, panel: Subset, candidates: np.ndarray) -> np.ndarray:
        """How much each candidate lowers `loss` through the linear model, which is quicker."""
        longer = [(*panel, each) for each in candidates.tolist()]
        return (self._losses(self._linear, [panel]) - self._losses(self._linear, longer)) / 2

    def residual_fits(self, panel: Subset) -> np.ndarray:
        """For every feature at once: how well what it adds to the panel follows the mistakes."""
        linear, columns = self._linear, self._columns(panel)
        logits = np.median(linear.slopes) * linear.scores(columns[None])[0] + linear.offsets
        mistakes = linear.members - softmax(logits, axis=0).T.astype(np.float32)
        basis = np.linalg.qr(np.c_[np.ones(len(linear.X), np.float32), linear.X[:, columns]])[0]
        new = linear.X - basis @ (basis.T @ linear.X)
        sizes = (new**2).sum(axis=0) + LEAST_NEW_VARIANCE * len(new) * linear.variances + 1e-6
        return self._largest(((mistakes.T @ new) ** 2).sum(axis=0) / sizes)

    def correlations(self, feature: int) -> np.ndarray:
        """Absolute ones, with every feature. Of a category's columns, the closest count."""
        X, spreads = self._linear.X, np.sqrt(self._linear.variances) + 1e-12
        own = self._columns([feature])
        z_scores = (X[:, own] - X[:, own].mean(axis=0)) / spreads[own]
        by_column = np.abs(z_scores.T @ X).max(axis=0) / len(X) / spreads
        return self._largest(by_column * (self._linear.variances > 0))

    def aucs(self, panel: Subset) -> np.ndarray:
        """Classes by classes: the better model's AUC. Optimistic, as these rows chose the panel."""
        columns = self._columns(panel)
        return np.maximum(self._linear.aucs(columns), self._kernel.aucs(columns))

    def _mean_losses(self, panels: list[Subset]) -> np.ndarray:
        """Of a straight and a curved model. Luck seldom pleases both."""
        return (self._losses(self._linear, panels) + self._losses(self._kernel, panels)) / 2

    def _losses(self, model: QuickModel, panels: list[Subset]) -> np.ndarray:
        known, keys = self._known[model], [tuple(sorted(panel)) for panel in panels]
        by_width: dict[int, dict[Subset, np.ndarray]] = defaultdict(dict)
        for key in (key for key in keys if key not in known):
            columns = self._columns(key)
            by_width[len(columns)][key] = columns
        for alike in by_width.values():
            losses = computed(partial(_losses_of, model, np.array([*alike.values()])), None)
            known.update(zip(alike, losses, strict=True))
        return np.log(LOSS_FLOOR + np.array([known[key] for key in keys]))

    def _columns(self, panel: Sequence[int]) -> np.ndarray:
        return np.fromiter(chain.from_iterable(self._features[each] for each in panel), int)

    def _largest(self, by_column: np.ndarray) -> np.ndarray:
        by_feature = np.zeros(len(self._features))
        np.maximum.at(by_feature, self._feature_of, by_column)
        return by_feature


def _losses_of(model: QuickModel, panels: np.ndarray, _: object) -> np.ndarray:
    with one_blas_thread:
        return model.losses(panels)


def _sample(rows: Rows, limit: int, seed: int) -> Rows:
    folds = Folds(rows, USUAL_FOLDS, seed, split_each_pair=False)
    taken, factors = folds.sample(np.arange(rows.classes.max() + 1), limit)
    return replace(rows.take(taken), weights=rows.weights[taken] * factors)
