from functools import cache

import numpy as np

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panels.curve import PanelCurve, PanelLearner
from tests.helpers.data import table
from tests.helpers.tables import QUICK

ASSAYS = ["finds a", "finds b", "twin of b", "noise"]


def quick(**keywords):
    return PerPairSFSLearner(n_jobs=1, **QUICK | {"selection": "none"} | keywords)


def assays(seed=0, names=ASSAYS, classes="abcd"):
    """One assay sets a apart, and two near twins b. Nothing tells c from d."""
    y, X = np.arange(120) % 4, np.random.default_rng(seed).normal(size=(120, 4))
    X[:, 0] += 8 * (y == 0)
    X[:, 1] += 6 * (y == 1)
    X[:, 2] = X[:, 1] + 0.3 * X[:, 2]
    return table(X, y, list(names), list(classes))


@cache
def curve_of_assays(prices=None):
    """Shared between tests: do not change it."""
    costs = prices and dict(zip(ASSAYS, prices, strict=True))
    curve = PanelCurve(PanelLearner(quick(), costs=costs), assays())
    return curve, curve.panels()
