"""Each rule is given a proof that it should accept, and false goals that lean on each premise."""

import pytest

from powerproof.verify import all_of, any_of, exact, exp, implies, log, sqrt
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected, encode
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.rules import check_proof, premises
from powerproof.verify.kernel.terms import Term, variable
from powerproof.verify.kernel.truth import truth_at

x, y = variable("x"), variable("y")
BALL, ASSUME = ["ball"], ["assume"]
GRID = [exact(n) / 4 for n in range(-12, 13)]


def goal(formula, of_x=(0, 1), of_y=(0, 1)):
    start = Goal(declare({"x": of_x, "y": of_y})[0].box, formula)
    return start.showing(*formula.args[::-1]) if formula.op == "implies" else start


def holds_on_grid(checked):
    xs, ys = (
        [v for v in GRID if checked.box[n].low <= v.value <= checked.box[n].high]
        if n in checked.formula.free
        else GRID[:1]
        for n in "xy"
    )
    return all(truth_at(checked.formula, {"x": u, "y": v}) for u in xs for v in ys)


def monotone(anchor, sides, strictly=False):
    return ["monotone", "x", encode(exact(anchor)), sides, strictly]


def factor(scale, rest):
    return ["factor", encode(exact(scale)), encode(exact(rest))]


SOUND = [
    (goal(implies(x >= 0.5, x > 0.25)), BALL),
    (goal(x - x <= 0), ["mean value"]),
    (goal(log(4) == 2 * log(2)), ["exact"]),
    (goal((x >= 0) & (x <= 1)), ["each"]),
    (goal((x <= 0.5) | (x >= 0.25)), ["choose", 0]),
    (goal((x <= 0.5) | (x >= 0.25)), ["choose", 1]),
    (goal(x >= 0), ["split", "x", "1/2"]),
    (goal(x >= 0), ["split", "x", "0"]),
    (goal(x >= 0), ["split", "x", "1"]),
    (goal(x >= 2, (2, None)), ["invert", "x"]),
    (goal((x >= 0.5) & (x <= 2), (0.5, 2)), ["invert", "x"]),
    (goal(x <= -0.5, (None, -0.5)), ["invert", "x"]),
    (goal(implies(y == 2 * x, x <= 0.5)), ["substitute", 0]),
    (goal(implies((x > 0) & (2 * x == y) & (x < 1), y > 0)), ["substitute", 1]),
    (goal(implies((x == y) & (x > 0), y > 0)), ["substitute", 0]),
    (goal(x * y >= 0), factor(1, x * y)),
    (goal(x * exp(x) >= 0), factor(exp(x), x)),
    (goal(x + 1 > x), factor(1, 1)),
    (goal(x + 1 != x), factor(1, -1)),
    (goal(x + x == 2 * x), factor(1, 0)),
    (goal(x + x == 2 * x), ["sympy"]),
    (goal(x + x <= 2 * x), ["sympy"]),
    (goal(log(1 + x) <= x, (0, None)), monotone(0, ">")),
    (goal(log(1 + x) <= x, (-0.5, 0)), monotone(0, "<")),
    (goal(1 + x <= exp(x), (None, None)), monotone(0, "<>")),
    (goal(sqrt(x) + sqrt(1 - x) * 0 >= 0), monotone(0, ">")),
    (goal(x - x >= 0, (-1, 1)), monotone(0, "<>")),
    (goal(implies(x != 0, x**2 > 0), (-1, 1)), monotone(0, "<>", True)),
    (goal(implies(x >= y, x**3 >= y**3)), monotone(y, ">")),
    (goal(implies(x <= y, x**3 <= y**3)), monotone(y, "<")),
    (goal(implies(y > 0, x + y > 0)), monotone(0, ">")),
    (goal(x * (1 - x) >= 0), ["concave", "x"]),
    (goal(x >= 0), ["concave", "x"]),
    (goal(sqrt(x) >= x), ["concave", "x"]),
    (goal(x**3 >= 0), ["ends", "x"]),
    (goal(x - x >= 0), ["ends", "x"]),
    (goal(1 + x <= 2), ["log of sides"]),
    (goal(x >= 0), ["series", "x", "0", 1, 4]),
    (goal(implies(x > 0, x**2 / x > 0)), ["limit", "x", ">", 1, 4]),
    (goal(implies(x < 0, x**2 / x <= 0), (-1, 0)), ["limit", "x", "<", 1, 4]),
    (goal(x >= 0), ["cases", encode(x < y)]),
]

