"""Take the training rows out of a fitted model. doc/method.md explains how."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ..predictor.description import NINES, Predictor, Scaling, Svm
from ..predictor.novelty import Novelty
from .data.cleaning import cleaned
from .data.rows import Rows
from .data.together import row_kinds
from .ensemble import QUANTILES, Ensemble, Profiles
from .spread import prepare
from .svm.sums import kernel_sums
from .workers import Workers, one_blas_thread

FEWEST = 3  # different rows, of different subjects, in a mean
SAME = 1e-4  # in standard deviations: a mean this near to a row is that row
GROUPED_AT_ONCE = 600  # rows; grouping takes the square of their number
MOST_MEANS, MOST_PROBED_ROWS = 500, 1500  # for one SVM
FEWEST_PROBES, OTHER_CLASSES = 400, 0.1  # the weight of rows that are not the pair's own
METRICS = {"rbf": "sqeuclidean", "laplacian": "cityblock"}


def hidden(
    ensemble: Ensemble, given: Rows, units: np.ndarray, check: Callable[[], object]
) -> Ensemble:
    """The ensemble that was fitted on `given`, with means of them. `check` cancels by raising.

    `units` has each column's offset and factor: it is (the user's value - offset) * factor.
    """
    model = ensemble.predictor
    with one_blas_thread:
        rows = distinct_rows(ensemble, given)
        means = _means(rows, _column_weights(model))
        vectors, svms = _imitated(model, rows, means, check)
        novelty = ensemble.novelty and _recentred(ensemble.novelty, rows, means)
    profiles = _rounded_profiles(ensemble.profiles, model, *units.T)
    scaling = _rounded_scaling(model, ensemble.profiles, profiles, (units != (0, 1)).any(axis=1))
    return replace(
        ensemble,
        predictor=replace(model, vectors=vectors, svms=svms, scaling=scaling),
        novelty=novelty,
        profiles=profiles,
        row_hashes=None,
    )


def distinct_rows(ensemble: Ensemble, given: Rows) -> Rows:
    """As the SVMs read them, with a number for each one's subject."""
    features, options = ensemble.features, ensemble.options
    rows = cleaned(given, features, options)[0].without_copies(features)
    filled = prepare(rows, features, options, Workers(1)).X
    scaled = ensemble.predictor.scaling.apply(ensemble.narrowed(filled))
    first = row_kinds(np.column_stack([scaled, rows.classes.astype(np.float32)]))[0]
    return replace(rows, X=scaled, groups=rows.units(copies=False)).take(first)


def exposed_classes(rows: Rows) -> list[int]:
    """Of `distinct_rows`: those whose mean stands for too few."""
    subjects = rows.units(copies=False)
    classes = np.unique(rows.classes).tolist()
    return [each for each in classes if _count(subjects[rows.classes == each]) < FEWEST]


def _count(subjects: np.ndarray) -> int:
    return len(np.unique(subjects))


def _column_weights(model: Predictor) -> np.ndarray:
    weights = np.zeros(len(model.columns))
    for svm in (svm for pair in model.svms for svm in pair):
        weights[svm.dims] += np.square(svm.scales) / (np.square(svm.scales).sum() or 1)
    return weights + 1e-6


def _means(rows: Rows, weights: np.ndarray) -> np.ndarray:
    """No row is in two of them: means that overlap could be solved for their rows."""
    X, subjects, means = rows.X.astype(float), rows.units(copies=False), []
    places = X * np.sqrt(weights)
    for each in rows.class_order:
        for part in _parts(places, subjects, np.flatnonzero(rows.classes == each)):
            groups = [part[group] for group in _groups(places[part], subjects[part])]
            means += _unlike_any_row(X, groups)
    return np.array(means, np.float32)


