"""Whether each class is listed for as many of its new rows as promised, and at what price.

Run: python -m benchmarks.plausible [TABLE_OR_FOLDER ...]
"""

from argparse import ArgumentParser

import numpy as np
from Orange.data import Table

from orangecontrib.pairsvm.core.validation.outer import Fold
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.tables.testing import outer_folds

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all

COVERAGE, FEWEST_ROWS = 0.9, 30


def tested(data: Table, fold: Fold) -> np.ndarray:
    """For each test row: its class, whether that is listed, and whether just one class is."""
    model, names = PerPairSFSLearner(n_jobs=1).validated(data[fold.train]), data.domain.class_var
    answers = zip(data.Y[fold.test], model.plausible(data[fold.test], COVERAGE), strict=True)
    return np.array([(y, names.str_val(y) in listed, len(listed) == 1) for y, listed in answers])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    print_machine()
    lines, all_found, all_single = [], [], []
    for name, data in chosen_tables(parser.parse_args()).items():
        jobs = [(data, fold) for fold in outer_folds(data, None, seed=1)]
        classes, listed, single = np.concatenate(run_all(tested, jobs)).T
        sizes, hits = (np.bincount(classes.astype(int), each) for each in (None, listed))
        found = hits[sizes >= FEWEST_ROWS] / sizes[sizes >= FEWEST_ROWS]
        all_found += found.tolist()
        all_single.append(single.mean())
        lines.append(_line(name, found, single.mean()))
    lines.append(_line("all", np.array(all_found), float(np.mean(all_single))))
    header = ["set", "classes", "found, mean", "lowest class", "under 88%", "single answers"]
    print_table(f"A promise of {COVERAGE:.0%}, for classes of {FEWEST_ROWS} rows", header, lines)


def _line(name: str, found: np.ndarray, single: float) -> list[object]:
    shares = [f"{found.mean():.1%}", f"{found.min():.1%}"] if len(found) else ["", ""]
    return [name, len(found), *shares, (found < 0.88).sum(), f"{single:.0%}"]


if __name__ == "__main__":
    main()
