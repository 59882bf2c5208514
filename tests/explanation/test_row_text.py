import re
from dataclasses import replace

import numpy as np
import pytest
from Orange.classification import CalibratedLearner, ThresholdClassifier
from Orange.data import Table
from Orange.preprocess import Impute, Normalize
from scipy.special import logit

from orangecontrib.pairsvm.explanation import row_text
from orangecontrib.pairsvm.explanation.verdict import chance
from orangecontrib.pairsvm.learner import PerPairSFSLearner
from tests.helpers.data import blobs, fitted, load, table
from tests.helpers.rows import accounts, rows_of, story, validated_glass
from tests.helpers.tables import QUICK, fit, remade, with_all, with_values


def explained(model, data):
    return accounts(model, data[:1])[0]


def two_classes():
    """Na tells them apart: 11 to 13, or 14 to 15."""
    sodium, y = np.r_[np.linspace(11, 13, 41), np.linspace(13.875, 15.125, 41)], np.arange(82) // 41
    X = np.c_[sodium, np.random.default_rng(0).normal(size=82)]
    return table(X, y, ["Na", "noise"], ["container", "tableware"])


@pytest.mark.parametrize("steps", [[], [Normalize()], [Impute(), Normalize()]], ids=len)
def test_the_sentence_is_in_the_users_units(steps):
    data = two_classes()
    account = explained(with_all(data, preprocessors=steps), with_values(data, 0, 12.1))
    assert re.fullmatch(
        r"“container” rather than “tableware”, "
        r"mainly because Na is 12\.1, where “tableware” is usually 14 to 15\.",
        row_text.reason(account),
    )
    assert re.fullmatch(r"“container” \((over )?9\d%\)", row_text.headline(account))


def test_a_category_is_compared_by_its_shares():
    titanic = Table("titanic")
    woman = titanic[np.flatnonzero((titanic.X == [1, 0, 0]).all(axis=1))[:1]]
    yes, no = (np.mean(titanic.X[side == titanic.Y, 2] == 0) for side in (1, 0))
    sentence = row_text.reason(explained(with_all(titanic), woman))
    assert f"sex is female, as in {yes:.0%} of “yes” and {no:.0%} of “no”" in sentence


def test_warnings_name_the_values():
    data = two_classes()
    model = with_all(data)
    outside, unknown, blank = (
        explained(model, with_values(data, columns, value))
        for columns, value in ((0, 17), (0, np.nan), ([0, 1], np.nan))
    )
    assert re.search(r"Na is 17\b.* 11 to 15\.12", "\n".join(row_text.warnings(outside)))
    assert re.search(r"Missing.* Na\b", "\n".join(row_text.warnings(unknown)))
    assert "Nothing is known" in row_text.headline(blank)
    assert "how common" in row_text.reason(blank)


def test_a_blank_row_that_class_weights_decide_is_not_put_down_to_a_common_class():
    data = two_classes()[:55]
    blank = explained(with_all(data), with_values(data, [0, 1], np.nan))
    leaning = replace(blank, base=-1.0, from_features=0.0, adjustment=0.0)
    assert "common" in row_text.reason(blank)
    assert "common" not in row_text.reason(leaning)


def test_a_contrast_is_claimed_only_where_the_numbers_show_it():
    glass = load("glass")
    claims = 0
    for row, account in zip(glass[::4], accounts(fitted("glass"), glass[::4]), strict=True):
        pattern = r"(\w+) is ([\d.]+), where [^,]* usually ([\d.]+) to ([\d.]*\d)"
        for name, *numbers in re.findall(pattern, row_text.reason(account)):
            value, low, high = map(float, numbers)
            theirs = glass[glass.domain.class_var.to_val(account.rival) == glass.Y].get_column(name)
            assert value == pytest.approx(row[name], rel=1e-3)
            assert not low <= value <= high
            assert [low, high] == pytest.approx(np.quantile(theirs, [0.1, 0.9]), rel=0.05)
            claims += 1
    assert claims > 10


def test_two_reasons_of_one_kind_share_their_remark():
    sentences = list(map(row_text.reason, accounts(fitted("glass"), load("glass")[:140:2])))
    assert any(", both more typical of" in sentence for sentence in sentences)
    assert all(sentence.count("more typical of") < 2 for sentence in sentences)


def test_each_number_stands_beside_its_class():
    model, new = validated_glass(), load("glass")[1::6]
    names, several = new.domain.class_var.values, 0
    for account, chances, plausible in zip(
        accounts(model, new), model(new, model.Probs), model.plausible(new), strict=True
    ):
        if not {"unlike", "outside"} & set(account.flags) and len(plausible) < 5:
            told = " ".join([row_text.headline(account), *account.grounds[1:]])
            found = dict(re.findall(r"“([^”]*)” \((.*?)\)", told))
            assert found == {name: chance(chances[names.index(name)]) for name in found}
            unlisted = " ".join(t for t in account.grounds if t.startswith(("Not listed", "Poss")))
            assert {name for name in found if f"“{name}”" not in unlisted} == set(plausible)
            several += len(plausible) > 1
    assert several > 3


def test_the_doubt_leads():
    X, y = blobs(rows=400, classes=4, features=5, shift=4)
    model = with_all(table(X, y)[y < 3])
    strange = [a for a in accounts(model, table(X, y)[y == 3][:15]) if "unlike" in a.flags]
    assert len(strange) > 10
    for account in strange:
        assert row_text.headline(account) == f"“{account.predicted}” (unusual)"
        assert "unknown class" in story(account)


