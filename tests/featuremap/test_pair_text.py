"""What the map says of planted families, bands and rare classes."""

import re

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from Orange.evaluation import CrossValidation, Results
from sklearn.metrics import precision_recall_fscore_support

from orangecontrib.pairsvm.comparison import Comparison
from orangecontrib.pairsvm.core.selection.stability import Stability
from orangecontrib.pairsvm.core.validation.intervals import Figure
from orangecontrib.pairsvm.featuremap import map_outputs, model_text, pair_text
from orangecontrib.pairsvm.featuremap.methods import methods
from orangecontrib.pairsvm.featuremap.rival import Rival
from orangecontrib.pairsvm.panels.curve import PanelCurve, PanelLearner
from orangecontrib.pairsvm.tables.phrases import decimal_figure, percent
from scripts.spectra import simulate
from tests.helpers.data import load, table
from tests.helpers.maps import of_format_1, pair_of, summary_of, validated, validated_on


def story(summary, *names):
    return " ".join(pair_text.story(summary, pair_of(summary, *names)))


def shifted(shifts, rows=400, seed=0):
    y = np.arange(rows) % 2
    return table(
        np.random.default_rng(seed).normal(size=(rows, len(shifts))) + np.outer(y, shifts), y
    )


def worth(data, **keywords):
    summary = summary_of(validated_on(data, **keywords))
    return pair_text.worth(summary, summary.pairs[0])


@pytest.mark.parametrize("seed", range(3))
def test_two_planted_features_do_the_job(seed):
    assert re.fullmatch(
        r"These \d features do the job\.", worth(shifted([2, 2] + [0] * 10, seed=seed))
    )


def test_no_short_list_will_do_where_a_hundred_features_each_help_a_little():
    said = re.fullmatch(
        r"No short list will do: .* (\d+)% .* over (\d+) more\.", worth(shifted([0.3] * 100))
    )
    # Truly, 12 of them have an AUC of 0.77, and all have 0.98.
    assert int(said[1]) < 70
    assert int(said[2]) > 50


def test_the_share_is_that_of_the_planted_feature():
    summary = summary_of(validated_on(shifted([1] * 4, rows=1000)))
    (pair,) = summary.pairs
    # The true AUC of one of the four is 0.76, and of all 0.92.
    pair.picks, pair.picks_auc = pair.picks[:1], Figure(0.76, 0.73, 0.79)
    said = re.fullmatch(
        r"This one feature gives (\d+)% .* over 3 more\.", pair_text.worth(summary, pair)
    )
    assert int(said[1]) == pytest.approx(100 * 0.26 / 0.42, abs=4)


def test_noise_and_a_model_without_a_search_get_no_credit():
    assert worth(shifted([0] * 10)) == worth(shifted([2, 2]), selection="none") == ""


def test_picks_are_compared_with_the_model_on_the_same_rows():
    data = shifted([2, 2, 0])
    results = CrossValidation(k=3, store_data=True)(data, [NaiveBayesLearner()])
    summary = summary_of(validated_on(data), data, results)
    (pair,) = summary.pairs
    figures = pair.auc, summary.model.validation.between(*pair.sides).auc, pair.picks_auc
    assert [figure for _, figure in pair_text.scores(pair)] == list(map(decimal_figure, figures))
    assert pair_text.worth(summary, pair).startswith("In the model's own test, these")


def test_an_old_models_picks_are_not_credited_with_the_score_of_a_test():
    results = CrossValidation(k=3, store_data=True)(load("glass"), [NaiveBayesLearner()])
    summary = summary_of(of_format_1(), results=results)
    pair = next(pair for pair in summary.pairs if pair.picks and pair.auc.low > 0.5)
    assert pair_text.score(pair).endswith("picks alone not tested.")
    assert pair_text.worth(summary, pair) == ""


def test_a_giveaway_does_the_job_only_in_the_easier_test():
    data = shifted([0.5, 0, 0])
    X = np.column_stack([data.X, data.Y])
    assert worth(table(X, data.Y)) == "In the easier test, this one feature does the job."


def test_each_planted_peak_is_named_as_a_steady_band():
    data = simulate(seed=1)
    model = validated_on(data)
    summary = summary_of(model, data, stability=model.stability_check(data))
    for name, peak in ("fatty", 1740), ("sugary", 1030), ("aged", 1240):
        words = story(summary, "plain", name)
        said = re.search(
            rf"“plain” and “{name}” differ in the band (\d+) to (\d+).*? (\d+) of 20", words
        )
        assert peak - 100 < int(said[1]) <= peak <= int(said[2]) < peak + 100
        assert int(said[3]) >= 16
        assert "Steady: the band" in words
        assert re.search(rf"The value at \d+ is higher in “{name}”", words)


