"""From the user's variables to numeric columns, and back."""

from collections.abc import Iterator, Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.transformation import Lookup

from ..core.options import check_dense_size


class EncodeCategories(Preprocess):
    """One 0/1 column for each category that occurs. Others become unknown; metas are dropped.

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
        for variable in data.domain.attributes:
            columns += (
                _indicators(variable, seen[variable], names) if variable in seen else [variable]
            )
        return transformed(data, Domain(columns, data.domain.class_vars))


def transformed(data: Table, domain: Domain) -> Table:
    """Without numpy's false alarm: Lookup casts unknown categories, then sets them aside."""
    with np.errstate(invalid="ignore"):
        return data.transform(domain)


def category_texts(data: Table, variable: DiscreteVariable) -> np.ndarray:
    """Each row's category by name; empty where it is unknown."""
    places = np.nan_to_num(data.get_column(variable), nan=-1).astype(int)
    return np.array([*variable.values, ""], object)[places]


def _seen_values(data: Table, variable: DiscreteVariable) -> np.ndarray:
    column = data.get_column(variable)
    return np.unique(column[~np.isnan(column)]).astype(int)


def _indicators(variable: DiscreteVariable, seen: np.ndarray, names: set[str]) -> list[Variable]:
    indicators = []
    for value in seen if len(seen) else [None]:  # an empty variable keeps one empty column
        table = np.full(max(1, len(variable.values)), np.nan)
        table[seen] = seen == value
        name = f"{variable.name}={'?' if value is None else variable.values[value]}"
        while name in names:
            name += "'"
        names.add(name)
        indicators.append(ContinuousVariable(name, compute_value=Lookup(variable, table)))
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


def trail(variable: Variable) -> Iterator[Variable]:
    """The variable, the one variable that it is computed from, and so on."""
    while isinstance(variable, Variable):
        yield variable
        variable = getattr(variable.compute_value, "variable", None)


def sources_of(variable: Variable) -> Sequence[Variable] | None:
    """What a computed variable is computed from; None if Orange's own widgets did not make it."""
    how = variable.compute_value
    if isinstance(source := getattr(how, "variable", None), Variable):
        return [source]
    if projection := getattr(getattr(how, "compute_shared", None), "projection", None):  # PCA
        return projection.pre_domain.attributes
    if hasattr(how, "expression"):  # Formula
        return [source for _name, source in how.args]
    return None
