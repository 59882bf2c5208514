"""A model's answers for a table, as Pairwise Explanation shows them."""

from dataclasses import dataclass

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table
from scipy.sparse import issparse
from scipy.special import expit

from ...core.runtime.workers import ProgressCallback
from ...tables.columns import category_texts, transformed
from ...tables.matching import as_in_training
from ..wrapping import unwrap
from .readings import Gauge, Reading

# In the order of core's Flags.
FLAGS = {
    "unlike": "unusual",
    "outside": "out of range",
    "unknown": "unknown",
    "close": "close call",
}
MOST_REASONS = 3
LEAST_REASON = 0.25  # of the strongest one's contribution
ROWS_BETWEEN_REPORTS = 64
PREDICTED, FLAGGED = 0.1, 0.12  # shares of the whole work that are done by then


@dataclass(frozen=True)
class Factor:
    reading: Reading
    contribution: float  # in log odds; positive for the predicted class


@dataclass(frozen=True)
class Standing:
    """Another class, as the row fared against it."""

    name: str
    probability: float  # among all classes
    head_to_head: float  # the predicted class's chance against this one alone


@dataclass(frozen=True)
class Account:
    """One row, against one rival."""

    predicted: str
    rival: str
    probability: float
    rival_probability: float
    runner_up: str
    base: float
    overruling: float
    overruled_by: str  # what would overrule the two classes' own pair
    factors: tuple[Factor, ...]  # strongest first
    lumped: int  # how many more features were taken together
    lumped_contribution: float
    standings: tuple[Standing, ...]
    flags: tuple[str, ...]
    outside: tuple[tuple[Reading, str], ...]  # each with its training range
    unknown: tuple[Reading, ...]
    blank: bool
    head_start: float  # the log odds of the two classes' shares of the training rows

    @property
    def from_features(self) -> float:
        return sum(factor.contribution for factor in self.factors) + self.lumped_contribution

    @property
    def log_odds(self) -> float:
        return self.base + self.from_features + self.overruling


def main_reasons(contributions: np.ndarray) -> np.ndarray:
    """The places of the few that speak most for the predicted class."""
    best = np.argsort(-contributions, kind="stable")[:MOST_REASONS]
    return best[contributions[best] > LEAST_REASON * contributions.max(initial=1e-9)]


def _texts(data: Table, name: str) -> np.ndarray:
    if name not in data.domain or not data.domain[name].is_discrete:
        return np.full(len(data), "", object)
    return category_texts(data, data.domain[name])


