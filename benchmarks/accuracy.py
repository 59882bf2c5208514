"""Our defaults against what a user would pick instead, in Orange's 5-fold cross-validation."""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation
from sklearn.metrics import accuracy_score, f1_score, log_loss

from orangecontrib.pairsvm.learner import PerPairSFSLearner, PerPairSFSModel

from . import peers
from .common import (
    add_data_arguments,
    chosen_tables,
    print_machine,
    print_table,
    run_all,
    with_noise,
)

ours = partial(PerPairSFSLearner, n_jobs=1)
RIVALS: dict[str, Callable[[], Learner]] = {
    "default": ours,
    "none": partial(ours, selection="none"),
    "Orange's SVM": peers.orange_svm,
    "tuned SVM": peers.TunedSVM,
    "Random Forest": peers.forest,
    "boosting": peers.Boosting,
    "logistic regression": peers.TunedLogistic,
    "PLS-DA": peers.PlsDa,
}
VARIANTS: dict[str, Callable[[], Learner]] = {
    "default": ours,
    "compact": partial(ours, subset_size="compact"),
    "shared": partial(ours, selection="shared"),
    "floating": partial(ours, floating=True),
    "vote": partial(ours, decoding="vote"),
    "dag": partial(ours, decoding="dag"),
    "ova": partial(ours, coding="ova"),
    "ecoc": partial(ours, coding="ecoc"),
}
LEARNERS = RIVALS | VARIANTS


class Scores(NamedTuple):
    accuracy: float
    f1: float
    log_loss: float
    kept: float  # by a pair, in % of the features
    features: float  # that a pair predicts from
    features_in_all: float  # that any pair predicts from


def measure(learner: Learner, data: Table, seed: int) -> Scores:
    validation = CrossValidation(k=5, random_state=seed, store_models=True)
    results = validation(data, [learner], suppresses_exceptions=False)
    actual, predicted, features = results.actual, results.predicted[0], data.domain.attributes
    subsets = [
        list(model.subsets.values()) if isinstance(model, PerPairSFSModel) else [features]
        for model in results.models.ravel()
    ]
    size = np.mean([len(subset) for of_model in subsets for subset in of_model])
    return Scores(
        100 * accuracy_score(actual, predicted),
        100 * f1_score(actual, predicted, average="macro"),
        log_loss(actual, results.probabilities[0], labels=range(len(data.domain.class_var.values))),
        100 * size / len(features),
        size,
        np.mean([len(set().union(*of_model)) for of_model in subsets]),
    )


def compare(learners: list[str], tables: dict[str, Table], noise: int, seeds: int) -> None:
    jobs = [
        (LEARNERS[learner](), with_noise(data, noise, seed), seed)
        for learner, data, seed in product(learners, tables.values(), range(seeds))
    ]
    by_set = np.reshape(run_all(measure, jobs), (len(learners), len(tables), seeds, -1)).mean(2)
    rows = [
        [name, *(f"{value:.1f}" for value in by_set[:, place, 0])]
        for place, name in enumerate(tables)
    ]
    labels = ("**mean accuracy**", "macro F1", "log loss", "features kept, %")
    for label, digits, means in zip(labels, (2, 1, 3, 0), by_set.mean(axis=1).T, strict=False):
        rows.append([label, *(f"{value:.{digits}f}" for value in means)])
    print_table(f"Noise columns: {noise}; seeds: {seeds}", ["set", *learners], rows)


def pure_noise() -> dict[str, Table]:
    domain = Domain([], DiscreteVariable("class", values=("a", "b", "c")))
    return {"pure noise": Table.from_numpy(domain, np.zeros((60, 0)), np.arange(60) % 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(RIVALS))
    parser.add_argument("--variants", action="store_true", help="other codings and searches")
    parser.add_argument("--noise", type=int, default=0, help="noise columns to add")
    parser.add_argument("--pure-noise", action="store_true", help="60 rows of those alone")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    print_machine()
    tables = pure_noise() if options.pure_noise else chosen_tables(options)
    learners = list(VARIANTS) if options.variants else options.learners
    compare(learners, tables, options.noise, options.seeds)


if __name__ == "__main__":
    main()
