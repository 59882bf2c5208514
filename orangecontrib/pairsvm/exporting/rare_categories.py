"""Make a model forget its categories of under three rows, whose names may point at a person."""

from contextlib import suppress
from copy import copy
from functools import cache

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Lookup, MappingTransform

from ..core.hiding.groups import are_enough
from ..model import PerPairSFSModel
from ..tables.checks import usable_rows
from ..tables.columns import by_category, is_edited, trail, transformed
from ..tables.conversion import MismatchError, converted
from ..tables.subjects import group_labels
from .carrying import typed_variables


def common_categories(model: PerPairSFSModel) -> dict[Variable, list[str]]:
    """By the columns that a file asks for, of those that have rare ones too."""
    data = model.original_data
    assert data is not None
    groups, rows = group_labels(data, model.group_by), usable_rows(data)
    subjects, found = rows if groups is None else groups[rows], {}
    for variable in (each for each in typed_variables(model) if each.is_discrete):
        # A step before training may have replaced the column, so go by what it made of each.
        made = Domain([each for each in data.domain.attributes if variable in trail(each)])
        signs = by_category(variable, made.attributes)[:-1]
        X = transformed(data, made).to_dense().X[rows]
        named = zip(variable.values, signs, strict=True)
        common = [name for name, sign in named if are_enough(subjects[(sign == X).all(axis=1)])]
        if len(common) < len(variable.values):
            found[variable] = common
    return found


def can_forget(model: PerPairSFSModel, variable: Variable) -> bool:
    """Whether it reached training as itself, so that the training table still fits the model."""
    made = [each for each in model.original_domain.attributes if variable in trail(each)]
    return all(each.is_discrete and each.name == variable.name for each in made)


def forget_rare_categories(model: PerPairSFSModel) -> None:
    """They become unknown, as new ones are. Each column that is made from them is made anew."""
    common = {v: names for v, names in common_categories(model).items() if can_forget(model, v)}
    trained = model.original_domain
    given = {each for variable in trained.attributes for each in trail(variable)}

    @cache
    def anew(variable: Variable) -> Variable:
        if variable in common:
            return _only(common[variable] or ["?"], variable)
        if common.keys().isdisjoint(trail(variable)):
            return variable
        made = _made_from(anew(variable.compute_value.variable), variable)
        # A table's column with rare categories would be taken for this later step of its name.
        is_mistaken = is_edited(made) and variable not in given and made.name in trained
        return made.copy(name=f"{made.name} (encoded)") if is_mistaken else made

    def domain_anew(domain: Domain) -> Domain:
        return Domain(list(map(anew, domain.attributes)), domain.class_vars, domain.metas)

    if common:
        model.domain, model.all_columns = domain_anew(model.domain), domain_anew(model.all_columns)
        model.original_domain = domain_anew(model.original_domain)
        model.features = tuple(map(anew, model.features))


def _only(names: list[str], variable: Variable) -> Variable:
    """The `variable` with just these categories, which reads a table as the file does."""
    kept, indices = DiscreteVariable(variable.name, names), {}
    if isinstance(variable.compute_value, Lookup):  # their names before Edit Domain still count
        table = [names.index(name) if name in names else np.nan for name in variable.values]
        return kept.copy(Lookup(variable, np.array(table, float)))
    each = Table.from_numpy(Domain([variable]), np.c_[: len(variable.values)])
    for index in range(len(each)):
        with suppress(MismatchError):  # a rare 'Baker' is the common 'baker'
            indices[index] = converted(each[index : index + 1], variable, kept)[0]
    return kept.copy(MappingTransform(variable, indices, float))


def _made_from(source: Variable, variable: Variable) -> Variable:
    """The `variable`, computed as before, but from a `source` that may have fewer categories."""
    how = copy(variable.compute_value)
    if not source.is_discrete:
        how.variable = source
        return variable.copy(copy(how))  # a copy renews what Orange has cached about the source
    indices = {name: float(index) for index, name in enumerate(how.variable.values)}
    kept = np.array([indices.get(name, np.nan) for name in source.values])
    if variable.is_discrete and isinstance(how, ReplaceUnknowns):
        imputed = next(iter(np.flatnonzero(kept == how.value)), np.nan)
        return DiscreteVariable(variable.name, source.values, ReplaceUnknowns(source, imputed))
    results = how.transform(np.r_[kept, np.nan]).astype(float)
    if variable.is_discrete:
        reached = np.unique(results[~np.isnan(results)])
        names = [variable.values[int(each)] for each in reached]
        results = np.where(np.isnan(results), np.nan, reached.searchsorted(results))
        variable = DiscreteVariable(variable.name, names or ["?"])
    return variable.copy(Lookup(source, results[:-1], results[-1]))
