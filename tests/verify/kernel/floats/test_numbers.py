import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from powerproof.verify.kernel.compounds import Compound
from powerproof.verify.kernel.floats.numbers import Exact, ExactComplex, TooClose, Whole

TENTH = Fraction(1, 10)
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv]
ORDERS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def known(value):
    return Exact(float(Fraction(value)), Fraction(value))


def both(number):
    return float(number), number.exact


@pytest.mark.parametrize("operation", ARITHMETIC)
@pytest.mark.parametrize("other", [3, Whole(3), np.int8(3), known(3)])
def test_arithmetic_gives_python_s_float_and_the_exact_value(operation, other):
    assert both(operation(known(TENTH), other)) == (operation(0.1, 3), operation(TENTH, 3))
    assert both(operation(other, known(TENTH))) == (operation(3, 0.1), operation(3, TENTH))


def test_signs():
    assert both(-known(TENTH)) == both(+known(-TENTH)) == (-0.1, -TENTH)
    assert both(abs(known(-TENTH))) == (0.1, TENTH)


@pytest.mark.parametrize("order", ORDERS)
def test_a_comparison_is_of_the_exact_values(order):
    for value in (1 - TENTH**20, 1, 1 + TENTH**20):
        assert order(known(value), 1) is order(value, 1)
        assert order(1, known(value)) is order(1, value)


def test_integers_stay_whole_until_they_are_divided():
    for result, expected in [(Whole(3) - 1, 2), (1 - Whole(3), -2), (-Whole(3), -3)]:
        assert (type(result), result) == (Whole, expected)
    assert (Whole(3) / 10).exact == 3 * TENTH
    assert (1 / Whole(3)).exact == (Whole(3) ** -1).exact == Fraction(1, 3)


def test_a_power_is_exact_if_it_is_whole_and_short():
    assert (known(TENTH) ** -2).exact == 100
    assert (known("1/2") ** 50_000).exact == Fraction(1, 2**50_000)
    assert type(known("1/2") ** 50_001) is type(known(4) ** known("1/2")) is float
    assert type(known(Fraction(1, 2**20)) ** 5_000) is float


def test_what_is_unknown_or_overflows_is_a_plain_float():
    assert type(known(TENTH) + math.pi) is type(math.pi + known(TENTH)) is float
    assert type(known(10**308) * 10) is float
    assert type(Whole(1) + Fraction(1, 3)) is Fraction


def test_other_kinds_of_operand_decide_for_themselves():
    assert Whole(2) * "ab" == "abab"
    with pytest.raises(TypeError):
        known(1) + "ab"
    assert known(1).__add__(1j) is NotImplemented
    assert ExactComplex(known(1), known(2)).__add__("ab") is NotImplemented
    terms = np.zeros(1).view(type("Terms", (np.ndarray, Compound), {}))
    assert known(1).__add__(terms) is NotImplemented


def test_arrays_go_entry_by_entry():
    entries = np.array([1, 2])
    assert [entry.exact for entry in entries - known(TENTH)] == [1 - TENTH, 2 - TENTH]
    assert [entry.exact for entry in known(TENTH) - entries] == [TENTH - 1, TENTH - 2]
    assert [entry.exact for entry in Whole(1) / np.array([3, 7])] == [
        Fraction(1, n) for n in (3, 7)
    ]
    assert np.arange(9)[Whole(3) + entries].tolist() == [4, 5]


def test_a_comparison_with_an_unknown_float_is_refused_only_if_it_is_near():
    assert known(3) < math.pi
    assert known(math.pi) + math.pi == 2 * math.pi
    with pytest.raises(TooClose, match=str(math.pi)):
        known("3.14159265359").__lt__(math.pi)


@pytest.mark.parametrize(
    "compute",
    [
        *(lambda z, w, operation=operation: operation(z, w) for operation in ARITHMETIC),
        lambda z, w: 3 - z,
        lambda z, w: -z,
        lambda z, w: z.conjugate(),
        lambda z, w: z**0,
        lambda z, w: z**3,
        lambda z, w: (z / z) ** 64,
    ],
)
def test_complex_arithmetic_keeps_both_parts_exact(compute):
    """Floats are exact on these numbers, so Python's own result is the true one."""
    found = compute(ExactComplex(known(3), known(7)), ExactComplex(known(4), known(-4)))
    expected = compute(3 + 7j, 4 - 4j)
    parts = [part if type(part) is Whole else part.exact for part in (found.real, found.imag)]
    assert parts == [expected.real, expected.imag]


@pytest.mark.parametrize("exponent", [-1, 65, known("1/2")])
def test_any_other_power_of_a_complex_number_is_plain(exponent):
    found = ExactComplex(known(3), known(7)) ** exponent
    assert (type(found), found) == (complex, (3 + 7j) ** float(exponent))
