"""Refit a model's pairs as weighted sums of the groups' means, to follow its decisions."""

from dataclasses import replace

import numpy as np

from ...predictor.answering import decide, inputs_of
from ...predictor.description import Predictor, Scaling, Svm
from ...predictor.novelty import squared_distances
from ..data.rows import Rows
from ..data.statistics import principal_axes
from ..svm.matrix import kernel_matrix
from ..svm.sums import kernel_sums
from ..workers import Workers
from .rounding import coarse

MOST_MEANS, SPARE_MEANS, MEANS_PER_VECTOR = 480, 20, 2  # for all of a pair's SVMs together
MOST_JITTERED, JITTERED_PER_MEAN = 800, 2  # rows, likewise
MOST_LINEAR_MEANS = 1500
ROUNDING = 1e-5  # of single precision, with a margin


def unscaled(scaling: Scaling, scaled: np.ndarray) -> np.ndarray:
    values = scaled * scaling.spread + scaling.mean
    np.sinh(values, out=values, where=scaling.squashed)
    return scaling.centre + np.nan_to_num(scaling.width, posinf=0) * values


def imitated(
    exact: Predictor, model: Predictor, rows: Rows, means: np.ndarray, workers: Workers
) -> Predictor:
    """`model` with new pairs. The `rows` and their `means` are scaled as it scales them."""
    values = unscaled(model.scaling, rows.X)
    before, after = inputs_of(exact, values), inputs_of(model, values)
    z_means = inputs_of(model, unscaled(model.scaling, means)).z_scores
    wanted, masks = exact.coefficients @ before.z_scores.T, exact.coefficients != 0
    coefficients, biases = _along_means(z_means, after.z_scores, wanted, masks, workers)
    model = replace(model, coefficients=coefficients, intercepts=exact.intercepts + biases)
    if any(svm.kernel == "linear" for own in exact.svms for svm in own):
        return _with_directions(exact, model, before.scaled, rows.X, means, workers)

    both = np.stack([before.scaled, rows.X])
    pairs = workers.map(
        lambda pair: _following(exact, pair, both, rows.classes, means), range(len(exact.code))
    )
    supports = [svm.support for own in pairs for svm in own]
    used = np.unique(np.concatenate([np.zeros(0, int), *supports]))
    svms = tuple(
        tuple(svm._replace(support=used.searchsorted(svm.support).astype(np.int32)) for svm in own)
        for own in pairs
    )
    return replace(model, vectors=means[used].T.copy(), svms=svms)


def _along_means(
    means: np.ndarray, rows: np.ndarray, wanted: np.ndarray, masks: np.ndarray, workers: Workers
) -> tuple[np.ndarray, np.ndarray]:
    """By pairs: a direction in the columns of its mask, and a bias, that give what is `wanted`.

    A direction is a weighted sum of the means, so it tells no more than they do.
    """
    step = 1 + len(means) // MOST_LINEAR_MEANS
    means, rows, wanted = means[::step], rows[::step], wanted[:, ::step]
    directions, level = np.zeros(masks.shape), wanted.mean(axis=1)
    usual, means = rows.mean(axis=0, dtype=float), means - means.mean(axis=0, dtype=float)

    def solve(mask: np.ndarray) -> None:
        pairs, (axes, variances) = (masks == mask).all(axis=1), principal_axes(means[:, mask])
        axes = axes[variances > ROUNDING**2 * variances.max(initial=1)]
        along = axes @ (rows[:, mask] - usual[mask]).T
        found = _least_squares(along, wanted[pairs].T - level[pairs], ROUNDING**2)
        directions[np.ix_(pairs, mask)] = found.T @ axes

    workers.map(solve, list({mask.tobytes(): mask for mask in masks if mask.any()}.values()))
    return directions, level - directions @ usual


def _with_directions(
    exact: Predictor,
    model: Predictor,
    before: np.ndarray,
    after: np.ndarray,
    means: np.ndarray,
    workers: Workers,
) -> Predictor:
    """A pair's linear SVMs become one. Rows are scaled as `before` and `after` rounding."""
    masks = np.zeros((len(exact.code), means.shape[1]), bool)
    for mask, own in zip(masks, exact.svms, strict=True):
        for svm in own:
            mask[svm.dims] = True
    wanted = np.array([decide(exact, pair, before, kernel_sums) for pair in range(len(masks))])
    directions, biases = _along_means(means, after, wanted, masks, workers)
    svms = []
    for pair, mask in enumerate(masks):
        dims, ones = np.flatnonzero(mask).astype(np.int32), np.ones(mask.sum(), np.float32)
        svm = Svm(
            "linear", 1.0, dims, ones, np.array([pair], np.int32), np.ones(1), float(biases[pair])
        )
        svms.append((svm,) if exact.svms[pair] else ())
    return replace(model, vectors=directions.T.astype(np.float32, order="C"), svms=tuple(svms))


