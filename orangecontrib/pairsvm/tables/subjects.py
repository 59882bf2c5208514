"""Rows that belong together, such as one patient's repeated measurements."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
from Orange.data import Table, Variable
from scipy.sparse import issparse

from .evidence import Evidence
from .groups import folded_by, labels_of, names_of
from .naming import TELLING, Naming, naming_of

AUTO = "auto"
PROBES = 7


def grouping_name(data: Table, group_by: str | None) -> str | None:
    """The column that the learner's keyword stands for in this table."""
    if group_by == AUTO:
        return find_grouping(data)
    if not group_by:
        return None
    labels = group_labels(data, group_by)
    if labels is None:
        cause = "the data has no such column"
    elif data.domain[group_by] in data.domain.class_vars:
        cause = "that is the target"
    elif not labels.any():
        cause = "all rows have the same value there"
    else:
        return group_by
    raise ValueError(
        f"Rows are to be kept together by '{group_by}', but {cause}.\n"
        "Choose another column under Keep together."
    )


def group_labels(data: Table, name: str | None) -> np.ndarray | None:
    """A whole number for each row, the same within a group; None if the column is not there."""
    if name is None or name not in data.domain:
        return None
    return labels_of(data, data.domain[name])


def group_names(data: Table, name: str | None) -> set[str]:
    """The groups by their names, which unlike `group_labels` hold from one table to another."""
    if name is None or name not in data.domain:
        return set()
    return set(names_of(data, data.domain[name]).tolist()) - {""}


def left_out_note(name: str) -> str:
    return (
        f"'{name}' is not used as a feature, because it seems to name subjects.\n"
        "If it is a true feature, set the learner's Keep together to Nothing."
    )


def candidates(data: Table) -> list[str]:
    """The columns that a user may want to keep rows together by."""
    possible = {variable.name for variable in _possible_features(data)}
    features = [v for v in data.domain.attributes if v.is_discrete or v.name in possible]
    return [variable.name for variable in (*data.domain.metas, *features) if variable.name != AUTO]


def find_grouping(data: Table) -> str | None:
    """The column that plainly names subjects with several rows each, if there is one."""
    name = folded_by(data.domain)
    if len(group_names(data, name)) > 1:
        return name
    found = [each for each in _repeating(data, _possible_features(data)) if each.names_subjects()]
    return max(found, key=Evidence.preference).variable.name if found else None


def columns_like_names(data: Table) -> list[Variable]:
    """Columns that may name subjects, and may also be true features."""
    # Of a wide table, only the categories with the most values, and then the first numbers.
    tried = sorted(data.domain.attributes, key=lambda v: -len(v.values) if v.is_discrete else 0)
    features = dict.fromkeys([*_possible_features(data), *tried[: 2 * PROBES]])
    return [each.variable for each in _repeating(data, features) if each.may_name_subjects()]


def _repeating(data: Table, features: Iterable[Variable]) -> Iterator[Evidence]:
    for variable in (*data.domain.metas, *features):
        is_measured = variable.is_continuous and np.nansum(data.get_column(variable) % 1) > 0
        if is_measured or variable.is_time or naming_of(variable) is Naming.KIND:
            continue
        if (evidence := Evidence(data, variable)).repeats:
            yield evidence


def _possible_features(data: Table) -> list[Variable]:
    """Those with a telling name, or whose values keep to one class, as a few rows show.

    The File widget makes a feature of a column of repeated names. The glance spares sorting
    every column of a wide table.
    """
    features = data.domain.attributes
    keeps_to_class = np.zeros(len(features))
    if data.domain.has_discrete_class and len(data) and not issparse(data.X):
        classes = data.get_column(data.domain.class_var)
        for row in np.linspace(0, len(data) - 1, PROBES).astype(int):
            same = data.X[row] == data.X
            elsewhere = same[np.abs(classes - classes[row]) > 0].any(axis=0)
            keeps_to_class += (same.sum(axis=0) > 1) & ~elsewhere
    named = np.array([naming_of(variable) in TELLING for variable in features], bool)
    return list(compress(features, named | (keeps_to_class > PROBES / 2)))
