"""The recipe, step by step. doc/method.md explains it."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

import numpy as np

from .attribution.profiling import profile_classes
from .coding import CODINGS, neutral
from .data.features import Features
from .data.rows import Rows
from .data.scaling import scale
from .fitted.ensemble import Ensemble
from .options import Options
from .runtime.cores import one_blas_thread
from .runtime.workers import Workers
from .selection.allowance import Allowance
from .selection.fitter import Fitter
from .selection.linear_fitter import LinearFitter
from .selection.pair_data import PairData
from .selection.refit import fit_pairs
from .selection.strategies import Chooser
from .selection.tuning import tune
from .selection.weights import Weigher
from .svm import jit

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
    scaling, scaled = scale(rows.X, features, options.recipe.scales_robustly, workers)
    if not options.guesses("codes"):
        scaling = scaling.without_codes()
    code = CODINGS[options.coding](len(class_weights), np.random.RandomState(options.seed))
    lines, places = neutral(code, rows.class_order.tolist())
    data = PairData(rows, Features(scaled, features, workers), class_weights, lines, options)
    fit, allowance = Fitter.of(data, options, workers), Allowance(data.features, options)
    linear = None
    if options.kernel == "auto" and len(data.features.usable):
        linear = LinearFitter(data, fit.scheduler, rows.X, scaling, allowance.allows_all)
    weigher = Weigher(data, fit, allowance, shared=options.selection == "shared")
    searched = _share_before_training(data)

    with one_blas_thread:
        tuned = tune(weigher, linear, options, until=0.55 * searched)
        workers.stage("Choosing features: {done} of {total} pairs", searched, len(code))
        choice = Chooser(data, fit, allowance, options, tuned, linear).choose()
        dims = choice.dims_in_use
        used = np.sort(data.features.columns[dims])
        fitted, described = fit.scheduler.both(
            lambda: fit_pairs(data, fit, options, choice),
            lambda: profile_classes(given.X, given.classes, given.groups, scaling, used),
        )
        mixed_in = linear.record(choice.linear, dims) if linear and choice.linear else None
    profiles, typical, novelty = described
    pairs = [  # back in the order, and on the sides, of the user's classes
        fitted[place] if (lines[place] == line).all() else fitted[place].mirrored()
        for place, line in zip(places, code, strict=True)
    ]

    return Ensemble(
        # A splitter is foreign code, and the ensemble holds none.
        options=options if isinstance(options.cv, int) else replace(options, cv=5),
        recipe=options.recipe,
        release=RELEASE,
        scaling=scaling,
        features=tuple(features),
        class_shares=np.bincount(rows.classes, rows.weights) / rows.weights.sum(),
        class_weights=class_weights,
        class_order=tuple(rows.class_order.tolist()),
        configs=tuned.configs,
        search_config=tuned.search_config,
        folds=data.sets - 1,
        pairs=tuple(pairs),
        linear=mixed_in,
        typical=typical,
        profiles=profiles,
        novelty=novelty,
    )


def _share_before_training(data: PairData) -> float:
    """Of a fit's time. The final SVMs take most of it where the search sees only a sample."""
    unsampled = np.square(data.all_rows / data.samples.sizes).mean()
    return 1 / (1.05 + 0.02 * unsampled)
