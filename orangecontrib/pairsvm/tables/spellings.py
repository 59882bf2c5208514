"""Labels that differ only in how they are typed, such as 'Male' and 'male '."""

import re
from collections import defaultdict

import numpy as np
from Orange.data import DiscreteVariable, Table

from .phrases import plain_label

# As in the vowel hId and the genotype Aa.
MEANT_CAPITALS = re.compile(r"[a-z][A-Z]|^(?i:([a-z])\1)$")


def twins(variable: DiscreteVariable) -> list[list[int]]:
    """Each set of two or more values with one plain spelling."""
    alike = defaultdict(list)
    for index, value in enumerate(variable.values):
        if not MEANT_CAPITALS.search(value):
            alike[plain_label(value)].append(index)
    return [each for each in alike.values() if each[1:]]


def are_letters(variable: DiscreteVariable, values: list[int]) -> bool:
    """'a' and 'A' may be two letters to recognise, or one answer. Only the user can tell."""
    labels = {variable.values[each].strip() for each in values}
    return len(labels) > 1 and all(len(label) == 1 for label in labels)


def usual_spellings(data: Table, variable: DiscreteVariable) -> np.ndarray:
    """For each of the variable's values, and then for a gap, the commonest of its twins."""
    usual = np.r_[np.arange(len(variable.values)), np.nan]
    for values in (each for each in twins(variable) if not are_letters(variable, each)):
        usual[values] = max(values, key=lambda each: np.sum(data.get_column(variable) == each))
    return usual


def respelled(data: Table, variable: DiscreteVariable) -> np.ndarray:
    """Its column, in the usual spellings."""
    values = np.nan_to_num(data.get_column(variable), nan=-1).astype(int)
    return usual_spellings(data, variable)[values]


def merged_columns(data: Table) -> tuple[str, ...]:
    """The features, and the target, in which some row is not in its usual spelling."""
    return tuple(
        variable.name
        for variable in data.domain.variables
        if variable.is_discrete
        and twins(variable)
        and not np.array_equal(respelled(data, variable), data.get_column(variable), True)
    )
