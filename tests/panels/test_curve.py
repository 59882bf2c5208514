import numpy as np

from orangecontrib.pairsvm.core.data.rows import Rows
from orangecontrib.pairsvm.core.validation.figures import Validation
from orangecontrib.pairsvm.core.validation.outer import OuterFolds
from orangecontrib.pairsvm.panels.curve import gaining, points_chosen_by_others

CLASSES = "a", "b"


def right_for(hits):
    actual = np.arange(200) % 2
    return Validation.of(
        CLASSES, actual, np.eye(2)[np.where(np.arange(200) < hits, actual, 1 - actual)]
    )


def test_clear_gains_count_from_the_last_one():
    curve = [right_for(hits) for hits in (120, 152, 140, 152, 160, 160, 158)]
    assert gaining(curve) == [0, 1, 4]
    untested = Validation.of(CLASSES, [], np.empty((0, 2)))
    assert gaining([untested, right_for(120), right_for(160), untested])[-1] == 2


def test_a_tiny_class_weighs_only_as_its_rows_allow():
    actual = np.r_[np.arange(200) % 2, 2, 2]

    def point(hits, finds_tiny):
        right = np.r_[np.arange(200) < hits, [finds_tiny] * 2]
        answers = np.eye(3)[np.where(right, actual, actual == 0)]
        return Validation.of("abc", actual, answers)

    lucky, good = point(166, True), point(186, False)
    assert lucky.balanced_accuracy.value > good.balanced_accuracy.value
    assert gaining([lucky, good]) == [0, 1]


def test_choosing_among_points_that_guess_flatters_unless_the_other_folds_choose():
    random, y = np.random.default_rng(0), np.arange(50) % 2
    folds = OuterFolds.draw(Rows.of(random.normal(size=(50, 2)), y, np.ones(50), None), 5, 0)
    plain, nested = [], []
    for _ in range(50):
        curve = [[random.dirichlet([1, 1], len(f.test)) for f in folds] for _ in range(12)]
        points = [folds.validation(CLASSES, answers) for answers in curve]
        plain.append(points[gaining(points)[-1]].balanced_accuracy.value)
        points = points_chosen_by_others(folds, CLASSES, curve)
        answers = [curve[point][fold] for fold, point in enumerate(points)]
        nested.append(folds.validation(CLASSES, answers).balanced_accuracy.value)
    assert np.mean(plain) > 0.55
    assert abs(np.mean(nested) - 0.5) < 0.03
