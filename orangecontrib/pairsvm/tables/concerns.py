"""Cheap screens for what lets shuffled folds flatter a score. Each finding gets a stricter test."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from Orange.data import Table, Variable
from scipy.stats.contingency import chi2_contingency, crosstab

from .columns import dense
from .giveaways import GLANCE, giveaways
from .order import NEIGHBOURS, neighbour_correlation, rising_time
from .subjects import (
    FEW_COLUMNS,
    FOLD_PREFIX,
    ID,
    Resemblance,
    columns_like_names,
    find_grouping,
    labels_of,
)
from .synthetic import SYNTHETIC, synthetic_rows

# The median of 121 real tables is 0.03, and about one in ten reaches this.
ALIKE_NEIGHBOURS = 0.4
MOST_BATCHES, MOST_TESTED = 30, 2
FEATURES_TRIED, MEASURED_VALUES, UNEVEN = 20, 15, 2.5
BATCH = re.compile(
    r"(?i)(^|[\W_])(batch|plate|run|lot|site|lab|cent(er|re)|hospital|study|session|scanner)"
    r"([\W_]*(no|nr|number|name|code))?\W*$"
)
# A true feature goes with the class and with other features too, so it must show more.
ALIKE_IN_FEATURE, TELLING_FEATURE = 0.15, 0.3


class Concern(NamedTuple):
    """One stricter test. `names` are columns, or NEIGHBOURS, or SYNTHETIC."""

    kind: str
    names: tuple[str, ...]
    columns: tuple[str | None, ...]  # as `Stricter.column` gives each

    @property
    def drops(self) -> bool:
        """Whether the test leaves `names` out, or else keeps rows together by the one name."""
        return self.kind in ("giveaway", "synthetic")


def concerns(
    data: Table, units: np.ndarray, group_by: str | None, trusted: Collection[str]
) -> list[Concern]:
    """`data` has just the features in use. `units` number its subjects and copies."""
    found = []
    # All at once, or each of two would stand in for the other.
    if names := tuple(name for name in giveaways(data) if name not in trusted):
        found.append(Concern("giveaway", names, names))
    if SYNTHETIC not in trusted and synthetic_rows(data).any():
        found.append(Concern("synthetic", (SYNTHETIC,), (None,)))
    if NEIGHBOURS not in (group_by, *trusted):
        time = rising_time(data)
        if time in data.domain.attributes or neighbour_correlation(data, units) >= ALIKE_NEIGHBOURS:
            found.append(Concern("order", (NEIGHBOURS,), (time and time.name,)))
    like_names = [] if group_by else columns_like_names(data)
    if not group_by and (subjects := find_grouping(data)) and subjects in data.domain:
        like_names.insert(0, data.domain[subjects])  # which the learner was told to ignore
    batches = [v.name for v in (*like_names, *_batches(data)) if _may_group(data, v)]
    settled = {group_by, *trusted, *names}
    for name in [each for each in dict.fromkeys(batches) if each not in settled][:MOST_TESTED]:
        found.append(Concern("batch", (name,), (name,)))
    return found


def _may_group(data: Table, variable: Variable) -> bool:
    """A true feature has common and rare values, and may fix a table's few other columns."""
    if variable in data.domain.metas or _is_named(variable):
        return True
    sizes, others = np.bincount(labels_of(data, variable)), data.X[:: 1 + len(data) // GLANCE]
    measured = sum(len(np.unique(each)) > MEASURED_VALUES for each in dense(others).T[:GLANCE])
    return bool(sizes.max() <= UNEVEN * sizes.mean() and measured > FEW_COLUMNS)


def _is_named(variable: Variable) -> bool:
    return bool(BATCH.search(variable.name) or ID.search(variable.name))


def _batches(data: Table) -> list[Variable]:
    """Columns of a few values that go with the class, and whose rows are alike within a class."""
    metas = [v for v in data.domain.metas if not v.name.startswith(FOLD_PREFIX)]
    features = [
        v for v in data.domain.attributes if _is_named(v) or len(getattr(v, "values", ())) > 2
    ]
    found, known = {}, ~np.isnan(data.Y)
    for variable in (*metas, *features[:FEATURES_TRIED]):
        labels = labels_of(data, variable)[known]
        is_plain = variable in metas or _is_named(variable)
        if not 1 <= labels.max() < min(MOST_BATCHES, len(labels) / 5):
            continue
        if _association(labels, data.Y[known]) > (0 if is_plain else TELLING_FEATURE):
            shares = Resemblance(data, variable).shares(labels)
            alike = np.median(shares) if not is_plain and len(shares) else shares.sum()
            if alike > (0 if is_plain else ALIKE_IN_FEATURE):
                found[variable] = alike
    return sorted(found, key=lambda variable: -found[variable])


def _association(labels: np.ndarray, classes: np.ndarray) -> float:
    """Cramér's V squared; 0 where chance explains it."""
    counts = crosstab(labels, classes).count
    test = chi2_contingency(counts, correction=False)
    return test.statistic / len(labels) / (min(counts.shape) - 1) if test.pvalue < 0.001 else 0
