"""Sequential forward selection, plain or floating (Pudil, Novovicova and Kittler, 1994)."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

import numpy as np

Subset = tuple[int, ...]

LEAST_GAIN = 0.005


class Stop(NamedTuple):
    """A subset on the search's path."""

    subset: Subset  # the fixed features, then the picks in their order
    loss: float
    unit_losses: np.ndarray  # each independent observation's part of `loss`


class Path(NamedTuple):
    stops: list[Stop]  # the first has the fixed features alone
    chosen: int

    @property
    def subset(self) -> Subset:
        return self.stops[self.chosen].subset


# A search yields subsets of one size, and is sent the best of them: the first of equals.
Searching = Generator[Sequence[Subset], Stop, Path]
Question = tuple[int, Sequence[Subset]]  # who asks, and about which subsets
BestOfEach = Callable[[Sequence[Question]], list[Stop]]


def forward_search(
    candidates: Sequence[int],
    fixed: Subset,
    patience: int | None,
    max_features: int | None,
    floating: bool,
    measurably: bool,
) -> Searching:
    """Any gain counts, as published, unless it must be one that shows `measurably`."""
    stops, chosen = [(yield [fixed])], 0
    best_by_size = {len(fixed): stops[0].loss}
    steps_without_gain = 0
    while steps_without_gain != patience and len(stops[-1].subset) != max_features:
        subset, chosen_before = stops[-1].subset, chosen
        larger = [(*subset, feature) for feature in candidates if feature not in subset]
        if not larger or (measurably and stops[chosen].loss <= LEAST_GAIN):
            break
        stop = yield larger
        while True:
            improves = _improves(stop, stops[chosen], measurably)
            new = [f for f in stop.subset if f not in stops[chosen].subset]
            if improves and measurably and len(new) > 1:  # then each of them must be needed
                improves = _improves(stop, (yield _without_each(stop.subset, new)), measurably)
            chosen = len(stops) if improves else chosen
            stops.append(stop)
            size = len(stop.subset)
            best_by_size[size] = min(stop.loss, best_by_size.get(size, np.inf))
            if not floating or size - len(fixed) < 3:
                break
            stop = yield _without_each(stop.subset, stop.subset[len(fixed) :])
            # Each removal sets a new record for its size. Those run out, so the search ends.
            if stop.loss >= best_by_size[size - 1]:
                break
        steps_without_gain = 0 if chosen != chosen_before else steps_without_gain + 1
    return Path(stops, chosen)


def side_by_side(searches: Sequence[Searching], best_of_each: BestOfEach) -> list[Path]:
    """Run searches step by step together, so that one call scores a step of them all."""
    asked, paths = {who: next(search) for who, search in enumerate(searches)}, {}
    while questions := list(asked.items()):
        for (who, _), stop in zip(questions, best_of_each(questions), strict=True):
            try:
                asked[who] = searches[who].send(stop)
            except StopIteration as end:
                paths[who] = end.value
                del asked[who]
    return [paths[who] for who in range(len(searches))]


def _without_each(subset: Subset, removable: Sequence[int]) -> list[Subset]:
    return [tuple(f for f in subset if f != out) for out in sorted(removable, reverse=True)]


def _improves(stop: Stop, best: Stop, measurably: bool) -> bool:
    if len(stop.subset) <= len(best.subset) or not measurably:
        first = not best.subset and not measurably  # the published search always picks something
        return first or (stop.loss, len(stop.subset)) < (best.loss, len(best.subset))
    return best.loss - stop.loss > LEAST_GAIN and clearly_lower(stop, best)


def clearly_lower(stop: Stop, other: Stop, standard_errors: float = 1) -> bool:
    """By so many standard errors of the differences."""
    differences = other.unit_losses - stop.unit_losses
    squares = float(np.einsum("i,i", differences, differences))
    return bool(
        is_clear(other.loss - stop.loss, squares, max(len(differences), 1), standard_errors)
    )


def is_clear(lead: Any, squares: Any, count: Any, standard_errors: float) -> Any:
    """Whether paired differences, given by their sum and their squares' sum, show a lead."""
    return (lead > 1e-9) & (lead**2 > standard_errors**2 * (squares - lead**2 / count))


def longest_as_good(path: Path) -> Subset:
    """The largest subset on the path that holds the chosen one and is not clearly worse."""
    best = path.stops[path.chosen]
    close = [
        stop
        for stop in path.stops
        if set(stop.subset) >= set(best.subset) and not clearly_lower(best, stop)
    ]
    return max(close, key=lambda stop: (len(stop.subset), -stop.loss)).subset
