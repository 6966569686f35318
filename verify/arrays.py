"""Declaring arrays, and NumPy's spellings for those whose length is a size."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.domains import ArrayOf
from powerproof.verify.kernel.indices import Whole, whole
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    AnySize,
    Term,
    any_of,
    exact,
    maximum,
    minimum,
    sqrt,
    variable,
)
from powerproof.verify.matrices.scalars import Complex
from powerproof.verify.sizes import every, product, total

Shape = tuple[Term | int, ...]

_BY_INDEX = "write it by index, as in total(lambda k: p[k], K) or every(lambda k: p[k] > 0, K)"
_BOUND = "declare a bound m, and state every(lambda k: p[k] <= m, K)"


def array(shape: int | str | Term | Sequence[int | str | Term], ends: Any) -> ArrayOf:
    """Declare a numpy array of variables that share one range: `over={"p": array(3, (0, 1))}`.

    An axis may be the name of a `size`, as in `array("K", (0, 1))` or `array(("K", 2), (0, 1))`.
    `array((2, 2), "complex")` has complex entries.
    """
    axes = shape if isinstance(shape, tuple | list) else [shape]
    names = [axis.value if isinstance(axis, Term) and axis.op == "var" else axis for axis in axes]
    if not all(isinstance(axis, Integral | str) for axis in names):
        raise StatementError('each axis is a whole number or the name of a size, such as "K"')
    return ArrayOf(tuple(names), ends, _declared)


def _declared(shape: tuple[int | str, ...], *names: str) -> "SizedArray":
    """A complex array has two names, one for each part."""

    def entry(*index: Any) -> Any:
        parts = [Term("entry", variable(name), *map(exact, index)) for name in names]
        return Complex(*parts) if len(parts) > 1 else parts[0]

    return SizedArray(tuple(variable(n) if isinstance(n, str) else n for n in shape), entry)


class SizedArray(AnySize, NDArrayOperatorsMixin):
    """An array with a size among its axes. It holds no entries, but builds each when asked."""

    def __init__(self, shape: Shape, entry: Callable[..., Any]) -> None:
        self.shape, self.ndim, self.entry = shape, len(shape), entry

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        keys += [slice(None)] * (self.ndim - sum(each is not None for each in keys))
        used = [each for each in keys if each is not None]
        if len(used) > self.ndim:
            raise StatementError(f"too many indices for an array with {self.ndim} axes")
        picks = iter([_picked(each, axis) for each, axis in zip(used, self.shape, strict=True)])
        places = [(None, 1) if each is None else next(picks) for each in keys]

        def entry(*index: Any) -> Any:
            given = iter(index)
            moved = [(start, 0 if length is None else next(given)) for start, length in places]
            return self.entry(*(step + start for start, step in moved if start is not None))

        return _built(tuple(length for _, length in places if length is not None), entry)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise StatementError(f"an array of any size cannot change or be reduced: {_BY_INDEX}")
        operands = [_operand(each) for each in inputs]
        if ufunc is np.matmul:
            return _matrix_product(*operands)
        shape = _broadcast([each.shape for each in operands])
        if extreme := {np.maximum: maximum, np.minimum: minimum}.get(ufunc):
            return _built(shape, lambda *at: extreme(*(_aligned(each, at) for each in operands)))
        # Without this, NumPy asks a comparison of terms for its truth value.
        as_objects = {"dtype": object} if "OO->O" in ufunc.types and ufunc.nin == 2 else {}

        def entry(*index: Any) -> Any:
            return ufunc(*(_boxed(_aligned(each, index)) for each in operands), **as_objects)

        return _built(shape, entry)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function not in _FUNCTIONS:
            raise StatementError(f"np.{function.__name__} needs a fixed size: {_BY_INDEX}")
        return _FUNCTIONS[function](*args, **options)

    def sum(self, axis: int | None = None) -> Any:
        return self._reduced(total, axis)

    def prod(self, axis: int | None = None) -> Any:
        return self._reduced(product, axis)

    def mean(self, axis: int | None = None) -> Any:
        return self.sum(axis) / (self.size if axis is None else self.shape[axis])

    def all(self, axis: int | None = None) -> Any:
        return self._reduced(every, axis)

    def any(self, axis: int | None = None) -> Any:
        def some(function: Callable[[Any], Any], count: Any) -> Any:
            if isinstance(count, Term):
                return ~every(lambda index: ~function(index), count)
            return any_of(map(function, range(count)))

        return self._reduced(some, axis)

    def dot(self, other: Any) -> Any:
        return self @ other

    def diagonal(self) -> Any:
        if self.ndim != 2:
            raise StatementError("only a matrix has a diagonal")
        return _built(_broadcast([self.shape[:1], self.shape[1:]]), lambda k: self.entry(k, k))

    def trace(self) -> Any:
        return self.diagonal().sum()

    def transpose(self) -> "SizedArray":
        return SizedArray(self.shape[::-1], lambda *index: self.entry(*index[::-1]))

    def conjugate(self) -> Any:
        return np.conjugate(self)

    T, conj = property(transpose), conjugate

    @property
    def real(self) -> "SizedArray":
        return SizedArray(self.shape, lambda *index: self.entry(*index).real)

    @property
    def imag(self) -> "SizedArray":
        return SizedArray(self.shape, lambda *index: self.entry(*index).imag)

    @property
    def size(self) -> Any:
        return np.prod(np.array(self.shape, dtype=object))

    def _reduced(self, combine: Callable[..., Any], axis: int | None) -> Any:
        def from_here(*index: Any) -> Any:
            if len(index) == self.ndim:
                return self.entry(*index)
            return combine(lambda k: from_here(*index, k), self.shape[len(index)])

        if axis is None:
            return from_here()
        at = range(self.ndim)[axis]

        def entry(*index: Any) -> Any:
            return combine(lambda k: self.entry(*index[:at], k, *index[at:]), self.shape[at])

        return _built(self.shape[:at] + self.shape[at + 1 :], entry)

    def max(self, *_: Any, **__: Any) -> NoReturn:
        raise StatementError(f"an array of any size has no largest or least entry yet: {_BOUND}")

    min = max

    def __iter__(self) -> NoReturn:
        raise StatementError(
            "Python cannot loop over an array of any size, as sum, max and for do: use p.sum(), "
            f"or {_BY_INDEX}; for its largest entry, {_BOUND}"
        )

    def __len__(self) -> NoReturn:
        raise StatementError("len needs a fixed size: use the size itself, or p.shape[0]")

    def __bool__(self) -> NoReturn:
        raise StatementError("an array has no truth value: use (p > 0).all(), with & and |")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise StatementError(f"an array of any size cannot become a NumPy array: {_BY_INDEX}")

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise StatementError(f"an array of any size cannot be changed: {_BY_INDEX}")

    def __repr__(self) -> str:
        return f"<array of shape {self.shape}>"


def _built(shape: Shape, entry: Callable[..., Any]) -> Any:
    """With no size among its axes, it is an ordinary array or one entry."""
    if any(isinstance(axis, Term) for axis in shape):
        return SizedArray(shape, entry)
    entries = np.empty(shape, dtype=object)
    for index in np.ndindex(entries.shape):
        entries[index] = entry(*index)
    return Compound.array(entries) if shape else entries[()]


def _picked(key: Any, axis: Term | int) -> tuple[Any, Any]:
    """Where an index or a slice starts on the axis, and the length of a slice."""

    def place(index: Any) -> Any:
        if not isinstance(index, Term | Integral):
            raise StatementError(f"{index!r:.30} cannot index an array of any size: {_BY_INDEX}")
        return _moved(axis, index) if isinstance(index, Integral) and index < 0 else index

    if not isinstance(key, slice):
        return place(key), None
    if isinstance(axis, int):
        chosen = range(axis)[key]
        start, stop, step = chosen.start, chosen.start + len(chosen), chosen.step
    else:
        start, stop = (place(e) for e in (key.start or 0, axis if key.stop is None else key.stop))
        step = key.step or 1
    if step != 1 or isinstance(start, Term):
        raise StatementError(f"a slice must start at a fixed place, with no step: {_BY_INDEX}")
    return start, _moved(stop, -start) if isinstance(stop, Term) else max(stop - start, 0)


def _moved(index: Any, step: Any) -> Any:
    """In one spelling, so that the lengths of two slices can be seen to match."""
    form = whole(index) if isinstance(index, Term) else None
    return Whole(form.name, form.offset + step).term if form else index + step


def _operand(value: Any) -> Any:
    if isinstance(value, SizedArray):
        return value
    return (
        np.array(value, object) if isinstance(value, list | tuple | np.ndarray) else _boxed(value)
    )


def _boxed(value: Any) -> Any:
    """As it is: NumPy would turn a float into another, whose exact value is not known."""
    box = np.empty((), dtype=object)
    box[()] = value
    return box


def _broadcast(shapes: Sequence[Shape]) -> Shape:
    axes = []
    for at in range(-max(map(len, shapes)), 0):
        lengths = [shape[at] for shape in shapes if len(shape) >= -at]
        longer = {repr(axis): axis for axis in lengths if isinstance(axis, Term) or axis != 1}
        if len(longer) > 1:
            raise StatementError(f"axes of lengths {' and '.join(longer)} do not match")
        axes.append(next(iter(longer.values()), 1))
    return tuple(axes)


def _aligned(operand: Any, index: tuple[Any, ...]) -> Any:
    pairs = zip(operand.shape, index[len(index) - operand.ndim :], strict=True)
    return operand[tuple(0 if isinstance(n, int) and n == 1 else at for n, at in pairs)]


def _matrix_product(left: Any, right: Any) -> Any:
    if not {left.ndim, right.ndim} <= {1, 2}:
        raise StatementError(f"@ takes vectors and matrices: {_BY_INDEX}")
    if repr(inner := left.shape[-1]) != repr(right.shape[0]):
        raise StatementError(f"axes of lengths {inner} and {right.shape[0]} do not match")

    def entry(*index: Any) -> Any:
        row, column = index[: left.ndim - 1], index[left.ndim - 1 :]
        return total(lambda j: left[(*row, j)] * right[(j, *column)], inner)

    return _built(left.shape[:-1] + right.shape[1:], entry)


def _norm(values: SizedArray, ord: int | None = None) -> Any:
    if ord is None or (values.ndim, ord) == (1, 2):
        return sqrt((abs(values) ** 2).sum())
    if (values.ndim, ord) == (1, 1):
        return abs(values).sum()
    raise StatementError(f"only the 1-norm and the 2-norm work at any size: {_BY_INDEX}")


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(np, name): getattr(SizedArray, name) for name in ("sum", "prod", "mean", "trace")},
    **{getattr(np, name): getattr(SizedArray, name) for name in ("all", "any", "max", "min")},
    **dict.fromkeys((np.diag, np.diagonal), SizedArray.diagonal),
    np.transpose: SizedArray.transpose,
    np.dot: np.matmul,
    np.vdot: lambda left, right: np.conjugate(left) @ right,
    np.real: lambda values: values.real,
    np.imag: lambda values: values.imag,
    np.outer: lambda column, row: column[:, None] * row,
    np.linalg.norm: _norm,
}
