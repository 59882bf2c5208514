"""All fitted binary problems together: fitting them, and predicting with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import issparse

from . import decoding
from .coding import CODINGS
from .kernels import RBF, Setting, weighted_kernel_sums
from .options import Options
from .problem import Problem, fit_problem
from .scaling import Features, Scaling
from .selection import select
from .study import Study
from .workers import Workers

CHUNK_VALUES = 2**20  # prediction holds about this many numbers in any one array


@dataclass(frozen=True)
class Ensemble:
    options: Options
    scaling: Scaling
    groups: tuple[tuple[int, ...], ...]  # each feature's columns
    class_weights: np.ndarray
    class_order: tuple[int, ...]  # in which the DAG lets them meet
    search_setting: Setting
    problems: tuple[Problem, ...]

    @cached_property
    def code(self) -> np.ndarray:
        code = np.zeros((len(self.problems), len(self.class_order)), int)
        for signs, problem in zip(code, self.problems, strict=True):
            signs[list(problem.sides[0])], signs[list(problem.sides[1])] = 1, -1
        return code

    def probabilities(self, X: Any) -> np.ndarray:
        classes = len(self.class_order)
        per_row = classes if self.options.decoding == "dag" else classes**2
        size = max(1, CHUNK_VALUES // max(X.shape[1], per_row))
        result = np.empty((X.shape[0], classes))
        for start in range(0, len(result), size):
            chunk = X[start : start + size]
            scores = self.scaling.apply(chunk.toarray() if issparse(chunk) else chunk)
            result[start : start + size] = self._decode(scores)
        return result

    def _decode(self, scores: np.ndarray) -> np.ndarray:
        if self.options.decoding == "dag":

            def ask(index: int, rows: np.ndarray) -> np.ndarray:
                problem = self.problems[index]
                return problem.log_odds(problem.machine.decide(scores[rows]))

            return decoding.knock_out(self.code, self.class_order, len(scores), ask)

        decisions = np.array([problem.machine.decide(scores) for problem in self.problems])
        log_odds = np.array([p.log_odds(d) for p, d in zip(self.problems, decisions, strict=True)])
        pairwise = self.options.coding == "ovo"
        probabilities = (decoding.couple if pairwise else decoding.likelihood)(
            self.code, log_odds.T
        )
        if self.options.decoding == "vote":
            # Pairs vote as published. In other codes, ties are common and need comparable outputs.
            winners = decoding.vote(self.code, (decisions if pairwise else log_odds).T)
            return decoding.put_first(probabilities, winners)
        return probabilities


def fit_ensemble(
    X: np.ndarray,
    classes: np.ndarray,
    row_weights: np.ndarray,
    class_weights: np.ndarray,
    groups: Sequence[tuple[int, ...]],
    options: Options,
    workers: Workers,
) -> Ensemble:
    workers.stage("Preparing the solver (slow the first time only)", until=0)
    scaling = Scaling.fit(X)
    features = Features(scaling.apply(X), groups)
    code = CODINGS[options.coding](len(class_weights), np.random.RandomState(options.seed))
    weights = combined_weights(classes, row_weights, class_weights, options)
    study = Study(features, classes, weights, code, options, workers)
    if options.selection == "none" and not options.allows(len(study.all_features)):
        raise ValueError('selection="none" keeps all features, so it cannot honour max_features.')
    _compile(study)

    selection = select(study)
    workers.stage("Training: {done} of {total} pairs", 1, len(code))
    problems = workers.map(partial(fit_problem, study, selection), study.problems)

    # By size, then by first row: how the classes are named or listed must not matter.
    _, first_rows, sizes = np.unique(classes, return_index=True, return_counts=True)
    return Ensemble(
        # A splitter is foreign code, and the ensemble holds none.
        options=replace(options, cv=5) if hasattr(options.cv, "split") else options,
        scaling=scaling,
        groups=tuple(groups),
        class_weights=class_weights,
        class_order=tuple(np.lexsort((first_rows, sizes)).tolist()),
        search_setting=selection.search_setting,
        problems=tuple(problems),
    )


def _compile(study: Study) -> None:
    """Run the compiled code once, so that compiling has its own message and never a GUI thread."""
    study.validate(0, (), Setting("rbf", 1.0, 1.0, False))
    nothing = np.zeros((1, 1), np.float32)
    weighted_kernel_sums(RBF, 1.0, nothing, nothing, np.zeros(1))


def combined_weights(
    classes: np.ndarray, row_weights: np.ndarray, class_weights: np.ndarray, options: Options
) -> np.ndarray:
    weights = row_weights * class_weights[classes]
    # Weights multiply C, and the values that "auto" tries suit weights of about one.
    return weights / weights.mean() if options.C == "auto" else weights