def test_a_family_a_rival_and_a_pick_that_never_comes_back_are_named():
    random, y = np.random.default_rng(0), np.arange(120) % 2
    X = random.normal(size=(120, 5))
    X[:, 0] += 4 * y
    X[:, 1], X[:, 3] = X[:, 0] + 0.1 * X[:, 1], X[:, 2] + 0.1 * X[:, 3]
    data = table(X, y)
    model = validated_on(data, max_features=1)
    ((pick,),) = (pair.picks for pair in model.ensemble.pairs)

    def checked(own, family):
        return summary_of(model, data, stability=Stability(np.array([own]), np.array([family])))

    summary = checked([0.5, 0.5, 0, 0, 0], [1, 1, 0, 0, 0])
    assert re.search(f"Steady: x{pick}.*x{1 - pick}.* 20 of 20", story(summary, "c0", "c1"))
    assert summary.trust(summary.pairs[0], pick) == "steady"

    summary = checked([0, 0, 0.1, 0.5, 0.05], [0, 0, 0.6, 0.6, 0.05])
    assert re.search(f"Doubtful: x{pick} never.*x3.*x2.* 12 of 20", story(summary, "c0", "c1"))
    assert summary.trust(summary.pairs[0], pick) == "doubtful"
    assert summary.columns(summary.pairs, "", unpicked=False) == [pick, 3]


def test_a_rare_class_keeps_its_separation_and_gets_the_cure():
    y = (np.arange(600) < 40) * 1
    X = np.random.default_rng(0).normal(size=(600, 2)) + np.outer(y, [0.9, 0])
    data = table(X, y, ["age", "noise"], ["alive", "transplant"])
    summary = summary_of(validated_on(data), data)
    assert 0.5 < summary.pairs[0].auc.low < 0.74 < summary.pairs[0].auc.high
    assert "age is higher in “transplant”" in story(summary, "alive", "transplant")
    majority, cure = model_text.cautions(summary)
    assert re.search("alive.* 93%", majority)
    assert re.match("(Never|Seldom) predicted: “transplant”", cure)
    assert '"Give small classes equal weight"' in cure
    cured = summary_of(validated_on(data, class_weight="balanced"))
    assert "predicted" not in " ".join(model_text.cautions(cured))


def test_the_map_and_the_methods_tell_of_the_linear_model():
    random, y = np.random.default_rng(0), np.arange(80) % 2
    X = random.normal(size=(80, 1)) + 0.02 * random.normal(size=(80, 30))
    data = table(X + 0.02 * np.outer(y, random.choice([-1, 1], 30)), y)
    summary = summary_of(validated_on(data), data)
    linear = summary.model.ensemble.linear
    assert f"ridge of {linear.ridge:g}, gave {linear.share:.0%} of the log odds" in methods(summary)
    assert "needs all 30 features, and includes a linear model" in model_text.needs(summary)
    assert "linear" not in methods(summary_of(validated_on(data, kernel="rbf", max_features=1)))


def test_a_panels_model_says_what_it_was_chosen_from():
    summary = summary_of(PanelLearner(max_features=2)(load("iris")))
    assert re.match(r"The model needs \d of 4 features", model_text.needs(summary))
    assert "Feature Panel" not in model_text.needs(summary)
    assert "Feature Panel chose these features among 4" in methods(summary)


def test_a_panels_map_leads_with_the_panels_figure_and_says_that_picks_are_not_all():
    curve = PanelCurve(PanelLearner(max_features=4), shifted([4, 0, 0, 0], rows=80))
    panel = curve.panels()[-1]
    summary = summary_of(curve.model(panel))
    figure = percent(curve.expected(panel).balanced_accuracy.value)
    assert model_text.headline(summary).startswith(f"Balanced accuracy {figure}, and accuracy")
    assert re.search(r"job, though .* \d more of the panel", story(summary, "c0", "c1"))


def test_the_same_answers_give_the_same_scores_from_evaluation_results():
    model = validated("glass")
    own = model.validation
    results = Results(
        domain=load("glass").domain,
        row_indices=np.arange(214),
        folds=np.array_split(np.arange(214), own.folds),
        actual=own.actual,
        predicted=own.predicted[None],
        probabilities=own.probabilities[None],
    )
    ours, theirs = (
        map_outputs.pairs_table(summary_of(model, results=each)) for each in (None, results)
    )
    np.testing.assert_allclose(theirs.X, ours.X, atol=0.01)


