"""Orange's learner around the classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from Orange.classification import Learner
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.preprocess.score import LearnerScorer

from .checks import check_table, domain_fault, usable_rows
from .columns import EncodeCategories, group_by_source
from .core import PerPairSFSClassifier
from .core.options import PAPER
from .core.workers import ProgressCallback
from .model import PerPairSFSModel

__all__ = ["PerPairSFSLearner", "PerPairSFSModel"]

DEFAULTS = PerPairSFSClassifier(n_jobs=-1).get_params()
del DEFAULTS["feature_groups"]  # they follow from the categorical variables


class PerPairSFSLearner(Learner, LearnerScorer):
    """A multiclass SVM in which each pair of classes gets its own features.

    It takes the keywords of `PerPairSFSClassifier`, with `fixed_features` as variable names and
    `n_jobs=-1`. `preprocessors` run before its own encoding, imputing and scaling.
    """

    __returns__ = PerPairSFSModel
    preprocessors = (EncodeCategories(),)
    supports_weights = True
    feature_type, class_type, supports_sparse_data = Variable, DiscreteVariable, True

    def __init__(self, preprocessors: Any = None, **keywords: Any) -> None:
        super().__init__(preprocessors)
        for unknown in sorted(keywords.keys() - DEFAULTS.keys()):
            raise TypeError(f"{type(self).__name__} has no keyword {unknown!r}.")
        self.use_default_preprocessors = True
        self.name = "Per-Pair SFS OVO SVM"
        self.params = DEFAULTS | keywords
        if preprocessors:  # Parameter Fitter rebuilds the learner from `params` alone
            self.params["preprocessors"] = self.preprocessors

    @classmethod
    def paper(cls, **overrides: Any) -> Self:
        """The method as Lee and Lee (2013) published it."""
        return cls(**PAPER | overrides)

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        if self.params["selection"] == "none":
            return []
        fewest = max(1, len(self.params["fixed_features"]))
        # Parameter Fitter needs the upper ends, as these keywords may be None.
        return [
            self.FittedParameter("max_features", "Most features", int, fewest, fewest + 19),
            self.FittedParameter("patience", "Steps without gain before stopping", int, 1, 10),
        ]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return domain_fault(domain)

    # Whole, because Learner.__call__ does not hand the callback to the fit.
    def __call__(
        self, data: Table, progress_callback: ProgressCallback | None = None
    ) -> PerPairSFSModel:
        check_table(data)
        rows = usable_rows(data)
        known = data if len(rows) == len(data) else data[rows]
        encoded = self.preprocess(known.to_dense() if known.is_sparse() else known)
        if not encoded.domain.attributes:
            raise ValueError("Preprocessing left no features.\nLoosen it in Preprocess.")
        check_table(encoded)
        groups = group_by_source(encoded.domain, data.domain)

        keywords = {name: self.params[name] for name in DEFAULTS}
        keywords["fixed_features"] = self._fixed_columns(groups)
        if isinstance(weights := keywords["class_weight"], dict):
            index = encoded.domain.class_var.to_val
            keywords["class_weight"] = {index(name): each for name, each in weights.items()}
        classifier = PerPairSFSClassifier(feature_groups=list(groups.values()), **keywords)
        row_weights = encoded.W.ravel() if encoded.has_weights() else None
        classifier.fit(encoded.X, encoded.Y.astype(int), row_weights, progress_callback)
        if np.isinf(classifier.ensemble_.scaling.spread).all():
            raise ValueError(
                "Every feature is empty or has a single value, so none tells classes apart.\n"
                "Choose other features in Select Columns."
            )

        given = Domain(data.domain.attributes, data.domain.class_vars)  # metas are never saved
        classes = classifier.classes_.tolist()
        model = PerPairSFSModel(classifier.ensemble_, list(groups), classes, encoded.domain, given)
        model.name, model.original_data = self.name, data
        return model

    def fit_storage(self, data: Table) -> PerPairSFSModel:
        return self(data)

    def _fixed_columns(self, groups: dict[Variable, list[int]]) -> Sequence[int]:
        first_column = {variable.name: columns[0] for variable, columns in groups.items()}
        for name in self.params["fixed_features"]:
            if name not in first_column:
                raise ValueError(
                    f"'{name}' is to be always kept, but the (preprocessed) data has no such "
                    "feature.\nUntick it under Custom, or add it to the data."
                )
        return [first_column[name] for name in self.params["fixed_features"]]

    def score_data(self, data: Table, feature: Any = None) -> np.ndarray:
        """For Rank: each variable's mean gain; 0 where it cannot be traced, as behind PCA."""
        model = self(data)
        gains = dict(zip(model.features, model.feature_gains(), strict=True))
        scores = np.array([[gains.get(variable, 0.0) for variable in data.domain.attributes]])
        return scores if feature is None else scores[:, data.domain.index(feature)]

    def __repr__(self) -> str:
        changed = {k: v for k, v in self.params.items() if k not in DEFAULTS or v != DEFAULTS[k]}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"
