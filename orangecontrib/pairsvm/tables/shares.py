"""Shares of the classes, and costs of missing them, as a user gives them: by name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real

import numpy as np

from ..core.ensemble import Ensemble
from .phrases import quoted

LEAST = 1e-9  # stands for 0, so that a model can be adjusted again


def with_shares(
    ensemble: Ensemble,
    names: Sequence[str],
    current: np.ndarray,
    shares: Mapping[str, float] | None,
    costs: Mapping[str, float] | None,
) -> Ensemble:
    """Whatever is not given stays as it is."""
    factors = shares_by_class(shares, names, current) / ensemble.class_shares
    own = _by_class(costs, names, "cost")
    own = _above_zero(np.where(np.isnan(own), ensemble.predictor.costs, own), "cost")
    return replace(
        ensemble, predictor=replace(ensemble.predictor, share_factors=factors, costs=own)
    )


def shares_by_class(
    given: Mapping[str, float] | None, names: Sequence[str], current: np.ndarray
) -> np.ndarray:
    """Those of all classes may be in any unit. Classes that are left out divide the rest of 1."""
    shares = _by_class(given, names, "share")
    if (rest := np.isnan(shares)).any():
        if (left := 1 - np.nansum(shares)) < -LEAST:
            raise ValueError(
                "The shares add up to more than 1, which leaves none for the other classes.\n"
                "Give a share for every class, or write 2% as 0.02."
            )
        shares[rest] = max(left, 0) * current[rest] / current[rest].sum()
    shares = _above_zero(shares, "share")
    return shares / shares.sum()


def _by_class(given: Mapping[str, float] | None, names: Sequence[str], what: str) -> np.ndarray:
    given = given or {}
    if strangers := [str(name) for name in given if name not in names]:
        raise ValueError(
            f"A {what} is given for {quoted(strangers)}, but the classes are {quoted(names, 100)}."
        )
    for name, value in given.items():
        if not (isinstance(value, Real) and 0 <= float(value) <= 1 / LEAST**2):
            raise ValueError(f"The {what} of '{name}' is {value!r}.\nGive a number from 0.")
    return np.array([given.get(name, np.nan) for name in names], float)


def _above_zero(values: np.ndarray, what: str) -> np.ndarray:
    if not values.any():
        raise ValueError(f"Every {what} is 0.\nGive at least one class a {what} above 0.")
    return values.clip(LEAST * values.max())
