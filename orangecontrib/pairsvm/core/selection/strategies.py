"""Decide what each pair predicts from: its picks alone, or its whole weighted subset."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..ensemble import SvmConfig
from ..options import Options
from .allowance import Allowance, dispersion_of, heaviest, mass_of, scales_of
from .fitter import Fitter, PairData
from .forward import CLOSE
from .held_out import Outcomes, RankTest, best_share, pooled
from .linear import LinearFit, LinearFitter
from .linear_search import linear_path
from .search import Found, longest_list, search
from .tuning import FAR_AHEAD, Tuned

SUBSET_WEIGHT = 0.97
# Standard deviations above chance, by which held-out values show that a pair can be told apart.
# Folds share training rows, which widens chance, and tuning flatters the weighted SVMs.
SHOWN_BY_PICKS, SHOWN_BY_WEIGHTS = 2.4, 3.5
SHOWN_FOR_A_GOAL = 4.5  # chasing a lucky one would fill a list with noise


class SvmSpec(NamedTuple):
    """What the pairs' final SVMs are fitted with."""

    config: SvmConfig
    scales: np.ndarray  # pairs by dimensions


class Basis(NamedTuple):
    """One thing that each pair could predict from."""

    svms: list[SvmSpec]
    mass: np.ndarray  # pairs by features: their shares of the weight
    outcomes: Outcomes
    converged: np.ndarray  # by pair
    linear: LinearFit | None = None


@dataclass(frozen=True)
class Choice:
    found: Sequence[Found] | None  # by the search on all rows
    picks_alone: Basis | None
    whole: Basis
    uses_picks_alone: np.ndarray
    tested_picks: np.ndarray  # a mask of the pairs whose outcomes in `picks_alone` count

    @property
    def bases_in_use(self) -> list[tuple[Basis, np.ndarray]]:
        """Each with a mask of the pairs that predict from it."""
        both = (self.whole, ~self.uses_picks_alone), (self.picks_alone, self.uses_picks_alone)
        return [(basis, users) for basis, users in both if basis and users.any()]

    def basis_of(self, pair: int) -> Basis:
        return self.picks_alone if self.picks_alone and self.uses_picks_alone[pair] else self.whole

    @property
    def dims_in_use(self) -> np.ndarray:
        mask = []
        for basis, users in self.bases_in_use:
            mask += [each.scales[users].any(axis=0) for each in basis.svms]
            mask += [basis.linear.coefficients[users].any(axis=0)] if basis.linear else []
        return np.any(mask, axis=0)

    @property
    def linear(self) -> LinearFit | None:
        return next((each.linear for each, _ in self.bases_in_use if each.linear), None)


