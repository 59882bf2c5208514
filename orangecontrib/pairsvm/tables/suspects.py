"""Rows whose class may be wrong: a model that never saw them finds another one far likelier."""

import numpy as np
from Orange.classification import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.data.util import get_unique_names

from ..core.data.folds import USUAL_FOLDS, Folds
from ..core.data.rows import Rows
from ..core.workers import ProgressCallback
from .checks import check_table, usable_rows
from .subjects import AUTO, grouping_name
from .testing import progress_between, units_of

OWN_UNDER, OTHER_OVER = 0.1, 0.8
COLUMNS = ("Likelier class", "Probability of own class", "Probability of likelier class")


def suspect_labels(
    data: Table, learner: Learner, callback: ProgressCallback | None = None
) -> Table:
    """The rows that have a class, by its held-out probability, the lowest first.

    The last three metas are `COLUMNS`. Where no class is likelier, the row's own is given. They
    are unknown, and the row comes last, if its class has fewer rows or subjects than folds.
    """
    ours = hasattr(learner, "for_fold")
    if not ours:
        check_table(data)
    group_by = learner.check(data) if ours else grouping_name(data, AUTO)
    units = units_of(data, group_by, not ours or "copies" not in learner.no_guess)
    actual = data.get_column(data.domain.class_var)
    known, usable = np.flatnonzero(~np.isnan(actual)), usable_rows(data)
    classes = actual[known].astype(int)

    probabilities = np.full((len(data), len(data.domain.class_var.values)), np.nan)
    tests = _tests(classes, units[known])
    for number, test in enumerate(known[marks] for marks in tests):
        message = f"Checking labels: fold {number + 1} of {len(tests)}"
        start, end = number / len(tests), (number + 1) / len(tests)
        train = np.setdiff1d(usable, test)
        if len(np.unique(actual[train])) > 1:
            if ours:
                progress = progress_between(callback, start, end, message)
                model = learner.fit_fold(group_by, data, train, progress)
            else:
                model = learner(data[train])
            probabilities[test] = model(data[test], Model.Probs)
        if callback:
            callback(end, message)

    # A model that saw hardly any of a class doubts all its rows, however right their labels.
    for each in np.unique(classes):
        if len(np.unique(units[usable][actual[usable] == each])) < USUAL_FOLDS:
            probabilities[actual == each] = np.nan
    return _ranked(data[known], classes, probabilities[known])


def suspects_among(ranked: Table) -> Table:
    """The rows of `suspect_labels` that are worth checking."""
    own, likelier = (ranked.get_column(each) for each in ranked.domain.metas[-2:])
    return ranked[np.flatnonzero((own < OWN_UNDER) & (likelier > OTHER_OVER))]


def _tests(classes: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Folds by rows. Unlike a validation's, they test every row of a large table too."""
    count, places = len(classes), np.unique(classes, return_inverse=True)[1]
    rows = Rows.of(np.zeros((count, 1)), places, np.ones(count), units)
    folds = Folds(rows, USUAL_FOLDS, seed=0, split_each_pair=False)
    return folds.split_each([np.arange(count)])[1]


def _ranked(data: Table, classes: np.ndarray, probabilities: np.ndarray) -> Table:
    own = probabilities[np.arange(len(data)), classes]
    likelier = np.where(np.isnan(own), np.nan, probabilities.argmax(axis=1))
    domain = data.domain
    name, *others = get_unique_names(domain, list(COLUMNS))
    added = [DiscreteVariable(name, values=domain.class_var.values)]
    added += [ContinuousVariable(each, number_of_decimals=3) for each in others]
    ranked = data.transform(Domain(domain.attributes, domain.class_vars, [*domain.metas, *added]))
    ranked = ranked.copy()
    with ranked.unlocked(ranked.metas):
        ranked.metas[:, -3:] = np.column_stack([likelier, own, probabilities.max(axis=1)])
    return ranked[np.argsort(own, kind="stable")]
