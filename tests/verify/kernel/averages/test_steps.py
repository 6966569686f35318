"""Each rule is given proofs that it should accept, and a false goal for each of its premises."""

from itertools import product

import pytest

from powerproof.verify import (
    all_of,
    erf,
    exact,
    exp,
    expectation,
    expint,
    exponential,
    implies,
    log,
    normal,
    pi,
    probability,
    sqrt,
    uniform,
)
from powerproof.verify.kernel.averages.steps import denied
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected, encode
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.rules import check_proof, premises
from powerproof.verify.kernel.terms import ONE, ZERO, Node, defined, substitute, variable
from powerproof.verify.kernel.truth import truth_on

x, u = variable("x"), variable("$u")
EXP, UNIT, GAUSS = exponential(1), uniform(0, 1), normal(0, 1)
HALF, TWO = exact("1/2"), exact(2)
GRID = [exact(value) for value in (-3, -1, "-1/2", 0, "1/4", "1/2", "3/4", 1, 2, 3)]
BOX = declare({"x": (0, 1)})[0].box


def E(f, law=EXP):
    return expectation(f, law)


def Pr(f, law=EXP):
    return probability(f, law)


def written(step):
    if isinstance(step, list):
        return [*map(written, step)]
    return encode(step) if isinstance(step, Node) else step


def failing(conclusion, step):
    """The places of the premises that are not true all over the grid."""

    def holds(goal):
        names = sorted(goal.formula.free)
        axes = ([v for v in GRID if goal.box[n].low <= v.value <= goal.box[n].high] for n in names)
        points = (dict(zip(names, row, strict=True)) for row in product(*axes))
        return all(truth_on(substitute(goal.formula, at), {}, algebra=True) for at in points)

    needed = premises(Goal(BOX, conclusion), written(step))
    return [index for index, goal in enumerate(needed) if not holds(goal)]


EXISTENCE = {
    "a log at the end of the support": (E(log), False, []),
    "a log at the middle of the normal law": (E(lambda h: log(abs(h)), GAUSS), False, []),
    "a bounded function of a pole": (E(lambda h: log(h) + erf(1 / (1 - h)), UNIT), False, []),
    "a root at the end of the support": (E(lambda h: 1 / sqrt(h)), False, []),
    "an event": (Pr(lambda h: log(h) < x), False, []),
    "a continuous integrand": (E(lambda h: 1 / (2 - h), UNIT), True, []),
    "nested": (E(lambda g: E(lambda h: g * log(h))), False, []),
    "a mean of 0": (E(lambda h: h, exponential(x)), False, [0]),
    "an event's invalid law": (Pr(lambda h: h > 0, normal(0, x)), False, [0]),
    "ends in the wrong order": (E(lambda h: h, uniform(1, x)), True, [0]),
    "an undefined parameter": (E(lambda h: 1, normal(1 / x, 1)), False, [0]),
    "an undefined integrand": (E(lambda h: sqrt(h - 1)), False, [1]),
    "an undefined event": (Pr(lambda h: (h > 0) & (sqrt(h) > 0), GAUSS), False, [1]),
    "a pole at the end": (E(lambda h: 1 / h), False, [2]),
    "a pole at the end of a closed range": (E(lambda h: 1 / (1 - h), UNIT), True, [1]),
    "a heavy tail": (E(lambda h: exp(x * h)), False, [2]),
    "a heavy tail of two variables": (E(lambda g: E(lambda h: exp(g * h), GAUSS)), False, [2]),
}


@pytest.mark.parametrize(("node", "closed", "expected"), EXISTENCE.values(), ids=EXISTENCE)
def test_existence(node, closed, expected):
    assert failing(defined(node), ["integrable", "$u", closed]) == expected


