"""How subjects are found: rows that belong together, such as one patient's measurements."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property, lru_cache
from itertools import combinations, compress
from math import ceil

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from scipy.sparse import issparse
from scipy.stats import f, rankdata
from sklearn.metrics import euclidean_distances

from .columns import category_texts


class Naming(Enum):
    PATIENT = "means nothing else, as 'Patient' and 'animal_id'"
    SUBJECT = "may be a true feature too, as 'Subject' or 'Animal'"
    SAMPLE = "may also count the repeats of one subject"
    ID = "names something, as 'cow_id' or 'PID'"
    OTHER = "says nothing"
    KIND = "is that of a finer class or a batch"


NAMES_SUBJECTS = (Naming.PATIENT, Naming.SUBJECT)
TELLING = (*NAMES_SUBJECTS, Naming.SAMPLE, Naming.ID)


def _whole_name(words: str) -> re.Pattern[str]:
    """A name made of one of the words, as in 'Patient', 'patient_id' or 'SampleNo.'."""
    filler = r"(?:[\W_]|id|identifier|no|nr|num|number|code|name|label|key|tag)"
    return re.compile(rf"{filler}*(?:{words})(?P<plural>s)?{filler}*", re.IGNORECASE)


PATIENT = _whole_name("patient|participant|subj")
SUBJECT = _whole_name(
    "subject|person|individual|donor|volunteer|speaker|user|respondent|animal|mouse|rat"
)
SAMPLE = _whole_name("sample|specimen|id")
KIND = re.compile(r"type|class|categor|species|variet|breed|label|cluster|batch", re.IGNORECASE)
# Whole words only, or 'lipid' and 'ACID' would count.
ID = re.compile(
    r"(?i:(^|[\W_])([a-z]?id|u?subjid|uuid|mrn)($|[\W_])|\w[\W_]+(no|nr|tag)\W*$)|[a-z](ID|Id)$"
)


def naming_of(variable: Variable) -> Naming:
    return _naming(variable.name, variable.is_continuous)


@lru_cache(maxsize=2**15)  # every fold of a gene table asks about thousands of names
def _naming(name: str, is_numeric: bool) -> Naming:
    patient, subject, sample = (each.fullmatch(name) for each in (PATIENT, SUBJECT, SAMPLE))
    if not (match := patient or subject or sample):
        return Naming.KIND if KIND.search(name) else Naming.ID if ID.search(name) else Naming.OTHER
    if match["plural"] and is_numeric:
        return Naming.ID if ID.search(name) else Naming.OTHER  # a count, as 'Individuals'
    if sample:
        return Naming.SAMPLE
    return Naming.PATIENT if patient or ID.search(name) else Naming.SUBJECT


INDEPENDENT_COLUMNS = 4  # columns go together, so no more than these count as separate evidence
BY_CHANCE = 0.001
COMPARED = 60  # columns; and rows, ten times as many


class Resemblance:
    """A table's rows without one column. `labels` are whole numbers, one for each of `rows`."""

    def __init__(self, data: Table, variable: Variable) -> None:
        self._data, self._variable = data, variable
        classes = data.Y if data.domain.has_discrete_class else np.zeros(len(data))
        self.rows = np.flatnonzero(~np.isnan(classes))
        self.classes = np.unique(classes[self.rows], return_inverse=True)[1]

    @cached_property
    def _ranks(self) -> np.ndarray:
        features = self._data.domain.attributes
        others = [k for k, feature in enumerate(features) if feature.name != self._variable.name]
        X = self._data.X[:, others[:: 1 + len(others) // COMPARED]][self.rows]
        X = rankdata(X.toarray() if issparse(X) else X, axis=0, nan_policy="omit")
        ranks = np.ma.masked_invalid(X)
        return (ranks - ranks.mean(axis=0)).filled(0)

    def shares(self, labels: np.ndarray) -> np.ndarray:
        """For each column that varies within classes, the share of that which lies between groups.

        This is the intraclass correlation, on ranks. It is 0 throughout where chance explains it,
        and 1 only for a column that is fixed within each group. Groups with numbers are compared
        with the next of their class: neighbouring doses or hours are alike, and subjects are not.
        """
        ranks = _scaled(self._ranks - _means(self._ranks, self.classes)[self.classes])
        # A cell has one group's rows of one class.
        span = len(self._data)
        cells, cell_of, sizes = np.unique(
            self.classes * span + labels, return_inverse=True, return_counts=True
        )
        has_next = np.diff(cells // span) == 0
        free_between, free_within = has_next.sum(), len(labels) - len(cells)
        if not (free_between and free_within and ranks.size):
            return np.zeros(ranks.shape[1])
        means, are_ordered = _means(ranks, cell_of), self._variable.is_continuous
        squares = np.diff(means, axis=0)[has_next] ** 2 / 2 if are_ordered else means**2
        between = squares.sum(axis=0) / free_between
        within = ((ranks - means[cell_of]) ** 2).sum(axis=0) / free_within
        by_chance = within * np.mean(1 / sizes)

        columns = min(len(within), INDEPENDENT_COLUMNS)
        highest = f.isf(BY_CHANCE, columns * free_between, columns * free_within)
        if between.sum() <= highest * by_chance.sum():
            return np.zeros(len(within))
        total = len(labels) / (free_between + free_within)  # of unit ranks, less the classes' means
        return np.where(within < 1e-12, 1, ((between - by_chance) / total).clip(0, 0.999))

    def flatters(self, labels: np.ndarray) -> bool:
        """Whether the nearest row tells the class clearly worse if it must be of another group.

        Worse, that is, than with groups that are dealt at random within each class. What is fixed
        within groups, as a product's price, is left out.
        """
        varies = np.ptp(self._ranks - _means(self._ranks, labels)[labels], axis=0) > 1e-6
        if not varies.any():
            return False
        X, y = _scaled(self._ranks[:, varies]), self.classes
        shuffled, dealt = np.random.default_rng(0).permutation(len(y)), np.empty_like(labels)
        dealt[shuffled[np.argsort(y[shuffled], kind="stable")]] = labels[
            np.argsort(y, kind="stable")
        ]
        tested, others = shuffled[: 10 * COMPARED], shuffled[: 100 * COMPARED]
        distances = euclidean_distances(X[tested], X[others])
        nearest = [
            np.where(groups[tested, None] == groups[others], np.inf, distances).argmin(axis=1)
            for groups in (dealt, labels)
        ]
        gains = np.subtract(*(y[others][nearest] == y[tested]).astype(int))
        return bool(gains.mean() > max(0.1, 3 * gains.std() / np.sqrt(len(gains))))


def _scaled(X: np.ndarray) -> np.ndarray:
    spreads = X.std(axis=0)
    return X[:, spreads > 1e-6] / spreads[spreads > 1e-6]


def _means(X: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.zeros((labels.max() + 1, X.shape[1]))
    np.add.at(sums, labels, X)
    return sums / np.bincount(labels)[:, None]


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
