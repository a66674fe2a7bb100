"""A few numbers side by side, which a kernel holds in the processor's vector registers.

Numba turns a loop into vector instructions only if each turn stores its result. With lanes, a sum can stay in
registers from one turn to the next. The kernel fixes their width, and no multiplication is fused with an addition,
so its result is the same on every processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable

from steinermark.core.arrays import Floats

_INDEX = ir.IntType(32)
_CACHE_LINE = 64


class Lanes(types.Type):
    """They take `+`, `+=`, `-`, `*`, `min` and `max` with other lanes of the same kind."""

    def __init__(self, number: Any, width: int) -> None:
        self.number = number
        self.width = width
        super().__init__(name=f"Lanes({number} x {width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.number).get_value_type(), lanes.width))


def _address(context: Any, builder: Any, array_type: Any, array: Any, place: Any, lanes: Lanes) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [place]), context.get_value_type(lanes).as_pointer())


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INDEX, len(places)), places))


def _is_contiguous(array: Any) -> bool:
    return isinstance(array, types.Array) and array.layout == "C"


def _load(typing: Any, array: Any, place: Any, width: Any) -> Any:
    """`load(array, place, width)` reads `array.flat[place : place + width]`, and checks no bound."""
    if not _is_contiguous(array) or not isinstance(width, types.IntegerLiteral):
        return None
    lanes = Lanes(array.dtype, width.literal_value)

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, array, given[0], given[1], lanes), align=1)

    return lanes(array, types.intp, width), build


def _store(typing: Any, array: Any, place: Any, lanes: Any) -> Any:
    """`store(array, place, lanes)` writes where `load` reads."""
    if not _is_contiguous(array) or array.dtype != lanes.number:
        return None

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[2], _address(context, builder, array, given[0], given[1], lanes), align=1)

    return types.void(array, types.intp, lanes), build


def _repeat(typing: Any, number: Any, width: Any) -> Any:
    """`repeat(number, width)` has the number in every lane."""
    if not isinstance(number, types.Float) or not isinstance(width, types.IntegerLiteral):
        return None
    lanes = Lanes(number, width.literal_value)

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first = builder.insert_element(context.get_value_type(lanes)(None), given[0], _INDEX(0))
        return _pick(builder, first, [0] * lanes.width)

    return lanes(number, width), build


@register_jitable
def aligned_zeros(n_rows: int, width: int, like: Floats) -> Floats:
    """Return rows that start on a line of the cache, so that loading one touches as few lines as it can."""
    room = np.zeros(n_rows * width + _CACHE_LINE, dtype=like.dtype)
    first = (_CACHE_LINE - np.int64(room.ctypes.data % _CACHE_LINE)) // room.itemsize
    return room[first : first + n_rows * width].reshape(n_rows, width)


Combine = Callable[[Any, Any, Any], Any]
_COMBINE: dict[Any, Combine] = {
    operator.add: lambda builder, a, b: builder.fadd(a, b),
    operator.sub: lambda builder, a, b: builder.fsub(a, b),
    operator.mul: lambda builder, a, b: builder.fmul(a, b),
    min: lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b),
    max: lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b),
}


def _define(operation: Any, combine: Combine) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b else None)
    lower_builtin(operation, Lanes, Lanes)(lambda _, builder, __, given: combine(builder, *given))


def _across(combine: Combine) -> Any:
    """Make one number of lanes whose width is a power of 2, by combining their halves again and again."""

    def reduce(typing: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            [vector] = given
            while vector.type.count > 1:
                places = list(range(vector.type.count))
                half = len(places) // 2
                vector = combine(builder, _pick(builder, vector, places[:half]), _pick(builder, vector, places[half:]))
            return builder.extract_element(vector, _INDEX(0))

        return lanes.number(lanes), build

    return intrinsic(reduce)


for _operation, _combine in _COMBINE.items():
    _define(_operation, _combine)
_define(operator.iadd, _COMBINE[operator.add])

load: Any = intrinsic(prefer_literal=True)(_load)
store: Any = intrinsic(_store)
repeat: Any = intrinsic(prefer_literal=True)(_repeat)
sum_of: Any = _across(_COMBINE[operator.add])
lowest_of: Any = _across(_COMBINE[min])
highest_of: Any = _across(_COMBINE[max])
