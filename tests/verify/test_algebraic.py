"""Each algebraic strategy finds a proof that the kernel accepts with no solver."""

import pytest

from powerproof.verify import (
    all_of,
    derivative,
    exact,
    exp,
    expectation,
    exponential,
    implies,
    log,
    maximum,
    sqrt,
)
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected
from powerproof.verify.kernel.goals import Goal, read_term
from powerproof.verify.kernel.rules import check_proof
from powerproof.verify.kernel.terms import variable
from powerproof.verify.methods.prover import Prover
from powerproof.verify.methods.tactics import written

a, b, c, d, t, x, y, z = map(variable, "abcdtxyz")
RANGES = dict.fromkeys("abcd", (0, None)) | dict.fromkeys("xyz", (None, None)) | {"t": (0, 1)}
BOX = declare(RANGES)[0].box
THIRD = exact("1/3")


def cyclic(term, p=a, q=b, r=c):
    return term(p, q, r) + term(q, r, p) + term(r, p, q)


def efficiency(power):
    return log(1 + d * power) / (power + c)


TRUE = {
    "squares": (True, (x**2 + y**2 + z**2) ** 2 >= 3 * cyclic(lambda p, q, _: p**3 * q, x, y, z)),
    "squares after a multiplier": (True, x**4 * y**2 + x**2 * y**4 + 1 >= 3 * x**2 * y**2),
    "an ordering": (True, cyclic(lambda p, q, r: p**2 * (p - q) * (p - r)) >= 0),
    "a unit sum": (a + b + c == 1, a**2 * b + b**2 * c + c**2 * a <= exact("4/27")),
    "a bound on a product": (a * b * c >= 1, a**3 + b**3 + c**3 >= 3),
    "two forms": (a + b + c == a * b * c, a * b + b * c + c * a >= 9),
    "slacks": (
        (a + b > c) & (b + c > a) & (c + a > b),
        a**2 + b**2 + c**2 < 2 * cyclic(lambda p, q, _: p * q),
    ),
    "a sum of roots": (True, cyclic(lambda p, q, _: sqrt(p * p + q * q)) >= sqrt(2) * (a + b + c)),
    "roots that touch at 1/2": (
        True,
        cyclic(lambda p, q, _: sqrt(p**2 + (1 - q) ** 2), x, y, z) >= 3 / sqrt(2),
    ),
    "a cube root": (True, (a * b * c) ** THIRD <= (a + b + c) / 3),
    "a sum of cube roots": (True, cyclic(lambda p, q, r: (p * p * q) ** THIRD) <= a + b + c),
    "roots on both sides": (
        True,
        cyclic(lambda p, q, _: sqrt(p * p - p * q + q * q))
        <= cyclic(lambda p, q, _: sqrt(2 * p * p + 2 * q * q)),
    ),
    "roots in denominators": (True, cyclic(lambda p, q, r: p / (p + sqrt((p + q) * (p + r)))) <= 1),
    "a strict sum of roots": (True, cyclic(lambda p, q, r: sqrt(p / (q + r))) > 2),
    "roots of monomials": (a * b * c == 1, cyclic(lambda p, q, r: p / (sqrt(q) + sqrt(r))) >= 1.5),
    "degrees that need a root": (a * b * c == 1, cyclic(lambda p, q, r: 1 / p**3 / (q + r)) >= 1.5),
    "degrees on a sphere": (a**2 + b**2 + c**2 == 3, a / b + b / c + c / a >= 9 / (a + b + c)),
    "roots of numbers": (True, (a**3 + b**3) ** THIRD >= (a + b) * exact(2) ** THIRD / 2),
    "lengths of vectors": (
        True,
        sqrt(x**2 + 4) + sqrt(y**2 + 1) + sqrt(z**2 + 4 * a**2)
        >= sqrt((x + y + z) ** 2 + (3 + 2 * a) ** 2),
    ),
    "tangent lines": (a + b + c + d == 4, sum(1 / (1 + v**2) for v in (a, b, c, d)) >= 2),
    "a root by its equation": (b**2 == 1 + 3 * a, log(1 + 3 * a) * b <= 3 * a),
    "an equation of exponentials": (exp(x) == a + b, x <= a + b - 1),
    "an equation of logs, and a chord": (
        (a >= b) & (log(1 + (1 - c) * b / (1 + c * b)) == (1 - t) * log(1 + b)),
        log(1 + c * a) >= t * log(1 + a),
    ),
    "merged logs": (True, 2 * log(1 + (a + b) / 2) >= log(1 + a) + log(1 + b)),
    "a log below its root": (True, log(a * b) <= a + b - 2),
    "a tangent to a log": (
        derivative(efficiency(a), a) * (b - a) <= 0,
        efficiency(b) <= efficiency(a),
    ),
    "alternatives": ((x <= y) | (x >= y + a), (x - y) * (x - y - a) >= 0),
    "kinks": (True, maximum(x, y) ** 3 >= (x**3 + y**3) / 2),
}


def goal(hypothesis, conclusion):
    positive = [v > 0 for v in (a, b, c, d) if v.value in all_of([hypothesis, conclusion]).free]
    return Goal(BOX, implies(all_of([*positive, hypothesis]), conclusion))


@pytest.mark.parametrize(("hypothesis", "conclusion"), TRUE.values(), ids=TRUE)
def test_a_proof_is_found_and_fits_no_stronger_statement(hypothesis, conclusion):
    start = goal(hypothesis, conclusion)
    proof = Prover(400_000).deepening(start, 2)
    check_proof(start, proof)
    left, right = conclusion.args
    with pytest.raises(Rejected):
        check_proof(goal(hypothesis, left + exact("1e-30") <= right), proof)


def test_a_polynomial_too_long_for_a_semidefinite_program_is_covered_by_pairs():
    many = [variable(f"v{k}") for k in range(24)]
    gap = sum(p**2 + 2 * q**2 - 3 * p * q for p, q in zip(many, many[1:] + many[:1], strict=True))
    start = Goal(declare({v.value: (None, None) for v in many})[0].box, gap >= 0)
    check_proof(start, Prover(30_000).by_algebra(start))


def test_a_statement_that_fails_by_less_than_floats_show_is_not_proved():
    start = goal(True, x**2 + y**2 >= (2 + exact("1e-20")) * x * y)
    assert Prover(40_000).deepening(start, 1) is None


def test_a_step_holds_any_term_at_the_cost_of_its_size():
    start, term = goal(True, log(a) <= a), expectation(lambda h: log(a) * h, exponential(b))
    for level in range(150):
        term = term * (term + level)
    data = written(term, start)
    assert read_term(start, data) is term
    assert len(str(data)) < 20_000
