import itertools
import operator

import pytest
from flint import fmpq

from powerproof.verify import all_of, any_of, exact, exp, implies, log, pi, sqrt
from powerproof.verify.kernel.intervals import ABOVE, Interval
from powerproof.verify.kernel.terms import Formula, UnknownOperator, defined, variable
from powerproof.verify.kernel.truth import truth_at, truth_on

x, y = variable("x"), variable("y")
ATOMS = {True: exact(0) < 1, False: exact(1) < 0, None: log(0) < 1}


def between(low, high):
    return {"x": Interval(fmpq(low), fmpq(high))}


@pytest.mark.parametrize("relation", ["lt", "le", "eq", "ne", "gt", "ge"])
def test_a_comparison_is_decided_exactly_when_every_point_agrees(relation):
    compare = getattr(operator, relation)
    marks = [fmpq(n, 2) for n in range(-2, 3)]
    for low, high in itertools.combinations_with_replacement(marks, 2):
        outcomes = {compare(mark, 0) for mark in marks if low <= mark <= high}
        expected = outcomes.pop() if len(outcomes) == 1 else None
        assert truth_on(compare(x, 0), between(low, high)) is expected


def test_connectives_follow_kleene():
    rank = [False, None, True]
    for a, b in itertools.product(rank, repeat=2):
        opposite = rank[2 - rank.index(a)]
        assert truth_at(~ATOMS[a], {}) is opposite
        assert truth_at(ATOMS[a] & ATOMS[b], {}) is min(a, b, key=rank.index)
        assert truth_at(ATOMS[a] | ATOMS[b], {}) is max(a, b, key=rank.index)
        assert truth_at(implies(ATOMS[a], ATOMS[b]), {}) is max(opposite, b, key=rank.index)
    assert truth_at(all_of([]), {}) is True
    assert truth_at(any_of([]), {}) is False


def test_an_undefined_term_is_neither_equal_nor_unequal_to_itself():
    for formula in (x / x == 1, x / x != 1, exact(1) == x / x, defined(x / x)):
        assert truth_at(formula, {"x": exact(0)}) is None
    assert truth_at(defined(x / x), {"x": exact(2)}) is True


def test_ties_between_irrationals_are_settled_by_algebra():
    assert truth_at(log(x) + log(5) == log(10), {"x": exact(2)}) is True
    assert truth_at(log(x) + log(5) < log(10), {"x": exact(2)}) is False
    assert truth_at(x * x == y, {"x": sqrt(2), "y": exact(2)}) is True
    assert truth_at(sqrt(log(x) ** 2) == -log(x), {"x": exact("1/2")}) is True
    assert truth_at(sqrt(log(x) ** 2) == log(x), {"x": exact("1/2")}) is False


@pytest.mark.parametrize(
    ("low", "high", "equal_to"), [("1/9", 1, x), (-1, "-1/9", -x), ("-1/2", "1/2", None)]
)
def test_the_root_of_a_square_has_the_sign_that_the_box_gives(low, high, equal_to):
    box = between(low, high)
    for side in (x, -x):
        assert (truth_on(sqrt(x**2) == side, box, algebra=True) is True) == (side is equal_to)
        assert truth_on(sqrt(x**2) == side, box) is not True
        for other in (sqrt(x**4), exp(x**2) - 1):
            assert truth_on(other == side, box, algebra=True) is not True


@pytest.mark.parametrize("tiny", ["1e-60", "1e-300", "1e-2000"])
def test_precision_rises_until_a_tiny_gap_shows(tiny):
    assert truth_at(log(2) + exact(tiny) <= log(2), {}) is False


def test_an_irrational_coordinate_is_evaluated_as_a_term():
    assert truth_at(x > 3, {"x": pi}) is True
    assert truth_at(x > 8, {"x": pi**2}) is True


def test_precision_follows_the_box():
    step = fmpq(1, 2**200)
    assert truth_on(exp(x) > 1, between(step, 2 * step)) is True


def test_the_mean_value_form_decides_what_plain_intervals_cannot():
    box = between("9/10", "11/10")
    gap = x**2 - 2 * x + 1
    assert truth_on(gap > exact("-0.03"), box) is None
    assert truth_on(gap > exact("-0.03"), box, mean_value=True) is True
    assert truth_on(gap > 0.03, box, mean_value=True) is False
    assert truth_on(gap > 0, box, mean_value=True) is None
    assert truth_on(gap < 0.01, box, mean_value=True) is None


def test_the_mean_value_form_is_exact_for_a_linear_term():
    box = {"x": Interval(fmpq(1), fmpq(3)), "y": Interval(fmpq(4), fmpq(8))}
    term = 3 * x - 2 * x + y - 2 * y
    for formula, truth in [
        (term <= -1, True),
        (term < -1, None),
        (term >= -7, True),
        (term > -7, None),
    ]:
        assert truth_on(formula, box, mean_value=True) is truth


def test_the_mean_value_form_needs_a_bounded_box_and_a_slope():
    assert truth_on(x - x == 0, {"x": Interval(fmpq(0), ABOVE)}, mean_value=True) is None
    half_open = between(0, 1) | {"y": Interval(fmpq(0), ABOVE)}
    assert truth_on(x + y - x - y == 0, half_open, mean_value=True) is None
    assert truth_on(abs(x) <= 0.5, between(-1, 1), mean_value=True) is None
    assert truth_on(sqrt(x) - sqrt(x) == 0, between(0, 1), mean_value=True) is None


def test_a_range_that_starts_at_zero_does_not_count_as_negative():
    assert truth_on(sqrt(x**2) == -x, between(0, 1), algebra=True) is not True


def test_an_unknown_connective_is_refused():
    with pytest.raises(UnknownOperator):
        truth_on(Formula("xor", x > 0, x > 1), between(0, 1))


def test_a_given_zero_settles_only_its_multiples():
    box = between(-1, 1)
    assert truth_on(x * (x + 1) == 0, box, algebra=True, given=(2 * x,)) is True
    assert truth_on(2 * x == 1, box, algebra=True, given=(2 * x,)) is None


def test_a_dearer_form_is_tried_only_on_request():
    assert truth_on(x - x == 0, between(0, 1)) is None
