"""Expectations and probabilities, and the laws that they are taken over."""

from collections.abc import Callable
from contextvars import ContextVar
from inspect import Parameter, signature
from typing import Any

import numpy as np

from powerproof.verify.kernel.averages.laws import Law
from powerproof.verify.kernel.averages.nodes import MAX_NESTING, average
from powerproof.verify.kernel.indices import at, over
from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    AnySize,
    Formula,
    Term,
    apply,
    as_formula,
    elementwise,
    exact,
    ordered,
    variable,
)
from powerproof.verify.matrices.scalars import Complex

_DEPTH = ContextVar("depth", default=0)


def expectation(f: Callable[[Term], Any], law: Law) -> Any:
    """The mean of `f(h)`, where h has the law: `expectation(lambda h: h**2, exponential(1))`.

    It is undefined unless the mean of `abs(f(h))` is finite. Nest two for independent variables.
    The expectation of a `total` is read as the total of the expectations.
    """
    name, body = _called("expectation", f, law)
    if isinstance(body, Formula):
        raise StatementError("expectation takes a term: for a comparison, use probability")

    def mean(entry: Any) -> Any:
        if isinstance(entry, Complex) and not entry.is_real:
            return Complex(mean(entry.re), mean(entry.im))
        return _inside_sums(exact(entry), name, law)

    return elementwise(mean, np.array(body, object) if isinstance(body, list | tuple) else body)


def probability(f: Callable[[Term], Any], law: Law) -> Term:
    """The probability that `f(h)` holds: `probability(lambda h: h < 1, exponential(1))`.

    For an event about two independent variables, take the `expectation` of a `probability`.
    """
    name, body = _called("probability", f, law)
    if isinstance(body, Term):
        raise StatementError(
            "probability takes a comparison: for a term, or an inner probability, use expectation"
        )
    if isinstance(body, np.ndarray | AnySize) and body.ndim:
        raise StatementError(
            "probability takes one event, and was given an array: say which entries are meant, "
            "with all_of(...) or any_of(...), or take the probability of each"
        )
    return average(as_formula(body), name, law)


def exponential(mean: Any = 1) -> Law:
    """The law of a power gain in Rayleigh fading: `exponential(1)`. It takes a mean, not a rate.

    The mean may be a term, and must be positive.
    """
    return _law("exponential", mean)


def uniform(low: Any, high: Any) -> Law:
    """The uniform law between two terms, of which the first is the smaller: `uniform(0, 1)`."""
    return _law("uniform", low, high)


def normal(mean: Any = 0, deviation: Any = 1) -> Law:
    """The Gaussian law: `normal(0, sigma)`. It takes a positive deviation, not a variance."""
    return _law("normal", mean, deviation)


def _law(kind: str, *parameters: Any) -> Law:
    terms = tuple(map(exact, parameters))
    if not all(isinstance(term, Term) for term in terms):
        raise StatementError(
            f"{kind}(...) is the law of one real number: nest to average over more"
        )
    return Law(kind, terms)


def _called(caller: str, f: Any, law: Any) -> tuple[str, Any]:
    """A name for the random variable, and what the function makes of that variable."""
    if not (callable(f) and isinstance(law, Law)):
        raise StatementError(
            f"{caller} takes a function and a law, as in {caller}(lambda h: ..., exponential(1))"
        )
    if _DEPTH.get() == MAX_NESTING:
        raise StatementError(f"expectations and probabilities nest at most {MAX_NESTING} deep")
    own = hasattr(f, "__code__") and not f.__module__.startswith("powerproof.verify")
    parameters = list(signature(f).parameters.values()) if own else []
    if any(p.default is p.empty and p.kind < Parameter.VAR_POSITIONAL for p in parameters[1:]):
        raise StatementError(f"{caller}'s function takes one variable: nest two for two variables")
    label = parameters[0].name[:40] if parameters else "h"
    name = f"{label}~{_DEPTH.get()}"
    entered = _DEPTH.set(_DEPTH.get() + 1)
    try:
        return name, f(variable(name))
    finally:
        _DEPTH.reset(entered)


def _inside_sums(term: Term, name: str, law: Law) -> Any:
    """The expectation, moved by linearity into each `total` that depends on its variable."""

    def inner(part: Term) -> Any:
        return _inside_sums(part, name, law) if name in part.free else part

    if any(node.op == "total" and name in node.free for node in ordered(term)):
        first, last = (name in arg.free for arg in (term.args[0], term.args[-1]))
        match term.op:
            case "total":
                return over("total", lambda index: inner(at(term, index)), *term.args[1:])
            case "named":
                return inner(term.args[0])
            case "add" | "sub" | "neg":
                return apply(term.op, *map(inner, term.args))
            case "mul" | "div" if not last or (term.op == "mul" and not first):
                return apply(term.op, *map(inner, term.args))
    return average(term, name, law)
