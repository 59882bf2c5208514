"""A multiclass SVM for Orange that gives each pair of classes its own features.

Examples
--------
>>> from Orange.data import Table
>>> from orangecontrib.pairsvm import PerPairSFSLearner
>>> PerPairSFSLearner()(Table("iris")).picks["Iris-setosa", "Iris-versicolor"]
('petal width',)
"""

from importlib import import_module
from typing import Any

# Imported when first used, so that `core` can be used without loading Orange.
_MODULES = {
    "PerPairSFSClassifier": "core",
    "PerPairSFSLearner": "learner",
    "PerPairSFSModel": "model",
    "PanelLearner": "panel",
    "find_panels": "panel",
    "suggested": "panel",
    "compare": "comparison",
    "rank": "comparison",
    "learning_curves": "comparison",
    "suspect_labels": "comparison",
    "export_page": "export",
    "export_python": "export",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
