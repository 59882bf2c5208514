"""Share a kernel's distances out among the features, within what the user allows.

Arrays are pairs by training sets by dimensions or features; a single pair or set stands for all.
"""

import numpy as np

from ..data.features import Features
from ..ensemble import SvmConfig
from ..options import Options
from ..svm.kernels import KERNELS

# The least weight of a pick or a fixed feature, as a share of the mean weight.
LEAST, LEAST_UNDER_CAP = 0.25, 0.5


class Allowance:
    """The features that every pair must have, and the most that it may."""

    def __init__(self, features: Features, options: Options) -> None:
        self.features, self.keeps_all = features, options.subset_size == "all"
        self.fixed = features.mask([options.fixed])[None] | self.keeps_all
        most = len(np.union1d(features.usable, options.fixed))
        self.cap = None if options.allows(most) else options.max_features
        self.picks_only = options.subset_size == "compact" and options.selection != "none"
        self.allows_all = not (self.cap or self.picks_only)
        if self.cap and (options.selection == "none" or self.keeps_all):
            keyword = 'subset_size="all"' if self.keeps_all else 'selection="none"'
            raise ValueError(f"{keyword} keeps all features, so it cannot honour max_features.")

    def topped_up(self, mass: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """A mask of the `wanted` features and, up to the cap, the heaviest others."""
        mass = np.where(wanted, 2, mass)
        mask, order = np.zeros(mass.shape, bool), np.argsort(-mass, axis=-1, kind="stable")
        np.put_along_axis(mask, order[..., : self.cap], True, axis=-1)
        return mask & (mass > 0)

    def insisting_on(self, wanted: np.ndarray, weights: np.ndarray, kernel: str) -> np.ndarray:
        """Weights that hold the `wanted` features and honour the cap."""
        if self.cap:
            wanted = self.topped_up(mass_of(self.features, weights, kernel), wanted)
        wanted = wanted.take(self.features.owner, -1)
        if self.cap:
            weights = weights * wanted
        usual = weights.sum(axis=-1) / np.count_nonzero(weights, axis=-1).clip(1)
        least = usual * (LEAST_UNDER_CAP if self.cap else LEAST) + (usual == 0)
        return np.where(wanted, np.maximum(weights, least[..., None], dtype=np.float32), weights)


def dispersion_of(features: Features, kernel: str) -> np.ndarray:
    """What each dimension adds to the kernel's distances."""
    return features.variance ** (KERNELS[kernel].power / 2)


def mass_of(features: Features, weights: np.ndarray, kernel: str) -> np.ndarray:
    """Each feature's share of the kernel's distances."""
    mass = features.add_up(weights * dispersion_of(features, kernel).astype(np.float32))
    return mass / np.maximum(mass.sum(axis=-1, keepdims=True), 1e-30)


def heaviest(mass: np.ndarray, share: float) -> np.ndarray:
    """A mask of the features that together hold this share of the weight."""
    rising = np.sort(mass, axis=-1)
    dropped = (rising.cumsum(axis=-1) < 1 - share).sum(axis=-1, keepdims=True)
    return mass >= np.take_along_axis(rising, dropped.clip(max=mass.shape[-1] - 1), axis=-1)


def scales_of(weights: np.ndarray, config: SvmConfig, dispersion: np.ndarray) -> np.ndarray:
    """From weights of any size to the factors that the dimensions are multiplied by."""
    weights = weights.astype(np.float32, copy=False)
    if config.relative:
        total = np.einsum("...i,...i", weights, dispersion.astype(np.float32))
    else:  # a mean of one, so that gamma keeps its meaning
        total = weights.sum(axis=-1) / np.count_nonzero(weights, axis=-1).clip(1)
    shares = weights / np.maximum(total, 1e-12, dtype=np.float32)[..., None]
    return shares ** (1 / KERNELS[config.kernel].power)
