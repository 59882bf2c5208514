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
from .runtime.pace import stage_ends
from .runtime.workers import Workers
from .selection.refit import fit_pairs
from .selection.strategies import choose_features
from .selection.study import Study
from .selection.tuning import tune
from .svm import jit

RELEASE = version("Orange3-PairSVM")
COMPILING = "Preparing the solver (first use only)"


def train(
    given: Rows,
    features: Sequence[tuple[int, ...]],
    class_weights: np.ndarray,
    options: Options,
    workers: Workers,
) -> Ensemble:
    if not jit.is_ready():
        workers.stage(COMPILING, until=0)
        workers.wait_for(jit.prepare_in_background())
    workers.stage("Preparing the data", until=0)
    rows = given.without_copies(features) if options.merges_copies else given
    scaling, scaled = scale(rows.X, features, options.recipe.tunes, workers)
    code = CODINGS[options.coding](len(class_weights), np.random.RandomState(options.seed))
    lines, places = neutral(code, rows.class_order.tolist())
    axes = Features(scaled, features, workers)
    study = Study(rows, axes, class_weights, lines, options, workers)

    ends = stage_ends(study)
    tuned = tune(study, ends.weighing, ends.tuning)
    choice = choose_features(study, tuned, ends.choosing)
    used = np.sort(axes.columns[choice.axes_in_use])
    fitted, profiles = study.both(
        lambda: fit_pairs(study, choice),
        lambda: profile_classes(given.X, given.classes, given.groups, scaling, used),
    )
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
        folds=study.sets - 1,
        nested=options.recipe.tunes or options.selection == "none",
        pairs=tuple(pairs),
        profiles=profiles,
    )
