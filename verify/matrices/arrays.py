"""NumPy's operators and functions on arrays of terms.

On a plain array of objects NumPy asks comparisons for a truth value, and has no linear algebra.
Complex entries reach only the functions known to be right.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NoReturn

import numpy as np

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    RELATIONS,
    Formula,
    Node,
    Term,
    all_of,
    any_of,
    exact,
    log,
    maximum,
    minimum,
)
from powerproof.verify.matrices.entrywise import for_terms
from powerproof.verify.matrices.labels import flipped, grouped, tree
from powerproof.verify.matrices.linear import det, inv
from powerproof.verify.matrices.scalars import SCALARS, Complex, Modulus, lifted, narrowed
from powerproof.verify.matrices.written import (
    index_label,
    is_complex,
    is_expanded,
    label_of,
    objects,
    result,
)


def _operator(ufunc: np.ufunc, *, reflected: bool = False) -> Any:
    def method(self: "TermArray", other: Any) -> Any:
        if not isinstance(other, (np.ndarray, np.generic, list, tuple, Complex, *SCALARS)):
            return NotImplemented
        return self.__array_ufunc__(
            ufunc, "__call__", *((other, self) if reflected else (self, other))
        )

    return method


class TermArray(np.ndarray, Compound):  # type: ignore[type-arg,unused-ignore]
    """A NumPy array of terms, complex terms, formulas or exact numbers."""

    __array_priority__ = 1  # So that the dot method of a plain array gives one of these.

    __add__, __radd__ = _operator(np.add), _operator(np.add, reflected=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, reflected=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, reflected=True)
    __pow__, __rpow__ = _operator(np.power), _operator(np.power, reflected=True)
    __matmul__, __rmatmul__ = _operator(np.matmul), _operator(np.matmul, reflected=True)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)
    __eq__, __ne__ = _operator(np.equal), _operator(np.not_equal)

    @property  # type: ignore[misc]
    def real(self) -> Any:
        return _parts(self, "real", "Re") if is_complex(self) else self

    @property  # type: ignore[misc]
    def imag(self) -> Any:
        return _parts(self, "imag", "Im")

    @property
    def T(self) -> Any:
        label = flipped("transpose", label_of(self)) if self.ndim == 2 else label_of(self)
        return result(objects(self).T, label if self.ndim <= 2 else None, self)

    def conj(self) -> Any:
        return np.conjugate(self)

    conjugate = conj

    def dot(self, other: Any) -> Any:  # type: ignore[override]
        return np.dot(self, other)

    def trace(self, *args: Any, **keywords: Any) -> Any:
        return np.trace(self, *args, **keywords)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        written = self.__dict__.get("written")
        if not written or (written.label.op == "var" and not isinstance(found, np.ndarray)):
            return found
        shown = isinstance(found, np.ndarray | Complex) or (
            written.inverted and type(found) is Term
        )
        return result(found, index_label(self, index), self) if shown else found

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        if any(_is_foreign(each) for each in inputs):
            return NotImplemented
        _refuse_matrices(inputs)
        label = _label(ufunc, inputs) if method == "__call__" and not keywords else None
        operands = [_plain(each, indexed=label is None) for each in inputs]
        out = keywords.get("out")
        if out:
            keywords["out"] = tuple(map(_plain, out))
        if ufunc in (np.logical_and, np.logical_or) and not any(map(holds_terms, operands)):
            return getattr(ufunc, method)(*operands, **keywords)
        if ufunc in _UFUNCS and keywords.get("dtype") in (bool, np.bool_):
            del keywords["dtype"]
        symbolic = ufunc not in _UFUNCS and any(map(holds_terms, operands))
        function = for_terms(ufunc) if symbolic else _UFUNCS.get(ufunc, ufunc)
        values = getattr(function, method)(*operands, **keywords)
        if out:
            return out[0]
        if not isinstance(values, np.ndarray):
            return result(values, label, *inputs) if ufunc is np.matmul else values
        if ufunc in _COMPARISONS and all(isinstance(v, bool | np.bool_) for v in values.flat):
            return values.astype(bool)
        return result(values, label, *inputs) if values.dtype == object else values

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        if not all(issubclass(kind, np.ndarray) for kind in types):
            return NotImplemented
        arrays = _arrays_in([*args, *keywords.values()])
        _refuse_matrices(arrays)
        if function in _FUNCTIONS:
            found = _FUNCTIONS[function](*args, **keywords)
            if found is not NotImplemented:
                return found
        name, module = function.__name__, function.__module__.partition("._")[0]
        if name in _DISCRETE and any(map(holds_terms, arrays)):
            raise StatementError(f"{module}.{name} needs the values of terms: {_DISCRETE[name]}")
        unknown = name not in _RIGHT_FOR_COMPLEX and any(map(is_complex, arrays))
        if unknown or (module != "numpy" and name not in _RIGHT_FOR_COMPLEX):
            raise StatementError(
                f"{module}.{name} cannot work on these terms: write it with @, .conj(), .T, abs, "
                "real, imag, det, inv or positive_definite, or declare its result as a variable"
            )
        return Compound.array(super().__array_function__(function, types, args, keywords))

    def as_term(self) -> Formula:
        """Comparing arrays says that every entry compares so."""
        clauses = all_of(self)
        parts = clauses.args if clauses.op == "and" else [clauses]
        if not all(part.op in RELATIONS - {"ne"} for part in parts):
            raise StatementError("say which entries are meant, with all_of(...) or any_of(...)")
        written = self.__dict__.get("written")
        return grouped(parts, label_of(self) if written else None)


def _refuse_matrices(values: Any) -> None:
    if any(isinstance(value, np.matrix) for value in values):
        raise StatementError("np.matrix gives * and ** another meaning: use np.array, with @")


def adopted(values: Any) -> Any:
    plain = type(values) is np.ndarray and values.dtype == object
    return values.view(TermArray) if plain else values


def _is_foreign(value: Any) -> bool:
    handles = getattr(type(value), "__array_ufunc__", None) is not None
    return handles and not isinstance(value, np.ndarray)


def _plain(value: Any, *, indexed: bool = False) -> Any:
    """With `indexed`, each entry of an expansion is labelled with its place."""
    if not isinstance(value, TermArray):
        return objects(value) if isinstance(value, float | complex | int | list | tuple) else value
    if not (indexed and value.ndim and is_expanded(value)):
        return np.asarray(value)
    entries = np.empty(value.shape, object)
    for index in np.ndindex(value.shape):
        entries[index] = value[index]
    return entries


def _arrays_in(args: Any) -> list[Any]:
    nested = (_arrays_in(arg) if isinstance(arg, list | tuple) else [arg] for arg in args)
    return [array for arrays in nested for array in arrays]


def holds_terms(values: Any) -> bool:
    return any(isinstance(entry, Node | Compound) for entry in objects(values).flat)


def _parts(values: TermArray, attribute: str, op: str) -> Any:
    entries = np.frompyfunc(operator.attrgetter(attribute), 1, 1)(_plain(values, indexed=True))
    parts = result(entries, tree(op, label_of(values)))
    if isinstance(parts, np.ndarray):
        parts.flags.writeable = False  # It is a copy, so a change would not reach the array.
    return parts


def _has_complex_type(values: Any) -> bool:
    return any(is_complex(each) and type(each) is not Modulus for each in objects(values).flat)


def _label(ufunc: Any, inputs: tuple[Any, ...]) -> Node | None:
    """None where the notation of matrices would mislead, as for A + 1 or an entrywise square."""
    if ufunc not in _LABELLED:
        return None
    labels, shapes = [label_of(each) for each in inputs], [np.shape(each) for each in inputs]
    op = _LABELLED[ufunc]
    match op, shapes:
        case "conj", _:
            return flipped("conj", labels[0]) if is_complex(inputs[0]) else labels[0]
        case "matmul", [(_,), other]:
            product = tree(op, flipped("transpose", labels[0]), labels[1])
            return flipped("transpose", product) if len(other) == 2 else product
        case ("neg" | "matmul", _) | ("mul", [(), _]) | ("div", [_, ()]):
            return tree(op, *labels)
        case "mul", [_, ()]:
            return tree(op, *labels[::-1])
        case "add" | "sub" | "mul" | "eq", [first, second] if first == second:
            return tree("entrywise" if op == "mul" else op, *labels)
    return None


def _on_terms(on_terms: Callable[..., Any], on_numbers: Callable[..., Any], **options: Any) -> Any:
    def entry(a: Any, b: Any) -> Any:
        return (on_terms if holds_terms([a, b]) else on_numbers)(a, b)

    return np.frompyfunc(entry, 2, 1, **options)


def _dot(a: Any, b: Any, **keywords: Any) -> Any:
    simple = not keywords and {np.ndim(a), np.ndim(b)} <= {1, 2}
    return _array(a) @ _array(b) if simple else NotImplemented


def _array(values: Any) -> Any:
    return values if isinstance(values, TermArray) else adopted(objects(values))


def _trace(matrix: Any, *args: Any, **keywords: Any) -> Any:
    label = None if args or keywords else tree("tr", label_of(matrix))
    return result(np.trace(objects(matrix), *args, **keywords), label, matrix)


def _outer(a: Any, b: Any) -> Any:
    label = tree("matmul", label_of(a), flipped("transpose", label_of(b)))
    vectors = np.ndim(a) == np.ndim(b) == 1
    return result(np.outer(objects(a), objects(b)), label if vectors else None, a, b)


def _vdot(a: Any, b: Any) -> Any:
    a, b = (each if np.ndim(each) == 1 else np.ravel(each) for each in map(_array, (a, b)))
    return a.conj() @ b


def _diag(values: Any, k: int = 0) -> Any:
    return result(
        np.diag(objects(values), k), None if k else tree("diag", label_of(values)), values
    )


def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if axis is None and np.ndim(x) == 2 and ord in (2, -2, "nuc"):
        raise StatementError("singular values are not terms: bound the norm of H @ x for all x")
    if keepdims and axis is None:
        return adopted(objects(_norm(x, ord)).reshape((1,) * np.ndim(x)))
    if (np.ndim(x) == 1 or isinstance(axis, int)) and ord not in (None, 0, 1, 2, "fro"):
        sizes = abs(_array(x))
        if ord in (np.inf, -np.inf):
            return (sizes.max if ord > 0 else sizes.min)(axis, keepdims=keepdims)
        return (sizes**ord).sum(axis, keepdims=keepdims) ** (1 / exact(ord))
    if ord in (1, np.inf) and axis is None:
        sizes = abs(_array(x)).reshape(len(x), -1)
        return sizes.sum(axis=0 if ord == 1 else 1).max()
    if not (is_expanded(x) and axis is None and ord in (None, 2, "fro")):
        entries = abs(_array(x)) if is_complex(x) else x
        return np.linalg.norm.__wrapped__(entries, ord, axis, keepdims)  # type: ignore[attr-defined]
    squared = reduce(operator.add, (lifted(entry).square for entry in objects(x).flat))
    return Modulus(squared, "norm" if np.ndim(x) == 1 else "frobenius", label_of(x))


def _solve(a: Any, b: Any) -> Any:
    return inv(a) @ _array(b)


def _pinv(*args: Any, **keywords: Any) -> NoReturn:
    raise StatementError(
        "pinv jumps where the rank drops: for a tall H of full rank, write "
        "inv(H.conj().T @ H) @ H.conj().T"
    )


def _clip(values: Any, low: Any, high: Any) -> Any:
    raised = values if low is None else np.maximum(_array(values), low)
    return raised if high is None else np.minimum(_array(raised), high)


def _matrix_power(a: Any, n: int) -> Any:
    factors = [_array(a) if n > 0 else inv(a)] * abs(n) if n else [exact(np.eye(len(a), dtype=int))]
    return reduce(operator.matmul, factors)


def _sum(values: Any, *args: Any, **keywords: Any) -> Any:
    return narrowed(_array(values).sum(*args, **keywords))


_COMPARISONS = {
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
}
_UFUNCS: dict[Any, Any] = {
    **{ufunc: np.frompyfunc(compare, 2, 1) for ufunc, compare in _COMPARISONS.items()},
    np.maximum: _on_terms(maximum, max, identity=None),
    np.minimum: _on_terms(minimum, min, identity=None),
    np.logical_and: _on_terms(lambda a, b: all_of([a, b]), operator.and_, identity=None),
    np.logical_or: _on_terms(lambda a, b: any_of([a, b]), operator.or_, identity=None),
}
_LABELLED = {
    np.add: "add",
    np.subtract: "sub",
    np.multiply: "mul",
    np.divide: "div",
    np.negative: "neg",
    np.matmul: "matmul",
    np.conjugate: "conj",
    np.equal: "eq",
}
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.dot: _dot,
    np.vdot: _vdot,
    np.outer: _outer,
    np.trace: _trace,
    np.diag: _diag,
    np.sum: _sum,
    np.transpose: lambda a, axes=None: a.T if axes is None else NotImplemented,
    np.clip: _clip,
    np.array_equal: lambda a, b: np.shape(a) == np.shape(b) and all_of(_array(a) == _array(b)),
    np.iscomplexobj: _has_complex_type,
    np.linalg.det: det,
    np.linalg.inv: inv,
    np.linalg.solve: _solve,
    np.linalg.norm: _norm,
    np.linalg.pinv: _pinv,
    np.linalg.matrix_power: _matrix_power,
    np.linalg.multi_dot: lambda arrays: reduce(operator.matmul, map(_array, arrays)),
    np.linalg.slogdet: lambda a: (det(a) / abs(det(a)), log(abs(det(a)))),
}
_DISCRETE = {
    **dict.fromkeys(("allclose", "isclose"), "write abs(a - b) <= 1e-9, or a == b"),
    **dict.fromkeys(("argmax", "argmin"), "use maximum or minimum, or state each case"),
    **dict.fromkeys(("argsort", "median", "sort"), "assume an order, as in p[0] >= p[1]"),
}
_RIGHT_FOR_COMPLEX = set(
    """
    all any append array2string array_repr array_str atleast_1d atleast_2d block
    broadcast_arrays broadcast_to column_stack concatenate copy cross cumprod cumsum delete
    diagonal diff dot einsum empty_like expand_dims fill_diagonal flip hstack imag inner insert
    kron matmul matrix_transpose mean moveaxis ndim ones_like outer prod ravel real repeat
    reshape roll shape size split squeeze stack swapaxes take tensordot tile trace transpose
    tril triu vstack where zeros_like
    """.split()  # noqa: SIM905
)
"""They only move entries about, or use + - * and /."""
