"""Code in which NumPy would take complex terms for real ones is refused."""

from functools import cached_property, lru_cache, partial
from types import MethodType, SimpleNamespace

import numpy as np
import pytest
import scipy.linalg
from numpy import imag as quadrature

from powerproof.verify import StatementError, exact, exists, for_all, imag
from powerproof.verify.kernel.stating import state

STORED = np.array([exact(1j), exact(1)])
KEPT = SimpleNamespace(arrays={"first": [STORED]})
CHANNEL = SimpleNamespace(H=2)
ADOPTED = exact([1j, 1])


class Link:
    def pair(self, z):
        return np.array([z, z])


class Derived(Link):
    pass


class Row(Link, tuple):
    pass


class Static:
    @staticmethod
    def pair(z):
        return np.array([z, z])


class Lazy:
    @cached_property
    def pair(self):
        return np.array([exact(1j)])


class Computed:
    @property
    def pair(self):
        return np.array([exact(1j)])


class Plain:
    def part(self, z):
        return z.imag


@lru_cache
def cached():
    return STORED


def by_default(values=STORED):
    return values


def by_keyword(*, values=STORED):
    return values


def recursive(n):
    return n and recursive(n - 1)


def with_its_own_import(z):
    import numpy

    return numpy.array([z, z]).imag[0] == 0


PAIR, BOUND = partial(Link.pair, None), Link().pair
ROW = Row()


def stated(function):
    name = function.__code__.co_varnames[0]
    over = {name: "complex" if name == "z" else (0, 1)}
    return state(function, function, over, {}, None, {})[""]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: STORED.imag[0] + x == x,
        lambda x: KEPT.arrays["first"][0].imag[0] + x == x,
        lambda x: cached().imag[0] + x == x,
        lambda x: by_default().imag[0] + x == x,
        lambda x: Lazy().pair.imag[0] + x == x,
        lambda x: Computed().pair.imag[0] + x == x,
        lambda z: Derived().pair(z).imag[0] + z == z,
        lambda z: Static.pair(z).imag[0] + z == z,
        lambda z: ROW.pair(z).imag[0] + z == z,
        lambda z: BOUND(z).imag[0] + z == z,
        lambda z: quadrature(np.asmatrix([[z]]))[0, 0] + z == z,
        lambda z: np.vectorize(lambda w: w, otypes=[object])([z]).imag[0] + z == z,
        lambda x: scipy.linalg.norm(exact([2, 1j * x])) <= 2,
        with_its_own_import,
    ],
)
@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_an_array_that_no_rerun_replaces_is_refused(function):
    with pytest.raises(StatementError, match="in a method, or outside the claim"):
        stated(function)


@pytest.mark.parametrize(
    "get",
    [
        by_keyword,
        partial(by_default),
        partial(lambda values: values, STORED),
        partial(lambda values: values, values=STORED),
        MethodType(lambda _: STORED, 1),
    ],
)
def test_a_stored_array_is_found_inside_any_callable(get):
    with pytest.raises(StatementError, match="outside the claim"):
        stated(lambda x: get().imag[0] + x == x)


def test_a_statement_in_an_installed_package_is_looked_at_too():
    names = {"__name__": "paper.claims", "__file__": "site-packages/paper/claims.py", "A": STORED}
    with pytest.raises(StatementError, match="outside the claim"):
        for_all({"x": (0, 1)}, eval("lambda x: A.imag[0] == x", names))


@pytest.mark.parametrize(
    "function",
    [
        lambda z: imag(Link().pair(z))[0] == np.ones(1)[0] + CHANNEL.H,
        lambda z: Plain().part(z) == 2,
        lambda z: z.imag == recursive(2),
        lambda z: PAIR(z).imag[0] == 2,
        lambda z: ADOPTED.imag[0] * z.imag == 2,
        lambda z: imag(STORED)[0] * imag(z) == 2,
    ],
)
def test_the_remedies_and_harmless_code_are_accepted(function):
    assert stated(function).formula.free == {"Im z"}


def test_real_terms_are_not_in_doubt():
    assert stated(lambda x: Link().pair(x).real[0] <= 1).formula.free == {"x"}


def test_a_norm_is_refused_where_no_rerun_can_vouch_for_it():
    draws = iter(range(2, 100))
    with pytest.raises(StatementError, match="cannot be run again"):
        stated(lambda x: np.linalg.norm(np.array([2, 1j * x])) <= next(draws))


@pytest.mark.parametrize("form", [for_all, exists])
def test_a_statement_outside_a_claim_is_not_run_again(form):
    def body(z):
        return np.array([z, z]).imag[0] + z.real == 0

    with pytest.raises(StatementError, match="inside a claim"):
        form({"z": "complex"}, body)
    with pytest.raises(StatementError, match="outside the claim"):
        form({"x": (0, 1)}, lambda x: STORED.imag[0] == x)
    assert form({"z": "complex"}, lambda z: imag(z) == 0).domain.box
    assert form({"x": (0, 1)}, lambda x: Link().pair(x).real[0] == 0).domain.box
    assert "Im z" in stated(lambda x: form({"z": "complex"}, body)).domain.box