def _parts(places: np.ndarray, subjects: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    if len(rows) > GROUPED_AT_ONCE and places.size:
        widest = places[rows, places[rows].var(axis=0).argmax()]
        halves = np.array_split(rows[widest.argsort(kind="stable")], 2)
        if all(_count(subjects[half]) >= FEWEST for half in halves):
            for half in halves:
                yield from _parts(places, subjects, half)
            return
    yield rows


def _groups(places: np.ndarray, subjects: np.ndarray) -> list[np.ndarray]:
    """The farthest row and its nearest of other subjects make a group, again and again."""
    left, groups = np.arange(len(places)), []
    while _count(subjects[left]) >= FEWEST:
        own = places[left]
        farthest = own[np.square(own - own.mean(axis=0)).sum(axis=1).argmax()]
        order = left[np.square(own - farthest).sum(axis=1).argsort(kind="stable")]
        chosen = np.sort(np.unique(subjects[order], return_index=True)[1])[:FEWEST]
        groups.append(order[chosen])
        left = np.delete(order, chosen)
    if not groups:
        return [left]
    joins = cdist(places[left], places[groups].mean(axis=1)).argmin(axis=1)
    return [np.r_[group, left[joins == place]] for place, group in enumerate(groups)]


def _unlike_any_row(X: np.ndarray, groups: list[np.ndarray]) -> list[np.ndarray]:
    """Their means. The mean of 1, 2 and 3 is a row again, so such a group joins its nearest."""
    means, place = [X[group].mean(axis=0) for group in groups], 0
    while place < len(groups) > 1:
        alike = X[np.abs(X[:, 0] - means[place][0]) < SAME]
        if not (np.abs(alike - means[place]) < SAME).all(axis=1).any():
            place += 1
            continue
        group, mean = groups.pop(place), means.pop(place)
        nearest = int(cdist([mean], means).argmin())
        groups[nearest] = np.r_[groups[nearest], group]
        means[nearest], place = X[groups[nearest]].mean(axis=0), min(place, nearest)
    return means


def _imitated(
    model: Predictor, rows: Rows, means: np.ndarray, check: Callable[[], object]
) -> tuple[np.ndarray, tuple[tuple[Svm, ...], ...]]:
    vectors, pairs = list(means), []
    for line, svms in zip(model.code, model.svms, strict=True):
        check()
        probes, weights = _probes(rows.X, line[rows.classes] != 0)
        own = []
        for svm in svms:
            support = model.vectors[:, svm.support]
            if svm.kernel != "linear":
                own.append(_following(svm, support, means, probes, weights))
                continue
            direction = np.zeros(len(support))  # one vector does it exactly
            direction[svm.dims] = support[svm.dims] @ svm.coefficients.astype(float)
            own.append(svm._replace(support=np.array([len(vectors)]), coefficients=np.ones(1)))
            vectors.append(direction)
        pairs.append(own)
    supports = [svm.support for own in pairs for svm in own]
    used = np.unique(np.concatenate([np.zeros(0, int), *supports]))
    return np.array(vectors, np.float32)[used].T.copy(), tuple(
        tuple(svm._replace(support=used.searchsorted(svm.support).astype(np.int32)) for svm in own)
        for own in pairs
    )


def _probes(X: np.ndarray, is_own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A pair's rows, points between them, and other classes' rows, which it is asked about too."""
    random = np.random.default_rng(0)
    own = random.permutation(X[is_own])[:MOST_PROBED_ROWS]
    others = random.permutation(X[~is_own])[: len(own)]
    count = max(len(own), FEWEST_PROBES)
    first, second = own[random.integers(len(own), size=(2, count))]
    between = first + random.uniform(0, 0.5, (count, 1)) * (second - first)
    weights = np.repeat([1, len(own) / count, OTHER_CLASSES], [len(own), count, len(others)])
    return np.vstack([own, between, others]).astype(np.float32), weights / weights.sum()


def _following(
    svm: Svm, support: np.ndarray, means: np.ndarray, probes: np.ndarray, weights: np.ndarray
) -> Svm:
    """An SVM on the means near its support vectors, with its decisions on the probes."""
    if not len(svm.support):
        return svm
    support, means, probes = (
        np.ascontiguousarray(each[:, svm.dims] * svm.scales) for each in (support.T, means, probes)
    )
    metric = METRICS[svm.kernel]
    some = support[:: 1 + len(support) // MOST_PROBED_ROWS]
    near = cdist(means, some, metric).min(axis=1).argsort(kind="stable")[: 2 * len(support)]
    near = np.sort(near[:: 1 + (len(near) - 1) // MOST_MEANS])
    wanted = kernel_sums(svm.kernel, svm.gamma, probes, support.T.copy(), svm.coefficients)
    kernel = np.exp(-svm.gamma * cdist(probes, means[near], metric))
    usual, level = weights @ kernel, weights @ wanted
    centred = (kernel - usual) * np.sqrt(weights)[:, None]
    gram = centred.T @ centred
    # The floor keeps coefficients small, or rounding in single precision would show.
    gram += (1e-6 * np.trace(gram) / len(gram) + 1e-8) * np.eye(len(gram))
    coefficients = np.linalg.solve(gram, centred.T @ ((wanted - level) * np.sqrt(weights)))
    coefficients = coefficients.astype(svm.coefficients.dtype)
    bias = float(svm.bias + level - usual @ coefficients)
    return svm._replace(support=near, coefficients=coefficients, bias=bias)


def _recentred(novelty: Novelty, rows: Rows, means: np.ndarray) -> Novelty:
    """With the means as its centres, and limits that find as many jittered rows unlike."""
    random = np.random.default_rng(0)
    means = means[:: 1 + len(means) // MOST_PROBED_ROWS]
    centres = (means - novelty.origin) / novelty.spread @ novelty.axes.T
    nearest = cdist(centres @ novelty.whitener, novelty.centres @ novelty.whitener).argmin(axis=1)
    limits = novelty.centre_limits[nearest]
    moved = replace(novelty, centres=centres.astype(np.float16), centre_limits=limits)

    # The difference of two rows of a class is a likely way for a new row to differ.
    order = np.lexsort((random.random(len(rows.X)), rows.classes))
    steps = np.diff(rows.X[order], axis=0)[np.diff(rows.classes[order]) == 0]
    if not len(steps):
        return moved
    count = MOST_PROBED_ROWS if rows.X.shape[1] < MOST_MEANS else FEWEST_PROBES
    probes = random.choice(rows.X, count) + random.random((count, 1)) * random.choice(steps, count)
    before, after = (np.sort(each.both_scores(probes)[0]) for each in (novelty, moved))
    at = min(int(before.searchsorted(1)), count - 1)
    factor = after[at] / before[at] if min(before[at], after[at]) > 0 else 1
    return replace(moved, centre_limits=(limits * factor).astype(np.float32))


def _rounded_profiles(
    profiles: Profiles, model: Predictor, offsets: np.ndarray, factors: np.ndarray
) -> Profiles:
    width = np.zeros(len(profiles.centres))
    width[model.columns] = np.nan_to_num(model.scaling.width, posinf=0)

    def rounded(values: np.ndarray, way: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """To a round step in the user's units, which grows away from the usual values."""
        with np.errstate(all="ignore"):
            most = np.maximum(width / 4, np.abs(values - profiles.centres) / 5) / factors
            power = 10 ** np.floor(np.log10(most))
            step = power * np.select([most >= 5 * power, most >= 2 * power], [5, 2], 1)
            found = way(np.round((values / factors + offsets) / step, 9)) * step
        found = np.char.mod("%.15g", found).astype(float) + 0.0  # 0.3, not 3 * 0.1; nor -0
        return np.where(np.isfinite(found), (found - offsets) * factors, values)

    ways = [np.floor if q < 0.5 else np.ceil if q > 0.5 else np.round for q in QUANTILES]
    quantiles = [rounded(profiles.quantiles[:, place], way) for place, way in enumerate(ways)]
    return profiles._replace(
        quantiles=np.stack(quantiles, axis=1),
        lowest=rounded(profiles.lowest, np.floor),
        highest=rounded(profiles.highest, np.ceil),
    )


def _rounded_scaling(
    model: Predictor, exact: Profiles, rounded: Profiles, is_rescaled: np.ndarray
) -> Scaling:
    scaling, columns = model.scaling, model.columns
    # A bound that is no row's value is the place of a code, which the SVMs know it by.
    is_lowest = scaling.clip_from == exact.lowest[columns]
    is_highest = scaling.clip_to == exact.highest[columns]
    no_codes = is_rescaled[columns]  # nobody types a code in those units
    return replace(
        scaling,
        clip_from=np.where(is_lowest, rounded.lowest[columns], scaling.clip_from),
        clip_to=np.where(is_highest, rounded.highest[columns], scaling.clip_to),
        known_from=np.where(no_codes, -np.inf, -_up_to_next_code(-scaling.known_from)),
        known_to=np.where(no_codes, np.inf, _up_to_next_code(scaling.known_to)),
    )


def _up_to_next_code(bounds: np.ndarray) -> np.ndarray:
    """They were computed from a column's ends, and only say which codes lie beyond them."""
    codes = np.r_[np.sort(np.r_[-NINES, NINES]), np.inf]
    following = codes[codes.searchsorted(bounds)]
    is_kept = (following == bounds) | np.isinf(following)
    return np.where(is_kept, following, np.nextafter(following, -np.inf))
