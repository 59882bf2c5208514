"""What each feature does for its panel."""

from typing import NamedTuple

import numpy as np

from ..runtime.cores import one_blas_thread
from .scoring import PanelScorer, Subset

STAND_IN_CORRELATION, STAND_INS_TRIED = 0.6, 5
MOST_GAIN_LOST, NEGLIGIBLE_LOSS = 0.25, 0.02


class Role(NamedTuple):
    separations: np.ndarray  # classes by classes, by the features up to this one; optimistic
    stand_ins: Subset  # the best first


def find_roles(scorer: PanelScorer, panel: Subset, prices: np.ndarray) -> list[Role]:
    roles = []
    with one_blas_thread:
        for size, feature in enumerate(panel, start=1):
            correlations = scorer.correlations(feature)
            correlations[list(panel)] = 0
            stand_ins = _stand_ins(scorer, panel, feature, correlations, prices)
            roles.append(Role(scorer.separations(panel[:size]), stand_ins))
    return roles


def _stand_ins(
    scorer: PanelScorer, panel: Subset, feature: int, correlations: np.ndarray, prices: np.ndarray
) -> Subset:
    """Of the closest and the cheapest features that follow this one, those that keep its gain."""
    close = np.argsort(-correlations, kind="stable")[: (correlations >= STAND_IN_CORRELATION).sum()]
    cheap = close[np.argsort(prices[close], kind="stable")]
    tried = np.union1d(close[:STAND_INS_TRIED], cheap[:STAND_INS_TRIED])
    rest = tuple(each for each in panel if each != feature)
    lost, gain = (
        scorer.losses(rest, tried) - scorer.loss(panel),
        scorer.loss(rest) - scorer.loss(panel),
    )
    good = (lost <= max(MOST_GAIN_LOST * gain, NEGLIGIBLE_LOSS)).sum()
    return tuple(tried[np.argsort(lost, kind="stable")][:good].tolist())
