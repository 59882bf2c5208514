"""How often the search picks each feature when it sees other rows."""

from functools import partial

import numpy as np

from ..coding import neutral
from ..data.features import Features
from ..data.folds import Folds
from ..data.rows import Rows
from ..fitted.ensemble import Ensemble
from ..fitted.pair import FEWEST_ROWS_TO_VALIDATE
from ..runtime.workers import ProgressCallback, Workers
from .allowance import Allowance
from .fitter import Fitter
from .pair_data import PairData
from .search import search
from .weights import Weigher

RESAMPLES = 20


def pick_frequencies(
    ensemble: Ensemble,
    X: np.ndarray,
    classes: np.ndarray,
    row_weights: np.ndarray,
    groups: np.ndarray | None = None,
    n_jobs: int | None = None,
    callback: ProgressCallback | None = None,
) -> np.ndarray:
    """Pairs by features: the share of resamples whose search chose the feature.

    A resample is half of the rows, without replacement: larger ones overlap so much that they
    agree on the same lucky noise. Every class needs rows in `classes`.
    """
    options, workers = ensemble.options, Workers(n_jobs, callback)
    rows = Rows.of(X, classes, row_weights, groups)
    rows = rows.without_copies(ensemble.features) if options.merges_copies else rows
    folds = Folds(rows, options.cv, options.seed, split_each_pair=False)
    halves = [folds.half(FEWEST_ROWS_TO_VALIDATE) for _ in range(RESAMPLES)]
    with workers.reporting():
        workers.stage("Resampling: {done} of {total} done", 1, RESAMPLES)
        picked = workers.map(partial(_picks_on, ensemble, rows, workers), halves)
    return np.mean(picked, axis=0)


def _picks_on(ensemble: Ensemble, all_rows: Rows, workers: Workers, half: np.ndarray) -> np.ndarray:
    rows, config = all_rows.take(half), ensemble.search_config
    features = Features(ensemble.scaling.apply(rows.X), ensemble.features, workers)
    lines, places = neutral(ensemble.code, ensemble.class_order)
    options = ensemble.options
    data = PairData(rows, features, ensemble.class_weights, lines, options)
    fit, relevance = Fitter.of(data, options, workers), None
    if options.recipe.tunes:
        shared = options.selection == "shared"
        relevance = Weigher(data, fit, Allowance(features, options), shared).relevance(config)
    (found,) = search(data, fit.scheduler, options, config, relevance, [data.sets - 1], work=1)
    return features.marks([found[place].path.subset for place in places])
