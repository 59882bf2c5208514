"""Telling subjects from true features, by their names and by their rows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable

from orangecontrib.pairsvm.tables.subjects import (
    Resemblance,
    columns_like_names,
    find_grouping,
    group_labels,
    group_names,
)
from tests.helpers.data import load, table
from tests.helpers.tables import fit, with_column

SEEDS = st.integers(0, 10**6)
COURSES = [
    f"{level} {course}"
    for level in ("Basic", "Higher", "Applied")
    for course in ("Algebra", "Physics", "Art", "Law")
]
few = settings(max_examples=40)


def herd(seed, subjects=30, rows=6, noise=0.1, columns=8):
    """Subjects of random classes, in shuffled rows; and each row's subject."""
    random = np.random.default_rng(seed)
    subject = random.permutation(np.repeat(np.arange(subjects), rows))
    X = random.normal(size=(subjects, columns))[subject]
    X += noise * random.normal(size=X.shape)
    return table(X, (random.permutation(subjects) % 2)[subject]), subject


def decided_by(seed, name, is_count, swayed=0.0):
    """A true feature of twelve values decides the class, and may sway one of four others."""
    random = np.random.default_rng(seed)
    value, X = random.integers(12, size=240), random.normal(size=(240, 4))
    X[:, 0] += swayed * (value if is_count else np.arange(12)[value] * 5 % 12)
    variable = ContinuousVariable(name) if is_count else DiscreteVariable(name, COURSES)
    return table(X, value // 4).add_column(variable, value)


@pytest.mark.parametrize(("name", "is_count"), [("Subject", False), ("Individuals", True)])
def test_a_true_feature_with_a_subjects_name_is_used(name, is_count):
    model, new = fit(decided_by(0, name, is_count)), decided_by(1, name, is_count)
    assert np.mean(model(new) == new.Y) > 0.99


@few
@given(
    SEEDS,
    st.sampled_from(["Subject", "Subject name", "Animal", "Sample", "Speaker", "User", "topic"]),
    st.floats(0, 0.3),
)
def test_categories_are_no_subjects_for_their_name(seed, name, swayed):
    data = decided_by(seed, name, False, swayed)
    assert find_grouping(data) is None


@few
@given(
    SEEDS,
    st.sampled_from(["Individuals", "Patients", "No. of samples", "Subject", "store_id", "dose"]),
    st.floats(0, 9),
)
def test_numbers_are_no_subjects_though_another_feature_follows_them(seed, name, swayed):
    assert find_grouping(decided_by(seed, name, True, swayed)) is None


def test_a_true_feature_gets_no_warning():
    for name, is_count in (("Subject", False), ("Individuals", True)):
        assert columns_like_names(decided_by(0, name, is_count)) == []


@few
@given(SEEDS, st.floats(0.01, 2))
def test_a_dose_is_no_subject_though_all_features_follow_it(seed, noise):
    random, dose = np.random.default_rng(seed), np.arange(180) // 6
    X = np.log1p(dose)[:, None] * random.normal(size=6) + noise * random.normal(size=(180, 6))
    assert find_grouping(table(np.c_[X, dose], dose // 10)) is None


@few
@given(SEEDS, st.integers(20, 90), st.sampled_from([(20, 70), (2000, 5000)]))
def test_a_trait_of_the_subjects_stays_a_feature(seed, subjects, limits):
    data, subject = herd(seed, subjects)
    trait = np.random.default_rng(seed).integers(*limits, size=subjects)[subject]
    assert find_grouping(table(np.c_[data.X, trait], trait > np.median(trait))) is None


@few
@given(
    SEEDS,
    st.sampled_from(["cow_id", "PID", "user", "Patient label", "user_id", "cowID", "Tag no."]),
    st.sampled_from([(30, 6), (20, 50), (12, 10), (100, 2)]),
    st.sampled_from([("number", False), ("category", False), ("text", True), ("number", True)]),
    st.floats(0, 1),
)
def test_subjects_are_found_under_many_names(seed, name, shape, place, noise):
    data, subject = herd(seed, *shape, noise)
    assert find_grouping(with_column(data, name, subject, *place)) == name


@few
@given(SEEDS, st.sampled_from(["cow", "Tier", "개체"]), st.sampled_from(["number", "category"]))
def test_near_copies_are_found_under_any_name(seed, name, kind):
    data, subject = herd(seed)
    assert find_grouping(with_column(data, name, subject, kind, meta=False)) == name


@few
@given(SEEDS, st.sampled_from(["Subject", "product_id", "city"]), st.integers(1, 3))
def test_a_feature_that_fixes_a_few_others_is_no_subject(seed, name, fixed):
    random, value = np.random.default_rng(seed), np.arange(240) % 12
    X = np.c_[random.normal(size=(12, fixed))[value], random.normal(size=240)]
    assert find_grouping(with_column(table(X, value % 3), name, value, "category", False)) is None


@few
@given(SEEDS, st.floats(0.01, 1))
def test_hours_are_no_subjects_though_all_features_swing_with_them(seed, noise):
    random, hour = np.random.default_rng(seed), np.arange(240) % 24
    X = np.sin(hour[:, None] * np.pi / 12 + 6 * random.random(5))
    X += noise * random.normal(size=X.shape)
    assert find_grouping(table(np.c_[X, hour], (hour > 6) & (hour < 19))) is None


def test_subjects_are_found_among_many_columns_of_noise():
    data, subject = herd(0, columns=4)
    data = table(np.c_[data.X, np.random.default_rng(1).normal(size=(180, 30))], data.Y)
    assert find_grouping(with_column(data, "cow_id", subject, "number", meta=False)) == "cow_id"


def test_a_rare_class_does_not_make_subjects_of_shops():
    data, shop = herd(0, subjects=100, rows=20, noise=1)
    data = table(data.X, np.arange(2000) < 8)
    assert find_grouping(with_column(data, "shop_id", shop, "number", meta=False)) is None


def with_ids(data, ids):
    return data.add_column(StringVariable("file"), np.array(ids, object), to_metas=True)


@pytest.mark.parametrize(
    "pattern",
    [
        "m{}_{}",
        "M{}-r{}",
        "m{} ({})",
        "day2/m{}_{}.png",
        "{}.{}",
        "m{}rep{}",
        "m{}_{}_scan.csv",
        "m{}{:c}",
        "rep{1}_m{0}.txt",
        "2024-03-01 scan {1} of {0} left.csv",
        "r{1}m{0}",
    ],
)
def test_unique_ids_are_grouped_by_their_stem(pattern):
    data, subject = herd(0)
    repeat = np.argsort(np.argsort(subject, kind="stable")) % 6 + (97 if ":c" in pattern else 1)
    data = with_ids(data, list(map(pattern.format, subject, repeat)))
    assert find_grouping(data) == "file"
    labels = group_labels(data, "file")
    np.testing.assert_array_equal(labels[:, None] == labels, subject[:, None] == subject)
    assert group_names(data[repeat % 2 == 0], "file") == group_names(data[repeat % 2 > 0], "file")


@few
@given(SEEDS, st.sampled_from([1, 2, 4, 12, 30]), st.sampled_from(["plate{}_{}", "{}-{}.jpg"]))
def test_stems_whose_rows_are_not_alike_are_no_subjects(seed, stems, pattern):
    stem = np.arange(180) % stems
    X = np.random.default_rng(seed).normal(size=(180, 6)) + 3 * (stem % 2)[:, None]
    data = with_ids(table(X, stem % 2), list(map(pattern.format, stem, range(180))))
    assert find_grouping(data) is None


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.9])
def test_resemblance_is_the_subjects_share_of_the_variance(share):
    random, subject = np.random.default_rng(0), np.arange(1000) // 5
    X = np.sqrt(share) * random.normal(size=(200, 10))[subject]
    X += np.sqrt(1 - share) * random.normal(size=X.shape) + 0.5 * (subject % 2)[:, None]
    X[::7, 0], X[3, 1] = np.nan, 1e9
    for kind in (StringVariable, ContinuousVariable):
        shares = Resemblance(table(X, subject % 2), kind("subject")).shares(subject)
        assert shares.mean() == pytest.approx(share, abs=0.05)


def is_noticed(data, name):
    return find_grouping(data) == name or data.domain[name] in columns_like_names(data)


def wells(seed, count=10, rows=80):
    """Each well passes through beds of any class. One bed's samples are alike."""
    random, row = np.random.default_rng(seed), np.arange(count * rows)
    well, bed = row // rows, row // 10
    y = random.integers(4, size=bed.max() + 1)[bed]
    X = 0.7 * random.normal(size=(4, 6))[y] + 0.4 * random.normal(size=(count, 6))[well]
    X += random.normal(size=(bed.max() + 1, 6))[bed] + 0.5 * random.normal(size=X.shape)
    order = random.permutation(len(row))
    return table(X[order], y[order]), well[order]


def with_words(data, name, labels, meta=False):
    return data.add_column(DiscreteVariable(name, COURSES), labels, to_metas=meta)


@pytest.mark.parametrize("subjects", [5, 8, 12])
@pytest.mark.parametrize("seed", range(4))
def test_a_few_horses_are_noticed(seed, subjects):
    data, horse = herd(seed, subjects, rows=15, noise=0.5 + seed / 2)
    assert is_noticed(with_words(data, "Horse", horse), "Horse")
    unlike, horse = herd(seed, subjects, rows=15, noise=100)
    assert is_noticed(with_column(unlike, "Horse", horse, "category", meta=False), "Horse")


@pytest.mark.parametrize("count", [6, 10])
@pytest.mark.parametrize("seed", range(4))
def test_wells_of_several_classes_are_noticed(seed, count):
    data, well = wells(seed, count)
    for meta in (False, True):
        assert is_noticed(with_words(data, "WELL", well, meta), "WELL")
        assert is_noticed(with_column(data, "WELL", well, "number", meta), "WELL")


@pytest.mark.parametrize("pattern", ["rep{1}_m{0}.txt", "m{0}_rep{1}", "lab/{1}-{0}-raw.csv"])
@pytest.mark.parametrize("seed", range(3))
def test_subjects_are_noticed_anywhere_in_an_id(seed, pattern):
    for data, subject in (herd(seed, 8, 15, noise=0.7), wells(seed)):
        repeat = np.argsort(np.argsort(subject, kind="stable")) % (subject == 0).sum()
        data = with_ids(data, list(map(pattern.format, subject, repeat)))
        assert is_noticed(data, "file")
        labels = group_labels(data, "file")
        np.testing.assert_array_equal(labels[:, None] == labels, subject[:, None] == subject)


def test_of_an_ids_subjects_and_their_visits_the_subjects_are_taken():
    data, subject = herd(0)
    repeat = np.argsort(np.argsort(subject, kind="stable")) % 6
    ids = list(map("day{}_m{}_rep{}".format, repeat // 3, subject, repeat % 3))
    assert group_names(with_ids(data, ids), "file") == {f"m{each}" for each in range(30)}


@pytest.mark.parametrize("seed", range(10))
def test_a_shops_true_features_are_not_doubted(seed):
    random = np.random.default_rng(seed)
    product, region, sex, dose = (random.integers(n, size=500) for n in (20, 8, 2, 6))
    price, weight = random.integers(5, 200, size=(2, 20))[:, product]
    income = random.normal(size=8)[region] + sex + random.normal(size=500)
    response = dose + random.normal(size=500)
    for odds in (3.5 * (product % 2 - 0.5), income + region % 2 + dose - 3.5):
        y = random.logistic(size=500) < odds
        data = table(np.c_[price, weight, income, response, dose], y)
        for name, values in {"product": product, "region": region, "sex": sex}.items():
            data = with_column(data, name, values, "category", meta=False)
        assert (find_grouping(data), columns_like_names(data)) == (None, [])


def test_measurements_in_whole_numbers_are_not_doubted():
    data = load("vehicle")[::3]
    coarse = table((3 * data.X / data.X.std(axis=0)).round(), data.Y)
    assert columns_like_names(coarse) == []
