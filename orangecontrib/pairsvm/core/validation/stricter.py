"""When a stricter test has scored clearly lower than the usual one."""

from dataclasses import replace

import numpy as np

from .figures import Validation
from .intervals import effective_units


def lower_figure(test: Validation, usual: Validation) -> str | None:
    """The name of a figure whose two intervals do not overlap, accuracy first.

    Both count the usual test's number of units here. Of four batches, no figure would be clear.
    """
    if not (test.tested_rows and usual.tested_rows):
        return None
    units = round(effective_units(usual.weights, usual.units))
    alike = replace(test, units=np.argsort(test.actual).argsort() * units // test.tested_rows)
    names = "accuracy", "balanced_accuracy"
    return next((n for n in names if getattr(alike, n).high < getattr(usual, n).low), None)


def is_clearly_lower(test: Validation, usual: Validation) -> bool:
    return lower_figure(test, usual) is not None
