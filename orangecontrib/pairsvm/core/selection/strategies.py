"""Decide what each pair predicts from: its picks alone, or its whole weighted subset."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..fitted.machine import SvmConfig
from .held_out import Outcomes, beats_chance
from .search import Found, search
from .study import Study, stretch_of
from .tuning import Tuned
from .weights import fixed_marks, heaviest, insisting_on, mass_of, topped_up

SUBSET_WEIGHT = 0.97
# Standard deviations above chance, by which held-out values show that a pair can be told apart.
# Folds share training rows, which widens chance, and tuning flatters the weighted SVMs.
SHOWN_BY_PICKS, SHOWN_BY_WEIGHTS = 2.3, 3.5


class Blueprint(NamedTuple):
    """What the pairs' final SVMs are fitted with."""

    config: SvmConfig
    stretch: np.ndarray  # pairs by axes


class Basis(NamedTuple):
    """One thing that each pair could predict from."""

    blueprints: list[Blueprint]
    mass: np.ndarray  # pairs by features: their shares of the weight
    outcomes: Outcomes


@dataclass(frozen=True)
class Choice:
    found: Sequence[Found] | None  # by the search on all rows
    picks_alone: Basis | None
    whole: Basis
    uses_picks_alone: np.ndarray

    @property
    def bases_in_use(self) -> list[tuple[Basis, np.ndarray]]:
        """Each with marks on the pairs that predict from it."""
        both = (self.whole, ~self.uses_picks_alone), (self.picks_alone, self.uses_picks_alone)
        return [(basis, users) for basis, users in both if basis and users.any()]

    @property
    def axes_in_use(self) -> np.ndarray:
        marks = [
            each.stretch[users].any(axis=0)
            for basis, users in self.bases_in_use
            for each in basis.blueprints
        ]
        return np.any(marks, axis=0)


def choose_features(study: Study, tuned: Tuned, until: float) -> Choice:
    study.workers.stage("Choosing features: {done} of {total} pairs", until, len(study.pairs))
    if study.options.selection == "none":
        whole = _weighted(study, tuned, fixed_marks(study))
        return Choice(None, None, whole, np.zeros(len(study.pairs), bool))
    return (_plain_search if not study.options.recipe.tunes else _nested_search)(study, tuned)


def _plain_search(study: Study, tuned: Tuned) -> Choice:
    """One search on all rows. Under "safe", later features stay while they do no clear harm."""
    config, features = tuned.search_config, study.features
    (found,) = search(study, config, None, [study.sets - 1], len(study.pairs))
    picks = features.marks([each.path.subset for each in found])[:, None]
    longer = features.marks([each.longest for each in found])[:, None]
    alone = (longer == picks).all(axis=(1, 2)) | (study.options.subset_size == "compact")
    longer[alone] = features.marks([features.usable.tolist()])
    short, whole = (
        _even(study, config, m, _even_values(study, config, m)) for m in (picks, longer)
    )
    return Choice(found, short, whole, alone)


def _nested_search(study: Study, tuned: Tuned) -> Choice:
    """A search on all rows, and one inside each fold, which gives the picks an honest score."""
    config, samples = tuned.search_config, study.samples
    by_set = search(study, config, tuned.relevance, range(study.sets), len(study.pairs), True)
    lists = [study.features.marks([each.path.subset for each in found]) for found in by_set]
    picks, found = np.stack(lists, axis=1), by_set[-1]
    values = _even_values(study, config, picks)
    # The best of many features always looks good to the search itself.
    shown = beats_chance(samples, values, SHOWN_BY_PICKS)
    shown |= beats_chance(samples, tuned.values, SHOWN_BY_WEIGHTS)
    lucky = study.by_team(shown) == 0
    if lucky.any():
        picks[lucky] = fixed_marks(study)
        without = _even_values(study, config, picks[:, -1:] & lucky[:, None, None])
        values = np.where(lucky[samples.pair_of], without, values)
        found = [_no_picks(each) if drop else each for each, drop in zip(found, lucky, strict=True)]
    short, whole = _even(study, config, picks, values), _weighted(study, tuned, picks)
    has_picks = np.array([each.path.chosen > 0 for each in found])
    alone = has_picks & short.outcomes.clearly_better(whole.outcomes)
    return Choice(found, short, whole, alone | (study.options.subset_size == "compact"))


def _no_picks(found: Found) -> Found:
    stand_ins = None if found.stand_ins is None else ()
    return found._replace(path=found.path._replace(chosen=0), stand_ins=stand_ins)


# Below, `marks` is pairs by training sets by features; a single pair or set stands for all.


def _even_stretch(study: Study, config: SvmConfig, marks: np.ndarray) -> np.ndarray:
    spreads = study.own_spreads(config.kernel)[:, None]
    return stretch_of(marks.take(study.features.owner, -1), config, spreads)


def _even_values(study: Study, config: SvmConfig, marks: np.ndarray) -> np.ndarray:
    return study.fit(_even_stretch(study, config, marks), config).values[0, 0]


def _even(study: Study, config: SvmConfig, marks: np.ndarray, values: np.ndarray) -> Basis:
    """One SVM that weighs its features alike."""
    stretch, counts = _even_stretch(study, config, marks[:, -1:])[:, 0], marks[:, -1].sum(axis=1)
    mass = marks[:, -1] / counts.clip(1)[:, None]
    return Basis([Blueprint(config, stretch)], mass, Outcomes(study, values, counts))


def _weighted(study: Study, tuned: Tuned, marks: np.ndarray) -> Basis:
    """The mean of the tuned SVMs, on the marked features and on all that weight keeps."""
    blueprints, masses, values, refit = [], [], [], study.cap or not study.options.recipe.tunes
    sets = slice(None) if refit else slice(-1, None)
    own = [mass_of(study, each.weights[:, sets], each.config.kernel) for each in tuned.rounds]
    marks, mean = marks[:, sets], np.mean(np.broadcast_arrays(*own), axis=0)
    if study.cap:  # all three get the same features
        marks = topped_up(study, mean, marks)
    kept = (marks | heaviest(mean, SUBSET_WEIGHT)).take(study.features.owner, -1)
    for config, weighting in zip(tuned.configs, tuned.rounds, strict=True):
        weights = weighting.weights[:, sets]
        if config.rounds:
            weights = insisting_on(study, weights, config.kernel, marks)
        if any(each.rounds for each in tuned.configs) and not study.cap:
            weights = weights * kept
        stretch = stretch_of(weights, config, study.spread(config.kernel))
        blueprints.append(Blueprint(config, _for_each_pair(study, stretch[:, -1])))
        masses.append(_for_each_pair(study, mass_of(study, weights[:, -1], config.kernel)))
        if refit:
            values.append(study.fit(stretch, config).values[0, 0])
    held_out = np.mean(values, axis=0) if refit else tuned.values
    mass = np.mean(masses, axis=0, dtype=float)
    counts = np.count_nonzero(mass + fixed_marks(study)[0], axis=1)
    return Basis(blueprints, mass, Outcomes(study, held_out, counts))


def _for_each_pair(study: Study, array: np.ndarray) -> np.ndarray:
    return np.broadcast_to(array, (len(study.pairs), array.shape[1]))
