"""Compiled code's working memory: plain pointers into one buffer that Python owns.

Numba's arrays carry reference counts, which cost a small solve much of its time, and the compiler
half of its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numba import types

from .jit import compiled, instructions
from .lanes import LANES

Pointer: TypeAlias = Any  # indexed like an array, but it does not know its length
Arena: TypeAlias = Any  # a pointer to these three numbers:
NEXT_FREE, END, CACHE_VALUES = range(3)

CACHE_BYTES = 64 * 2**20  # for kernel rows
_idle: list[np.ndarray] = []


def workspace_size(rows: int, dims: int) -> int:
    """In doubles: the cache, the points twice over, and 64 doubles beside each."""
    return CACHE_BYTES // 8 + (rows + 3 * LANES) * (dims + 64)


@contextmanager
def workspace(rows: int, dims: int) -> Iterator[np.ndarray]:
    """A buffer for solving on so many rows. Reused, since fresh pages cost more than a solve."""
    size = workspace_size(rows, dims)
    try:
        buffer = _idle.pop()
    except IndexError:
        buffer = np.empty(0, np.int64)
    if len(buffer) < size:
        buffer = np.empty(size + 2**20, np.int64)
    buffer[CACHE_VALUES] = CACHE_BYTES // 4
    try:
        yield buffer
    finally:
        if buffer.nbytes < 2 * CACHE_BYTES:
            _idle.append(buffer)


def check_shape(array: np.ndarray, *shape: int) -> None:
    """Compiled code checks no index, so whatever calls it checks each array first."""
    if array.shape != shape:
        raise ValueError(f"Expected an array of the shape {shape}, not {array.shape}.")


def check_indices(positions: np.ndarray, count: int) -> None:
    if positions.size and not 0 <= positions.min() <= positions.max() < count:
        raise ValueError(f"Expected indices from 0 to {count - 1}.")


def _flat(dtype: Any) -> Any:
    return types.CPointer(types.uint8 if dtype == types.boolean else dtype)


@instructions
def pointer(_: Any, array: Any) -> Any:
    """To the start of an entry's argument."""

    def emit(context: Any, builder: Any, _types: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return _flat(array.dtype)(array), emit


@instructions
def shifted(_: Any, start: Any, count: Any) -> Any:
    return start(start, types.int64), lambda _c, builder, _t, values: builder.gep(
        values[0], values[1:]
    )


@instructions
def _address(_: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, _types: Any, values: Any) -> Any:
        return builder.ptrtoint(values[0], context.get_value_type(types.int64))

    return types.int64(start), emit


@instructions
def _at(_: Any, address: Any, dtype: Any) -> Any:
    result = types.CPointer(dtype.dtype)

    def emit(context: Any, builder: Any, _types: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(result))

    return result(types.int64, dtype), emit


@compiled
def open_arena(buffer: Pointer, size: int) -> Arena:
    """Memory is taken from it in order, and given back by resetting `arena[NEXT_FREE]`."""
    buffer[NEXT_FREE], buffer[END] = (_address(buffer) + 127) & -64, _address(buffer) + 8 * size
    return buffer


@compiled
def _take(arena: Arena, size: int) -> int:
    address = arena[NEXT_FREE]
    arena[NEXT_FREE] += (size + 63) & -64  # each starts on a cache line
    if arena[NEXT_FREE] > arena[END]:
        raise MemoryError("The solver's workspace is too small.")
    return address


@compiled
def singles(arena: Arena, count: int) -> Pointer:
    """Not cleared, like the two below."""
    return _at(_take(arena, 4 * count), np.float32)


@compiled
def doubles(arena: Arena, count: int) -> Pointer:
    return _at(_take(arena, 8 * count), np.float64)


@compiled
def indices(arena: Arena, count: int) -> Pointer:
    return _at(_take(arena, 8 * count), np.int64)
