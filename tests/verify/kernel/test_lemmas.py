"""Each rule gets a true goal that it should reduce, and a false one for each of its premises."""

import pytest

from powerproof.verify import any_of, exact, implies, log, maximum, minimum, sqrt
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import Rejected, encode
from powerproof.verify.kernel.goals import Goal
from powerproof.verify.kernel.intervals import ABOVE, BELOW
from powerproof.verify.kernel.rules import premises
from powerproof.verify.kernel.terms import Node, variable
from powerproof.verify.kernel.truth import truth_at

x, u = variable("x"), variable("$u")
BOX = declare({"x": (-1, 1)})[0].box
GRID = [exact(n) / 2 for n in range(-4, 5)]


def goal(formula):
    start = Goal(BOX, formula)
    return premises(start, ["assume"])[0] if formula.op == "implies" else start


def after(start, *step):
    return premises(start, [encode(part) if isinstance(part, Node) else part for part in step])


def holds(checked):
    xs, us = (
        [v for v in GRID if checked.box[n].low <= v.value <= checked.box[n].high]
        if n in checked.formula.free
        else GRID[:1]
        for n in ("x", "$u")
    )
    return all(truth_at(checked.formula, {"x": a, "$u": b}) for a in xs for b in us)


SOUND = [
    (x**2 <= 1, "have", x <= 1),
    (x**2 <= 1, "cases", x <= 0),
    (implies((x != 2) & ((x > 0) | (x < 0)) & (x != 3), x**2 > 0), "either", 1),
    (implies(((x**3 > 0) | (x**3 > 1)) & (x != 1), (x > 0) & (x < 1)), "either", 0),
    (implies((x != 1) & ((x**3 > 0) | (x**3 > 1)), (x > 0) & (x < 1)), "either", 1),
    (implies(any_of([]), x > 5), "either", 0),
    (implies((x != 1) & (x**3 > 0), x > 0), "keep", [1]),
    (2 * x <= 2, "name", "$u", 2 * x),
    (implies(x + x == 1, x + x > 0), "rewrite", x + x, exact(1)),
    (abs(x) >= 0, "kink", abs(x)),
    ((maximum(x, 0) >= 0) & (maximum(x, 0) >= x), "kink", maximum(x, 0)),
    ((minimum(x, 0) <= 0) & (minimum(x, 0) <= x), "kink", minimum(x, 0)),
]
UNSOUND = {
    "the lemma is false": (0, x > 0, "have", x > 0),
    "the lemma is undefined": (0, x != 0, "have", 1 / x**2 > 0),
    "the lemma does not help": (1, x > 0, "have", x <= 1),
    "the first case fails": (0, x > 0, "cases", x <= 0),
    "the second case fails": (1, x <= 0, "cases", x <= 0),
    "the first alternative fails": (0, implies((x < 0) | (x > 0), x > 0), "either", 0),
    "the last alternative fails": (1, implies((x < 0) | (x > 0), x < 0), "either", 0),
    "what is kept is too weak": (0, implies((x != 1) & (x != 0), x > 0), "keep", [0, 7]),
    "the named term is undefined": (0, implies(x**2 < 1, 0 * log(x) == 0), "name", "$u", log(x)),
    "fails at the top": (1, 2 * x < 2, "name", "$u", 2 * x),
    "fails at the bottom": (1, 2 * x > -2, "name", "$u", 2 * x),
    "the terms differ": (0, x >= 0, "rewrite", x, x**2),
    "the old term has a hole": (0, x / x == 1, "rewrite", x / x, exact(1)),
    "the rewritten goal fails": (1, x + x > 0, "rewrite", x + x, 2 * x),
    "the kink is undefined": (0, maximum(1, log(x)) > 0, "kink", maximum(1, log(x))),
    "the right branch fails": (1, abs(x) + x <= 0, "kink", abs(x)),
    "the left branch fails": (2, abs(x) <= x, "kink", abs(x)),
    "a maximum's first branch fails": (1, maximum(x, 0) <= 0, "kink", maximum(x, 0)),
    "a maximum's second branch fails": (2, maximum(x, 0) <= x, "kink", maximum(x, 0)),
    "a minimum's first branch fails": (1, minimum(x, 0) >= 0, "kink", minimum(x, 0)),
    "a minimum's second branch fails": (2, minimum(x, 0) >= x, "kink", minimum(x, 0)),
    "fails only at the kink": (1, abs(x) > 0, "kink", abs(x)),
    "fails only at the kink, from the left": (2, abs(x) > 0, "kink", abs(x)),
}
INAPPLICABLE = [
    (implies(x**3 > 0, x > 0), "either", 0),
    (implies((x < 0) | (x > 0), x != 0), "either", 1),
    (implies((x < 0) | (x > 0), x != 0), "either", -1),
    (x > 0, "name", "x", x + 1),
    (x > 0, "name", "u", x + 1),
    (x > 0, "name", "$u", u),
    (x > 0, "kink", sqrt(x)),
    (x > 0, "have", x),
]


@pytest.mark.parametrize("case", SOUND, ids=str)
def test_a_fitting_step_leaves_true_goals(case):
    assert all(map(holds, after(goal(case[0]), *case[1:])))


@pytest.mark.parametrize("case", UNSOUND.values(), ids=UNSOUND)
def test_a_false_goal_leaves_the_premise_false_that_it_leans_on(case):
    place, formula, *step = case
    assert not holds(goal(formula))
    assert not holds(after(goal(formula), *step)[place])


@pytest.mark.parametrize("case", INAPPLICABLE, ids=str)
def test_a_step_that_does_not_fit_is_rejected(case):
    with pytest.raises(Rejected):
        after(goal(case[0]), *case[1:])


def test_a_lemma_or_a_case_is_assumed_afterwards():
    start, condition = goal(x > 0), x**3 > 0
    assert after(start, "have", condition)[1].formula is implies(condition, x > 0)
    met, unmet = after(start, "cases", condition)
    assert met.formula is implies(condition, x > 0)
    assert unmet.formula is implies(~condition, x > 0)


def test_an_alternative_takes_the_place_of_its_hypothesis():
    first, second = after(goal(implies((x != 2) & ((x == 0) | (x == 1)), x >= 0)), "either", 1)
    assert first.formula is implies((x != 2) & (x == 0), x >= 0)
    assert second.formula is implies((x != 2) & (x == 1), x >= 0)


def test_a_name_replaces_its_term_everywhere_and_is_used_once():
    named = after(goal(implies(x**3 >= 0, x**3 + x >= 0)), "name", "$u", x**3)[1]
    assert named.formula is implies((u >= 0) & (u == x**3), u + x >= 0)
    assert tuple(named.box["$u"]) == (0, ABOVE)
    assert tuple(after(goal(x > 0), "name", "$u", x + 1)[1].box["$u"]) == (BELOW, ABOVE)
    with pytest.raises(Rejected):
        after(named, "name", "$u", x + 1)
