"""Sixteen floats that kernels handle as one value, held in the processor's vector registers.

LLVM maps them to whatever the machine has. Numba's own vectoriser keeps a loop's sums in memory and
calls `exp` one number at a time, which makes the scorer several times slower.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
_MANTISSA_BITS = 23
_BIAS = 127


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)  # type: ignore[no-untyped-call]


_LANES = _Lanes()


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(ir.Constant(_FLOATS, None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTS, 0))


def _operation(emit: Callable[..., Any]) -> Any:
    """An intrinsic of two arguments, either of which may be a plain number."""

    def typer(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            pairs = zip(signature.args, values, strict=True)
            return emit(builder, *(_widen(context, builder, kind, value) for kind, value in pairs))

        return _LANES(a, b), generate

    return intrinsic(typer)


def _define(symbol: Any, instruction: str) -> None:
    apply = _operation(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

maximum = _operation(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
"""The larger of each pair. Of two plain numbers, it fills all lanes."""


def _ldexp(builder: Any, x: Any, n: Any) -> Any:
    shifted = builder.shl(builder.fptosi(n, _INTS), ir.Constant(_INTS, _MANTISSA_BITS))
    return builder.bitcast(builder.add(builder.bitcast(x, _INTS), shifted), _FLOATS)


def _exponent(builder: Any, x: Any, offset: Any) -> Any:
    biased = builder.lshr(builder.bitcast(x, _INTS), ir.Constant(_INTS, _MANTISSA_BITS))
    return builder.fadd(builder.sitofp(builder.sub(biased, ir.Constant(_INTS, _BIAS)), _FLOATS), offset)


ldexp = _operation(_ldexp)
"""x · 2ⁿ, for whole n that keeps the result a normal number."""
exponent = _operation(_exponent)
"""⌊log₂ x⌋ + offset, for positive x."""
truncate = _operation(
    lambda builder, x, y: builder.sitofp(builder.fptosi(builder.fadd(x, y), _INTS), _FLOATS)
)
"""x + y, rounded towards zero."""


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    row = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(matrix.data, _FLOATS.as_pointer()), [row])


def _load(_: Any, matrix: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values), align=4)

    return _LANES(matrix, row), generate


def _store(_: Any, matrix: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.void(matrix, row, value), generate


load: Any = intrinsic(_load)
"""load(matrix, row), from a contiguous float32 matrix of WIDTH columns."""
store: Any = intrinsic(_store)
"""store(matrix, row, lanes)."""
