"""From rows to class probabilities."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .decoding import couple, knock_out, likelihood, put_first, vote
from .description import Predictor

CHUNK_VALUES = 2**20  # answering holds about this many numbers in any one array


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
    lost: np.ndarray  # unknown values of a kind that the pairs were not calibrated on


def inputs_of(model: Predictor, X: np.ndarray) -> Inputs:
    unknown = model.scaling.unknown(X)
    lost = unknown & (~model.usual_gaps | blank_rows(model, X)[:, None])
    # A bound that is itself a code marks a class, and is left to the SVMs.
    marks = (model.scaling.known_from == X) | (model.scaling.known_to == X)
    z_scores = model.z_scores.apply(X, unknown | marks) if model.z_scores else X[:, :0]
    return Inputs(model.scaling.apply(X), z_scores, lost)


def blank_rows(model: Predictor, X: np.ndarray) -> np.ndarray:
    """Rows of which nothing is known, unless that told the training rows' classes apart."""
    if model.usual_blanks or not len(model.columns):
        return np.zeros(len(X), bool)
    return np.asarray(model.scaling.unknown(X).all(axis=1))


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
    odds = model.slopes[pair] * decisions + model.intercepts[pair]
    odds += np.einsum("rc,c->r", inputs.z_scores, model.coefficients[pair].astype(float))
    if inputs.lost.any():
        odds += (prior_odds(model, pair) - odds) * (inputs.lost @ model.weights[pair])
    return odds


def prior_odds(model: Predictor, pair: int) -> float:
    first, second = (model.class_shares @ (model.code[pair] == side) for side in (1, -1))
    return np.log(first / second)


def probabilities(model: Predictor, X: np.ndarray, sums: Sums = kernel_sums) -> np.ndarray:
    """Rows by classes. `X` has the model's columns, with NaN where a value is unknown."""
    classes = len(model.class_shares)
    size = 1 + CHUNK_VALUES // max(X.shape[1], classes if model.decoding == "dag" else classes**2)
    result = np.empty((len(X), classes))
    for start in range(0, len(X), size):
        rows, part = X[start : start + size], result[start : start + size]
        part[:] = _decoded(model, inputs_of(model, rows), sums)
        part[blank_rows(model, rows)] = model.class_shares
    return result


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
