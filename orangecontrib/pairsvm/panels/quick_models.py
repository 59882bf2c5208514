"""Two quick classifiers whose answer for a row, had its group been left out, has a closed form.

`panels` holds the columns of several panels of one width, and scores are panels by classes by rows.
A class's logit is a slope times its score, plus an offset. A loss takes the best of a few slopes.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from ..core.data.rows import Rows
from ..core.data.together import kinds

KERNEL_RIDGE = 0.3
SHRINKING_ROWS = 2  # for each column: so many imagined rows in which no columns correlate
LEAST_VARIANCE = 0.05  # within classes, as a share of a column's; a few rows may agree by luck
VALUES_AT_ONCE = 10**5  # so many stay in the processor's cache
WORST_ROW_LOSS = 5  # so that a mislabelled row cannot choose a feature


class QuickModel(ABC):
    slopes: tuple[float, ...]
    offsets: np.ndarray | float = 0

    def __init__(self, rows: Rows) -> None:
        """`rows.X` is scaled."""
        self.X, self.classes = np.asfortranarray(rows.X), rows.classes
        self.members = np.eye(self.classes.max() + 1, dtype=np.float32)[self.classes]
        self.groups = np.arange(len(self.X)) if rows.groups is None else kinds(rows.groups)[1]
        self.units = kinds(self.groups * self.members.shape[1] + self.classes)[1]
        self.unit_count = int(self.units.max()) + 1
        self.sizes = self.members.sum(axis=0)
        self.others = self.sizes[self.classes] - np.bincount(self.units)[self.units]
        self.shares = np.bincount(self.classes, rows.weights) / rows.weights.sum()
        # Nothing can be learnt about a class's only unit while it is left out.
        weights = rows.weights * (self.others > 0)
        self.loss_weights = weights / (weights.sum() or 1)

    @abstractmethod
    def scores(self, panels: np.ndarray) -> np.ndarray: ...

    def losses(self, panels: np.ndarray) -> np.ndarray:
        """Each one's mean log loss."""
        values = panels.size * len(self.X) + len(panels) * self.members.size
        parts = np.array_split(panels, min(len(panels), 1 + values // VALUES_AT_ONCE))
        return np.concatenate([self._least_losses(self.scores(part)) for part in parts])

    def aucs(self, columns: np.ndarray) -> np.ndarray:
        """Each pair's AUC, all at once: classes by classes."""
        scores = self.scores(columns[None])[0]
        # By how much each row's own class leads the class of each other row.
        leads = (scores[self.classes, np.arange(len(self.classes))] - scores)[self.classes]
        in_order = (1 + np.sign(leads + leads.T)) / 2
        return np.asarray(
            self.members.T @ in_order @ self.members / np.outer(self.sizes, self.sizes)
        )

    def _least_losses(self, scores: np.ndarray) -> np.ndarray:
        scores = scores - scores.max(axis=1, keepdims=True)
        by_slope = []
        for slope in self.slopes:
            logits = slope * scores + self.offsets
            own = logits[:, self.classes, np.arange(len(self.classes))]
            by_row = np.log(np.exp(logits).sum(axis=1)) - own
            by_slope.append(by_row.clip(max=WORST_ROW_LOSS) @ self.loss_weights)
        return np.min(by_slope, axis=0)


class QuickDiscriminant(QuickModel):
    """Linear discriminant analysis. A row is measured against its class's mean without its unit."""

    slopes = 0.4, 0.7, 1

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self.variances = self.X.var(axis=0)
        self.offsets = np.log(self.shares.clip(1e-12), dtype=np.float32)[:, None]
        self._means = self.X.T @ self.members / self.sizes  # columns by classes
        count = len(self.X)
        self._by_unit = csr_array((np.ones(count, np.float32), (self.units, np.arange(count))))

    def scores(self, panels: np.ndarray) -> np.ndarray:
        means = self._means[panels]
        residuals = self.X.T[panels] - means[:, :, self.classes]  # panels by columns by rows
        whitening = self._whitening(panels, residuals)
        means, residuals = whitening @ means, whitening @ residuals
        points = residuals + means[:, :, self.classes]
        distances = _squares(points)[:, None] + _squares(means)[:, :, None]
        distances -= 2 * means.swapaxes(1, 2) @ points
        # A row has also widened the covariance along its own direction.
        leverage = (_squares(residuals) / self.unit_count).clip(max=0.5)
        own = _squares(residuals + self._pull(residuals)) / (1 - leverage)
        distances[:, self.classes, np.arange(len(self.classes))] = own
        return distances / -2

    def _pull(self, residuals: np.ndarray) -> np.ndarray:
        """How far each row's unit has drawn its class's mean."""
        if self.unit_count < len(self.X):
            sums = self._by_unit @ residuals.reshape(-1, len(self.X)).T
            residuals = sums[self.units].T.reshape(residuals.shape)
        return residuals / self.others.clip(1).astype(np.float32)

    def _whitening(self, panels: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        width = panels.shape[1]
        scatter = (residuals @ residuals.swapaxes(1, 2)).astype(float)
        covariance = scatter / max(len(self.X) - len(self.sizes), 1)
        diagonal = np.eye(width, dtype=bool)
        variances = covariance[:, diagonal] + LEAST_VARIANCE * self.variances[panels] + 1e-6
        covariance *= self.unit_count / (self.unit_count + SHRINKING_ROWS * width)
        covariance[:, diagonal] = variances
        return np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float32)


class KernelRidge(QuickModel):
    """Ridge regression of the classes' indicators, with an RBF kernel.

    With A the inverse of the kernel matrix plus the ridge, a left-out group g has the residuals
    inverse(A[g, g]) (A Y)[g].
    """

    slopes = 3, 5, 8

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self._targets = self.members - self.members.mean(axis=0)
        order, sizes = np.argsort(self.groups, kind="stable"), np.bincount(self.groups)
        # Groups by their rows, one array for each size of group.
        self._blocks = [
            order[sizes[self.groups[order]] == size].reshape(-1, size) for size in np.unique(sizes)
        ]

    def scores(self, panels: np.ndarray) -> np.ndarray:
        return np.array([self._answers(columns).T for columns in panels])

    def _answers(self, columns: np.ndarray) -> np.ndarray:
        root = self._inverse_root(self.X[:, columns])
        coefficients = root @ (root.T @ self._targets)
        answers = self.members.copy()
        for block in self._blocks:
            own = root[block]
            if block.shape[1] == 1:
                answers[block] -= coefficients[block] / (own**2).sum(axis=2, keepdims=True)
            else:
                answers[block] -= np.linalg.solve(own @ own.swapaxes(1, 2), coefficients[block])
        return answers

    @staticmethod
    def _inverse_root(points: np.ndarray) -> np.ndarray:
        """R, where A = R R'. Gamma is one over the mean squared distance."""
        points = points - points.mean(axis=0)
        points /= np.sqrt(points.var(axis=0).sum()) or 1
        halves = (points**2).sum(axis=1) / 2
        kernel = np.exp((points @ points.T - halves - halves[:, None]).clip(-20))
        np.fill_diagonal(kernel, 1 + KERNEL_RIDGE)
        factor, _ = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)
        return np.asarray(lapack.strtri(factor, lower=True, overwrite_c=True)[0].T)


def _squares(vectors: np.ndarray) -> np.ndarray:
    """Their squared lengths, along the middle axis."""
    return np.einsum("pcr,pcr->pr", vectors, vectors)
