import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.pairsvm.panels.prices import checked_prices, match_prices, read_price_list

FEATURES = ["RI", "sepal length", "NO", "No", "400", "1731.836"]


@pytest.fixture
def read(tmp_path):
    def through_orange(text, chosen=""):
        (path := tmp_path / "costs.csv").write_text(text, encoding="utf-8")
        return read_price_list(Table(str(path)), FEATURES).prices(FEATURES, chosen)

    return through_orange


@pytest.mark.parametrize(
    ("text", "prices"),
    [
        ("name,price\nri,2.5\nSepal_Length,0\n", {"RI": 2.5, "sepal length": 0}),
        ("euros,assay\n7,RI\n30,NO\n", {"RI": 7, "NO": 30}),
        ("name,price\nRI,1\nNO,2\nNo,1\n", {"RI": 1, "NO": 2, "No": 1}),  # read as categories
        ("nm,price\n400,3\n1731.836,4.5\n", {"400": 3, "1731.836": 4.5}),  # read as numbers
        ("lab,name,days,Cost\nhere,RI,3,12\nthere,NO,9,40\n", {"RI": 12, "NO": 40}),
        ("Test,Fee (EUR),Cost centre\nRI,90,4711\nNO,40,4712\n", {"RI": 90, "NO": 40}),
        ("name,price\nRI,5\nRI,5\n,\n", {"RI": 5}),
    ],
)
def test_price_lists_as_people_save_them(read, text, prices):
    assert read(text) == (prices, [])


def test_a_name_that_matches_nothing_is_reported(read):
    assert read("name,price\nRI,3\nIR,4\n") == ({"RI": 3}, ["IR"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,price\nRI,$5\nNO,$7\n", "'RI' is '\\$5', which is no number"),
        ("name,price\nRI,5\nri ,6\nRi,7\nsepal length,3\nsepal length,4\n", "two prices, 3 and 4"),
        ("name,price\nno,5\nRI,3\n", "'no' could mean 'NO' and 'No'"),
        ("name,days,euros\nRI,3,5\nNO,4,7\n", "'days' and 'euros' could each hold the prices"),
        ("No,Test,Fee\n1,RI,$90\n2,NO,$40\n", "'RI' is '\\$90', which is no number"),
        ("No,Test,Tarif\n1,RI,$90\n2,NO,$40\n", "could each hold the prices"),
        ("Test,Tarif,Cost centre\nRI,90,4711\nNO,40,4712\n", "could each hold the prices"),
        ("name\nRI\nNO\n", "needs two columns"),
    ],
)
def test_an_unclear_price_list_is_refused_with_the_cause(read, text, words):
    with pytest.raises(ValueError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("price", "words"),
    [
        (-1, "negative"),
        (None, "missing"),
        (np.nan, "missing"),
        ("", "missing"),
        (1e308, "too large"),
    ],
)
def test_an_unusable_price_is_named(price, words):
    prices = match_prices([("a", 0), ("b", price)], ["a", "b"]).prices
    assert checked_prices(prices, ["a"]) == [0]
    with pytest.raises(ValueError, match=f"The price of 'b' is {words}"):
        checked_prices(prices, ["a", "b"])


def test_the_users_column_wins(read):
    assert read("name,price,offer\nRI,3,2\nNO,9,7\n", "offer").prices == {"RI": 2, "NO": 7}
