"""Which of two learners is better, and which rows may be mislabelled."""

from Orange.classification import Learner
from Orange.data import Table

from .core.validation.differences import Comparison
from .core.workers import ProgressCallback
from .learner import PerPairSFSLearner
from .tables import suspects
from .tables.results import compare

__all__ = ["Comparison", "compare", "suspect_labels"]


def suspect_labels(
    data: Table, learner: Learner | None = None, callback: ProgressCallback | None = None
) -> Table:
    """The rows, most suspect first, with the likelier class and both probabilities as metas."""
    return suspects.suspect_labels(
        data, PerPairSFSLearner() if learner is None else learner, callback
    )
