"""Declaring arrays, and NumPy's spellings for those whose length is a size."""

import operator
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.domains import ArrayOf
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    AnySize,
    Term,
    any_of,
    exact,
    maximum,
    minimum,
    ordered,
    variable,
)
from powerproof.verify.matrices.entrywise import for_terms
from powerproof.verify.matrices.scalars import Complex, Modulus
from powerproof.verify.sizes import every, product, total
from powerproof.verify.slicing import BY_INDEX, picked, require_inside

Shape = tuple[Term | int, ...]

_BOUND = "declare a bound m, and state every(lambda k: p[k] <= m, K)"
_OWN: dict[Any, Callable[..., Any]] = {
    np.maximum: maximum,
    np.minimum: minimum,
    np.logical_and: operator.and_,
    np.logical_or: operator.or_,
    np.logical_not: operator.invert,
}
"""NumPy's own would ask a comparison for its truth value."""


def array(shape: int | str | Term | Sequence[int | str | Term], ends: Any) -> ArrayOf:
    """Declare a numpy array of variables that share one range: `over={"p": array(3, (0, 1))}`.

    An axis may be the name of a `size`, as in `array("K", (0, 1))` or `array(("K", 2), (0, 1))`.
    `array((2, 2), "complex")` has complex entries.
    """
    axes = shape if isinstance(shape, tuple | list) else [shape]
    names: list[Any] = [n.value if isinstance(n, Term) and n.op == "var" else n for n in axes]
    if not all(isinstance(axis, Integral | str) for axis in names):
        raise StatementError('each axis is a whole number or the name of a size, such as "K"')
    return ArrayOf(tuple(n if isinstance(n, str) else int(n) for n in names), ends, _declared)


def _declared(shape: tuple[int | str, ...], *names: str) -> "SizedArray":
    """A complex array has two names, one for each part."""

    def entry(*index: Any) -> Any:
        parts = [Term("entry", variable(name), *map(exact, index)) for name in names]
        return Complex(*parts) if len(parts) > 1 else parts[0]

    return SizedArray(tuple(variable(n) if isinstance(n, str) else n for n in shape), entry)


class SizedArray(AnySize, NDArrayOperatorsMixin):
    """An array with a size among its axes. It holds no entries, but builds each when asked."""

    dtype = np.dtype(object)

    def __init__(self, shape: Shape, entry: Callable[..., Any]) -> None:
        self.shape, self.ndim, self.entry = shape, len(shape), entry

    def __getitem__(self, key: Any) -> Any:
        keys = list(key) if isinstance(key, tuple) else [key]
        keys += [slice(None)] * (self.ndim - sum(each is not None for each in keys))
        used = [each for each in keys if each is not None]
        if len(used) > self.ndim:
            raise StatementError(f"too many indices for an array with {self.ndim} axes")
        picks = iter([picked(each, axis) for each, axis in zip(used, self.shape, strict=True)])
        places = [(None, 1) if each is None else next(picks) for each in keys]
        shape = tuple(length for _, length in places if length is not None)

        def entry(*index: Any) -> Any:
            for position, length in zip(index, shape, strict=True):
                require_inside(position, length)
            given = iter(index)
            moved = [(start, 0 if length is None else next(given)) for start, length in places]
            return self.entry(*(step + start for start, step in moved if start is not None))

        found = _built(shape, entry)
        if isinstance(found, np.ndarray):
            found.flags.writeable = False  # It is a copy, so a change would not reach the array.
        return found

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            raise StatementError(f"an array of any size cannot change or be reduced: {BY_INDEX}")
        if ufunc is np.matmul:
            return _matrix_product(*map(_operand, inputs))
        if ufunc.signature:
            raise StatementError(f"np.{ufunc.__name__} needs a fixed size: use @ and .conj()")
        if ufunc in _OWN:
            return self.entrywise(_OWN[ufunc], *inputs)
        if ufunc.__name__.endswith("(vectorized)"):
            # It would be called later, when the names in it may have come to mean something else.
            raise StatementError("np.frompyfunc needs a fixed size: call the function on the array")
        on_terms = for_terms(ufunc)
        # Without this, NumPy asks a comparison of terms for its truth value.
        as_objects = {"dtype": object} if "OO->O" in on_terms.types else {}
        return self.entrywise(lambda *args: on_terms(*map(_boxed, args), **as_objects), *inputs)

    @staticmethod
    def entrywise(function: Callable[..., Any], *inputs: Any) -> Any:
        operands = [_operand(each) for each in inputs]
        shape = _broadcast([each.shape for each in operands])
        return _built(shape, lambda *at: function(*(_aligned(each, at) for each in operands)))

    def as_term(self) -> Any:
        """Comparing arrays says that every entry compares so. A paper's p ≠ q does not."""
        formula = self.all()
        if any(node.op in ("ne", "not", "or") for node in ordered(formula)):
            raise StatementError("say which entries are meant, with (...).all() or (...).any()")
        return formula

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function not in _FUNCTIONS:
            raise StatementError(f"np.{function.__name__} needs a fixed size: {BY_INDEX}")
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
        if self.ndim != 2 or not _alike(*self.shape):
            raise StatementError(f"at any size, only a square matrix has a diagonal: {BY_INDEX}")
        return _built(self.shape[:1], lambda k: self.entry(k, k))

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
        if axis not in range(-self.ndim, self.ndim):
            raise StatementError(f"axis must be one whole number below {self.ndim}, not {axis!r}")
        at = axis % self.ndim

        def entry(*index: Any) -> Any:
            return combine(lambda k: self.entry(*index[:at], k, *index[at:]), self.shape[at])

        return _built(self.shape[:at] + self.shape[at + 1 :], entry)

    def max(self, *_: Any, **__: Any) -> NoReturn:
        raise StatementError(f"an array of any size has no largest or least entry yet: {_BOUND}")

    min = max

    def __iter__(self) -> NoReturn:
        raise StatementError(
            "Python cannot loop over an array of any size, as sum, max and for do: use p.sum(), "
            f"or {BY_INDEX}; for its largest entry, {_BOUND}"
        )

    def __len__(self) -> NoReturn:
        raise StatementError("len needs a fixed size: use the size itself, or p.shape[0]")

    def __bool__(self) -> NoReturn:
        raise StatementError("an array has no truth value: use (p > 0).all(), with & and |")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise StatementError(f"an array of any size cannot become a NumPy array: {BY_INDEX}")

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise StatementError(f"an array of any size cannot be changed: {BY_INDEX}")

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


