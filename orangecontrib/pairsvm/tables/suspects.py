"""Rows whose class may be wrong: a model that never saw them finds another one far likelier."""

import numpy as np
from Orange.classification import Learner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ..core.data.folds import USUAL_FOLDS
from ..core.workers import ProgressCallback
from .checks import check_table, usable_rows
from .held_out import HeldOut
from .subjects import AUTO, grouping_name
from .testing import outer_folds

OWN_UNDER, OTHER_OVER = 0.1, 0.8
EVENING_ROUNDS = 50
COLUMNS = ("Row", "Likelier class", "Probability of own class", "Probability of likelier class")


def held_out_by(learner: Learner, data: Table) -> HeldOut:
    """The record of another add-on's learner, or Orange's, on the folds that ours would use."""
    check_table(data)
    folds = outer_folds(data, grouping_name(data, AUTO))
    classes = np.unique(data.Y[usable_rows(data)]).astype(int).tolist()

    def fit(fold: int, _: object) -> object:
        train = data[folds.planned[fold].train]
        check_table(train)
        return learner(train)

    return HeldOut(data, folds, classes, fit)


def ranked_labels(record: HeldOut, data: Table, callback: ProgressCallback | None = None) -> Table:
    """The rows of `data` that have a class, by its held-out probability, the lowest first.

    The last four metas are `COLUMNS`. Where no class is likelier, the row's own is given. They
    are unknown, and the row comes last, if its class has fewer rows or subjects than folds.
    """
    folds, count = record.folds, len(record.classes)
    found = np.full((len(record.table), count), np.nan)
    answers = record.answers(callback, "Checking labels", whole=True)
    for fold, own in zip(folds.planned, answers, strict=True):
        if isinstance(own, str):
            raise ValueError(own)
        found[fold.test] = own
    # A model that saw hardly any of a class doubts all its rows, however right their labels.
    units = np.array([len(np.unique(folds.units[folds.classes == k])) for k in range(count)])
    judged = np.isin(folds.classes, np.flatnonzero(units >= USUAL_FOLDS))
    judged &= np.isfinite(found).all(axis=1)
    found[~judged] = np.nan
    if judged.any():
        given, labels = found[judged], folds.classes[judged]
        evened = _at_equal_shares(given, labels)
        # That doubts a common class's rows near a rare one, so each row gets the kinder of the two.
        is_kinder = np.take_along_axis(evened > given, labels[:, None], axis=1)
        found[judged] = np.where(is_kinder, evened, given)

    # A tally's row is tested once for each case that it counts.
    row_of = dict(zip(record.table.ids.tolist(), range(len(found)), strict=True))
    rows = np.flatnonzero(~np.isnan(data.Y))
    tested = np.array([row_of.get(each, -1) for each in data.ids[rows].tolist()])
    tested = rows if len(found) == len(data) else tested
    found, classes = np.where(tested[:, None] < 0, np.nan, found[tested]), folds.classes[tested]
    own = found[np.arange(len(rows)), classes]
    likelier = np.where(np.isnan(own), np.nan, np.take(record.classes, found.argmax(axis=1)))
    ranked, values = data[rows], (rows + 1, likelier, own, found.max(axis=1))
    for variable, column in zip(_added_variables(data.domain), values, strict=True):
        ranked = ranked.add_column(variable, column, to_metas=True)
    return ranked[np.argsort(own, kind="stable")]


def suspects_among(ranked: Table) -> Table:
    """The rows of `ranked_labels` that are worth checking."""
    own, likelier = (ranked.get_column(each) for each in ranked.domain.metas[-2:])
    return ranked[np.flatnonzero((own < OWN_UNDER) & (likelier > OTHER_OVER))]


def _at_equal_shares(probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """As if all classes were equally common, or a row would be suspect for being of a rare one.

    Each class's probabilities are scaled until, with the classes weighing alike, all get as much.
    """
    sizes = np.bincount(classes, minlength=probabilities.shape[1])
    weights, found = 1 / sizes[classes], probabilities.clip(1e-9) * (sizes > 0)
    for _ in range(EVENING_ROUNDS):
        found /= (weights @ found).clip(1e-300)
        found /= found.sum(axis=1, keepdims=True)
    return found


def _added_variables(domain: Domain) -> list[Variable]:
    row, likelier, *others = get_unique_names(domain, list(COLUMNS))
    return [
        ContinuousVariable(row, number_of_decimals=0),
        DiscreteVariable(likelier, values=domain.class_var.values),
        *(ContinuousVariable(each, number_of_decimals=3) for each in others),
    ]
