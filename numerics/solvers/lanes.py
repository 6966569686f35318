"""SIMD for numba: a value that holds WIDTH doubles and is used like one.

Kernels written with it read as scalar code and work on WIDTH problems at once, with no reliance
on the auto-vectoriser. LLVM maps the vectors to whatever the processor has. Arithmetic is IEEE
double precision in the order written, except that a product and a sum may fuse into one rounding.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from powerproof.numerics.instances import Floats

WIDTH = 4

Lanes: TypeAlias = Any
"""WIDTH doubles, with + - * /, comparisons and `value[lane]`. Scalars broadcast."""
Mask: TypeAlias = Any
"""WIDTH booleans, with & and | and `mask[lane]`."""
Column: TypeAlias = Any
"""Lanes in memory, without bounds checks: `column[row]`, or one double `column[row, lane]`."""

_DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSE = ("contract",)


def workspace(columns: int, rows: int) -> Floats:
    """Zeroed memory for `column_views`, aligned so that no value straddles two cache lines."""
    size = columns * rows * WIDTH
    memory = np.zeros(size + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + size].reshape(columns, rows, WIDTH)


class _Opaque(types.Type):
    """A numba type that is held as one LLVM value."""


_lanes, _mask, _column = _Opaque("Lanes"), _Opaque("Mask"), _Opaque("Column")
_HELD_AS = {
    _lanes: _DOUBLES,
    _mask: ir.VectorType(ir.IntType(1), WIDTH),
    _column: _DOUBLES.as_pointer(),
}
register_model(_Opaque)(lambda manager, kind: models.PrimitiveModel(manager, kind, _HELD_AS[kind]))


def _splat(builder: Any, value: Any) -> Any:
    if not isinstance(value.type, ir.DoubleType):
        return value
    first = builder.insert_element(_DOUBLES(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))


def _define(function: Any, signatures: list[Any], emit: Callable[..., Any]) -> None:
    """Teach numba `function`, for which `emit(builder, *arguments)` writes the instructions."""

    def match(*given: Any) -> Any:
        plain = tuple(map(types.unliteral, given))
        return next((each for each in signatures if each.args == plain), None)

    # numba reads the typer's parameters, so each number of arguments needs its own.
    typer: Any = {
        1: lambda a: match(a),
        2: lambda a, b: match(a, b),
        3: lambda a, b, c: match(a, b, c),
    }[len(signatures[0].args)]
    type_callable(function)(lambda context: typer)
    for signature in signatures:
        lower_builtin(function, *signature.args)(
            lambda context, builder, signature, arguments: emit(builder, *arguments)
        )


def _define_binary(function: Any, result: Any, emit: Callable[..., Any]) -> None:
    operands = [(_lanes, _lanes), (_lanes, types.float64), (types.float64, _lanes)]
    _define(
        function,
        [result(*pair) for pair in operands],
        lambda builder, x, y: emit(builder, _splat(builder, x), _splat(builder, y)),
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _define_binary(
            getattr(operator, _prefix + _name),
            _lanes,
            lambda builder, x, y, name=_instruction: getattr(builder, name)(x, y, flags=_FUSE),
        )
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define_binary(
        getattr(operator, _name),
        _mask,
        lambda builder, x, y, symbol=_symbol: builder.fcmp_ordered(symbol, x, y),
    )
_define(operator.and_, [_mask(_mask, _mask)], ir.IRBuilder.and_)
_define(operator.or_, [_mask(_mask, _mask)], ir.IRBuilder.or_)


def _compiled_only(*arguments: Any) -> Any:
    raise TypeError("lanes exist only inside compiled kernels")


def lanes(value: float) -> Lanes:
    """`value` in every lane."""
    return _compiled_only()


def where(mask: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
    return _compiled_only()


def minimum(x: Lanes, y: Lanes) -> Lanes:
    """x if x < y, else y: a NaN in x is ignored."""
    return _compiled_only()


def maximum(x: Lanes, y: Lanes) -> Lanes:
    """x if x > y, else y: a NaN in x is ignored."""
    return _compiled_only()


def sqrt(x: Lanes) -> Lanes:
    return _compiled_only()


def any_lane(mask: Mask) -> Any:
    return _compiled_only()


def log1p_ratio(signal: Lanes, interference: Lanes) -> Lanes:
    """log(1 + S / I) for S >= 0 and 1 <= I <= S + I < 1e300, to a relative error below 3e-14.

    The bits of S + I and I give an integer e with |log2(1 + S / I) - e| < 0.587. What is left is
    2 atanh z, where z = (S + I - 2^e I) / (S + I + 2^e I) and |z| < 0.201. Nine terms of that
    series leave out less than z^18 / (19 (1 - z^2)) < 1.6e-14 of it, and it is at most 1.42
    times the result.
    """
    return _compiled_only()


def _emit_log1p_ratio(builder: Any, signal: Any, interference: Any) -> Any:
    def multiply_add(x: Any, y: Any, z: Any) -> Any:
        return builder.fadd(builder.fmul(x, y, flags=_FUSE), z, flags=_FUSE)

    total = builder.fadd(signal, interference)
    bits = builder.bitcast(interference, _BITS)
    octaves = builder.add(builder.sub(builder.bitcast(total, _BITS), bits), _BITS(1 << 51))
    octaves = builder.and_(octaves, _BITS(0x7FF << 52))
    scaled = builder.bitcast(builder.add(bits, octaves), _DOUBLES)
    # An integer in the low bits of 2^52 converts to a double by one subtraction.
    exponent = builder.or_(builder.lshr(octaves, _BITS(52)), _BITS(0x433 << 52))
    exponent = builder.fsub(builder.bitcast(exponent, _DOUBLES), _DOUBLES(2.0**52))
    excess = builder.fadd(builder.fsub(interference, scaled), signal)
    z = builder.fdiv(excess, builder.fadd(total, scaled))
    # Pairing the terms (Estrin's scheme) shortens the chain of dependent operations.
    terms, power = [_DOUBLES(2 / n) for n in range(1, 19, 2)], z
    while len(terms) > 1:
        power = builder.fmul(power, power)
        pairs = [terms[i : i + 2] for i in range(0, len(terms), 2)]
        terms = [multiply_add(power, *pair[::-1]) if pair[1:] else pair[0] for pair in pairs]
    return multiply_add(z, terms[0], builder.fmul(exponent, _DOUBLES(math.log(2))))


def _emit_sqrt(builder: Any, x: Any) -> Any:
    kind = ir.FunctionType(_DOUBLES, [_DOUBLES])
    root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f64")
    return builder.call(root, [x])


def _emit_any(builder: Any, mask: Any) -> Any:
    packed = builder.bitcast(mask, ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", packed, packed.type(0))


_operand = (_lanes, types.float64)
_define(lanes, [_lanes(types.float64)], _splat)
_define(
    where,
    [_lanes(_mask, x, y) for x in _operand for y in _operand],
    lambda builder, mask, x, y: builder.select(mask, _splat(builder, x), _splat(builder, y)),
)
_define_binary(minimum, _lanes, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_define_binary(maximum, _lanes, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_define_binary(log1p_ratio, _lanes, _emit_log1p_ratio)
_define(sqrt, [_lanes(_lanes)], _emit_sqrt)
_define(any_lane, [types.boolean(_mask)], _emit_any)


def _address(builder: Any, column: Any, index: Any) -> Any:
    if isinstance(index.type, ir.IntType):
        return builder.gep(column, [index], inbounds=True)
    row, lane = cgutils.unpack_tuple(builder, index)
    start = builder.bitcast(_address(builder, column, row), ir.DoubleType().as_pointer())
    return builder.gep(start, [lane], inbounds=True)


def _emit_getitem(builder: Any, source: Any, index: Any) -> Any:
    if isinstance(source.type, ir.VectorType):
        return builder.extract_element(source, index)
    return builder.load(_address(builder, source, index), align=8)


def _emit_setitem(builder: Any, column: Any, index: Any, value: Any) -> None:
    builder.store(value, _address(builder, column, index), align=8)


_places = [
    (types.intp, _lanes),
    (types.uintp, _lanes),
    (types.UniTuple(types.intp, 2), types.float64),
]
_define(
    operator.getitem,
    [
        types.float64(_lanes, types.intp),
        types.boolean(_mask, types.intp),
        *(value(_column, index) for index, value in _places),
    ],
    _emit_getitem,
)
_define(operator.setitem, [types.none(_column, *place) for place in _places], _emit_setitem)


def _type_column_views(typing: Any, memory: Any, count: Any) -> Any:
    result = types.UniTuple(_column, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(memory)(context, builder, arguments[0])
        rows = builder.extract_value(array.shape, 1)
        start = builder.bitcast(array.data, _HELD_AS[_column])
        offsets = [builder.mul(rows, rows.type(i)) for i in range(result.count)]
        return context.make_tuple(builder, result, [builder.gep(start, [at]) for at in offsets])

    return result(memory, count), emit


column_views: Any = intrinsic(prefer_literal=True)(_type_column_views)
"""`column_views(memory, count)`: the columns of a `workspace` that the caller keeps alive."""
