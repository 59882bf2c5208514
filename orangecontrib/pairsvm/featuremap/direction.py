"""Which way two sides differ in one feature: from the rows or, with none, from the model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.ensemble import FEWEST_ROWS_TO_VALIDATE, QUANTILES
from ..core.validation.figures import Sides
from ..model import PerPairSFSModel
from ..tables.columns import by_category, in_units_of
from .labelled import BLANK, LabelledRows

# Of the chance that a row of one side is the higher, less the chance that it is the lower.
LEAST_LEAN = 0.2
LEAST_SHARE_APART = 0.1  # for a category to be called more common on one side
SEPARATES = 0.85  # share of each side that a threshold must leave on its own side
NEARLY_ALWAYS = 0.9


class SideValues(NamedTuple):
    """One side's values, in the user's units."""

    quantiles: np.ndarray
    mean: float
    exact: bool = True  # or pieced together from several classes' quantiles

    @property
    def median(self) -> float:
        return self.quantiles[QUANTILES.index(0.5)]

    @property
    def range(self) -> tuple[float, float]:
        return self.quantiles[0], self.quantiles[-1]


class Cut(NamedTuple):
    value: float
    # For the rows above and below it, those of the expected side and all; None if there are none.
    above: tuple[int, int] | None = None
    below: tuple[int, int] | None = None


class NumberContrast(NamedTuple):
    spreads: tuple[SideValues, SideValues]
    statistic: str  # "median", or "mean" where the medians hide the difference or are not known
    centres: tuple[float, float]
    higher: int | None  # the side; None if neither clearly is
    cut: Cut | None


class CategoryContrast(NamedTuple):
    values: Sequence[str]
    shares: np.ndarray  # sides by values
    typical: tuple[int, int] | None  # for each side, the value that it has most in excess


Contrast = NumberContrast | CategoryContrast


def contrast_of(
    model: PerPairSFSModel, rows: LabelledRows | None, sides: Sides, feature: int
) -> Contrast | None:
    values = [] if rows is None else [rows.known_values(feature, side) for side in sides]
    if rows is None or not all(map(len, values)):
        return _from_profiles(model, sides, feature)
    if (variable := rows.variable(feature)).is_discrete:
        counts = [np.bincount(each.astype(int), minlength=len(variable.values)) for each in values]
        return _categories(variable.values, np.array([each / each.sum() for each in counts]))
    first, second = (SideValues(np.quantile(each, QUANTILES), each.mean()) for each in values)
    numbers = _numbers(first, second)
    if numbers.higher is None:
        return numbers
    return numbers._replace(cut=_best_cut(values[numbers.higher], values[1 - numbers.higher]))


def _categories(values: Sequence[str], shares: np.ndarray) -> CategoryContrast:
    excess = shares[0] - shares[1]
    differ = round(abs(excess).max(), 9) >= LEAST_SHARE_APART
    most, least = int(excess.round(9).argmax()), int(excess.round(9).argmin())
    return CategoryContrast(values, shares, (most, least) if differ else None)


def _numbers(first: SideValues, second: SideValues) -> NumberContrast:
    shift = abs(np.mean(first.quantiles - second.quantiles))
    by_median = first.exact and second.exact and abs(first.median - second.median) > shift / 4
    centres = (first.median, second.median) if by_median else (first.mean, second.mean)
    lean = np.sign(_points(first.quantiles)[:, None] - _points(second.quantiles)).mean()
    clear = lean * np.sign(centres[0] - centres[1]) >= LEAST_LEAN
    higher = int(lean < 0) if clear else None
    return NumberContrast((first, second), "median" if by_median else "mean", centres, higher, None)


def _points(quantiles: np.ndarray) -> np.ndarray:
    """Evenly ranked values, which the rows and the model's quantiles give alike."""
    return np.interp(np.linspace(QUANTILES[0], QUANTILES[-1], 33), QUANTILES, quantiles)


