"""The Gaussian that fills the gaps of training rows, completes new rows and judges batches."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from ..predictor.batches import WILDEST, HeldOutDistances
from ..predictor.description import WILD, Scaling, Spread, ZScores
from ..predictor.gaps import conditioned
from .data.features import dimension_order
from .data.rows import Rows
from .data.scaling import scale
from .data.statistics import goes_with_class
from .data.together import row_kinds
from .gaussian import FOLDS, Gaussian, first_axes, folds
from .hiding.rounding import coarse
from .options import Options
from .workers import Workers

COMMON = 0.1  # share of a column's cells that are gaps
MOST_AXES, DRAWS, ENOUGH_HELD_OUT = 40, 12, 300
NOISES = np.array([1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 0.6, 1])
# Gaps in training are filled from ever more axes. Many at once would learn the gaps.
FILLING_AXES, FILLING_ROWS = (3, 8, 24), 2000


class Prepared(NamedTuple):
    scaling: Scaling
    X: np.ndarray  # with the gaps filled that mean nothing
    scaled: np.ndarray
    learnt_gaps: np.ndarray  # by columns: whether gaps go with the classes, or are the rule


def prepare(
    rows: Rows, features: Sequence[tuple[int, ...]], options: Options, workers: Workers
) -> Prepared:
    scaling, scaled = scale(rows.X, features, options.recipe.scales_robustly, workers)
    if not options.guesses("codes"):
        most = np.full(len(scaling.centre), np.inf)
        scaling = replace(scaling, known_from=-most, known_to=most)
    X, gaps = rows.X, np.isnan(rows.X)
    learnt = gaps.any(axis=0)
    if learnt.any():
        patterns, kind = row_kinds(np.packbits(gaps[:, learnt].T, axis=1))
        learnt[learnt] = goes_with_class(gaps[:, learnt][:, patterns], rows.classes)[kind]
        # Where some gaps mean something, other common ones are seldom chance either.
        learnt |= gaps.mean(axis=0) > (COMMON if learnt.any() else 0.5)
    if options.tunes and gaps[:, ~learnt].any() and len(columns := dimension_order(scaled)):
        X, own = X.astype(float), scaling.only(columns)
        X[:, columns] = _filled(X.take(columns, 1), own, (gaps & ~learnt).take(columns, 1))
        scaled = scaling.apply(X)
    return Prepared(scaling, X, scaled, learnt)


def standardise(X: np.ndarray, scaling: Scaling) -> tuple[ZScores, np.ndarray]:
    """Also gives the z-scores of `X`, with zero for a gap."""
    unknown, median, width = scaling.unknown(X), scaling.centre, scaling.width
    low, high = median - WILD * width, median + WILD * width
    Z = (X.clip(low, high) - median) / width
    Z[unknown], known = 0, (~unknown).sum(axis=0).clip(1)
    mean = Z.sum(axis=0) / known
    Z -= mean
    Z[unknown] = 0
    deviation = np.sqrt(np.einsum("rc,rc->c", Z, Z) / known).clip(1e-12)
    Z /= deviation
    return ZScores(median + mean * width, deviation * width, low, high), Z


def _filled(X: np.ndarray, scaling: Scaling, gaps: np.ndarray) -> np.ndarray:
    """With what the rest of its row suggests in each of the `gaps`.

    The classes have no say, or a filled row would carry its own label into the folds.
    """
    (z_scores, Z), unknown = standardise(X, scaling), scaling.unknown(X)
    gapped, origin = np.flatnonzero(gaps.any(axis=1)), np.zeros((1, X.shape[1]))
    for most in FILLING_AXES:
        some = Z[:: 1 + len(Z) // FILLING_ROWS]
        if not (count := min(most, len(some) // 3, X.shape[1] // 2)):
            break
        axes, squares = first_axes(some, count)
        variances = squares / len(some)
        rest = (np.square(some).sum() / len(some) - variances.sum()) / (X.shape[1] - count)
        noise = max(float(rest), NOISES[0])
        loadings = axes * np.sqrt((variances - noise).clip(0))[:, None]
        spread = Spread(origin, np.ones(1), loadings, noise, origin, origin[0] > 0)
        likeliest = conditioned(spread, Z[gapped], unknown[gapped], origin)[1][:, 0]
        Z[gaps] = likeliest[gaps[gapped][unknown[gapped]]]
    return np.where(gaps, z_scores.centre + z_scores.unit * Z, X)


def fit_spread(
    Z: np.ndarray,
    known: np.ndarray,
    classes: np.ndarray,
    units: np.ndarray,
    shares: np.ndarray,
    yes_or_no: np.ndarray,
    stand_ins: np.ndarray | None = None,
) -> tuple[Spread, HeldOutDistances]:
    """The noise is that under which held-out rows are likeliest. `known` is each row's share.

    With `stand_ins` for the rows, the means and axes are theirs, and the variances are rounded.
    """

    def fitted(rows: np.ndarray | slice) -> Gaussian:
        learnt = Z if stand_ins is None else stand_ins
        own = Gaussian.of(learnt[rows], classes[rows], count, most_axes=MOST_AXES, rescales=False)
        if stand_ins is None:
            return own
        axes = own.axes[own.variances > NOISES[0]]  # the others are rounding
        along = (Z[rows] - own.means[classes[rows]]) @ axes.T
        return own._replace(axes=axes, variances=coarse(np.square(along).mean(axis=0)))

    count, costs, found = len(shares), np.zeros(len(NOISES)), []
    for trains, tested in folds(classes, units, ENOUGH_HELD_OUT):
        own, rows = fitted(trains), Z[tested]
        distances = own.distances(rows, own.means, NOISES).clip(1e-9) / known[tested, None, None]
        distances[:, ~np.isin(range(count), classes[trains])] = np.inf
        costs += distances[np.arange(len(rows)), classes[tested]].sum(axis=0)
        costs += len(rows) * np.log1p(own.variances[:, None] / NOISES).sum(axis=0)
        costs += rows.size * np.log(NOISES)
        found.append(distances)
    best = int(costs.argmin()) if found else -1
    means, _, axes, variances = fitted(slice(None))
    loadings, noise = (axes * np.sqrt(variances)[:, None]).astype(np.float32), float(NOISES[best])
    spread = Spread(
        means.astype(np.float32), shares, loadings, noise, draws(loadings, noise), yes_or_no
    )
    sizes = np.bincount(np.unique(units * count + classes) % count, minlength=count)
    return spread, _summarised([each[..., best] for each in found], sizes, Z.shape[1])


def draws(loadings: np.ndarray, noise: float) -> np.ndarray:
    """Half of the deviations from a class's mean; the others are their mirrors.

    Each source of variation takes the same quantiles of the normal curve, in an order of its own.
    """
    random, shape = np.random.RandomState(0), (DRAWS // 2, sum(loadings.shape))
    sizes = norm.ppf(0.5 + (np.arange(DRAWS // 2) + 0.5) / DRAWS)
    normal = sizes[random.rand(*shape).argsort(axis=0)] * np.sign(random.rand(*shape) - 0.5)
    factors, rest = np.split(normal / np.sqrt(np.mean(sizes**2)), [len(loadings)], axis=1)
    return (factors @ loadings + np.sqrt(noise) * rest).astype(np.float32)


def unmeasured(classes: int, columns: int) -> HeldOutDistances:
    """Where no row could be held out. Only a gross difference is then noticed."""
    usual, few = np.full(classes, columns + 1.0), np.ones(classes)
    return HeldOutDistances(usual, np.log(usual), 1.5, few, 4 * few)


def _summarised(found: list[np.ndarray], sizes: np.ndarray, columns: int) -> HeldOutDistances:
    if sum(map(len, found)) < 2 * FOLDS:
        return unmeasured(len(sizes), columns)
    distances = np.concatenate(found)
    nearest, least = distances.argmin(axis=1), distances.min(axis=1)
    tested = np.bincount(nearest, minlength=len(sizes))

    def by_class(values: np.ndarray) -> np.ndarray:
        return (np.bincount(nearest, values, len(sizes)) + 2 * values.mean()) / (tested + 2)

    logs = by_class(np.log(least))
    usual = by_class(np.minimum(least, WILDEST * by_class(least)[nearest]))
    log_spread = max(float((np.log(least) - logs[nearest]).std()), 0.01)
    return HeldOutDistances(usual, logs, log_spread, tested.astype(float), sizes.astype(float))
