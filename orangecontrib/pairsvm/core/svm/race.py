"""Cross-validate the subsets of a search step against each other, for many searches in one call."""

from typing import NamedTuple

from . import solver
from .criteria import penalty, side_factor
from .jit import NO_LIMIT, Doubles, Doubles2, Flags, Flags2, Indices, Singles, Singles2, compiled
from .kernel_cache import new_cache
from .memory import (
    CACHE_VALUES,
    NEXT_FREE,
    Arena,
    Pointer,
    doubles,
    indices,
    open_arena,
    pointer,
    shifted,
    singles,
)
from .merging import PairRows, fill_bounds, gather_points, pair_rows

TIE = 5e-9  # losses this close are equal, so that the order of a sum never breaks a tie
ONLY_WHEN_BEATEN = NO_LIMIT  # as `give_up`


class Rules(NamedTuple):
    kind: int
    cost: float
    criterion: int
    undecided: bool  # whether no feature gives decision values of zero, or the heavier side
    tolerance: float
    max_steps: int
    give_up: float  # at so many standard errors behind the best
    stop: Pointer


class Course(NamedTuple):
    """One pair's rows and folds."""

    pair: PairRows
    say: Pointer  # each row's weight in the loss
    trains: Pointer
    tests: Pointer
    folds: int
    stride: int  # from one fold to the next


@compiled(entry=True)
def run_races(
    table: Singles2,
    starts: Indices,
    rows: Indices,
    signs: Singles,
    weights: Doubles,
    trains: Flags2,
    tests: Flags2,
    say: Doubles,
    feature_axes: Indices,
    feature_starts: Indices,
    spreads: Doubles2,
    kind: int,
    gamma: float,
    cost: float,
    criterion: int,
    undecided: bool,
    tolerance: float,
    max_steps: int,
    give_up: float,
    stop: Flags,
    pairs: Indices,
    race_starts: Indices,
    members: Indices,
    subset_starts: Indices,
    order: Indices,
    buffer: Indices,
    winners: Indices,
    losses: Doubles,
    row_losses: Doubles,
    converged: Flags,
) -> None:
    """Race k is on pairs[k], among the subsets from race_starts[k] on, which are tried in `order`.

    Of equals the earlier subset wins. If there are `spreads`, gamma is divided by the subset's.
    `row_losses` gets those of each race's winner, end to end.
    """
    arena, (all_axes, all_rows), (folds, stride) = (
        open_arena(pointer(buffer)),
        table.shape,
        tests.shape,
    )
    rules = Rules(kind, cost, criterion, undecided, tolerance, max_steps, give_up, pointer(stop))
    axes, best, loss_of = indices(arena, all_axes), pointer(row_losses), pointer(losses)
    everyone = PairRows(
        pointer(table), all_rows, pointer(rows), pointer(signs), pointer(weights), 0
    )
    taken_before = arena[NEXT_FREE]
    for race in range(len(pairs)):
        index, winner = pointer(pairs)[race], -1
        start = pointer(starts)[index]
        pair = pair_rows(everyone, start, pointer(starts)[index + 1])
        marks = shifted(pointer(trains), start), shifted(pointer(tests), start)
        course = Course(pair, shifted(pointer(say), start), marks[0], marks[1], folds, stride)
        for turn in range(pointer(race_starts)[race], pointer(race_starts)[race + 1]):
            subset, arena[NEXT_FREE] = pointer(order)[turn], taken_before
            to_beat = (
                NO_LIMIT if winner < 0 else loss_of[winner] + (TIE if subset < winner else -TIE)
            )
            if pointer(stop)[0] or to_beat < 0:
                continue
            width, spread = 0, 1e-9
            for at in range(pointer(subset_starts)[subset], pointer(subset_starts)[subset + 1]):
                ends = shifted(pointer(feature_starts), pointer(members)[at])
                for place in range(ends[0], ends[1]):
                    axes[width] = axis = pointer(feature_axes)[place]
                    spread += pointer(spreads)[index * all_axes + axis] if len(spreads) else 0.0
                    width += 1
            own, own_gamma = doubles(arena, pair.size), gamma / spread if len(spreads) else gamma
            loss_of[subset], solved = _run(
                arena, rules, course, axes, width, own_gamma, to_beat, best, own
            )
            pointer(converged)[index] &= solved
            if loss_of[subset] < to_beat:
                pointer(winners)[race] = winner = subset
                for k in range(pair.size):
                    best[k] = own[k]
        best = shifted(best, pair.size)


