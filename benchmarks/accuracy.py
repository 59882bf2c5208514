"""Our defaults against what a user would pick instead, in Orange's 5-fold cross-validation."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import RandomForestLearner, SVMLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation
from sklearn.metrics import accuracy_score, f1_score, log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from orangecontrib.pairsvm.learner import PerPairSFSLearner, PerPairSFSModel

from .common import SETS, load, print_machine, print_table, run_all, with_noise

PURE_NOISE = "pure noise"
ours = partial(PerPairSFSLearner, n_jobs=1)
orange_svm = partial(SVMLearner, probability=True, max_iter=-1)  # the widget's, with no step limit


def svm_grid(columns: int) -> GridSearchCV:
    return GridSearchCV(SVC(), {"C": [1, 10, 100], "gamma": np.array([0.1, 0.3, 1, 3]) / columns})


class TunedSVM(Learner):
    def fit_storage(self, data: Table) -> Model:
        scaled = orange_svm().preprocess(data)
        best = svm_grid(scaled.X.shape[1]).fit(scaled.X, scaled.Y).best_params_
        return orange_svm(**best)(data)


RIVALS: dict[str, Callable[[], Learner]] = {
    "default": ours,
    "shared": partial(ours, selection="shared"),
    "none": partial(ours, selection="none"),
    "Orange's SVM": orange_svm,
    "tuned SVM": TunedSVM,
    "Random Forest": partial(RandomForestLearner, n_estimators=100, random_state=0),
}
VARIANTS: dict[str, Callable[[], Learner]] = {
    "default": ours,
    "floating": partial(ours, floating=True),
}
for label, keywords in {
    "vote": {"decoding": "vote"},
    "dag": {"decoding": "dag"},
    "ova": {"coding": "ova"},
    "ecoc": {"coding": "ecoc"},
}.items():
    VARIANTS[label] = partial(ours, **keywords)
    VARIANTS[f"{label}, no selection"] = partial(ours, selection="none", **keywords)
VARIANTS["default, no selection"] = RIVALS["none"]


def table(name: str, noise: int, seed: int) -> Table:
    if name != PURE_NOISE:
        return with_noise(load(name), noise, seed)
    domain = Domain([], DiscreteVariable("class", values=("a", "b", "c")))
    return with_noise(Table.from_numpy(domain, np.zeros((60, 0)), np.arange(60) % 3), noise, seed)


def measure(learner: str, name: str, noise: int, seed: int) -> tuple[float, ...]:
    """Accuracy, macro F1, log loss, and the share of features kept."""
    data = table(name, noise, seed)
    validation = CrossValidation(k=5, random_state=seed, store_models=True)
    results = validation(data, [(RIVALS | VARIANTS)[learner]()], suppresses_exceptions=False)
    actual, predicted = results.actual, results.predicted[0]
    sizes = [
        len(subset) / len(data.domain.attributes)
        for model in results.models.ravel()
        if isinstance(model, PerPairSFSModel)
        for subset in model.subsets.values()
    ]
    return (
        100 * accuracy_score(actual, predicted),
        100 * f1_score(actual, predicted, average="macro"),
        log_loss(actual, results.probabilities[0], labels=range(len(data.domain.class_var.values))),
        100 * np.mean(sizes or [1]),
    )


def compare(learners: list[str], names: list[str], noise: int, seeds: int) -> None:
    jobs = [(each, n, noise, s) for each in learners for n in names for s in range(seeds)]
    scores = np.reshape(
        list(run_all(measure, jobs).values()), (len(learners), len(names), seeds, 4)
    )
    by_set = scores.mean(axis=2)
    rows = [
        [Path(name).name.split(".")[0], *(f"{value:.1f}" for value in by_set[:, place, 0])]
        for place, name in enumerate(names)
    ]
    labels = ("**mean accuracy**", "macro F1", "log loss", "features kept, %")
    for label, digits, means in zip(labels, (2, 1, 3, 0), by_set.mean(axis=1).T, strict=True):
        rows.append([label, *(f"{value:.{digits}f}" for value in means)])
    print_table(f"With {noise} noise columns, {seeds} seeds", ["set", *learners], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="*", default=SETS, help="files to use instead of the nine sets"
    )
    parser.add_argument("--variants", action="store_true", help="other codings and searches")
    parser.add_argument("--noise", type=int, nargs="+", default=[0, 20], help="noise columns")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    learners = list(VARIANTS if options.variants else RIVALS)
    for noise in options.noise:
        compare(learners, options.data, noise, options.seeds)
    if options.data == SETS and not options.variants:
        compare(learners, [PURE_NOISE], 200, 10)


if __name__ == "__main__":
    main()