def _following(
    exact: Predictor, pair: int, rows: np.ndarray, classes: np.ndarray, means: np.ndarray
) -> tuple[Svm, ...]:
    """A pair's SVMs on the means, fitted together to its mean decision.

    `rows` holds the rows twice: as `exact` scales them, and as the means are scaled.
    """
    own, vectors = exact.svms[pair], exact.vectors.T
    if not any(len(svm.support) for svm in own):
        return own
    svms = _on_means(own, vectors, means)
    count = min(MOST_JITTERED, JITTERED_PER_MEAN * len(svms) * len(svms[0].support))
    before, after = _probes(rows, exact.code[pair][classes] != 0, count)
    decisions = [svm.bias + svm.coefficients @ _kernels(svm, vectors, before) for svm in own]
    wanted = np.mean(decisions, axis=0)
    kernels = np.vstack([_kernels(svm, means, after) for svm in svms])
    usual, level = kernels.mean(axis=1), wanted.mean()
    kernels -= usual[:, None]
    found = _least_squares(kernels, wanted - level, ROUNDING)
    parts = (found * len(svms)).astype(np.float32).reshape(len(svms), -1)  # `decide` takes a mean
    bias = float(level - usual @ found)
    return tuple(
        svm._replace(coefficients=part, bias=bias) for svm, part in zip(svms, parts, strict=True)
    )


def _least_squares(terms: np.ndarray, wanted: np.ndarray, ridge: float) -> np.ndarray:
    """The weights of the `terms`' rows. The ridge keeps them small, or rounding would show."""
    gram = (terms @ terms.T).astype(float)
    gram.flat[:: len(gram) + 1] += ridge * np.trace(gram) / (len(gram) or 1) + 1e-8
    return np.linalg.solve(gram, terms @ wanted.astype(terms.dtype))


def _probes(rows: np.ndarray, is_own: np.ndarray, count: int) -> np.ndarray:
    """`count` likely new rows of a pair, some of its own, and others: it is asked about all."""
    random = np.random.default_rng(0)
    own, others = (random.permutation(np.flatnonzero(mask)) for mask in (is_own, ~is_own))
    # The difference of two rows is a likely way for a new one to differ.
    first, second, third = own[random.integers(len(own), size=(3, count))]
    probes = rows.take(np.concatenate([first, own[:count], others[: count // 2]]), axis=1)
    probes[:, :count] += random.random((count, 1), np.float32) * (
        rows.take(second, 1) - rows.take(third, 1)
    )
    return probes


def _on_means(svms: tuple[Svm, ...], vectors: np.ndarray, means: np.ndarray) -> list[Svm]:
    """Rounded. The means nearest to their support vectors are dealt out to them in turn."""
    support = np.unique(np.concatenate([svm.support for svm in svms]))
    some = vectors[support[:: 1 + len(support) // MOST_MEANS]]
    distances = squared_distances(_as_read(svms[0], some), _as_read(svms[0], means)).min(axis=0)
    total = min(MOST_MEANS, SPARE_MEANS + MEANS_PER_VECTOR * len(support))
    near = distances.argsort(kind="stable")[:total]
    # Where means are few, one goes to several SVMs.
    count = min(total // len(svms), len(near)) * len(svms)
    dealt = near[np.arange(count) * len(near) // count].reshape(-1, len(svms)).T
    return [
        svm._replace(
            gamma=float(coarse(svm.gamma)), scales=coarse(svm.scales), support=np.sort(own)
        )
        for svm, own in zip(svms, dealt, strict=True)
    ]


def _kernels(svm: Svm, vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    support = _as_read(svm, vectors[svm.support])
    return kernel_matrix(svm.kernel, svm.gamma, support, _as_read(svm, rows))


def _as_read(svm: Svm, rows: np.ndarray) -> np.ndarray:
    return rows.take(svm.dims, axis=1) * svm.scales
