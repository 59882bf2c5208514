"""The groups that a column's values make of a table's rows, and folds that split none."""

import re
from itertools import combinations

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from .columns import category_texts
from .resemblance import Resemblance

NO_NAME = ("", "?", "nan", "none")
FOLDS = 5
FOLD_COLUMN = "Fold by {}"
PART = re.compile(r"[^\W\d_]*\d+|[^\W\d_]+")  # rep1, m3, a and txt in rep1_m3a.txt
MOST_PARTS = 12  # more are prose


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
    stems = _stems(data, variable, names)
    return names if stems is None else stems


def goes_by_stem(data: Table, variable: Variable) -> bool:
    """Whether each row has an id of its own, a part of which names the group."""
    return _stems(data, variable, _plain_names(data, variable)) is not None


def _plain_names(data: Table, variable: Variable) -> np.ndarray:
    """People type one name with other capitals and spaces."""
    column = category_texts(data, variable) if variable.is_discrete else data.get_column(variable)
    if variable.is_continuous:
        column = np.char.mod("%.15g", column)
    names = np.char.lower(np.char.strip(column.astype(str)))
    return np.where(np.isin(names, NO_NAME), "", names)


def _stems(data: Table, variable: Variable, names: np.ndarray) -> np.ndarray | None:
    """Of the ids' parts that repeat, the widest groups of rows that are alike; else the start."""
    distinct = len(set(names) - {""})
    if variable.is_continuous or distinct < 0.9 * (names != "").sum():
        return None
    parts = [PART.findall(name) for name in names]
    if (count := max(map(len, parts), default=0)) > MOST_PARTS:
        return None
    table, choices = Resemblance(data, variable), []
    for start, end in sorted(combinations(range(count + 1), 2), key=lambda at: (at[0], -at[1])):
        stems = np.array(
            [" ".join(each[start : end - count or None] or each[:1]) for each in parts]
        )
        if 1 < len(set(stems) - {""}) < 0.9 * distinct:
            labels = np.unique(stems[table.rows], return_inverse=True)[1]
            cells = len(set(zip(labels, table.classes, strict=True)))
            choices.append((table.shares(labels).sum() if cells else 0, cells, stems))
    best = max((share for share, _, _ in choices), default=0)
    alike = [(cells if best else 0, stems) for share, cells, stems in choices if share >= best / 2]
    return min(alike, key=lambda choice: choice[0])[1] if alike else None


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
