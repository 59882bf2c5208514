"""Refit a model's pairs as weighted sums of the groups' means, to follow its decisions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ...predictor.answering import inputs_of
from ...predictor.description import Predictor, Scaling, Svm
from ..data.rows import Rows
from ..data.statistics import principal_axes
from ..svm.sums import kernel_sums
from .rounding import coarse

MOST_MEANS, MOST_PROBED_ROWS = 500, 1500  # for one SVM
FEWEST_PROBES, OTHER_CLASSES = 400, 0.1  # the weight of rows that are not the pair's own
METRICS = {"rbf": "sqeuclidean", "laplacian": "cityblock"}
ROUNDING = 1e-5  # of single precision, with a margin


def unscaled(scaling: Scaling, scaled: np.ndarray) -> np.ndarray:
    values = scaled * scaling.spread + scaling.mean
    np.sinh(values, out=values, where=scaling.squashed)
    return scaling.centre + np.nan_to_num(scaling.width, posinf=0) * values


def imitated(
    exact: Predictor, model: Predictor, rows: Rows, means: np.ndarray, check: Callable[[], object]
) -> Predictor:
    """`model` with new pairs. The `rows` and their `means` are scaled as it scales them."""
    vectors, pairs = list(means), []
    z_means = inputs_of(model, unscaled(model.scaling, means)).z_scores
    coefficients, intercepts = np.zeros(exact.coefficients.shape), exact.intercepts.copy()
    for pair, line in enumerate(exact.code):
        check()
        probes, weights = _probes(rows.X, line[rows.classes] != 0)
        before = inputs_of(exact, values := unscaled(model.scaling, probes))
        if len(dims := np.flatnonzero(exact.coefficients[pair])):
            wanted = before.z_scores @ exact.coefficients[pair]
            after = inputs_of(model, values).z_scores
            found = _along_means(z_means[:, dims], after[:, dims], wanted, weights)
            coefficients[pair, dims], intercepts[pair] = found[0], intercepts[pair] + found[1]
        own = []
        for svm in exact.svms[pair]:
            if not len(svm.support):
                own.append(svm)
                continue
            support = exact.vectors[np.ix_(svm.dims, svm.support)] * svm.scales[:, None]
            asked = before.scaled.take(svm.dims, 1) * svm.scales
            wanted = svm.bias + kernel_sums(svm.kernel, svm.gamma, asked, support, svm.coefficients)
            rounded = svm._replace(gamma=float(coarse(svm.gamma)), scales=coarse(svm.scales))
            if svm.kernel != "linear":
                own.append(_following(rounded, support.T, means, probes, wanted, weights))
                continue
            direction = np.zeros(means.shape[1])
            direction[svm.dims], bias = _along_means(
                means[:, svm.dims], probes[:, svm.dims], wanted, weights
            )
            ones, support = np.ones_like(svm.scales), np.array([len(vectors)])
            own.append(Svm("linear", rounded.gamma, svm.dims, ones, support, np.ones(1), bias))
            vectors.append(direction)
        pairs.append(own)
    supports = [svm.support for own in pairs for svm in own]
    used = np.unique(np.concatenate([np.zeros(0, int), *supports]))
    svms = tuple(
        tuple(svm._replace(support=used.searchsorted(svm.support).astype(np.int32)) for svm in own)
        for own in pairs
    )
    kept = np.array(vectors, np.float32)[used].T.copy()
    return replace(model, vectors=kept, svms=svms, coefficients=coefficients, intercepts=intercepts)


def _probes(X: np.ndarray, is_own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A pair's rows, points between them, and other classes' rows, which it is asked about too."""
    random = np.random.default_rng(0)
    own = random.permutation(X[is_own])[:MOST_PROBED_ROWS]
    others = random.permutation(X[~is_own])[: len(own)]
    count = max(len(own), FEWEST_PROBES)
    first, second = own[random.integers(len(own), size=(2, count))]
    between = first + random.uniform(0, 0.5, (count, 1)) * (second - first)
    weights = np.repeat([1, len(own) / count, OTHER_CLASSES], [len(own), count, len(others)])
    return np.vstack([own, between, others]).astype(np.float32), weights / weights.sum()


def _along_means(
    means: np.ndarray, probes: np.ndarray, wanted: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """A direction and a bias. The direction is a weighted sum of the means, so it tells no more."""
    means = means[:: 1 + len(means) // MOST_PROBED_ROWS].astype(float)
    axes, variances = principal_axes(means - means.mean(axis=0))
    axes = axes[variances > ROUNDING**2 * variances.max(initial=1)]
    usual, level, roots = weights @ probes, weights @ wanted, np.sqrt(weights)
    along = (probes - usual) @ axes.T * roots[:, None]
    direction = np.linalg.lstsq(along, (wanted - level) * roots, rcond=ROUNDING)[0] @ axes
    return direction, float(level - usual @ direction)


def _distances(first: np.ndarray, second: np.ndarray, metric: str) -> np.ndarray:
    if metric != "sqeuclidean":
        return np.asarray(cdist(first, second, metric))
    first, second = first.astype(float), second.astype(float)
    found = first @ (-2 * second.T)  # several times faster than `cdist`
    found += np.square(first).sum(axis=1)[:, None]
    found += np.square(second).sum(axis=1)
    return np.asarray(found)


def _following(
    svm: Svm,
    support: np.ndarray,
    means: np.ndarray,
    probes: np.ndarray,
    wanted: np.ndarray,
    weights: np.ndarray,
) -> Svm:
    """An SVM on the means near its `support` vectors, with the `wanted` decisions on the probes."""
    means, probes = (each.take(svm.dims, 1) * svm.scales for each in (means, probes))
    metric = METRICS[svm.kernel]
    some = support[:: 1 + len(support) // MOST_PROBED_ROWS]
    near = np.arange(len(means))
    if len(near) > 2 * len(support):
        near = (
            _distances(means, some, metric).min(axis=1).argsort(kind="stable")[: 2 * len(support)]
        )
    near = np.sort(near[:: 1 + (len(near) - 1) // MOST_MEANS])
    centred = _distances(probes, means[near], metric)  # it is large, and so changed in place
    centred *= -svm.gamma
    usual, level = weights @ np.exp(centred, out=centred), weights @ wanted
    centred -= usual
    centred *= np.sqrt(weights)[:, None]
    gram = centred.T @ centred
    # The floor keeps coefficients small, or rounding in single precision would show.
    gram += (1e-6 * np.trace(gram) / len(gram) + 1e-8) * np.eye(len(gram))
    coefficients = np.linalg.solve(gram, centred.T @ ((wanted - level) * np.sqrt(weights)))
    coefficients = coefficients.astype(svm.coefficients.dtype)
    bias = float(level - usual @ coefficients)
    return svm._replace(support=near, coefficients=coefficients, bias=bias)