UNSOUND = {
    "one conjunct fails": (goal((x >= 0) & (x < 1)), ["each"]),
    "no disjunct holds at 1/2": (goal((x < 0.5) | (x > 0.5)), ["choose", 0]),
    "the same disjunct twice": (goal(any_of([x < 0.5, x < 0.5])), ["choose", 1]),
    "the lower half fails": (goal(x > 0), ["split", "x", "1/2"]),
    "the upper half fails": (goal(x < 1), ["split", "x", "1/2"]),
    "the near end fails": (goal(x > 2, (2, None)), ["invert", "x"]),
    "the far part fails": (goal(x < 3, (2, None)), ["invert", "x"]),
    "fails only at 1": (goal(x != 1, (0.5, None)), ["invert", "x"]),
    "the negative far part fails": (goal(x > -3, (None, -2)), ["invert", "x"]),
    "the value is undefined": (goal(implies(y == 1 / x, x > 0)), ["substitute", 0]),
    "the value is at the end": (goal(implies(y == 2 * x, x < 0.5)), ["substitute", 0]),
    "the scale is negative": (goal(-x >= 0), factor(-1, x)),
    "the scale touches zero": (goal(x > 0), factor(x, 1)),
    "the rest is only weak": (goal(x > 0), factor(1, x)),
    "the rest has a zero": (goal(x != 0), factor(1, -x)),
    "the scale has a zero": (goal(x != 0), factor(x, -1)),
    "the gap has a hole": (goal(x / x >= 0), factor(1, 1)),
    "sympy cancelled a hole": (goal(x / x == 1), ["sympy"]),
    "negative at the anchor": (goal(x >= 0.25), monotone(0, ">")),
    "zero at the anchor": (goal(x > 0), monotone(0, ">")),
    "zero at the anchor, strictly": (goal(x > 0), monotone(0, ">", True)),
    "flat, strictly": (goal(implies(x > 0, x - x > 0)), monotone(0, ">", True)),
    "flat leftwards, strictly": (goal(implies(x < 1, x - x > 0)), monotone(1, "<", True)),
    "falls to the right": (goal(-x >= 0), monotone(0, ">")),
    "falls to the left": (goal(x >= 1), monotone(1, "<")),
    "left side ignored": (goal(x >= 0.5), monotone(0.5, ">")),
    "right side ignored": (goal(x <= 0.5), monotone(0.5, "<")),
    "anchor beyond the range": (goal(x**2 <= 1, (2, 3)), monotone(0, "<")),
    "anchor across a pole": (goal(-1 / x >= 1, (1, 2)), monotone(-1, ">")),
    "a pole at the far end": (goal(1 / (1 - x) >= 1), monotone(0, ">")),
    "a pole on the way": (goal(implies(x**2 != 1, 1 / (1 - x) >= 1), (0, 2)), monotone(0, ">")),
    "a hypothesis hides the fall": (
        goal(implies(x**3 >= 1, x**2 - 2 * x >= 0), (0, 2)),
        monotone(0, ">"),
    ),
    "a kink": (goal(0.5 - abs(x - 0.5) >= 0, (0, 2)), monotone(0, ">")),
    "slightly convex": (goal(x * (x - 1) / 4 >= 0), ["concave", "x"]),
    "convex": (goal(x * (x - 1) >= 0), ["concave", "x"]),
    "logs keep the order": (goal(1 + x <= 1.5), ["log of sides"]),
    "logs keep strictness": (goal(1 + x < 2), ["log of sides"]),
    "logs of negative sides": (goal(-1 - x >= -1), ["log of sides"]),
    "low end fails": (goal(x > 0), ["concave", "x"]),
    "high end fails": (goal(x < 1), ["concave", "x"]),
    "dips between the ends": (goal(x * (x - 1) >= 0), ["ends", "x"]),
    "a hypothesis hides an end": (goal(implies(x**3 > 0, x >= 0.5)), ["ends", "x"]),
}

