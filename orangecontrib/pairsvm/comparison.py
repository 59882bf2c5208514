"""Which learner is best, whether more rows would help, and which rows may be mislabelled."""

from Orange.classification import Learner
from Orange.data import Table

from .assessment.learning import LearningCurve, learning_curves
from .assessment.ranking import Ranked, rank
from .assessment.results import compare
from .core.validation.differences import Comparison
from .core.workers import ProgressCallback
from .learner import PerPairSFSLearner, ValidatingLearner
from .tables.suspects import held_out_by, ranked_labels

__all__ = [
    "Comparison",
    "LearningCurve",
    "Ranked",
    "compare",
    "learning_curves",
    "rank",
    "suspect_labels",
]


def suspect_labels(
    data: Table, learner: Learner | None = None, callback: ProgressCallback | None = None
) -> Table:
    """Rank rows by how wrong their class looks to a model that did not learn from them.

    Parameters
    ----------
    data : Table
    learner : Learner or None
        Any learner. The default is `PerPairSFSLearner()`.
    callback : callable or None
        It gets the share done and a message, and cancels by raising.

    Returns
    -------
    Table
        The rows that have a class, the most suspect first. Four new metas hold the row's number,
        the likelier class, and the probabilities of its own class and of that one.
    """
    learner = PerPairSFSLearner() if learner is None else learner
    is_ours = isinstance(learner, ValidatingLearner)
    record = learner.held_out(data) if is_ours else held_out_by(learner, data)
    return ranked_labels(record, data, callback)
