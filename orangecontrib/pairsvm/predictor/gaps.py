"""Likely complete rows for a row with gaps, from how the training rows vary."""

from typing import NamedTuple

import numpy as np

from .decoding import softmax
from .description import Predictor, Spread

BLOCK_VALUES = 2**17  # worked on at once: what a processor's cache holds


class Completions(NamedTuple):
    """By rows. A row's `weights` and `undrawn` add up to one."""

    gaps: np.ndarray  # by columns
    values: np.ndarray  # not by rows: draws by the cells of `gaps`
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


def completed(rows: np.ndarray, gaps: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Draws by rows by columns, with each draw's `values` in the `gaps`."""
    copies, cells = np.repeat(rows[None], len(values), axis=0), np.flatnonzero(gaps)
    for copy, own in zip(copies, values, strict=True):
        copy.reshape(-1)[cells] = own
    return copies


def whitened_loadings(spread: Spread) -> np.ndarray:
    """W, such that the inverse of the covariance is (I - W.T @ W) / noise."""
    loadings = spread.loadings.astype(float)
    gram = loadings @ loadings.T + spread.noise * np.eye(len(loadings))
    return np.linalg.solve(np.linalg.cholesky(gram), loadings)


def conditioned(
    spread: Spread, Z: np.ndarray, unknown: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With each point as the mean: rows' squared distances, and unknown cells' likeliest values.

    Those values are the ones that bring a row nearest. Both results have a column for each point.
    """
    white, Z = whitened_loadings(spread), np.where(unknown, 0, Z)
    pulls, point_pulls = (each - each @ white.T @ white for each in (Z, points))
    distances = np.einsum("rc,rc->r", Z, pulls)[:, None] - 2 * Z @ point_pulls.T
    distances += np.einsum("pc,pc->p", points, point_pulls)
    columns, counts = np.nonzero(unknown)[1], unknown.sum(axis=1)
    starts, pulls = counts.cumsum() - counts, pulls[unknown]
    white, point_pulls = white.T.copy(), point_pulls.T.copy()
    likeliest = np.empty((len(columns), len(points)))
    # Rows with equally many gaps have systems of one size, and are solved together.
    for count in np.unique(counts[counts > 0]):
        size = 1 + BLOCK_VALUES // (int(count) * (white.shape[1] + len(points)))
        for rows in chunks(np.flatnonzero(counts == count), size):
            cells = starts[rows, None] + np.arange(count)
            pull = point_pulls.take(columns[cells], axis=0) - pulls[cells, None]
            likeliest[cells] = moves = _solved(white.take(columns[cells], axis=0), pull)
            distances[rows] -= np.einsum("rgp,rgp->rp", pull, moves)
    return (distances / spread.noise).clip(1e-9), likeliest


def _solved(white: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solves stacks of I - white @ white.T: by the shorter side, with Woodbury's identity."""
    (gaps, axes), turned = white.shape[1:], white.swapaxes(1, 2)
    if gaps <= axes:
        return np.linalg.solve(np.eye(gaps) - white @ turned, right)
    return right + white @ _solved(turned, turned @ right)


def chunks(indices: np.ndarray, size: int) -> list[np.ndarray]:
    return [indices[start : start + size] for start in range(0, len(indices), size)]


def completions(model: Predictor, X: np.ndarray) -> Completions:
    """The draws are fixed numbers, so a row's completions depend on that row alone."""
    spread, unknown, order = model.spread, model.scaling.unknown(X), model.class_order
    means, draws = spread.means.astype(float), spread.draws.astype(float)
    points = np.vstack([means, np.zeros(X.shape[1]), draws])
    distances, likeliest = conditioned(spread, model.z_scores.apply(X, unknown), unknown, points)

    # Half of the draws go by the classes' chances, and half as if all were equally common:
    # rare classes need their coverage too.
    fits = softmax(distances[:, : len(means)] / -2)
    chances = fits * spread.shares / (fits @ spread.shares)[:, None]
    steps = (np.arange(2 * len(draws)) + 0.5) / len(draws)
    drawn = order[((fits + chances)[:, order].cumsum(axis=1)[:, None, :-1] < steps[:, None]).sum(2)]
    rows, counts = np.arange(len(X))[:, None], (drawn[:, :, None] == np.arange(len(means))).sum(1)

    # Matheron's rule: a free draw, moved by what it misses of the known values; and its mirror.
    gaps = open_gaps(model, X)
    cells, (row_of, columns) = np.flatnonzero(gaps[unknown]), np.nonzero(gaps)
    values = likeliest.take(cells * len(points) + drawn.T.take(row_of, axis=1))
    free = likeliest.T[len(means) :].take(cells, axis=1)
    moves = free[1:] - free[0]
    values[::2] += moves
    values[1::2] -= moves
    values *= model.z_scores.unit[columns]
    values += model.z_scores.centre[columns]
    _round_categories(model, values, row_of, columns)
    return Completions(
        gaps,
        values,
        chances[rows, drawn] / counts[rows, drawn],
        chances * (counts == 0),
        (counts == 0) & (fits > 0.5 / len(means)),
    )


def _round_categories(
    model: Predictor, values: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> None:
    """A category's largest column becomes 1, and so does a lone column above one half."""
    cells, widths = np.flatnonzero(model.spread.yes_or_no[columns]), np.bincount(model.features)
    features = model.features[columns[cells]]
    answers, answer_of = np.unique(rows[cells] * len(widths) + features, return_inverse=True)
    is_lone = widths[features] == 1
    for draw in values:
        own, largest = draw[cells], np.full(len(answers), -np.inf)
        np.maximum.at(largest, answer_of, own)
        draw[cells] = np.where(is_lone, own > 0.5, own == largest[answer_of])
