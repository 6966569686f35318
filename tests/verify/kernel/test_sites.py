"""Points that are located by a crossing: what they show, and a false case for each premise."""

import pytest

from powerproof.verify import exact, exp, for_all, implies, log, maximum, probability, sqrt, uniform
from powerproof.verify.kernel.encoding import Rejected, encode
from powerproof.verify.kernel.intervals import ABOVE, BELOW
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.sites import Site, crossing
from powerproof.verify.kernel.terms import Node, ordered, variable

x, y, t0, t1 = map(variable, ("x", "y", "t0", "t1"))
HALF, TINY = exact("1/2"), exact("1e-9")


def stated(formula, ends=(-5, 5)):
    return for_all({"x": ends, "y": ends}, lambda **_: formula)


def located(formula, equations, radius, **path):
    places = {node: place for place, node in enumerate(ordered(formula))}
    return {
        "sides that cross": [
            [places[side] if isinstance(side, Node) else side for side in sides]
            for sides in equations
        ],
        "path": {name: encode(exact(value)) for name, value in path.items()},
        "radius": radius,
    }


def refutation(formula, equations, radius="1/100", ends=(-5, 5), **path):
    return judge(stated(formula, ends), {"crossing": located(formula, equations, radius, **path)})


def test_a_change_of_sign_refutes_and_shows_its_certain_digits():
    path = exact("1.5052414957928834") + t0
    finding = refutation(exp(x) != 3 + x, [(3 + x, exp(x))], f"1/{10**15}", x=path)
    assert (finding.verdict, finding.trust) == ("refuted", "kernel")
    assert finding.witness["x"].value == "≈1.505241496"


def test_a_point_of_a_curve_refutes_and_its_exact_coordinates_stay_exact():
    formula = implies(exp(x) == y + x, x < 1)
    finding = refutation(formula, [(y + x, exp(x))], x=HALF * 3 + t0, y=3)
    assert finding.verdict == "refuted"
    assert finding.witness["y"] is exact(3)


@pytest.mark.parametrize(
    ("formula", "sides", "path"),
    [
        ((log(1 + x) - HALF) ** 2 > 0, (log(1 + x), "1/2"), exact("13/20") - t0),
        (log(1 + x) ** 2 + HALF**2 > log(1 + x), (log(1 + x), "1/2"), exact("13/20") - t0),
        (exp(x) / (3 + x) + (3 + x) / exp(x) > 2, (exp(x), 3 + x), exact("3/2") - t0),
        ((exp(x) < 3 + x) | (exp(x) > 3 + x), (exp(x), 3 + x), exact("3/2") - t0),
        (maximum(x, 2 * x) != 0, (maximum(x, 2 * x), "0"), -t0),
        (exp(x) - 3 != x, (x, exp(x) - 3), exact("3/2") + t0),
        (x != 1, ("1", x), exact("101/100") + t0),
        (x != 1, ("1", x), exact("99/100") + t0),
    ],
)
def test_what_follows_from_the_equation_is_decided(formula, sides, path):
    assert refutation(formula, [sides], x=path).verdict == "refuted"


TWO = implies((x * x + y * y == 1) & (exp(x) == 2 * y), x < 0)
BOTH = [(x * x + y * y, "1"), (exp(x), 2 * y)]
SLANTED = {
    "x": exact("0.52896") - exact("0.4") * t0 - exact("0.34") * t1,
    "y": exact("0.84858") - exact("0.34") * t0 + exact("0.21") * t1,
}


def test_two_equations_hold_together_if_each_crosses_between_its_own_faces():
    assert refutation(TWO, BOTH, **SLANTED).verdict == "refuted"
    assert refutation(TWO, BOTH[::-1], **SLANTED).certificate_rejected


