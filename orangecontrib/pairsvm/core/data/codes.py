"""Numbers that people write for "not measured", such as -999."""

import numpy as np

SMALLEST_CODE = 99  # -1, 9 and the like are too often true values
_WHOLE = [10.0**digits - 1 for digits in range(2, 13)]
_WITH_DECIMALS = [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99, 99999.9]
_CODES = np.r_[_WHOLE, _WITH_DECIMALS, np.array(_WITH_DECIMALS, np.float32)]


def all_nines(values: np.ndarray) -> np.ndarray:
    """Which values look like codes. Only those that lie far from their column's others are."""
    return np.isin(np.abs(values), _CODES)
