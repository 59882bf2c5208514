"""Pairwise Explanation's outputs, as Orange tables."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names

from .explained import FLAGS, AllReasons, ExplainedRows, Verdicts


def explained_table(rows: ExplainedRows, verdicts: Verdicts, reasons: AllReasons) -> Table:
    """The data, with the answers as further meta attributes."""
    data, domain = rows.data, rows.data.domain
    labels = ["Verdict", "Grounds", "Plausible classes", "Predicted", "Probability", "Rival"]
    labels += ["Main reasons", "Flagged", *(label.capitalize() for label in FLAGS.values())]
    verdict, grounds, plausible, predicted, probability, rival, main, *flags = get_unique_names(
        domain, labels
    )
    indices = range(len(data))
    columns = {
        StringVariable(verdict): [verdicts.text(row) for row in indices],
        StringVariable(grounds): [" ".join(verdicts.grounds(row)) for row in indices],
        StringVariable(plausible): [verdicts.classes(row) for row in indices],
        **_class_column(rows, predicted, rows.predicted),
        ContinuousVariable(probability, number_of_decimals=3): rows.chances,
        **_class_column(rows, rival, rows.rivals),
        StringVariable(main): reasons.texts,
    }
    for name, flagged in zip(flags, [rows.flags.any(axis=1), *rows.flags.T], strict=True):
        columns[DiscreteVariable(name, ("No", "Yes"))] = flagged
    table = data.transform(Domain(domain.attributes, domain.class_vars, [*domain.metas, *columns]))
    with table.unlocked(table.metas):
        for variable, column in columns.items():
            table.set_column(variable, np.array(column, object if variable.is_string else float))
    return table


def contributions_table(rows: ExplainedRows, reasons: AllReasons) -> Table:
    """A column for each feature that the model reads: how far it speaks for Predicted."""
    names = [gauge.variable.name for gauge in rows.gauges.values()]
    class_vars, metas = (
        [variable for variable in part if variable.name not in names]
        for part in (rows.data.domain.class_vars, rows.data.domain.metas)
    )
    kept = rows.data.transform(Domain([], class_vars, metas)).to_dense()
    taken = [*names, *(variable.name for variable in kept.domain)]
    predicted, rival = get_unique_names(taken, ["Predicted", "Rival"])
    added = _class_column(rows, predicted, rows.predicted) | _class_column(rows, rival, rows.rivals)
    features = [ContinuousVariable(name, number_of_decimals=3) for name in names]
    domain = Domain(features, class_vars, [*metas, *added])
    table = Table.from_numpy(
        domain, reasons.contributions, kept.Y, np.column_stack([kept.metas, *added.values()]),
        ids=kept.ids,
    )  # fmt: skip
    table.name = "Contributions"
    return table


def _class_column(
    rows: ExplainedRows, name: str, indices: np.ndarray
) -> dict[DiscreteVariable, np.ndarray]:
    variable = DiscreteVariable(name, rows.target.values)
    variable.colors = rows.target.colors
    return {variable: np.array(rows.model.classes, float)[indices]}
