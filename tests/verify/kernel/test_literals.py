import inspect
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from powerproof.verify.kernel.floats.numbers import Exact
from powerproof.verify.kernel.literals import StatementError, UnknownFloat, rational


@pytest.mark.parametrize(
    "number",
    [
        *(fmpq(1, 10), Fraction(1, 10), Decimal("0.1"), 0.1, Exact(0.5, Fraction(1, 10))),
        *("1/10", " 0.1 ", "+.1", "1e-1"),
    ],
)
def test_the_ways_to_write_a_tenth(number):
    assert rational(number) == fmpq(1, 10)


def test_an_integer_is_itself():
    assert rational(-3) == rational(np.int8(-3)) == -3


@pytest.mark.parametrize(
    ("number", "advice"),
    [
        ("1/0", "is not a number"),
        ("1e10000", "is not a number"),
        (Decimal("NaN"), "is not a number"),
        (math.inf, "not a finite number"),
        (True, "not bool"),
        (1j, "not complex"),
    ],
)
def test_what_is_no_real_number_is_refused(number, advice):
    with pytest.raises(StatementError, match=advice):
        rational(number)


def test_a_computed_float_is_refused_with_the_line_that_offered_it():
    with pytest.raises(UnknownFloat) as refusal:
        np.vectorize(rational)(math.sqrt(2))
    line = inspect.currentframe().f_lineno - 1
    assert refusal.value.number == math.sqrt(2)
    assert f"(test_literals.py, line {line})" in str(refusal.value)
