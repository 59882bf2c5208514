"""Columns of a new table that lie off their training values as a whole, as in other units."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from ...tables.phrases import listed
from .readings import Gauge

# The new rows may all be of one class. A tenth of its training rows lie past each end of its usual
# range, and of new rows rather more, as that range is an estimate.
USUAL_SHARE_BEYOND = 0.2
FALSE_ALARMS = 0.001  # for a whole table
LEAST_FACTOR = 2  # pounds for kilograms are about the smallest slip


class Shift(NamedTuple):
    name: str
    median: str  # in the new table
    usual: str  # the span of the classes' medians in training


def shift_of(gauge: Gauge, values: np.ndarray, columns: int) -> Shift | None:
    """`values` are a column's known ones, and `columns` counts all that are checked."""
    if gauge.numbers is None or gauge.variable.is_time or not len(values):
        return None
    quantiles, (lowest, highest) = gauge.numbers
    quantiles = quantiles[np.isfinite(quantiles).all(axis=1)]
    if not len(quantiles):
        return None
    beyond = max((values < quantiles.min()).sum(), (values > quantiles.max()).sum())
    if binom.sf(beyond - 1, len(values), USUAL_SHARE_BEYOND) > FALSE_ALARMS / columns:
        return None
    median, low, high = float(np.median(values)), quantiles[:, 2].min(), quantiles[:, 2].max()
    is_multiple = low > 0 and not low / LEAST_FACTOR < median < high * LEAST_FACTOR
    if not is_multiple and lowest <= median <= highest:
        return None
    usual = " to ".join(dict.fromkeys(map(gauge.text, (low, high))))
    return Shift(gauge.variable.name, gauge.text(median), usual)


def shift_warning(shifts: list[Shift]) -> str:
    if not shifts:
        return ""
    first, names = shifts[0], listed([f"'{shift.name}'" for shift in shifts])
    subject = f"'{first.name}'" if shifts[1:] else "it"
    return (
        f"{names} may be in other units: {subject} is typically {first.median} here, "
        f"and was {first.usual} in training.\n"
        "If so, any answer may be wrong: convert the values, for example in Formula. "
        "If not, these rows are of another kind than most training rows."
    )
