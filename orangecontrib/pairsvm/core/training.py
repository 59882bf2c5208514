"""The recipe, step by step. doc/method.md explains it."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from ..predictor.description import Predictor
from .attribution.profiling import profile_classes, spread_of, survey
from .coding import CODINGS, neutral
from .data.features import Features
from .data.rows import Rows
from .data.statistics import goes_with_class
from .ensemble import Ensemble, Linear
from .options import Options
from .selection.allowance import Allowance
from .selection.fitter import Fitter, PairData
from .selection.linear import LinearFitter
from .selection.refit import fit_pairs
from .selection.strategies import Chooser
from .selection.tuning import tune
from .selection.weights import Weigher
from .spread import prepare
from .svm import jit
from .workers import Workers, one_blas_thread

RELEASE = version("Orange3-PairSVM")
COMPILING = "Preparing the solver (first use only)"


def train(
    given: Rows,
    rows: Rows,
    features: Sequence[tuple[int, ...]],
    class_weights: np.ndarray,
    options: Options,
    workers: Workers,
) -> Ensemble:
    """`rows` are the `given` ones, with their copies merged."""
    if not jit.is_ready():
        workers.stage(COMPILING, until=0)
        workers.wait_for(jit.prepare_in_background())
    workers.stage("Preparing the data", until=0)
    with one_blas_thread:
        scaling, X, scaled, learnt_gaps = prepare(rows, features, options, workers)
    code = CODINGS[options.coding](len(class_weights), np.random.RandomState(options.seed))
    lines, indices = neutral(code, rows.class_order.tolist())
    data = PairData(rows, Features(scaled, features, workers), class_weights, lines, options)
    fit, allowance = Fitter.of(data, options, workers), Allowance(data.features, options)
    linear = None
    if options.kernel == "auto" and len(data.features.usable):
        linear = LinearFitter(data, fit.scheduler, X, scaling)
    weigher = Weigher(data, fit, allowance, shared=options.selection == "shared")
    searched = _share_before_training(data)

    with one_blas_thread:
        tuned = tune(weigher, linear, options, until=0.55 * searched)
        workers.stage("Choosing features: {done} of {total} pairs", searched, len(code))
        choice = Chooser(data, fit, allowance, options, tuned, linear).choose()
        dims = choice.dims_in_use
        columns = data.features.columns[dims]
        read, own, owner = X.take(columns, 1), scaling.only(columns), data.features.owner[dims]
        known = ~np.isnan(rows.X.take(columns, 1))
        (fitted, vectors), ((typical, novelty), (z_scores, spread, held_out)) = fit.scheduler.both(
            lambda: fit_pairs(data, fit, options, choice),
            lambda: (
                survey(read, rows.classes, rows.groups, own),
                spread_of(rows, read, own, owner, known),
            ),
        )

    records, svms, slopes, coefficients, intercepts = zip(
        *(  # back in the order, and on the sides, of the user's classes
            fitted[index] if (lines[index] == line).all() else fitted[index].mirrored()
            for index, line in zip(indices, code, strict=True)
        ),
        strict=True,
    )
    blank = ~known.any(axis=1)
    by_sign = options.decoding == "vote" and options.recipe.votes_by_decision
    predictor = Predictor(
        columns=columns,
        features=owner,
        scaling=own,
        vectors=vectors,
        z_scores=z_scores,
        code=code.astype(np.int8),
        svms=svms,
        slopes=np.array(slopes),
        coefficients=np.array(coefficients),
        intercepts=np.array(intercepts),
        # In other codes, ties are common and need comparable outputs.
        decoding="vote by sign" if by_sign and options.coding == "ovo" else options.decoding,
        class_order=rows.class_order,
        class_weights=class_weights,
        share_factors=None,
        costs=np.ones(len(class_weights)),
        spread=spread,
        learnt_gaps=learnt_gaps[columns],
        learnt_blanks=bool(blank.any() and goes_with_class(blank, rows.classes)),
    )
    return Ensemble(
        predictor,
        # A splitter is foreign code, and the ensemble holds none.
        options=options if isinstance(options.cv, int) else replace(options, cv=5),
        release=RELEASE,
        guesses=None,
        features=tuple(features),
        configs=tuned.configs,
        search_config=tuned.search_config,
        folds=data.sets - 1,
        varies=bool(np.isfinite(scaling.width).any()),
        pairs=records,
        linear=choice.linear and Linear(choice.linear.share, choice.linear.ridge, spread.means),
        typical=typical,
        profiles=profile_classes(given, scaling, columns),
        novelty=novelty,
        held_out=held_out,
        row_hashes=None,
    )


def _share_before_training(data: PairData) -> float:
    """Of a fit's time. The final SVMs take most of it where the search sees only a sample."""
    unsampled = np.square(data.all_rows / data.samples.sizes).mean()
    return 1 / (1.05 + 0.02 * unsampled)
