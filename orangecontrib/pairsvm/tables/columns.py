"""From the user's variables to numeric columns, and back."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Lookup

from ..core.data.encoding import Encoding
from .origins import trail

GLANCE_ROWS = 500


class EncodeCategories:
    """Core's `Encoding` as Orange's variables, so that new tables follow it. Metas are dropped.

    Imputing and scaling are left to the classifier, which copes with weights and constants.
    """

    def __init__(self, finds_tick_boxes: bool = True) -> None:
        self.finds_tick_boxes = finds_tick_boxes
        self.tick_boxes: list[Variable] = []  # of the last table

    def __call__(self, data: Table) -> Table:
        given, X = data.domain.attributes, data.to_dense().X if data.is_sparse() else data.X
        categorical = [place for place, variable in enumerate(given) if variable.is_discrete]
        encoding = Encoding.of(X, categorical, self.finds_tick_boxes)
        names, columns = {variable.name for variable in data.domain.variables}, []
        for place, variable in enumerate(given):
            if variable.is_discrete:
                columns += _indicators(variable, encoding, place, names)
            elif place in encoding.unticked:
                columns.append(variable.copy(ReplaceUnknowns(variable, encoding.unticked[place])))
            else:
                columns.append(variable)
        self.tick_boxes = [given[place] for place in encoding.unticked]
        return transformed(data, Domain(columns, data.domain.class_vars))


def transformed(data: Table, domain: Domain) -> Table:
    """Without numpy's false alarm: Lookup casts unknown categories, then sets them aside."""
    with np.errstate(invalid="ignore"):
        return data.transform(domain)


def category_texts(data: Table, variable: DiscreteVariable) -> np.ndarray:
    """Each row's category by name; empty where it is unknown."""
    places = np.nan_to_num(data.get_column(variable), nan=-1).astype(int)
    return np.array([*variable.values, ""], object)[places]


def first_texts(data: Table, variable: Variable) -> list[str]:
    """The first cells of a column of categories or text; unknown ones are empty."""
    column = data.get_column(variable)[:GLANCE_ROWS].tolist()
    if variable.is_discrete:
        return ["" if value != value else variable.values[int(value)] for value in column]
    return ["" if value != value else str(value) for value in column]


def _indicators(
    variable: DiscreteVariable, encoding: Encoding, place: int, names: set[str]
) -> list[Variable]:
    values = np.r_[np.arange(max(1, len(variable.values))), np.nan]
    labels = [variable.values[int(value)] for value in encoding.seen[place]] or ["?"]
    indicators = []
    for label, column in zip(labels, encoding.columns(place, values).T, strict=True):
        name = f"{variable.name}={label}"
        while name in names:
            name += "'"
        names.add(name)
        lookup = Lookup(variable, column[:-1].copy(), float(column[-1]))
        indicators.append(ContinuousVariable(name, compute_value=lookup))
    return indicators


def group_by_source(columns: Domain, given: Domain) -> dict[Variable, list[int]]:
    """Each column under the user's variable that it comes from, in column order."""
    own = set(given.attributes)
    groups: dict[Variable, list[int]] = {}
    for index, column in enumerate(columns.attributes):
        groups.setdefault(_source(column, own), []).append(index)
    return groups


def _source(column: Variable, own: set[Variable]) -> Variable:
    """Where the trail ends early, as with PCA, the last variable on it stands as a feature."""
    steps = list(trail(column))
    return next((variable for variable in steps if variable in own), steps[-1])
