"""What the pairs' linear models have in common. Each pair holds its own coefficients."""

from dataclasses import dataclass

import numpy as np

from ..linear.z_scores import ZScores


@dataclass(frozen=True)
class Linear:
    share: float  # of a pair's log odds; the SVMs have the rest
    ridge: float
    z_scores: ZScores
    class_means: np.ndarray  # classes by the z-scores' columns: what a row is compared with
