"""From the user's variables to numeric columns, and back."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.transformation import Lookup

from ..core.options import check_dense_size
from .origins import trail

GLANCE_ROWS = 500


class EncodeCategories(Preprocess):
    """One 0/1 column for each category that occurs. Others become unknown; metas are dropped.

    A feature that holds one value or nothing is a tick box: there, an empty cell is a value too.
    Imputing and scaling are left to the classifier, which copes with weights and constants.
    """

    def __call__(self, data: Table) -> Table:
        seen = {
            variable: _seen_values(data, variable)
            for variable in data.domain.attributes
            if variable.is_discrete
        }
        if seen:
            added = sum(len(values) - 1 for values in seen.values())
            check_dense_size(len(data), len(data.domain.attributes) + added)
        names = {variable.name for variable in data.domain.variables}
        columns = []
        for variable, is_tick_box in zip(data.domain.attributes, tick_boxes(data), strict=True):
            if variable in seen:
                columns += _indicators(variable, seen[variable], names, is_tick_box)
            elif is_tick_box:
                unticked = float(
                    np.nanmax(data.get_column(variable)) == 0
                )  # 0, unless 0 is the tick
                columns.append(variable.copy(ReplaceUnknowns(variable, unticked)))
            else:
                columns.append(variable)
        return transformed(data, Domain(columns, data.domain.class_vars))


def tick_boxes(data: Table) -> np.ndarray:
    """Which features hold one value in some rows, and nothing in the others."""
    X = data.to_dense().X if data.is_sparse() else data.X
    found = np.isnan(X).any(axis=0)
    if found.any():
        found[found] = np.fmin.reduce(X[:, found]) == np.fmax.reduce(X[:, found])
    return found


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


def _seen_values(data: Table, variable: DiscreteVariable) -> np.ndarray:
    column = data.get_column(variable)
    return np.unique(column[~np.isnan(column)]).astype(int)


def _indicators(
    variable: DiscreteVariable, seen: np.ndarray, names: set[str], is_tick_box: bool
) -> list[Variable]:
    indicators, other = [], 0.0 if is_tick_box else np.nan
    for value in seen if len(seen) else [None]:  # an empty variable keeps one empty column
        table = np.full(max(1, len(variable.values)), other)
        table[seen] = seen == value
        name = f"{variable.name}={'?' if value is None else variable.values[value]}"
        while name in names:
            name += "'"
        names.add(name)
        indicators.append(ContinuousVariable(name, compute_value=Lookup(variable, table, other)))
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
