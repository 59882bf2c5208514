"""A model's answers and verdicts for a table, as Pairwise Explanation shows them."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table
from scipy.sparse import issparse

from ..assessment.about import axis_of
from ..assessment.new_rows import NewRows
from ..core.ensemble import Ensemble
from ..core.validation.conformal import ConformalSets
from ..core.workers import ProgressCallback
from ..model import unwrap
from ..predictor.answering import inputs_of
from ..tables.columns import category_texts, dense, transformed
from ..tables.labels import classes_in, prediction_column
from ..tables.matching import as_in_training
from ..tables.phrases import counted
from .factors import Factor, cancel_out, factors_of, main_reasons, players_of
from .readings import Reading, gauges_of
from .verdict import Case, verdict_grounds, verdict_text, wording_of

# In the order of core's Flags.
FLAGS = {
    "unlike": "unusual",
    "outside": "out of range",
    "unknown": "missing values",
    "close": "close call",
    "favoured": "against the odds",
}
CONTRAST = "how the values compare with one another"
ROWS_BETWEEN_REPORTS = 64
PREDICTED, FLAGGED = 0.1, 0.12  # shares of the whole work that are done by then
ESTIMATED, LEARNT_GAP = "estimated from the rest", "read as a gap in training"


class AllReasons(NamedTuple):
    """By rows, each against its runner-up."""

    texts: list[str]  # the main reasons
    contributions: np.ndarray  # by the features that the model reads


def _texts(data: Table, name: str) -> np.ndarray:
    if name not in data.domain or not data.domain[name].is_discrete:
        return np.full(len(data), "", object)
    return category_texts(data, data.domain[name])


def _taken_as_edge(ensemble: Ensemble, row: np.ndarray) -> np.ndarray:
    """By features: whether the model gets the nearest end of the training range instead."""
    model = ensemble.predictor
    clipped = row.clip(model.scaling.clip_from, model.scaling.clip_to)
    own, at_edge = inputs_of(model, row), inputs_of(model, clipped)
    same = (clipped != row) & (own.scaled == at_edge.scaled)
    if model.coefficients.size:  # the linear model follows a value further out
        same &= np.isclose(own.z_scores, at_edge.z_scores)
    return np.asarray(ensemble.by_feature(same)[0])


class ExplainedRows:
    """Building it predicts and flags every row. Reasons cost far more, and come on request."""

    def __init__(self, given: Model, data: Table, report: ProgressCallback) -> None:
        self.given, self.model = given, unwrap(given)
        model = self.model
        self.data, self.class_names, self.target = data, model.class_names, model.domain.class_var
        self.axis, self.gauges = axis_of(model), gauges_of(model)
        self.players = players_of(self.axis, set(self.gauges), len(model.features))
        # A saved selection holds for the same rows only.
        self.fingerprint = zlib.crc32(np.asarray(data.X.sum(axis=1), np.float32).tobytes())
        self.actual = _texts(data, self.target.name)  # empty where the data does not say
        self.label = next((variable for variable in data.domain.metas if variable.is_string), None)

        answers = model.answers(data, given, lambda share, text: report(PREDICTED * share, text))
        self.answers = answers
        self.predicted, self.rivals = answers.predicted, answers.runners_up
        self.chances = answers.chances[np.arange(len(data)), self.predicted]
        self.flags = np.zeros((len(data), len(FLAGS)), bool)
        for rows in answers.batches():
            report(PREDICTED + (FLAGGED - PREDICTED) * rows[0] / len(data), "Checking rows")
            found = answers.flags(rows)
            self.flags[rows] = np.transpose([f.reshape(len(rows), -1).any(axis=1) for f in found])
        self.unlike, outside = self.flags.T[:2]
        # Under these flags no chance holds, and the verdict names the flag in its place.
        self.doubts = np.select([self.unlike, outside], [FLAGS["unlike"], FLAGS["outside"]], "")
        self.new = NewRows(answers)
        self.learnt = self.new.learnt
        self.doubtful_first = np.lexsort((self.chances, -self.flags.sum(axis=1), self.doubts == ""))

        self._index = {feature: index for index, feature in enumerate(self.gauges)}
        variables = [gauge.variable for gauge in self.gauges.values()]
        matched = as_in_training(data, model.domain.attributes, model.original_domain)
        # In the user's units, by the features that the model reads.
        values = transformed(matched, Domain(variables)).X
        self._values = values.tocsr() if issparse(values) else values

    def flag_labels(self, row: int) -> list[str]:
        """But for the one that the row's verdict says."""
        labels = zip(FLAGS.values(), self.flags[row], strict=True)
        return [label for label, on in labels if on and label != self.doubts[row]]

    def title(self, row: int) -> str:
        label = "" if self.label is None else self.data.get_column(self.label)[row]
        actual = self.actual[row]
        return (
            f"Row {row + 1}" + f": {label}" * bool(label) + f" (actually {actual})" * bool(actual)
        )

    @property
    def learnt_warning(self) -> str:
        if not (count := int(self.learnt.sum())):
            return ""
        rows = "these rows" if self.learnt.all() else f"{count:,} of these rows"
        return (
            f"The model learnt from {rows}, so it tends to repeat their labels, even wrong ones.\n"
            "The promise holds for new rows only. Connect rows that were kept out of training, "
            "such as Data Sampler's Remaining Data."
        )

    def predicted_otherwise(self) -> int:
        """How many rows came from Confusion Matrix with another prediction than this model's."""
        if (name := prediction_column(self.data, self.target)) is None:
            return 0
        return int((classes_in(self.data, name, self.class_names) != self.predicted).sum())

    def readings(
        self, row: int, features: Iterable[int], classes: tuple[int, int]
    ) -> dict[int, Reading]:
        ensemble, rows = self.model.ensemble, np.array([row])
        columns, values = self.answers.values(rows), dense(self._values[rows])[0]
        ignored = ensemble.by_feature(ensemble.predictor.scaling.unknown(columns))[0]
        averaged = ensemble.by_feature(self.answers.gaps(rows))[0]
        at_edge = _taken_as_edge(ensemble, columns)
        readings, wide = {}, np.full(len(ensemble.feature_of), np.nan)
        wide[ensemble.predictor.columns] = columns[0]
        for feature in features:
            gauge, value = self.gauges[feature], values[self._index[feature]]
            reading = gauge.reading(value, wide, ignored[feature], classes)
            if reading.ignored:
                reading = replace(reading, stand_in=ESTIMATED if averaged[feature] else LEARNT_GAP)
            elif at_edge[feature]:
                reading = replace(reading, stand_in=gauge.edge_text(value))
            if np.isnan(value) and gauge.variable.is_discrete:  # it may be a new category
                text = _texts(self.data[row : row + 1], gauge.variable.name)[0]
                reading = replace(reading, text=text or reading.text)
            readings[feature] = reading
        return readings

    def all_reasons(self, report: ProgressCallback) -> AllReasons:
        found = AllReasons([], np.zeros((len(self.data), len(self.gauges))))
        for rows in self.answers.batches(ROWS_BETWEEN_REPORTS):
            report(FLAGGED + (1 - FLAGGED) * rows[0] / len(self.data), "Finding reasons")
            reasons = self.answers.reasons(rows, self.rivals[rows], self.players)
            found.contributions[rows] = reasons.contributions[:, list(self.gauges)]
            averaged = self.model.ensemble.by_feature(self.answers.gaps(rows))
            for index, values in enumerate(dense(self._values[rows])):
                factors = factors_of(reasons, index, self.axis)
                best = (self._reason(f, values, averaged[index]) for f in main_reasons(factors))
                found.texts.append(CONTRAST if self.is_contrast(factors) else "; ".join(best))
        return found

    def is_contrast(self, factors: list[Factor]) -> bool:
        return self.model.ensemble.linear is not None and cancel_out(factors)

    def _reason(self, factor: Factor, values: np.ndarray, averaged: np.ndarray) -> str:
        if factor.band:
            return f"the band {factor.band}"
        gauge = self.gauges[factor.feature]
        if averaged[factor.feature]:
            return f"the likely value of {gauge.variable.name}"
        return f"{gauge.name} is {gauge.text(values[self._index[factor.feature]])}"


