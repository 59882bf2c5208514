"""The map's outputs, as Orange tables."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable

from . import sentences
from .summary import Summary

MEASURES = {
    "Accuracy": "accuracy",
    "Balanced accuracy": "balanced_accuracy",
    "Precision": "precision",
    "Recall": "recall",
    "F1": "f1",
}


def pairs_table(summary: Summary) -> Table:
    """A row for each pair, hardest first."""
    pairs = summary.hardest_first
    problems = [summary.problems[pair] for pair in pairs]
    measures = [summary.measures[pair] for pair in pairs]
    counts = {
        "Rows": [sum(problem.rows) for problem in problems],
        "Features": [len(problem.subset) for problem in problems],
        "Mixed up": [each.mistakes for each in measures],
    }
    if summary.evaluation:
        counts["Predicted as a third class"] = [each.elsewhere for each in measures]
    shares = {label: [getattr(each, name) for each in measures] for label, name in MEASURES.items()}
    if summary.stability is not None:
        shares["Stability"] = [mean_stability(summary, pair) for pair in pairs]
    texts = {
        "Class A": [summary.side_names(pair)[0] for pair in pairs],
        "Class B": [summary.side_names(pair)[1] for pair in pairs],
        "Picks": [", ".join(summary.names(problem.picks)) for problem in problems],
        "Subset": [", ".join(summary.names(problem.subset)) for problem in problems],
        "Caution": [sentences.caution(summary, pair) for pair in pairs],
        "Scores from": [_source(summary)] * len(pairs),
    }
    return _table("Pairs", counts, shares, texts)


def mean_stability(summary: Summary, pair: int) -> float:
    picks = list(summary.problems[pair].picks)
    assert summary.stability is not None
    return float(summary.stability[pair, picks].mean()) if picks else np.nan


def _source(summary: Summary) -> str:
    if summary.evaluation is None:
        return "search (optimistic)"
    kind = "held-out" if summary.evaluation.held_out else "training rows, optimistic"
    return f"{summary.evaluation.learner} ({kind})"


def feature_scores_table(summary: Summary) -> Table:
    """A row for each feature, best first."""
    everything = range(len(summary.feature_names))
    order = list(dict.fromkeys([*summary.best_features(summary.hardest_first), *everything]))
    counts = {
        "Pairs using": summary.used.sum(axis=0)[order],
        "Pairs picking": (summary.order > 0).sum(axis=0)[order],
        "Pairs picking first": (summary.order == 1).sum(axis=0)[order],
    }
    shares = {"Mean gain": summary.model.feature_gains()[order]}
    if summary.stability is not None:
        shares["Picked in resamples"] = summary.stability.mean(axis=0)[order]
    return _table("Feature Scores", counts, shares, {"Feature": summary.names(order)})


def with_features(data: Table, features: Sequence[Variable]) -> Table:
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
