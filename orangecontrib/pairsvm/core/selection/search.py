"""Run forward selection for every pair, and find the features that could stand in for its picks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ..data.features import Features
from ..data.samples import Samples
from ..ensemble import SvmConfig
from ..options import LONGEST, Options
from ..workers import Job, Workers
from .fitter import PairData, Scheduler
from .forward import (
    NOTHING,
    Candidate,
    Path,
    Searching,
    Subset,
    clearly_lower,
    forward_search,
    longest_as_good,
    side_by_side,
    towards,
)
from .scoring import PooledScorer, Scorer, VoteScorer

MOST_TRIED = 5  # for each pick
LEAST_CORRELATION = 0.6
NEGLIGIBLE, MOST_GAIN_LOST = 0.05, 0.25  # shares of the pick's gain
CLEARLY_WORSE = 2  # standard errors: the pick won on these very rows, so one is too few
CANDIDATES = 12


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
    tried, found = iter(scorer(questions) if questions else ()), {}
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
    samples, picks = scorer.samples, subset[fixed:]
    rows = samples.rows[samples.starts[pair] : samples.starts[pair + 1]]
    for pick, own in zip(picks, scorer.features.correlations(rows, picks), strict=True):
        close = np.flatnonzero(own >= LEAST_CORRELATION)
        ranked = close[np.argsort(-own[close], kind="stable")].tolist()
        yield pick, [each for each in ranked if each not in subset][:MOST_TRIED]


def _as_good(swap: Candidate, chosen: Candidate, without: Candidate) -> bool:
    lost, gain = swap.loss - chosen.loss, without.loss - chosen.loss
    close = lost <= NEGLIGIBLE * gain or not clearly_lower(chosen, swap, CLEARLY_WORSE)
    return close and lost <= MOST_GAIN_LOST * gain


class Found(NamedTuple):
    """What a search found for one pair."""

    path: Path  # with the pair's own losses, and without the bulky ones of single rows
    longest: Subset  # under the plain recipe, the longest on the path that is not clearly worse
    stand_ins: tuple[Subset, ...] | None
    converged: bool


def longest_list(options: Options) -> int:
    return min(options.max_features or LONGEST, LONGEST)


def search(
    data: PairData,
    scheduler: Scheduler,
    options: Options,
    config: SvmConfig,
    relevance: np.ndarray | None,
    goals: np.ndarray | None,
    sets: Sequence[int],
    wanted: np.ndarray,
    work: float,
    stand_ins: bool = False,
) -> list[list[Found]]:
    """Training sets by pairs. Without a `relevance`, all features are candidates.

    Only the pairs in the mask `wanted` get any.
    `goals` are the AUCs for the pairs' lists to reach. A fold's search only shows whether a list
    beats the whole model, unless pairs must predict from their lists, and so needs none.
    """
    searcher = _Searcher(data.features, config, options, scheduler.workers)
    if options.selection == "shared":
        together = partial(searcher.together, data, scheduler, relevance, work / len(sets))
        return scheduler.map(together, sets)

    jobs, dispersions = [], data.dispersions(config.kernel)
    for each, (pairs, samples, share) in product(sets, scheduler.cut(len(sets) // 2 or 1)):
        own = None if relevance is None else relevance[pairs, each]
        aims = np.zeros(len(samples)) if goals is None else goals[pairs]
        is_aiming = each == data.sets - 1 or (
            goals is not None and options.subset_size == "compact"
        )
        arguments = (
            samples,
            each,
            dispersions[pairs],
            data.variances[pairs] * wanted[pairs, None],
            own,
            aims if is_aiming else None,
        )
        call = partial(searcher.each_alone, *arguments, stand_ins and each == data.sets - 1)
        jobs.append(Job(call, share * (1 + each / data.sets), work * share / len(sets)))
    found, count = [each for of_job in scheduler.run(jobs) for each in of_job], len(data.pairs)
    return [found[start : start + count] for start in range(0, len(found), count)]


@dataclass(frozen=True)
class _Searcher:
    """All that a search needs besides its rows, and so all that goes to another process."""

    features: Features
    config: SvmConfig
    options: Options
    workers: Workers

    def each_alone(
        self,
        samples: Samples,
        training_set: int,
        dispersions: np.ndarray,
        variances: np.ndarray,
        relevance: np.ndarray | None,
        goals: np.ndarray | None,
        stand_ins: bool,
    ) -> list[Found]:
        scorer, most = self._scorer(samples, training_set, dispersions), longest_list(self.options)
        candidates = self._candidates(variances, relevance)
        searches = [self._forward(each) for each in candidates]
        candidates = self._candidates(variances, relevance, 2 * CANDIDATES)
        predicts = self.options.subset_size == "compact" or not self.options.recipe.tunes
        for pair, goal in enumerate(() if goals is None else goals.tolist()):
            auc = partial(scorer.auc, pair)
            searches[pair] = towards(goal, searches[pair], candidates[pair], most, predicts, auc)
        paths = side_by_side(searches, scorer)
        others = find_stand_ins(scorer, paths, self.options.fixed) if stand_ins else None
        return [
            Found(_light(path), self._longest(path), others[pair] if others else None, converged)
            for pair, (path, converged) in enumerate(zip(paths, scorer.converged, strict=True))
        ]

    def together(
        self,
        data: PairData,
        scheduler: Scheduler,
        relevance: np.ndarray | None,
        work: float,
        training_set: int,
    ) -> list[Found]:
        each_pair = self._scorer(data.samples, training_set, data.dispersions(self.config.kernel))
        pooled = PooledScorer(data, each_pair, scheduler)
        if self.options.recipe.votes_by_decision and self.options.criterion != "margin":
            pooled = VoteScorer(data, each_pair, scheduler, self.options)
        own = None if relevance is None else relevance[:, training_set]
        (candidates,) = self._candidates(data.features.variance[None], own)
        (path,) = side_by_side([self._forward(candidates)], pooled)
        paths = [_light(path) for _ in data.pairs]
        if training_set == data.sets - 1:  # the map shows each pair's own losses
            for step, (subset, *_) in enumerate(path.visited):
                answers = each_pair([(pair, [subset]) for pair in data.pairs])
                for pair, answer in enumerate(answers):
                    auc = each_pair.auc(pair, answer)
                    paths[pair].visited[step] = Candidate(subset, answer.loss, NOTHING, auc=auc)
        self.workers.advance(work)
        longest = self._longest(path)
        return [Found(paths[p], longest, None, each_pair.converged[p]) for p in data.pairs]

    def _scorer(self, samples: Samples, training_set: int, dispersions: np.ndarray) -> Scorer:
        within = samples.folds_within(training_set)
        return Scorer(self.features, within, dispersions, self.config, self.options, self.workers)

    def _forward(self, candidates: Sequence[int]) -> Searching:
        options = self.options
        rules = options.fixed, options.patience, options.max_features, options.floating
        return forward_search(candidates, *rules, options.recipe)

    def _candidates(
        self, variances: np.ndarray, relevance: np.ndarray | None, count: int = CANDIDATES
    ) -> list[list[int]]:
        """A feature that is constant on a pair's rows is none."""
        if relevance is None:
            return [np.flatnonzero(each).tolist() for each in self.features.add_up(variances)]
        mass = self.features.add_up(relevance * variances)
        most = max(count, self.options.max_features or 0)
        ranked = np.argsort(-mass, axis=1, kind="stable")[:, :most].tolist()
        return [top[:n] for top, n in zip(ranked, np.count_nonzero(mass, axis=1), strict=True)]

    def _longest(self, path: Path) -> Subset:
        return path.subset if self.options.recipe.tunes else longest_as_good(path)


def _light(path: Path) -> Path:
    visited = [each._replace(unit_losses=NOTHING, decisions=NOTHING) for each in path.visited]
    return Path(visited, path.chosen)
