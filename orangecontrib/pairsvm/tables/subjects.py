"""How subjects are found: rows that belong together, such as one patient's measurements.

From the top: which column is taken, how it is read, what speaks for it, and how alike its rows are.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import combinations, compress
from math import ceil

import numpy as np
from Orange.data import Table, Variable
from scipy.sparse import issparse
from scipy.stats import f
from sklearn.metrics import euclidean_distances

from ..core.data.statistics import group_means
from .columns import category_texts
from .order import NEIGHBOURS, centred_ranks, runs_of

# Which parts of a row's id name its subject: how many to skip at the start, and minus how many at
# the end. It is empty if the whole text does. Where it is None, it is guessed from the table.
Stem = tuple[int, ...]

AUTO = "auto"
FOLD_PREFIX = "Fold by "  # of the column that Data with Folds adds
PROBES = 7  # rows that a glance takes
COMPARED = 600  # rows, each with ten times as many others
MANY_GROUPS = 10  # fewer need a telling name
FEW_COLUMNS = 3  # as a true feature may sway, so that its rows also resemble each other

# A "patient" means nothing else. A "subject" may be a true feature, a "sample" may count repeats.
NAMINGS = {
    "patient": "patient|participant|subj",
    "subject": "subject|person|individual|donor|volunteer|speaker|user|respondent|animal|mouse|rat",
    "sample": "sample|specimen|id",
}
FILLER = r"(?:[\W_]|id|identifier|no|nr|num|number|code|name|label|key|tag)*"
KIND = re.compile(r"type|class|categor|species|variet|breed|label|cluster|batch", re.IGNORECASE)
# Whole words only, or 'lipid' and 'ACID' would count.
ID = re.compile(
    r"(?i:(^|[\W_])([a-z]?id|u?subjid|uuid|mrn)($|[\W_])|\w[\W_]+(no|nr|tag)\W*$)|[a-z](ID|Id)$"
)
PART = re.compile(r"[^\W\d_]*\d+|[^\W\d_]+")  # rep1, m3, a and txt in rep1_m3a.txt


def grouping_name(data: Table, group_by: str | None) -> str | None:
    """The column that the learner's keyword stands for in this table."""
    if group_by == AUTO:
        return find_grouping(data)
    if not group_by or group_by == NEIGHBOURS:
        return group_by or None
    if group_by not in data.domain:
        cause = "the data has no such column"
    elif data.domain[group_by] in data.domain.class_vars:
        cause = "that is the target"
    elif not labels_of(data, data.domain[group_by]).any():
        cause = "all rows have the same value there"
    else:
        return group_by
    raise ValueError(
        f"Rows are to be kept together by '{group_by}', but {cause}.\n"
        "Choose another column under Keep together."
    )


def find_grouping(data: Table) -> str | None:
    """The column that plainly names subjects with several rows each, if there is one."""
    for meta in data.domain.metas:  # one fold alone may show too little to tell
        name = meta.name.removeprefix(FOLD_PREFIX)
        if name != meta.name and (name == NEIGHBOURS or len(group_names(data, name)) > 1):
            return name
    found = [each for each in _repeating(data, _possible_features(data)) if each.names_subjects()]
    return max(found, key=Evidence.preference).variable.name if found else None


def columns_like_names(data: Table) -> list[Variable]:
    """Columns that may name subjects, and may also be true features."""
    # Of a wide table, only the categories with the most values, and then the first numbers.
    tried = sorted(data.domain.attributes, key=lambda v: -len(v.values) if v.is_discrete else 0)
    features = dict.fromkeys([*_possible_features(data), *tried[: 2 * PROBES]])
    return [each.variable for each in _repeating(data, features) if each.may_name_subjects()]


def candidates(data: Table) -> list[str]:
    """The columns that a user may want to keep rows together by."""
    possible = {variable.name for variable in _possible_features(data)}
    features = [v for v in data.domain.attributes if v.is_discrete or v.name in possible]
    return [variable.name for variable in (*data.domain.metas, *features) if variable.name != AUTO]


