"""Which tables get a stricter test, and on which it scores clearly lower.

Run: python -m benchmarks.stricter [TABLE_OR_FOLDER ...]
"""

from argparse import ArgumentParser

from Orange.data import Table

from orangecontrib.pairsvm.learner import PerPairSFSLearner

from .common import add_data_arguments, chosen_tables, print_machine, print_table, run_all


def trial(name: str, data: Table) -> list[list[str]]:
    record = PerPairSFSLearner(n_jobs=1).held_out(data)
    if not (screened := record.stricter):
        return []
    usual = record.validation()
    lower = {(each.kind, each.column) for each in usual.stricter}
    return [
        [name, concern.kind, ", ".join(concern.names)]
        + [f"{100 * test.accuracy.value:.1f}" for test in (usual, stricter.validation())]
        + ["yes" * ((concern.kind, concern.columns[0]) in lower)]
        for concern, stricter in screened.items()
    ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_data_arguments(parser)
    tables = chosen_tables(parser.parse_args())
    print_machine()
    rows = [row for found in run_all(trial, list(tables.items())) for row in found]
    header = ["set", "concern", "by", "usual", "stricter", "clearly lower"]
    print_table(f"Of {len(tables)} tables", header, rows)


if __name__ == "__main__":
    main()
