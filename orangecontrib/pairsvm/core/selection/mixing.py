"""How far the pairs lean on their linear models, and how far on their SVMs."""

import numpy as np

from .forward import is_clear
from .held_out import logistic_losses
from .pair_data import PairData

SHARES = (0, 0.25, 0.5, 0.75, 1)  # of the linear model, in every pair's log odds
# The linear model reads every feature, so it has to show a gain over the SVMs alone.
LEAST_LEAD = 0.5  # standard errors


def unit_losses(data: PairData, log_odds: np.ndarray) -> np.ndarray:
    """Each independent observation's held-out loss, over all of its pairs."""
    samples, units = data.samples, data.folds.units
    losses = samples.loss_weights * logistic_losses(samples.signs * log_odds)
    labels = samples.rows if units is None else units[samples.rows]
    return np.bincount(np.unique(labels, return_inverse=True)[1], losses)


def best_share(data: PairData, svms: np.ndarray, linear: np.ndarray) -> float:
    """From the held-out log odds of each."""
    losses = [unit_losses(data, (1 - share) * svms + share * linear) for share in SHARES]
    best = int(np.argmin([each.sum() for each in losses]))
    leads = losses[0] - losses[best]
    return SHARES[best] if is_clear(leads.sum(), leads @ leads, len(leads), LEAST_LEAD) else 0
