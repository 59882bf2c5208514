"""Find each column's scale, from the training rows."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from ...predictor.description import Scaling, all_nines
from ..workers import Workers
from .statistics import column_quantiles

RUN_VALUES = 10**5
SMALLEST_CODE = 99
ROUNDING = 1e-14  # of a column's largest value; smaller differences are none
OVERREACH = 0.5  # of the squashed training range: a code further out than this is no measurement
NINES_PLACE = 4  # standard deviations out, for far nines that training kept as a value


def scale(
    X: np.ndarray, features: Sequence[tuple[int, ...]], robust: bool, workers: Workers
) -> tuple[Scaling, np.ndarray]:
    """A scaling and its result, in runs of columns, so that threads share it and can stop."""
    alone = np.zeros(X.shape[1], bool)
    alone[[columns[0] for columns in features if len(columns) == 1]] = True

    def scale_run(columns: np.ndarray) -> tuple[Scaling, np.ndarray]:
        part = X.take(columns, axis=1)
        scaling = robust_scaling(part, alone[columns]) if robust else plain_scaling(part)
        return scaling, scaling.apply(part)

    # Numpy sums a lone column in another order, which would set it apart from its equals.
    runs = np.array_split(range(X.shape[1]), max(min(X.size // RUN_VALUES, X.shape[1] // 2), 1))
    scalings, scaled = zip(*workers.map(scale_run, runs), strict=True)
    parts = map(np.concatenate, zip(*map(astuple, scalings), strict=True))
    return Scaling(*parts), np.hstack(scaled)


def plain_scaling(X: np.ndarray) -> Scaling:
    """Z-scores."""
    size = np.fmax.reduce(np.abs(X), axis=0, initial=0).astype(float)
    size[size == 0] = 1
    unit = X / size  # squares of very large or very small values would not fit a float
    varies = np.fmax.reduce(unit, axis=0) - np.fmin.reduce(unit, axis=0) > ROUNDING
    mean, spread = _moments(unit)
    centre, width = mean * size * varies, np.where(varies, spread * size, np.inf)
    zeros, ones, most = (np.full(len(centre), value) for value in (0.0, 1.0, np.inf))
    return Scaling(centre, width, zeros > 0, zeros, ones, -most, most, -most, most)


def robust_scaling(X: np.ndarray, alone: np.ndarray) -> Scaling:
    """Z-scores of squashed values, so that a wild value cannot flatten its column.

    `alone` masks the columns that are a feature by themselves.
    """
    codes = far_codes(X)
    scaling = _squashing(np.where(codes, np.nan, X), alone)
    lowest, highest = X.min(0, where=codes, initial=np.inf), X.max(0, where=codes, initial=-np.inf)
    # Far nines do not set the scale: 999 for "never" would flatten the days beside it.
    low, high = scaling.apply(np.array([scaling.clip_from, scaling.clip_to]))
    indices = np.array([np.minimum(low - 1, -NINES_PLACE), np.maximum(high + 1, NINES_PLACE)])
    with np.errstate(over="ignore", invalid="ignore"):
        low, high = scaling.centre + scaling.width * np.sinh(
            scaling.mean + scaling.spread * indices
        )
    return replace(
        scaling,
        clip_from=np.minimum(scaling.clip_from, np.fmax(low, lowest)),
        clip_to=np.maximum(scaling.clip_to, np.fmin(high, highest)),
        known_from=np.minimum(scaling.known_from, lowest - 1),
        known_to=np.maximum(scaling.known_to, highest + 1),
    )


def far_codes(X: np.ndarray) -> np.ndarray:
    """The values that would be unknown to a model which had seen only the others."""
    codes = np.zeros(X.shape, bool)
    suspects = all_nines(np.fmin.reduce(X, axis=0)) | all_nines(np.fmax.reduce(X, axis=0))
    if suspects.any():
        part = X[:, suspects]
        nines = all_nines(part)
        others = _squashing(np.where(nines, np.nan, part), np.ones(part.shape[1], bool))
        codes[:, suspects] = nines & others.unknown(part)
    return codes


def _squashing(X: np.ndarray, alone: np.ndarray) -> Scaling:
    plain = plain_scaling(X)
    varies = np.isfinite(plain.width)
    least, low, centre, high, most = np.nan_to_num(column_quantiles(X, (0, 0.1, 0.5, 0.9, 1)))
    size = np.maximum(np.abs(low), np.abs(high))
    width = np.where(varies & (high - low > ROUNDING * size), high - low, plain.width)
    mean, spread = _moments(np.arcsinh((X - centre) / width))
    ends = np.arcsinh((np.array([least, most]) - centre) / width)
    # Few rows show little of a column's range.
    known = np.isfinite(X).sum(axis=0).clip(1)
    margin = OVERREACH * (1 + 10 / known) * (ends[1] - ends[0])
    with np.errstate(over="ignore", invalid="ignore"):
        known_from, known_to = centre + width * np.sinh(ends + np.array([-margin, margin]))
    # However wide a range of amounts is, a negative code is not among them.
    known_from = np.where(least >= 0, known_from.clip(1 - SMALLEST_CODE), known_from)

    # Z-scores would blow up a rare category. Two rows that differ in one are 2 apart instead,
    # as those of an even two-valued column are.
    two_valued = varies & ((least == X) | (most == X) | np.isnan(X)).all(axis=0)
    spread = np.where(two_valued, (ends[1] - ends[0]) / np.where(alone, 2, np.sqrt(2)), spread)
    return replace(
        plain,
        centre=centre,
        width=width,
        squashed=varies,
        mean=mean,
        spread=np.where(spread > 0, spread, 1),
        clip_from=least,
        clip_to=most,
        known_from=np.where(varies, known_from, -np.inf),
        known_to=np.where(varies, known_to, np.inf),
    )


def _moments(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation over its known values; zero with none."""
    known = ~np.isnan(X)
    count = known.sum(axis=0).clip(1)
    mean = X.sum(axis=0, where=known) / count
    return mean, np.sqrt(np.square(X - mean).sum(axis=0, where=known) / count)