def _alike(first: Term | int, second: Term | int) -> bool:
    """Whether two lengths are equal at every size. Each has only one spelling."""
    return exact(first) is exact(second)


def _require_alike(first: Term | int, second: Term | int) -> None:
    if not _alike(first, second):
        raise StatementError(f"axes of lengths {first} and {second} do not match")


def _broadcast(shapes: Sequence[Shape]) -> Shape:
    axes = []
    for at in range(-max(map(len, shapes)), 0):
        lengths = [shape[at] for shape in shapes if len(shape) >= -at]
        first, *others = [n for n in lengths if isinstance(n, Term) or n != 1] or [1]
        for other in others:
            _require_alike(first, other)
        axes.append(first)
    return tuple(axes)


def _aligned(operand: Any, index: tuple[Any, ...]) -> Any:
    pairs = zip(operand.shape, index[len(index) - operand.ndim :], strict=True)
    return operand[tuple(0 if isinstance(n, int) and n == 1 else at for n, at in pairs)]


def _matrix_product(left: Any, right: Any) -> Any:
    if not {left.ndim, right.ndim} <= {1, 2}:
        raise StatementError(f"@ takes vectors and matrices: {BY_INDEX}")
    _require_alike(inner := left.shape[-1], right.shape[0])

    def entry(*index: Any) -> Any:
        row, column = index[: left.ndim - 1], index[left.ndim - 1 :]
        return total(lambda j: left[(*row, j)] * right[(j, *column)], inner)

    return _built(left.shape[:-1] + right.shape[1:], entry)


def _outer(column: Any, row: Any) -> Any:
    column, row = _operand(column), _operand(row)
    if not column.ndim == row.ndim == 1:
        raise StatementError(f"at any size, np.outer takes two vectors: {BY_INDEX}")
    return SizedArray.entrywise(operator.mul, column[:, None], row)


def _vdot(left: Any, right: Any) -> Any:
    """NumPy flattens both first, so it gives one number for matrices too."""
    left, right = _operand(left), _operand(right)
    if left.ndim != right.ndim or not all(map(_alike, left.shape, right.shape)):
        raise StatementError(f"the shapes {left.shape} and {right.shape} do not match")
    return (np.conjugate(left) * right).sum()


def _norm(values: SizedArray, ord: int | str | None = None, axis: int | None = None) -> Any:
    axes = values.ndim if axis is None else 1
    if ord is None or (axes, ord) in ((1, 2), (2, "fro")):
        return SizedArray.entrywise(_root, (abs(values) ** 2).sum(axis))
    if (axes, ord) == (1, 1):
        return abs(values).sum(axis)
    raise StatementError(
        f"only the 1-norm and 2-norm of a vector, and 'fro', work at any size: {BY_INDEX}"
    )


def _root(squares: Term) -> Modulus:
    """So that a squared norm is the sum itself."""
    return Modulus(squares, "norm", None)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(np, name): getattr(SizedArray, name) for name in ("sum", "prod", "mean", "trace")},
    **{getattr(np, name): getattr(SizedArray, name) for name in ("all", "any", "max", "min")},
    **dict.fromkeys((np.diag, np.diagonal), SizedArray.diagonal),
    np.transpose: SizedArray.transpose,
    np.dot: np.matmul,
    np.vdot: _vdot,
    np.real: lambda values: values.real,
    np.imag: lambda values: values.imag,
    np.outer: _outer,
    np.ones_like: lambda values: SizedArray(values.shape, lambda *_: ONE),
    np.zeros_like: lambda values: SizedArray(values.shape, lambda *_: ZERO),
    np.linalg.norm: _norm,
}
