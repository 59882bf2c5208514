"""Run forward selection for every pair, on some of the training sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from ..data.features import Features
from ..data.samples import Samples
from ..fitted.machine import SvmConfig
from ..options import Options
from ..runtime.workers import Job, Workers
from .forward import BestOfEach, Path, Stop, Subset, forward_search, longest_as_good, side_by_side
from .scoring import Scorer
from .shared_scoring import PooledScorer, VoteScorer
from .stand_ins import find_stand_ins
from .study import Study

CANDIDATES = 12


class Found(NamedTuple):
    """What a search found for one pair."""

    path: Path  # with the pair's own losses, and without the bulky ones of single rows
    longest: Subset  # under the plain recipe, the longest on the path that is not clearly worse
    stand_ins: tuple[Subset, ...] | None


def search(
    study: Study,
    config: SvmConfig,
    relevance: np.ndarray | None,
    sets: Sequence[int],
    work: float,
    stand_ins: bool = False,
) -> list[list[Found]]:
    """Training sets by pairs. Without a `relevance`, all features are candidates."""
    searcher = _Searcher(study.features, config, study.options, study.workers)
    spreads = study.own_spreads(config.kernel)
    if study.options.selection == "shared":
        together = partial(_search_together, study, searcher, spreads, relevance, work / len(sets))
        return study.map(together, sets)

    jobs = []
    for each, (pairs, samples, share) in product(sets, study.cut(len(sets) // 2 or 1)):
        own = None if relevance is None else relevance[pairs, each]
        arguments = samples, each, spreads[pairs], study.variances[pairs], own
        call = partial(searcher.each_alone, *arguments, stand_ins and each == study.sets - 1)
        jobs.append(Job(call, share * (1 + each / study.sets), work * share / len(sets)))
    by_job, converged = zip(*study.run(jobs), strict=True)
    study.converged &= np.concatenate(converged).reshape(len(sets), -1).all(axis=0)
    found, count = [each for of_job in by_job for each in of_job], len(study.pairs)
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
        spreads: np.ndarray,
        variances: np.ndarray,
        relevance: np.ndarray | None,
        stand_ins: bool,
    ) -> tuple[list[Found], np.ndarray]:
        """Also tells for which pairs all solves converged."""
        scorer = self.scorer(samples, training_set, spreads)
        paths = self.paths(scorer, variances, relevance)
        others = find_stand_ins(scorer, paths, self.options.fixed) if stand_ins else None
        return [
            Found(
                Path(_light(path.stops), path.chosen),
                self.longest(path),
                others[pair] if others else None,
            )
            for pair, path in enumerate(paths)
        ], scorer.converged

    def scorer(self, samples: Samples, training_set: int, spreads: np.ndarray) -> Scorer:
        within = samples.folds_within(training_set)
        return Scorer(self.features, within, spreads, self.config, self.options, self.workers)

    def paths(
        self, best_of_each: BestOfEach, variances: np.ndarray, relevance: np.ndarray | None
    ) -> list[Path]:
        options = self.options
        rules = options.fixed, options.patience, options.max_features, options.floating
        searches = [
            forward_search(candidates, *rules, measurably=options.recipe.tunes)
            for candidates in self._candidates(variances, relevance)
        ]
        return side_by_side(searches, best_of_each)

    def _candidates(self, variances: np.ndarray, relevance: np.ndarray | None) -> list[list[int]]:
        """A feature that is constant on a pair's rows is none."""
        if relevance is None:
            return [np.flatnonzero(each).tolist() for each in self.features.add_up(variances)]
        mass = self.features.add_up(relevance * variances)
        most = max(CANDIDATES, self.options.max_features or 0)
        ranked = np.argsort(-mass, axis=1, kind="stable")[:, :most].tolist()
        return [top[:n] for top, n in zip(ranked, np.count_nonzero(mass, axis=1), strict=True)]

    def longest(self, path: Path) -> Subset:
        return longest_as_good(path) if not self.options.recipe.tunes else path.subset


def _search_together(
    study: Study,
    searcher: _Searcher,
    spreads: np.ndarray,
    relevance: np.ndarray | None,
    work: float,
    training_set: int,
) -> list[Found]:
    options, each_pair = study.options, searcher.scorer(study.samples, training_set, spreads)
    pooled = PooledScorer(study, each_pair)
    if not options.recipe.tunes and options.criterion != "margin":
        pooled = VoteScorer(study, each_pair, searcher.config)
    own = None if relevance is None else relevance[:, training_set]
    (path,) = searcher.paths(pooled, study.features.variance[None], own)
    by_pair = [path.stops] * len(study.pairs)
    if training_set == study.sets - 1:  # the map shows each pair's own losses
        by_stop = [
            _light(each_pair([(pair, [stop.subset]) for pair in study.pairs]))
            for stop in path.stops
        ]
        by_pair = [list(stops) for stops in zip(*by_stop, strict=True)]
    study.converged[~each_pair.converged] = False
    study.workers.advance(work)
    longest = searcher.longest(path)
    return [Found(Path(_light(stops), path.chosen), longest, None) for stops in by_pair]


def _light(stops: list[Stop]) -> list[Stop]:
    nothing = np.zeros(0)
    return [Stop(stop.subset, stop.loss, nothing) for stop in stops]
