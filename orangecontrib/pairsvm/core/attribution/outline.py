"""Learn where the training rows lie, so that a row of an unknown kind can be told from them."""

from dataclasses import replace

import numpy as np

from ...predictor.novelty import Novelty, squared_distances
from ..data.statistics import principal_axes

FALSE_ALARMS = 0.05
# Halves are cheapest to hold out. But of a short, wide table a half is too unlike the whole.
FOLDS, FOLDS_IF_SHORT, SHORT_ROWS, SHORT_ROWS_PER_COLUMN = 2, 5, 150, 3
ENOUGH_HELD_OUT = 150
# A fold's rows lie further apart than all do. Limits go by this power of the usual distance
# between neighbours: 2 would be in proportion, but gives false alarms on clustered rows.
SPACING = 1.5
NEIGHBOURS = 3  # rows in a centre: it is no row itself, and one stray row vouches for nothing
LEAST_VARIANCE = 0.05  # within classes; scaled columns have about 1 in all
RIDGE, LEAST_NOISE = 0.2, 1e-3
MOST_AXES = 16  # of the variation within classes; more catch no more
BETWEEN_CLASSES = 0.3  # the class means' directions gain this share of all variation
# A loose class gets wider limits than a tight one, by this power of its rows' squared distances.
# At 1, one class that is spread thin would take in every stranger.
LOOSENESS, LOOSENESS_PRIOR_ROWS = 0.3, 5
# The distance to the means has a long tail, so it may be so much further past its usual values.
USUAL, MEAN_SLACK = 0.9, 2
TINY = 1e-6


def fit_novelty(rows: np.ndarray, classes: np.ndarray, units: np.ndarray) -> Novelty | None:
    """Of scaled, distinct rows that stand class by class. None if none can be held out."""
    is_short = len(rows) < min(SHORT_ROWS, SHORT_ROWS_PER_COLUMN * rows.shape[1])
    folds, held_out = FOLDS_IF_SHORT if is_short else FOLDS, []
    for fold in range(folds):
        trains = units % folds != fold
        # A row whose whole class was left out is not one of the training rows' kind.
        tested = ~trains & (np.bincount(classes, trains) > 0)[classes]
        if tested.any():
            outline = outline_of(rows[trains], classes[trains])
            held_out.append(outline.both_scores(rows[tested]))
        if sum(each.shape[1] for each in held_out) >= ENOUGH_HELD_OUT:
            break
    if not held_out:
        return None
    distances = np.concatenate(held_out, axis=1)
    limits = _exceeded_by(distances, 1 - USUAL) * [1, MEAN_SLACK]
    limits *= _exceeded_by((distances / limits[:, None]).max(axis=0), FALSE_ALARMS)
    outline = outline_of(rows, classes)
    return replace(
        outline,
        centres=np.asarray(outline.centres, np.float16),
        centre_limits=(outline.centre_limits * limits[0]).astype(np.float32),
        mean_limit=float(outline.mean_limit * limits[1]),
    )


def _exceeded_by(held_out: np.ndarray, chance: float) -> np.ndarray:
    """Along the last axis, the value that a new one exceeds with this chance, or the largest."""
    count = held_out.shape[-1]
    place = min(int(np.ceil((count + 1) * (1 - chance))), count) - 1
    return np.partition(held_out, place)[..., place].astype(float).clip(TINY)


def outline_of(rows: np.ndarray, classes: np.ndarray) -> Novelty:
    """With limits that are right only against each other."""
    sizes = np.bincount(classes)
    members, sizes = (
        (classes == np.flatnonzero(sizes)[:, None]).astype(np.float32),
        sizes[sizes > 0],
    )
    means = members @ rows / members.sum(axis=1, keepdims=True)
    residuals = rows - means.repeat(sizes, axis=0)
    spread = np.sqrt(np.einsum("rc,rc->c", residuals, residuals) / len(rows) + LEAST_VARIANCE)
    residuals /= spread
    origin = means.mean(axis=0)
    means = (means - origin) / spread

    axes, variances, rest = _axes(residuals, means)
    whitener, span = _whitener(means @ axes.T, variances + RIDGE, rest, len(spread))
    along = residuals @ axes.T + (means @ axes.T).repeat(sizes, axis=0)
    centres, looseness, spacing = _centres(along, whitener, sizes)
    return Novelty(
        origin=origin,
        spread=spread,
        axes=axes,
        whitener=whitener,
        centres=centres,
        noise=max(rest, LEAST_NOISE),
        ridge=RIDGE,
        class_means=means @ axes.T @ whitener[:, :span],
        centre_limits=looseness * np.float32(spacing**SPACING + TINY),
        mean_limit=float(np.square(whitener[:, :span]).sum() + TINY),
    )


