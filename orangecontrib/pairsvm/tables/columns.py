"""From the user's variables to numeric columns, and back along how widgets computed them."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import (
    Identity,
    Indicator,
    Lookup,
    MappingTransform,
    Normalizer,
)
from scipy.sparse import issparse

from ..core.data.inputs import Encoding
from .phrases import plain_spelling
from .spellings import respelled, twins, usual_spellings

EDIT_DOMAIN = "Orange.widgets.data.oweditdomain"  # by name, since importing it would load Qt
IMPUTE = "Orange.preprocess.impute"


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
    if projection := projection_of(variable):
        return projection.pre_domain.attributes
    if hasattr(how, "expression"):  # Formula
        return [source for _name, source in how.args]
    return None


def projection_of(variable: Variable) -> Any:
    """The fitted PCA that it is a component of, or None."""
    return getattr(getattr(variable.compute_value, "compute_shared", None), "projection", None)


def are_computed_alike(first: Variable, second: Variable) -> bool:
    """Orange tells apart a PCA from its repeat, and a formula from itself with other spacing."""
    one, other = first.compute_value, second.compute_value
    if hasattr(one, "expression") and hasattr(other, "expression"):
        are_alike = ast.dump(ast.parse(one.expression)) == ast.dump(ast.parse(other.expression))
    elif projection_of(first) and projection_of(second):
        axes = [projection_of(v).components_[v.compute_value.feature] for v in (first, second)]
        are_alike = axes[0].shape == axes[1].shape and np.allclose(*axes)
    else:
        return False
    return are_alike and sources_of(first) == sources_of(second)


def is_rescaled(variable: Variable) -> bool:
    return any(isinstance(each.compute_value, Normalizer) for each in trail(variable))


def only_rescales(variable: Variable) -> bool:
    """Whether it is its source but for the units and the gaps. A subclass may compute anything."""
    how = variable.compute_value
    if type(how) is Normalizer:
        return bool(0 < how.factor < np.inf)
    return type(how) in (Identity, ReplaceUnknowns)


def rescaling(variable: Variable, source: Variable | None = None) -> tuple[float, float]:
    """The variable is (value - offset) * factor, of a value in the user's units.

    Or in those of a `source`; then both are NaN if more than the units changed since.
    """
    if source is not None and variable == source:
        return 0.0, 1.0
    how = variable.compute_value
    fills_gaps = isinstance(how, ReplaceUnknownsModel | ReplaceUnknownsRandom)
    if not (only_rescales(variable) or (source is not None and fills_gaps)):
        return (0.0, 1.0) if source is None else (np.nan, np.nan)
    offset, factor = rescaling(how.variable, source)
    if type(how) is Normalizer:
        return offset + how.offset / factor, factor * how.factor
    return offset, factor


def in_units_of(source: Variable, variable: Variable, values: Any) -> np.ndarray:
    """The `values` of a `variable`, with its `rescaling` undone."""
    offset, factor = rescaling(variable, source)
    restored = np.asarray(values) / factor + offset
    return np.where(np.abs(restored) < 1e-12 * abs(offset), 0, restored)  # a zero stays zero


def by_category(source: DiscreteVariable, made: Sequence[Variable]) -> np.ndarray:
    """Categories by the columns that are `made` from them. The last row is for an empty cell."""
    values = np.c_[[*range(len(source.values)), np.nan]]
    return dense(transformed(Table.from_numpy(Domain([source]), values), Domain(made)).X)


def is_edited(variable: Variable) -> bool:
    """Whether its last step changed its type, or renamed or merged its categories."""
    how = variable.compute_value
    return isinstance(how, Lookup | MappingTransform) or type(how).__module__ == EDIT_DOMAIN


def keeps_values(variable: Variable) -> bool:
    """Whether it holds a file's own values, though renamed, edited, imputed or continuized."""
    return _first_computed(variable) is None


def is_new_formula(theirs: Variable, ours: Variable) -> bool:
    """Whether Formula supplies, from other columns, one that training read from its file."""
    computed = _first_computed(theirs)
    if computed is None or not keeps_values(ours):
        return False
    how, name = computed.compute_value, plain_spelling(ours.name)
    return hasattr(how, "expression") and all(plain_spelling(v.name) != name for _, v in how.args)


def _first_computed(variable: Variable) -> Variable | None:
    for each in trail(variable):
        how = each.compute_value
        is_copied = (
            how is None or isinstance(how, Identity | Indicator) or type(how).__module__ == IMPUTE
        )
        if not (is_copied or is_edited(each)):
            return each
    return None


class EncodeCategories:
    """Core's `Encoding` as Orange's variables, so that new tables follow it. Metas are dropped.

    Imputing and scaling are left to the classifier, which copes with weights and constants.
    """

    def __init__(self, finds_tick_boxes: bool = True, merges_spellings: bool = True) -> None:
        self.finds_tick_boxes, self.merges_spellings = finds_tick_boxes, merges_spellings
        self.tick_boxes: list[Variable] = []  # of the last table

    def __call__(self, data: Table) -> Table:
        given, X = data.domain.attributes, dense(data.X)
        categorical = [index for index, variable in enumerate(given) if variable.is_discrete]
        usual = {}
        if merged := [k for k in categorical if self.merges_spellings and twins(given[k])]:
            usual, X = {k: usual_spellings(data, given[k]) for k in merged}, X.copy()
            X[:, merged] = np.column_stack([respelled(data, given[k]) for k in merged])
        classes = np.unique(data.Y, return_inverse=True)[1]
        encoding = Encoding.of(X, classes, categorical, self.finds_tick_boxes)
        names, columns = {variable.name for variable in data.domain.variables}, []
        for index, variable in enumerate(given):
            if variable.is_discrete:
                columns += _indicators(variable, encoding, index, names, usual.get(index))
            elif index in encoding.unticked:
                columns.append(variable.copy(ReplaceUnknowns(variable, encoding.unticked[index])))
            else:
                columns.append(variable)
        self.tick_boxes = [given[index] for index in encoding.unticked]
        return transformed(data, Domain(columns, data.domain.class_vars))


def dense(X: Any) -> np.ndarray:
    return X.toarray() if issparse(X) else X


def transformed(data: Table, domain: Domain) -> Table:
    """Without numpy's false alarm: Lookup casts unknown categories, then sets them aside."""
    with np.errstate(invalid="ignore"):
        return data.transform(domain)


def category_texts(data: Table, variable: DiscreteVariable) -> np.ndarray:
    """Each row's category by name; empty where it is unknown."""
    indices = np.nan_to_num(data.get_column(variable), nan=-1).astype(int)
    return np.array([*variable.values, ""], object)[indices]


def _indicators(
    variable: DiscreteVariable, encoding: Encoding, index: int, names: set[str], usual: Any
) -> list[Variable]:
    values = np.r_[np.arange(max(1, len(variable.values))), np.nan] if usual is None else usual
    pools = encoding.seen[index]
    labels = [variable.values[int(own[0])] if len(own) == 1 else "other" for own in pools] or ["?"]
    indicators = []
    for label, column in zip(labels, encoding.columns(index, values).T, strict=True):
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
