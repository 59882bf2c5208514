"""An adjusted model's partly filled form, in Chromium, against Bayes' rule on the true classes."""

import numpy as np
import pytest
from scipy.special import softmax

from orangecontrib.pairsvm.exporting.web_page import page_text
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.browser import open_browser
from tests.helpers.data import table

# Both illnesses raise the fever, and each has a test of its own. The noise is standard normal.
FEATURES, CLASSES = ["fever", "swab", "scan"], ["well", "flu", "clot"]
MEANS = np.array([[0, 0, 0], [2.5, 3, 0], [2.5, 0, 3]])


@pytest.fixture(scope="module")
def model():
    y = np.arange(900) % 3
    X = np.random.default_rng(0).normal(MEANS[y])
    learner = PerPairSFSLearner(n_jobs=1, selection="none", kernel="linear")
    return learner(table(X, y, FEATURES, CLASSES))


@pytest.fixture(scope="module")
def browser():
    with open_browser() as driver:
        yield driver


def truth(fever, shares, costs):
    """The class to name, how often all values would change it, and the test that saves most."""
    random = np.random.default_rng(1)
    chances = softmax(np.log(shares) - (fever - MEANS[:, 0]) ** 2 / 2)
    y = random.choice(3, 50_000, p=chances)
    X, stakes = random.normal(MEANS[y]), np.take(costs, y)

    def named(*known):
        distances = np.square(X[:, None] - MEANS)[:, :, list(known)].sum(axis=2)
        return np.argmax(np.log(chances * costs) - distances / 2, axis=1)

    changed = named() != named(1, 2)
    lost = {FEATURES[test]: stakes @ (named(test) != y) for test in (1, 2)}
    unsettled = max(changed.mean(), np.average(changed, weights=stakes))
    return CLASSES[named()[0]], unsettled, min(lost, key=lost.get)


@pytest.mark.parametrize(
    ("shares", "costs", "fever", "is_open"),
    [
        ([0.98, 0.018, 0.002], [1, 1, 1], 1, False),
        ([0.98, 0.018, 0.002], [1, 1, 1], 2.5, True),
        ([0.98, 0.002, 0.018], [1, 1, 1], 2.5, True),
        ([0.98, 0.01, 0.01], [1, 60, 1], 1, True),
        ([0.98, 0.01, 0.01], [1, 1, 60], 1, True),
        ([0.98, 0.01, 0.01], [1, 1, 60], 2, True),
        ([0.01, 0.98, 0.01], [1, 1, 1], 2.5, False),
    ],
)
def test_it_asks_for_what_matters_at_its_shares_and_costs(
    browser, model, tmp_path, shares, costs, fever, is_open
):
    adjusted = model.adjusted(*(dict(zip(CLASSES, own, strict=True)) for own in (shares, costs)))
    (path := tmp_path / "model.html").write_text(page_text(adjusted, True), encoding="utf-8")
    browser.get(path.as_uri())
    browser.find_element("id", "field-0").send_keys(str(fever))
    verdict = browser.find_element("css selector", ".verdict").text
    warnings = [each.text for each in browser.find_elements("css selector", "#answer .warning")]

    named, unsettled, test = truth(fever, shares, costs)
    assert unsettled > 0.2 if is_open else unsettled < 0.05  # well clear of the flag's 0.1
    assert verdict.removeprefix("Treat as ").startswith(f"“{named}”")
    assert ("but missing it costs" in verdict) == (named != CLASSES[np.argmax(shares)])
    advice = f"missing values: They could change the answer. Measure next: {test}."
    assert warnings == [advice] * is_open
