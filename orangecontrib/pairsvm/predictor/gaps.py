"""Likely complete rows for a row with gaps, from how the training rows vary."""

from typing import NamedTuple

import numpy as np

from .decoding import softmax
from .description import Predictor, Spread


class Completions(NamedTuple):
    """By rows. A row's `weights` and `undrawn` add up to one."""

    rows: np.ndarray  # by draws and columns
    weights: np.ndarray  # by draws
    undrawn: np.ndarray  # by classes: the chances of those that got no draw
    fitting: np.ndarray  # by classes: those of them that the known values fit as well as most


def open_gaps(model: Predictor, X: np.ndarray) -> np.ndarray:
    """The unknown values to average over. Of the others, training has shown what they mean."""
    unknown = model.scaling.unknown(X)
    if model.learnt_gaps.any():
        is_blank = unknown.all(axis=1, keepdims=True) & (not model.learnt_blanks)
        unknown &= ~model.learnt_gaps | is_blank
    return unknown


def conditioned(
    spread: Spread, Z: np.ndarray, known: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row less each point, on its known columns: the squared distance, and the factors.

    Those times the loadings are what the known columns suggest for the others.
    """
    loadings, Z = spread.loadings.astype(float), Z * known
    both = np.vstack([loadings, points]).T
    own = (loadings * known[:, None].astype(float)).reshape(
        len(Z) * len(loadings), len(both)
    ) @ both
    own = own.reshape(len(Z), len(loadings), both.shape[1])
    gram = own[:, :, : len(loadings)] + spread.noise * np.eye(len(loadings))
    pulls = (Z @ loadings.T)[:, :, None] - own[:, :, len(loadings) :]
    factors = np.linalg.solve(gram, pulls)
    squares = np.square(Z).sum(axis=1)[:, None] - 2 * Z @ points.T + known @ np.square(points).T
    distances = (squares - (pulls * factors).sum(axis=1)) / spread.noise
    return distances.clip(1e-9), factors.swapaxes(1, 2)


def completions(model: Predictor, X: np.ndarray) -> Completions:
    """The draws are fixed numbers, so a row's completions depend on that row alone."""
    spread, unknown, order = model.spread, model.scaling.unknown(X), model.class_order
    means, draws = spread.means.astype(float), spread.draws.astype(float)
    points = np.vstack([means, np.zeros(X.shape[1]), draws])
    distances, factors = conditioned(spread, model.z_scores.apply(X, unknown), ~unknown, points)

    # Half of the draws go by the classes' chances, and half as if all were equally common:
    # rare classes need their coverage too.
    fits = softmax(distances[:, : len(means)] / -2)
    chances = fits * spread.shares / (fits @ spread.shares)[:, None]
    steps = (np.arange(2 * len(draws)) + 0.5) / len(draws)
    drawn = order[((fits + chances)[:, order].cumsum(axis=1)[:, None, :-1] < steps[:, None]).sum(2)]
    rows, counts = np.arange(len(X))[:, None], (drawn[:, :, None] == np.arange(len(means))).sum(1)

    # Matheron's rule: a free draw, moved by what it misses of the known values; and its mirror.
    moves = factors[:, len(means) + 1 :] - factors[:, [len(means)]]
    mirrored = np.array([1, -1])[:, None]
    factors = factors[rows, drawn] + (moves[:, :, None] * mirrored).reshape(
        *drawn.shape, moves.shape[2]
    )
    scale, gaps = model.z_scores, open_gaps(model, X)
    values = np.tensordot(factors, spread.loadings * scale.unit, 1)
    values += (scale.centre + scale.unit * means)[drawn]
    values += (scale.unit * draws[:, None] * mirrored).reshape(drawn.shape[1], -1)
    for feature in np.unique(model.features[spread.yes_or_no & gaps.any(axis=0)]):
        own = model.features == feature
        part = values[:, :, own]
        values[:, :, own] = part == part.max(axis=2, keepdims=True) if own.sum() > 1 else part > 0.5
    np.copyto(values, X[:, None], where=~gaps[:, None])
    return Completions(
        values,
        chances[rows, drawn] / counts[rows, drawn],
        chances * (counts == 0),
        (counts == 0) & (fits > 0.5 / len(means)),
    )