@compiled
def _run(
    arena: Arena,
    rules: Rules,
    course: Course,
    axes: Pointer,
    width: int,
    gamma: float,
    to_beat: float,
    best: Pointer,
    own: Pointer,
) -> tuple[float, bool]:
    """A subset's loss, or a guess at it once it cannot win, and whether all solves converged.

    `own` gets its rows' losses, and `best` holds those of the subset to beat.
    """
    pair, unstretched = course.pair, singles(arena, width)
    for place in range(width):
        unstretched[place] = 1
    totals, penalties, factors = doubles(arena, 2), doubles(arena, 2), doubles(arena, 2)
    totals[0] = totals[1] = penalties[0] = penalties[1] = factors[0] = factors[1] = 0.0
    tests = 0.0
    for k in range(pair.size):
        own[k] = 0
        for fold in range(course.folds):
            totals[int(pair.signs[k] < 0)] += course.say[k] * course.tests[fold * course.stride + k]
            tests += course.tests[fold * course.stride + k]
    points, point_signs, point_of = gather_points(arena, pair, axes, unstretched, width)
    # One kernel serves all folds, and each starts from the solution of the one before.
    cache = new_cache(arena, rules.kind, gamma, points, arena[CACHE_VALUES] * 7 // 8, rules.stop)
    dual, bounds = solver.new_dual(arena, point_signs, points.size), doubles(arena, points.size)
    converged, loss, behind, squares, compared = True, 0.0, 0.0, 0.0, 0.0
    for fold in range(course.folds):
        tested, count = shifted(course.tests, fold * course.stride), 0
        for k in range(pair.size):
            count += tested[k]
        if not count:
            continue
        training = shifted(course.trains, fold * course.stride)
        fill_bounds(bounds, points.size, rules.cost, pair, training, point_of)
        solver.set_bounds(cache, dual, bounds)
        converged &= solver.optimise(arena, cache, dual, rules.tolerance, rules.max_steps)
        offset = 0.0 if rules.undecided and not width else solver.bias(dual)
        for k in range(pair.size):
            if tested[k]:
                decision = pair.signs[k] - dual.gradient[point_of[k]] + offset
                added = course.say[k] * penalty(rules.criterion, pair.signs[k], decision)
                own[k] += added
                penalties[int(pair.signs[k] < 0)] += added
        for side in range(2):
            factors[side] = side_factor(rules.criterion, side, penalties, totals)
        loss = penalties[0] * factors[0] + penalties[1] * factors[1]
        if to_beat == NO_LIMIT:
            continue
        for k in range(pair.size):
            gap = tested[k] * (own[k] * factors[int(pair.signs[k] < 0)] - best[k])
            behind, squares = behind + gap, squares + gap * gap
        compared += count
        if loss > to_beat or _is_hopeless(behind, squares, compared, rules.give_up):
            return max(loss, to_beat + max(behind, 0.0) * tests / compared), converged
    for k in range(pair.size):
        own[k] *= factors[int(pair.signs[k] < 0)]
    return loss, converged


@compiled
def _is_hopeless(behind: float, squares: float, count: float, standard_errors: float) -> bool:
    """Whether paired differences, given by their sum and their squares' sum, show a clear loser."""
    if behind <= 0 or standard_errors == ONLY_WHEN_BEATEN:
        return False
    return behind * behind > standard_errors * standard_errors * (squares - behind * behind / count)
