"""Enclosures of expectations and probabilities, against values from mpmath."""

import mpmath as mp
import pytest
from flint import arb, ctx, fmpq

from powerproof.verify import (
    cos,
    exact,
    exp,
    expectation,
    exponential,
    log,
    maximum,
    normal,
    pi,
    probability,
    sqrt,
    uniform,
)
from powerproof.verify.kernel.averages.quadrature import _Cutter, _rounded
from powerproof.verify.kernel.intervals import ABOVE, Interval, enclose
from powerproof.verify.kernel.terms import variable

E, Pr, x = expectation, probability, variable("x")
EXP, UNIT, GAUSS = exponential(1), uniform(0, 1), normal(0, 1)


def ends(term, bits=128, **box):
    found = enclose(term, {name: Interval(*box[name]) for name in box}, bits)[term]
    return found and [mp.mpf(int(end.p)) / int(end.q) for end in found]


@pytest.fixture(autouse=True)
def many_digits():
    with mp.workdps(50):
        yield


VALUES = {
    "capacity": (E(lambda h: log(1 + h), exponential(10)), lambda: mp.e1("0.1") * mp.exp("0.1")),
    "a log at 0": (E(log, EXP), lambda: -mp.euler),
    "a root at 0": (E(lambda h: 1 / sqrt(h), EXP), lambda: mp.sqrt(mp.pi)),
    "a slow tail": (E(lambda h: exp(h / 2), EXP), lambda: 2),
    "log-normal": (E(exp, normal(1, 2)), lambda: mp.exp(3)),
    "a slow normal tail": (E(lambda h: exp(h**2 / 4), GAUSS), lambda: mp.sqrt(2)),
    "a kink": (E(lambda h: maximum(h, 0), uniform(-1, 2)), lambda: mp.mpf(2) / 3),
    "a log at the end": (E(log, uniform(0, 2)), lambda: mp.log(2) - 1),
    "an irrational end": (E(cos, uniform(0, pi / 2)), lambda: 2 / mp.pi),
    "outage": (Pr(lambda h: log(1 + 3 * h) < 1, EXP), lambda: -mp.expm1((1 - mp.e) / 3)),
    "rare outage": (Pr(lambda h: h < exact("1e-20"), EXP), lambda: -mp.expm1(-mp.mpf("1e-20"))),
    "a far tail": (Pr(lambda h: h > 50, EXP), lambda: mp.exp(-50)),
    "a far normal tail": (Pr(lambda h: h < -9, GAUSS), lambda: mp.ncdf(-9)),
    "a tiny middle": (
        Pr(lambda h: abs(h) < exact("1e-40"), GAUSS),
        lambda: mp.erf(mp.mpf("1e-40") / mp.sqrt(2)),
    ),
    "a window": (Pr(lambda h: (h > 0) & (h < 2), normal(1, 3)), lambda: 2 * mp.ncdf("1/3") - 1),
    "a guarded log": (Pr(lambda h: (h > 2) & (log(h) < 1), uniform(0, 3)), lambda: (mp.e - 2) / 3),
}


@pytest.mark.parametrize(("term", "value"), VALUES.values(), ids=VALUES)
def test_an_enclosure_holds_the_value_to_nine_digits(term, value):
    low, high = ends(term)
    assert low <= value() <= high
    assert high - low < 1e-9 * abs(value())


@pytest.mark.parametrize(("term", "value"), VALUES.values(), ids=VALUES)
def test_the_first_cells_hold_it_too(term, value):
    """Later cuts shrink the tails until an error in them could not be seen."""
    low, high = ends(term, bits=64)
    assert low <= value() <= high


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (E(lambda h: maximum(h - 8, 0), EXP), lambda: mp.exp(-8)),
        (E(lambda h: exp(exact("0.49") * h**2), GAUSS), lambda: mp.sqrt(50)),
        (E(lambda h: exp(exact("0.99") * h), EXP), lambda: 100),
        (E(lambda h: h ** exact("-0.99"), UNIT), lambda: 100),
        (E(lambda h: h**200, GAUSS), lambda: mp.fac2(199)),
    ],
    ids=range(5),
)
def test_a_tail_that_holds_most_of_the_mean_is_counted(term, value):
    low, high = ends(term, bits=64)
    assert low <= value() <= high


