"""The learner and its model in Orange's own widgets."""

import pickle
from unittest.mock import patch

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from Orange.evaluation import AUC, CA, CrossValidation
from Orange.widgets.data.owpreprocess import OWPreprocess
from Orange.widgets.data.owrank import OWRank
from Orange.widgets.evaluate.owcalibrationplot import OWCalibrationPlot
from Orange.widgets.evaluate.owparameterfitter import OWParameterFitter
from Orange.widgets.evaluate.owpermutationplot import OWPermutationPlot
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owrocanalysis import OWROCAnalysis
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.model.owadaboost import OWAdaBoost
from Orange.widgets.model.owcalibratedlearner import OWCalibratedLearner
from Orange.widgets.model.owloadmodel import OWLoadModel
from Orange.widgets.model.owstack import OWStackedLearner

from orangecontrib.pairsvm.learner import PerPairSFSLearner
from orangecontrib.pairsvm.widgets.owpairwisefeaturemap import OWPairwiseFeatureMap
from scripts.headless import wait_until
from tests.helpers import widget_case
from tests.helpers.data import fitted, load, planted, table
from tests.helpers.saved import from_a_newer_release


def learner(**keywords):
    return PerPairSFSLearner(n_jobs=1, **keywords)


class TestHostWidgets(widget_case.WidgetCase):
    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.folder = tmp_path

    def connected(self, kind, settings=None, **inputs):
        widget = self.create_widget(kind, stored_settings=settings)
        for name, value in inputs.items():
            for index, each in enumerate(value) if isinstance(value, list) else [(None, value)]:
                self.feed(getattr(widget.Inputs, name), each, *([] if index is None else [index]))
        self.finish(widget)
        return widget

    def preprocessor(self, name, **options):
        settings = {"storedsettings": {"preprocessors": [(f"orange.preprocess.{name}", options)]}}
        widget = self.connected(OWPreprocess, settings)
        widget.apply()
        return self.result(widget.Outputs.preprocessor)

    def test_test_and_score_gives_chance_on_noise(self):
        noise = table(np.random.default_rng(1).normal(size=(60, 200)), np.arange(60) % 3)
        widget = self.connected(OWTestAndScore, train_data=noise, learner=[learner()])
        wait_until(lambda: self.result(widget.Outputs.evaluations_results))
        assert CA(self.result(widget.Outputs.evaluations_results))[0] < 0.5

    def test_predictions(self):
        glass, model = load("glass"), fitted("glass")
        widget = self.connected(OWPredictions, data=glass, predictors=[model])
        results = self.result(widget.Outputs.evaluation_results)
        np.testing.assert_array_equal(results.predicted[0], model(glass))
        np.testing.assert_array_equal(results.probabilities[0], model(glass, 1))

    def test_roc_analysis_and_calibration_plot(self):
        results = CrossValidation(k=3, store_data=True)(Table("heart_disease"), [learner()])
        results.learner_names = ["ours"]
        assert AUC(results)[0] > 0.8
        roc = self.connected(OWROCAnalysis, evaluation_results=results)
        assert len(roc.curve_data(0, 0).merged.points.fpr) > 50
        plot = self.connected(OWCalibrationPlot, evaluation_results=results)
        assert plot.plot.items
        assert not list(roc.Error.active) + list(plot.Error.active)

    def test_calibrated_learner_and_its_map(self):
        heart = Table("heart_disease")
        widget = self.connected(OWCalibratedLearner, base_learner=learner(), data=heart)
        model = self.result(widget.Outputs.model)
        assert np.mean(model(heart) == heart.Y) > 0.8
        shown = self.connected(OWPairwiseFeatureMap, model=model)
        assert len(self.result(shown.Outputs.selected_data)) == len(heart)

    def test_stacking(self):
        iris = load("iris")
        widget = self.connected(
            OWStackedLearner, learners=[learner(), NaiveBayesLearner()], data=iris
        )
        assert np.mean(self.result(widget.Outputs.model)(iris) == iris.Y) > 0.9

    def test_parameter_fitter(self):
        given = learner(preprocessors=self.preprocessor("impute"))
        widget = self.connected(OWParameterFitter, learner=given)
        widget.minimum, widget.maximum = 1, 2
        self.feed(widget.Inputs.data, load("iris"))
        self.finish(widget)
        call = PerPairSFSLearner.__call__
        for index, name in enumerate(["max_features", "patience"]):
            widget.parameter_index, widget.minimum, widget.maximum = index, 1, 2
            with patch.object(
                PerPairSFSLearner, "__call__", autospec=True, side_effect=call
            ) as spy:
                widget.commit.now()
                self.finish(widget)
            tried = [each.args[0] for each in spy.call_args_list]
            assert self.messages(widget) == ""
            assert {each.params[name] for each in tried} == {1, 2}
            assert all(each.preprocessors == given.preprocessors for each in tried)

    def test_permutation_plot(self):
        outcomes = []
        widget = self.connected(OWPermutationPlot, {"n_permutations": 2}, learner=learner())
        done = widget.on_done
        widget.on_done = lambda result: outcomes.append(result) or done(result)
        self.feed(widget.Inputs.data, load("iris")[::2])
        self.finish(widget)
        real, *permuted = outcomes[0][4]
        assert real > 0.9 > max(permuted)

    def test_preprocess(self):
        heart = Table("heart_disease")
        for name in ("discretize", "continuize", "impute", "scale", "pca"):
            model = learner(preprocessors=self.preprocessor(name))(heart)
            assert np.mean(model(heart) == heart.Y) > 0.7
            assert (set(model.features) <= set(heart.domain.attributes)) == (name != "pca")
            shown = self.connected(
                OWPairwiseFeatureMap, model=pickle.loads(pickle.dumps(model)), data=heart
            )
            domain = self.result(shown.Outputs.selected_data).domain
            assert all(variable in domain for variable in self.result(shown.Outputs.features))
            assert self.messages(shown) == ""

    def test_rank(self):
        X, y, truth = planted()
        behind_pca = learner(preprocessors=self.preprocessor("pca"))
        behind_pca.name = "behind PCA"
        widget = self.connected(OWRank, data=table(X, y), scorer=[learner(), behind_pca])
        scores = self.result(widget.Outputs.scores)
        for name in ("Per-Pair SFS OVO SVM", "behind PCA"):
            best = scores.metas[np.argsort(-scores.get_column(name))[:6], 0]
            assert set(best) == {f"x{feature}" for feature in truth.values()}
            assert scores.get_column(name).sum() == pytest.approx(1)

    def test_rank_behind_every_preprocessor_scores_the_users_features(self):
        heart = Table("heart_disease")
        for name in ("discretize", "continuize", "impute", "scale", "pca"):
            (scores,) = learner(preprocessors=self.preprocessor(name)).score_data(heart)
            assert len(scores) == 13
            assert scores.sum() == pytest.approx(1)
            assert scores.argmax() != heart.domain.index("fasting blood sugar > 120")

    def test_ada_boost_gets_one_plain_sentence(self):
        widget = self.connected(OWAdaBoost, learner=learner(), data=load("iris"))
        assert "Per-Pair SFS OVO SVM cannot be boosted" in self.messages(widget)

    def test_load_model_with_a_newer_format(self):
        (self.folder / "new.pkcls").write_bytes(from_a_newer_release())
        loader = self.connected(OWLoadModel)
        loader.add_path(str(self.folder / "new.pkcls"))
        loader.open_file()
        model = self.result(loader.Outputs.model)
        for widget in (
            self.connected(OWPairwiseFeatureMap, model=model),
            self.connected(OWPredictions, data=load("iris"), predictors=[model]),
        ):
            assert "Update the add-on" in self.messages(widget)
