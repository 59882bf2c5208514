"""Speed, as ratios to a peer within one run. Let nothing else run beside it."""

import argparse
import warnings

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from Orange.data import Table
from scipy.stats import gmean
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.core.spares import spares
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import (
    SETS,
    add_data_arguments,
    chosen_tables,
    load,
    print_machine,
    print_table,
    seconds,
)
from .peers import orange_svm, svm_grid


def same_search() -> None:
    rows, ratios = [], []
    for name in SETS:
        data = load(name)
        X, y = StandardScaler().fit_transform(data.X), data.Y
        steps, svm, folds = min(5, X.shape[1] - 1), SVC(C=10, gamma=0.01), StratifiedKFold(5)
        peers = []
        for selector in (
            SequentialFeatureSelector(svm, n_features_to_select=steps, cv=folds),
            MlxtendSelector(svm, k_features=steps, cv=folds),
        ):
            try:
                peers.append(seconds(OneVsOneClassifier(make_pipeline(selector, svm)).fit, X, y))
            except ValueError:  # two classes that both have fewer rows than folds
                peers.append(np.nan)
        own = seconds(PerPairSFSClassifier.paper(max_features=steps, n_jobs=1).fit, X, y)
        ratios.append(np.fmin(*peers) / own)
        times = [f"{each:.3f}".replace("nan", "refuses") for each in (own, *peers)]
        rows.append([name, *times, f"{ratios[-1]:.0f}".replace("nan", "")])
    rows.append(["**geometric mean**", "", "", "", f"{gmean(ratios, nan_policy='omit'):.0f}"])
    header = ["set", "ours, s", "scikit-learn, s", "mlxtend, s", "times faster"]
    print_table("The same search, one thread each", header, rows)


def default_fit(tables: dict[str, Table]) -> None:
    rows, ratios = [], []
    for name, data in tables.items():
        scaled = orange_svm().preprocess(data)
        learner, grid = PerPairSFSLearner(n_jobs=1), svm_grid(scaled.X.shape[1])
        with threadpool_limits(1):
            peer = seconds(grid.fit, scaled.X, scaled.Y)
            predicting = seconds(learner(data), data) / seconds(grid.predict, scaled.X)
        own = seconds(learner, data)
        ratios.append((own / peer, predicting))
        rows.append([name, *(f"{each:.2f}" for each in (own, peer, *ratios[-1]))])
    means = gmean(ratios)
    rows.append(["**geometric mean**", "", "", *(f"{each:.2f}" for each in means)])
    header = ["set", "our fit, s", "grid search, s", "ratio", "predicting"]
    print_table("A default fit against a 12-setting grid search", header, rows)


def validated_fit(tables: dict[str, Table]) -> None:
    rows, ratios = [], []
    for starting in spares.start():  # as the learner's widget does when it opens
        starting.join()
    for name, data in tables.items():
        one, two = (seconds(PerPairSFSLearner(n_jobs=n).validated, data) for n in (1, 2))
        ratios.append(one / two)
        rows.append([name, f"{one:.2f}", f"{ratios[-1]:.2f}"])
    rows.append(["**geometric mean**", "", f"{gmean(ratios):.2f}"])
    print_table("A validated fit", ["set", "one core, s", "times faster on two"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--only", choices=["default_fit", "validated_fit", "same_search"])
    options = parser.parse_args()
    print_machine()
    warnings.simplefilter("ignore")
    PerPairSFSClassifier().fit(np.eye(4), [0, 0, 1, 1])
    if options.only in (None, "default_fit"):
        default_fit(chosen_tables(options))
    if options.only in (None, "validated_fit"):
        validated_fit(chosen_tables(options))
    if options.only in (None, "same_search"):
        with threadpool_limits(1):
            same_search()


if __name__ == "__main__":
    main()