@dataclass(frozen=True)
class Chooser:
    """Its masks are pairs by training sets by features; a single pair or set stands for all."""

    data: PairData
    fit: Fitter
    allowance: Allowance
    options: Options
    tuned: Tuned
    linear: LinearFitter | None

    def choose(self) -> Choice:
        is_all_fixed = len(self.options.fixed) == self.data.features.count
        if self.options.selection == "none" or (is_all_fixed and self.allowance.keeps_all):
            whole = self._weighted(self.allowance.fixed)
            none = np.zeros(len(self.data.pairs), bool)
            return Choice(None, None, whole, none, none)
        return self._nested_search() if self.options.recipe.tunes else self._plain_search()

    def _search(
        self, sets: Sequence[int], goals: np.ndarray | None, wanted: np.ndarray, share: float = 1
    ) -> list[list[Found]]:
        data, scheduler, tuned = self.data, self.fit.scheduler, self.tuned
        arguments = tuned.search_config, tuned.relevance, goals, sets, wanted
        return search(
            data, scheduler, self.options, *arguments, share * len(data.pairs), goals is not None
        )

    def _with_linear_lists(
        self, found: list[Found], training_set: int, goals: np.ndarray
    ) -> list[Found]:
        """For each pair that has a goal, the linear model's list if it ranks clearly better."""
        data, most = self.data, longest_list(self.options)
        for pair in np.flatnonzero(goals).tolist():
            own = found[pair].path.visited[found[pair].path.chosen].auc
            if self.linear and own < goals[pair] - CLOSE:
                self.fit.scheduler.workers.check()
                Z, fixed = self.linear.z_scores(), self.options.fixed
                path = linear_path(data, Z, pair, training_set, fixed, most, goals[pair])
                if path.visited[path.chosen].auc > own + CLOSE:
                    found[pair] = Found(path, path.subset, None, found[pair].converged)
        return found

    def _plain_search(self) -> Choice:
        """One search on all rows. Under "safe", later features stay while they do no clear harm."""
        every, features = np.ones(len(self.data.pairs), bool), self.data.features
        (found,) = self._search([self.data.sets - 1], None, every)
        picks = features.mask([each.path.subset for each in found])[:, None]
        if self.allowance.keeps_all:
            return Choice(found, self._even(picks), self._weighted(picks), ~every, every)
        longer = features.mask([each.longest for each in found])[:, None]
        alone = (longer == picks).all(axis=(1, 2)) | self.allowance.picks_only
        longer[alone] = features.mask([features.usable.tolist()])
        return Choice(found, self._even(picks), self._even(longer), alone, every)

    def _nested_search(self) -> Choice:
        """A search on all rows and, where its outcome is in doubt, one inside each fold."""
        data, shared = self.data, self.options.selection == "shared"
        ranks = RankTest(data.samples, self.tuned.values)
        by_svms, by_linear = _shown_aucs(ranks), np.zeros(len(data.pairs))
        if self.linear and not self.allowance.cap and not shared:
            by_linear = _shown_aucs(RankTest(data.samples, self.linear.on_all_features().log_odds))
        goals, last = np.maximum(by_svms, by_linear), data.sets - 1
        ahead = by_linear * (1 - by_linear < FAR_AHEAD * (1 - by_svms.clip(0.5)))
        shown = ranks.beats_chance(SHOWN_BY_WEIGHTS) | (ahead > 0)
        every = np.ones(len(data.pairs), bool)
        own = self._with_linear_lists(self._search([last], goals, every, share=0.5)[0], last, ahead)
        tested = partial(self._tested_in_folds, own, goals, ahead, shown)
        if shared or self.allowance.cap or self.allowance.picks_only:
            return tested(every)
        # Picks flatter the rows that chose them. If they lose even so, no fold need ask again.
        weighted = Outcomes.of(data, self.tuned.values, every, self._by_decision)
        in_doubt = self._may_do_alone(self._even(self._picks([own])), weighted)
        in_doubt |= ~shown & np.array([each.path.chosen > 0 for each in own])
        if not in_doubt.any():
            return Choice(own, None, self._weighted(self._picks([own])), in_doubt, in_doubt)
        choice = tested(in_doubt)
        # Before a pair predicts from its picks alone, all pairs must lend it their honest slope.
        return tested(every) if choice.uses_picks_alone.any() and not in_doubt.all() else choice

    def _tested_in_folds(
        self,
        own: list[Found],
        goals: np.ndarray,
        ahead: np.ndarray,
        shown: np.ndarray,
        mask: np.ndarray,
    ) -> Choice:
        """The pairs in `mask` search again in each fold, for an honest score of their picks."""
        data, shared = self.data, self.options.selection == "shared"
        inside = self._search(range(data.sets - 1), goals, mask, share=0.5)
        if self.allowance.picks_only:
            inside = [self._with_linear_lists(f, k, ahead) for k, f in enumerate(inside)]
        picks = self._picks([*inside, own])
        short = self._even(picks)
        # The best of many features always looks good to the search itself.
        shown = shown | RankTest(data.samples, short.outcomes.values).beats_chance(SHOWN_BY_PICKS)
        lucky = pooled(shown, shared) == 0
        if lucky.any():
            picks[lucky] = data.features.mask([self.options.fixed])
            short = self._even(picks)
        found = [_settled(each, drop) for *each, drop in zip(*inside, own, lucky, strict=True)]
        whole, has_picks = self._weighted(picks), np.array([f.path.chosen > 0 for f in found])
        if self.allowance.picks_only:
            return Choice(found, self._mixed(short, picks), whole, mask, mask)
        alone = has_picks & mask & self._may_do_alone(short, whole.outcomes)
        return Choice(found, short, whole, alone, mask)

    def _may_do_alone(self, picks: Basis, whole: Outcomes) -> np.ndarray:
        is_better = picks.outcomes.clearly_better(whole, self.options.selection == "shared")
        return is_better & (not self.allowance.keeps_all)

    def _picks(self, by_set: Sequence[Sequence[Found]]) -> np.ndarray:
        lists = [self.data.features.mask([each.path.subset for each in found]) for found in by_set]
        return np.stack(lists, axis=1)

    def _even(self, mask: np.ndarray) -> Basis:
        return even_basis(self.data, self.fit, self.tuned.search_config, mask, self._by_decision)

    def _weighted(self, mask: np.ndarray) -> Basis:
        """The mean of the tuned SVMs, on the masked features and on all that weight keeps."""
        features, allowance, tuned = self.data.features, self.allowance, self.tuned
        refit = allowance.cap or not self.options.recipe.tunes
        sets = slice(None) if refit else slice(-1, None)
        own = [mass_of(features, w.weights[:, sets], w.config.kernel) for w in tuned.rounds]
        mask = (mask | allowance.fixed)[:, sets]
        mean = np.mean(np.broadcast_arrays(*own), axis=0)
        if allowance.cap:  # all three get the same features
            mask = allowance.topped_up(mean, mask)
        kept = (mask | heaviest(mean, SUBSET_WEIGHT)).take(features.owner, -1)
        svms, masses, values, converged = [], [], [], tuned.converged
        for config, weighting in zip(tuned.configs, tuned.rounds, strict=True):
            weights = weighting.weights[:, sets]
            if config.rounds:
                weights = allowance.insisting_on(mask, weights, config.kernel)
            if any(each.rounds for each in tuned.configs) and not allowance.cap:
                weights = weights * kept
            scales = scales_of(weights, config, dispersion_of(features, config.kernel))
            svms.append(SvmSpec(config, self._for_each_pair(scales[:, -1])))
            masses.append(self._for_each_pair(mass_of(features, weights[:, -1], config.kernel)))
            if refit:
                fits = self.fit(scales, config)
                values.append(fits.values[0, 0])
                converged = converged & fits.converged
        held_out = np.mean(values, axis=0) if refit else tuned.values
        mass = np.mean(masses, axis=0, dtype=float)
        counts = np.count_nonzero(mass + allowance.fixed[0], axis=1)
        whole = Basis(
            svms, mass, Outcomes.of(self.data, held_out, counts, self._by_decision), converged
        )
        return (
            whole
            if self.allowance.picks_only
            else self._mixed(whole, mask if allowance.cap else None)
        )

    def _mixed(self, svms: Basis, mask: np.ndarray | None) -> Basis:
        """With a linear model on the masked features, or on all."""
        if self.linear is None:
            return svms
        linear = self.linear.on_all_features() if mask is None else self.linear(mask)
        return with_linear(self.data, svms, linear, self.allowance.fixed[0])

    @property
    def _by_decision(self) -> bool:
        return self.options.recipe.votes_by_decision and self.options.decoding == "vote"

    def _for_each_pair(self, array: np.ndarray) -> np.ndarray:
        return np.broadcast_to(array, (len(self.data.pairs), array.shape[1]))


