"""Rows that belong together, such as one patient's repeated measurements."""

import re

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from .columns import category_texts

AUTO = "auto"
NO_NAME = ("", "?", "nan", "none")
FOLDS = 5
FEWEST_GROUPS = 4  # fewer make no useful folds
SURE_GROUPS = 10  # fewer need a telling name, and a place among the metas
MANY_GROUPS = 30  # more than a finer class or a batch usually has


def _name_pattern(words: str) -> re.Pattern[str]:
    """A name made of one of the words, as in 'Patient', 'patient_id' or 'SampleNo.'."""
    filler = r"(?:[\W_]|id|no|nr|num|number|code|name)"
    return re.compile(rf"{filler}*(?:{words})s?{filler}*", re.IGNORECASE)


SUBJECT = _name_pattern(
    "subject|subj|patient|participant|person|individual|donor|volunteer|speaker|animal|mouse|rat"
)
SAMPLE = _name_pattern("sample|specimen|id")  # these may also count the repeats of one subject
KIND = re.compile(r"type|class|categor|species|variet|label|cluster|batch", re.IGNORECASE)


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


def candidates(domain: Domain) -> list[str]:
    """The columns that a user may want to keep rows together by."""
    features = [v for v in domain.attributes if v.is_discrete or _has_telling_name(v)]
    return [variable.name for variable in (*domain.metas, *features) if variable.name != AUTO]


def find_grouping(data: Table) -> str | None:
    """The column that plainly names subjects with several rows each, if there is one."""
    classes = data.get_column(data.domain.class_var)
    known = ~np.isnan(classes)
    # The File widget makes a feature of a column of repeated names.
    features = list(filter(_has_telling_name, data.domain.attributes))
    found = []
    for variable in (*data.domain.metas, *features):
        if not _may_hold_names(data, variable):
            continue
        labels = _labels(data, variable)[known]
        if _names_groups(variable.name, labels, classes[known], variable in features):
            # Of patients and their samples, the patients.
            named = [bool(pattern.fullmatch(variable.name)) for pattern in (SUBJECT, SAMPLE)]
            found.append((named, -len(np.unique(labels)), variable.name))
    return max(found)[-1] if found else None


def features_like_names(data: Table) -> list[Variable]:
    """Categorical features that repeat as subjects' names do. They may also be true features."""
    classes = data.get_column(data.domain.class_var)
    known = ~np.isnan(classes)
    return [
        variable
        for variable in data.domain.attributes
        if variable.is_discrete
        and len(variable.values) >= SURE_GROUPS
        and _may_hold_names(data, variable)
        and _names_groups(variable.name, _labels(data, variable)[known], classes[known], False)
    ]


def _has_telling_name(variable: Variable) -> bool:
    return bool(SUBJECT.fullmatch(variable.name) or SAMPLE.fullmatch(variable.name))


def _may_hold_names(data: Table, variable: Variable) -> bool:
    if KIND.search(variable.name) or variable.is_time:
        return False
    return not variable.is_continuous or not np.nansum(data.get_column(variable) % 1)


def _names_groups(name: str, labels: np.ndarray, classes: np.ndarray, is_feature: bool) -> bool:
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    _, classes = np.unique(classes, return_inverse=True)
    repeated = sizes > 1
    if repeated.sum() < FEWEST_GROUPS or sizes[repeated].sum() < 0.1 * len(labels):
        return False  # unique names
    class_count = classes.max() + 1
    group, its_class = np.divmod(np.unique(labels * class_count + classes), class_count)
    groups_in_class = np.median(np.bincount(its_class[repeated[group]], minlength=class_count))
    if groups_in_class < 2:
        return False  # the class under another name
    nested = np.mean(np.bincount(group)[repeated] == 1) >= 0.9
    many = repeated.sum() >= SURE_GROUPS
    if is_feature:  # it will be left out, so there must be no doubt
        return bool(many and nested)
    if SUBJECT.fullmatch(name):
        return True
    if not nested:
        return False  # a batch
    if SAMPLE.fullmatch(name):
        return True
    # Subjects are many and small; the kinds of a finer class are few and large.
    small = repeated.sum() >= min(np.median(sizes[repeated]), MANY_GROUPS)
    return bool(many and small and groups_in_class >= 3 and np.mean(repeated[labels]) >= 0.5)


def group_labels(data: Table, name: str | None) -> np.ndarray | None:
    """A whole number for each row, the same within a group; None if the column is not there."""
    if name is None or name not in data.domain:
        return None
    return _labels(data, data.domain[name])


def group_names(data: Table, name: str | None) -> set[str]:
    """The groups by their names, which unlike `group_labels` hold from one table to another."""
    if name is None or name not in data.domain:
        return set()
    texts = [data.domain[name].str_val(value) for value in data.get_column(name)]
    return set(_plain_names(np.array(texts)).tolist()) - set(NO_NAME)


def _plain_names(names: np.ndarray) -> np.ndarray:
    """People type one name with other capitals and spaces."""
    return np.char.lower(np.char.strip(names.astype(str)))


def _labels(data: Table, variable: Variable) -> np.ndarray:
    """A row without a name is a group of its own."""
    column = data.get_column(variable)
    if variable.is_continuous:
        unknown = np.isnan(column)
    else:
        column = _plain_names(category_texts(data, variable) if variable.is_discrete else column)
        unknown = np.isin(column, NO_NAME)
    labels = np.empty(len(column), int)
    names, labels[~unknown] = np.unique(column[~unknown], return_inverse=True)
    labels[unknown] = len(names) + np.arange(unknown.sum())
    return labels


def with_folds(data: Table, name: str) -> Table:
    """The table with a first meta column of folds that split no group, and share out each class."""
    labels = _labels(data, data.domain[name])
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
    folds = DiscreteVariable(get_unique_names(domain, f"Fold by {name}"), values=values)
    # First, because Test & Score offers the first categorical meta.
    ordered = Domain(domain.attributes, domain.class_vars, (folds, *domain.metas))
    return data.add_column(folds, fold_of[labels], to_metas=True).transform(ordered)
