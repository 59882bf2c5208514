"""Which of two learners is better, and which rows may be mislabelled."""

from Orange.classification import Learner
from Orange.data import Table

from .core.validation.differences import Comparison
from .core.workers import ProgressCallback
from .learner import PerPairSFSLearner, ValidatingLearner
from .tables.results import compare
from .tables.suspects import held_out_by, ranked_labels

__all__ = ["Comparison", "compare", "suspect_labels"]


def suspect_labels(
    data: Table, learner: Learner | None = None, callback: ProgressCallback | None = None
) -> Table:
    """The rows, most suspect first, with their numbers, likelier classes and probabilities."""
    learner = PerPairSFSLearner() if learner is None else learner
    is_ours = isinstance(learner, ValidatingLearner)
    record = learner.held_out(data) if is_ours else held_out_by(learner, data)
    return ranked_labels(record, data, callback)
