"""Sampled points that test nothing leave a statement undecided. They are never rejected."""

import pytest

from powerproof.verify import exact, for_all, implies, log, maximum
from powerproof.verify.kernel.coverage import doubts
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.judgement import judge
from powerproof.verify.kernel.sites import Site
from powerproof.verify.kernel.terms import variable

x, y = variable("x"), variable("y")
FIXED, EQUAL = (
    "y has the same value at every sampled point",
    "the two sides are equal at every sampled point",
)


def sampled(formula, second, ends=(0, 1), **more):
    """Points with x = 0, 1/100, ... and y = second(n)."""
    statement = for_all({"x": (0, 1), "y": ends}, lambda **_: formula)
    points = [{"x": f"{n}/100", "y": second(n)} for n in range(100)]
    return judge(statement, {"points": points, **more})


def told(finding):
    assert finding.trust == "sampled"
    assert finding.verdict == ("undecided" if finding.reason else "supported")
    return finding.reason


def zero(n):
    return "0"


def like_x(n):
    return f"{n}/100"


def test_a_variable_must_vary():
    assert told(sampled(y < x + 1, zero)) == FIXED
    assert told(sampled(y < x + 1, lambda n: "1/2" if n == 7 else "0")) == ""
    assert told(sampled(implies(y < 1, x < 1), zero)) == FIXED


def test_one_number_in_many_spellings_does_not_vary():
    def spelt(n):
        return ["sub", ["log", str(2 * n + 2)], ["log", str(n + 1)]]

    assert told(sampled(y < x + 1, spelt)) == FIXED


def test_a_variable_must_vary_among_the_points_that_meet_the_hypothesis():
    statement = for_all({"x": (0, 2), "y": (0, 1)}, lambda **_: implies(x < 1, y < x + 1))
    points = [{"x": f"{n}/100", "y": "0" if n < 100 else "1"} for n in range(120)]
    assert told(judge(statement, {"points": points})) == FIXED


def test_a_variable_need_not_vary_where_it_is_not_used():
    formula = implies(x < 1, x < 2) & implies(x >= 1, y < x + 1)
    statement = for_all({"x": (0, 2), "y": (0, 1)}, lambda **_: formula)
    points = [{"x": f"{n}/100", "y": f"{max(n - 100, 0)}/100"} for n in range(200)]
    assert told(judge(statement, {"points": points})) == ""


def test_a_variable_that_is_pinned_need_not_vary():
    assert told(sampled(y < x + 1, zero, ends=(0, 0))) == ""
    assert told(sampled(implies(y <= 0, y < x + 1), zero)) == ""
    pinned = implies(y == 0, y < x + 1)
    assert told(sampled(pinned, zero)) == FIXED
    assert told(sampled(pinned, zero, excuses=[[["substitute", 0], ["ball"], ["ball"]]])) == ""


@pytest.mark.parametrize("excuses", [[[["ball"]]], [None], "proved", {}])
def test_an_excuse_is_checked(excuses):
    assert sampled(y < x + 1, zero, excuses=excuses).certificate_rejected


@pytest.mark.parametrize(
    "formula",
    [
        x <= y,
        (x - y) * x >= 0,
        ~(x < y),
        ~~(x <= y),
        (x <= y) | (x > 2),
        ~((x < y) & (x < 2)),
        (x < 2) & (x <= y),
        implies(x >= 0, log(1 + x) <= log(1 + y)),
    ],
)
def test_equal_sides_at_every_point_show_nothing(formula):
    assert told(sampled(formula, like_x)) == EQUAL


def test_one_point_with_room_is_a_test():
    assert told(sampled(x <= y, lambda n: "1" if n == 7 else like_x(n))) == ""


def test_an_identity_has_equal_sides_by_right():
    assert told(sampled(maximum(x, y) == y, like_x)) == ""
    assert told(sampled(log((1 + x) * (1 + y)) <= log(1 + x) + log(1 + y), like_x)) == ""


def test_each_doubt_needs_its_own_excuse():
    formula, ball = (x * y >= 0) & (y * x <= exact(0)), [["ball"]]
    assert told(sampled(formula, zero, ends=(0, 0), excuses=[ball])) == EQUAL
    assert told(sampled(formula, zero, ends=(0, 0), excuses=[ball, ball])) == ""


def test_an_excuse_must_pin_a_variable_to_what_all_the_sites_share():
    cube, box = (declare(over)[0].box for over in ({"x": (0, 2)}, {"y": (0, 3)}))
    (doubt,) = doubts(box, y >= 0, [], [Site({"y": x}, cube), Site({"y": x + 1}, cube)])
    assert doubt.excuse.conclusion is (y >= 1) & (y <= 2)
