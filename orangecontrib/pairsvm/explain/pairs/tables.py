"""The map's outputs, as Orange tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable

from . import model_text, pair_text
from .pair import PairView, Trial
from .stability import mean_stability
from .summary import Summary


def pairs_table(summary: Summary) -> Table:
    """A row for each pair, hardest first."""
    pairs = summary.hardest_first
    measures = [pair.measures for pair in pairs]
    counts = {
        "Rows": [sum(pair.rows) for pair in pairs],
        "Features": [len(pair.subset) for pair in pairs],
        "Mixed up": [each.mixed_up for each in measures],
    }
    if summary.evaluation:
        counts["Predicted as a third class"] = [each.elsewhere for each in measures]
    shares = {
        "Accuracy": [each.accuracy for each in measures],
        "Balanced accuracy": [each.balanced.value for each in measures],
        "95% from": [each.balanced.low for each in measures],
        "95% to": [each.balanced.high for each in measures],
        "F1": [each.f1 for each in measures],
    }
    for side, letter in enumerate("AB"):
        shares[f"Precision {letter}"] = [each.precision(side).value for each in measures]
        shares[f"Recall {letter}"] = [each.recall(side).value for each in measures]
    shares["Picks alone"] = [trial_score(pair.picks_alone) for pair in pairs]
    shares["Whole subset"] = [trial_score(pair.whole) for pair in pairs]
    if summary.stability is not None:
        shares["Stability"] = [mean_stability(summary.stability, pair) for pair in pairs]
    texts = {
        "Class A": [pair.names[0] for pair in pairs],
        "Class B": [pair.names[1] for pair in pairs],
        "Picks": [", ".join(summary.names(pair.picks)) for pair in pairs],
        "Stand-ins": [pair_text.swaps(summary, pair) for pair in pairs],
        "Subset": [", ".join(summary.names(pair.subset)) for pair in pairs],
        "Model uses": ["picks alone" if p.uses_picks_alone else "whole subset" for p in pairs],
        "Caution": [pair_text.caution(summary, pair) for pair in pairs],
        "Scores from": [model_text.short_source(summary)] * len(pairs),
    }
    return _table("Pairs", counts, shares, texts)


def trial_score(trial: Trial | None) -> float:
    return trial.measures.balanced.value if trial else np.nan


def feature_scores_table(summary: Summary) -> Table:
    """A row for each feature, best first."""
    everything = range(len(summary.feature_names))
    order = list(dict.fromkeys([*summary.best_features(summary.pairs), *everything]))
    counts = {
        "Pairs using": summary.used.sum(axis=0)[order],
        "Pairs picking": (summary.order > 0).sum(axis=0)[order],
        "Pairs picking first": (summary.order == 1).sum(axis=0)[order],
        "Pairs where it could stand in": summary.stands_in.sum(axis=0)[order],
    }
    shares = {
        "Mean gain": summary.model.feature_gains()[order],
        "Mean weight": summary.weight.mean(axis=0)[order],
    }
    if summary.stability is not None:
        shares["Picked in resamples"] = summary.stability.mean(axis=0)[order]
    return _table("Feature Scores", counts, shares, {"Feature": summary.names(order)})


def reduced_data(summary: Summary) -> Table | None:
    """The rows, with only the features that some pair picked."""
    features = [summary.model.features[feature] for feature in summary.short_list]
    if summary.rows is None or not features:
        return None
    data = _with_features(summary.rows.data, features)
    names, domain = [variable.name for variable in features], data.domain
    metas = [variable for variable in domain.metas if variable.name not in names]
    return data.transform(Domain([domain[name] for name in names], domain.class_vars, metas))


class Selection(NamedTuple):
    features: Sequence[Variable] = ()
    data: Table | None = None
    indices: Sequence[int] = ()  # of the pairs' rows in `data`
    mistakes: Table | None = None  # those of the pairs' rows that were tested, and got wrong

    @property
    def rows(self) -> Table | None:
        return self.data[self.indices] if self.data and self.indices else None


def selection_of(summary: Summary, pairs: Sequence[PairView]) -> Selection:
    classes = list({each for pair in pairs for side in pair.sides for each in side})
    features, mistakes = summary.plot_variables(pairs), None
    if summary.evaluation and (wrong := summary.evaluation.mistakes):
        mistakes = wrong[np.isin(summary.model.classes_in(wrong), classes)] or None
    if summary.rows is None:
        return Selection(features, mistakes=mistakes)
    data = _with_features(summary.rows.data, features)
    # As this table has them, which is what other widgets look for.
    features = [data.domain[variable.name] for variable in features]
    return Selection(features, data, summary.rows.of(classes).tolist(), mistakes)


def _with_features(data: Table, features: Sequence[Variable]) -> Table:
    """Add the features that preprocessing made, such as PCA's, so that plots can show them."""
    domain = data.domain
    made = [v for v in features if v.name not in domain and v.compute_value is not None]
    if not made:
        return data
    return data.transform(Domain([*domain.attributes, *made], domain.class_vars, domain.metas))


def _table(name: str, counts: dict, shares: dict, texts: dict) -> Table:
    numbers = [ContinuousVariable(label, number_of_decimals=0) for label in counts]
    numbers += [ContinuousVariable(label, number_of_decimals=3) for label in shares]
    table = Table.from_numpy(
        Domain(numbers, metas=[StringVariable(label) for label in texts]),
        np.array([*counts.values(), *shares.values()], float).T,
        metas=np.array(list(texts.values()), object).T,
    )
    table.name = name
    return table
