"""The rules `series` and `limit`: what they leave to prove, and false goals for each premise."""

import pytest

from powerproof.verify import cos, erf, exact, exp, implies, log, pi, sin, sqrt
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected, encode
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import defined, variable
from powerproof.verify.kernel.truth import truth_at

x, y = variable("x"), variable("y")
GRID = [exact(n) / 8 for n in range(-8, 9)]
RIGHT, LEFT, BOTH = (0, "1/4"), ("-1/4", 0), ("-1/4", "1/4")
BLURRED_ZERO = 10**70 * (pi - pi)


def goal(formula, ends=RIGHT):
    start = Goal(declare({"x": ends, "y": (1, 2)})[0].box, formula)
    return premises(start, ["assume"])[0] if formula.op == "implies" else start


def holds_on_grid(checked):
    low, high = checked.box["x"]
    points = (u for u in GRID if low <= u.value <= high)
    return all(truth_at(checked.formula, {"x": u, "y": exact(1)}) for u in points)


def series(centre=0, root=1, order=10):
    return ["series", "x", encode(exact(centre)), root, order]


def limit(side=">", root=1, order=10):
    return ["limit", "x", side, root, order]


SOUND = [
    (goal(exp(x) >= 1 + x, BOTH), series(), 1),
    (goal(sin(x) <= x), series(), 1),
    (goal(sin(x) >= x, LEFT), series(), 1),
    (goal(implies(x != 0, sin(x) / x < 1), BOTH), series(), 1),
    (goal(implies(x > 0, defined(1 / (x - sin(x))))), series(), 1),
    (goal(implies(sin(x) >= 0, x**3 >= 0), BOTH), series(), 1),
    (goal((y >= 1) & (exp(x * y) >= 1)), series(), 1),
    (goal(sqrt(x) >= x), series(root=2), 1),
    (goal(sin(x) ** 2 + cos(x) ** 2 == 1), series(), 1),
    (goal(x >= 0), series(root=1000, order=80), 1),
    (goal(x >= 0), series(order=1), 1),
    (goal(sin(x) < x, ("1/8", "1/4")), series(), 0),
    (goal(sin(x) > x, ("-1/4", "-1/8")), series(), 0),
    (goal(sin(4 * x) <= 1, ("3/8", "1/2")), series(pi / 8), 1),
    (goal(implies(x > 0, sin(x) / x < 1)), limit(), 3),
    (goal(implies(x < 0, sin(x) / x < 1), LEFT), limit("<"), 3),
    (goal(implies(x > 0, x**2 / x >= 0)), limit(), 3),
    (goal(implies(x > 0, x / x >= 1)), limit(), 3),
    (goal(implies(x > 0, erf(1 / x) < 1)), limit(), 3),
    (goal(implies(x > 0, sqrt(x) > 0), (0, None)), limit(root=2), 3),
]
LEAVE_A_FALSE_GOAL = {
    "equal at the centre": (goal(exp(x) > 1 + x, BOTH), series()),
    "undefined at the left end": (goal(sin(x) / x <= 1), series()),
    "undefined at the right end": (goal(sin(x) / x <= 1, LEFT), series()),
    "intervals cannot place the centre": (goal(x != 0, BOTH), series(BLURRED_ZERO)),
    "a range of one point": (goal(x > 0, (0, 0)), series()),
    "the end is included": (goal(x**2 / x > 0), limit()),
    "the right end is included": (goal(x**2 / x < 0, LEFT), limit("<")),
    "the limit is negative": (goal(implies(x > 0, 6 * x > 1)), limit()),
    "the limit is zero, and it falls": (goal(implies(x > 0, -x >= 0)), limit()),
    "it falls leftwards": (goal(implies(x < 0, x >= 0), LEFT), limit("<")),
    "it is flat": (goal(implies(x > 0, x / x > 1)), limit()),
    "a pole on the way": (goal(implies(x > 0, 1 / (1 - 8 * x) >= 1)), limit()),
    "a hypothesis hides the fall": (goal(implies(x**3 >= 1, x**2 >= 2 * x), (0, 1)), limit()),
}
REJECTED = {
    "fails on the left": (goal(sin(x) <= x, BOTH), series()),
    "fails on the right": (goal(sin(x) >= x, BOTH), series()),
    "fails right of a negative centre": (goal(x <= -1, (-1, 0)), series(-1)),
    "fails right of a blurred centre": (goal(x <= 0), series(BLURRED_ZERO)),
    "fails left of a blurred centre": (goal(x >= 0, LEFT), series(BLURRED_ZERO)),
    "fails at the right end": (goal(x * (1 - 4 * x) > 0), series()),
    "fails at the left end": (goal(x * (1 + 4 * x) < 0, LEFT), series()),
    "fails at the far end, with a root": (goal(x < exact("1/4")), series(root=2)),
    "fails very near the centre": (goal(x**2 >= exact("1e-90") * x), series()),
    "fails past the order": (goal(exp(x) - x**30 >= exp(x)), series()),
    "fails for one y": (goal(exp(x * y) <= exp(1.9 * x)), series()),
    "fails just above a tangent": (goal(sin(4 * x) < 1 - exact("1e-70"), (0, 1)), series(pi / 8)),
    "an identity is not strict": (goal(sin(x) ** 2 + cos(x) ** 2 < 1), series()),
    "undefined on one side": (goal(defined(sqrt(x)), BOTH), series(root=2)),
    "an undefined hypothesis excuses nothing": (goal(implies(log(-x) > 0, x < 0)), series()),
    "the centre varies": (goal(x >= 0), series(y)),
    "the centre is undefined": (goal(x >= 0), series(log(0))),
    "the centre is too large": (goal(x >= 0), series(exp(10**10))),
    "the range is unbounded": (goal(x >= 0, (0, None)), series()),
    "no root": (goal(x >= 0), series(root=0)),
    "too high a root": (goal(x >= 0), series(root=1001)),
    "no order": (goal(x >= 0), series(order=0)),
    "too high an order": (goal(x >= 0), series(order=81)),
    "it rises from minus infinity": (goal(implies(x > 0, -1 / x >= 0)), limit()),
    "it rises like a log": (goal(implies(x > 0, log(x) >= 0)), limit()),
    "the range has no such end": (goal(x >= 0, (None, 1)), limit()),
    "an equation has no slope": (goal(implies(x > 0, x == 0)), limit()),
    "no such side": (goal(x >= 0), limit("<>")),
    "no such variable": (goal(x >= 0), ["series", "z", "0", 1, 10]),
    "no such variable for a limit": (goal(x >= 0), ["limit", "z", ">", 1, 10]),
}


@pytest.mark.parametrize(("start", "step", "count"), SOUND, ids=range(len(SOUND)))
def test_a_fitting_step_leaves_true_goals(start, step, count):
    left = premises(start, step)
    assert len(left) == count
    assert all(map(holds_on_grid, left))


@pytest.mark.parametrize(("start", "step"), LEAVE_A_FALSE_GOAL.values(), ids=LEAVE_A_FALSE_GOAL)
def test_a_false_goal_leaves_a_false_premise(start, step):
    assert not holds_on_grid(start)
    assert not all(map(holds_on_grid, premises(start, step)))


@pytest.mark.parametrize(("start", "step"), REJECTED.values(), ids=REJECTED)
def test_a_step_that_does_not_fit_is_rejected(start, step):
    with pytest.raises(Rejected):
        premises(start, step)
