"""Decide which features, and which SVM setting, each binary problem gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .judges import Judge, OwnJudge, PooledJudge, VoteJudge
from .kernels import Setting
from .search import Stop, Subset, beats, choose_stop, forward_search
from .study import Overall, Study
from .tuning import search_setting, tune
from .validation import Validation


class Path(NamedTuple):
    """A search, with one problem's loss at each stop."""

    subsets: list[Subset]
    losses: list[float]
    chosen: int
    converged: bool

    @property
    def subset(self) -> Subset:
        return self.subsets[self.chosen]


class Plan(NamedTuple):
    basis: str  # whose subset it is: "own", "shared" or "all"
    subset: Subset
    setting: Setting


@dataclass(frozen=True)
class Selection:
    search_setting: Setting
    paths: list[Path]
    plans: list[Plan]
    all_features_setting: Setting


def select(study: Study) -> Selection:
    options, count = study.options, len(study.code)
    everything = _tuned_plans(study, "all", [study.all_features] * count, until=0.1)
    setting = search_setting(options, everything[0].setting)
    if options.selection == "none":
        paths, plans = [Path([()], [], 0, True)] * count, everything
    elif options.selection == "shared":
        paths = _follow_shared_search(study, setting)
        plans = _tuned_plans(study, "shared", [path.subset for path in paths], until=0.9)
        plans = _or_all_features(study, plans, everything)
    else:
        safe = options.subset_size == "safe"
        study.workers.stage(
            "Choosing features: {done} of {total} pairs", 0.45 if safe else 0.8, count
        )
        paths = study.workers.map(partial(own_search, study, setting), study.problems)
        if safe:
            plans = _safe_plans(study, setting, paths, everything)
        else:
            plans = _tuned_plans(study, "own", [path.subset for path in paths], until=0.9)
    return Selection(setting, paths, plans, everything[0].setting)


def own_search(study: Study, setting: Setting, problem: int) -> Path:
    judge = OwnJudge(study, setting, problem)
    stops, chosen = _search(study, judge, study.features.varying_in(study.sample(problem).rows))
    losses = [stop.loss for stop in stops]
    return Path([stop.subset for stop in stops], losses, chosen, judge.converged)


def shared_search(study: Study, setting: Setting) -> tuple[list[Stop], int]:
    by_vote = study.options.selection == "shared" and study.options.criterion != "margin"
    judge = (VoteJudge if by_vote else PooledJudge)(study, setting)
    return _search(study, judge, study.features.usable)


def _search(study: Study, judge: Judge, candidates: Sequence[int]) -> tuple[list[Stop], int]:
    options = study.options
    stops = forward_search(
        judge, candidates, options.fixed, options.patience, options.max_features, options.floating
    )
    return stops, choose_stop(stops, options.subset_size)


def _staged_shared_search(study: Study, setting: Setting) -> tuple[list[Stop], int]:
    width = len(study.all_features)
    likely_tasks = sum(range(width, max(0, width - 15), -1))  # only paces the progress bar
    study.workers.stage("Choosing features for all pairs together", 0.8, likely_tasks)
    return shared_search(study, setting)


def _follow_shared_search(study: Study, setting: Setting) -> list[Path]:
    stops, chosen = _staged_shared_search(study, setting)
    subsets = [stop.subset for stop in stops]

    def follow(problem: int) -> Path:
        validations = [study.validate(problem, subset, setting) for subset in subsets]
        converged = all(validation.converged for validation in validations)
        return Path(subsets, [validation.loss for validation in validations], chosen, converged)

    return study.workers.map(follow, study.problems)


def _safe_plans(
    study: Study, setting: Setting, paths: Sequence[Path], everything: list[Plan]
) -> list[Plan]:
    """A pair keeps its own subset only where that clearly beats what all pairs agree on.

    A search on few rows flatters its own choice; the shared one has learnt from every row.
    """
    options = study.options
    shared = paths[0].subset
    if len(paths) > 1:
        stops, chosen = _staged_shared_search(study, setting)
        shared = stops[chosen].subset
    leads = [path.subset[: len(options.fixed) + 1] for path in paths]
    subsets = [tuple(dict.fromkeys(lead + shared))[: options.max_features] for lead in leads]
    if all(len(subset) == len(study.all_features) for subset in subsets):
        common = everything
    else:
        common = _tuned_plans(study, "shared", subsets, until=0.9)
    fallbacks = _or_all_features(study, common, everything)

    def better(problem: int) -> Plan:
        own, other = Plan("own", paths[problem].subset, common[0].setting), fallbacks[problem]
        if set(own.subset) == set(other.subset) and own.setting == other.setting:
            return own
        mine, theirs = (study.validate(problem, plan.subset, plan.setting) for plan in (own, other))
        return own if _clearly_better(mine, theirs, standard_errors=2) else other

    return study.workers.map(better, study.problems)


def _or_all_features(study: Study, plans: list[Plan], everything: list[Plan]) -> list[Plan]:
    options = study.options
    allowed = options.subset_size == "safe" and options.allows(len(study.all_features))
    if plans is everything or not allowed:
        return plans

    def score(each: list[Plan]) -> Overall:
        chosen = [study.features.columns_of(plan.subset) for plan in each]
        return study.validate_all(chosen, each[0].setting, options.criterion, np.inf)

    fewer, full = study.workers.map(score, [plans, everything])
    return plans if _clearly_better(fewer, full, standard_errors=1) else everything


def _clearly_better(
    one: Validation | Overall, other: Validation | Overall, standard_errors: float
) -> bool:
    return beats(one, other, standard_errors) and one.mistakes <= other.mistakes + 1e-10


def _tuned_plans(study: Study, basis: str, subsets: Sequence[Subset], until: float) -> list[Plan]:
    setting = tune(study, subsets, until)
    return [Plan(basis, subset, setting) for subset in subsets]
