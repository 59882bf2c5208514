"""`Lanes`: 32 float32 numbers that compiled code works on at once.

Most solves have a few dozen rows, and loops that the compiler vectorises by itself spend those in
their set-up and their scalar tail. LLVM maps lanes to whatever vectors the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from .jit import instructions

Lanes: TypeAlias = Any  # takes + - * /, and the functions below
LANES = 32
_FLOATS, _BITS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="PairSVMLanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


_lanes, _single, _pointer = _LanesType(), types.float32, types.CPointer(types.float32)


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn a function that emits LLVM instructions into one that compiled code can call."""

    def declare(emit: Callable[..., Any]) -> Any:
        typed = signature, lambda _context, builder, _types, values: emit(builder, *values)
        # Numba counts the arguments, and converts them to the signature's types.
        typers = (lambda _, a: typed), (lambda _, a, b: typed), (lambda _, a, b, c: typed)
        return instructions(typers[len(signature.args) - 1])

    return declare


def _define(operations: tuple[Any, ...], instruction: str) -> None:
    for each in operations:
        type_callable(each)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
        lower_builtin(each, _LanesType, _LanesType)(
            lambda _context, builder, _types, values: getattr(builder, instruction)(*values)
        )


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")


def _repeated(builder: Any, value: Any) -> Any:
    kind = ir.VectorType(value.type, LANES)
    first = builder.insert_element(kind(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _BITS(None))


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind, name = ir.FunctionType(result, [value.type for value in values]), f"{name}.v{LANES}f32"
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, values, fastmath=("nnan", "nsz", "reassoc"))


@_operation(_lanes(_single))
def fill(builder: Any, value: Any) -> Any:
    return _repeated(builder, value)


@_operation(_lanes(_pointer, types.int64))
def load(builder: Any, pointer: Any, start: Any) -> Any:
    index = builder.bitcast(builder.gep(pointer, [start]), _FLOATS.as_pointer())
    return builder.load(index, align=4)


@_operation(types.void(_pointer, types.int64, _lanes))
def store(builder: Any, pointer: Any, start: Any, values: Any) -> None:
    builder.store(values, builder.bitcast(builder.gep(pointer, [start]), _FLOATS.as_pointer()), 4)


@_operation(_lanes(_lanes, _lanes))
def larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_operation(_lanes(_lanes))
def absolute(builder: Any, values: Any) -> Any:
    return _call(builder, "llvm.fabs", _FLOATS, values)


@_operation(_lanes(_lanes))
def floor(builder: Any, values: Any) -> Any:
    return _call(builder, "llvm.floor", _FLOATS, values)


@_operation(_lanes(_lanes))
def sign(builder: Any, values: Any) -> Any:
    above, below = (builder.fcmp_ordered(way, values, _FLOATS(None)) for way in "><")
    return builder.select(above, _FLOATS(1.0), builder.select(below, _FLOATS(-1.0), _FLOATS(None)))


@_operation(_lanes(_lanes))
def two_to_the(builder: Any, whole: Any) -> Any:
    exponent = builder.add(builder.fptosi(whole, _BITS), _BITS(127))
    return builder.bitcast(builder.shl(exponent, _BITS(23)), _FLOATS)


@_operation(_single(_lanes))
def total(builder: Any, values: Any) -> Any:
    """Summed by halves: left to LLVM, the order and the rounding would depend on the processor."""
    for level in reversed(range(LANES.bit_length() - 1)):
        partners = _BITS([lane ^ (1 << level) for lane in range(LANES)])
        values = builder.fadd(values, builder.shuffle_vector(values, values, partners))
    return builder.extract_element(values, ir.IntType(32)(0))


@_operation(_single(_lanes))
def largest(builder: Any, values: Any) -> Any:
    return _call(builder, "llvm.vector.reduce.fmax", ir.FloatType(), values)


@_operation(_lanes(_lanes, types.int32, types.int32))
def tagged(builder: Any, values: Any, start: Any, mask: Any) -> Any:
    """Each value with its index in the bits of `mask`, which makes argmax a plain maximum."""
    kept = builder.and_(builder.bitcast(values, _BITS), _repeated(builder, builder.not_(mask)))
    indices = builder.add(_repeated(builder, start), _BITS(list(range(LANES))))
    return builder.bitcast(builder.or_(kept, indices), _FLOATS)


@_operation(types.int64(_single, types.int32))
def tag_of(builder: Any, value: Any, mask: Any) -> Any:
    return builder.zext(builder.and_(builder.bitcast(value, ir.IntType(32)), mask), ir.IntType(64))
