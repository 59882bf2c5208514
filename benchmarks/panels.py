"""Panels of 3, 5 and 10 features against the usual ways to choose them, in 5-fold cross-validation.

With --time, how long the whole curve takes against one validated fit.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.evaluation import CrossValidation
from scipy.stats import gmean
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orangecontrib.pairsvm.core.data.features import feature_of_columns
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.panels.choosing import Limits
from orangecontrib.pairsvm.panels.curve import PanelLearner, find_panels
from orangecontrib.pairsvm.tables.prepare import prepare

from .common import add_data_arguments, chosen_tables, load, print_machine, print_table, run_all

SIZES = (3, 5, 10)
# A step of an elimination drops this share of the features, or half while many are left.
DROPPED, MANY = 0.25, 80

logistic = partial(LogisticRegression, max_iter=1000)
forest = partial(RandomForestClassifier, n_estimators=100, random_state=0)


def ours(train: Table, test: Table) -> list[np.ndarray]:
    """What `PanelLearner(max_features=size)` predicts, from one search for all sizes."""
    chooser = PanelLearner(PerPairSFSLearner(n_jobs=1))
    fitter = chooser.fitter(chooser.learner.settled(train))
    path = fitter.offer.names(fitter.search(None, None)[1].choose(Limits(max(SIZES))))
    return [fitter.model(path[:size], chooser)(test) for size in SIZES]


class Columns:
    """Imputed z-scores. A category's columns are one feature."""

    def __init__(self, train: Table, test: Table) -> None:
        prepared = prepare(Table.concatenate([train, test]))
        rows, columns = prepared.rows, [tuple(each) for each in prepared.features.values()]
        scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        self.X, self.y = scaler.fit_transform(rows.X[: len(train)]), train.Y
        self.new_X = scaler.transform(rows.X[len(train) :])
        self.feature_of, self.features = feature_of_columns(columns), np.arange(len(columns))

    def fit(self, make: Callable[[], Any], features: np.ndarray) -> tuple[Any, np.ndarray]:
        """A model of these features, and its predictions."""
        used = np.isin(self.feature_of, features)
        model = make().fit(self.X[:, used], self.y)
        return model, model.predict(self.new_X[:, used])


def f_test(train: Table, test: Table) -> list[np.ndarray]:
    data = Columns(train, test)
    scores = np.zeros(len(data.features))
    np.maximum.at(scores, data.feature_of, np.nan_to_num(f_classif(data.X, data.y)[0]))
    return [data.fit(logistic, np.argsort(-scores)[:size])[1] for size in SIZES]


def elimination(make: Callable[[], Any], train: Table, test: Table) -> list[np.ndarray]:
    """One path that stops at each size."""
    data, predictions = Columns(train, test), {}
    kept = data.features
    for size in sorted(SIZES, reverse=True):
        if not predictions:
            model, predicted = data.fit(make, kept)
        while len(kept) > size:
            is_linear = hasattr(model, "coef_")
            by_column = (model.coef_**2).sum(axis=0) if is_linear else model.feature_importances_
            scores = np.bincount(data.feature_of[np.isin(data.feature_of, kept)], by_column)[kept]
            share = 0.5 if len(kept) > MANY else DROPPED
            left = max(size, len(kept) - max(1, int(share * len(kept))))
            kept = kept[np.argsort(-scores, kind="stable")[:left]]
            model, predicted = data.fit(make, kept)
        predictions[size] = predicted
    return [predictions[size] for size in SIZES]


METHODS: dict[str, Callable[[Table, Table], list[np.ndarray]]] = {
    "Feature Panel": ours,
    "elimination, logistic": partial(elimination, logistic),
    "elimination, forest": partial(elimination, forest),
    "F-test": f_test,
}


def accuracies(method: str, data: Table, seed: int) -> np.ndarray:
    """In %, for each size."""
    right = np.zeros(len(SIZES))
    for train, test in CrossValidation(k=5, random_state=seed).get_indices(data):
        right += (np.array(METHODS[method](data[train], data[test])) == data.Y[test]).sum(axis=1)
    return 100 * right / len(data)


def compare(methods: list[str], tables: dict[str, Table], seed: int) -> None:
    jobs = list(product(methods, tables.values(), [seed]))
    scores = np.reshape(run_all(accuracies, jobs), (len(methods), len(tables), -1))
    by_set = [*zip(tables, scores.swapaxes(0, 1), strict=True), ("**mean**", scores.mean(axis=1))]
    rows = [
        [name, *(", ".join(f"{value:.1f}" for value in each) for each in by_method)]
        for name, by_method in by_set
    ]
    rows.append(["**mean of the sizes**", *(f"{value:.2f}" for value in scores.mean(axis=(1, 2)))])
    print_table(f"Accuracy in %, with {SIZES} features", ["set", *methods], rows)


def seconds_for_both(data: Table) -> np.ndarray:
    """For a validated fit and for the curve, on one thread."""
    learner = PerPairSFSLearner(n_jobs=1)
    learner(load("iris"))  # loads the compiled code
    times = [time.process_time()]
    for work in (learner.validated, partial(find_panels, learner=learner)):
        work(data)
        times.append(time.process_time())
    return np.diff(times)


def compare_times(tables: dict[str, Table]) -> None:
    times = run_all(seconds_for_both, [(data,) for data in tables.values()])
    rows = [
        [name, f"{fit:.2f}", f"{curve:.1f}", f"{curve / fit:.1f}"]
        for name, (fit, curve) in [
            *zip(tables, times, strict=True),
            ("**geometric mean**", gmean(times)),
        ]
    ]
    print_table("Seconds", ["set", "validated fit", "curve", "ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time", action="store_true", help="the curve's time, not its accuracy")
    options = parser.parse_args()
    print_machine()
    if options.time:
        compare_times(chosen_tables(options))
    else:
        compare(options.methods, chosen_tables(options), options.seed)


if __name__ == "__main__":
    main()
