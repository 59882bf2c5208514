"""Sequential forward selection, plain or floating (Pudil, Novovicova and Kittler, 1994)."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..options import Recipe

Subset = tuple[int, ...]
Question = tuple[int, Sequence[Subset]]  # who asks, and about which subsets
NOTHING = np.zeros(0)
CLOSE = 0.013  # in AUC: a longer list that gains less is not worth its features


class Candidate(NamedTuple):
    """A subset, with its held-out loss."""

    subset: Subset  # the fixed features, then the picks in their order
    loss: float
    unit_losses: np.ndarray  # each independent observation's part of `loss`
    decisions: np.ndarray = NOTHING  # held out, by rows
    auc: float = np.nan  # of those, where it was asked for


class Path(NamedTuple):
    visited: list[Candidate]  # the first has the fixed features alone
    chosen: int

    @property
    def subset(self) -> Subset:
        return self.visited[self.chosen].subset


# A search yields subsets of one size, and is sent the best of them: the first of equals.
Searching = Generator[Sequence[Subset], Candidate, Path]


Scoring = Callable[[Sequence[Question]], list[Candidate]]  # it answers each with the best


def forward_search(
    candidates: Sequence[int],
    fixed: Subset,
    patience: int | None,
    max_features: int | None,
    floating: bool,
    recipe: Recipe,
) -> Searching:
    visited, chosen = [(yield [fixed])], 0
    best_by_size = {len(fixed): visited[0].loss}
    steps_without_gain = 0
    while steps_without_gain != patience and len(visited[-1].subset) != max_features:
        subset, chosen_before = visited[-1].subset, chosen
        larger = [(*subset, feature) for feature in candidates if feature not in subset]
        if not larger or visited[chosen].loss <= recipe.least_gain:
            break
        current = yield larger
        while True:
            improves = _improves(current, visited[chosen], recipe)
            new = [f for f in current.subset if f not in visited[chosen].subset]
            if improves and recipe.gain_standard_errors and len(new) > 1:  # each must be needed
                improves = _improves(current, (yield _without_each(current.subset, new)), recipe)
            chosen = len(visited) if improves else chosen
            visited.append(current)
            size = len(current.subset)
            best_by_size[size] = min(current.loss, best_by_size.get(size, np.inf))
            if not floating or size - len(fixed) < 3:
                break
            current = yield _without_each(current.subset, current.subset[len(fixed) :])
            # Each removal sets a new record for its size. Those run out, so the search ends.
            if current.loss >= best_by_size[size - 1]:
                break
        steps_without_gain = 0 if chosen != chosen_before else steps_without_gain + 1
    return Path(visited, chosen)


def towards(
    goal: float,
    search: Searching,
    candidates: Sequence[int],
    most: int,
    predicts: bool,
    auc: Callable[[Candidate], float],
) -> Searching:
    """Go on from where `search` ends, until the list's AUC is close to the `goal`.

    Features that each help a little are too weak to be picked alone. Unless the pair `predicts`
    from its list, it loses the last picks that only make it surer, and rank no better.
    """
    found, chosen = yield from search
    visited = [each._replace(auc=auc(each)) for each in found]
    if chosen and not predicts:
        chosen = enough(visited[: chosen + 1], visited[chosen].auc + 0.8 * CLOSE, 1)
    while max(each.auc for each in visited[chosen:]) < goal - CLOSE:
        subset = visited[-1].subset
        larger = [(*subset, feature) for feature in candidates if feature not in subset]
        if not larger or len(subset) >= most:
            break
        current = yield larger
        visited.append(current._replace(auc=auc(current)))
    return Path(visited, enough(visited, goal, chosen))


def enough(visited: Sequence[Candidate], goal: float, start: int) -> int:
    """The first list from `start` that is close to the goal or, if none is, to the best one."""
    best = max(each.auc for each in visited[start:])
    least = goal - CLOSE if best >= goal - CLOSE else best - CLOSE / 2
    return next(k for k in range(start, len(visited)) if visited[k].auc >= least)


def side_by_side(searches: Sequence[Searching], score: Scoring) -> list[Path]:
    """Run searches step by step together, so that one call scores a step of them all."""
    asked, paths = {who: next(search) for who, search in enumerate(searches)}, {}
    while questions := list(asked.items()):
        for (who, _), best in zip(questions, score(questions), strict=True):
            try:
                asked[who] = searches[who].send(best)
            except StopIteration as end:
                paths[who] = end.value
                del asked[who]
    return [paths[who] for who in range(len(searches))]


def _without_each(subset: Subset, removable: Sequence[int]) -> list[Subset]:
    return [tuple(f for f in subset if f != out) for out in sorted(removable, reverse=True)]


def _improves(current: Candidate, best: Candidate, recipe: Recipe) -> bool:
    if recipe.always_picks and not best.subset:
        return True
    if len(current.subset) <= len(best.subset) or not recipe.gain_standard_errors:
        return (current.loss, len(current.subset)) < (best.loss, len(best.subset))
    gains = best.loss - current.loss > recipe.least_gain
    return gains and clearly_lower(current, best, recipe.gain_standard_errors)


def clearly_lower(current: Candidate, other: Candidate, standard_errors: float = 1) -> bool:
    """By so many standard errors of the differences."""
    differences = other.unit_losses - current.unit_losses
    squares = float(np.einsum("i,i", differences, differences))
    return bool(
        is_clear(other.loss - current.loss, squares, max(len(differences), 1), standard_errors)
    )


def is_clear(lead: Any, squares: Any, count: Any, standard_errors: float) -> Any:
    """Whether paired differences, given by their sum and their squares' sum, show a lead."""
    return (lead > 1e-9) & (lead**2 > standard_errors**2 * (squares - lead**2 / count))


def longest_as_good(path: Path) -> Subset:
    """The largest subset on the path that holds the chosen one and is not clearly worse."""
    best = path.visited[path.chosen]
    close = [
        current
        for current in path.visited
        if set(current.subset) >= set(best.subset) and not clearly_lower(best, current)
    ]
    return max(close, key=lambda current: (len(current.subset), -current.loss)).subset
