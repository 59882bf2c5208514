"""A file's text is tried against its model before anyone gets it."""

import re
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table

from ..core.svm.sums import kernel_sums
from ..model import PerPairSFSModel
from . import python_file, web_page
from .carrying import check_steps
from .contents import Contents, contents_of
from .notes import Notes
from .trial_rows import rows_for, trial_table

TOLERANCE = 1e-3  # of a probability; Orange's side sums in single precision


def checked_python(model: PerPairSFSModel, exact: bool, contents: Contents | None = None) -> str:
    """`model` is what `as_exported` returned."""
    contents = contents or contents_of(model, exact)
    text = python_file.python_text(model, exact, contents)
    exec(text, names := dict[str, Any](__name__="exported"))
    # The compiled twin gives the same sums, whatever the model, and many times faster.
    names["answer"] = partial(names["answer"], sums=kernel_sums)
    data = trial_table(model)
    rows = rows_for(contents.carried.fields, data)
    _compare(model, data, rows, names["predict"](rows))
    return text


def checked_page(model: PerPairSFSModel, exact: bool, notes: Notes | None = None) -> str:
    return checked_page_and_python(model, exact, contents_of(model, exact), notes)[0]


def checked_page_and_python(
    model: PerPairSFSModel, exact: bool, contents: Contents, notes: Notes | None = None
) -> tuple[str, str]:
    """Orange runs no JavaScript, so the page's numbers are tried in its script's Python twin."""
    page = web_page.page_text(model, exact, contents, notes)
    (numbers,) = re.findall(r'<script id="model"[^>]*>([^<]*)</script>', page)
    return page, checked_python(model, exact, contents._replace(numbers=numbers))


def _compare(model: PerPairSFSModel, data: Table, rows: list[Any], answers: list[Any]) -> None:
    expected, names = model(data, model.Probs)[:, model.classes], model.class_names
    given = np.array([[each["probabilities"][name] for name in names] for each in answers])
    # Between classes that tie, rounding picks.
    worth = expected * model.ensemble.predictor.costs
    named = worth[np.arange(len(rows)), [names.index(each["predicted"]) for each in answers]]
    agrees = (np.abs(given - expected) <= TOLERANCE).all(axis=1)
    agrees &= named >= (1 - TOLERANCE) * worth.max(axis=1)
    if not agrees.all():
        check_steps(model, data, rows)
        raise ValueError(
            f"The file would answer {np.sum(~agrees):,} of {len(rows):,} trial rows otherwise than "
            "Orange does, so it was not written.\nTrain the model without the widgets that change "
            "its columns, or use Save Model."
        )
