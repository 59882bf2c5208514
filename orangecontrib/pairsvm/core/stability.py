"""How often the search picks each feature when it sees other rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from .ensemble import Ensemble, combined_weights
from .problem import FEWEST_ROWS_TO_VALIDATE
from .scaling import Features
from .search import Subset
from .selection import own_search, shared_search
from .study import Study
from .workers import ProgressCallback, Workers

RESAMPLES = 20


def pick_frequencies(
    ensemble: Ensemble,
    X: np.ndarray,
    classes: np.ndarray,
    row_weights: np.ndarray,
    n_jobs: int | None = None,
    callback: ProgressCallback | None = None,
) -> np.ndarray:
    """Problems by features: the share of resamples whose search chose the feature.

    Every class needs rows in `classes`.
    """
    scores = ensemble.scaling.apply(X)
    weights = combined_weights(classes, row_weights, ensemble.class_weights, ensemble.options)
    random = np.random.RandomState(ensemble.options.seed)
    counts = np.zeros((len(ensemble.problems), len(ensemble.groups)))
    for done in range(RESAMPLES):
        workers = Workers(n_jobs, callback and partial(_report, callback, done))
        rows = resample(classes, random)
        features = Features(scores[rows], ensemble.groups)
        study = Study(
            features, classes[rows], weights[rows], ensemble.code, ensemble.options, workers
        )
        for count, subset in zip(counts, _searched_subsets(study, ensemble), strict=True):
            count[list(subset)] += 1
    return counts / RESAMPLES


def resample(classes: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """Half of each class, without replacement, so that no row is on both sides of a fold.

    Larger resamples overlap so much that they agree on the same lucky noise.
    """
    members = [np.flatnonzero(classes == each) for each in np.unique(classes)]
    halves = [
        random.permutation(rows)[: max(FEWEST_ROWS_TO_VALIDATE, len(rows) // 2)] for rows in members
    ]
    return np.sort(np.concatenate(halves))


def _searched_subsets(study: Study, ensemble: Ensemble) -> Sequence[Subset]:
    if study.options.selection == "shared":
        stops, chosen = shared_search(study, ensemble.search_setting)
        return [stops[chosen].subset] * len(study.code)
    study.workers.stage("", 1, len(study.code))
    paths = study.workers.map(partial(own_search, study, ensemble.search_setting), study.problems)
    return [path.subset for path in paths]


def _report(callback: ProgressCallback, done: int, share: float, _message: str) -> None:
    callback((done + share) / RESAMPLES, f"Resample {done + 1} of {RESAMPLES}")
