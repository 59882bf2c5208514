"""Tables on which shuffled folds flatter, each with new rows that tell the truth."""

import numpy as np
from scipy.signal import lfilter

from tests.helpers.data import table
from tests.helpers.tables import with_column


def weak(seed=0, rows=400, share=0.5, shift=0.35):
    random = np.random.default_rng(seed)
    y = (random.random(rows) < share).astype(int)
    return random.normal(size=(rows, 5)) + shift * y[:, None], y


def with_giveaway(how, seed=0):
    X, y = weak(seed)
    random = np.random.default_rng(seed + 1)
    if how == "category":
        labels = np.array([["home", "work"], ["ward", "surgery"]])[y, random.integers(2, size=400)]
        return with_column(table(X, y), "x5", labels, "category", meta=False)
    is_filled = (y == 1) & (random.random(len(y)) < {"partly filled": 0.8}.get(how, 1))
    column = np.where(is_filled, random.normal(size=len(y)), np.nan)
    slips = random.random(len(y)) < 0.01
    return table(np.c_[X, y ^ slips if how == "copy" else column], y)


def series(seed=0, memory=0.9, signal=0.0, rows=600):
    """Each reading is `memory` of the last plus noise, and the class comes in runs of 20."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows // 20) % 3).repeat(20)
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=(rows, 8)), axis=0)
    return table(noise + signal * np.eye(8)[y], y)


def batches(seed=0, effect=1.0, kind="category", meta=True):
    """Four, each 90% of one class, and no signal."""
    random = np.random.default_rng(seed)
    batch = random.permutation(400) % 4
    y = (batch % 2) ^ (random.random(400) < 0.1)
    X = random.normal(size=(400, 10)) + effect * random.normal(size=(4, 10))[batch]
    return with_column(table(X, y), "origin", batch, kind, meta)


def oversampled(seed=0, decimals=12):
    """As SMOTE does it: 30 rows of the rare class, and 270 between each and a near one."""
    X, y = weak(seed, 330, share=0)
    random, rare = np.random.default_rng(seed), X[:30] + 0.35
    nearest = np.linalg.norm(rare[:, None] - rare, axis=2).argsort(axis=1)[:, 1:6]
    first = random.integers(30, size=270)
    second = nearest[first, random.integers(5, size=270)]
    made = rare[first] + random.random((270, 1)) * (rare[second] - rare[first])
    return table(np.r_[X[30:], rare, made].round(decimals), np.r_[y[30:], np.ones(300)])
