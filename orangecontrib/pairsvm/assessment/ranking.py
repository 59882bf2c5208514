"""All the learners in one Results, the best first."""

from functools import cache
from typing import NamedTuple

import numpy as np
from Orange.data import DiscreteVariable, Table
from Orange.data.util import get_unique_names
from Orange.evaluation import Results

from ..core.validation import contest
from ..core.validation.intervals import Figure
from .results import NO_ROWS, SEEN_ROWS, Evaluation, learner_names, read


class Ranked(NamedTuple):
    """One learner's scores.

    Attributes
    ----------
    place : int
        Its index in the Results.
    name : str
    accuracy, balanced_accuracy, auc : Figure
        The AUC is of each class against the rest, averaged as in Test & Score.
    is_behind : bool
        Whether it is clearly less accurate than the best.
    """

    place: int
    name: str
    accuracy: Figure
    balanced_accuracy: Figure
    auc: Figure
    is_behind: bool


class ClassScore(NamedTuple):
    figure: Figure
    is_behind: bool  # the learner that is highest in this class


class Ranking:
    """Raises a ValueError, with the cause and the cure, for Results that can show no winner."""

    def __init__(self, results: Results, group_by: str | None = None) -> None:
        tests = read(results, group_by=group_by)
        self.failed = [name for k, name in enumerate(learner_names(results)) if k not in tests]
        places = sorted(tests, key=lambda place: -tests[place].validation.accuracy.value)
        _check([tests[place] for place in places])
        self.test = tests[places[0]]  # the rows and folds are the same for all
        self.may_be_seen = any(each.seen is None for each in tests.values())
        self.answers = [tests[place].validation for place in places]
        self.classes = [name for name, units in self.answers[0].class_units.items() if units]
        mask = contest.behind([*map(contest.accuracy_ratio, self.answers)], self.test.is_resampled)
        self.in_class = cache(self._in_class)
        self.learners = [
            Ranked(
                place,
                tests[place].learner,
                answers.accuracy,
                answers.balanced_accuracy,
                contest.overall_auc(answers),
                is_behind,
            )
            for place, answers, is_behind in zip(places, self.answers, mask, strict=True)
        ]

    def guessing(self, score: str) -> float:
        """What always answering with the largest class would get."""
        totals = np.bincount(self.answers[0].actual, self.answers[0].weights)
        largest = float(totals.max() / totals.sum())
        return {"accuracy": largest, "balanced_accuracy": 1 / len(self.classes), "auc": 0.5}[score]

    def _in_class(self, name: str, score: str) -> list[ClassScore]:
        """In the order of `learners`. The score is "recall", "precision" or "f1"."""
        ratios = [contest.class_ratio(a, a.classes.index(name), score) for a in self.answers]
        mask = contest.behind(ratios, self.test.is_resampled, contests=len(self.classes))
        figures = (contest.class_figure(ratio, name, score) for ratio in ratios)
        return list(map(ClassScore, figures, mask))

    def disputed(self, own: int, name: str | None, score: str) -> Table | None:
        """The rows that only one of `learners` or the best other gets right, in a class or in all.

        The last meta names the right one: its first value is the other learner.
        """
        order = list(range(len(self.learners)))
        if name is not None:
            values = [each.figure.value for each in self.in_class(name, score)]
            order = np.argsort(np.negative(values), kind="stable").tolist()
        pair = next(k for k in order if k != own), own
        data, (first, second) = self.test.data, (self.answers[k] for k in pair)
        if data is None:
            return None
        gains = (first.predicted == first.actual) * 1.0 - (second.predicted == first.actual)
        if name is not None:
            index = first.classes.index(name)
            gains *= sum(contest.class_ratio(a, index, score).tries for a in (first, second)) > 0
        gains = np.bincount(self.test.indices, gains)  # random sampling tests a row many times
        rows, names = np.flatnonzero(gains), [self.learners[k].name for k in pair]
        column = DiscreteVariable(get_unique_names(data.domain, "Right learner"), names)
        return data[rows].add_column(column, (gains[rows] < 0) * 1.0, to_metas=True)


def rank(results: Results, group_by: str | None = None) -> list[Ranked]:
    """Rank learners by accuracy, and tell which are clearly behind the best.

    Among equally good learners, any is called behind in at most 5% of tables. Leave-one-out on
    a small table with next to no signal is the exception, at about 8%.

    Parameters
    ----------
    results : Orange.evaluation.Results
        With its data. Only with its models too can a test on the training rows be recognised.
    group_by : str, optional
        The column of subjects, whose rows count once. By default it is found as in training.

    Returns
    -------
    list of Ranked
        The best first. Learners that failed are left out.

    Raises
    ------
    ValueError
        If the learners had learnt from the tested rows, from their subjects, or from many copies.
    """
    return Ranking(results, group_by).learners


def _copied_share(test: Evaluation) -> float:
    units = test.validation.units[np.unique(test.indices, return_index=True)[1]]
    return float(np.mean(np.bincount(units)[units] > 1))


def _check(tests: list[Evaluation]) -> None:
    if not tests:
        raise ValueError("Every learner failed.\nTest & Score's message names the cause.")
    if any(each.seen for each in tests):
        raise ValueError(SEEN_ROWS)
    if not (test := tests[0]).rows:
        raise ValueError(NO_ROWS)
    # A few stray copies cannot move a score by as much as its interval allows for.
    accuracy, name = test.validation.accuracy, test.group_by
    if test.splits_units and (name or _copied_share(test) > accuracy.value - accuracy.low):
        rows = f"Rows with the same '{name}'" if name else "Copies of the same row"
        cure = "In Test & Score, choose Cross validation by feature, with the folds in the Data "
        cure += "with Folds output of Per-Pair SFS OVO SVM."
        if name:
            cure += f" In that learner, choose '{name}' under Keep together."
        raise ValueError(
            f"{rows} were both learnt from and tested, which favours the learner that memorises."
            f"\n{cure}"
        )