PARALLEL = implies((x + y == 0) & (y + x == TINY), x > 1)
FALSE_CASES = {
    "the gap stays above zero": (x != 9, [(x, "9")], {"x": -t0}),
    "the gap stays below zero": (x != -9, [(x, "-9")], {"x": -t0}),
    "the gap only comes close": (x**2 + TINY != 0, [("0", x**2 + TINY)], {"x": t0}),
    "the sign changes across a pole": (1 / x != 0, [("0", 1 / x)], {"x": t0}),
    "the sign jumps": (x / abs(x) != 0, [("0", x / abs(x))], {"x": t0}),
    "the root is a hole": (x + 0 / x != 0, [("0", x + 0 / x)], {"x": t0}),
    "the path has a pole": (x != 0, [("0", x)], {"x": TINY / t0}),
    "the root is out of range": (x != 5 + TINY, [(5 + TINY, x)], {"x": 5 + t0}),
    "the equation is another one": (x * x != -1, [("0", x)], {"x": t0}),
    "the formula holds at the root": (x**2 >= 0, [("0", x)], {"x": t0}),
    "the formula is undefined at the root": (log(x) * 0 > 1, [("0", x)], {"x": t0}),
    "a hypothesis fails at the root": (
        implies(exp(x) > 1, 2 * x != 0),
        [("0", 2 * x)],
        {"x": TINY + t0},
    ),
    "a hypothesis is undefined at the root": (
        implies(1 / x**2 > 0, 2 * x != 0),
        [("0", 2 * x)],
        {"x": TINY + t0},
    ),
    "another coordinate is undefined": (
        (x != 0) & (y < 9),
        [("0", x)],
        {"x": t0, "y": sqrt(t0 - 1)},
    ),
    "each equation crosses, but never both at once": (
        PARALLEL,
        [("0", x + y), (TINY, y + x)],
        {"x": t0, "y": t1},
    ),
    "the second equation does not cross": (
        PARALLEL,
        [("0", x + y), (TINY, y + x)],
        {"x": t0, "y": 0},
    ),
    "a parameter has no equation": (x != 0, [("0", x)], {"x": t0 + t1}),
    "the path mentions a variable": (x != 0, [("0", x)], {"x": t0 + x}),
    "one coordinate mentions a variable": ((x != 0) | (y > 9), [("0", x)], {"x": t0, "y": y}),
    "a side is a formula": (x != 0, [(x != 0, x)], {"x": t0}),
}


@pytest.mark.parametrize("case", FALSE_CASES)
def test_each_premise_is_needed(case):
    formula, equations, path = FALSE_CASES[case]
    assert refutation(formula, equations, **path).certificate_rejected


@pytest.mark.parametrize("radius", ["-1/100", "0", 1, None])
def test_the_radius_is_a_positive_rational(radius):
    assert refutation(x != 0, [(x, "0")], radius, x=t0).certificate_rejected


@pytest.mark.parametrize(
    "sides", [[0], [0, 1, 1], "01", [1, -3], [1, 3], [1, 99], [1, ["var", "z"]], [None, 0]]
)
def test_malformed_sides_are_rejected(sides):
    evidence = located(x != 0, [("0", x)], "1", x=t0)
    assert judge(stated(x != 0), {"crossing": evidence}).verdict == "refuted"
    for pairs in ([sides], [*evidence["sides that cross"], sides]):
        damaged = evidence | {"sides that cross": pairs}
        assert judge(stated(x != 0), {"crossing": damaged}).certificate_rejected


def test_a_coordinate_that_cannot_be_enclosed_could_be_anything():
    assert Site({"x": log(0)}).enclosure("x") == (BELOW, ABOVE)


def test_a_crossing_shows_that_a_proved_statement_is_not_empty():
    formula = implies(exp(x) == 3 + x, x < 6)

    def finding(start):
        point = located(formula, [(3 + x, exp(x))], "1/100", x=exact(start) + t0)
        return judge(stated(formula), {"proof": [["ball"]], "points": [point]})

    assert finding("3/2").verdict == "proved"
    assert finding("1").certificate_rejected


def test_a_crossing_may_not_stand_beside_a_proof():
    evidence = {"crossing": located(x != 0, [("0", x)], "1", x=t0), "proof": []}
    assert judge(stated(x != 0), evidence).certificate_rejected


def test_a_side_counts_as_zero_only_if_the_other_side_is():
    double = encode(2 * x)
    assert refutation(x != 0, [(double, "0")], "1", x=-t0).verdict == "refuted"
    assert refutation(x != 0, [(double, "1")], "1", x=-t0).certificate_rejected


def test_a_probability_may_jump_over_a_value():
    chance = probability(lambda h: x * h > 0, uniform(1, 2))
    with pytest.raises(Rejected, match="may jump"):
        crossing({"x": t0}, HALF.value, ((HALF, chance),))


def test_a_proof_cannot_stand_in_for_the_formula_s_value_at_a_crossing():
    evidence = {"crossing": located(x < 9, [("0", x)], "1", x=t0), "because": [["z3"]]}
    assert judge(stated(x < 9), evidence, lambda solver, goal: True).certificate_rejected