def left_out_note(name: str) -> str:
    return (
        f"'{name}' is not used as a feature, because it seems to name subjects.\n"
        "If it is a true feature, set the learner's Keep together to Nothing."
    )


def _repeating(data: Table, features: Iterable[Variable]) -> Iterator["Evidence"]:
    for variable in (*data.domain.metas, *features):
        is_measured = variable.is_continuous and np.nansum(data.get_column(variable) % 1) > 0
        is_kind = KIND.search(variable.name) and not _naming(variable.name, False)
        if not (is_measured or variable.is_time or is_kind):
            evidence = Evidence(data, variable)
            # With one group to a class, it would be the class under another name.
            if evidence.has_groups(4, share_of_rows=0.1):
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
    named = np.array([bool(_naming(v.name, v.is_continuous)) for v in features], bool)
    return list(compress(features, named | (keeps_to_class > PROBES / 2)))


@lru_cache(maxsize=2**15)  # every fold of a gene table asks about thousands of names
def _naming(name: str, is_numeric: bool) -> str:
    """What a column's name tells: one of NAMINGS, "id" as in 'cow_id', or nothing."""
    plural = "" if is_numeric else "s?"  # a numeric 'Individuals' is a count
    for naming, words in NAMINGS.items():
        if re.fullmatch(f"{FILLER}(?:{words}){plural}{FILLER}", name, re.IGNORECASE):
            return "patient" if naming == "subject" and ID.search(name) else naming
    return "id" if ID.search(name) and not KIND.search(name) else ""


def group_labels(data: Table, name: str | None, stem: Stem | None = None) -> np.ndarray | None:
    """`labels_of` the column with this name; None if it is not there."""
    if name == NEIGHBOURS:
        return runs_of(data)
    return labels_of(data, data.domain[name], stem) if name and name in data.domain else None


def group_names(data: Table, name: str | None, stem: Stem | None = None) -> set[str]:
    """The groups by their names, which unlike labels hold from one table to another."""
    if name is None or name not in data.domain:
        return set()
    return set(names_of(data, data.domain[name], stem)[0].tolist()) - {""}


def known_subjects(
    data: Table, others: Iterable[Table], name: str | None, stem: Stem | None
) -> np.ndarray:
    """For each row, whether one of the other tables has its subject."""
    if name is None or name not in data.domain:
        return np.zeros(len(data), bool)
    known = [subject for table in others for subject in group_names(table, name, stem)]
    return np.isin(names_of(data, data.domain[name], stem)[0], known)


def stem_of(data: Table, name: str | None) -> Stem:
    """The rule that this table's ids follow. Other tables must be read by the same."""
    if name is None or name not in data.domain:
        return ()
    return _find_stem(data, data.domain[name], names_of(data, data.domain[name], ())[0])


def labels_of(data: Table, variable: Variable, stem: Stem | None = None) -> np.ndarray:
    """A whole number for each row, the same within a group. A row with no name stands alone."""
    is_number = variable.is_continuous
    column = data.get_column(variable) if is_number else names_of(data, variable, stem)[0]
    unknown = np.isnan(column) if is_number else column == ""
    labels = np.empty(len(column), int)
    names, labels[~unknown] = np.unique(column[~unknown], return_inverse=True)
    labels[unknown] = len(names) + np.arange(unknown.sum())
    return labels


def names_of(data: Table, variable: Variable, stem: Stem | None = None) -> tuple[np.ndarray, bool]:
    """Each row's group, or "" for none; and whether that is just a part of the row's own id."""
    column = category_texts(data, variable) if variable.is_discrete else data.get_column(variable)
    if variable.is_continuous:
        column = np.char.mod("%.15g", column)
    names = np.char.lower(np.char.strip(column.astype(str)))
    names = np.where(np.isin(names, ("?", "nan", "none")), "", names)
    stem = _find_stem(data, variable, names) if stem is None else stem
    return (_stems(map(PART.findall, names), stem), True) if stem else (names, False)


