import pytest

from orangecontrib.pairsvm.tables.phrases import decimal, number, percent


@pytest.mark.parametrize("zero", [0.0, -0.0, -1e-17])
def test_zero_has_no_sign(zero):
    assert (percent(zero), decimal(zero), number(zero, 1)) == ("0%", "0.00", "0")
