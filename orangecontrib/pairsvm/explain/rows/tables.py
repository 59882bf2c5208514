"""Pairwise Explanation's output, as an Orange table."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names

from .explained import FLAGS, ExplainedRows


def explained_table(rows: ExplainedRows, reasons: Sequence[str]) -> Table:
    """The data, with the answers as further meta attributes."""
    data, target, domain = rows.data, rows.target, rows.data.domain
    labels = ["Predicted", "Probability", "Rival", "Main reasons", "Flagged"]
    names = get_unique_names(domain, labels + [label.capitalize() for label in FLAGS.values()])
    predicted, rival = (DiscreteVariable(names[k], target.values) for k in (0, 2))
    predicted.colors = rival.colors = target.colors
    value_of = np.array(rows.model.classes)
    columns = {
        predicted: value_of[rows.predicted],
        ContinuousVariable(names[1], number_of_decimals=3): rows.probabilities,
        rival: value_of[rows.rivals],
        StringVariable(names[3]): np.array(reasons, object),
    }
    for name, flagged in zip(names[4:], [rows.flags.any(axis=1), *rows.flags.T], strict=True):
        columns[DiscreteVariable(name, ("No", "Yes"))] = flagged
    table = data.transform(Domain(domain.attributes, domain.class_vars, [*domain.metas, *columns]))
    with table.unlocked(table.metas):
        for variable, column in columns.items():
            table.set_column(variable, column if variable.is_string else column.astype(float))
    return table