def _stems(parts: Iterable[list[str]], stem: Stem) -> np.ndarray:
    start, end = stem
    return np.array([" ".join(each[start : end or None] or each[:1]) for each in parts], str)


def _find_stem(data: Table, variable: Variable, names: np.ndarray) -> Stem:
    """Of the ids' parts that repeat, the widest groups of rows that are alike; else the start."""
    distinct = len(set(names) - {""})
    if variable.is_continuous or distinct < 0.9 * (names != "").sum():
        return ()
    parts = [PART.findall(name) for name in names]
    if (count := max(map(len, parts), default=0)) > 12:  # prose
        return ()
    table, choices = Resemblance(data, variable), []
    for start, end in sorted(combinations(range(count + 1), 2), key=lambda at: (at[0], -at[1])):
        stems = _stems(parts, stem := (start, end - count))
        if 1 < len(set(stems) - {""}) < 0.9 * distinct:
            labels = np.unique(stems[table.rows], return_inverse=True)[1]
            cells = len(set(zip(labels, table.classes, strict=True)))
            choices.append((table.shares(labels).sum() if cells else 0, cells, stem))
    best = max((share for share, _, _ in choices), default=0)
    alike = [(cells if best else 0, stem) for share, cells, stem in choices if share >= best / 2]
    return min(alike, key=lambda choice: choice[0])[1] if alike else ()


