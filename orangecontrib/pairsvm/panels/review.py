"""What one panel's features do for the pairs of classes, and the curve as a table."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..core.validation.figures import Validation
from ..core.validation.intervals import Figure
from ..core.workers import one_blas_thread
from ..tables.flattery import leading
from .curve import Panel, PanelCurve
from .scorer import PanelScorer, Subset

TOLD_APART = 0.95  # a separation
# So many of one class's rows, given to the other, confuse a pair however well it is ranked.
OFTEN_MIXED_UP, FEWEST_MIXED_UP = 0.2, 3
# A gain in separation counts from 0.01, or near 1 from a third of what was lacking.
LEAST_HELP, LEAST_HELP_NEAR_1 = 0.01, 0.002
STAND_IN_CORRELATION, STAND_INS_TRIED = 0.6, 5
MOST_GAIN_LOST, NEGLIGIBLE_LOSS = 0.25, 0.02
FIGURES = "Balanced accuracy", "Lower limit", "Upper limit", "Accuracy"


class PairResult(NamedTuple):
    """On held-out rows."""

    classes: tuple[int, int]
    name: str
    auc: Figure
    mixed_up: int
    rows: int
    is_confused: bool
    never_found: bool  # one of its classes

    @property
    def beats_chance(self) -> bool:
        return self.auc.low > 0.5

    @property
    def is_told_apart(self) -> bool:
        is_apart = self.beats_chance and self.auc.value >= TOLD_APART
        return is_apart and not self.is_confused and not self.never_found


class Member(NamedTuple):
    """A feature of the panel."""

    name: str
    price: float
    is_forced: bool
    tells_apart: list[str]  # pairs that the features before it did not
    helps: list[str]  # other pairs that it improves, those with the largest gain first
    is_gain: bool  # on held-out rows, it is part of a clear gain
    folds: int  # that chose it
    stand_ins: dict[str, float]  # with their prices


class PanelReview:
    """The search's own scores say which feature a pair owes most to. They are optimistic, so a
    pair is named only as far as the panel's held-out rows bear that out.
    """

    def __init__(self, curve: PanelCurve, panel: Panel) -> None:
        """The curve is whole."""
        self.curve, self.panel, self.validation = curve, panel, curve.expected(panel)
        self.pairs = pair_results(leading(self.validation))
        offer, scorer = curve.offer, curve.search.scorer
        features = tuple(map(curve.fitter.table.domain.index, panel.features))
        with one_blas_thread:
            by_size = [scorer.aucs(features[: k + 1]) for k in range(len(features))]
            stand_ins = [_stand_ins(scorer, features, each, offer.prices) for each in features]
        gains = () if curve.suggested is curve.tested[0] else curve.suggested.features
        self.members = [
            Member(
                panel.features[k],
                offer.prices[features[k]],
                features[k] in offer.forced,
                *pairs,
                panel.features[k] in gains,
                sum(panel.features[k] in each for each in panel.fold_features),
                {offer.features[each].name: offer.prices[each] for each in stand_ins[k]},
            )
            for k, pairs in enumerate(self._credits(by_size))
        ]

    @property
    def confused(self) -> list[PairResult]:
        """The pair with the most mix-ups first."""
        return sorted((p for p in self.pairs if p.is_confused), key=lambda pair: -pair.mixed_up)

    def _credits(self, by_size: list[np.ndarray]) -> list[tuple[list[str], list[str]]]:
        """For each feature, the pairs that it newly tells apart and those that it helps."""
        aucs = np.array([[each[p.classes] for p in self.pairs] for each in by_size])
        reached = (aucs >= aucs.max(axis=0).clip(max=TOLD_APART)).argmax(axis=0)
        so_far = np.maximum.accumulate(aucs)
        gains = np.diff(so_far, axis=0, prepend=0.5)
        helps = gains >= ((1 - so_far + gains) / 3).clip(LEAST_HELP_NEAR_1, LEAST_HELP)
        credits, names = [], [pair.name for pair in self.pairs]
        for index, own in enumerate(gains):
            order = np.argsort(-own, kind="stable")
            new = [k for k in order if reached[k] == index and self.pairs[k].is_told_apart]
            helped = [k for k in order if helps[index, k] and self.pairs[k].beats_chance]
            helped = [k for k in helped if k not in new]
            credits.append(([names[k] for k in new], [names[k] for k in helped]))
        return credits


def _stand_ins(scorer: PanelScorer, panel: Subset, feature: int, prices: np.ndarray) -> Subset:
    """Of the closest and cheapest features that follow this one, those that best keep its gain."""
    correlations = scorer.correlations(feature)
    correlations[list(panel)] = 0
    close = np.argsort(-correlations, kind="stable")[: (correlations >= STAND_IN_CORRELATION).sum()]
    cheap = close[np.argsort(prices[close], kind="stable")]
    tried = np.union1d(close[:STAND_INS_TRIED], cheap[:STAND_INS_TRIED])
    rest, loss = tuple(each for each in panel if each != feature), scorer.loss(panel)
    lost, gain = scorer.losses(rest, tried) - loss, scorer.loss(rest) - loss
    good = (lost <= max(MOST_GAIN_LOST * gain, NEGLIGIBLE_LOSS)).sum()
    return tuple(tried[np.argsort(lost, kind="stable")][:good].tolist())


def pair_results(validation: Validation) -> list[PairResult]:
    """Of the classes that were tested."""
    results = []
    for first, second in combinations(np.unique(validation.actual).tolist(), 2):
        figures = validation.between([first], [second])
        wrong, rows = figures.counts[[0, 1], [1, 0]], figures.counts.sum(axis=1)
        overlaps = figures.auc.value < TOLD_APART
        often = (wrong > OFTEN_MIXED_UP * rows) & (wrong >= FEWEST_MIXED_UP)
        never_found = not figures.counts.diagonal().all()
        is_confused = bool(wrong.any() and (overlaps or often.any() or never_found))
        name = f"{validation.classes[first]} vs {validation.classes[second]}"
        counts = int(wrong.sum()), int(rows.sum())
        flags = is_confused, never_found
        results.append(PairResult((first, second), name, figures.auc, *counts, *flags))
    return results


def panels_table(curve: PanelCurve, chosen: Panel) -> Table:
    panels = curve.tested
    columns = [
        ContinuousVariable("Features", number_of_decimals=0),
        ContinuousVariable("Cost"),
        *(ContinuousVariable(name, number_of_decimals=3) for name in FIGURES),
        *(DiscreteVariable(name, values=("No", "Yes")) for name in ("Suggested", "Chosen")),
    ]
    rows = [
        [len(each.features), each.cost, *test.balanced_accuracy, test.accuracy.value]
        for each, test in zip(panels, map(leading, map(curve.expected, panels)), strict=True)
    ]
    mask = [[each is curve.suggested, each is chosen] for each in panels]
    names = np.array([[", ".join(each.features)] for each in panels], object)
    domain = Domain(columns, None, [StringVariable("Panel")])
    table = Table.from_numpy(domain, np.c_[rows, mask], metas=names)
    table.name = "Panels"
    return table
