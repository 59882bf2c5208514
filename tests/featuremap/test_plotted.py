"""The border in a pair's plot, against planted ones."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable

from orangecontrib.pairsvm.featuremap.plotted import GRID, Scatter, ScatterAxis, decisions_of

MIDDLES = (np.arange(GRID) + 0.5) / GRID


def number(high):
    return ScatterAxis(ContinuousVariable("x"), 0, high, False, None)


def test_a_planted_disc_is_found_in_any_units():
    def distance(x, y):
        return np.hypot(x - 0.6, y - 0.4)

    points = np.random.default_rng(0).random((600, 2))
    sides = (distance(*points.T) < 0.25) * 1
    found = decisions_of(
        Scatter([0, 1], [number(1e4), number(0.01)], points * [1e4, 0.01], sides, 0)
    )
    from_centre = distance(MIDDLES[:, None], MIDDLES)
    assert (found[from_centre < 0.2] > 0).all()
    assert (found[from_centre > 0.33] < 0).all()


def test_categories_have_no_order_and_keep_their_jittered_rows():
    random = np.random.default_rng(0)
    points = np.column_stack([random.integers(10, size=300), random.random(300)])
    axis = ScatterAxis(DiscreteVariable("c", tuple("abcdefghij")), -0.5, 9.5, True, np.arange(10))
    found = decisions_of(Scatter([0, 1], [axis, number(1)], points, points[:, 0] % 2, 0))
    assert ((found.T > 0) == (10 * MIDDLES).astype(int) % 2).all()


def test_one_side_alone_has_no_border():
    assert decisions_of(Scatter([0, 1], [number(1)] * 2, np.eye(2), np.zeros(2), 0)) is None
