"""What to measure next for a row with gaps, and the answers that it could bring."""

from typing import NamedTuple

import numpy as np
from Orange.data import Table

from .explained import ExplainedRows


class Outcome(NamedTuple):
    value: str  # in the user's terms; empty where the model cannot tell it
    named: str


class NextStep(NamedTuple):
    feature: int
    is_category: bool
    outcomes: list[Outcome]  # by rising value, or for each category


def next_step(rows: ExplainedRows, row: int) -> NextStep | None:
    model, ensemble = rows.model, rows.model.ensemble
    if (turn := ensemble.next_to_measure(rows.answers.values(np.array([row]))[0])) is None:
        return None
    gauge, columns = rows.gauges[turn.feature], ensemble.predictor.columns
    wide = np.full((len(turn.rows), len(ensemble.feature_of)), np.nan)
    wide[:, columns] = turn.rows
    texts, wide = gauge.trials(wide)
    trials = Table.from_numpy(model.domain, wide[:, ensemble.read_columns], np.zeros(len(wide)))
    named = model.answers(trials, rows.given).predicted
    outcomes = [Outcome(text, rows.class_names[k]) for text, k in zip(texts, named, strict=True)]
    return NextStep(turn.feature, gauge.variable.is_discrete, outcomes)
