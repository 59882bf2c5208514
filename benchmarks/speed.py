"""Speed and memory, as ratios within one run. Let nothing else run beside it."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector as MlxtendSelector
from scipy.stats import gmean
from sklearn.datasets import make_classification
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .accuracy import orange_svm, svm_grid
from .common import SETS, load, print_machine, print_table

FIRST_FIT = """
import time, numpy
from orangecontrib.pairsvm.core import PerPairSFSClassifier
start = time.perf_counter()
PerPairSFSClassifier().fit(numpy.eye(4), [0, 0, 1, 1])
print(time.perf_counter() - start)
"""


def seconds(function: Callable[..., Any], *arguments: Any) -> float:
    """The best of three runs, or of as many as start within five seconds."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        start = time.perf_counter()
        function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times)


def synthetic(rows: int, features: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(rows, features, n_informative=8, n_classes=classes, random_state=0)


def compilation() -> None:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        first, later = (
            float(subprocess.check_output([sys.executable, "-c", FIRST_FIT], env=environment))
            for _ in range(2)
        )
    print(f"\nCompiling takes {first:.1f} s, once; loading the compiled code, {later:.1f} s.")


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


def default_fit() -> None:
    rows, ratios = [], []
    for name in SETS:
        data = load(name)
        scaled = orange_svm().preprocess(data)
        learner, grid = PerPairSFSLearner(n_jobs=1), svm_grid(scaled.X.shape[1])
        own, peer = seconds(learner, data), seconds(grid.fit, scaled.X, scaled.Y)
        predicting = seconds(learner(data), data), seconds(grid.predict, scaled.X)
        ratios.append((own / peer, predicting[0] / predicting[1]))
        rows.append([name, f"{own:.2f}", f"{peer:.2f}", *(f"{each:.2f}" for each in ratios[-1])])
    rows.append(["**geometric mean**", "", "", *(f"{each:.2f}" for each in gmean(ratios))])
    header = ["set", "our fit, s", "GridSearchCV, s", "fit, ratio", "predict, ratio to SVC"]
    print_table("A default fit against a 12-setting grid search, one thread each", header, rows)


def fit_and_peak(rows: int, features: int, classes: int, threads: int) -> tuple[float, float]:
    """Seconds for a default fit, and the process's peak memory in GiB."""
    PerPairSFSClassifier().fit(np.eye(4), [0, 0, 1, 1])
    taken = seconds(PerPairSFSClassifier(n_jobs=threads).fit, *synthetic(rows, features, classes))
    return taken, peak_memory()


def predict_and_peak(rows: int) -> tuple[float, float]:
    X, y = synthetic(2000, 20, 4)
    model, many = PerPairSFSClassifier().fit(X, y), np.tile(X, (rows // len(X), 1))
    return seconds(model.predict_proba, many), peak_memory()


def peak_memory() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("forkserver")) as process:
        return process.submit(function, *arguments).result()


def growth() -> None:
    rows = []
    for label, small, large in (
        (
            "two threads to one (2,000 rows, 30 features, 8 classes)",
            (2000, 30, 8, 2),
            (2000, 30, 8, 1),
        ),
        ("5,000 to 50,000 rows (20 features, 4 classes)", (5000, 20, 4, 2), (50000, 20, 4, 2)),
        ("100 to 1,000 features (400 rows, 4 classes)", (400, 100, 4, 2), (400, 1000, 4, 2)),
    ):
        (before, _), (after, peak) = (
            in_new_process(fit_and_peak, *each) for each in (small, large)
        )
        rows.append(
            [label, f"{before:.1f}", f"{after:.1f}", f"{after / before:.2f}", f"{peak:.2f}"]
        )
    print_table("Growth", ["change", "from, s", "to, s", "ratio", "peak memory, GiB"], rows)
    taken, peak = in_new_process(predict_and_peak, 10**6)
    print(
        f"\nA million rows (0.15 GiB) are predicted in {taken:.1f} s; the peak is {peak:.2f} GiB."
    )


def large_files(files: list[str]) -> None:
    rows = []
    for file in files:
        data, start = load(file), time.perf_counter()
        model = PerPairSFSLearner()(data)
        taken, coupled = time.perf_counter() - start, model.ensemble
        dag = replace(
            coupled, options=replace(coupled.options, decoding="dag")
        )  # the same machines
        X, scaled = model.data_to_model_domain(data).X, orange_svm().preprocess(data)
        svc = SVC(C=10).fit(scaled.X, scaled.Y)
        calls = (coupled.probabilities, X), (dag.probabilities, X), (svc.predict, scaled.X)
        speeds = [f"{1e6 * seconds(*call) / len(data):.0f}" for call in calls]
        rows.append([Path(file).name.split(".")[0], f"{taken:.0f}", *speeds])
    header = ["set", "fit on all cores, s", "predict, µs a row", "with DAG", "SVC"]
    print_table("Other files", header, rows)


def main() -> None:
    parts = {part.__name__: part for part in (compilation, same_search, default_fit, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="further data to fit and predict")
    parser.add_argument("--only", nargs="*", choices=parts, default=list(parts))
    options = parser.parse_args()
    chosen = [parts[name] for name in options.only]
    chosen += [partial(large_files, options.files)] * bool(options.files)
    print_machine()
    warnings.simplefilter("ignore")
    PerPairSFSClassifier().fit(np.eye(4), [0, 0, 1, 1])
    with threadpool_limits(1):
        for part in chosen:
            part()


if __name__ == "__main__":
    main()
