"""A file's text is tried against its model before anyone gets it."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..model import PerPairSFSModel
from ..predictor.plain import from_json
from ..predictor.portable import Portable, answer_rows
from . import python_file, web_page
from .carrying import check_steps
from .contents import Contents, contents_of
from .notes import Notes
from .trial_rows import rows_for, trial_table

TOLERANCE = 1e-3  # of a probability; Orange's side sums in single precision
Predict = Callable[[list[dict[str, Any]]], list[dict[str, Any]]]


def checked_python(model: PerPairSFSModel, exact: bool, contents: Contents | None = None) -> str:
    """`model` is what `as_exported` returned."""
    contents = contents or contents_of(model, exact)
    text = python_file.python_text(model, exact, contents)
    exec(text, names := dict[str, Any](__name__="exported"))
    _check(model, contents, names["predict"])
    return text


def checked_page(model: PerPairSFSModel, exact: bool, notes: Notes | None = None) -> str:
    """Orange runs no JavaScript, so the numbers in the page are answered by its script's twin."""
    text = web_page.page_text(model, exact, contents := contents_of(model, exact), notes)
    _check(model, contents, partial(answer_rows, from_json(Portable, _numbers_in(text))))
    return text


def checked_page_and_python(
    model: PerPairSFSModel, exact: bool, contents: Contents, notes: Notes | None = None
) -> tuple[str, str]:
    """The Python file is the twin of the page's script, so one trial serves the same numbers."""
    page = web_page.page_text(model, exact, contents, notes)
    tried = contents._replace(numbers=_numbers_in(page))
    return page, checked_python(model, exact, tried)


def _numbers_in(page: str) -> str:
    (numbers,) = re.findall(r'<script id="model"[^>]*>([^<]*)</script>', page)
    return str(numbers)


def _check(model: PerPairSFSModel, contents: Contents, predict: Predict) -> None:
    data = trial_table(model)
    rows = rows_for(contents.carried.fields, data)
    expected = model(data, model.Probs)[:, model.classes]
    answers, names = predict(rows), model.class_names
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
