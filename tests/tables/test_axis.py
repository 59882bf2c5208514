import numpy as np
import pytest
from Orange.data import ContinuousVariable

from orangecontrib.pairsvm.assessment.about import axis_of
from orangecontrib.pairsvm.tables.axis import find_axis
from tests.helpers.data import fitted, table
from tests.helpers.tables import with_all

WAVENUMBERS = [f"{place:.3f}" for place in 1801.264 - 3.857 * np.arange(60)]


def smooth(count):
    return np.exp(-(np.linspace(-2, 3, count) ** 2))


def jagged(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def axis(names, curve=smooth):
    return find_axis([ContinuousVariable(str(name)) for name in names], curve(len(names)))


@pytest.mark.parametrize(
    ("names", "curve"),
    [
        (WAVENUMBERS, smooth),
        (WAVENUMBERS, jagged),
        ([name.replace(".", ",") for name in WAVENUMBERS], smooth),
        ([*WAVENUMBERS[:20], *WAVENUMBERS[40:]], smooth),
        (["age", *WAVENUMBERS], smooth),
        (range(1100, 2500, 4), jagged),
        (range(400, 700), smooth),
        (range(1, 151), smooth),
        ((1e7 / np.arange(1100, 2500, 8)).round(), smooth),
    ],
)
def test_spectra_lie_along_an_axis(names, curve):
    assert axis(names, curve)


@pytest.mark.parametrize(
    ("names", "curve"),
    [
        (range(1, 11), smooth),
        (range(1, 121), jagged),
        (range(101, 161), jagged),
        (range(1, 61), lambda count: np.repeat([2.0, 4.0], count // 2)),
        (range(768), jagged),
        ([f"{part}.{item}" for part in range(1, 6) for item in range(1, 10)], jagged),
        (range(1960, 2024), smooth),
        (range(1900, 2025, 5), smooth),
        (np.random.default_rng(0).choice(10**5, 200, replace=False), smooth),
        ([f"x{k}" for k in range(100)], smooth),
        ([*WAVENUMBERS[:25], *(f"gene {k}" for k in range(100))], smooth),
        ([*WAVENUMBERS, WAVENUMBERS[0] + "0"], smooth),
    ],
)
def test_items_years_and_codes_do_not(names, curve):
    assert axis(names, curve) is None


def test_numbered_items_never_pass_by_luck():
    assert not any(axis(range(1, 21), lambda n, s=seed: jagged(n, s)) for seed in range(300))


def test_bands_are_runs_of_neighbours():
    found = axis([*WAVENUMBERS[:30], *WAVENUMBERS[40:], "age"])
    assert found.falls
    bands = found.bands([18, 12, 13, 14, 16, 29, 30, 50])
    assert [band.phrase for band in bands] == [
        "at 1647",
        "at 1689",
        "at 1732",
        "at 1740",
        "in the band 1747 to 1755",
    ]
    assert [band.features for band in found.bands([18, 12, 13, 14, 16], skip=1)] == [
        (18, 16, 14, 13, 12)
    ]
    assert found.bands([]) == []


def test_steps_that_grow_along_the_axis_break_no_band():
    found = axis(1e7 / np.arange(1100, 2500, 8))
    assert len(found.bands(found.places)) == 1


def test_labels_tell_close_columns_apart():
    assert axis([f"{place:.4f}" for place in 9 - 0.0213 * np.arange(50)]).label(1) == "8.98"


def test_a_model_knows_its_axis():
    X = smooth(40) + 0.02 * np.random.default_rng(0).normal(size=(30, 40))
    data = table(X, np.arange(30) % 2, names=[str(k) for k in range(1, 41)])
    assert axis_of(with_all(data)).label(4) == "5"
    assert axis_of(fitted("iris")) is None
