"""Read what Test & Score, Predictions and Confusion Matrix send."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ...model import PerPairSFSModel
from ...tables.subjects import find_grouping, group_labels, group_names
from .labelled import units_of
from .measures import Measures

Sides = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Evaluation:
    learner: str
    counts: np.ndarray  # actual by predicted class; the last of each is "none of the model's"
    units: np.ndarray  # for each class, its tested rows or, with `group_by`, their groups
    group_by: str | None
    rows: int  # that were tested, each counted once
    rounds: int  # of training and testing
    seen: int | None  # tested rows that the learner had learnt from; None if that is not known
    splits_groups: bool  # whether a group had rows in both training and testing
    mistakes: Table | None  # the rows that got a wrong answer

    @property
    def is_summed(self) -> bool:
        return bool(self.counts.sum() > self.rows)

    def measures(self, sides: Sides) -> Measures:
        counts = []
        for side in sides:
            answers = self.counts[list(side)].sum(axis=0).tolist()
            within = [sum(answers[each] for each in named) for named in sides]
            counts.append([*within, sum(answers) - sum(within)])
        first, second = (int(self.units[list(side)].sum()) for side in sides)
        return Measures(counts, (first, second))

    def never_predicts(self, side: tuple[int, ...]) -> bool:
        return not self.counts[:, list(side)].any()

    def commonest_third(self, sides: Sides, side: int) -> int | None:
        """The class outside the pair that took most of one side's rows."""
        taken = self.counts[list(sides[side]), :-1].sum(axis=0)
        taken[[*sides[0], *sides[1]]] = 0
        return int(taken.argmax()) if taken.any() else None


def learner_names(results: Results) -> list[str]:
    count = 0 if results.predicted is None else len(results.predicted)
    names = getattr(results, "learner_names", None) or [f"Learner {k + 1}" for k in range(count)]
    # Two widgets may have one name, and the choice among them is saved by name.
    return [
        f"{name} ({names[: k + 1].count(name)})" if name in names[:k] else name
        for k, name in enumerate(names)
    ]


def evaluate(model: PerPairSFSModel, results: Results, learner: int) -> Evaluation:
    actual, predicted = _answers(model, results, learner)
    counts = np.zeros((len(model.classes) + 1,) * 2, int)
    np.add.at(counts, (actual, predicted), 1)
    data, rows = results.data, np.asarray(results.row_indices)
    group_by = None if data is None else _grouping(model, data)
    groups = None if data is None else group_labels(data, group_by)
    seen: int | None
    if results.folds is not None and results.folds[0] is not Ellipsis:
        tests = [rows[fold] for fold in results.folds]
        rounds, seen, splits = len(tests), 0, groups is not None and _splits(groups, tests)
    else:
        # Test & Score sends the model that it trained; Predictions is taken to use ours.
        trained = model if results.models is None else results.models[0, learner]
        rounds, (seen, splits) = 1, _overlap(trained.original_data, data, group_by)
    return Evaluation(
        learner=learner_names(results)[learner],
        counts=counts,
        units=units_of(actual, rows if groups is None else groups[rows], len(model.classes)),
        group_by=group_by,
        rows=len(np.unique(rows)),
        rounds=rounds,
        seen=seen,
        splits_groups=splits,
        mistakes=None if data is None else data[np.unique(rows[actual != predicted])],
    )


def _answers(
    model: PerPairSFSModel, results: Results, learner: int
) -> tuple[np.ndarray, np.ndarray]:
    target, name = model.domain.class_var, learner_names(results)[learner]
    other = results.domain.class_var if results.domain is not None else None
    if other is None or not other.is_discrete or other.name != target.name:
        raise ValueError(
            f"The evaluation results are not for the target '{target.name}', and are ignored.\n"
            "Give Test & Score the same data as the model."
        )
    if results.failed and results.failed[learner]:
        raise ValueError(f"'{name}' failed in Test & Score.\nChoose another under Scores From.")
    actual = model.places_of(other.values, results.actual)
    if len(np.unique(actual[actual >= 0])) < 2:
        raise ValueError(
            f"The evaluation results are for other classes of '{target.name}', and are ignored.\n"
            "Give Test & Score the same data as the model."
        )
    return actual, model.places_of(other.values, results.predicted[learner])


def _grouping(model: PerPairSFSModel, data: Table) -> str | None:
    """Split subjects raise the scores, also for a model that did not keep them together."""
    if model.group_by is not None and model.group_by in data.domain:
        return model.group_by
    return find_grouping(data)


def _splits(groups: np.ndarray, tests: list[np.ndarray]) -> bool:
    """Each round learns from the rows that it does not test."""
    sizes = np.bincount(groups)
    tested = (np.unique(groups[rows], return_counts=True) for rows in tests)
    return any((counts < sizes[labels]).any() for labels, counts in tested)


def _overlap(
    train: Table | None, test: Table | None, group_by: str | None
) -> tuple[int | None, bool]:
    """How many test rows are training rows, and whether the two tables share a group."""
    if train is None or test is None:
        return None, False
    shared = bool(group_names(train, group_by) & group_names(test, group_by))
    if train.X.shape == test.X.shape and np.array_equal(
        train.to_dense().X, test.to_dense().X, equal_nan=True
    ):
        return len(test), shared  # one file, opened twice, has new ids
    return int(np.isin(test.ids, train.ids).sum()), shared


def confusions(model: PerPairSFSModel, data: Table) -> tuple[str, set[tuple[int, int]]]:
    """The learner behind Confusion Matrix's selected rows, and their (actual, predicted) pairs."""
    actual, target = model.classes_in(data), model.domain.class_var.name
    columns = [v for v in data.domain.metas if v.is_discrete and v.name.startswith(f"{target}(")]
    if not columns:
        raise ValueError(
            "Confused Data holds no predictions.\n"
            "Connect Confusion Matrix's Selected Data, with its Predictions box ticked."
        )
    predicted = model.places_of(columns[-1].values, data.get_column(columns[-1]))
    mixed_up = (actual >= 0) & (predicted >= 0) & (actual != predicted)
    pairs = set(zip(actual[mixed_up].tolist(), predicted[mixed_up].tolist(), strict=True))
    return columns[-1].name[len(target) + 1 : -1], pairs
