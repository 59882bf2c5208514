"""Orange's model around a fitted ensemble. Saved models name this module: it must not move."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.classification import Model
from Orange.data import Domain, Table, Variable

from . import storage
from .checks import check_finite, usable_rows
from .core.ensemble import Ensemble
from .core.stability import pick_frequencies
from .core.workers import ProgressCallback

TOO_NEW = (
    "This model was saved by a newer version of Orange3-PairSVM.\n"
    "Update the add-on in Options > Add-ons, then load the model again."
)


class PerPairSFSModel(Model):
    """`features` are the user's variables, and `classes` the target's values that had rows."""

    def __init__(
        self,
        ensemble: Ensemble,
        features: Sequence[Variable],
        classes: Sequence[int],
        domain: Domain,
        original_domain: Domain,
    ) -> None:
        super().__init__(domain, original_domain)
        self._ensemble: Ensemble | None = ensemble
        self.features, self.classes = tuple(features), tuple(classes)
        self.used_vals = [np.array(self.classes)]
        self.name = "Per-Pair SFS OVO SVM"
        self.original_data: Table | None = None
        self.instances: Table | None = None

    @property
    def ensemble(self) -> Ensemble:
        self.check_readable()
        assert self._ensemble is not None
        return self._ensemble

    def check_readable(self) -> None:
        if self._ensemble is None:
            raise ValueError(TOO_NEW)

    def check_has_features(self, data: Table) -> None:
        for variable in self.original_domain.attributes:
            if variable not in data.domain and variable.compute_value is None:
                raise ValueError(
                    f"The data lacks the model's feature '{variable.name}'.\n"
                    "Connect the data that the model learnt from."
                )

    @property
    def class_names(self) -> list[str]:
        return [self.domain.class_var.values[value] for value in self.classes]

    @property
    def subsets(self) -> dict[tuple[Any, Any], tuple[str, ...]]:
        """{(class_a, class_b): variable names}, picks first and in their order."""
        return {
            problem.key(self.class_names): tuple(self.features[f].name for f in problem.subset)
            for problem in self.ensemble.problems
        }

    def feature_gains(self) -> np.ndarray:
        """For each of `features`, how much it raised a pair's score, averaged over all pairs."""
        gains = np.zeros(len(self.features))
        for problem in self.ensemble.problems:
            for feature, gain in problem.gains.items():
                gains[feature] += max(gain, 0)
        return gains / len(self.ensemble.problems)

    def data_to_model_domain(self, data: Table, *args: Any, **kwargs: Any) -> Table:
        with np.errstate(invalid="ignore"):  # as in EncodeCategories
            return super().data_to_model_domain(data, *args, **kwargs)

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        ensemble, columns = self.ensemble, self.domain.attributes
        if X.shape[1] != len(columns):
            raise ValueError(f"Expected the {len(columns)} columns of model.domain: {X.shape[1]}.")
        check_finite(X, columns)
        probabilities = np.zeros((X.shape[0], len(self.domain.class_var.values)))
        probabilities[:, self.classes] = ensemble.probabilities(X)
        return probabilities.argmax(axis=1).astype(float), probabilities

    def classes_in(self, data: Table) -> np.ndarray:
        """Each row's place in `classes`, matched by name; -1 where it has none."""
        target = self.domain.class_var
        if target.name not in data.domain or not data.domain[target.name].is_discrete:
            raise ValueError(
                f"The data has no categorical column '{target.name}', which the model predicts.\n"
                "Connect the data that the model learnt from."
            )
        return self.places_of(data.domain[target.name].values, data.get_column(target.name))

    def places_of(self, names: Sequence[str], values: np.ndarray) -> np.ndarray:
        """Like `classes_in`, for `values` that index `names`."""
        place = {name: index for index, name in enumerate(self.class_names)}
        table = np.array([*(place.get(name, -1) for name in names), -1])
        return table[np.nan_to_num(np.asarray(values, float), nan=-1).astype(int)]

    def stability(self, data: Table, callback: ProgressCallback | None = None) -> np.ndarray:
        """Pairs by `features`: how often the search chooses each, on resamples of `data`."""
        data = self.data_to_model_domain(data)
        classes = self.classes_in(data)
        rows = np.intersect1d(usable_rows(data), np.flatnonzero(classes >= 0))
        for missing in sorted(set(range(len(self.classes))) - set(classes[rows])):
            raise ValueError(
                f"The data has no rows of '{self.class_names[missing]}'.\n"
                "Connect the data that the model learnt from."
            )
        data = data[rows].to_dense()
        check_finite(data.X, self.domain.attributes)
        weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
        return pick_frequencies(self.ensemble, data.X, classes[rows], weights, -1, callback)

    def __getstate__(self) -> dict[str, Any]:
        if self._ensemble is None:
            return self._unread_state
        return {
            "format": storage.FORMAT,
            "name": self.name,
            "domain": self.domain,
            "original_domain": self.original_domain,
            "features": self.features,
            "classes": self.classes,
            "ensemble": storage.pack(self.ensemble),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Load Model hides an exception's text. So a newer model loads, and explains itself when
        # used; every format keeps the name and the domains where they are for that.
        readable = state["format"] <= storage.FORMAT
        PerPairSFSModel.__init__(
            self,
            storage.unpack(state["ensemble"]) if readable else None,  # type: ignore[arg-type]
            state["features"] if readable else (),
            state["classes"] if readable else (),
            state["domain"],
            state["original_domain"],
        )
        self.name = state["name"]
        self._unread_state = {} if readable else state

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r})"