def test_precision_recall_and_f1_are_those_of_the_whole_confusion_matrix():
    model = validated("glass")
    test, names = model.validation, model.class_names
    precision, recall, f1, _ = precision_recall_fscore_support(test.actual, test.predicted)
    for row in map_outputs.pairs_table(summary_of(model)):
        a, b = (names.index(str(row[f"Class {letter}"])) for letter in "AB")
        ours = [
            row[f"{name} {letter}"].value for name in ("Precision", "Recall") for letter in "AB"
        ]
        assert ours == pytest.approx([*precision[[a, b]], *recall[[a, b]]])
        assert row["F1"].value == pytest.approx(f1[[a, b]].mean())


def merged_accuracy(summary, *names):
    said = pair_text.merging(summary, pair_of(summary, *names))
    return said and int(re.search(r"about (\d+)%", said)[1]) / 100


def twins(seed):
    """Of four classes, the first two are one population."""
    y = np.arange(400) % 4
    return np.random.default_rng(seed).normal(size=(400, 3)) + 3 * np.eye(3)[(y - 1).clip(0)], y


@pytest.mark.parametrize("seed", range(3))
def test_merging_promises_what_really_merging_the_classes_gives(seed):
    X, y = twins(seed)
    summary = summary_of(validated_on(table(X, y)))
    really = validated_on(table(X, (y - 1).clip(0))).validation.accuracy.value
    assert merged_accuracy(summary, "c0", "c1") == pytest.approx(really, abs=0.025)
    assert really > summary.validation.accuracy.value + 0.15
    assert [pair.names for pair in summary.pairs if pair_text.merging(summary, pair)] == [
        ("c0", "c1")
    ]


def test_merging_goes_by_the_rows_weights():
    data = table(*twins(0))
    with data.unlocked():
        data.set_weights(1)
        data.W[data.Y < 2] = 5
    results = CrossValidation(k=3, store_data=True)(data, [NaiveBayesLearner()])
    right = results.actual.clip(1) == results.predicted[0].clip(1)
    expected = np.average(right, weights=data.W[results.row_indices])
    summary = summary_of(validated_on(data, selection="none"), results=results)
    assert merged_accuracy(summary, "c0", "c1") == pytest.approx(expected, abs=0.005)


def test_the_only_two_classes_are_not_offered_a_merger():
    summary = summary_of(validated_on(shifted([0, 0])))
    assert summary.pairs[0].may_be_chance
    assert not merged_accuracy(summary, "c0", "c1")


def test_a_pair_without_picks_names_the_one_feature_that_it_reads():
    summary = summary_of(validated_on(Table("zoo"), max_features=1))
    unpicked = [pair for pair in summary.pairs if not pair.picks]
    assert unpicked
    for pair in unpicked:
        (name,) = summary.model.subsets[pair.names]
        assert pair_text.picked(summary, pair).startswith(f"This pair reads {name}.")


def test_the_stand_ins_of_a_long_list_take_one_sentence_and_the_output_has_all():
    summary = summary_of(validated_on(shifted([0.4] * 24)))
    (pair,) = summary.pairs
    pair.picks, pair.stand_ins = tuple(range(12)), {pick: (pick + 12,) for pick in range(12)}
    assert pair_text.stand_ins(summary, pair) == (
        "Would do as well: x12 for x0; x13 for x1; x14 for x2; others for 9 more picks."
    )
    assert str(map_outputs.pairs_table(summary)[0]["Stand-ins"]).count(" for ") == 12


def test_a_pairs_lead_is_worded_as_its_interval_reads():
    pairs = summary_of(validated("iris")).pairs
    leads = Figure(0.3, 0.2, 0.4), Figure(0.3, 0.06, 0.54), Figure(0.1, -0.1, 0.3)
    by_pair = {tuple(pair.names): lead for pair, lead in zip(pairs, leads, strict=True)}
    rival = Rival("kNN", Comparison(leads[2], {}, by_pair, (), tuple(by_pair)[:1], 150))
    assert [rival.of_pair(pair).partition("; ")[2] for pair in pairs] == [
        "this model is ahead.",
        "among 3 pairs, that could be luck.",
        "no clear difference.",
    ]
