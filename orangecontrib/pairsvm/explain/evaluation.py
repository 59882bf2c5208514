"""Read what Test & Score and Confusion Matrix send."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results

from ..model import PerPairSFSModel
from .measures import Measures


@dataclass(frozen=True)
class Evaluation:
    learner: str
    held_out: bool
    counts: np.ndarray  # actual by predicted class; the last of each is "none of the model's"

    def measures(self, sides: tuple[tuple[int, ...], tuple[int, ...]]) -> Measures:
        counts = np.array([[self.counts[np.ix_(a, b)].sum() for b in sides] for a in sides])
        return Measures(counts, int(self.counts[[*sides[0], *sides[1]]].sum() - counts.sum()))


def learner_names(results: Results) -> list[str]:
    count = 0 if results.predicted is None else len(results.predicted)
    names = getattr(results, "learner_names", None) or [f"Learner {k + 1}" for k in range(count)]
    # Two widgets may have one name, and the choice among them is saved by name.
    return [
        f"{name} ({names[: k + 1].count(name)})" if name in names[:k] else name
        for k, name in enumerate(names)
    ]


def evaluate(model: PerPairSFSModel, results: Results, learner: int) -> Evaluation:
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
    predicted = model.places_of(other.values, results.predicted[learner])
    if len(np.unique(actual[actual >= 0])) < 2:
        raise ValueError(
            f"The evaluation results are for other classes of '{target.name}', and are ignored.\n"
            "Give Test & Score the same data as the model."
        )
    counts = np.zeros((len(model.classes) + 1,) * 2, int)
    np.add.at(counts, (actual, predicted), 1)
    return Evaluation(name, _is_held_out(model, results), counts)


def _is_held_out(model: PerPairSFSModel, results: Results) -> bool:
    """False for "Test on train data", as far as that can be told."""
    split = results.folds is not None and results.folds[0] is not Ellipsis
    if split or model.original_data is None or results.data is None:
        return True
    return not np.isin(results.data.ids, model.original_data.ids).all()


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
