"""Cross-validate the subsets of a search step against each other, for many searches in one call."""

from typing import NamedTuple

import numpy as np

from . import solver
from .criteria import penalty, side_factor
from .jit import NO_LIMIT, Doubles, Doubles2, Flags, Indices, compiled
from .memory import (
    CACHE_VALUES,
    NEXT_FREE,
    Arena,
    Pointer,
    check_indices,
    check_shape,
    doubles,
    indices,
    open_arena,
    pointer,
    shifted,
    singles,
    workspace,
)
from .merging import PairRows, fill_bounds, gather_points, pair_rows
from .problems import FitRows, Solving
from .solver import new_cache

TIE = 5e-9  # losses this close are equal, so that the order of a sum never breaks a tie


class Rules(NamedTuple):
    cost: float
    criterion: int
    undecided: bool  # whether no feature gives decision values of zero, or the heavier side
    give_up: float  # at so many standard errors behind the best; at NO_LIMIT, only once beaten


class Judging(NamedTuple):
    loss_weights: Doubles  # by rows
    units: Indices  # by rows: their independent observations, numbered from 0 in each pair
    # Feature f has the dimensions feature_dims[feature_starts[f] : feature_starts[f + 1]].
    feature_dims: Indices
    feature_starts: Indices
    dispersions: Doubles2  # pairs by dimensions, or none. Gamma is divided by a subset's.


class Races(NamedTuple):
    """Race k is on pairs[k], among the subsets from starts[k] on, which are tried in `order`."""

    pairs: Indices
    starts: Indices
    order: Indices
    members: Indices  # the subsets' features, end to end
    subset_starts: Indices


class Results(NamedTuple):
    winners: Indices  # of equals, the earlier subset
    losses: Doubles  # of every subset; an estimate for one that was given up
    row_losses: Doubles  # of each race's winner, end to end
    decisions: Doubles  # likewise, summed over the folds that test a row
    converged: Flags  # by race


class PairFolds(NamedTuple):
    """One pair's rows and folds."""

    pair: PairRows
    loss_weights: Pointer
    units: Pointer
    trains: Pointer
    tests: Pointer
    most_units: int
    sets: int
    stride: int  # from one fold to the next


class Racer:
    """Checks the rows once, for the many races that a search runs on them."""

    def __init__(self, rows: FitRows, judging: Judging, solving: Solving, rules: Rules) -> None:
        self._rows, self._judging, self._solving, self._rules = rows, judging, solving, rules
        self._sizes, dims = np.diff(rows.starts), len(rows.table)
        self._room = int(self._sizes.max()), dims
        rows.check()
        check_shape(judging.loss_weights, len(rows.rows))
        check_shape(judging.units, len(rows.rows))
        check_shape(judging.dispersions, len(judging.dispersions) and len(self._sizes), dims)
        check_shape(judging.feature_dims, judging.feature_starts[-1])
        check_indices(judging.units, self._room[0])
        check_indices(judging.feature_dims, dims)

    def __call__(self, races: Races) -> Results:
        count = len(races.pairs)
        check_shape(races.starts, count + 1)
        check_shape(races.order, races.starts[-1])
        check_shape(races.subset_starts, len(races.order) + 1)
        check_shape(races.members, races.subset_starts[-1])
        check_indices(races.members, len(self._judging.feature_starts) - 1)
        check_indices(races.pairs, len(self._sizes))
        results = Results(
            winners=np.zeros(count, np.int64),
            losses=np.zeros(len(races.order)),
            row_losses=np.zeros(self._sizes[races.pairs].sum()),
            decisions=np.zeros(self._sizes[races.pairs].sum()),
            converged=np.ones(count, bool),
        )
        with workspace(*self._room) as buffer:
            _run_races(
                self._rows, self._judging, self._solving, self._rules, races, buffer, results
            )
        return results


@compiled(entry=True)
def _run_races(
    rows: FitRows,
    judging: Judging,
    solving: Solving,
    rules: Rules,
    races: Races,
    buffer: Indices,
    results: Results,
) -> None:
    arena, all_dims = open_arena(pointer(buffer), len(buffer)), len(rows.table)
    dims, relative = indices(arena, all_dims), len(judging.dispersions) > 0
    best, loss_of = pointer(results.row_losses), pointer(results.losses)
    decisions, most_units = pointer(results.decisions), 1
    for k in range(len(judging.units)):
        most_units = max(most_units, pointer(judging.units)[k] + 1)
    subset_starts, taken_before = pointer(races.subset_starts), arena[NEXT_FREE]
    for race in range(len(races.pairs)):
        index, winner = pointer(races.pairs)[race], -1
        start, pair = pointer(rows.starts)[index], pair_rows(rows, index)
        folds = PairFolds(
            pair,
            shifted(pointer(judging.loss_weights), start),
            shifted(pointer(judging.units), start),
            shifted(pointer(rows.trains), start),
            shifted(pointer(rows.tests), start),
            most_units,
            rows.tests.shape[0],
            rows.tests.shape[1],
        )
        dispersions = shifted(pointer(judging.dispersions), index * all_dims)
        for turn in range(pointer(races.starts)[race], pointer(races.starts)[race + 1]):
            subset, arena[NEXT_FREE] = pointer(races.order)[turn], taken_before
            to_beat = (
                NO_LIMIT if winner < 0 else loss_of[winner] + (TIE if subset < winner else -TIE)
            )
            if pointer(solving.stop)[0] or to_beat < 0:  # it can at best equal a flawless one
                continue
            width, dispersion = 0, 1e-9
            for at in range(subset_starts[subset], subset_starts[subset + 1]):
                ends = shifted(pointer(judging.feature_starts), pointer(races.members)[at])
                for position in range(ends[0], ends[1]):
                    dims[width] = dim = pointer(judging.feature_dims)[position]
                    dispersion += dispersions[dim] if relative else 0.0
                    width += 1
            own = doubles(arena, 2 * pair.size)
            gamma = solving.gamma / dispersion if relative else solving.gamma
            loss_of[subset], solved = _run(
                arena, solving, rules, folds, dims, width, gamma, to_beat, best, own
            )
            pointer(results.converged)[race] &= solved
            if loss_of[subset] < to_beat:
                pointer(results.winners)[race] = winner = subset
                for k in range(pair.size):
                    best[k], decisions[k] = own[k], own[pair.size + k]
        best, decisions = shifted(best, pair.size), shifted(decisions, pair.size)


