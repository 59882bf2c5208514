"""An ensemble whose every direction comes from groups' means, and whose summaries are coarse."""

from dataclasses import replace

import numpy as np

from ...predictor.batches import HeldOutDistances
from ...predictor.description import Predictor, Spread
from ...predictor.novelty import Novelty
from ..attribution.outline import outline_of
from ..attribution.profiling import class_sample
from ..data.cleaning import cleaned
from ..data.rows import Rows
from ..data.together import kinds, row_kinds
from ..ensemble import Ensemble, Pair
from ..spread import fit_spread, prepare
from ..workers import ProgressCallback, Workers, one_blas_thread
from .groups import are_enough, grouped, means_of, shared_highest
from .imitating import imitated, unscaled
from .rounding import Ruler, coarse


def hidden(
    ensemble: Ensemble, given: Rows, units: np.ndarray, callback: ProgressCallback | None
) -> Ensemble:
    """The ensemble that was fitted on `given`, with means of them.

    `units` has each column's offset and factor: it is (the user's value - offset) * factor.
    """
    exact, profiles, typical = ensemble.predictor, ensemble.profiles, ensemble.typical
    ruler = Ruler(exact.scaling, *units[exact.columns].T)
    scaling = ruler.rounded_scaling()
    z_scores = ruler.rounded_z_scores(exact.z_scores, scaling)
    model = replace(exact, scaling=scaling, z_scores=z_scores)
    workers = Workers(-1, callback)
    with workers.reporting(), one_blas_thread:
        filled = _filled(ensemble, given)
        cut = replace(filled, X=_without_lone_values(filled, ruler))
        tame = replace(cut, X=scaling.apply(cut.X))
        first, kind = _distinct(tame)
        groups, group_of = grouped(tame.take(first), _column_weights(exact)), np.zeros_like(first)
        for index, group in enumerate(groups):
            group_of[group] = index
        means = means_of(tame.X[first], groups)
        classes = tame.classes[[first[group[0]] for group in groups]]

        rows = replace(filled, X=scaling.apply(filled.X)).take(first)
        model = imitated(exact, model, rows, means, workers)
        spread, held_out = _spread(model, cut, means, group_of[kind])
        novelty = ensemble.novelty and _novelty(ensemble, model, rows, means, classes)
    lowest, highest = profiles.lowest.copy(), profiles.highest.copy()
    ends = lowest[exact.columns], highest[exact.columns]
    lowest[exact.columns], highest[exact.columns] = ruler.outwards(*ends)
    return replace(
        ensemble,
        predictor=replace(model, spread=spread),
        pairs=tuple(map(_with_coarse_weights, ensemble.pairs)),
        linear=ensemble.linear and ensemble.linear._replace(class_means=spread.means),
        novelty=novelty,
        held_out=held_out,
        profiles=profiles._replace(lowest=lowest, highest=highest),
        typical=typical._replace(rows=scaling.apply(unscaled(exact.scaling, typical.rows))),
    )


def exposed_classes(ensemble: Ensemble, given: Rows) -> list[int]:
    """Those whose mean stands for too few different rows."""
    rows = _filled(ensemble, given)
    rows = rows.take(_distinct(replace(rows, X=ensemble.predictor.scaling.apply(rows.X)))[0])
    subjects, classes = rows.units(copies=False), np.unique(rows.classes).tolist()
    return [each for each in classes if not are_enough(subjects[rows.classes == each])]


def _filled(ensemble: Ensemble, given: Rows) -> Rows:
    """As training read them, by the predictor's columns."""
    features, options = ensemble.features, ensemble.options
    rows = cleaned(given, features, options)[0].without_copies(features)
    return replace(rows, X=ensemble.narrowed(prepare(rows, features, options, Workers(1)).X))


def _distinct(scaled: Rows) -> tuple[np.ndarray, np.ndarray]:
    return row_kinds(np.column_stack([scaled.X, scaled.classes.astype(np.float32)]))


def _without_lone_values(rows: Rows, ruler: Ruler) -> np.ndarray:
    """Cut back to what several subjects reach. An outlier, or a lone yes, would show in a mean."""
    subjects = rows.units(copies=False)
    low, high = -shared_highest(-rows.X, subjects), shared_highest(rows.X, subjects)
    # Rounded, or a mean could be one row's value. Where all others agree, that value is nobody's.
    low, high = np.where(low == high, low, ruler.outwards(*np.sort([low, high], axis=0)))
    return np.where(np.isfinite(low), rows.X.clip(low, high), np.nan)


def _column_weights(model: Predictor) -> np.ndarray:
    weights = np.zeros(len(model.columns))
    for svm in (svm for pair in model.svms for svm in pair):
        weights[svm.dims] += np.square(svm.scales) / (np.square(svm.scales).sum() or 1)
    return weights + 1e-6


def _with_coarse_weights(pair: Pair) -> Pair:
    weights = coarse(np.array(pair.weights))
    return replace(pair, weights=tuple(weights / weights.sum()))


def _spread(
    model: Predictor, rows: Rows, means: np.ndarray, groups: np.ndarray
) -> tuple[Spread, HeldOutDistances]:
    """Of the means. The rows themselves only show, coarsely, how far from those they lie."""
    sample, exact = class_sample(rows.classes), model.spread
    X, groups = rows.X[sample], groups[sample]
    Z = model.z_scores.apply(X, model.scaling.unknown(X))
    stand_ins = model.z_scores.apply(unscaled(model.scaling, means[groups]), np.zeros(1, bool))
    about = rows.classes[sample], kinds(groups)[1], exact.shares, exact.yes_or_no
    spread, held_out = fit_spread(Z, np.ones(len(Z)), *about, stand_ins)
    return spread, held_out._replace(
        usual=coarse(held_out.usual),
        usual_log=np.log(coarse(np.exp(held_out.usual_log))),
        log_spread=float(coarse(held_out.log_spread)),
    )


def _novelty(
    exact: Ensemble, model: Predictor, rows: Rows, means: np.ndarray, classes: np.ndarray
) -> Novelty:
    """Of the means, with limits that find as many jittered rows unlike as the exact ones do.

    Limits from held-out groups would be too wide: they caught 32% of an unknown class, not 44%.
    """
    assert exact.novelty is not None
    random, order = np.random.default_rng(0), class_sample(classes)
    outline = outline_of(means[order], kinds(classes[order])[1])
    centres = (means[order] - outline.origin) / outline.spread @ outline.axes.T @ outline.whitener
    outline = outline._replace(centres=centres.astype(np.float16), centre_limits=np.ones(1))

    # The difference of two rows of a class is a likely way for a new row to differ.
    order = np.lexsort((random.random(len(rows.X)), rows.classes))
    steps = np.diff(rows.X[order], axis=0)[np.diff(rows.classes[order]) == 0]
    steps = steps if len(steps) else 0 * rows.X
    count = 1500 if rows.X.shape[1] < 500 else 400  # enough for a quantile, and quick
    probes = random.choice(rows.X, count) + random.random((count, 1)) * random.choice(steps, count)
    scaled = exact.predictor.scaling.apply(unscaled(model.scaling, probes), clips=False)
    before, after = np.sort(exact.novelty.both_scores(scaled)), np.sort(outline.both_scores(probes))
    at = [0, 1], (before < 1).sum(axis=1).clip(max=count - 1)
    to_centres, to_means = coarse(after[at].clip(1e-9) / before[at].clip(1e-9))
    limits = np.full(len(centres), to_centres, np.float32)
    return outline._replace(centre_limits=limits, mean_limit=float(outline.mean_limit * to_means))