def _axes(residuals: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Axes for the largest variation and the means, their variances, and that of any other."""
    count, width = residuals.shape
    if min(count, width) > 2 * MOST_AXES:  # one round of subspace iteration, from some of the rows
        some = residuals[:: count // (2 * MOST_AXES)][: 2 * MOST_AXES]
        basis = _basis(some @ residuals.T @ residuals)
        axes, variances = principal_axes((residuals @ basis.T).astype(float))
        axes = axes @ basis
    else:
        axes, variances = principal_axes(residuals.astype(float))
    axes, variances = axes[-MOST_AXES:], variances[-MOST_AXES:] / count
    total = float(np.einsum("rc,rc->", residuals, residuals)) / count
    rest = max(total - float(variances.sum()), 0) / max(width - len(axes), 1)
    if len(axes) == width:
        return axes.astype(np.float32), variances, 0
    others = _basis(means - means @ axes.T @ axes, least=0.01)
    all_axes = np.concatenate([axes, others]).astype(np.float32)
    return all_axes, np.concatenate([variances, np.full(len(others), rest)]), rest


def _basis(rows: np.ndarray, least: float = 0) -> np.ndarray:
    """Orthonormal rows that span these, but for directions that are only rounding."""
    axes, variances = principal_axes(rows.astype(float))
    return axes[variances > max(least, 1e-10 * variances.max(initial=0))].astype(np.float32)


def _whitener(
    means: np.ndarray, variances: np.ndarray, rest: float, width: int
) -> tuple[np.ndarray, int]:
    """From the axes to whitened ones, and how many of those, the first, span the means."""
    span = min(len(means) - 1, len(variances))
    whitener = np.linalg.svd(means / np.sqrt(variances))[2].T / np.sqrt(variances)[:, None]
    variation = (1 - RIDGE / variances).sum() + (width - len(variances)) * rest / (rest + RIDGE)
    whitener[:, :span] *= np.sqrt(1 + BETWEEN_CLASSES * variation / max(span, 1))
    return whitener.astype(np.float32), span


def _centres(
    along: np.ndarray, whitener: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The means of each row and its nearest, their classes' looseness, and the rows' spacing."""
    white, ends = along @ whitener, np.cumsum(sizes)
    nearest = np.empty((len(along), NEIGHBOURS), int)
    for start, end in zip(ends - sizes, ends, strict=True):
        distances, own = (
            squared_distances(white[start:end], white[start:end]),
            np.arange(end - start),
        )
        for rank in range(NEIGHBOURS):  # a class of fewer rows repeats its first
            nearest[start:end, rank] = found = distances.argmin(axis=1)
            distances[own, found] = np.inf
        nearest[start:end] += start
    apart = np.linalg.norm(white[nearest[:, -1]] - white, axis=1) + TINY
    sums = np.add.reduceat(apart, ends - sizes) + LOOSENESS_PRIOR_ROWS * apart.mean()
    looseness = (sums / (sizes + LOOSENESS_PRIOR_ROWS) / apart.mean()) ** (2 * LOOSENESS)
    nearest.sort(axis=1)
    distinct = np.unique(nearest @ len(along) ** np.arange(NEIGHBOURS), return_index=True)[1]
    centres = along[nearest[distinct]].mean(axis=1)
    return centres, looseness.repeat(sizes)[distinct].astype(np.float32), float(apart.mean())
