"""The method itself: arrays in, arrays out. Imports neither Orange nor Qt."""

from .classifier import PerPairSFSClassifier

__all__ = ["PerPairSFSClassifier"]
