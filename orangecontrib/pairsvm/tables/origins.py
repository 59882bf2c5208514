"""How a widget computed a variable, and from which others."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from Orange.data import Variable
from Orange.preprocess.transformation import (
    Identity,
    Indicator,
    Lookup,
    MappingTransform,
    Normalizer,
)

from .spelling import plain_spelling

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
    if projection := _projection(variable):
        return projection.pre_domain.attributes
    if hasattr(how, "expression"):  # Formula
        return [source for _name, source in how.args]
    return None


def _projection(variable: Variable) -> Any:
    """The fitted PCA that it is a component of, or None."""
    return getattr(getattr(variable.compute_value, "compute_shared", None), "projection", None)


def are_computed_alike(first: Variable, second: Variable) -> bool:
    """Orange tells apart a PCA from its repeat, and a formula from itself with other spacing."""
    one, other = first.compute_value, second.compute_value
    if hasattr(one, "expression") and hasattr(other, "expression"):
        are_alike = ast.dump(ast.parse(one.expression)) == ast.dump(ast.parse(other.expression))
    elif _projection(first) and _projection(second):
        axes = [_projection(v).components_[v.compute_value.feature] for v in (first, second)]
        are_alike = axes[0].shape == axes[1].shape and np.allclose(*axes)
    else:
        return False
    return are_alike and sources_of(first) == sources_of(second)


def is_rescaled(variable: Variable) -> bool:
    return any(isinstance(each.compute_value, Normalizer) for each in trail(variable))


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