def _best_cut(high: np.ndarray, low: np.ndarray) -> Cut | None:
    """The threshold with the best balanced accuracy, if it really separates the sides."""
    if min(len(high), len(low)) < FEWEST_ROWS_TO_VALIDATE:
        return None
    values = np.unique(np.concatenate([high, low]))
    high_below, low_below = (np.searchsorted(np.sort(s), values[:-1], "right") for s in (high, low))
    high_above, low_above = len(high) - high_below, len(low) - low_below
    recalls = np.array([high_above / len(high), low_below / len(low)])
    best = np.lexsort([np.diff(values), recalls.sum(axis=0).round(9)])[-1]
    if recalls[:, best].min() < SEPARATES:
        return None

    def nearly_all(expected: np.ndarray, others: np.ndarray) -> tuple[int, int] | None:
        count = int(expected[best] + others[best])
        return (int(expected[best]), count) if expected[best] >= NEARLY_ALWAYS * count else None

    value = roundest_between(values[best], values[best + 1])
    return Cut(value, nearly_all(high_above, low_above), nearly_all(low_below, high_below))


def roundest_between(low: float, high: float) -> float:
    """The number with the fewest digits in the middle half of a gap."""
    middle = low / 2 + high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next(each for each in rounded if abs(each - middle) <= (high - low) / 4)


def _from_profiles(model: PerPairSFSModel, sides: Sides, feature: int) -> Contrast | None:
    ensemble, variable = model.ensemble, model.features[feature]
    columns = list(ensemble.features[feature])
    made = [model.all_columns.attributes[column] for column in columns]
    weights = [ensemble.class_shares[list(side)] for side in sides]
    means = np.array(
        [
            np.average(ensemble.profiles.means[np.ix_(side, columns)], axis=0, weights=shares)
            for side, shares in zip(sides, weights, strict=True)
        ]
    )
    if variable.is_continuous:
        means = in_units_of(variable, made[0], means)
    if not np.isfinite(means).all():  # also after more than a change of units, such as binning
        return None
    if variable.is_discrete:
        encoded = by_category(variable, made)[: max(len(variable.values), 2)]  # a tick, or nothing
        return _unmix((*variable.values, BLANK), encoded, means)
    quantiles = in_units_of(variable, made[0], ensemble.profiles.quantiles[:, :, columns[0]])
    first, second = (
        _pooled(quantiles[list(side)], shares, float(mean))
        for side, shares, mean in zip(sides, weights, means[:, 0], strict=True)
    )
    numbers = _numbers(first, second)
    if numbers.higher is None or not (first.exact and second.exact):
        return numbers
    gap = numbers.spreads[1 - numbers.higher].range[1], numbers.spreads[numbers.higher].range[0]
    return numbers._replace(cut=Cut(roundest_between(*gap))) if gap[0] < gap[1] else numbers


def _pooled(quantiles: np.ndarray, shares: np.ndarray, mean: float) -> SideValues:
    if len(quantiles) == 1:
        return SideValues(quantiles[0], mean)
    copies = np.ceil(20 * shares / shares.max()).astype(int)
    points = np.repeat([_points(each) for each in quantiles], copies, axis=0)
    return SideValues(np.quantile(points, QUANTILES), mean, exact=False)


def _unmix(
    values: Sequence[str], encoded: np.ndarray, means: np.ndarray
) -> CategoryContrast | None:
    """The shares of a category's values that give its columns these means."""
    seen = np.isfinite(encoded).all(axis=1)
    mixture = np.vstack([encoded[seen].T, np.ones(seen.sum())])
    solved, _, rank, _ = np.linalg.lstsq(mixture, np.vstack([means.T, [1, 1]]), rcond=None)
    if rank < seen.sum():
        return None
    shares = np.zeros((2, len(encoded)))
    shares[:, seen] = solved.T.round(12).clip(0, 1)
    return _categories(values, shares)