@compiled
def _run(
    arena: Arena,
    solving: Solving,
    rules: Rules,
    folds: PairFolds,
    dims: Pointer,
    width: int,
    gamma: float,
    to_beat: float,
    best: Pointer,
    own: Pointer,
) -> tuple[float, bool]:
    """A subset's loss, or a guess at it once it cannot win, and whether all solves converged.

    `own` gets its rows' losses and then their decisions. `best` holds the losses to beat.
    """
    pair, ones = folds.pair, singles(arena, width)
    for index in range(width):
        ones[index] = 1
    totals, penalties, factors = doubles(arena, 2), doubles(arena, 2), doubles(arena, 2)
    totals[0] = totals[1] = penalties[0] = penalties[1] = factors[0] = factors[1] = 0.0
    tests = 0.0
    for k in range(pair.size):
        own[k] = own[pair.size + k] = 0
        for fold in range(folds.sets):
            totals[int(pair.signs[k] < 0)] += (
                folds.loss_weights[k] * folds.tests[fold * folds.stride + k]
            )
            tests += folds.tests[fold * folds.stride + k]
    points, point_signs, point_of = gather_points(arena, pair, dims, ones, width)
    # One kernel serves all folds, and each starts from the solution of the one before.
    room, stop = arena[CACHE_VALUES] * 7 // 8, pointer(solving.stop)
    cache = new_cache(arena, solving.kind, gamma, points, room, stop)
    dual, bounds = solver.new_dual(arena, point_signs, points.size), doubles(arena, points.size)
    converged, loss, behind, squares, compared, units = True, 0.0, 0.0, 0.0, 0.0, 0.0
    gaps, seen = doubles(arena, folds.most_units), indices(arena, folds.most_units)
    for fold in range(folds.sets):
        tested, count = shifted(folds.tests, fold * folds.stride), 0
        for k in range(pair.size):
            count += tested[k]
        if not count:
            continue
        training = shifted(folds.trains, fold * folds.stride)
        fill_bounds(bounds, points.size, rules.cost, pair, training, point_of)
        solver.set_bounds(cache, dual, bounds)
        converged &= solver.optimise(arena, cache, dual, solving.tolerance, solving.max_steps)
        offset = 0.0 if rules.undecided and not width else solver.bias(dual)
        for k in range(pair.size):
            if tested[k]:
                decision = pair.signs[k] - dual.gradient[point_of[k]] + offset
                added = folds.loss_weights[k] * penalty(rules.criterion, pair.signs[k], decision)
                own[k] += added
                own[pair.size + k] += decision
                penalties[int(pair.signs[k] < 0)] += added
        for side in range(2):
            factors[side] = side_factor(rules.criterion, side, penalties, totals)
        loss = penalties[0] * factors[0] + penalties[1] * factors[1]
        if to_beat == NO_LIMIT:
            continue
        for k in range(pair.size):
            gaps[folds.units[k]] = seen[folds.units[k]] = 0
        for k in range(pair.size):
            gaps[folds.units[k]] += tested[k] * (own[k] * factors[int(pair.signs[k] < 0)] - best[k])
        for k in range(pair.size):
            if tested[k] and not seen[folds.units[k]]:
                gap, seen[folds.units[k]] = gaps[folds.units[k]], 1
                behind, squares, units = behind + gap, squares + gap * gap, units + 1
        compared += count
        # A few subjects show their own variance poorly, as Student's t allows for.
        caution = 1 + 6 / (units - 0.999) if units < compared else 1.0
        if loss > to_beat or _is_hopeless(behind, squares, units, caution * rules.give_up):
            return max(loss, to_beat + max(behind, 0.0) * tests / compared), converged
    for k in range(pair.size):
        own[k] *= factors[int(pair.signs[k] < 0)]
    return loss, converged


@compiled
def _is_hopeless(behind: float, squares: float, count: float, standard_errors: float) -> bool:
    """Whether paired differences, given by their sum and their squares' sum, show a clear loser."""
    if behind <= 0 or standard_errors >= NO_LIMIT:
        return False
    return behind * behind > standard_errors * standard_errors * (squares - behind * behind / count)