mean, below_x = E(lambda h: h), Pr(lambda h: h < x)
INTEGRALS = {
    "the mean": (mean == 1, [], [[-1 - u, erf(-1)]], []),
    "in two pieces": (mean == 1, [x], [[ZERO, -(1 + u) * exp(-u)], [-1 - u, ZERO]], []),
    "an event": (below_x == 1 - exp(-x), [x], [True, False], []),
    "a strict event": (Pr(lambda h: h > x, UNIT) == 1 - x, [x], [False, True], []),
    "a lower tail": (
        Pr(lambda h: h < 1, GAUSS) == erf(sqrt(HALF)) / 2 + HALF,
        [ONE],
        [True, False],
        [],
    ),
    "erf": (E(lambda h: h**2, GAUSS) == 1, [], [[-u, erf(u / sqrt(2)) / 2]], []),
    "erf of a root": (E(sqrt) == sqrt(pi) / 2, [], [[-sqrt(u), sqrt(pi) * erf(sqrt(u)) / 2]], []),
    "erf of a multiple of a root": (
        E(lambda h: exp(-3 * h) / sqrt(h)) == sqrt(pi) / 2,
        [],
        [[ZERO, sqrt(pi) * erf(HALF * sqrt(16 * u)) / 2]],
        [],
    ),
    "E1": (
        E(lambda h: 1 / (1 + h)) == exp(1) * expint(1),
        [],
        [[ZERO, -exp(1) * expint(1 + u)]],
        [],
    ),
    "a log at 0": (E(log, UNIT) == -1, [], [[log(u) - 1, ZERO]], []),
    "a log at 0, cut": (E(log, UNIT) == -1, [HALF], [[log(u) - 1, ZERO]] * 2, []),
    "a wrong value": (mean == 2, [], [[-1 - u, ZERO]], [4]),
    "a wrong antiderivative": (mean == 2, [], [[-2 - u, ZERO]], [0]),
    "an antiderivative that jumps": (
        E(lambda h: 0, UNIT) == 2,
        [],
        [[ZERO, (u - HALF) / abs(u - HALF)]],
        [0],
    ),
    "one that jumps at the normal law's middle": (
        E(lambda h: 0, GAUSS) == 0,
        [-ONE, ONE],
        [[ZERO, ZERO], [ZERO, u / abs(u)], [ZERO, ZERO]],
        [1, 7],
    ),
    "an event that fails": (below_x == 1, [x], [True, True], [1]),
    "an event that holds": (below_x == 0, [x], [False, False], [0]),
    "an invalid law": (E(lambda h: h, exponential(x)) == x, [], [[-x - x * u, ZERO]], [1]),
    "a cut below the support": (Pr(lambda h: h > -1) == exp(1), [-ONE], [False, True], [3]),
    "cuts out of order": (
        Pr(lambda h: h < 9, UNIT) == HALF * 3,
        [ONE, HALF],
        [True, False, True],
        [4],
    ),
    "an undefined cut": (Pr(lambda h: h < 1, GAUSS) == 0, [1 / ZERO], [False] * 2, [0, 1, 3]),
    "a part that does not fade": (mean == 0, [], [[exp(u) - 1 - u, ZERO]], [3]),
    "one that does not fade at 0": (E(lambda h: 0, UNIT) == 1, [], [[1 / u, ZERO]], [3]),
    "one that does not fade on the left": (
        E(lambda h: 0, GAUSS) == 1,
        [ZERO],
        [[sqrt(2 * pi) * exp(u**2 / 2), ZERO], [ZERO, ZERO]],
        [4],
    ),
    "an erf that falls": (
        E(lambda h: 1, GAUSS) == -1,
        [],
        [[ZERO, -erf(-u / sqrt(2)) / 2]],
        [3, 4],
    ),
    "an erf that may stand still": (E(lambda h: 0) == 1, [], [[ZERO, erf(u - u)]], [3]),
    "a root that may be 0": (E(lambda h: 0) == 1, [], [[ZERO, erf(2 * sqrt(u - u))]], [0, 4]),
    "a factor that may be 0": (E(lambda h: 0) == 1, [], [[ZERO, erf((x - x) * sqrt(u))]], [3]),
    "a piece that is another term": (
        mean == E(lambda h: 2 * h * exp(-h) * exp(h)),
        [],
        [[2 * u]],
        [0],
    ),
}


