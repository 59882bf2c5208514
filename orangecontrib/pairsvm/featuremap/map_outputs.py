"""The map's outputs, as Orange tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable

from ..core.validation.intervals import UNKNOWN
from . import model_text, pair_text
from .labelled import LabelledRows
from .pair import PairView
from .steadiness import of_picks
from .summary import Summary

USES = {True: "picks alone", False: "more features"}


def pairs_table(summary: Summary) -> Table:
    """A row for each pair, hardest first."""
    pairs = summary.hardest_first
    figures = [pair.figures for pair in pairs]
    counts = {
        "Rows": [sum(pair.rows) for pair in pairs],
        "Features": [len(pair.subset) for pair in pairs],
        "Mixed up": [pair.mixed_up for pair in pairs],
        "Predicted as a third class": [pair.elsewhere for pair in pairs],
    }
    shares = {
        "Separation": [pair.auc.value for pair in pairs],
        "95% from": [pair.auc.low for pair in pairs],
        "95% to": [pair.auc.high for pair in pairs],
        "Picks alone": [pair.picks_auc.value for pair in pairs],
        "Picks alone 95% from": [pair.picks_auc.low for pair in pairs],
        "Picks alone 95% to": [pair.picks_auc.high for pair in pairs],
        "Separation in the picks' test": [pair.own_auc.value for pair in pairs],
        "Accuracy": [each.accuracy.value for each in figures],
        "Balanced accuracy": [sum(r.value for r in each.recall) / 2 for each in figures],
        "F1": [each.f1 for each in figures],
    }
    for side, letter in enumerate("AB"):
        shares[f"Precision {letter}"] = [each.precision[side].value for each in figures]
        shares[f"Recall {letter}"] = [each.recall[side].value for each in figures]
    if any(pair.stricter for pair in pairs):
        shares["Separation in the stricter test"] = [pair.stricter_auc.value for pair in pairs]
    if summary.stability:
        shares["Stability"] = [of_picks(summary.stability, pair) for pair in pairs]
    texts = {
        "Class A": [pair.names[0] for pair in pairs],
        "Class B": [pair.names[1] for pair in pairs],
        "Picks": [", ".join(_names(summary, pair.picks)) for pair in pairs],
        "Stand-ins": [pair_text.stand_ins(summary, pair, len(pair.picks)) for pair in pairs],
        "Subset": [", ".join(_names(summary, pair.subset)) for pair in pairs],
        "Model uses": [USES[pair.record.uses_picks_alone] for pair in pairs],
        "Caution": [pair_text.caution(summary, pair) for pair in pairs],
        "Scores from": [model_text.short(summary)] * len(pairs),
    }
    if any(pair.picks_may_flatter for pair in pairs):
        texts["Picks' score"] = ["may be too high"] * len(pairs)
    if rival := summary.rival:
        leads = [rival.lead(pair) or UNKNOWN for pair in pairs]
        shares["Lead"] = [lead.value for lead in leads]
        shares["Lead 95% from"] = [lead.low for lead in leads]
        shares["Lead 95% to"] = [lead.high for lead in leads]
        texts["Lead is clear"] = ["yes" if rival.is_clear(pair) else "no" for pair in pairs]
        texts["Compared with"] = [rival.name] * len(pairs)
    return _table("Pairs", counts, shares, texts)


def _names(summary: Summary, features: Sequence[int]) -> list[str]:
    """In full, for other widgets to match."""
    return [summary.model.features[feature].name for feature in features]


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
    if summary.stability:
        shares["Picked in resamples"] = summary.stability.family.mean(axis=0)[order]
    return _table("Feature Scores", counts, shares, {"Feature": _names(summary, order)})


def reduced_data(summary: Summary) -> Table | None:
    """The rows, with only the columns that the model needs."""
    if summary.rows is None or not summary.needed:
        return None
    data = _with_features(summary.rows, summary.needed)
    names, domain = dict.fromkeys(variable.name for variable in summary.needed), data.domain
    metas = [variable for variable in domain.metas if variable.name not in names]
    return data.transform(Domain([domain[name] for name in names], domain.class_vars, metas))


class PairOutputs(NamedTuple):
    features: Sequence[Variable] = ()
    data: Table | None = None
    indices: Sequence[int] = ()  # of the pairs' rows in `data`
    mistakes: Table | None = None  # those of the pairs' rows that were tested, and got wrong


def selection_of(summary: Summary, pairs: Sequence[PairView]) -> PairOutputs:
    classes = list({each for pair in pairs for side in pair.sides for each in side})
    features, mistakes = summary.plot_variables(pairs), None
    if summary.evaluation and (wrong := summary.evaluation.mistakes):
        mistakes = wrong[np.isin(summary.model.classes_in(wrong), classes)] or None
    if summary.rows is None:
        return PairOutputs(features, mistakes=mistakes)
    data = _with_features(summary.rows, features)
    # As this table has them, which is what other widgets look for.
    features = [data.domain[variable.name] for variable in features]
    return PairOutputs(features, data, summary.rows.of(classes).tolist(), mistakes)


def _with_features(rows: LabelledRows, features: Sequence[Variable]) -> Table:
    """The user's table, plus the features that it names otherwise or that preprocessing made."""
    data = rows.given
    if not (lacking := [variable for variable in features if variable.name not in data.domain]):
        return data
    added = rows.data.transform(Domain(lacking))
    return Table.concatenate([data, added], axis=1)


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
