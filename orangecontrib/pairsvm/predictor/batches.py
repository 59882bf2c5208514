"""Whether a batch of new rows, taken together, differs from the training rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .decoding import softmax
from .description import WILD, Predictor
from .gaps import conditioned, whitened_loadings

JUDGED_ROWS = 200  # spread over the batch
# A larger batch must differ as much as one of so many: it would show every flaw of the Gaussians.
MOST_UNITS = 40
FURTHER = 3  # standard errors
OFFSET = 3  # times what chance gives, with many columns
WILDEST = 4  # times the usual distance: no single row makes a batch differ
ROUNDS = 10  # of estimating the batch's own shares of the classes
MOVED = 1 / 3  # of the column that moved most


class HeldOutDistances(NamedTuple):
    """Held-out training rows' squared distances to their nearest class, by that class."""

    usual: np.ndarray  # their mean, with none counted as over WILDEST times that
    usual_log: np.ndarray
    log_spread: float
    tested: np.ndarray  # how many
    units: np.ndarray  # that each class's mean rests on


def moved_columns(
    model: Predictor, held_out: HeldOutDistances, X: np.ndarray, units: int
) -> np.ndarray:
    """The columns that moved most, first; none unless the batch lies further out, or to one side.

    `units` counts the batch's independent observations.
    """
    X = X[:: 1 + (len(X) - 1) // JUDGED_ROWS] if len(X) else X
    unknown = model.scaling.unknown(X)
    X, known = X[~unknown.all(axis=1)], ~unknown[~unknown.all(axis=1)]
    if not len(X):
        return np.zeros(0, int)
    middle, reach = model.scaling.centre, WILD * model.scaling.width  # a model's own may be less
    spread = model.spread
    Z = replace(model.z_scores, low=middle - reach, high=middle + reach).apply(X, ~known)
    distances, likeliest = conditioned(spread, Z, ~known, spread.means.astype(float))
    nearest, units = distances.argmin(axis=1), min(units, len(X), MOST_UNITS)
    least = distances.min(axis=1) / known.mean(axis=1)
    mix, usual = np.bincount(nearest, minlength=len(spread.means)) / len(X), held_out.usual[nearest]

    further = (np.log(least) - held_out.usual_log[nearest]).mean() / held_out.log_spread
    error = np.sqrt(1 / units + (mix**2 / (held_out.tested + 1)).sum())

    # A batch may be all of one class. By the nearest class alone, it would then lie to one side.
    chances = fits = softmax(distances / -2)
    for _ in range(ROUNDS):
        chances = fits * chances.mean(axis=0)
        chances /= chances.sum(axis=1, keepdims=True)
    Z[~known] = (likeliest * chances[np.nonzero(~known)[0]]).sum(axis=1)
    residuals, mix = Z - chances @ spread.means, chances.mean(axis=0)
    mean = np.sqrt(np.minimum(WILDEST * usual / least, 1)) @ residuals / len(X)
    white = whitened_loadings(spread)
    offset = (mean @ mean - np.square(white @ mean).sum()) / spread.noise
    by_chance = usual.mean() / units + (mix**2 * held_out.usual / held_out.units).sum()
    # Few columns average less of the chance away.
    if further <= FURTHER * error and offset <= (OFFSET + OFFSET / X.shape[1]) * by_chance:
        return np.zeros(0, int)

    # How far each column lies from what the others suggest for it.
    explained, free = residuals @ white.T @ white, 1 - np.square(white).sum(axis=0)
    moves = np.square(residuals - explained).sum(axis=0) / known.sum(axis=0).clip(1) / free
    return np.argsort(-moves, kind="stable")[: (moves >= MOVED * moves.max()).sum()]