@pytest.mark.parametrize(
    ("claimed", "cuts", "pieces", "expected"), INTEGRALS.values(), ids=INTEGRALS
)
def test_closed_forms(claimed, cuts, pieces, expected):
    assert failing(claimed, ["integrate", "$u", cuts, pieces]) == expected


def test_pieces_left_as_expectations_add_up_to_the_whole():
    node = E(lambda h: h**2 + h, GAUSS)
    step = ["integrate", "$u", [-ONE, TWO], [[u**2 + u]] * 3]
    total = premises(Goal(BOX, node == 1), written(step))[-1].conclusion.args[0]
    assert truth_on(abs(total - 1) < exact("1e-8"), {})


def test_a_piece_left_as_an_expectation_captures_no_variable():
    goal = Goal(BOX, E(lambda h: 0) == 0).on("$u~", ZERO.value, ONE.value)
    step = written(["integrate", "$u", [], [[variable("$u~")]]])
    assert premises(goal, step)[-1].conclusion.free == {"$u~"}


square, above_1 = E(lambda h: h**2), Pr(lambda h: h >= 1)
pole, scaled = E(lambda h: 1 / h, UNIT), E(lambda h: x * h)
COMPARISONS = {
    "Jensen": (2 * mean - 1 <= square, [[ONE, square], [-TWO, mean]], ONE, None, []),
    "Jensen, strictly": (2 * mean - 1 < square, [[ONE, square], [-TWO, mean]], ONE, [">", ONE], []),
    "strictly below": (2 * mean - 1 < square, [[ONE, square], [-TWO, mean]], ONE, ["<", ONE], []),
    "Markov": (above_1 <= mean, [[ONE, mean], [-ONE, above_1]], ZERO, None, []),
    "linearity": (x * mean == scaled, [[ONE, scaled], [-x, mean]], ZERO, None, []),
    "two that diverge": (pole + x >= pole, [[ONE, pole], [-ONE, pole]], x, None, [0]),
    "an undefined gap": (mean * x / x >= 0, [[ONE, mean]], ZERO, None, [0]),
    "an undefined rest": (mean >= 0, [[ONE, mean]], x / x - 1, None, [1]),
    "a term of both signs": (mean >= 2, [[ONE, mean]], -TWO, None, [1]),
    "a term that is not 0": (exact(0) == mean, [[ONE, mean]], ZERO, None, [1]),
    "where the event holds": (above_1 <= 0, [[-ONE, above_1]], ZERO, None, [1]),
    "where the event fails": (above_1 >= 1, [[ONE, above_1]], -ONE, None, [2]),
    "a term that may be 0": (scaled > 0, [[ONE, scaled]], ZERO, [">", ONE], [3]),
    "strict only off the support": (scaled > 0, [[ONE, scaled]], ZERO, ["<", ZERO], [2]),
    "strict only in part": (mean > 2, [[ONE, mean]], -TWO, [">", TWO], [1]),
    "strict on the other side": (above_1 > 0, [[ONE, above_1]], ZERO, ["<", ONE], [5]),
    "strict on that side": (above_1 > 0, [[ONE, above_1]], ZERO, [">", ONE], []),
}


@pytest.mark.parametrize(
    ("claimed", "pairs", "rest", "strict", "expected"), COMPARISONS.values(), ids=COMPARISONS
)
def test_comparisons(claimed, pairs, rest, strict, expected):
    assert failing(claimed, ["average", "$u", pairs, rest, strict]) == expected


def test_five_events_give_a_goal_for_each_way_that_they_can_fall():
    events = [Pr(lambda h, n=n: h > n) for n in range(6)]

    def goals(chosen):
        step = ["average", "$u", [[ONE, event] for event in chosen], ZERO, None]
        return premises(Goal(BOX, sum(chosen) >= 0), written(step))

    assert len(goals(events[:5])) == 1 + 2**5
    with pytest.raises(Rejected):
        goals(events)


