"""Features that would do as well as a pick, as neighbouring wavelengths or related genes do."""

from collections.abc import Iterator

import numpy as np

from .forward import Candidate, Path, Subset, clearly_lower
from .scoring import Scorer

MOST_TRIED = 5  # for each pick
LEAST_CORRELATION = 0.6
NEGLIGIBLE, MOST_GAIN_LOST = 0.05, 0.25  # shares of the pick's gain
CLEARLY_WORSE = 2  # standard errors: the pick won on these very rows, so one is too few


def find_stand_ins(scorer: Scorer, paths: list[Path], fixed: Subset) -> list[tuple[Subset, ...]]:
    """For each pair and pick, the correlated features that keep its gain in its place."""
    swaps = [
        (pair, pick, others, tuple(each for each in path.subset if each != pick))
        for pair, path in enumerate(paths)
        for pick, others in _correlated(scorer, pair, path.subset, len(fixed))
        if others
    ]
    questions = [
        (pair, [subset])
        for pair, _, others, rest in swaps
        for subset in (rest, *((*rest, each) for each in others))
    ]
    answers = zip(questions, scorer(questions) if questions else (), strict=True)
    tried, found = (scores.winner(subsets) for (_, subsets), scores in answers), {}
    for pair, pick, others, _ in swaps:
        chosen, without = paths[pair].visited[paths[pair].chosen], next(tried)
        found[pair, pick] = tuple(each for each in others if _as_good(next(tried), chosen, without))
    return [
        tuple(found.get((pair, pick), ()) for pick in path.subset[len(fixed) :])
        for pair, path in enumerate(paths)
    ]


def _correlated(
    scorer: Scorer, pair: int, subset: Subset, fixed: int
) -> Iterator[tuple[int, list[int]]]:
    """Each pick, with the features outside the subset that follow it most closely."""
    features, samples = scorer.features, scorer.samples
    table = features.table.take(samples.rows[samples.starts[pair] : samples.starts[pair + 1]], 1)
    table -= table[:, :1].copy()  # a constant becomes exactly zero
    table -= table.sum(axis=1, keepdims=True) / table.shape[1]
    norms = np.sqrt(np.einsum("ar,ar->a", table, table)) + 1e-12
    for pick in subset[fixed:]:
        own = features.dims[features.starts[pick] : features.starts[pick + 1]]
        products = np.einsum("br,ar->ba", table[own] / norms[own, None], table)
        by_dim = np.abs(products).max(axis=0) / norms
        close = np.flatnonzero(by_dim >= LEAST_CORRELATION)
        ranked = features.owner[close[np.argsort(-by_dim[close], kind="stable")]].tolist()
        yield pick, [each for each in dict.fromkeys(ranked) if each not in subset][:MOST_TRIED]


def _as_good(swap: Candidate, chosen: Candidate, without: Candidate) -> bool:
    lost, gain = swap.loss - chosen.loss, without.loss - chosen.loss
    close = lost <= NEGLIGIBLE * gain or not clearly_lower(chosen, swap, CLEARLY_WORSE)
    return close and lost <= MOST_GAIN_LOST * gain
