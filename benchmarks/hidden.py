"""What it costs to hide the training rows: a model beside itself as exported, on 4 folds.

Run: python -m benchmarks.hidden [TABLE_OR_FOLDER ...]
"""

from argparse import ArgumentParser

import numpy as np
from Orange.classification import Model
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from orangecontrib.pairsvm.exporting.hidden import without_rows
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.model import PerPairSFSModel
from orangecontrib.pairsvm.predictor.doubts import novelty_scores

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all

GAPS = 0.3
FIGURES = {"accuracy": ".1f", "log loss": ".3f", "with gaps": ".1f", "unlike": ".1f"}


def trial(data: Table) -> list[float]:
    """Each of the FIGURES, of the model and then of it as exported."""
    data = data[~np.isnan(data.Y)]
    found = np.zeros((len(data), len(FIGURES), 2))
    for train, test in StratifiedKFold(4, shuffle=True, random_state=0).split(data.Y, data.Y):
        model = PerPairSFSLearner(n_jobs=1)(data[train])
        found[test] = np.dstack([scores(each, data[test]) for each in (model, without_rows(model))])
    return list(found.mean(axis=0).ravel())


def scores(model: PerPairSFSModel, data: Table) -> np.ndarray:
    """Rows by FIGURES."""
    (named, chances), gapped, own = model(data, Model.ValueProbs), data.copy(), model.ensemble
    with gapped.unlocked():
        gapped.X[np.random.default_rng(0).random(data.X.shape) < GAPS] = np.nan
    loss = -np.log(chances[np.arange(len(data)), data.Y.astype(int)].clip(1e-6))
    X = own.narrowed(model.data_to_model_domain(data).X)
    unlike = novelty_scores(own.predictor, own.limits, X) > 1
    return np.c_[100 * (named == data.Y), loss, 100 * (model(gapped) == data.Y), 100 * unlike]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    tables = chosen_tables(parser.parse_args())
    print_machine()
    found = run_all(trial, [(data,) for data in tables.values()])
    named = [*zip(tables, found, strict=True), ("mean", np.mean(found, axis=0))]
    header = ["set", *(text for figure in FIGURES for text in (figure, "as exported"))]
    rows = [(name, *map(format, own, np.repeat([*FIGURES.values()], 2))) for name, own in named]
    print_table("Hiding the training rows", header, rows)


if __name__ == "__main__":
    main()
