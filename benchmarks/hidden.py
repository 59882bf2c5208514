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

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all


def trial(data: Table) -> list[float]:
    """The accuracy of the model and of it as exported, and then the log loss of each."""
    data = data[~np.isnan(data.Y)]
    found = np.zeros((2, len(data), len(data.domain.class_var.values)))
    for train, test in StratifiedKFold(4, shuffle=True, random_state=0).split(data.Y, data.Y):
        model = PerPairSFSLearner(n_jobs=1)(data[train])
        found[:, test] = [each(data[test], Model.Probs) for each in (model, without_rows(model))]
    own = found[:, np.arange(len(data)), data.Y.astype(int)].clip(1e-6)
    return [*100 * (found.argmax(axis=2) == data.Y).mean(axis=1), *-np.log(own).mean(axis=1)]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    tables = chosen_tables(parser.parse_args())
    print_machine()
    found = run_all(trial, [(data,) for data in tables.values()])
    named = [*zip(tables, found, strict=True), ("mean", np.mean(found, axis=0))]
    header = ["set", "accuracy", "as exported", "log loss", "as exported"]
    rows = [(name, *map(format, own, (".1f", ".1f", ".3f", ".3f"))) for name, own in named]
    print_table("Hiding the training rows", header, rows)


if __name__ == "__main__":
    main()