def test_more_precision_gives_thirty_digits():
    low, high = ends(E(lambda h: h**2, uniform(0, pi)), bits=512)
    assert low <= mp.pi**2 / 3 <= high < low + 1e-30


def test_what_is_certain_is_exact():
    assert ends(E(lambda h: log(1 + x * h), EXP), x=(fmpq(0), fmpq(0))) == [0, 0]
    assert ends(Pr(lambda h: h > 0, EXP)) == [1, 1]
    assert ends(Pr(lambda h: h**2 < h, UNIT))[1] == 1
    assert ends(Pr(lambda h: log(h) > 0, uniform(0, "1/2"))) == [0, 0]


def test_an_enclosure_holds_for_a_whole_range_of_parameters():
    low, high = ends(E(lambda h: h**2, exponential(x)), x=(fmpq(1), fmpq(9, 8)))
    assert 1 < low <= 2 < 2 * (9 / 8) ** 2 <= high < 4
    low, high = ends(Pr(lambda h: h < x, EXP), x=(fmpq(1), ABOVE))
    assert low <= 1 - mp.exp(-1) < high == 1


def test_a_nested_enclosure_is_rough_but_right():
    low, high = ends(E(lambda g: Pr(lambda h: h < g, UNIT), UNIT))
    assert 0 <= low <= 0.5 <= high <= 1


def test_arguments_are_rounded_outwards():
    low, high = _rounded(Interval(fmpq(1, 3), fmpq(2, 3)))
    assert low < fmpq(1, 3) < fmpq(2, 3) < high


def test_the_tail_at_zero_covers_its_cell():
    tail, seed = _Cutter("uniform", {}, 0, 64)._tail(Interval(fmpq(0), fmpq(1, 32)))
    assert seed.size == (1, 1)
    with ctx.workprec(256):
        assert arb(tail.start) < arb(32).log()


UNDEFINED = {
    "1/h": E(lambda h: 1 / h, EXP),
    "exp(h)": E(exp, EXP),
    "exp(h^2 / 2)": E(lambda h: exp(h**2 / 2), GAUSS),
    "the lower tail": E(lambda h: exp(-(h**3)), GAUSS),
    "an odd pole": E(lambda h: 1 / h, GAUSS),
    "a pole inside": E(lambda h: 1 / (3 * h - 1), UNIT),
    "a pole at the upper end": E(lambda h: 1 / (1 - h), UNIT),
    "a root of a negative number": E(sqrt, uniform(-1, 1)),
    "zero times that": E(lambda h: 0 * sqrt(h - 1), UNIT),
    "an undefined event": Pr(lambda h: sqrt(h - 2) >= 0, UNIT),
    "a mean of 0": E(lambda h: h, exponential(0)),
    "a negative deviation": Pr(lambda h: h > 0, normal(0, -1)),
    "equal ends": E(lambda h: 1, uniform(1, 1)),
}


@pytest.mark.parametrize("term", UNDEFINED.values(), ids=UNDEFINED)
def test_what_does_not_exist_has_no_enclosure(term):
    assert ends(term, bits=64) is None


def test_cells_are_cut_until_the_integrand_is_seen_to_be_defined():
    low, high = ends(E(lambda h: 1 / (1 + 3 * h * h - 3 * h), UNIT))
    assert low <= 4 * mp.pi / mp.sqrt(27) <= high


def test_cutting_finely_does_not_hide_a_pole():
    assert ends(UNDEFINED["a pole inside"]) is None
