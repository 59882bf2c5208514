"""What each pair makes of new rows from its picks alone, as the method Short lists would."""

from dataclasses import replace

import numpy as np

from ..data.cleaning import cleaned
from ..data.features import Features
from ..data.rows import Rows
from ..ensemble import Ensemble
from ..spread import standardise
from ..svm.sums import kernel_sums
from ..workers import ProgressCallback, Workers, one_blas_thread
from .fitter import Fitter, PairData
from .linear import LinearFitter
from .strategies import even_basis, with_linear


def picks_log_odds(
    ensemble: Ensemble,
    train: Rows,
    new_X: np.ndarray,
    members: np.ndarray,
    callback: ProgressCallback | None = None,
) -> list[np.ndarray]:
    """By pairs, for the rows of `new_X` that its line of `members` masks.

    `train` made the ensemble. The sides count as equally common, so a pair without picks gives 0.
    A large one learns from its sample.
    """
    predictor, options = ensemble.predictor, replace(ensemble.options, cv=ensemble.folds)
    lists = [(*options.fixed, *pair.picks) for pair in ensemble.pairs]
    picked = np.isin(predictor.features, [feature for each in lists for feature in each])
    if not picked.any():
        return [np.zeros(count) for count in members.sum(axis=1)]
    train, workers = cleaned(train, ensemble.features, options)[0], Workers(1, callback)
    X, new_X = (ensemble.narrowed(each)[:, picked] for each in (train.X, new_X))
    scaling, (kept, owner) = (
        predictor.scaling.only(picked),
        np.unique(predictor.features[picked], return_inverse=True),
    )
    columns = [tuple(np.flatnonzero(owner == each).tolist()) for each in range(len(kept))]
    features = Features(scaling.apply(X), columns, workers)
    masks = features.mask([np.flatnonzero(np.isin(kept, each)).tolist() for each in lists])[:, None]
    data = PairData(train, features, ensemble.class_weights, predictor.code.astype(int), options)
    fit, config = Fitter.of(data, options, workers), ensemble.search_config
    with workers.reporting(), one_blas_thread:
        basis = even_basis(data, fit, config, masks, by_decision=False)
        scales, new_X = basis.svms[0].scales, new_X[:, features.columns]
        fits, own = (
            fit(scales[:, None], config, sets=slice(-1, None)),
            scaling.only(features.columns),
        )
        if options.kernel == "auto":
            linear = LinearFitter(data, fit.scheduler, X, scaling)(masks)
            basis = with_linear(data, basis, linear, masks[:, 0])
    priors = np.log(np.divide(*data.samples.by_side(data.samples.weights).T))
    points = own.apply(new_X)
    z_scores = standardise(X[:, features.columns], own)[0].apply(new_X, own.unknown(new_X))

    def log_odds(pair: int, rows: np.ndarray) -> np.ndarray:
        if not len(dims := np.flatnonzero(scales[pair])):
            return np.zeros(len(rows))
        span, factors = data.samples.span(slice(pair, pair + 1)), scales[pair, dims]
        vectors = features.table[np.ix_(dims, data.samples.rows[span])] * factors[:, None]
        arguments = points[np.ix_(rows, dims)] * factors, vectors, fits.coefficients[0, span]
        decisions = kernel_sums(config.kernel, config.gamma, *arguments) + fits.biases[pair, 0]
        odds = (
            basis.outcomes.slopes[pair] * decisions + basis.outcomes.intercepts[pair] - priors[pair]
        )
        return odds + (z_scores[rows] @ basis.linear.coefficients[pair] if basis.linear else 0)

    return [log_odds(pair, np.flatnonzero(each)) for pair, each in enumerate(members)]
