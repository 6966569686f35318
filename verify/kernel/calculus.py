"""Derivatives of terms. Where a derivative is defined, the term is differentiable."""

from functools import lru_cache
from typing import Any

from powerproof.verify.kernel.literals import StatementError
from powerproof.verify.kernel.terms import (
    ONE,
    ZERO,
    Term,
    UnknownOperator,
    exact,
    exp,
    fold,
    pi,
    sqrt,
)


def derivative(term: Any, variable: Term) -> Term:
    """The partial derivative, undefined wherever the term is, and at its kinks.

    For example, `derivative(log(1 + p), p) <= 1`. The variable is one of the claim's own.
    """
    if not (isinstance(variable, Term) and variable.op == "var"):
        raise StatementError(
            "differentiate with respect to one of the claim's variables, "
            "which an entry of an array of any size is not"
            if isinstance(variable, Term) and variable.op == "entry"
            else "differentiate with respect to one of the claim's variables"
        )
    return _derivative(exact(term), variable.value)


@lru_cache(maxsize=256)
def _derivative(term: Term, name: str) -> Term:
    def visit(node: Term, slopes: list[Term]) -> Term:
        slope: Term = chain_rule(node, slopes) if name in node.free else ZERO
        return slope

    return Term("derivative", term, fold(term, visit)[term], value=name)


def _times(slope: Term, factor: Term) -> Any:
    # The derivative node keeps the original term, and with it the obligations dropped here.
    return ZERO if slope is ZERO else slope * factor


def chain_rule(node: Term, slopes: list[Term]) -> Any:
    """The node's slope, from those of its arguments."""
    if node.op == "var":
        return ONE
    a, b, da, db = node.args[0], node.args[-1], slopes[0], slopes[-1]
    match node.op:
        case "named" | "derivative":
            return db
        case "neg":
            return -da
        case "add":
            return da + db
        case "sub":
            return da - db
        case "mul":
            return _times(da, b) + _times(db, a)
        case "div":
            return (da - _times(db, node)) / b
        case "pow":
            return node.value * a ** max(node.value - 1, 0) * da
        case "log":
            return da / a
        case "exp":
            return node * da
        case "sqrt":
            return da / (2 * node)
        case "abs":
            return a / node * da
        case "max" | "min":
            spread = (a - b) / abs(a - b) * (da - db)
            return (da + db + (spread if node.op == "max" else -spread)) / 2
        case "erf":
            return 2 / sqrt(pi) * exp(-(a**2)) * da
        case "expint":
            return -exp(-a) / a * da
        case "sin":
            return a.cos() * da
        case "cos":
            return -a.sin() * da
        case "tan":
            return (1 + node**2) * da
        case "atan":
            return da / (1 + a**2)
        case "tanh":
            return (1 - node**2) * da
        case "rpow":  # Like that of a root, it is undefined where the base is 0.
            return node * (_times(da, b / a) + _times(db, a.log()))
        case "total" | "product" | "entry":
            if node.op == "total" and all(slope is ZERO for slope in slopes[1:]):
                return Term("total", da, *node.args[1:])
            raise StatementError("derivative cannot pass into a product, a count or an index")
        case "expectation" | "probability":
            raise StatementError(
                f"derivative cannot pass into this {node.op}: differentiate inside, as in "
                "expectation(lambda h: derivative(..., x), law), or compare two of its values"
            )
    raise UnknownOperator(node.op)
