"""The groups that a column's values make of a table's rows, and folds that split none."""

import re

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from .columns import category_texts

NO_NAME = ("", "?", "nan", "none")
FOLDS = 5
FOLD_COLUMN = "Fold by {}"
# The last part of m7_1, m7-b, m7 (2), m7a and m7r2.
ENDING = re.compile(r"([\W_]+[^\W_]+\)?|(?<=\d)[a-z]+\d*)$")
MOST_ENDINGS = 3  # as in m7_1_scan.png
LONGEST_ID = 250  # longer texts are prose, and slow to search


def labels_of(data: Table, variable: Variable) -> np.ndarray:
    """A whole number for each row, the same within a group. A row with no name stands alone."""
    column = data.get_column(variable) if variable.is_continuous else names_of(data, variable)
    unknown = np.isnan(column) if variable.is_continuous else column == ""
    labels = np.empty(len(column), int)
    names, labels[~unknown] = np.unique(column[~unknown], return_inverse=True)
    labels[unknown] = len(names) + np.arange(unknown.sum())
    return labels


def names_of(data: Table, variable: Variable) -> np.ndarray:
    """Each row's group by name; empty where it has none."""
    names = _plain_names(data, variable)
    stems = _stems(names, variable)
    return names if stems is None else stems


def goes_by_stem(data: Table, variable: Variable) -> bool:
    """Whether each row has an id of its own, whose start names the group."""
    return _stems(_plain_names(data, variable), variable) is not None


def _plain_names(data: Table, variable: Variable) -> np.ndarray:
    """People type one name with other capitals and spaces."""
    column = category_texts(data, variable) if variable.is_discrete else data.get_column(variable)
    if variable.is_continuous:
        column = np.char.mod("%.15g", column)
    names = np.char.lower(np.char.strip(column.astype(str)))
    return np.where(np.isin(names, NO_NAME), "", names)


def _stems(names: np.ndarray, variable: Variable) -> np.ndarray | None:
    known = names != ""
    distinct = len(np.unique(names[known]))
    are_ids = distinct >= 0.9 * known.sum() and max(map(len, names), default=0) <= LONGEST_ID
    if variable.is_continuous or not are_ids:
        return None
    for _ in range(MOST_ENDINGS):
        names = np.array([ENDING.sub("", name) for name in names], str)
        if (stems := len(np.unique(names[known]))) < 0.9 * distinct:
            return names if stems > 1 else None
    return None


def with_folds(data: Table, name: str) -> Table:
    """The table with a first meta column of folds that split no group, and share out each class.

    The column `name` becomes a meta attribute, so that no learner takes it for a feature.
    """
    labels = labels_of(data, data.domain[name])
    _, classes = np.unique(data.get_column(data.domain.class_var), return_inverse=True)
    counts = np.zeros((labels.max() + 1, classes.max() + 1))
    np.add.at(counts, (labels, classes), 1)
    shares = counts / counts.sum(axis=0)
    filled = np.zeros((min(FOLDS, len(counts)), counts.shape[1]))
    fold_of = np.empty(len(counts))
    shuffled = np.random.RandomState(0).permutation(len(counts))
    for group in sorted(shuffled, key=lambda group: -shares[group].max()):
        # Into the fold that has least of its classes; of those, into the smallest.
        fold_of[group] = fold = np.lexsort((filled.sum(axis=1), filled @ shares[group]))[0]
        filled[fold] += shares[group]
    domain = data.domain
    values = [str(fold + 1) for fold in range(len(filled))]
    folds = DiscreteVariable(get_unique_names(domain, FOLD_COLUMN.format(name)), values=values)
    features = [variable for variable in domain.attributes if variable.name != name]
    moved = [variable for variable in domain.attributes if variable.name == name]
    # First, because Test & Score offers the first categorical meta.
    ordered = Domain(features, domain.class_vars, (folds, *domain.metas, *moved))
    return data.add_column(folds, fold_of[labels], to_metas=True).transform(ordered)


def folded_by(domain: Domain) -> str | None:
    """The column that `with_folds` kept together. One fold alone may show too little to tell."""
    prefix = FOLD_COLUMN.format("")
    names = (v.name.removeprefix(prefix) for v in domain.metas if v.name.startswith(prefix))
    return next((name for name in names if name in domain), None)
