"""Sequential forward selection, plain or floating (Pudil, Novovicova and Kittler, 1994)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

Subset = tuple[int, ...]


class Scored(Protocol):
    @property
    def loss(self) -> float: ...

    @property
    def row_losses(self) -> np.ndarray: ...


class Stop(NamedTuple):
    """A subset on the search's path."""

    subset: Subset  # the fixed features, then the picks in their order
    loss: float
    row_losses: np.ndarray


# Finds the best of several subsets: its position among them (the first of equals) and its score.
Judge = Callable[[Sequence[Subset]], tuple[int, Scored]]


def forward_search(
    judge: Judge,
    candidates: Sequence[int],
    fixed: Subset,
    patience: int | None,
    max_features: int | None,
    floating: bool,
) -> list[Stop]:
    """The whole path. It starts with the fixed features alone."""

    def best_of(subsets: Sequence[Subset]) -> Stop:
        position, scored = judge(subsets)
        return Stop(subsets[position], scored.loss, scored.row_losses)

    path = [best_of([fixed])]
    best_by_size = {len(fixed): path[0].loss} if fixed else {}
    steps_without_gain = 0
    while steps_without_gain != patience and len(path[-1].subset) != max_features:
        subset = path[-1].subset
        larger = [(*subset, feature) for feature in candidates if feature not in subset]
        if not larger:
            break
        best_before = min(best_by_size.values(), default=np.inf)
        stop = best_of(larger)
        while True:
            path.append(stop)
            size = len(stop.subset)
            best_by_size[size] = min(stop.loss, best_by_size.get(size, np.inf))
            if not floating or size - len(fixed) < 3:
                break
            removable = sorted(set(stop.subset) - set(fixed), reverse=True)
            stop = best_of([tuple(f for f in stop.subset if f != out) for out in removable])
            # Each removal sets a new record for its size. Those run out, so the search ends.
            if stop.loss >= best_by_size[size - 1]:
                break
        gained = min(best_by_size.values()) < best_before
        steps_without_gain = 0 if gained else steps_without_gain + 1
    return path


def choose_stop(path: Sequence[Stop], subset_size: str) -> int:
    """Where on the path to stop.

    "compact" is the smallest subset with the best score; "safe", the largest one that is not
    clearly worse than that.
    """
    places = [place for place, stop in enumerate(path) if stop.subset] or [0]
    best = min(places, key=lambda place: (path[place].loss, len(path[place].subset)))
    if subset_size == "compact":
        return best
    close = [place for place in places if not beats(path[best], path[place], standard_errors=1)]
    return max(close, key=lambda place: (len(path[place].subset), -path[place].loss))


def beats(one: Scored, other: Scored, standard_errors: float) -> bool:
    """Whether `one` leads by more than so many standard errors of the per-row differences."""
    differences = other.row_losses - one.row_losses
    error = differences.std() * np.sqrt(len(differences))
    return bool(other.loss - one.loss > standard_errors * error)