class Evidence:
    """What a column's name and its groups say. doc/subjects.md has the rules as a table."""

    def __init__(self, data: Table, variable: Variable) -> None:
        self.variable, self._data = variable, data
        self._naming = _naming(variable.name, variable.is_continuous)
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

    def names_subjects(self) -> bool:
        by_stem = not self.variable.is_continuous and names_of(self._data, self.variable)[1]
        naming, is_nested = "id" if by_stem else self._naming, self._is_nested()
        are_many = self.has_groups(MANY_GROUPS)
        # Subjects are many and small; the kinds of a finer class are few and large.
        fewest = np.clip(ceil(np.median(self._sizes)), MANY_GROUPS, 3 * MANY_GROUPS)
        # A meta attribute is no feature in any case, so a wrong guess about it costs little.
        is_cheap = not (self._is_feature or by_stem)
        if is_cheap and is_nested and (naming == "sample" or self.has_groups(fewest, in_class=3)):
            return True
        if naming == "patient":
            return is_cheap or (is_nested and are_many) or self._are_alike()
        if naming == "subject" and is_cheap:
            return True
        if naming == "subject" or (naming and is_nested):
            return self._are_alike() if self._has_codes() else self._are_copies()
        # Any trait of the subjects, such as their weight, makes the same groups as their number.
        is_trait = self._is_feature and self.variable.is_continuous and not self._counts_up()
        return bool(naming or (is_nested and not is_trait)) and are_many and self._are_copies()

    def may_name_subjects(self) -> bool:
        """Whether the column gives the class away as names do, by itself or by its rows."""
        is_label = bool(self._naming) or not self.variable.is_continuous
        is_key = is_label and self._is_feature and self._is_nested()
        if is_key and (self._has_codes() or self._shares.any()):
            return True
        # A measurement in whole numbers has rare values at its ends, and stands in no runs.
        sizes, runs = np.bincount(self._labels), np.mean(np.diff(self._labels) == 0)
        is_numbered = (
            not is_label and self._counts_up() and (4 * min(sizes) > max(sizes) or runs > 0.5)
        )
        may_name = is_label or not self._is_feature or (is_numbered and self._are_alike())
        is_spread = self._sizes.max() < len(self._labels) / 2  # unlike a count that is mostly 0
        is_possible = is_spread and may_name and self._shares.any()
        return bool(is_possible) and self._table.flatters(self._labels)

    def preference(self) -> tuple[bool, bool, bool, int, str]:
        """Of patients and their samples, the patients."""
        named = self._naming in ("patient", "subject"), bool(self._naming)
        return *named, not self._is_feature, -self._labels.max(), self.variable.name

    def has_groups(self, count: int, in_class: int = 2, share_of_rows: float = 0.5) -> bool:
        return bool(
            len(self._sizes) >= count
            and self._groups_in_class.mean() >= in_class
            and self._sizes.sum() >= share_of_rows * len(self._labels)
        )

    def _is_nested(self) -> bool:
        """Whether groups keep to one class. By class, or a rare one would always make it so."""
        has_groups = self._groups_in_class > 0
        pure = self._pure_in_class[has_groups] / self._groups_in_class[has_groups]
        return bool(pure.mean() >= 0.8)

    def _has_codes(self) -> bool:
        """Whether the values are like 7 or P07, and not like Algebra."""
        names = group_names(self._data, self.variable.name)
        return sum(any(map(str.isdigit, name)) for name in names) >= 0.9 * len(names)

    def _counts_up(self) -> bool:
        column = self._data.get_column(self.variable)
        return bool(np.mean(np.diff(np.unique(column[~np.isnan(column)])) == 1) >= 0.95)

    def _are_alike(self) -> bool:
        """The groups have a fifth of the variance in ten columns, however many others are noise."""
        return len(self._shares) > 0 and np.sort(self._shares)[-10:].mean() >= 0.2

    def _are_copies(self) -> bool:
        return len(self._shares) >= FEW_COLUMNS and self._shares.mean() >= 0.6

    @cached_property
    def _shares(self) -> np.ndarray:
        shares = self._table.shares(self._labels)
        # A true feature may fix a few others outright, as a course does its teacher and its room.
        is_fixed = shares == 1
        return shares[~is_fixed] if self._is_feature and is_fixed.sum() <= FEW_COLUMNS else shares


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
        return centred_ranks(self._data, self.rows, others)

    def shares(self, labels: np.ndarray) -> np.ndarray:
        """For each column that varies within classes, the share of that which lies between groups.

        This is the intraclass correlation, on ranks. It is 0 throughout where chance explains it,
        and 1 only for a column that is fixed within each group. Groups with numbers are compared
        with the next of their class: neighbouring doses or hours are alike, and subjects are not.
        """
        ranks = _scaled(self._ranks - group_means(self._ranks, self.classes)[self.classes])
        # A cell has one group's rows of one class.
        span = len(self._data)
        cells, cell_of, sizes = np.unique(
            self.classes * span + labels, return_inverse=True, return_counts=True
        )
        has_next = np.diff(cells // span) == 0
        free_between, free_within = has_next.sum(), len(labels) - len(cells)
        if not (free_between and free_within and ranks.size):
            return np.zeros(ranks.shape[1])
        means, are_ordered = group_means(ranks, cell_of), self._variable.is_continuous
        squares = np.diff(means, axis=0)[has_next] ** 2 / 2 if are_ordered else means**2
        between = squares.sum(axis=0) / free_between
        within = ((ranks - means[cell_of]) ** 2).sum(axis=0) / free_within
        by_chance = within * np.mean(1 / sizes)

        columns = min(len(within), 4)  # columns go together, so few count as separate evidence
        highest = f.isf(0.001, columns * free_between, columns * free_within)
        if between.sum() <= highest * by_chance.sum():
            return np.zeros(len(within))
        total = len(labels) / (free_between + free_within)  # of unit ranks, less the classes' means
        return np.where(within < 1e-12, 1, ((between - by_chance) / total).clip(0, 0.999))

    def flatters(self, labels: np.ndarray) -> bool:
        """Whether the nearest row tells the class clearly worse if it must be of another group.

        Worse, that is, than with groups that are dealt at random within each class. What is fixed
        within groups, as a product's price, is left out.
        """
        varies = np.ptp(self._ranks - group_means(self._ranks, labels)[labels], axis=0) > 1e-6
        if not varies.any():
            return False
        X, y = _scaled(self._ranks[:, varies]), self.classes
        shuffled, dealt = np.random.default_rng(0).permutation(len(y)), np.empty_like(labels)
        dealt[shuffled[y[shuffled].argsort(kind="stable")]] = labels[y.argsort(kind="stable")]
        tested, others = shuffled[:COMPARED], shuffled[: 10 * COMPARED]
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
