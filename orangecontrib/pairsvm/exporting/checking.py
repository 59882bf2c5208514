"""A file's text is tried against its model before anyone gets it."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..model import PerPairSFSModel
from ..predictor.plain import from_json
from ..predictor.portable import Portable, answer_rows
from . import python_file, web_page
from .carrying import check_steps, portable
from .trial_rows import rows_for, trial_table

TOLERANCE = 1e-3  # of a probability; Orange's side sums in single precision
Predict = Callable[[list[dict[str, Any]]], list[dict[str, Any]]]


def checked_python(model: PerPairSFSModel, exact: bool) -> str:
    """`model` is what `as_exported` returned."""
    text, names = python_file.python_text(model, exact), dict[str, Any](__name__="exported")
    exec(text, names)
    _check(model, names["predict"])
    return text


def checked_page(model: PerPairSFSModel, exact: bool) -> str:
    """Orange runs no JavaScript, so the numbers in the page are answered by its script's twin."""
    text = web_page.page_text(model, exact)
    (numbers,) = re.findall(r'<script id="model"[^>]*>([^<]*)</script>', text)
    _check(model, lambda rows: answer_rows(from_json(Portable, numbers), rows))
    return text


def _check(model: PerPairSFSModel, predict: Predict) -> None:
    data = trial_table(model)
    rows = rows_for(portable(model).fields, data)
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