class Verdicts:
    """Without a promise, only the predicted class is plausible."""

    def __init__(self, rows: ExplainedRows, promise: ConformalSets | None) -> None:
        self._rows, self._promise, answers = rows, promise, rows.answers
        is_predicted = np.arange(len(rows.class_names)) == rows.predicted[:, None]
        self.plausible = answers.answered.plausible(promise.thresholds) if promise else is_predicted
        as_known = answers.answered._replace(optimistic=answers.answered.probabilities)
        self._reached = as_known.plausible(promise.thresholds) if promise else is_predicted
        predictor = rows.model.ensemble.predictor
        self._wording = wording_of(rows.class_names, predictor, promise)
        # A wrapper names the class by a rule of its own.
        self._costs = predictor.costs.tolist() if rows.given is rows.model else [1.0]

    def classes(self, row: int) -> str:
        """The predicted one, then the other plausible ones, the likeliest first."""
        rows, chances = self._rows, self._rows.answers.chances[row]
        order = dict.fromkeys([rows.predicted[row], *(-chances).argsort(kind="stable")])
        return "; ".join(rows.class_names[k] for k in order if self.plausible[row, k])

    def text(self, row: int) -> str:
        return verdict_text(self._case(row), self._wording, self._costs)

    def grounds(self, row: int) -> list[str]:
        return verdict_grounds(self._case(row), self._wording, self._costs)

    def _case(self, row: int) -> Case:
        rows = self._rows
        return Case(
            int(rows.predicted[row]),
            rows.answers.chances[row].tolist(),
            self.plausible[row].tolist(),
            self._reached[row].tolist(),
            str(rows.doubts[row]),
        )

    @property
    def score(self) -> str:
        """How the model did on the rows that can test it."""
        new, coverage = self._rows.new, ""
        if self._promise:
            coverage = new.coverage(self.plausible)
        return f"{new.score(self._rows.model.validation)} {coverage}".strip()

    @property
    def summary(self) -> str:
        several, unusual = self.plausible.sum(axis=1) > 1, int(self._rows.unlike.sum())
        counts = {"with one class": (~several).sum(), "with several": several.sum()}
        parts = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        return (
            counted(len(several), "row") + f" ({unusual:,} unusual)" * bool(unusual) + f": {parts}"
        )
