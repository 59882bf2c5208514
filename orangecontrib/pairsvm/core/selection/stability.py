"""How often the search picks each feature, or one of its family, when it sees other rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..coding import neutral
from ..data.cleaning import cleaned
from ..data.features import Features
from ..data.folds import Folds
from ..data.rows import Rows
from ..ensemble import FEWEST_ROWS_TO_VALIDATE, Ensemble
from ..spread import prepare
from ..workers import ProgressCallback, Workers, one_blas_thread
from .allowance import Allowance
from .fitter import Fitter, PairData
from .search import search
from .weights import Weigher

FAMILY_CORRELATION = 0.8
FEWEST_UNITS = 9  # among fewer, over 1% of unrelated features correlate that much

Families = dict[int, dict[int, tuple[int, ...]]]
RESAMPLES = 20


def find_families(
    ensemble: Ensemble, rows: Rows, wanted: Mapping[int, Sequence[int]], workers: Workers
) -> Families:
    """For each wanted pair and feature, the features that follow it among the pair's rows."""
    features = Features(rows.X, ensemble.features, workers)
    families = {}
    for pair, named in wanted.items():
        workers.check()
        members = np.flatnonzero(ensemble.predictor.code[pair][rows.classes])
        units = len(members if rows.groups is None else np.unique(rows.groups[members]))
        related = features.mask([[feature] for feature in named])
        if units >= FEWEST_UNITS and len(named):
            related |= features.correlations(members, named) >= FAMILY_CORRELATION
        listed = (tuple(np.flatnonzero(each).tolist()) for each in related)
        families[pair] = dict(zip(named, listed, strict=True))
    return families


class Stability(NamedTuple):
    """Shares of resamples, pairs by features."""

    own: np.ndarray  # whose search chose the feature itself
    family: np.ndarray  # or one of its family: correlated features split the votes


def pick_frequencies(
    ensemble: Ensemble,
    X: np.ndarray,
    classes: np.ndarray,
    row_weights: np.ndarray,
    groups: np.ndarray | None = None,
    n_jobs: int | None = None,
    callback: ProgressCallback | None = None,
) -> Stability:
    """Repeat each pair's search on resamples.

    A resample is half of the rows, without replacement: larger ones overlap so much that they
    agree on the same lucky noise. Every class needs rows in `classes`.
    """
    options, workers = ensemble.options, Workers(n_jobs, callback)
    rows = as_trained(ensemble, Rows.of(X, classes, row_weights, groups))
    folds = Folds(rows, options.cv, options.seed, split_each_pair=False)
    random = np.random.RandomState(options.seed)
    halves = [
        _with_every_class(folds.half(FEWEST_ROWS_TO_VALIDATE), rows, random)
        for _ in range(RESAMPLES)
    ]
    with workers.reporting(), one_blas_thread:
        workers.stage("Resampling: {done} of {total} done", 1, RESAMPLES)
        picked = np.stack(workers.map(partial(_picks_on, ensemble, rows, workers), halves), axis=1)
        back = _by_family(ensemble, rows, picked, workers)
    return Stability(picked.mean(axis=1), back.mean(axis=1))


def as_trained(ensemble: Ensemble, rows: Rows) -> Rows:
    """Cleaned, merged and scaled."""
    features, options = ensemble.features, ensemble.options
    rows = cleaned(rows, features, options)[0]
    rows = rows.without_copies(features) if options.merges_copies else rows
    return replace(rows, X=prepare(rows, features, options, Workers(1)).scaled)


def _with_every_class(half: np.ndarray, rows: Rows, random: np.random.RandomState) -> np.ndarray:
    """Groups are drawn by their rarest class, which can leave out one that shares them."""
    groups = rows.group_numbers
    for each in rows.class_order:
        if groups is not None and each not in rows.classes[half]:
            lender = random.choice(groups[rows.classes == each])
            half = np.union1d(half, np.flatnonzero(groups == lender))
    return half


def _by_family(ensemble: Ensemble, rows: Rows, picked: np.ndarray, workers: Workers) -> np.ndarray:
    """`picked` is pairs by resamples by features; each pick comes to mark its whole family."""
    wanted = {pair: np.flatnonzero(mask.any(axis=0)).tolist() for pair, mask in enumerate(picked)}
    back = np.zeros_like(picked)
    for pair, families in find_families(ensemble, rows, wanted, workers).items():
        for feature, family in families.items():
            back[pair][np.ix_(picked[pair, :, feature], np.array(family))] = True
    return back


def _picks_on(ensemble: Ensemble, all_rows: Rows, workers: Workers, half: np.ndarray) -> np.ndarray:
    rows, config = all_rows.take(half), ensemble.search_config
    features = Features(rows.X, ensemble.features, workers)
    lines, indices = neutral(ensemble.predictor.code, ensemble.predictor.class_order.tolist())
    options = ensemble.options
    data = PairData(rows, features, ensemble.class_weights, lines, options)
    fit, relevance = Fitter.of(data, options, workers), None
    if options.recipe.tunes:
        shared = options.selection == "shared"
        relevance = Weigher(data, fit, Allowance(features, options), shared).relevance(config)
    aucs = np.nan_to_num([pair.whole_auc * bool(pair.picks) for pair in ensemble.pairs])
    goals = aucs[np.argsort(indices)] if options.recipe.tunes else None
    last, every = [data.sets - 1], np.ones(len(data.pairs), bool)
    (found,) = search(data, fit.scheduler, options, config, relevance, goals, last, every, 1)
    return features.mask([found[index].path.subset for index in indices])
