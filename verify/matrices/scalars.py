"""A complex term is a pair of real ones. Whatever comes out real is an ordinary term again."""

import numbers
import operator
import re as patterns
import sys
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NoReturn

import numpy as np
from flint import fmpq

from powerproof.verify.kernel import terms
from powerproof.verify.kernel.algebra import vanishes
from powerproof.verify.kernel.binders import rewritten
from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.floats.numbers import ExactComplex
from powerproof.verify.kernel.floats.typed import typed_complex
from powerproof.verify.kernel.indices import SIZED, at
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    ONE,
    OPERATORS,
    PARTIAL,
    ZERO,
    Formula,
    Node,
    Term,
    exact,
    obligation,
    ordered,
    unknown_floats,
    variable,
)
from powerproof.verify.matrices.labels import flipped, grouped, labelled, tree

MAX_POWER = 64
SCALARS = (Term, numbers.Complex, Decimal, fmpq, str)
"""What a complex term can be combined with, besides its like and arrays."""
_IN_BETWEEN = ("powerproof.verify.", "numpy.")
_SPELLED = patterns.compile(
    r"(?:(?P<real>[+-]?[\d./]+(?:e-?\d+)?)(?=[+-]))?(?P<sign>[+-]?)(?P<size>[\d.]+(?:e-?\d+)?|\([\d/]+\))?j"
)
"""As a witness is given: "0.5-2j" or "1/3+(2/3)j"."""


def _refuse_scipy() -> None:
    """Much of it conjugates only if the dtype is complex, as `signal.correlate` does."""
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_IN_BETWEEN):
        frame = frame.f_back
    module = frame.f_globals.get("__name__", "")
    if module.startswith("scipy.") and not module.startswith("scipy.linalg."):
        raise StatementError(
            f"{module.partition('._')[0]} would take complex terms for real ones: "
            "write it with NumPy's @, .conj(), .T and abs"
        )


