"""Rows, as Pairwise Explanation sees them."""

from functools import cache

from orangecontrib.pairsvm.explanation import row_text
from orangecontrib.pairsvm.explanation.account import account_of
from orangecontrib.pairsvm.explanation.explained import ExplainedRows, Verdicts
from orangecontrib.pairsvm.explanation.hand_over import HandOver
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import load


@cache
def validated_glass():
    """Of the even rows. Shared between tests: do not change it."""
    return PerPairSFSLearner(n_jobs=1).validated(load("glass")[::2])


def rows_of(model, data):
    return ExplainedRows(model, data, lambda *_: None)


def accounts(model, data):
    rows = rows_of(model, data)
    verdicts = Verdicts(rows, HandOver(model, 0.9).promise)
    return [account_of(rows, row, verdicts) for row in range(len(data))]


def story(account):
    """Its sentences in the picture's order, without the verdict's grounds."""
    lines = row_text.headline(account), *row_text.warnings(account), row_text.reason(account)
    return "\n".join([*lines, *row_text.notes(account)])
