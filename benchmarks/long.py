"""Long tables and wide categories, on one thread. Let nothing else run beside it."""

import argparse
import time
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from Orange.data import DiscreteVariable, Table
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from orangecontrib.pairsvm import PerPairSFSLearner

from .common import add_data_arguments, chosen_tables, load, print_machine, print_table, seconds

NOISE_VALUES = 2000


def ours(train: Table, test: Table) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    model = PerPairSFSLearner(n_jobs=1)(train)
    return time.perf_counter() - start, model(test, model.Probs)


def boosted(trees: Any, frame: pd.DataFrame, y: np.ndarray, rows: int) -> tuple[float, np.ndarray]:
    """Learns from the first `rows`, and answers the others."""
    start = time.perf_counter()
    trees.fit(frame[:rows], y[:rows])
    return time.perf_counter() - start, trees.predict_proba(frame[rows:])


def error(y: np.ndarray, probabilities: np.ndarray) -> float:
    if probabilities.shape[1] == 2:
        return 1 - roc_auc_score(y, probabilities[:, 1])
    return log_loss(y, probabilities, labels=range(probabilities.shape[1]))


def against_boosting(tables: dict[str, Table]) -> None:
    rows, ratios = [], []
    for name, data in tables.items():
        parts = train_test_split(range(len(data)), test_size=1 / 3, stratify=data.Y, random_state=0)
        data, size = data[sorted(parts[0]) + parts[1]], len(parts[0])
        categories = [k for k, each in enumerate(data.domain.attributes) if each.is_discrete]
        frame = pd.DataFrame(data.X)
        frame[categories] = frame[categories].fillna(-1).astype(int)
        catboost = partial(
            CatBoostClassifier, iterations=400, thread_count=1, verbose=0, allow_writing_files=False
        )
        peers = (
            catboost(cat_features=categories),
            catboost(),
            HistGradientBoostingClassifier(random_state=0),
        )
        own, probabilities = ours(data[:size], data[size:])
        times, answers = zip(*(boosted(each, frame, data.Y, size) for each in peers), strict=True)
        errors = [error(data.Y[size:], each) for each in answers]
        ratios.append(
            np.r_[own / np.array(times), error(data.Y[size:], probabilities) / np.array(errors)]
        )
        rows.append([name, size, f"{own:.2f}", *(f"{each:.2f}" for each in ratios[-1])])
    rows.append(["**geometric mean**", "", "", *(f"{each:.2f}" for each in gmean(ratios))])
    names = ["CatBoost", "CatBoost on codes", "histogram boosting"]
    header = [f"{kind} over {name}" for kind in ("time", "error") for name in names]
    print_table("A default fit", ["set", "rows", "ours, s", *header], rows)


def with_a_noise_category(tables: dict[str, Table]) -> None:
    rows, noise = [], DiscreteVariable("noise", [f"v{k}" for k in range(NOISE_VALUES)])
    for name, plain in tables.items():
        codes = np.random.default_rng(0).integers(NOISE_VALUES, size=len(plain))
        times, learner = [], PerPairSFSLearner(n_jobs=1)
        for data in (plain, plain.add_column(noise, codes)):
            model = learner(data)
            times.append([seconds(learner, data), seconds(model.explain, data[:50])])
        kept = any(model.features.index(noise) in pair.subset for pair in model.ensemble.pairs)
        rows.append([name, *(f"{each:.2f}" for each in np.divide(*times[::-1])), "yes" * kept])
    header = ["set", "fit", "explanation", "kept"]
    print_table(f"Time with a noise category of {NOISE_VALUES} values, over without", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    parser.add_argument("--only", choices=["boosting", "category"])
    parser.set_defaults(rows=50_000)
    options = parser.parse_args()
    print_machine()
    warnings.simplefilter("ignore")
    PerPairSFSLearner()(load("iris"))
    with threadpool_limits(1):
        if options.only != "category":
            against_boosting(chosen_tables(options))
        if options.only != "boosting":
            with_a_noise_category(chosen_tables(options))


if __name__ == "__main__":
    main()
