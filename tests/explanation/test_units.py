import numpy as np
import pytest
from Orange.preprocess import Normalize

from orangecontrib.pairsvm.explanation.readings import shift_warning
from tests.helpers.data import table
from tests.helpers.rows import rows_of
from tests.helpers.tables import fit, with_all, with_values

NAMES = ["bilirubin", "weight", "temperature", "noise"]


def patients(seed, rows):
    random, y = np.random.default_rng(seed), np.arange(rows) % 3
    X = random.normal(size=(rows, 4)) + 0.8 * y[:, None] * [1, 1, 1, 0]
    return table(np.c_[np.exp(X[:, 0]), 70 + 9 * X[:, 1], 37 + X[:, 2] / 2, X[:, 3]], y, NAMES)


@pytest.mark.parametrize("steps", [[], [Normalize()]], ids=len)
@pytest.mark.parametrize(
    ("column", "factor", "offset"), [(0, 17.1, 0), (0, 1 / 17.1, 0), (1, 2.2, 0), (2, 1.8, 32)]
)
def test_a_column_in_other_units_is_named(column, factor, offset, steps):
    model, new = with_all(patients(0, 200), preprocessors=steps), patients(1, 40)
    shifts = rows_of(model, with_values(new, column, new.X[:, column] * factor + offset)).shifts
    assert [shift.name for shift in shifts] == [NAMES[column]]
    median = np.median(new.X[:, column]) * factor + offset
    assert float(shifts[0].median) == pytest.approx(median, rel=1e-3)
    assert shift_warning(shifts).startswith(f"'{NAMES[column]}' may be in other units")


@pytest.mark.parametrize("seed", range(8))
def test_ordinary_rows_give_no_warning(seed):
    model, new = fit(patients(seed, 45), selection="none"), patients(seed + 100, 600)
    coded = with_values(new, 1, np.where(np.arange(600) % 3, -999, new.X[:, 1]))
    for data in (new, new[new.Y == 2], new[:1], new[np.argsort(-new.X[:, 0])[:3]], coded):
        assert rows_of(model, data).shifts == []
