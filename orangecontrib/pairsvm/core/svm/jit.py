"""The one decorator for compiled code. It owns the compiler's flags and the cache.

Numba rather than C, because the add-on manager installs on machines with no compiler.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, update_wrapper
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, get_args

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from . import code_cache

# Compiled code must never meet a NaN or an infinity. Without "reassoc": with it, freshly
# compiled code and cached code round differently.
FAST_MATH = frozenset({"nnan", "ninf", "nsz", "contract"})
NO_LIMIT = 1e30  # stands in for infinity


def _array(dtype: Any, dimensions: int) -> Any:
    return types.Array(dtype, dimensions, "C")


# What an entry's arguments may be annotated with, besides int, float, bool and records of them.
Singles = Annotated[np.ndarray, _array(types.float32, 1)]
Singles2 = Annotated[np.ndarray, _array(types.float32, 2)]
Singles3 = Annotated[np.ndarray, _array(types.float32, 3)]
Doubles = Annotated[np.ndarray, _array(types.float64, 1)]
Doubles2 = Annotated[np.ndarray, _array(types.float64, 2)]
Indices = Annotated[np.ndarray, _array(types.int64, 1)]
Flags = Annotated[np.ndarray, _array(types.boolean, 1)]
Flags2 = Annotated[np.ndarray, _array(types.boolean, 2)]
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}

_numba: Any = numba  # its annotations lack some of its options
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):  # a child must not inherit the compiler half way
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def compiled(function: Any = None, *, entry: bool = False) -> Any:
    """Compile a function for other compiled code or, as an `entry`, for Python to call."""
    if function is None:
        return partial(compiled, entry=entry)
    compiler = _numba.njit(
        nogil=True,
        fastmath=set(FAST_MATH),
        error_model="numpy",
        no_cfunc_wrapper=True,
        no_cpython_wrapper=not entry,
    )
    return Entry(function, compiler) if entry else compiler(function)


def _numba_type(kind: Any) -> Any:
    if isinstance(kind, type) and issubclass(kind, tuple):
        fields = [_numba_type(each) for each in kind.__annotations__.values()]
        return types.BaseTuple.from_types(fields, kind)
    return _SCALARS.get(kind) or get_args(kind)[1]


def _wrong_types(kinds: dict[str, Any], values: tuple[Any, ...]) -> Iterator[str]:
    """Never converted here: compiled code writes its results into some of the arrays."""
    for (name, kind), value in zip(kinds.items(), values, strict=False):
        if isinstance(value, tuple) and isinstance(value, kind):
            yield from (f"{name}.{each}" for each in _wrong_types(kind.__annotations__, value))
        elif (given := _numba.typeof(value)) != _numba_type(kind):
            yield f"{name} must be {_numba_type(kind)}, not {given}"


def instructions(typer: Any) -> Any:
    """Let compiled code call a function that emits LLVM instructions in its place."""
    return intrinsic(typer)


class Entry:
    """Compiled, or loaded from the cache, when first needed: never on import."""

    all: list["Entry"] = []

    def __init__(self, function: Callable[..., Any], compiler: Any) -> None:
        update_wrapper(self, function)
        self._function, self._compiler = function, compiler
        self.dispatcher: Any = None
        Entry.all.append(self)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return (self.dispatcher or self.prepare())(*arguments)
        except TypeError as error:  # numba lists every type, and names no argument
            wrong = "; ".join(_wrong_types(self._kinds, arguments)) or error
            raise TypeError(f"{self._function.__name__}: {wrong}") from None

    @property
    def _kinds(self) -> dict[str, Any]:
        parameters = signature(self._function).parameters
        return {name: each.annotation for name, each in parameters.items()}

    def prepare(self) -> Any:
        if _numba.config.DISABLE_JIT:
            raise RuntimeError("PairSVM needs its compiler: unset NUMBA_DISABLE_JIT and restart.")
        with _compiling:
            if self.dispatcher is None:
                with code_cache.folder_for(self._function.__name__) as folder:
                    self.dispatcher = self._compile(folder)
        return self.dispatcher

    def _compile(self, folder: Path | None) -> Any:
        argument_types = tuple(map(_numba_type, self._kinds.values()))
        dispatcher = self._compiler(self._function)
        if folder:
            # Numba reads this setting once, here; other packages' code keeps its own cache.
            theirs, _numba.config.CACHE_DIR = _numba.config.CACHE_DIR, str(folder)
            try:
                dispatcher.enable_caching()
            finally:
                _numba.config.CACHE_DIR = theirs
        with suppress(OSError):  # a full disk: the code is compiled, though not stored
            dispatcher.compile(argument_types)
        dispatcher.compile(argument_types)
        dispatcher.disable_compile()
        return dispatcher


def is_ready() -> bool:
    return all(entry.dispatcher for entry in Entry.all)


def prepare_in_background() -> threading.Thread:
    """Start compiling all entries. The thread ends when they are ready."""
    thread = threading.Thread(target=_prepare_all, name="PairSVM compiler", daemon=True)
    thread.start()
    return thread


def _prepare_all() -> None:
    if _numba.config.DISABLE_JIT:  # whoever calls an entry is told
        return
    for entry in Entry.all:
        entry.prepare()
