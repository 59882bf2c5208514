"""Whether a column names subjects: by its name, the shape of its groups, and their rows."""

from functools import cached_property
from math import ceil

import numpy as np
from Orange.data import Table, Variable

from .groups import goes_by_stem, labels_of, names_of
from .naming import NAMES_SUBJECTS, TELLING, Naming, naming_of
from .resemblance import Resemblance

FEWEST_GROUPS = 4  # fewer make no useful folds
SURE_GROUPS = 10  # fewer need a telling name
MANY_GROUPS = 30  # more than a finer class or a batch usually has

# A true feature also makes its rows resemble each other, but only in the few columns that it sways.
ALIKE, NEAR_COPIES = 0.2, 0.6  # the groups' share of the variance
ALIKE_COLUMNS = 10  # so many are enough, however many others are noise
FEW_COLUMNS = 3


class Evidence:
    """Ask for more only if the column `repeats`."""

    def __init__(self, data: Table, variable: Variable) -> None:
        self.variable, self._data, self._naming = variable, data, naming_of(variable)
        self._is_feature = 0 <= data.domain.index(variable.name) < len(data.domain.attributes)
        self._table = Resemblance(data, variable)
        classes, count = self._table.classes, self._table.classes.max(initial=0) + 1
        _, self._labels, sizes = np.unique(
            labels_of(data, variable)[self._table.rows], return_inverse=True, return_counts=True
        )
        self._sizes = sizes[sizes > 1]  # a name that occurs once makes no group
        cells = np.unique((self._labels * count + classes)[sizes[self._labels] > 1])
        group, its_class = np.divmod(cells, count)
        self._groups_in_class = np.bincount(its_class, minlength=count)
        self._pure_in_class = np.bincount(its_class, np.bincount(group)[group] == 1, count)

    @property
    def repeats(self) -> bool:
        """With one group to a class, it would be the class under another name."""
        return self._has_groups(FEWEST_GROUPS, in_class=2, share_of_rows=0.1)

    def names_subjects(self) -> bool:
        by_stem = not self.variable.is_continuous and goes_by_stem(self._data, self.variable)
        naming, is_nested = Naming.ID if by_stem else self._naming, self._is_nested
        # A meta attribute is no feature in any case, so a wrong guess about it costs little.
        is_cheap = not (self._is_feature or by_stem)
        if is_cheap and is_nested and (naming is Naming.SAMPLE or self._are_small):
            return True
        if naming is Naming.PATIENT:
            return is_cheap or (is_nested and self._are_many) or self._are_alike
        if naming is Naming.SUBJECT:
            return is_cheap or self._resemble_as_named
        if naming in TELLING:  # across the classes, it may be a batch
            return self._resemble_as_named if is_nested else self._are_many and self._are_copies
        # Any trait of the subjects, such as their weight, makes the same groups as their number.
        is_trait = self._is_feature and self.variable.is_continuous and not self._counts_up
        return is_nested and self._are_many and not is_trait and self._are_copies

    def may_name_subjects(self) -> bool:
        """Whether the column gives the class away as names do, by itself or by its rows."""
        is_label = self._naming in TELLING or not self.variable.is_continuous
        is_key = is_label and self._is_feature and self._is_nested
        if is_key and (self._has_codes or self._shares.any()):
            return True
        # A measurement in whole numbers has rare values at its ends, and stands in no runs.
        sizes, runs = np.bincount(self._labels), np.mean(np.diff(self._labels) == 0)
        is_numbered = (
            not is_label and self._counts_up and (4 * min(sizes) > max(sizes) or runs > 0.5)
        )
        may_name = is_label or not self._is_feature or (is_numbered and self._are_alike)
        is_spread = self._sizes.max() < len(self._labels) / 2  # unlike a count that is mostly 0
        is_possible = is_spread and may_name and self._shares.any()
        return bool(is_possible) and self._table.flatters(self._labels)

    def preference(self) -> tuple[bool, bool, bool, int, str]:
        """Of patients and their samples, the patients."""
        named = self._naming in NAMES_SUBJECTS, self._naming in TELLING
        return *named, not self._is_feature, -self._labels.max(), self.variable.name

    def _has_groups(self, count: int, in_class: int, share_of_rows: float) -> bool:
        return bool(
            len(self._sizes) >= count
            and self._groups_in_class.mean() >= in_class
            and self._sizes.sum() >= share_of_rows * len(self._labels)
        )

    @property
    def _are_many(self) -> bool:
        return self._has_groups(SURE_GROUPS, in_class=2, share_of_rows=0.5)

    @property
    def _are_small(self) -> bool:
        """Subjects are many and small; the kinds of a finer class are few and large."""
        count = max(SURE_GROUPS, min(ceil(np.median(self._sizes)), MANY_GROUPS))
        return self._has_groups(count, in_class=3, share_of_rows=0.5)

    @property
    def _is_nested(self) -> bool:
        """Whether groups keep to one class. By class, or a rare one would always make it so."""
        has_groups = self._groups_in_class > 0
        pure = self._pure_in_class[has_groups] / self._groups_in_class[has_groups]
        return bool(pure.mean() >= 0.8)

    @property
    def _has_codes(self) -> bool:
        """Whether the values are like 7 or P07, and not like Algebra."""
        names = set(names_of(self._data, self.variable).tolist()) - {""}
        return sum(any(map(str.isdigit, name)) for name in names) >= 0.9 * len(names)

    @property
    def _counts_up(self) -> bool:
        column = self._data.get_column(self.variable)
        return bool(np.mean(np.diff(np.unique(column[~np.isnan(column)])) == 1) >= 0.95)

    @property
    def _resemble_as_named(self) -> bool:
        return self._are_alike if self._has_codes else self._are_copies

    @property
    def _are_alike(self) -> bool:
        return len(self._shares) > 0 and np.sort(self._shares)[-ALIKE_COLUMNS:].mean() >= ALIKE

    @property
    def _are_copies(self) -> bool:
        return len(self._shares) >= FEW_COLUMNS and self._shares.mean() >= NEAR_COPIES

    @cached_property
    def _shares(self) -> np.ndarray:
        shares = self._table.shares(self._labels)
        # A true feature may fix a few others outright, as a course does its teacher and its room.
        is_fixed = shares == 1
        return shares[~is_fixed] if self._is_feature and is_fixed.sum() <= FEW_COLUMNS else shares
