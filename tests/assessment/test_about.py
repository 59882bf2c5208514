import numpy as np
from Orange.data import Domain, Table
from Orange.preprocess import Normalize, ProjectPCA

from orangecontrib.pairsvm.assessment.about import needed_variables
from tests.helpers.data import load
from tests.helpers.tables import QUICK, fit


def test_the_model_predicts_from_what_it_needs_and_from_no_less():
    heart = Table("heart_disease")
    model = fit(heart, preprocessors=[Normalize()], max_features=3, **QUICK)
    needed = needed_variables(model)
    assert {each.name for each in needed} == set().union(*model.subsets.values())
    np.testing.assert_array_equal(model(heart.transform(Domain(needed)), 1), model(heart, 1))


def test_a_component_needs_all_of_its_columns():
    iris = load("iris")
    model = fit(iris, preprocessors=[ProjectPCA(2)], max_features=1, **QUICK)
    assert needed_variables(model) == list(iris.domain.attributes)