def even_basis(
    data: PairData, fit: Fitter, config: SvmConfig, mask: np.ndarray, by_decision: bool
) -> Basis:
    """One SVM that weighs its features alike."""
    counts, dispersions = mask[:, -1].sum(axis=1), data.dispersions(config.kernel)[:, None]
    scales = scales_of(mask.take(data.features.owner, -1), config, dispersions)
    fits, mass = fit(scales, config), mask[:, -1] / counts.clip(1)[:, None]
    outcomes = Outcomes.of(data, fits.values[0, 0], counts, by_decision)
    return Basis([SvmSpec(config, scales[:, -1])], mass, outcomes, fits.converged)


def with_linear(data: PairData, svms: Basis, linear: LinearFit, fixed: np.ndarray) -> Basis:
    """With the linear model's share of the log odds, as far as held-out rows say."""
    alone = svms.outcomes
    if not (share := best_share(data, alone.log_odds, linear.log_odds)):
        return svms
    mass = data.features.add_up(linear.coefficients**2)
    mass = (1 - share) * svms.mass + share * mass / mass.sum(axis=1, keepdims=True).clip(1e-300)
    outcomes = replace(
        alone,
        features=np.count_nonzero(mass + fixed, axis=1),
        slopes=(1 - share) * alone.slopes,
        intercepts=(1 - share) * alone.intercepts + share * linear.intercepts,
        log_odds=(1 - share) * alone.log_odds + share * linear.log_odds,
    )
    linear = linear._replace(coefficients=share * linear.coefficients, share=share)
    return Basis(svms.svms * (share < 1), mass, outcomes, svms.converged, linear)


def _shown_aucs(ranks: RankTest) -> np.ndarray:
    """By pair, of a whole model's held-out values; 0 where they may be luck."""
    return ranks.aucs * ranks.beats_chance(SHOWN_FOR_A_GOAL)


def _settled(by_set: Sequence[Found], lucky: bool) -> Found:
    """A pair's search on all rows, without its picks if they were luck."""
    found = by_set[-1]._replace(converged=all(each.converged for each in by_set))
    if not lucky:
        return found
    stand_ins = None if found.stand_ins is None else ()
    return found._replace(path=found.path._replace(chosen=0), stand_ins=stand_ins)
