"""How steeply a solved SVM's decision function depends on each dimension."""

from .jit import compiled
from .kernel_cache import KernelCache, row_of
from .kernels import LINEAR, gradient_term
from .lanes import LANES, fill, load, total
from .memory import NEXT_FREE, Arena, Pointer, indices, shifted, singles
from .points import some_points
from .solver import Dual

MOST_PLACES = 4 * LANES  # support vectors at which the gradient is measured


@compiled
def add_squared_gradients(
    arena: Arena, cache: KernelCache, dual: Dual, dims: Pointer, totals: Pointer
) -> None:
    """Summed over the support vectors, or over an even sample of them."""
    taken_before, points = arena[NEXT_FREE], cache.points
    support, offsets, count = indices(arena, dual.size), indices(arena, dual.size), 0
    for k in range(dual.size):
        support[count], offsets[count] = k, (k & -LANES) * points.width + (k & (LANES - 1))
        count += dual.coefficients[k] != 0
    places, pulls = indices(arena, LANES), singles(arena, count * LANES)
    wanted, before_points = min(count, MOST_PLACES), arena[NEXT_FREE]
    for start in range(0, wanted, LANES):
        lanes, arena[NEXT_FREE] = min(wanted - start, LANES), before_points
        for lane in range(lanes):
            places[lane] = support[(start + lane) * count // wanted]
        at = some_points(arena, points, places, lanes).values
        for k in range(count):
            row, coefficient = row_of(cache, support[k], support[k]), dual.coefficients[support[k]]
            for lane in range(LANES):
                # The exponential's own derivative is the kernel; a dot product has none.
                factor = (
                    0.0 if lane >= lanes else 1.0 if cache.kind == LINEAR else row[places[lane]]
                )
                pulls[k * LANES + lane] = coefficient * factor
        for dim in range(0 if cache.stop[0] else points.width):
            here, vectors = load(at, dim * LANES), shifted(points.values, dim * LANES)
            gradient = fill(0.0)
            for k in range(count):
                gradient += load(pulls, k * LANES) * gradient_term(
                    cache.kind, here, fill(vectors[offsets[k]])
                )
            totals[dims[dim]] += total(gradient * gradient)
    arena[NEXT_FREE] = taken_before
