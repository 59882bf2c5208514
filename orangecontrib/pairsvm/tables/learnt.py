"""Which rows a model learnt from: those with a training row's id, or with all its values."""

from contextlib import suppress
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np
from Orange.data import Domain, Table

from ..core.data.together import row_hashes
from .checks import usable_rows
from .columns import dense, transformed
from .matching import encoded
from .phrases import plain_label
from .prepare import as_rows

# If a larger share of the training rows repeat an earlier one, and are no copies, then new rows
# will equal training rows too.
RARE_REPEATS = 0.02
TELLING_ROWS = 20  # that training had only once: another sample would not hold just these


class TrainingRows(NamedTuple):
    """What a model keeps of its training rows to know them again, also in a saved file."""

    columns: Domain  # all of the table's features, not only those that the model reads
    hashes: np.ndarray  # sorted
    labelled_hashes: np.ndarray  # with the class
    copies: int  # of the rows

    @classmethod
    def of(cls, train: Table, group_by: str | None = None, has_copies: bool = True) -> Self:
        train = train[usable_rows(train)]
        features = [variable for variable in train.domain.attributes if variable.name != group_by]
        columns = Domain(features, train.domain.class_var)
        rows = as_rows(transformed(train, columns), None)
        hashes, labels = row_hashes(rows.X), _label_hashes(train, columns)
        copies = len(train) - len(np.unique(rows.units(has_copies)))
        return cls(columns, np.sort(hashes), np.sort(hashes ^ labels), copies)

    def among(self, data: Table) -> np.ndarray:
        """A mask of `data`. Raises a ValueError if that lacks one of the columns."""
        features = Domain(self.columns.attributes)
        own = row_hashes(dense(encoded(data, features, features).X))
        labels = _label_hashes(data, self.columns)
        if labels.any() and _repeat_by_nature(self.hashes, self.copies):
            # An experiment that is run again has the same conditions, and other outcomes.
            return _as_a_whole(own ^ labels, self.labelled_hashes)
        return equal_rows(own, self.hashes, self.copies)


def equal_rows(own: np.ndarray, known: np.ndarray, copies: int) -> np.ndarray:
    """A mask of the hashes `own`: which stand for one of the `known` training rows."""
    return _as_a_whole(own, known) if _repeat_by_nature(known, copies) else np.isin(own, known)


def has_training_id(model: Any, data: Table) -> np.ndarray:
    """A mask. Orange's rows keep their ids through its widgets, but a file gets new ones."""
    train = getattr(model, "original_data", None)
    return np.isin(data.ids, [] if train is None else train.ids[usable_rows(train)])


def learnt_rows(model: Any, data: Table) -> np.ndarray | None:
    """A mask, for a model of any learner or a wrapper around one; None if it cannot tell."""
    if hasattr(model, "learnt_from"):
        return model.learnt_from(data)
    learnt, train = has_training_id(model, data), getattr(model, "original_data", None)
    base = getattr(model, "base_model", None)
    if base is not None and (own := learnt_rows(base, data)) is not None:
        return learnt | own
    if train is None:
        return None
    with suppress(ValueError):  # other columns
        learnt |= TrainingRows.of(train).among(data)
    return learnt


def _repeat_by_nature(known: np.ndarray, copies: int) -> bool:
    return len(known) - len(np.unique(known)) - copies > RARE_REPEATS * len(known)


def _as_a_whole(own: np.ndarray, known: np.ndarray) -> np.ndarray:
    """One equal row tells nothing. A file that was opened twice does: one table holds the other."""
    order = np.argsort(own, kind="stable")
    earlier_twins = np.empty(len(own), int)
    earlier_twins[order] = np.arange(len(own)) - np.searchsorted(own[order], own[order])
    in_training = np.searchsorted(known, own, "right") - np.searchsorted(known, own)
    paired = earlier_twins < in_training
    is_telling = len(own) == len(known) or np.sum(in_training[paired] == 1) >= TELLING_ROWS
    return paired & (is_telling and paired.sum() == min(len(own), len(known)))


def _label_hashes(data: Table, columns: Domain) -> np.ndarray:
    """0 where the class is unknown."""
    name = columns.class_var.name
    if name not in data.domain or not data.domain[name].is_discrete:
        return np.zeros(len(data), np.uint64)
    hashes = [1 + crc32(plain_label(value).encode()) for value in data.domain[name].values]
    return np.array([*hashes, 0], np.uint64)[
        np.nan_to_num(data.get_column(name), nan=-1).astype(int)
    ]
