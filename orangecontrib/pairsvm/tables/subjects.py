"""Rows that belong together, such as one patient's repeated measurements."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress

import numpy as np
from Orange.data import Table, Variable
from scipy.sparse import issparse

from .groups import folded_by, goes_by_stem, labels_of, names_of
from .naming import Naming, naming_of
from .resemblance import resemblance

AUTO = "auto"
FEWEST_GROUPS = 4  # fewer make no useful folds
SURE_GROUPS = 10  # fewer need a telling name
MANY_GROUPS = 30  # more than a finer class or a batch usually has
# A true feature also makes its rows resemble each other, but only in the few columns that it sways.
ALIKE, NEAR_COPIES = 0.2, 0.6
COMPARED_COLUMNS = 60
PROBES = 7

NAMES_SUBJECTS = (Naming.PATIENT, Naming.SUBJECT)
TELLING = (*NAMES_SUBJECTS, Naming.SAMPLE, Naming.ID)


def grouping_name(data: Table, group_by: str | None) -> str | None:
    """The column that the learner's keyword stands for in this table."""
    if group_by == AUTO:
        return find_grouping(data)
    if group_by is None:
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
    if name := folded_by(data.domain):
        return name
    found = [column for column in _repeating_columns(data) if column.names_subjects()]
    return max(found, key=_Column.preference).variable.name if found else None


def features_like_names(data: Table) -> list[Variable]:
    """Features that repeat as subjects' names do. They may also be true features."""
    return [each.variable for each in _repeating_columns(data) if each.may_name_subjects()]


def _repeating_columns(data: Table) -> Iterator["_Column"]:
    for variable in (*data.domain.metas, *_possible_features(data)):
        is_measured = variable.is_continuous and np.nansum(data.get_column(variable) % 1) > 0
        if is_measured or variable.is_time or naming_of(variable) is Naming.KIND:
            continue
        if (column := _Column(data, variable)).repeats:
            yield column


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


class _Column:
    """The evidence that a column names subjects: its name, its groups, and their rows."""

    def __init__(self, data: Table, variable: Variable) -> None:
        self.variable, self.naming, self._data = variable, naming_of(variable), data
        self.is_feature = 0 <= data.domain.index(variable.name) < len(data.domain.attributes)
        classes = data.get_column(data.domain.class_var)
        self._rows = np.flatnonzero(~np.isnan(classes))
        _, self._classes = np.unique(classes[self._rows], return_inverse=True)
        _, self._labels, sizes = np.unique(
            labels_of(data, variable)[self._rows], return_inverse=True, return_counts=True
        )
        repeated = sizes > 1
        self.groups, share = repeated.sum(), sizes[repeated].sum() / max(len(self._rows), 1)
        self.repeats = self.groups >= FEWEST_GROUPS and share >= 0.1
        if not self.repeats:
            return
        class_count = self._classes.max() + 1
        cells = np.unique(self._labels * class_count + self._classes)
        group, its_class = np.divmod(cells, class_count)
        group, its_class = group[repeated[group]], its_class[repeated[group]]
        counts = np.bincount(its_class, minlength=class_count)
        in_class = np.median(counts)
        self.repeats = in_class >= 2  # or it is the class under another name
        # Each group within one class. Judged by class, or it would always hold beside a rare one.
        pure = np.bincount(its_class, np.bincount(group)[group] == 1, class_count)
        self.is_nested = np.mean(pure[counts > 0] / counts[counts > 0]) >= 0.8
        self.are_many = self.groups >= SURE_GROUPS and in_class >= 3 and share >= 0.5
        # Subjects are many and small; the kinds of a finer class are few and large.
        self.are_small = self.are_many and self.groups >= min(
            np.median(sizes[repeated]), MANY_GROUPS
        )

    def names_subjects(self) -> bool:
        by_stem = not self.variable.is_continuous and goes_by_stem(self._data, self.variable)
        naming = Naming.ID if by_stem else self.naming
        if self.is_feature or by_stem:
            if naming is Naming.PATIENT and self.is_nested and self.groups >= SURE_GROUPS:
                return True
        # A meta attribute is no feature in any case, so a wrong guess costs little.
        elif naming in NAMES_SUBJECTS or (
            self.is_nested and (naming is Naming.SAMPLE or self.are_small)
        ):
            return True
        needed = self._resemblance_needed(naming)
        return needed is not None and self._resemblance >= needed

    def _resemblance_needed(self, naming: Naming) -> float | None:
        """None if no resemblance would settle it."""
        if naming in NAMES_SUBJECTS or (naming in TELLING and self.is_nested):
            return ALIKE if self._has_codes or naming is Naming.PATIENT else NEAR_COPIES
        if naming in TELLING:
            return NEAR_COPIES if self.are_many else None  # or it is a batch
        # Any trait of the subjects, such as their weight, makes the same groups as their number.
        is_trait = self.is_feature and self.variable.is_continuous and not self._counts_up
        return NEAR_COPIES if self.is_nested and self.are_many and not is_trait else None

    def may_name_subjects(self) -> bool:
        if not (self.is_feature and self.is_nested and self.are_many):
            return False
        if self.naming in TELLING or (self.variable.is_discrete and self.are_small):
            return self._has_codes or self._resemblance >= ALIKE
        return self._resemblance >= NEAR_COPIES

    def preference(self) -> tuple[bool, bool, bool, int, str]:
        """Of patients and their samples, the patients."""
        named = self.naming in NAMES_SUBJECTS, self.naming in TELLING
        return *named, not self.is_feature, -self._labels.max(), self.variable.name

    @property
    def _has_codes(self) -> bool:
        """Whether the values are like 7 or P07, and not like Algebra."""
        names = set(names_of(self._data, self.variable).tolist()) - {""}
        return sum(any(map(str.isdigit, name)) for name in names) >= 0.9 * len(names)

    @property
    def _counts_up(self) -> bool:
        column = self._data.get_column(self.variable)
        return bool(np.mean(np.diff(np.unique(column[~np.isnan(column)])) == 1) >= 0.8)

    @cached_property
    def _resemblance(self) -> float:
        features = self._data.domain.attributes
        others = [k for k, feature in enumerate(features) if feature.name != self.variable.name]
        X = self._data.X[:, others[:: 1 + len(others) // COMPARED_COLUMNS]][self._rows]
        X = X.toarray() if issparse(X) else X
        return resemblance(X, self._classes, self._labels, self.variable.is_continuous)
