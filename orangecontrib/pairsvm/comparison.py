"""Which of two learners is better, and which rows may be mislabelled."""

from .core.validation.differences import Comparison
from .tables.results import compare
from .tables.suspects import suspect_labels

__all__ = ["Comparison", "compare", "suspect_labels"]
