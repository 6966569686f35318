"""Real terms and formulas about them, as one shared graph.

Nothing here simplifies away a division, log or root, so `x / x` still needs x != 0. Equal nodes are
one object, and every traversal is a loop, so deep and heavily shared terms cost only their size.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial, reduce
from typing import Any, ClassVar, NoReturn, Self, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from flint import fmpq

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.literals import StatementError, UnknownFloat, rational

MAX_NODES = 1_000_000
MAX_EXPONENT = 1_000_000
FOLDED_BITS = 256
"""Arithmetic on constants is done at once while they stay this short."""

OPERATORS = {
    **dict.fromkeys(("const", "var", "pi"), 0),
    **dict.fromkeys(("neg", "abs", "pow", "log", "exp", "sqrt", "erf", "expint", "named"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "atan", "tanh"), 1),
    **dict.fromkeys(("add", "sub", "mul", "div", "max", "min", "rpow", "derivative"), 2),
}
"""Every operator of a term, with its number of arguments. Each back end handles all of them.

`pow` has a whole exponent as its value. `rpow` is a real power: exp(b log a), and 0 if a = 0 < b.
Each operator is continuous where it is defined, which is why `rpow` leaves out 0^0.
"""
PARTIAL = frozenset({"div", "log", "sqrt", "expint", "tan", "rpow"})
AVERAGES = frozenset({"expectation", "probability"})
"""See averages/nodes.py. They may be undefined, and unlike operators they may jump."""
RELATIONS = frozenset({"lt", "le", "eq", "ne"})
CONNECTIVES = frozenset({"and", "or", "not", "implies"})
_ARITHMETIC: dict[str, Callable[[fmpq, fmpq], fmpq]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
}

T = TypeVar("T")
N = TypeVar("N", bound="Node")


class UnknownOperator(NotImplementedError):
    """A back end met an operator that it has no rule for. Guessing one could prove a falsehood."""


class AnySize:
    """An array with a size among its axes. NumPy's entry-by-entry functions work on it."""

    ndim: int
    all: Callable[..., Any]
    any: Callable[..., Any]
    as_term: Callable[..., Any]
    entrywise: Callable[..., Any]


