"""Convexity by composition finds proofs that the kernel accepts with no solver."""

import pytest

from powerproof.verify import (
    array,
    check,
    claim,
    erf,
    exact,
    exp,
    log,
    log2,
    maximum,
    minimum,
    named,
)
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.rules import check_proof
from powerproof.verify.kernel.terms import all_of, variable
from powerproof.verify.methods.analysis.convexity import by_convexity
from powerproof.verify.methods.prover import Prover

a, b, g, s, t, x, y, z = map(variable, "abgstxyz")
RANGES = dict.fromkeys("abg", (0, None)) | dict.fromkeys("xyz", (None, None))
BOX = declare(RANGES | dict.fromkeys("st", (0, 1)))[0].box


def softplus(u):
    return log(1 + exp(u))


def rate(q):
    return named("R", log2(exp(q) / (1 + g * exp(q))))


def at_the_midpoint(f, u, v):
    return f((u + v) / 2) <= (f(u) + f(v)) / 2


TRUE = {
    "three points": ([], 3 * softplus((x + y + z) / 3) <= sum(map(softplus, (x, y, z)))),
    "any weight": ([], rate(t * x + (1 - t) * y) >= t * rate(x) + (1 - t) * rate(y)),
    "weights that sum to 1": (
        [s + t == 1],
        s * log(1 + a) + t * log(1 + b) <= log(1 + s * a + t * b),
    ),
    "x log x": ([a > 0, b > 0], at_the_midpoint(lambda u: u * log(u), a, b)),
    "a square of a convex term": ([], at_the_midpoint(lambda u: softplus(u) ** 2, x, y)),
    "a function with no rule of its own": ([], at_the_midpoint(lambda u: -erf(u), a, b)),
    "a remainder for algebra": (
        [],
        softplus(x) + z**2 + 1 >= 2 * z + softplus(y) + (x - y) * exp(y) / (1 + exp(y)),
    ),
    "a tangent to each summand": (
        [],
        log(1 + a) + log(1 + s) <= log(1 + b) + log(1 + t) + (a - b) / (1 + b) + (s - t) / (1 + t),
    ),
    "a corner": (
        [],
        softplus(s * x + t * y) <= maximum(softplus(u * x + v * y) for u in (0, 1) for v in (0, 1)),
    ),
    "ends that vary": (
        [x <= y, y <= z],
        rate(y) - y / 2 >= minimum(rate(u) - u / 2 for u in (x, z)),
    ),
}
FALSE = {
    "the wrong way": at_the_midpoint(lambda u: -softplus(u), x, y),
    "a part that bends the wrong way": at_the_midpoint(lambda u: exp(-softplus(u)), x, y),
    "a weight of either sign": at_the_midpoint(lambda u: z * exp(u), x, y),
    "less than floats show": softplus((x + y) / 2) + exact("1e-30")
    <= (softplus(x) + softplus(y)) / 2,
    "strict at equal points": softplus((x + y) / 2) < (softplus(x) + softplus(y)) / 2,
    "a missing corner": softplus(s * x + t * y) <= maximum(softplus(x), softplus(y), softplus(0)),
    "a concave term at its ends": rate(t) - t / 2 <= maximum(rate(0), rate(1) - 0.5),
}


@pytest.mark.parametrize(("hypotheses", "conclusion"), TRUE.values(), ids=TRUE)
def test_the_kernel_accepts_the_proof(hypotheses, conclusion):
    goal = Goal(BOX, conclusion).showing(conclusion, all_of(hypotheses))
    check_proof(goal, by_convexity(Prover(200_000), goal))


@pytest.mark.parametrize("conclusion", FALSE.values(), ids=FALSE)
def test_a_false_statement_gets_no_proof(conclusion):
    assert by_convexity(Prover(20_000), Goal(BOX, conclusion)) is None


def test_a_claim_is_proved_by_it():
    @claim(over=dict.fromkeys("pq", array(2, (None, None))))
    def log_sum_exp(p, q):
        return at_the_midpoint(lambda u: log(exp(u).sum()), p, q)

    result = check(log_sum_exp)
    assert (result.verdict, result.record["trust"]) == ("proved", "kernel")
