"""The curve and the panel's columns as Orange tables."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ...panel import Curve, Panel
from ...panels.offer import with_features

FIGURES = "Balanced accuracy", "Lower limit", "Upper limit", "Accuracy"


def panels_table(curve: Curve, panels: Sequence[Panel], chosen: Panel) -> Table:
    columns = [
        ContinuousVariable("Features", number_of_decimals=0),
        ContinuousVariable("Cost"),
        *(ContinuousVariable(name, number_of_decimals=3) for name in FIGURES),
        *(DiscreteVariable(name, values=("No", "Yes")) for name in ("Suggested", "Chosen")),
    ]
    rows = [
        [len(each.features), each.cost, *test.balanced_accuracy, test.accuracy.value]
        for each, test in zip(panels, map(curve.expected, panels), strict=True)
    ]
    marks = [[each is curve.suggested, each is chosen] for each in panels]
    names = np.array([[", ".join(each.features)] for each in panels], object)
    domain = Domain(columns, None, [StringVariable("Panel")])
    table = Table.from_numpy(domain, np.c_[rows, marks], metas=names)
    table.name = "Panels"
    return table


def reduced_data(curve: Curve, panel: Panel) -> Table:
    data = curve.fitter.data
    return with_features(
        data, [data.domain[name] for name in panel.features], curve.fitter.group_by
    )
