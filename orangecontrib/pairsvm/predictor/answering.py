"""From rows to class probabilities."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .decoding import couple, knock_out, likelihood, put_first, vote
from .description import Predictor
from .gaps import Completions, chunks, completed, completions, open_gaps

CHUNK_VALUES = 2**20  # answering holds about this many numbers in any one array
ENOUGH_GAPPED = 128  # rows in a chunk, to pay for setting up each SVM


def kernel_sums(
    kernel: str, gamma: float, rows: np.ndarray, vectors: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each of `rows`, the sum of weight times kernel over `vectors` (columns by vectors)."""
    if kernel == "linear":
        return rows.astype(float) @ vectors @ weights
    term, distances = {"rbf": np.square, "laplacian": np.abs}[kernel], 0.0
    for values, others in zip(rows.T.astype(float), vectors, strict=True):
        distances += term(values[:, None] - others)
    return np.exp(-gamma * distances * np.ones((len(rows), len(weights)))) @ weights


Sums = Callable[..., np.ndarray]  # `kernel_sums`, or its compiled twin


class Inputs(NamedTuple):
    """Some rows, as the pairs read them."""

    scaled: np.ndarray
    z_scores: np.ndarray


def inputs_of(model: Predictor, X: np.ndarray, columns: np.ndarray | slice = slice(None)) -> Inputs:
    """An unknown value gets the mean. `columns` says which of the model's `X` has."""
    scaling = model.scaling.only(columns)
    if not model.coefficients.size:
        return Inputs(scaling.apply(X), X[:, :0])
    # A bound that is itself a code marks a class, and is left to the SVMs.
    unknown = scaling.unknown(X) | (scaling.known_from == X) | (scaling.known_to == X)
    return Inputs(scaling.apply(X), model.z_scores.only(columns).apply(X, unknown))


def _completed_inputs(model: Predictor, X: np.ndarray, drawn: Completions) -> Inputs:
    """All rows of one draw, then of the next. A known value is scaled once for all of them."""
    known, filled = inputs_of(model, X), inputs_of(model, drawn.values, np.nonzero(drawn.gaps)[1])
    parts = (
        completed(rows, drawn.gaps[:, : rows.shape[1]], values)
        for rows, values in zip(known, filled, strict=True)
    )
    return Inputs(*(part.reshape(len(drawn.values) * len(X), -1) for part in parts))


def decide(model: Predictor, pair: int, scaled: np.ndarray, sums: Sums) -> np.ndarray:
    """The mean decision of a pair's SVMs."""
    total = np.zeros(len(scaled))
    for svm in model.svms[pair]:
        rows = scaled.take(svm.dims, axis=1) * svm.scales
        vectors = model.vectors.take(svm.support, 1).take(svm.dims, 0) * svm.scales[:, None]
        total += svm.bias + sums(svm.kernel, svm.gamma, rows, vectors, svm.coefficients)
    return total / (len(model.svms[pair]) or 1)


def log_odds(model: Predictor, pair: int, decisions: np.ndarray, inputs: Inputs) -> np.ndarray:
    """Of a pair's first side against its second."""
    own = model.coefficients[pair].astype(float)
    # Over an empty axis, einsum multiplies 0 by stray memory, which may be NaN.
    linear = np.einsum("rc,c->r", inputs.z_scores, own) if own.size else 0
    return model.slopes[pair] * decisions + linear + model.intercepts[pair]


class Answered(NamedTuple):
    """By rows."""

    probabilities: np.ndarray
    chances: np.ndarray  # the same, without the lean of class weights
    predicted: np.ndarray
    optimistic: np.ndarray  # what each probability could well be, were the gaps known
    unsettled: np.ndarray  # the chance that knowing them would change the class, or its cost

    def plausible(self, thresholds: np.ndarray) -> np.ndarray:
        """Rows by classes: the predicted one, and those that reach their thresholds."""
        # As precise as the thresholds, so that a tie with one stays a tie.
        reached = self.optimistic.astype(np.float32) >= thresholds
        return reached | (self.predicted[:, None] == np.arange(len(thresholds)))


def answer(model: Predictor, X: np.ndarray, sums: Sums = kernel_sums) -> Answered:
    """`X` has the model's columns, with NaN where a value is unknown."""
    classes, gaps, draws = len(model.costs), open_gaps(model, X), 2 * len(model.spread.draws)
    size = 1 + CHUNK_VALUES // max(X.shape[1], classes if model.decoding == "dag" else classes**2)
    (chances, optimistic), unsettled = np.zeros((2, len(X), classes)), np.zeros(len(X))

    def chances_of(inputs: Inputs) -> np.ndarray:
        return _as_shares(_decoded(model, inputs, sums) / model.class_weights)

    counts = gaps.sum(axis=1)
    for rows in chunks(np.flatnonzero(counts == 0), size):
        chances[rows] = chances_of(inputs_of(model, X[rows]))
    by_count = np.argsort(counts, kind="stable")  # equally many gaps are solved together
    # Completions pass through many arrays: small ones stay in the cache, and are not mapped anew.
    size = 1 + int(np.clip(ENOUGH_GAPPED, size // draws // 4, size // draws))
    for rows in chunks(by_count[counts[by_count] > 0], size):
        drawn = completions(model, X[rows])
        each = chances_of(_completed_inputs(model, X[rows], drawn))
        each = each.reshape(draws, len(rows), classes).swapaxes(0, 1)
        chances[rows] = mean = np.einsum("rd,rdc->rc", drawn.weights, each) + drawn.undrawn
        shown, named = _as_shares(each * model.lean), (mean * model.lean * model.costs).argmax(1)
        optimistic[rows] = np.maximum(shown.max(axis=1), drawn.fitting)
        agreeing = drawn.weights * ((shown * model.costs).argmax(axis=2) == named[:, None])
        # The draws go by training's shares. A change counts if it is likely, or if it is costly.
        stakes = np.transpose([share_factors_of(model), share_factors_of(model) * model.costs])
        kept = np.einsum("rd,rdc->rc", agreeing, each) @ stakes / (mean @ stakes)
        unsettled[rows] = 1 - kept.min(axis=1)
    blank = gaps.all(axis=1) & bool(X.size)  # the mean over all rows is known
    chances[blank], optimistic[blank], unsettled[blank] = model.spread.shares, 1, 1
    shown = _as_shares(chances * model.lean)
    chances = chances if model.share_factors is None else shown
    predicted = (shown * model.costs).argmax(axis=1)
    return Answered(shown, chances, predicted, np.maximum(optimistic, shown), unsettled)


def share_factors_of(model: Predictor) -> np.ndarray:
    return np.ones(len(model.costs)) if model.share_factors is None else model.share_factors


def _as_shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=-1, keepdims=True)


def _decoded(model: Predictor, inputs: Inputs, sums: Sums) -> np.ndarray:
    def ask(pair: int, rows: np.ndarray) -> np.ndarray:
        own = Inputs(*(each[rows] for each in inputs))
        return log_odds(model, pair, decide(model, pair, own.scaled, sums), own)

    if model.decoding == "dag":
        return knock_out(model.code, model.class_order, len(inputs.scaled), ask)
    decisions = np.array([decide(model, k, inputs.scaled, sums) for k in range(len(model.code))])
    odds = np.array([log_odds(model, k, each, inputs) for k, each in enumerate(decisions)])
    shares = (couple if model.is_pairwise else likelihood)(model.code, odds.T)
    if model.decoding == "coupling":
        return shares
    return put_first(shares, vote(model.code, (odds if model.decoding == "vote" else decisions).T))
