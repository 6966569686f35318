"""NumPy is right about complex terms in its own arrays, whatever code holds them, and whenever."""

import inspect
import subprocess
import sys
from types import ModuleType

import numpy as np
import pytest
import scipy.signal

from powerproof.verify import StatementError, array, check, claim, exact, for_all
from powerproof.verify.kernel.stating import state
from powerproof.verify.kernel.truth import truth_at

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")

OVER = {"h": array(2, "complex"), "x": (0, 9)}
POINT = {"h": [1 + 2j, 2j], "x": 4}
STORED = np.array([exact(3j), exact(4)])
QUADRATURE, IN_PHASE, LENGTH = STORED.imag, STORED.real, np.linalg.norm(STORED)

library = ModuleType("library")
library.__file__ = "site-packages/library.py"
exec(
    """
import numpy as np
from numpy.linalg import norm

quadrature = lambda z: np.asarray(z).imag
in_phase = lambda z: np.real(np.asarray(z))
length = lambda z: norm(x=np.asarray(z))
adjoint = lambda z: np.asarray(z).conj() if np.iscomplexobj(np.asarray(z)) else z
correlation = lambda a, b: np.correlate(np.asarray(a), np.asarray(b))
""",
    vars(library),
)


def assigned(z):
    entries = np.empty(1, object)
    entries[0] = z
    return entries


def filled(z):
    entries = np.empty(1, object)
    entries.fill(z)
    return entries


def in_a_claim(function):
    return state(function, function, OVER, {}, None, {})[""]


def on_its_own(function):
    return for_all(OVER, function)


@pytest.mark.parametrize("stated", [in_a_claim, on_its_own])
@pytest.mark.parametrize(
    "function",
    [
        lambda h, x: QUADRATURE[0] + x == 7,
        lambda h, x: IN_PHASE[0] + x == 4,
        lambda h, x: LENGTH + x == 9,
        lambda h, x: library.quadrature(h)[0] + x == 6,
        lambda h, x: library.quadrature(h[0]) + x == 6,
        lambda h, x: library.in_phase(h)[0] == 1,
        lambda h, x: library.length([3, 1j * x]) == 5,
        lambda h, x: library.adjoint(h)[0] == 1 - 2j,
        lambda h, x: assigned(h[0]).imag[0] + x == 6,
        lambda h, x: filled(h[0]).imag[0] + x == 6,
        lambda h, x: np.frompyfunc(lambda k: k * h[0], 1, 1)([1, 2]).imag[1] == x,
        lambda h, x: np.vectorize(lambda z: z, otypes=[object])([h[0]]).imag[0] + x == 6,
        lambda h, x: np.linalg.vector_norm([3, 1j * x]) == 5,
        lambda h, x: np.linalg.norm(np.array([[3, 1j * x]]), axis=1)[0] == 5,
        lambda h, x: np.linalg.norm(1j * x) == 4,
        lambda h, x: np.matrix(h).H[0, 0] == 1 - 2j,
        lambda h, x: (np.matrix(h).imag * np.matrix(h).real.T)[0, 0] + x == 6,
        lambda h, x: x == (4 if np.iscomplexobj(h[0]) and not np.iscomplexobj(abs(h)) else 0),
    ],
)
def test_complex_entries_stay_complex(stated, function):
    statement = stated(function)
    assert truth_at(statement.formula, statement.domain.point(POINT)) is True


def test_python_s_complex_numbers_stay_complex_beside_real_terms():
    def has_no_imaginary_part(x):
        return np.array([1j, x])[:1].imag[0] + x == x

    assert check(claim(has_no_imaginary_part, over={"x": (0, 1)})).verdict == "refuted"


@pytest.mark.parametrize(
    ("function", "remedy"),
    [
        (lambda h, x: library.correlation(h, h)[0] == x, "correlate cannot work"),
        (lambda h, x: library.correlation([x, x], np.array([1j, x]))[0] == x, "cannot work"),
        (lambda h, x: np.iscomplex(np.array(h))[0] | (x == 0), "iscomplex cannot work"),
        (lambda h, x: scipy.signal.correlate(h, h, "valid")[0] == h @ h, "scipy.signal would take"),
        (lambda h, x: setattr(np.array(h), "real", x), "cannot be set"),
    ],
)
def test_what_cannot_be_made_right_names_the_remedy(function, remedy):
    with pytest.raises(StatementError, match=remedy):
        in_a_claim(function)


@pytest.mark.parametrize("entries", [STORED, exact([3j, 4])], ids=["plain", "ours"])
@pytest.mark.parametrize("part", ["real", "imag"])
def test_a_change_to_a_part_is_not_lost_in_silence(entries, part):
    with pytest.raises(ValueError, match="read-only"):
        getattr(entries, part)[0] = 1


def test_numbers_are_left_as_they_were():
    values = np.array([3j, 4])
    values.real[0] = 1
    values.imag = [2, 2]
    assert values.tolist() == [1 + 2j, 4 + 2j]
    assert np.linalg.norm(values, ord=np.inf) == abs(4 + 2j)
    assert np.correlate(values, values) == [25]
    assert not np.iscomplexobj(np.array([1, None]))
    assert list(inspect.signature(np.linalg.norm).parameters) == ["x", "ord", "axis", "keepdims"]


def test_objects_that_are_no_terms_give_numbers():
    assert np.linalg.norm(np.array([3j, 4], object)) == 5
    assert np.array([3j, None]).imag.tolist() == [3, 0]
    assert np.array([3j, None]).real.tolist() == [0, None]


def test_any_one_name_brings_the_repair_even_to_code_that_has_run_before():
    program = """
import numpy as np
from numpy.linalg import norm
quadrature = lambda values: values.imag
[quadrature(np.ones(1)) for _ in range(99)]
from powerproof.verify import sqrt
print(quadrature(np.array([2j, sqrt(2)]))[0], norm(np.array([3j, 4], object)))
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert printed.stdout.split() == [b"2.0", b"5.0"]
