"""Goals, and the reading of the terms and formulas that a step holds."""

import pytest

from powerproof.verify import all_of, any_of, exact, implies, log
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.encoding import MAX_DEPTH, Rejected, encode
from powerproof.verify.kernel.goals import Goal, read_formula, read_term, within
from powerproof.verify.kernel.intervals import ABOVE, BELOW, Interval
from powerproof.verify.kernel.terms import Term, defined, ordered, variable

x, y = variable("x"), variable("y")
X, Y = encode(x), encode(y)
GOAL = Goal(declare({"x": (0, 1), "y": (0, 1)})[0].box, log(x + y) <= x)


def cited(node, goal=GOAL):
    return ["var", f"@{[id(each) for each in ordered(goal.formula)].index(id(node))}"]


def test_a_goal_is_an_implication_with_a_gap():
    assert GOAL.formula is GOAL.conclusion
    assert GOAL.gap is x - log(x + y)
    more = GOAL.showing(x < y, (x != 0) & (y != 0), x != y)
    assert more.formula is implies((x != 0) & (y != 0) & (x != y), x < y)
    assert more.along("x").formula is implies(y != 0, x < y)
    assert more.at("x", y + 1).formula is implies((y + 1 != 0) & (y != 0) & (y + 1 != y), y + 1 < y)
    assert more.on("x", 2, 3).box == {"x": Interval(2, 3), "y": GOAL.box["y"]}


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        (x >= 0.25, "1/4 1"),
        (x < 0.75, "0 3/4"),
        ((x > 0.25) & (x <= 0.75), "1/4 3/4"),
        (x >= 1, "1 1"),
        (x <= 0, "0 0"),
        (x >= -1, "0 1"),
        (x <= 2, "0 1"),
        (x >= 2, "0 1"),
        (x <= -1, "0 1"),
        (x != 0.5, "0 1"),
        (x <= y, "0 1"),
        ((x <= 0.25) | (x >= 0.75), "0 1"),
        ((y != 0) & (x >= 0.5), "1/2 1"),
    ],
    ids=repr,
)
def test_only_plain_bounds_shrink_the_box(hypothesis, expected):
    assert " ".join(map(str, GOAL.showing(x > 5, hypothesis).box["x"])) == expected
    assert tuple(GOAL.box["x"]) == (0, 1)


def test_a_range_is_stated_by_its_finite_ends():
    low, high = GOAL.box["x"]
    assert within(x, Interval(low, high)) is (x >= 0) & (x <= 1)
    assert within(x, Interval(low, ABOVE), "lt") is (x > 0)
    assert within(x, Interval(BELOW, high), "lt") is (x < 1)


def test_a_term_may_cite_the_goal_and_its_own_parts():
    assert read_term(GOAL, "1/3") is exact("1/3")
    assert read_term(GOAL, ["neg", cited(log(x + y))]) is -log(x + y)
    assert read_term(GOAL, ["sharing", X]) is x
    shared = ["sharing", ["neg", cited(x + y)], ["add", ["var", "#0"], Y]]
    assert read_term(GOAL, [*shared, ["mul", ["var", "#1"], ["var", "#0"]]]) is (
        (-(x + y) + y) * -(x + y)
    )


@pytest.mark.parametrize(
    "data",
    [
        ["var", "z"],
        ["var", "@99"],
        cited(GOAL.conclusion),
        ["var", "#0"],
        ["sharing"],
        ["sharing", ["var", "#1"], ["var", "#0"]],
        ["sharing", ["var", "z"], ["var", "#0"]],
        [],
        {"sharing": 0, 1: 1},
        None,
    ],
    ids=str,
)
def test_a_term_with_unknown_parts_is_rejected(data):
    with pytest.raises(Rejected):
        read_term(GOAL, data)


def test_a_bound_variable_cannot_be_cited_outside_its_sum():
    inner = Term("bound", value=0)
    whole = Term("total", inner, x)
    summing = GOAL.showing(whole >= 0)
    assert read_term(summing, cited(whole, summing)) is whole
    with pytest.raises(Rejected):
        read_term(summing, cited(inner, summing))


@pytest.mark.parametrize(
    "formula",
    [x < y, x != 1, ~(x <= y), implies(x > 0, y == 0), (x > 0) | (y > 0), all_of([]), any_of([])],
    ids=repr,
)
def test_a_formula_is_read_as_it_was_written(formula):
    assert read_formula(GOAL, encode(formula)) is formula
    assert read_formula(GOAL, ["defined", ["log", X]]) is defined(log(x))


@pytest.mark.parametrize(
    "data",
    [X, ["add", X, Y], ["lt", X], ["not"], ["not", ["and"], ["and"]], ["implies", ["and"]], "and"],
    ids=str,
)
def test_a_malformed_formula_is_rejected(data):
    with pytest.raises(Rejected):
        read_formula(GOAL, data)


@pytest.mark.parametrize("op", ["not", "and"])
def test_formulas_nest_only_so_deep(op):
    data = ["or"]
    for _ in range(MAX_DEPTH):
        data = [op, data]
    assert read_formula(GOAL, data).op == op
    with pytest.raises(Rejected):
        read_formula(GOAL, [op, data])