flat = E(lambda h: h, UNIT)
REFUSED = {
    "a name in use": (defined(mean), ["integrable", "x", False]),
    "a name that a statement could bind": (defined(mean), ["integrable", "u", False]),
    "no average": (defined(log(x)), ["integrable", "$u", False]),
    "existence for a comparison": (mean <= 0, ["integrable", "$u", False]),
    "a closed range that is unbounded": (defined(E(exp)), ["integrable", "$u", True]),
    "a closed range with jumps": (
        defined(E(lambda g: 1 / Pr(lambda h: g * h < 1), UNIT)),
        ["integrable", "$u", True],
    ),
    "a closed form for an inequality": (mean < 1, ["integrate", "$u", [], [[-1 - u, ZERO]]]),
    "too few pieces": (below_x == 0, ["integrate", "$u", [x], [True]]),
    "a random cut": (below_x == 0, ["integrate", "$u", [u], [True, True]]),
    "a term as an event": (mean == 1, ["integrate", "$u", [], [True]]),
    "an event as a term": (below_x == 1, ["integrate", "$u", [], [[ZERO, ZERO]]]),
    "no limit": (mean == 1, ["integrate", "$u", [], [[ZERO, u]]]),
    "infinity times 0": (mean == 1, ["integrate", "$u", [], [[ZERO, u * exp(u) * expint(u)]]]),
    "erf of a bounded term": (mean == 1, ["integrate", "$u", [], [[ZERO, erf(u / (1 + u))]]]),
    "erf of a product": (mean == 1, ["integrate", "$u", [], [[ZERO, erf(exp(-u) * u)]]]),
    "an average in an antiderivative": (
        mean == 1,
        ["integrate", "$u", [], [[Pr(lambda h: u > 1), ZERO]]],
    ),
    "the whole line as one expectation": (E(abs, GAUSS) == 1, ["integrate", "$u", [], [[u]]]),
    "another sum": (mean >= 2, ["average", "$u", [[ONE, mean]], ZERO, None]),
    "two laws": (flat >= mean, ["average", "$u", [[ONE, flat], [-ONE, mean]], ZERO, None]),
    "no law": (x >= 0, ["average", "$u", [], x, None]),
    "a random weight": (mean >= 0, ["average", "$u", [[u / u, mean]], ZERO, None]),
    "a weight without its average": (mean >= 0, ["average", "$u", [[ONE]], ZERO, None]),
    "a number for a pair": (mean >= 0, ["average", "$u", [[ONE, mean], 1], ZERO, None]),
    "a plain term for an average": (x >= 0, ["average", "$u", [[ONE, x]], ZERO, None]),
    "strict, without saying where": (scaled > 0, ["average", "$u", [[ONE, scaled]], ZERO, None]),
    "unequal": (scaled != 0, ["average", "$u", [[-ONE, scaled]], ZERO, None]),
}


@pytest.mark.parametrize(("claimed", "step"), REFUSED.values(), ids=REFUSED)
def test_a_step_that_does_not_fit_is_refused(claimed, step):
    with pytest.raises(Rejected):
        premises(Goal(BOX, claimed), written(step))


def test_a_new_variable_is_not_used_twice():
    goal = Goal(BOX, defined(mean)).on("$u", ZERO.value, ONE.value)
    with pytest.raises(Rejected):
        premises(goal, ["integrable", "$u", False])


@pytest.mark.parametrize(
    "step",
    [
        ["monotone", "x", "0", ">", False],
        ["concave", "x"],
        ["mean value"],
        ["series", "x", "0", 1, 4],
        ["limit", "x", ">", 1, 4],
    ],
    ids=lambda step: step[0],
)
def test_rules_that_need_continuity_refuse_a_probability_that_jumps(step):
    with pytest.raises(Rejected, match=r"does not apply|cannot handle|series"):
        check_proof(Goal(BOX, Pr(lambda h: x * h > 0) <= 0), [step])


def test_a_denial_is_the_negation():
    parts = [x < HALF, x <= HALF, x == HALF, x != HALF, log(x) < 0]
    parts += [~parts[0], implies(parts[1], parts[4]), parts[1] & parts[3], parts[2] | parts[4]]
    for formula, value in product([*parts, all_of([])], (ZERO, HALF, ONE)):
        there = [substitute(each, {"x": value}) for each in (denied(formula), ~formula)]
        assert truth_on(there[0], {}) is truth_on(there[1], {})