def _method(function: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    def method(self: "Complex", other: Any) -> Any:
        if isinstance(other, np.ndarray) and not isinstance(other, Compound):
            if other.ndim:
                other = Compound.array(other.astype(object))
                return _OPERATORS[function](*((other, self) if reflected else (self, other)))
            other = other.item()
        if not isinstance(other, (Complex, *SCALARS)):
            return NotImplemented
        _refuse_scipy()
        pair = self, lifted(other)
        return function(*(pair[::-1] if reflected else pair))

    return method


def _ordering(compare: Callable[[Any, Any], Any]) -> Any:
    """Only values that are real can be put in order."""

    def method(self: "Complex", other: Any) -> Any:
        second = lifted(other).as_term() if isinstance(other, Complex | complex) else other
        return compare(self.as_term(), second)

    return method


def _add(a: "Complex", b: "Complex") -> Any:
    if a.is_real and b.is_real:
        return a.as_term() + b.as_term()
    return _made(a.re + b.re, a.im + b.im, b.label if a.is_zero else tree("add", a.label, b.label))


def _subtract(a: "Complex", b: "Complex") -> Any:
    if a.is_real and b.is_real:
        return a.as_term() - b.as_term()
    return _made(a.re - b.re, a.im - b.im, tree("sub", a.label, b.label))


def _multiply(a: "Complex", b: "Complex") -> Any:
    if a is b and isinstance(a, Modulus):
        return a**2
    if a.is_real and b.is_real:
        return a.as_term() * b.as_term()
    label = tree("mul", a.label, b.label)
    if a.is_real or b.is_real:
        scale, other = (a.re, b) if a.is_real else (b.re, a)
        return _made(scale * other.re, scale * other.im, label)
    if a.re is b.re and (a.im is -b.im or b.im is -a.im):
        return labelled(a.square, label)
    return _made(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, label)


def _divide(a: "Complex", b: "Complex") -> Any:
    label, b = tree("div", a.label, b.label), lifted(narrowed(b))
    if a.is_real and b.is_real:
        return a.as_term() / b.as_term()
    top, bottom = (a, b.re) if b.is_real else (lifted(a * b.conjugate()), b.square)
    return _made(top.re / bottom, top.im / bottom, label)


def _power(base: "Complex", exponent: "Complex") -> Any:
    if not exponent.is_real:
        return (exponent * base.as_term().log()).exp()
    number = exponent.as_term()
    whole = int(number.value.p) if number.op == "const" and number.value.q == 1 else None
    if isinstance(base, Modulus) and whole and whole % 2 == 0:
        return labelled(base.squared, tree("pow", base.label, value=2)) ** (whole // 2)
    if base.is_real or whole is None:
        return base.as_term() ** number
    if abs(whole) > MAX_POWER:
        raise StatementError(f"powers of a complex term are limited to {MAX_POWER}")
    product: Any = base if whole else 1 + 0 * base
    for _ in range(abs(whole) - 1):
        product = product * base
    product = relabelled(product, tree("pow", base.label, value=abs(whole)))
    return product if whole >= 0 else 1 / product


def _equal(a: "Complex", b: "Complex") -> Any:
    if a.is_real and b.is_real:
        return a.as_term() == b.as_term()
    return grouped([a.real == b.real, a.imag == b.imag], tree("eq", a.label, b.label))


def _unequal(a: "Complex", b: "Complex") -> Any:
    if a.is_real and b.is_real:
        return a.as_term() != b.as_term()
    return abs(a if b.is_zero else a - b) ** 2 != 0


_OPERATORS = {
    _add: operator.add,
    _subtract: operator.sub,
    _multiply: operator.mul,
    _divide: operator.truediv,
    _power: operator.pow,
    _equal: operator.eq,
    _unequal: operator.ne,
}


class Complex(Compound):
    """A complex term. It has `.real`, `.imag`, `.conj()`, `abs`, arithmetic, `==` and `!=`."""

    __hash__ = object.__hash__
    __array_priority__ = 2000

    def __init__(self, re: Term, im: Term, label: Node | None = None) -> None:
        self.re, self.im, self._label = re, im, label
        Compound.complex_terms_made += im is not ZERO

    __add__, __radd__ = _method(_add), _method(_add, reflected=True)
    __sub__, __rsub__ = _method(_subtract), _method(_subtract, reflected=True)
    __mul__, __rmul__ = _method(_multiply), _method(_multiply, reflected=True)
    __truediv__, __rtruediv__ = _method(_divide), _method(_divide, reflected=True)
    __pow__, __rpow__ = _method(_power), _method(_power, reflected=True)
    __eq__, __ne__ = _method(_equal), _method(_unequal)
    __lt__, __le__ = _ordering(operator.lt), _ordering(operator.le)
    __gt__, __ge__ = _ordering(operator.gt), _ordering(operator.ge)

    def __neg__(self) -> Any:
        return _made(-self.re, -self.im, tree("neg", self.label))

    def __pos__(self) -> "Complex":
        return self

    def __abs__(self) -> Any:
        return abs(self.as_term()) if self.is_real else Modulus(self.square, "abs", self.label)

    def __bool__(self) -> NoReturn:
        self.re.__bool__()

    def __complex__(self) -> NoReturn:
        raise StatementError(
            "a complex term is not a number, so cmath and arrays of floats cannot hold it: "
            "use exp from powerproof.verify, and build arrays with np.array([...])"
        )

    __float__ = __complex__

    def __repr__(self) -> str:
        return repr(self.label)

    @property
    def label(self) -> Node:
        if self._label is not None or self.is_real:
            return self.re if self._label is None else self._label
        turned = Term("unit") if self.im is ONE else Term("mul", self.im, Term("unit"))
        return turned if self.re is ZERO else Term("add", self.re, turned)

    @property
    def is_real(self) -> bool:
        return self.im is ZERO

    @property
    def is_zero(self) -> bool:
        return self.is_real and self.re is ZERO

    @property
    def square(self) -> Term:
        """Of its modulus."""
        square: Term = self.re**2 + self.im**2
        return square

    @property
    def real(self) -> Term:
        if self.is_real:
            return self.as_term()
        return labelled(needing(self.re, self.im), tree("Re", self.label))

    @property
    def imag(self) -> Term:
        return labelled(needing(self.im, self.re), tree("Im", self.label))

    def conjugate(self) -> Any:
        return self if self.is_real else Complex(self.re, -self.im, flipped("conj", self.label))

    conj = conjugate

    def exp(self) -> Any:
        if self.is_real:
            return self.as_term().exp()
        size = ONE if self.re is ZERO else self.re.exp()
        return Complex(
            size * terms.cos(self.im), size * terms.sin(self.im), tree("exp", self.label)
        )

    def __getattr__(self, name: str) -> Any:
        """NumPy calls `log`, `sqrt` and the like by name. They are for real values."""
        if name.startswith("_") or not callable(getattr(Term, name, None)):
            raise AttributeError(name)
        return lambda *args: getattr(self.as_term(), name)(*args)

    def as_term(self) -> Term:
        for unknown in unknown_floats(self.im):
            raise unknown
        if not (self.is_real or _is_always_zero(self.im)):
            raise StatementError(
                f"{Node.shown(self.label):.80} is complex, or algebra cannot show it to be a real "
                "number, so it has no order, log or root: take real(...) or abs(...) of it"
            )
        return labelled(needing(self.re, self.im), self._label)


class Modulus(Complex):
    """The root of a sum of squares. Its square is that sum, with no root left in it."""

    def __init__(self, squared: Term, op: str, label: Node | None) -> None:
        super().__init__(squared.sqrt(), ZERO, tree(op, label))
        self.squared = squared


def lifted(value: Any) -> Complex:
    """Any scalar, or one that is spelled out, as a complex term."""
    if isinstance(value, Complex):
        return value
    if isinstance(value, str) and (parts := _SPELLED.fullmatch(value.replace(" ", ""))):
        size = (parts["size"] or "1").strip("()")
        return Complex(exact(parts["real"] or 0), exact(parts["sign"] + size))
    if not isinstance(value, complex | np.complexfloating):
        return Complex(exact(value), ZERO)
    number = value if isinstance(value, ExactComplex) else typed_complex(value)
    return Complex(exact(number.real), exact(number.imag))


def narrowed(value: Any) -> Any:
    """A real term if algebra shows the value to be real, as a Hermitian form is."""
    if type(value) is Complex and _is_always_zero(value.im):
        return value.as_term()
    return value


def relabelled(value: Any, label: Node | None) -> Any:
    number = lifted(value)
    return value if label is None else _made(number.re, number.im, label)


def clauses_of(a: Any, b: Any) -> list[Formula]:
    """The real equations that say a == b, but for any that hold by algebra alone."""
    a, b = lifted(a), lifted(b)
    pairs = [(a.real, b.real), (a.imag, b.imag)]
    return [x == y for x, y in pairs if not _is_always_zero(x - y)]


def _is_always_zero(term: Term) -> bool:
    """By algebra, for which a sum or an entry of any size is one more unknown."""

    def as_unknown(node: Node, _: int) -> Node | None:
        if node.op not in SIZED:
            return None
        unknown = variable(f"unknown {id(node)}")
        return ZERO if node.op == "total" and _is_always_zero(at(node, unknown)) else unknown

    return not unknown_floats(term) and vanishes(rewritten(term, as_unknown))


def _made(re: Term, im: Term, label: Node | None) -> Any:
    return labelled(re, label) if im is ZERO else Complex(re, im, label)


def needing(kept: Term, dropped: Term) -> Term:
    """`kept`, undefined wherever `dropped` is."""

    def needs(term: Term) -> set[Node]:
        doubtful = (node for node in ordered(term) if isinstance(node, Term) and not node.total)
        return {
            obligation(node) if node.op in PARTIAL else node
            for node in doubtful
            if node.op in PARTIAL or node.op not in OPERATORS
        }

    return kept if dropped.total or needs(dropped) <= needs(kept) else kept + 0 * dropped