INAPPLICABLE = [
    (goal(x > 0), BALL),
    (goal(x < 0), BALL),
    (goal(x - x < 0), ["mean value"]),
    (goal(x * x < x), ["mean value"]),
    (goal(log(4) < 2 * log(2)), ["exact"]),
    (goal(log(0) < 1), ["exact"]),
    (goal(x >= 0), ["exact"]),
    (goal(x - x < 0), ["sympy"]),
    (goal((x > 0) | (x > 1)), ["each"]),
    (goal((x > 0) & (x > 1)), ["choose", 0]),
    (goal((x > 0) & (x > 1)), ASSUME),
    (goal((x > 0) | (x > 1)), ["choose", 2]),
    (goal((x > 0) | (x > 1)), ["choose", -1]),
    (goal(x > 0), ["split", "x", "2"]),
    (goal(x > 0), ["split", "x", "-1"]),
    (goal(x > 0), ["split", "z", "0"]),
    (goal(x > 0), ["split", "x", 0.5]),
    (goal(x > 0, (0, None)), ["invert", "x"]),
    (goal(x > 0, (-1, 0)), ["invert", "x"]),
    (goal(x > 0, (1, 2)), ["invert", "z"]),
    (goal(implies(x == x * y, x > 0)), ["substitute", 0]),
    (goal(implies(x**2 == y**2, x > 0)), ["substitute", 0]),
    (goal(implies(x <= y, x > 0)), ["substitute", 0]),
    (goal(implies(x == y, x > 0)), ["substitute", 1]),
    (goal(implies(x == y, x > 0)), ["substitute", -1]),
    (goal(x > 0), factor(1, 1)),
    (goal((x > 0) | (x > 1)), factor(1, 1)),
    (goal(x > 0), factor(variable("z"), x / variable("z"))),
    (goal(x > 0), monotone(x, ">")),
    (goal(x == 0), monotone(0, ">")),
    (goal(x > 0), monotone(0, "")),
    (goal(x > 0), ["monotone", "z", "0", ">", False]),
    (goal(x == 0), ["concave", "x"]),
    (goal(x > 0), ["concave", "z"]),
    (goal(x >= 0, (0, None)), ["concave", "x"]),
    (goal((x > 0) | (x > 1)), ["log of sides"]),
    (goal(x == 0), ["limit", "x", ">", 1, 4]),
    (goal(x >= 0), ["trust me"]),
    (goal(x >= 0), "ball"),
]


@pytest.mark.parametrize(("start", "step"), SOUND, ids=lambda value: str(value)[-40:])
def test_a_fitting_step_leaves_true_goals(start, step):
    assert all(map(holds_on_grid, premises(start, step)))


@pytest.mark.parametrize(("start", "step"), UNSOUND.values(), ids=UNSOUND)
def test_a_false_goal_always_leaves_a_false_premise(start, step):
    assert not holds_on_grid(start)
    assert not all(map(holds_on_grid, premises(start, step)))


@pytest.mark.parametrize(("start", "step"), INAPPLICABLE, ids=lambda value: str(value)[-40:])
def test_a_step_that_does_not_fit_is_rejected(start, step):
    with pytest.raises(Rejected):
        premises(start, step)


def test_a_proof_closes_each_goal_once_and_in_order():
    start = goal((x <= 1) & (x - x <= 0))
    proof = [["each"], BALL, ["mean value"]]
    check_proof(start, proof)
    for broken in ([], proof[:-1], [*proof, BALL], [proof[0], proof[2], proof[1]], None):
        with pytest.raises(Rejected):
            check_proof(start, broken)


def test_substitution_asks_that_the_value_be_defined_and_uses_up_its_equation():
    start = goal(implies((x >= 0) & (y == 1 / x) & (x <= 1), y > 0))
    defined, reduced = premises(start, ["substitute", 1])
    assert defined.conclusion.op == "defined"
    assert all_of(defined.hypotheses) is (x >= 0) & (x <= 1)
    assert "y" not in reduced.formula.free


def test_a_solver_s_step_counts_only_if_the_solver_confirms_it():
    start = goal(x >= 0)
    check_proof(start, [["z3"]], lambda solver, asked: (solver, asked) == ("z3", start))
    with pytest.raises(Rejected, match="z3 does not confirm"):
        check_proof(start, [["z3"]])


def test_assuming_moves_the_hypothesis_out_of_the_conclusion():
    (left,) = premises(Goal(goal(x > 0).box, implies(x > y, x > 0)), ASSUME)
    assert left.conclusion is (x > 0)
    assert all_of(left.hypotheses) is (x > y)


def test_a_term_that_a_step_cannot_handle_is_a_rejection():
    with pytest.raises(Rejected, match="cannot handle"):
        check_proof(goal(Term("gamma", x) > 0), [BALL])
