"""The kernels: one table that describes them, and their arithmetic."""

from typing import NamedTuple

import numpy as np

from .jit import compiled
from .lanes import Lanes, absolute, fill, floor, larger, sign, two_to_the

RBF, LAPLACIAN, LINEAR = range(3)
LN_2 = float(np.log(2))


class Kernel(NamedTuple):
    kind: int  # its case in `term`, `finish` and `gradient_term`
    power: int  # to which `term` raises a column's scale
    costs: tuple[float, ...]  # what tuning tries, rising
    gammas: int  # how many tuning tries: the middle one, and others a factor of three apart
    middling: tuple[float, float]  # C and gamma for weighting and search


KERNELS = {
    "rbf": Kernel(RBF, 2, (1.0, 10.0, 100.0), 3, (10.0, 0.5)),
    "laplacian": Kernel(LAPLACIAN, 1, (1.0, 10.0, 100.0), 3, (10.0, 0.5)),
    # At C = 100 a linear SVM takes very long and gains nothing.
    "linear": Kernel(LINEAR, 2, (0.1, 1.0, 10.0), 0, (1.0, 1.0)),
}
AUTOMATIC_KERNELS = ("rbf", "laplacian")  # the last one learns the weights


@compiled
def term(kind: int, first: Lanes, second: Lanes) -> Lanes:
    """What one dimension adds to a distance, or to a dot product."""
    if kind == RBF:
        return (first - second) * (first - second)
    if kind == LAPLACIAN:
        return absolute(first - second)
    return first * second


@compiled
def finish(kind: int, gamma: float, summed: Lanes) -> Lanes:
    """The kernel, from the sum of its terms."""
    return summed if kind == LINEAR else _exp2(fill(-gamma / LN_2) * summed)


@compiled
def gradient_term(kind: int, at: Lanes, vector: Lanes) -> Lanes:
    """The gradient of `term` along its dimension, up to a factor that all dimensions share."""
    if kind == RBF:
        return at - vector
    if kind == LAPLACIAN:
        return sign(at - vector)
    return vector


@compiled
def _exp2(power: Lanes) -> Lanes:
    """2**power for power <= 0, as a polynomial."""
    power = larger(power, fill(-60.0))  # stays clear of slow denormal numbers
    whole = floor(power + fill(0.5))
    rest = power - whole
    series = fill(1.5403530e-4) * rest + fill(1.3400432e-3)
    series = series * rest + fill(9.6181291e-3)
    series = series * rest + fill(5.5503272e-2)
    series = series * rest + fill(2.4022651e-1)
    series = series * rest + fill(6.9314720e-1)
    return (series * rest + fill(1.0)) * two_to_the(whole)
