"""Whether flagged rows are wrong more often, and what explaining costs.

Run: python -m benchmarks.flags {errors,cost} [TABLE_OR_FOLDER ...]
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable

import numpy as np
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from orangecontrib.pairsvm.explanation.explained import FLAGS, ExplainedRows
from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all

MOST_ROWS, FOLDS, SPOILT_SHARE = 600, 3, 0.1


def sampled(data: Table) -> Table:
    return data[np.random.default_rng(0).permutation(len(data))[:MOST_ROWS]]


def with_gaps(data: Table) -> Table:
    """A tenth of the values are missing."""
    spoilt = data.copy()
    with spoilt.unlocked():
        spoilt.X[np.random.default_rng(0).random(data.X.shape) < SPOILT_SHARE] = np.nan
    return spoilt


def with_slips(data: Table) -> Table:
    """In a tenth of the rows, one number's decimal point has slipped by a place."""
    spoilt, random = data.copy(), np.random.default_rng(0)
    numeric = np.flatnonzero([variable.is_continuous for variable in data.domain.attributes])
    rows = np.flatnonzero(random.random(len(data)) < SPOILT_SHARE * bool(len(numeric)))
    with spoilt.unlocked():
        spoilt.X[rows, random.choice(numeric, len(rows))] *= random.choice([0.1, 10], len(rows))
    return spoilt


CONDITIONS: dict[str, Callable[[Table], Table]] = {
    "as they are": lambda data: data,
    "with gaps": with_gaps,
    "with slips": with_slips,
}


def held_out_marks(data: Table) -> np.ndarray:
    """Conditions by rows by marks: whether the answer is wrong, and then each flag."""
    data, parts = sampled(data[~np.isnan(data.Y)]), []
    for train, test in StratifiedKFold(FOLDS).split(data.X, data.Y):
        model = PerPairSFSLearner(n_jobs=1)(data[train])
        actual = model.classes_in(data[test])
        found = (ExplainedRows(model, f(data[test]), lambda *_: None) for f in CONDITIONS.values())
        parts.append([np.column_stack([rows.predicted != actual, rows.flags]) for rows in found])
    return np.concatenate(parts, axis=1)


def error_rates(tables: list[tuple[np.ndarray, np.ndarray]]) -> tuple[int, float, float]:
    """From each table's wrong and flagged rows: the flagged rows, their errors and the others'.

    A table's other rows count as often as it has flagged ones. If they were simply pooled, a flag
    would look good for being common on hard tables.
    """
    mixed = [(wrong, flagged) for wrong, flagged in tables if flagged.any() and not flagged.all()]
    count = sum(flagged.sum() for _, flagged in mixed)
    own = sum(wrong[flagged].sum() for wrong, flagged in mixed)
    others = sum(wrong[~flagged].mean() * flagged.sum() for wrong, flagged in mixed)
    return count, own / max(count, 1), others / max(count, 1)


def errors(tables: dict[str, Table]) -> None:
    marks, lines = run_all(held_out_marks, [(data,) for data in tables.values()]), []
    total = sum(each.shape[1] for each in marks)
    for column, label in enumerate(FLAGS.values(), 1):
        for place, condition in enumerate(CONDITIONS):
            count, own, others = error_rates([each[place].T[[0, column]] for each in marks])
            if count:
                shares = f"{count / total:.1%}", f"{own:.0%}", f"{others:.0%}"
                lines.append([label, condition, *shares, f"{own / max(others, 1e-9):.1f}"])
    header = ["flag", "new rows", "flagged", "of those, wrong", "of the others", "ratio"]
    print_table(f"{total:,} held-out rows of {len(marks)} tables", header, lines)


def cost(tables: dict[str, Table]) -> None:
    rows = []
    for name, whole in tables.items():
        model, data = PerPairSFSLearner()(whole), sampled(whole)
        few = data[:30]
        start = time.perf_counter()
        for row in range(len(few)):
            model.explain(few[row : row + 1])
        middle = time.perf_counter()
        model.explain(data)
        alone, among = (middle - start) / len(few), (time.perf_counter() - middle) / len(data)
        rows.append([name, f"{1e3 * alone:.0f}", f"{1e3 * among:.1f}"])
    print_table("Explaining", ["set", "a row alone, ms", "a row among many, ms"], rows)


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (errors, cost)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    add_data_arguments(parser)
    parser.set_defaults(rows=10**9)  # `sampled` cuts them
    options = parser.parse_args()
    print_machine()
    measures[options.measure](chosen_tables(options))
