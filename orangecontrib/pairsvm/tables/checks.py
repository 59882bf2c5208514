"""What makes a table unusable: each message names the cause and the cure."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table, Variable
from scipy.sparse import issparse

from ..core.options import MAX_CLASSES, check_dense_size
from .misreading import header_fault, number_fault
from .phrases import quoted

OVERRULE = "If the table is right as it is, tick 'Accept a table that looks misread'."


class MisreadError(ValueError):
    """A refusal that the user can overrule."""


class OneClassError(ValueError):
    pass


def check_reading(data: Table) -> None:
    """Raise a MisreadError if the file was beyond doubt misread. That explains other faults too."""
    header, is_sure = header_fault(data)
    if fault := header if is_sure else number_fault(data):
        raise MisreadError(f"{fault}\n{OVERRULE}")


def domain_fault(domain: Domain) -> str | None:
    """Why no table of this domain can be learnt from."""
    if len(domain.class_vars) > 1:
        return "The data has several targets.\nKeep just one, in Select Columns."
    if domain.class_var is None:
        return "The data has no target.\nChoose the column to predict in File or Select Columns."
    if not domain.class_var.is_discrete:
        return (
            f"The target '{domain.class_var.name}' is numeric, and this method predicts classes.\n"
            "If its numbers stand for classes, make it categorical in File or Edit Domain."
        )
    return None


def check_table(data: Table) -> None:
    """Raise a ValueError if nothing can be learnt from the table."""
    if not data.domain.class_vars and _looks_like_notes(data.domain):
        raise ValueError(
            f"The data has no target, and looks like a title or a description: "
            f"{quoted(data.domain, 4)}.\n"
            "If the table is on another Excel sheet, choose that sheet in File.\n"
            "If the file has a title or notes above its column names, delete those rows.\n"
            "If this is the table, choose its target in File or Select Columns."
        )
    if not len(data):
        raise ValueError("The data has no rows.\nCheck the file, or the widget that sends it.")
    target = data.domain.class_var
    # Orange takes an empty column for a numeric one.
    if target is not None and np.isnan(data.get_column(target)).all():
        raise ValueError(
            f"The target '{target.name}' is empty: no row has a known class.\n"
            "Fill it in, or choose another target in File or Select Columns."
        )
    if fault := domain_fault(data.domain):
        raise ValueError(fault)
    if not data.domain.attributes:
        raise ValueError(
            "The data has no features to learn from.\nChoose some in File or Select Columns."
        )
    if data.has_weights() and not (np.isfinite(data.W).all() and data.W.min() >= 0):
        raise ValueError("Some row weights are negative or unknown.\nCorrect or remove those rows.")
    if issparse(data.X):
        check_dense_size(*data.X.shape)
    rows = usable_rows(data)
    classes = len(np.unique(data.get_column(target)[rows]))
    if classes < 2:
        cause = "only one class" if classes else "a weight of 0 in every row"
        raise OneClassError(
            f"The target '{target.name}' has {cause}.\nUse data with rows of at least two classes."
        )
    if classes > MAX_CLASSES:
        raise ValueError(
            f"The target '{target.name}' has {classes} classes; the limit is {MAX_CLASSES}.\n"
            "If it is an id or a name, choose another target in Select Columns."
        )
    check_finite(data.X[rows], data.domain.attributes)


def _looks_like_notes(domain: Domain) -> bool:
    """Mostly text, or a single column: Orange drops those that the first row has no cell for."""
    features = domain.attributes
    is_text = 0 < sum(variable.is_string for variable in domain.metas) >= len(features)
    return len(domain) == 1 or (is_text and not domain.has_continuous_attributes())


def check_finite(X: np.ndarray, variables: Sequence[Variable]) -> None:
    if issparse(X):
        cells = X.tocoo()  # type: ignore[attr-defined]
        columns = np.unique(cells.col[np.isinf(cells.data)])
    else:
        columns = np.flatnonzero(np.isinf(X).any(axis=0))
    if len(columns):
        raise ValueError(
            f"There are infinite values in {quoted([variables[column] for column in columns])}.\n"
            "Correct the formula that makes them, or leave those rows out with 'is between' "
            "in Select Rows."
        )


def usable_rows(data: Table) -> np.ndarray:
    known = ~np.isnan(data.get_column(data.domain.class_var))
    return np.flatnonzero(known & (data.W.ravel() > 0) if data.has_weights() else known)
