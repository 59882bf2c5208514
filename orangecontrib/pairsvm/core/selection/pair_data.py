"""The training rows as weighting, tuning and search see them."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..data.copies import can_be_counted
from ..data.features import Features
from ..data.folds import Folds
from ..data.rows import Rows
from ..data.samples import Samples
from ..options import Options
from ..svm.kernels import KERNELS

# Many pairs lend each other weights and settings, so they share the rows of so many full samples.
FULL_SAMPLES, LEAST_LIMIT = 150, 200


class PairData:
    def __init__(
        self,
        rows: Rows,
        features: Features,
        class_weights: np.ndarray,
        code: np.ndarray,
        options: Options,
    ) -> None:
        self.features, self.code, self.pairs = features, code, range(len(code))
        self.classes, self.copies = rows.classes, rows.copies
        self.class_rows = np.bincount(rows.classes, rows.copies)
        self.weights = rows.weights * class_weights[rows.classes]
        if options.C == "auto":  # weights multiply C, and the costs on trial suit weights of one
            self.weights /= self.weights.mean()
        self.folds = Folds(rows, options.cv, options.seed, options.recipe.splits_each_pair)
        self.all_rows, limit = np.abs(code) @ self.folds.sizes, options.search_rows
        if np.minimum(self.all_rows, limit).sum() > FULL_SAMPLES * limit:
            limit = min(limit, max(FULL_SAMPLES * limit // len(code), LEAST_LIMIT))
        samples = Samples.draw(self.folds, code, rows.classes, self.weights, limit)
        # Among trials an SVM only names each condition's majority, which balancing would move.
        balances = options.recipe.balances_sides and not can_be_counted(rows.X, rows.classes)
        self.samples = samples.balanced() if balances else samples
        self.shares = samples.by_pair(samples.weights) / samples.weights.sum()
        self.sets = len(samples.trains)

    @cached_property
    def variances(self) -> np.ndarray:
        """Pairs by dimensions."""
        samples, rows = self.samples, self.features.table.T.astype(float, order="C")
        shares = 1 / samples.sizes[samples.pair_of]
        averaging = csr_array((shares, samples.rows, samples.starts), (len(samples), len(rows)))
        means, squares = averaging @ rows, averaging @ np.square(rows, out=rows)
        variances = squares - means**2
        return np.where(variances > 1e-11 * squares, variances, 0)  # less is rounding

    def dispersions(self, kernel: str) -> np.ndarray:
        """What each dimension adds to the kernel's distances among a pair's rows."""
        return self.variances ** (KERNELS[kernel].power / 2)