class ExplainedRows:
    """Building it predicts and flags every row. Reasons cost far more, and come on request."""

    def __init__(self, given: Model, data: Table, report: ProgressCallback) -> None:
        self.model = model = unwrap(given)
        self.data, self.class_names, self.target = data, model.class_names, model.domain.class_var
        self._wrapped = given is not model
        self._answers = answers = model.answers(
            data, given, lambda share, message: report(PREDICTED * share, message)
        )
        self.predicted, self.rivals = answers.predicted, answers.runners_up
        self.probabilities = answers.probabilities[np.arange(len(data)), self.predicted]
        self.flags = np.zeros((len(data), len(FLAGS)), bool)
        for rows in answers.batches():
            report(PREDICTED + (FLAGGED - PREDICTED) * rows[0] / len(data), "Checking rows")
            found = answers.flags(rows)
            self.flags[rows] = np.transpose([f.reshape(len(rows), -1).any(axis=1) for f in found])
        self.doubtful_first = np.lexsort((self.probabilities, -self.flags.sum(axis=1)))
        self.actual = _texts(data, self.target.name)  # empty where the data does not say
        self.label = next((variable for variable in data.domain.metas if variable.is_string), None)

        used = np.unique(model.ensemble.feature_of[model.ensemble.read_columns]).tolist()
        self._gauges = {feature: Gauge(model, feature) for feature in used}
        self._place = {feature: place for place, feature in enumerate(used)}
        variables = [model.features[feature] for feature in used]
        matched = as_in_training(data, model.domain.attributes, model.original_domain)
        values = transformed(matched, Domain(variables)).X
        self._values = values.tocsr() if issparse(values) else values

    @property
    def has_profiles(self) -> bool:
        """Whether the model knows its usual ranges and its training range."""
        return self.model.ensemble.profiles is not None

    def flag_text(self, row: int) -> str:
        return ", ".join(
            label for label, on in zip(FLAGS.values(), self.flags[row], strict=True) if on
        )

    def title(self, row: int) -> str:
        label = "" if self.label is None else self.data.get_column(self.label)[row]
        actual = self.actual[row]
        return (
            f"Row {row + 1}" + f": {label}" * bool(label) + f" (actually {actual})" * bool(actual)
        )

    def predicted_otherwise(self) -> int:
        """How many rows came from Confusion Matrix with another prediction than this model's."""
        start = f"{self.target.name}("
        columns = [v for v in self.data.domain.metas if v.is_discrete and v.name.startswith(start)]
        if not columns:
            return 0
        theirs = self.model.places_of(columns[-1].values, self.data.get_column(columns[-1]))
        return int((theirs != self.predicted).sum())

    def reason_texts(self, report: ProgressCallback) -> list[str]:
        """For every row, its main reasons against the runner-up."""
        texts = []
        for rows in self._answers.batches(ROWS_BETWEEN_REPORTS):
            report(FLAGGED + (1 - FLAGGED) * rows[0] / len(self.data), "Finding reasons")
            reasons = self._answers.reasons(rows, self.rivals[rows])
            single = np.where(reasons.together, 0, reasons.contributions)
            for row, contributions in zip(rows, single, strict=True):
                values, best = self._row_values(row), main_reasons(contributions)
                gauges = [(self._gauges[each], values[self._place[each]]) for each in best]
                texts.append("; ".join(f"{g.variable.name} is {g.text(v)}" for g, v in gauges))
        return texts

    def account(self, row: int, rival: str = "") -> Account:
        answers, ensemble, names = self._answers, self.model.ensemble, self.class_names
        rows, first = np.array([row]), int(self.predicted[row])
        rivals = answers.rivals(rows, names.index(rival) if rival in names else None)
        second = int(rivals[0])
        reasons, flags = answers.reasons(rows, rivals), answers.flags(rows)
        columns, values = answers.values(rows), self._row_values(row)
        ignored = ensemble.by_feature(ensemble.scaling.unknown(columns))[0]

        def reading(feature: int) -> Reading:
            value = values[self._place[feature]]
            gauge = self._gauges[feature]
            return gauge.reading(value, columns[0], ignored[feature], (first, second))

        contributions, together = reasons.contributions[0], reasons.together[0]
        single = sorted(
            np.flatnonzero(reasons.used[0] & ~together), key=lambda f: -abs(contributions[f])
        )
        voted = ensemble.options.decoding == "vote"
        return Account(
            predicted=names[first],
            rival=names[second],
            probability=float(self.probabilities[row]),
            rival_probability=float(answers.probabilities[row, second]),
            runner_up=names[self.rivals[row]],
            base=float(reasons.base[0]),
            overruling=float(reasons.overruling[0]),
            overruled_by="calibration" if self._wrapped else "vote" if voted else "other classes",
            factors=tuple(Factor(reading(f), float(contributions[f])) for f in single),
            lumped=int(together.sum()),
            lumped_contribution=float(contributions[together].sum()),
            standings=tuple(
                Standing(names[other], answers.probabilities[row, other], expit(log_odds))
                for other, log_odds in answers.head_to_head(row).items()
            ),
            flags=tuple(kind for kind, on in zip(FLAGS, self.flags[row], strict=True) if on),
            outside=tuple(
                (reading(f), self._gauges[f].training_range) for f in np.flatnonzero(flags.outside)
            ),
            unknown=tuple(map(reading, np.flatnonzero(flags.unknown))),
            blank=bool(ensemble.blank_rows(columns)[0]),
            head_start=float(np.log(ensemble.class_shares[first] / ensemble.class_shares[second])),
        )

    def _row_values(self, row: int) -> np.ndarray:
        values = self._values[row]
        return values.toarray()[0] if issparse(values) else values
