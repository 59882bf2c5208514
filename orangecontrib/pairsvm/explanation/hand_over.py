"""What whoever is given a model must know: what it needs, how good it is, and what it promises."""

from dataclasses import replace

import numpy as np
from Orange.base import Model

from ..assessment.about import adjustment, is_adjusted, needed_variables
from ..core.validation.figures import Validation
from ..core.validation.intervals import Figure
from ..model import unwrap
from ..tables import flattery
from ..tables.phrases import counted, listed, percent
from .readings import gauges_of

UNTESTED = (
    "This model was not tested on held-out rows, so it promises nothing, and each verdict names "
    "one class. For a promise, train it again in the Per-Pair SFS OVO SVM widget."
)
WRAPPED = (
    "This model's calibration or threshold was not tested on held-out rows, so it promises "
    "nothing. For a promise, connect the Model of Per-Pair SFS OVO SVM instead."
)
TILTED = (
    "Probabilities in Pairwise Explanation differ from those in Predictions.\n"
    "Training gave some classes more weight, and Predictions leans towards them. "
    "Pairwise Explanation shows the true chances."
)
NOT_RECORDED = "not recorded"


class HandOver:
    def __init__(self, given: Model, coverage: float) -> None:
        self.name, self.model = given.name, unwrap(given)
        self._is_wrapped = given is not self.model
        # A wrapper gives other answers than those that were tested.
        own = self.model.validation
        self.validation = own if own and own.tested_rows and not self._is_wrapped else None
        self.promise = self.model.promise(coverage) if self.validation else None
        self.needed = needed_variables(self.model)

    @property
    def price(self) -> str:
        """Of the promise; or why there is none."""
        if self.promise is None:
            own = self.model.validation
            return WRAPPED if self._is_wrapped else (own and own.fault) or UNTESTED
        single = f"{self._single_share.capitalize()} one class."
        return " ".join(filter(None, [self._condition, single, self._unpromised]))

    @property
    def _condition(self) -> str:
        if not (self.validation and self.validation.stricter):
            return ""
        return f"The promise may not hold: accuracy is {flattery.stated(self.validation)}."

    @property
    def _single_share(self) -> str:
        assert self.promise is not None
        share = percent(self.promise.single_share)
        if is_adjusted(self.model):
            return f"at the model's shares, expect {share} of rows to get"
        return f"in testing, {share} of rows got"

    @property
    def _unpromised(self) -> str:
        assert self.promise is not None
        names = [f"'{name}'" for name in self.promise.unpromised]
        names = ["any class"] if len(names) == len(self.model.classes) else names
        unit = "subjects" if self.model.group_by else "rows"
        needed = f"that takes {self.promise.fewest_units} tested {unit} of a class"
        return f"No promise for {listed(names)}: {needed}." if names else ""

    def about(self) -> list[str]:
        model, ensemble = self.model, self.model.ensemble
        target, classes = model.domain.class_var.name, len(model.classes)
        found = [
            f"It tells {classes} classes of '{target}' apart, and was trained with "
            f"Orange3-PairSVM {ensemble.release}."
        ]
        if ensemble.linear:
            beside = " beside its SVMs" * (ensemble.linear.share < 1)
            found[0] += f" It uses a linear model{beside}, which compares the columns' values."
        if is_adjusted(model):
            found.append(adjustment(model))
        elif np.ptp(ensemble.class_weights) and not self._is_wrapped:
            found.append(TILTED)
        if self.validation is not None:
            kept = f", with each '{model.group_by}' kept together" * bool(model.group_by)
            right = "at these shares is expected to be" if is_adjusted(model) else "was"
            found.append(
                f"It was tested on {counted(self.validation.tested_rows, 'held-out row')}{kept}, "
                f"and {right} right for {flattery.stated(self.validation)}. "
                "Brackets hold 95% intervals."
            )
            if self.validation.stricter:
                found.append(
                    "Which figure holds depends on a question that the model's author has not "
                    f"answered. {flattery.caution(self.validation, where='')}"
                )
        return found

    def promise_text(self) -> list[str]:
        if self.promise is None:
            return [self.price]
        if len(self.promise.unpromised) == len(self.model.classes):
            return [self._unpromised]
        return [
            f"On average, at least {percent(self.promise.coverage)} of each class's new rows have "
            "their class named or not ruled out, if they are collected and measured as the "
            f"training rows were. {self._unpromised} {self._condition}".strip(),
            f"The price: {self._single_share} a single "
            'class. About 1 in 20 ordinary rows has "unusual" beside its answer, '
            "and needs a second look.",
        ]

    def class_table(self) -> list[list[str]]:
        """With its headings first."""
        names, validation, promise = self.model.class_names, self.validation, self.promise
        if validation is None or promise is None:
            shares = map(percent, self.model.ensemble.class_shares)
            return [["Class", "Share in training"], *map(list, zip(names, shares, strict=True))]
        tested = np.bincount(validation.actual, minlength=len(names))
        stricter = flattery.leading(validation)
        found, kept = "Named as the answer", "Named or not ruled out, at least"
        return [["Class", "Test rows", found, kept, "Listed needlessly"]] + [
            [
                name,
                f"{tested[k]:,}",
                flattery.both(validation, stricter.recall[name], validation.recall[name]),
                "nothing" if name in promise.unpromised else percent(promise.coverage),
                percent(promise.needless_shares[k]),
            ]
            for k, name in enumerate(names)
        ]

    def predictive_table(self) -> list[list[str]]:
        """With its headings first. An adjusted model's test is weighted to its shares."""
        assert self.validation is not None
        usual, names = self.validation, self.model.class_names
        shares = np.bincount(usual.actual, usual.weights, len(names)) / usual.weights.sum()
        lines = [["Class", "Share", "If named, it is this class", "If not named, it is another"]]
        for k, name in enumerate(names):
            values = (_predictive_values(test, k) for test in (flattery.leading(usual), usual))
            cells = [
                flattery.both(usual, stricter, own) if np.isfinite(own.value) else "never happened"
                for stricter, own in zip(*values, strict=True)
            ]
            lines.append([name, f"{100 * shares[k]:.3g}%", *cells])
        return lines

    def column_table(self, most: int | None = None) -> list[list[str]]:
        """With its headings first."""
        gauges = {gauge.variable: gauge for gauge in gauges_of(self.model).values()}
        values = {v: gauges[v].training_values for v in self.needed[:most] if v in gauges}
        lines = ([v.name, values.get(v) or NOT_RECORDED] for v in self.needed[:most])
        return [["Column", "Values in training"], *lines]


def _predictive_values(test: Validation, index: int) -> tuple[Figure, Figure]:
    """The positive one, and the negative one: the precision of all other classes as one."""
    actual, predicted = ((each != index).astype(np.int16) for each in (test.actual, test.predicted))
    merged = replace(test, classes=("own", "rest"), actual=actual, predicted=predicted)
    return test.precision[test.classes[index]], merged.precision["rest"]