class Node:
    __slots__ = ("__weakref__", "args", "free", "op", "total", "value")
    _shared: ClassVar[WeakValueDictionary[tuple[object, ...], Any]] = WeakValueDictionary()

    shown: ClassVar[Callable[["Node"], str]] = lambda node: f"<{node.op}>"
    """The notation replaces this when it loads: the kernel imports nothing that words things."""

    op: str
    args: tuple[Any, ...]
    value: Any
    """A constant's number, a power's exponent, a variable's name or a label."""
    free: frozenset[str]
    total: bool
    """Whether it is defined for all values of its variables."""

    def __new__(cls, op: str, *args: "Node", value: Any = None) -> Self:
        key = (op, str(value), *map(id, args))
        node: Self | None = cls._shared.get(key)
        if node is None:
            if len(cls._shared) >= 2 * MAX_NODES:
                raise StatementError(f"the statement has over {MAX_NODES:,} operations")
            node = cls._shared[key] = super().__new__(cls)
            node.op, node.args, node.value = op, args, value
            node.free = frozenset([value] if op == "var" else [])
            node.total = op not in PARTIAL or (op == "div" and _is_nonzero_constant(args[1]))
            node.total &= op not in AVERAGES
            for arg in args:
                node.free = arg.free if node.free <= arg.free else node.free | arg.free
                node.total &= arg.total
        return node

    def __bool__(self) -> NoReturn:
        raise StatementError(
            "a term has no truth value, so `and`, `or`, `not`, `if`, `max`, `a < x < b` and "
            "comparing whole arrays cannot work: use &, |, ~, implies, all_of, any_of or maximum"
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return Node.shown(self)


def _binary(name: str, build: Callable[["Term", "Term"], Any]) -> Callable[["Term", Any], Any]:
    def method(self: "Term", other: Any) -> Any:
        def with_entry(entry: Any) -> Any:
            if isinstance(entry, Compound | complex):
                return getattr(Compound.number(self), f"__{name}__")(entry)
            if isinstance(entry, list | tuple):
                raise StatementError("a list cannot be combined with a term: use np.array([...])")
            return build(self, exact(entry))

        return NotImplemented if isinstance(other, Compound) else elementwise(with_entry, other)

    return method


def _unary(op: str) -> Callable[["Term"], "Term"]:
    return lambda self: apply(op, self)


def _arithmetic(op: str) -> tuple[Callable[["Term", Any], Any], Callable[["Term", Any], Any]]:
    name = "truediv" if op == "div" else op
    return _binary(name, lambda a, b: apply(op, a, b)), _binary(
        f"r{name}", lambda a, b: apply(op, b, a)
    )


class Term(Node):
    """A real-valued expression, such as `log(1 + snr)`. A claim receives its variables as terms.

    Build others with + - * / **, `abs`, `exact`, `log` and the like. Comparing two gives a Formula.
    """

    __slots__ = ()
    __hash__ = object.__hash__
    __array_priority__ = 1000

    __add__, __radd__ = _arithmetic("add")
    __sub__, __rsub__ = _arithmetic("sub")
    __mul__, __rmul__ = _arithmetic("mul")
    __truediv__, __rtruediv__ = _arithmetic("div")
    __pow__ = _binary("pow", lambda a, b: _power(a, b))
    __rpow__ = _binary("rpow", lambda a, b: _power(b, a))
    __lt__ = _binary("lt", lambda a, b: Formula("lt", a, b))
    __le__ = _binary("le", lambda a, b: Formula("le", a, b))
    __gt__ = _binary("gt", lambda a, b: Formula("lt", b, a))
    __ge__ = _binary("ge", lambda a, b: Formula("le", b, a))
    __eq__ = _binary("eq", lambda a, b: Formula("eq", a, b))
    __ne__ = _binary("ne", lambda a, b: Formula("ne", a, b))

    def __neg__(self) -> "Term":
        return apply("neg", self)

    def __pos__(self) -> "Term":
        return self

    def __abs__(self) -> "Term":
        return apply("abs", self)

    def __float__(self) -> NoReturn:
        raise StatementError(
            "a term is not a float, so math.log and the like cannot work: "
            "use log, exp and sqrt from powerproof.verify"
        )

    def __index__(self) -> NoReturn:
        raise StatementError(
            "a term is not a Python integer, so range(K) and indexing a list or a fixed array "
            'cannot work: use total(lambda k: ..., K), product or every, with array("K", ...)'
        )

    def __and__(self, other: object) -> NoReturn:
        raise StatementError("& and | bind tighter than comparisons: write (x > 0) & (y > 0)")

    __rand__ = __or__ = __ror__ = __and__

    def __invert__(self) -> NoReturn:
        raise StatementError("~ binds tighter than comparisons: write ~(x > 0)")

    @property
    def real(self) -> "Term":
        return self

    @property
    def imag(self) -> "Term":
        return apply("mul", ZERO, self)

    def conjugate(self) -> "Term":
        return self

    conj = conjugate

    # numpy calls these by name on object arrays, so np.log works on terms.
    def log(self) -> "Term":
        return apply("log", self)

    def log1p(self) -> "Term":
        return apply("log", 1 + self)

    def log2(self) -> "Term":
        return apply("div", self.log(), exact(2).log())

    def log10(self) -> "Term":
        return apply("div", self.log(), exact(10).log())

    def exp2(self) -> "Term":
        return _power(exact(2), self)

    def expm1(self) -> "Term":
        return apply("sub", self.exp(), ONE)

    def sinh(self) -> "Term":
        return apply("div", self.exp() - (-self).exp(), exact(2))

    def cosh(self) -> "Term":
        return apply("div", self.exp() + (-self).exp(), exact(2))

    def cbrt(self) -> "Term":
        return _power(self, exact("1/3"))

    def hypot(self, other: Any) -> "Term":
        return apply("sqrt", self**2 + exact(other) ** 2)

    exp, sqrt, sin, cos, tan, arctan, tanh = map(
        _unary, ("exp", "sqrt", "sin", "cos", "tan", "atan", "tanh")
    )


class Formula(Node):
    """A comparison of terms, or a combination of formulas with &, | and ~: `(x > 0) & (y <= 1)`.

    It has no truth value in Python. Return it from a claim, and the engine decides it.
    """

    __slots__ = ()
    __hash__ = object.__hash__

    def __and__(self, other: "Formula | bool") -> "Formula":
        return all_of([self, other])

    def __or__(self, other: "Formula | bool") -> "Formula":
        return any_of([self, other])

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> "Formula":
        return Formula("not", self)

    def __eq__(self, other: Any) -> "Formula":  # type: ignore[override]
        return all_of([self, other]) | (~self & ~as_formula(other))

    def __ne__(self, other: Any) -> "Formula":  # type: ignore[override]
        return ~self.__eq__(other)


def exact(number: Any) -> Any:
    """A number (or an array of them) as a term: `exact("1/3")`, `exact(0.1)`, `exact(2)`."""
    if isinstance(number, Term):
        return number
    if isinstance(number, AnySize):
        return elementwise(exact, number)
    if isinstance(number, list | tuple | np.ndarray):
        return elementwise(exact, np.array(number, dtype=object))
    if isinstance(number, Compound | complex):
        return Compound.number(number).as_term()
    try:
        return Term("const", value=rational(number))
    except UnknownFloat as unknown:
        # No back end accepts this node. Stating the claim again may yet establish the float.
        return Term("float", value=unknown.with_traceback(None))


def unknown_floats(root: Node) -> list[UnknownFloat]:
    return [node.value for node in ordered(root) if node.op == "float"]


def variable(name: str) -> Term:
    return Term("var", value=name)


def elementwise(function: Callable[..., Any], *operands: Any) -> Any:
    for operand in operands:
        if isinstance(operand, AnySize):
            return operand.entrywise(function, *operands)
    if not any(isinstance(operand, np.ndarray) for operand in operands):
        return function(*operands)
    return Compound.array(np.frompyfunc(function, len(operands), 1)(*operands))


def apply(op: str, *args: Term, value: Any = None) -> Term:
    """Build a term, with only the shortcuts that keep both its value and where it is defined."""
    numbers = [arg.value for arg in args if arg.op == "const"]
    if len(numbers) == len(args) and all(n.height_bits() <= FOLDED_BITS for n in numbers):
        if op in _ARITHMETIC and not (op == "div" and numbers[1] == 0):
            return Term("const", value=_ARITHMETIC[op](*numbers))
        if op in ("neg", "abs"):
            return Term("const", value=-numbers[0] if op == "neg" else abs(numbers[0]))
        if op == "pow" and value * numbers[0].height_bits() <= FOLDED_BITS:
            return Term("const", value=numbers[0] ** value)
    if op in _ARITHMETIC:
        a, b = args
        neutral = ZERO if op in ("add", "sub") else ONE
        if b is neutral:
            return a
        if a is neutral and op != "div":
            return apply("neg", b) if op == "sub" else b
        if op == "mul" and (a is ZERO or b is ZERO) and a.total and b.total:
            return ZERO
        if op == "mul" and a is b:
            return Term("pow", a, value=2)
    if op == "pow" and value == 1:
        return args[0]
    return Term(op, *args, value=value)


def _is_nonzero_constant(node: Node) -> bool:
    return node.op == "const" and bool(node.value != 0)


def _power(base: Term, exponent: Term) -> Term:
    if exponent.op != "const" or exponent.value.q not in (1, 2, 4, 8):
        if base.op == "const" and base.value > 0:
            return apply("exp", exponent * base.log())
        return apply("rpow", base, exponent)
    if exponent.value.q > 1:
        return _power(base.sqrt(), exponent * 2)
    whole = int(exponent.value.p)
    if abs(whole) > MAX_EXPONENT:
        raise StatementError(f"exponents are limited to {MAX_EXPONENT:,}")
    power = apply("pow", base, value=abs(whole))
    return power if whole >= 0 else apply("div", ONE, power)


def as_formula(claimed: object) -> Formula:
    if isinstance(claimed, bool | np.bool_):
        return Formula("and" if claimed else "or")
    if isinstance(claimed, AnySize | Compound):
        claimed = claimed.as_term()
    if not isinstance(claimed, Formula):
        raise StatementError(f"expected a comparison such as x <= 1, not {type(claimed).__name__}")
    return claimed


def _connect(op: str, formulas: Iterable[Any]) -> Formula:
    if isinstance(formulas, AnySize):
        return as_formula(formulas.all() if op == "and" else formulas.any())
    operands: list[Formula] = []
    for formula in map(as_formula, formulas.flat if isinstance(formulas, np.ndarray) else formulas):
        operands.extend(formula.args if formula.op == op else [formula])
    return operands[0] if len(operands) == 1 else Formula(op, *operands)


def all_of(formulas: Iterable[Any]) -> Formula:
    """Every one of the formulas holds: `all_of(p[k] <= 1 for k in range(3))`."""
    return _connect("and", formulas)


def any_of(formulas: Iterable[Any]) -> Formula:
    """At least one of the formulas holds: `any_of([x == 0, x == 1])`."""
    return _connect("or", formulas)


def implies(hypothesis: Formula | bool, conclusion: Formula | bool) -> Formula:
    """The conclusion holds wherever the hypothesis does: `implies(x > 0, log(x) < x)`.

    It is proved only if some point meets the hypothesis.
    """
    return Formula("implies", as_formula(hypothesis), as_formula(conclusion))


def defined(term: Term) -> Formula:
    """Every division, log and root in the term is within its domain."""
    return Formula("defined", term)


def obligation(term: Term) -> Formula:
    """What an operation in PARTIAL asks of its arguments."""
    argument = term.args[-1]
    match term.op:
        case "div":
            return Formula("ne", ZERO, argument)
        case "sqrt":
            return Formula("le", ZERO, argument)
        case "log" | "expint":
            return Formula("lt", ZERO, argument)
        case "tan":
            return Formula("ne", ZERO, argument.cos())
        case "rpow" if argument.op == "const":
            return Formula("le" if argument.value > 0 else "lt", ZERO, term.args[0])
        case "rpow":
            return any_of([term.args[0] > 0, (term.args[0] >= 0) & (argument > 0)])
    raise UnknownOperator(term.op)


def _each(op: str, values: Any) -> Any:
    return elementwise(lambda term: apply(op, term), exact(values))


def log(values: Any) -> Any:
    """The natural logarithm, for positive arguments: `log(1 + snr)`. Arrays go entry by entry."""
    return _each("log", values)


def log1p(values: Any) -> Any:
    """`log(1 + values)`, as in `log1p(snr)`."""
    return log(1 + exact(values))


def log2(values: Any) -> Any:
    """The logarithm in base 2, for positive arguments: `log2(1 + snr)` is a rate in bits."""
    return log(values) / log(2)


def exp(values: Any) -> Any:
    """The exponential: `1 - exp(-snr)`. Arrays go entry by entry."""
    return _each("exp", values)


def sqrt(values: Any) -> Any:
    """The square root, for arguments that are not negative: `sqrt(2)` is exact."""
    return _each("sqrt", values)


def erf(values: Any) -> Any:
    """The error function: the Gaussian tail is `(1 - erf(x / sqrt(2))) / 2`."""
    return _each("erf", values)


def expint(values: Any) -> Any:
    """The exponential integral E1, for positive arguments: `exp(1 / s) * expint(1 / s)`."""
    return _each("expint", values)


def sin(values: Any) -> Any:
    """The sine of an angle in radians: `sin(pi / 6)` is exactly 1/2."""
    return _each("sin", values)


def cos(values: Any) -> Any:
    """The cosine of an angle in radians: `cos(x) >= 1 - x**2 / 2`."""
    return _each("cos", values)


def tan(values: Any) -> Any:
    """The tangent, undefined where the cosine is 0: `implies(x < pi / 2, tan(x) >= x)`."""
    return _each("tan", values)


def atan(values: Any) -> Any:
    """The inverse tangent, between -pi/2 and pi/2: `atan(1)` is exactly pi/4."""
    return _each("atan", values)


def tanh(values: Any) -> Any:
    """The hyperbolic tangent: `tanh(llr / 2)` is the mean of a bit. Arrays go entry by entry."""
    return _each("tanh", values)


def _extreme(op: str, values: tuple[Any, ...]) -> Term:
    if len(values) == 1 and isinstance(values[0], Iterable):
        values = tuple(exact(list(values[0])).flat)
    if not values:
        raise StatementError(f"{op}imum needs at least one term")
    pairwise = partial(elementwise, lambda a, b: apply(op, a, b))
    extreme: Term = reduce(pairwise, map(exact, values))
    return extreme


def maximum(*values: Any) -> Term:
    """The largest entry of one iterable, or of several arguments entry by entry.

    For example, `maximum(p)` is the largest power, and `maximum(p, 0)` cuts each one off at 0.
    """
    return _extreme("max", values)


def minimum(*values: Any) -> Term:
    """The smallest entry of one iterable, or of several arguments entry by entry.

    For example, `minimum(p)` is the smallest power, and `minimum(p, 1)` cuts each one off at 1.
    """
    return _extreme("min", values)


def named(label: str, term: Any) -> Term:
    """The same term, shown as `label` in reports, with its value beside a witness.

    For example, `named("rate", log(1 + snr)) <= snr`.
    """
    return Term("named", exact(term), value=str(label))


@lru_cache(maxsize=128)
def ordered(root: Node) -> tuple[Node, ...]:
    """Every node under `root` once, arguments first."""
    order: dict[Node, None] = {}
    stack = [(root, iter(root.args))]
    while stack:
        for arg in stack[-1][1]:
            if arg not in order:
                stack.append((arg, iter(arg.args)))
                break
        else:
            order[stack.pop()[0]] = None
    return tuple(order)


def has_average(root: Node) -> bool:
    return not root.total and any(node.op in AVERAGES for node in ordered(root))


def fold(root: Node, visit: Callable[[Any, list[T]], T]) -> dict[Node, T]:
    """Compute a result for every node from the results of its arguments."""
    results: dict[Node, T] = {}
    for node in ordered(root):
        results[node] = visit(node, [results[arg] for arg in node.args])
    return results


def substitute(root: N, values: Mapping[str, Term]) -> N:
    def visit(node: Node, args: list[Any]) -> Any:
        if node.free.isdisjoint(values):
            return node
        if node.op == "var":
            return values[node.value]
        if isinstance(node, Formula):
            return Formula(node.op, *args)
        return apply(node.op, *args, value=node.value)

    result: N = fold(root, visit)[root]
    return result


ZERO: Term = exact(0)
ONE: Term = exact(1)
pi = Term("pi")
