"""Guess how a fit's time is spread over its stages, so that progress tells the time left."""

from typing import NamedTuple

import numpy as np

from ..selection.study import Study


class Ends(NamedTuple):
    """The share of the time that has passed after each stage but the last."""

    weighing: float
    tuning: float
    choosing: float


def stage_ends(study: Study) -> Ends:
    """The costs are measured ones, in units of the default search."""
    options, axes, sizes = study.options, len(study.features.table), study.samples.sizes
    tunes, selects = options.recipe.tunes, options.selection != "none"
    unsampled = np.square(study.all_rows, dtype=float).sum() / np.square(sizes, dtype=float).sum()
    costs = [
        (0.15 + axes / 300) * (tunes and selects),
        (0.3 + axes / 4000) * tunes,
        (1 if tunes else axes / 10) * selects + 0.02,
        0.07 + 0.013 * unsampled * (1 + axes / 100),
    ]
    return Ends(*(np.cumsum(costs[:-1]) / sum(costs)).tolist())
