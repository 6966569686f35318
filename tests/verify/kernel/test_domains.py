import math

import pytest
from flint import fmpq

from powerproof.verify import array, size
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.intervals import ABOVE, BELOW
from powerproof.verify.kernel.literals import StatementError, UnknownFloat
from powerproof.verify.kernel.terms import exact, log, variable

UNIT = (0, 1)
COMPUTED = math.sqrt(2)


def domain(**over):
    return declare(over)[0]


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        ((1, 2), (1, 2)),
        ([2, 2], (2, 2)),
        (("-1/3", exact(5)), (fmpq(-1, 3), 5)),
        ((None, None), (BELOW, ABOVE)),
        ((-math.inf, math.inf), (BELOW, ABOVE)),
    ],
)
def test_a_range_keeps_its_ends(ends, expected):
    assert domain(x=ends).box == {"x": expected}


def test_an_array_declares_a_variable_for_each_entry():
    declared, given = declare({"x": UNIT, "p": array(2, UNIT), "g": array((1, 2), (3, 4))})
    assert list(declared.box) == ["x", "p[0]", "p[1]", "g[0,0]", "g[0,1]"]
    assert declared.box["g[0,1]"] == (3, 4)
    assert given["x"] is variable("x")
    assert given["g"][0, 1] is variable("g[0,1]")


def test_the_number_of_variables_is_limited():
    assert len(domain(x=UNIT, p=array(1999, UNIT)).box) == 2000
    with pytest.raises(StatementError, match="at most 2,000"):
        domain(x=UNIT, p=array(2000, UNIT))


@pytest.mark.parametrize(
    ("over", "advice"),
    [
        ([("x", UNIT)], "is a dict"),
        ({"a b": UNIT}, "not a parameter name"),
        ({1: UNIT}, "not a parameter name"),
        ({"x": "01"}, "must be"),
        ({"x": (0, 1, 2)}, "must be"),
        ({"x": (1, 0)}, "is empty"),
        ({"x": (0, log(2))}, "must be rational"),
        ({"x": (0, [1])}, "must be rational"),
        ({"x": (math.inf, None)}, "inf"),
    ],
)
def test_a_bad_declaration_is_explained(over, advice):
    with pytest.raises(StatementError, match=advice):
        declare(over)


def test_an_end_is_not_guessed_from_a_computed_float():
    with pytest.raises(UnknownFloat):
        domain(x=(0, COMPUTED))


def test_domains_join_only_if_their_names_differ():
    both = domain(x=UNIT).joined(domain(y=(2, 3)))
    assert both.box == {"x": UNIT, "y": (2, 3)}
    assert both.restricted({"y", "z"}).box == {"y": (2, 3)}
    with pytest.raises(StatementError, match="x is declared twice"):
        both.joined(domain(x=UNIT))


def test_a_point_is_spread_over_the_variables_and_its_floats_are_read_as_decimals():
    point = domain(x=UNIT, p=array(2, UNIT)).point({"x": log(COMPUTED), "p": [1, "1/2"], "z": 3})
    expected = {"x": log("1.4142135623730951"), "p[0]": exact(1), "p[1]": exact("1/2")}
    assert point.keys() == expected.keys()
    assert all(point[name] is expected[name] for name in expected)


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ([1, 1], "a point is a dict"),
        ({"x": 1}, "no value for y"),
        ({"x": 1, "y": variable("x")}, "must not mention variables"),
    ],
)
def test_a_bad_point_is_explained(values, advice):
    with pytest.raises(StatementError, match=advice):
        domain(x=UNIT, y=UNIT).point(values)


@pytest.mark.parametrize("kind", ["complex", complex])
def test_a_complex_variable_is_two_real_ones(kind):
    declared = domain(z=kind)
    assert declared.box == dict.fromkeys(["Re z", "Im z"], (BELOW, ABOVE))
    point = declared.point({"z": 1 + 2j})
    assert [part.value for part in point.values()] == [1, 2]


def test_a_point_may_give_a_complex_entry_that_the_statement_does_not_use():
    used = domain(h=array(2, "complex")).restricted({"Im h[0]"})
    assert used.point({"h": [2j, 3j]})["Im h[0]"].value == 2


def test_an_array_keeps_its_size_and_other_sizes_are_dropped():
    whole = domain(K=size(1), N=size(2), p=array("K", UNIT), q=array("N", UNIT))
    assert whole.sizes == {"K", "N"}
    assert whole.restricted({"p"}) == domain(K=size(1), p=array("K", UNIT))
