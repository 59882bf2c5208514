"""Learn where the training rows lie, so that a row of an unknown kind can be told from them.

Its Gaussian is of the squashed columns, rescaled within the classes. With that of the gaps, on
z-scores, 36% of an unknown class's rows were caught, against 40% (27 tables).
"""

import numpy as np

from ...predictor.novelty import Novelty, squared_distances
from ..data.statistics import principal_axes
from ..gaussian import Gaussian, folds

FALSE_ALARMS, ENOUGH_HELD_OUT = 0.05, 150
NEIGHBOURS = 3  # rows in a centre: it is no row itself, and one stray row vouches for nothing
RIDGE = 0.2
MOST_AXES = 16  # of the variation within classes; more catch no more
BETWEEN_CLASSES = 0.3  # the class means' directions gain this share of all variation
# A loose class gets wider limits than a tight one, by this power of its rows' squared distances.
# At 1, one class that is spread thin would take in every stranger.
LOOSENESS, LOOSENESS_PRIOR_ROWS = 0.3, 5
# A fold's rows lie further apart than all do. Limits go by this power of the usual distance
# between neighbours: 2 would be in proportion, but gives false alarms on clustered rows.
SPACING = 1.5
# The distance to the means has a long tail, so it may be so much further past its usual values.
USUAL, MEAN_SLACK = 0.9, 2
TINY = 1e-6


def fit_novelty(rows: np.ndarray, classes: np.ndarray, units: np.ndarray) -> Novelty | None:
    """Of scaled, distinct rows. None if none can be held out."""
    held_out = [
        outline_of(rows[trains], classes[trains]).both_scores(rows[tested])
        for trains, tested in folds(classes, units, ENOUGH_HELD_OUT)
    ]
    if not held_out:
        return None
    distances = np.concatenate(held_out, axis=1)
    limits = _exceeded_by(distances, 1 - USUAL) * [1, MEAN_SLACK]
    limits *= _exceeded_by((distances / limits[:, None]).max(axis=0), FALSE_ALARMS)
    outline = outline_of(rows, classes)
    return outline._replace(
        centres=outline.centres.astype(np.float16),
        centre_limits=(outline.centre_limits * limits[0]).astype(np.float32),
        mean_limit=float(outline.mean_limit * limits[1]),
    )


def _exceeded_by(held_out: np.ndarray, chance: float) -> np.ndarray:
    """Along the last axis, the value that a new one exceeds with this chance, or the largest."""
    count = held_out.shape[-1]
    index = min(int(np.ceil((count + 1) * (1 - chance))), count) - 1
    return np.partition(held_out, index)[..., index].astype(float).clip(TINY)


def outline_of(rows: np.ndarray, classes: np.ndarray) -> Novelty:
    """With limits that are right only against each other."""
    present, classes = np.unique(classes, return_inverse=True)
    means, scale, axes, variances = Gaussian.of(rows, classes, len(present), most_axes=MOST_AXES)
    total = np.square((rows - means[classes]) / scale).sum() / len(rows)
    rest = max(total - variances.sum(), 0) / max(len(scale) - len(axes), 1)
    variances = np.r_[variances, np.full(len(scale) - len(axes), rest)]
    variation = (variances / (variances + RIDGE)).sum()

    origin = means.mean(axis=0)
    means = (means - origin) / scale
    others, squares = principal_axes(means - means @ axes.T @ axes)
    axes = np.r_[axes, others[squares > 0.01]]
    # Whitened, and then turned so that the first directions span the means.
    deviations, span = np.sqrt(variances[: len(axes)] + RIDGE), min(len(means) - 1, len(axes))
    whitener = np.linalg.svd(means @ axes.T / deviations)[2].T / deviations[:, None]
    whitener[:, :span] *= np.sqrt(1 + BETWEEN_CLASSES * variation / max(span, 1))
    centres, limits = _centres((rows - origin) / scale @ axes.T @ whitener, classes)
    return Novelty(
        origin=origin.astype(np.float32),
        spread=scale.astype(np.float32),
        axes=axes.astype(np.float32),
        whitener=whitener.astype(np.float32),
        noise=float(rest + RIDGE),
        centres=centres,
        class_means=means @ axes.T @ whitener[:, :span],
        centre_limits=limits,
        mean_limit=float(np.square(whitener[:, :span]).sum() + TINY),
    )


def _centres(white: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means of each row and its nearest in its class, and their limits."""
    nearest, sizes = np.empty((len(white), NEIGHBOURS), int), np.bincount(classes)
    for each in range(len(sizes)):
        own = np.flatnonzero(classes == each)
        distances = squared_distances(white[own], white[own])
        for rank in range(NEIGHBOURS):  # a class of fewer rows repeats its first
            found = distances.argmin(axis=1)
            nearest[own, rank], distances[np.arange(len(own)), found] = own[found], np.inf
    apart = np.linalg.norm(white[nearest[:, -1]] - white, axis=1) + TINY
    sums = np.bincount(classes, apart / apart.mean()) + LOOSENESS_PRIOR_ROWS
    looseness = (sums / (sizes + LOOSENESS_PRIOR_ROWS)) ** (2 * LOOSENESS)
    nearest.sort()
    keys = np.ravel_multi_index(tuple(nearest.T), [len(white)] * NEIGHBOURS)
    nearest = nearest[np.unique(keys, return_index=True)[1]]
    limits = looseness[classes[nearest[:, 0]]] * (apart.mean() ** SPACING + TINY)
    return white[nearest].mean(axis=1), limits
