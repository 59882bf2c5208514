"""Large tables: time, memory and cancelling. Let nothing else run beside it."""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from orangecontrib.pairsvm.core import PerPairSFSClassifier
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import print_machine, print_table, seconds
from .peers import orange_svm

ROOT = Path(__file__).parents[1]
# Run in a checkout, of this version or of an earlier one. Prints the time of each table's fit.
FIT_EACH = """
import os, sys, time
from Orange.data import Table
from orangecontrib.pairsvm import learner
assert os.path.realpath(learner.__file__).startswith(os.getcwd())
for data in map(Table, ["iris", *sys.argv[1:]]):
    start = time.perf_counter()
    learner.PerPairSFSLearner()(data)
    print(time.perf_counter() - start)
"""


def fit_times(checkout: Path | str, cache: str, files: list[Path]) -> list[float]:
    """In a new process. The first is that of iris, with the compiling or loading of code."""
    command, environment = [sys.executable, "-c", FIT_EACH], os.environ | {"NUMBA_CACHE_DIR": cache}
    output = subprocess.check_output([*command, *files], cwd=checkout, env=environment)
    return list(map(float, output.split()))


def against_release(commit: str, files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as old, tempfile.TemporaryDirectory() as cache:
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", old], input=archive, check=True)
        times = [fit_times(checkout, cache, files) for checkout in (old, ROOT)]
        (loading,) = fit_times(ROOT, cache, [])
    names = ["compiling", *(file.name.split(".")[0] for file in files)]
    rows = (
        [n, f"{a:.1f}", f"{b:.1f}", f"{a / b:.1f}"] for n, a, b in zip(names, *times, strict=True)
    )
    print_table("Default fits on all cores", ["", f"{commit}, s", "now, s", "times faster"], rows)
    print(f"\nA later start loads the compiled code in {loading:.1f} s.")


def synthetic(rows: int, features: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(rows, features, n_informative=8, n_classes=classes, random_state=0)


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
            "one thread to two (2,000 rows, 30 features, 8 classes)",
            (2000, 30, 8, 1),
            (2000, 30, 8, 2),
        ),
        (
            "one thread to two (2,000 rows, 30 features, 2 classes)",
            (2000, 30, 2, 1),
            (2000, 30, 2, 2),
        ),
        ("5,000 to 50,000 rows (20 features, 4 classes)", (5000, 20, 4, 2), (50000, 20, 4, 2)),
        ("100 to 1,000 features (400 rows, 4 classes)", (400, 100, 4, 2), (400, 1000, 4, 2)),
    ):
        (before, _), (after, peak) = (in_new_process(fit_and_peak, *e) for e in (small, large))
        rows.append([label, *(f"{each:.2f}" for each in (before, after, after / before, peak))])
    print_table("Growth", ["change", "from, s", "to, s", "ratio", "peak memory, GiB"], rows)
    taken, peak = in_new_process(predict_and_peak, 10**6)
    print(
        f"\nA million rows (0.15 GiB) are predicted in {taken:.1f} s; the peak is {peak:.2f} GiB."
    )


def delay_in_stopping(X: np.ndarray, y: np.ndarray, after: float) -> float:
    deadline = time.perf_counter() + after

    def cancel(*_: Any) -> None:
        if time.perf_counter() > deadline:
            raise InterruptedError

    with suppress(InterruptedError):
        PerPairSFSClassifier(n_jobs=-1).fit(X, y, progress_callback=cancel)
    return time.perf_counter() - deadline


def cancelling() -> None:
    X, y = synthetic(40_000, 20, 2)
    whole = seconds(PerPairSFSClassifier(n_jobs=-1).fit, X, y)
    delays = [delay_in_stopping(X, y, share * whole) for share in (0.02, 0.1, 0.2, 0.4, 0.7)]
    print(f"\nA fit of {whole:.0f} s on 40,000 rows stops within {max(delays):.2f} s.")


def predicting(files: list[Path]) -> None:
    rows = []
    for file in files:
        data = Table(str(file))
        model = PerPairSFSLearner()(data)
        coupled, some = model.ensemble, data[:2000]
        dag = replace(coupled, options=replace(coupled.options, decoding="dag"))  # the same SVMs
        X, scaled = model.data_to_model_domain(some).X, orange_svm().preprocess(data)
        svc = SVC(C=10).fit(scaled.X, scaled.Y)
        calls = (coupled.probabilities, X), (dag.probabilities, X), (svc.predict, scaled.X[:2000])
        speeds = [f"{1e6 * seconds(*call) / len(some):.0f}" for call in calls]
        rows.append([file.name.split(".")[0], *speeds])
    print_table("Predicting, microseconds a row", ["set", "ours", "with the DAG", "SVC"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=lambda name: Path(name).resolve())
    parser.add_argument("--against", metavar="COMMIT", help="fit the files with that version too")
    options = parser.parse_args()
    print_machine()
    PerPairSFSClassifier().fit(np.eye(4), [0, 0, 1, 1])
    growth()
    cancelling()
    if options.files:
        predicting(options.files)
    if options.against:
        against_release(options.against, options.files)


if __name__ == "__main__":
    main()