@pytest.mark.parametrize("kernel", ["rbf", "auto"])
def test_a_bar_says_what_the_model_took_a_value_for(kernel):
    data = two_classes()
    model = fit(data, selection="none", kernel=kernel)
    far, edge, code, gap = (
        explained(model, with_values(data, 0, value)) for value in (45, 15.125, -999, np.nan)
    )
    assert far.readings[0].stand_in == "taken as 15.12" * (far.factors == edge.factors)
    assert far.factors == edge.factors or model.ensemble.linear
    assert edge.readings[0].stand_in == ""
    assert "Out of range: Na is 45, where training had 11 to 15.12.\n" in story(far)
    assert "%" not in row_text.headline(far)
    assert code.factors == gap.factors
    assert code.readings[0].stand_in == gap.readings[0].stand_in == "estimated from the rest"
    assert re.search(r"Na is -999\b.* 11 to 15\.12.* code", story(code))


def test_a_new_category_is_named():
    titanic = Table("titanic")
    spoilt = remade(
        titanic, lambda v: v.copy(values=["x", *v.values[1:]]) if v.name == "sex" else v
    )
    women = spoilt[np.flatnonzero((titanic.X == [1, 0, 0]).all(axis=1))[:1]]
    assert explained(with_all(titanic[::5]), women).readings[2].text == "x"


def test_a_weighted_class_shows_its_true_chance_and_why_it_was_named():
    random = np.random.default_rng(0)
    y = (np.arange(500) < 30).astype(int)
    data = table(random.normal(size=(500, 2)) + y[:, None], y, classes=["alive", "transplant"])
    model = fit(data, class_weight="balanced", selection="none")
    tilted = model(data, model.Probs)[:, 1]
    row = np.abs(tilted - 0.8).argmin()
    account, odds = explained(model, data[row:]), logit(tilted[row]) + np.log(30 / 470)
    assert account.log_odds == pytest.approx(odds, abs=1e-3)
    assert account.flags == ("favoured",)
    assert row_text.headline(account) == f"“transplant” ({1 / (1 + np.exp(-odds)):.0%})"
    assert "but training gave “transplant” more weight" in story(account)
    assert "80%)" not in row_text.headline(account)


@pytest.mark.parametrize(
    ("threshold", "words"), [(0.05, "“c1” from 5%"), (0.9, "“c1” only from 90%")]
)
def test_a_threshold_tells_one_story(threshold, words):
    data = table(*blobs(classes=2, shift=0.7))
    model = with_all(data)
    wrapped = ThresholdClassifier(model, threshold)
    named = data[wrapped(data) != model(data)][:10]
    assert len(named) > 3
    for account, chances in zip(accounts(wrapped, named), model(named, model.Probs), strict=True):
        assert account.log_odds == pytest.approx(logit(chances.min()), abs=1e-3)
        assert "close" not in account.flags
        assert f"threshold names {words} up" in story(account)


def test_bars_add_up_to_a_calibrated_models_probability():
    data = table(*blobs(classes=2, shift=0.7))
    learner = PerPairSFSLearner(n_jobs=1, class_weight={"c0": 4, "c1": 1}, **QUICK)
    model = CalibratedLearner(learner)(data)
    for account, chances in zip(accounts(model, data[:9]), model(data, model.Probs), strict=False):
        assert account.standings[0].chance == pytest.approx(chances.max())
        assert account.log_odds == pytest.approx(logit(chances.max()))


def test_spectra_get_bars_for_bands():
    random, places, y = np.random.default_rng(0), np.arange(1000, 1800, 4), np.arange(80) % 2
    peak = np.exp(-(((places - 1500) / 40) ** 2))
    X = np.sin(places / 90) + np.outer(y, peak) + 0.5 * random.normal(size=(80, len(places)))
    data = table(X, y, [str(place) for place in places])
    model = fit(data[6:], selection="none")
    for account in accounts(model, data[:6]):
        low, high = map(int, account.factors[0].band.split(" to "))
        assert 1400 < low < 1500 < high < 1600
        assert f"because of the band {low} to {high}" in row_text.reason(account)
        assert len(account.factors) <= 8
        assert sum(f.contribution for f in account.factors) == pytest.approx(account.from_features)
    assert rows_of(model, data[:1]).all_reasons(lambda *_: None).texts[0].startswith("the band 14")


def test_no_single_value_is_blamed_for_a_linear_contrast():
    random, y = np.random.default_rng(0), np.arange(120) % 2
    X = 30 * random.normal(size=(120, 1)) + 0.2 * random.normal(size=(120, 6))  # a baseline
    X[:, 0] += y
    data = table(X, y)
    model, high = fit(data), data[np.argsort(X[:, 1])[-9:-4]]
    for account in accounts(model, high):
        assert row_text.reason(account).endswith("how the values compare with one another.")
        assert "A linear model" in story(account)
        assert (account.factors, account.lumped) == ([], 6)
    assert not any("x0" in text for text in rows_of(model, high).all_reasons(lambda *_: None).texts)


def test_the_bars_add_up_to_the_odds_of_the_probabilities_shown():
    model, new = validated_glass(), load("glass")[1::6]
    found, place = accounts(model, new), new.domain.class_var.to_val
    for account, chances in zip(found, model(new, model.Probs), strict=True):
        odds = chances[place(account.predicted)] / chances[place(account.rival)]
        assert account.log_odds == pytest.approx(np.log(odds), abs=1e-3)
    assert any(abs(account.adjustment) > 0.1 for account in found)


def test_a_value_is_not_the_main_reason_where_the_starting_point_outweighs_it():
    random, y = np.random.default_rng(0), (np.arange(400) < 30).astype(int)
    data = table(random.normal(size=(400, 1)) + y[:, None], y)
    found = accounts(with_all(data), data[30:70])
    slight = [a for a in found if 0 < a.from_features < a.base / 2]
    assert len(slight) > 5
    assert all("mainly because it was more common" in row_text.reason(a) for a in slight)
