"""The reduction to real terms is trusted, so each operation is compared with NumPy on numbers."""

from inspect import isfunction
from itertools import product

import numpy as np
import pytest
import scipy.linalg
from scipy import special

from powerproof.verify import (
    array,
    claim,
    det,
    exact,
    exp,
    imag,
    inv,
    log,
    positive_definite,
    positive_semidefinite,
    real,
)
from powerproof.verify.kernel.domains import declare
from powerproof.verify.kernel.terms import Formula
from powerproof.verify.kernel.truth import truth_at
from powerproof.verify.matrices.scalars import lifted
from powerproof.verify.methods.floats import Program

assert claim  # Loading it fills in the kernel's hooks.
OVER = {
    "A": array((3, 3), "complex"),
    "H": array((2, 3), "complex"),
    "R": array((3, 3), (None, None)),
    "u": array(3, "complex"),
    "v": array(3, "complex"),
    "p": array(3, (None, None)),
    "z": "complex",
    "w": array((), "complex"),
    "x": (None, None),
}
DOMAIN, TERMS = declare(OVER)
I2, I3 = np.eye(2, dtype=int), np.eye(3, dtype=int)
NUMPYS = {"det": np.linalg.det, "inv": np.linalg.inv, "real": np.real, "imag": np.imag}
NUMPYS |= {"exp": np.exp, "log": np.log, "exact": np.array}
OURS = {"det": det, "inv": inv, "real": real, "imag": imag, "exp": exp, "log": log, "exact": exact}

EXPRESSIONS = """
z + w; z - w; z * w; z / w; -z; +z; z.conj(); z.conjugate() * z; z * z.conj(); z * z; z**0; z**3
z**-2; x + z; z + x; x - z; z - x; x * z; z * x; x / z; z / x; 2 - z; 2 / z; 2**z; j * x; x * j
x / j; x - j; abs(z); abs(z)**2; abs(z)**3; abs(z)**4; abs(z)**-2; abs(z) * abs(z); abs(z) * abs(w)
abs(z) - x; z.real; z.imag; real(z * w); imag(z / w); x.real; x.imag; x.conj(); imag(abs(z))
abs(z).conj(); exp(z); exp(j * x); np.exp(u); exp(j * p); exp(abs(z)); log(abs(z))
np.log(z * z.conj()); np.sqrt(abs(u)); A + R; A - R; R - A; A * R; A / R; -A; z * A; A * z; A / z
z / A; z - A; x * A; A * x; A + 1; A**2; z * I3; I3 + A; I3 - A; I3 * z; I3 @ A; A @ I3; I3 - z
z**I3; x * u; j * p; p * j; x * I3 * j; (x * I3).imag; A @ A; H @ A; H @ u; u @ A; u @ v
u.conj() @ v; u.conj() @ A @ v; H.conj().T @ H; A.T; A.dot(u); u.T; A.real; A.imag; R.real; R.imag
np.real(A); np.imag(A); real(H @ u); imag(H @ u); (A @ u).imag; abs(A); real([z, w]); imag([z, x])
imag(np.array([z, w])); exact([z, 1, j]) @ u; np.conj(u); np.abs(u)**2; A[0]; A[:, 1]; A[1, 2]
(A @ A)[:2, 1:]; (A @ u)[-1]; inv(R)[0, 1]; A[::2]; A[[2, 0]]; sum(u); u.sum(); A.sum(axis=0)
det(A); det(R); det(A[:2, :2]); det(A[:1, :1]); det([[z, x], [1, w]]); det(I2 + H @ H.conj().T)
inv(A); inv(R); inv(A[:1, :1]); inv(I2 + H @ H.conj().T); u.conj() @ inv(I3 + A @ A.conj().T) @ u
np.linalg.det(A); np.linalg.inv(R); np.linalg.solve(A, u); np.linalg.solve(R, A)
np.linalg.solve(R, p); np.linalg.norm(u); np.linalg.norm(u)**2; np.linalg.norm(H)
np.linalg.norm(H, "fro")**2; np.linalg.norm(p); np.linalg.norm(u, 1); np.linalg.norm(u, np.inf)
np.linalg.norm(H, axis=0); np.linalg.norm(R, 1); np.linalg.matrix_power(A, 2)
np.linalg.matrix_power(A, -1); np.linalg.matrix_power(A, 0); np.linalg.multi_dot([H, A, u])
np.linalg.slogdet(A)[0]; np.linalg.slogdet(R)[1]; np.trace(A); A.trace(); np.trace(A, 1)
np.outer(u, v); np.outer(u, p); np.vdot(u, v); np.vdot(A, R); np.vdot(p, u); np.diag(u); np.diag(A)
np.diag(u, 1); np.dot(u, v); np.dot(z, u); np.inner(u, v); np.transpose(H); np.kron(u, v)
np.sum(abs(A)**2); np.prod(u); np.mean(u); np.cumsum(u); np.einsum("ij,j->i", A, u); np.cross(u, v)
np.stack([u, v]).imag; np.concatenate([u, p]).imag; np.block([[A, R]]).imag
np.column_stack([u, v]).real; np.maximum(p, 0); np.minimum(p, x); np.maximum(abs(u), p); p.max()
np.min(R); R.max(axis=1); np.clip(p, 0, 1); np.arcsin(p / 9); np.arccos(p / 9); np.arcsinh(p)
np.arccosh(1 + p**2); np.arctanh(p / 9); np.deg2rad(p); np.radians(p); np.rad2deg(p); np.degrees(p)
np.fabs(p); np.fmax(p, x); np.fmin(p, 0); np.float_power(p, 2); np.logaddexp(p, x); np.tanh(p)
np.logaddexp2(p, 1); special.erf(p); special.erfc(p); special.exp1(p**2); special.expit(p)
special.ndtr(p); np.var(p); np.linalg.norm(u, 3); np.linalg.norm(p, -np.inf)
np.linalg.norm(H, keepdims=True); np.linalg.norm(H, 4, 1); np.linalg.norm(H, np.inf, 0, True)
"""
LISTED = [each.strip() for each in EXPRESSIONS.strip().replace("\n", ";").split(";")]


def drawn(rng):
    def draw(term):
        shape = np.shape(term)
        entries = rng.normal(size=shape)
        return entries + 1j * rng.normal(size=shape) if "Re " in "".join(names(term)) else entries

    def names(term):
        return lifted(np.ravel(term)[0] if np.ndim(term) else term).re.free

    return {name: np.array(draw(term))[()] for name, term in TERMS.items()}


def evaluated(values, numbers):
    point = DOMAIN.point(numbers)
    column = np.array([[float(term.value)] for term in point.values()])
    entries = [
        lifted(int(e) if isinstance(e, bool) else e) for e in np.asarray(values, object).flat
    ]
    re, im = (
        Program([getattr(z, part) for z in entries], list(point))(column) for part in ("re", "im")
    )
    return (re + 1j * im).reshape(np.shape(values))


@pytest.mark.parametrize("source", LISTED)
def test_an_operation_gives_what_numpy_gives(source):
    numbers = drawn(np.random.default_rng(len(source)))
    shared = {"np": np, "special": special, "I2": I2, "I3": I3, "j": 1j}
    expected = eval(source, shared | NUMPYS | numbers)
    ours = evaluated(eval(source, shared | OURS | TERMS), numbers)
    assert ours.shape == np.shape(expected)
    np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-12)


def without_conjugates(values):
    """With some entries imaginary, a sum of squares is real even if nothing was conjugated."""
    return {"q": np.array([9, 1j * values["x"], values["p"][0]])}


@pytest.mark.parametrize("module", [np, np.linalg, scipy.linalg], ids=lambda each: each.__name__)
@pytest.mark.filterwarnings("ignore")
def test_each_function_is_right_on_plain_arrays_or_raises(module):
    """A new version of NumPy or SciPy may bring one more that takes them for real."""
    numbers = drawn(np.random.default_rng(0))
    numbers, terms = (each | without_conjugates(each) for each in (numbers, TERMS))
    compared = 0
    for name, names in product(module.__all__, ["u", "H", "q", "uv", "qq", "HH", "Hu"]):
        function = getattr(module, name)
        computes = (
            isfunction(function) if module is scipy.linalg else hasattr(function, "__wrapped__")
        )
        if not computes or name.startswith(("empty", "save", "set")):
            continue
        try:
            ours = evaluated(function(*(np.array(terms[each]) for each in names)), numbers)
            expected = np.asarray(function(*(numbers[each].copy() for each in names)), complex)
        except Exception:
            continue
        np.testing.assert_allclose(ours, expected, atol=1e-9, err_msg=f"{name} of {names}")
        compared += 1
    assert compared >= 10 or module is scipy.linalg  # From 1.20 it is to refuse all objects.


@pytest.mark.parametrize("side", [1, 2, 3, 4])
def test_definiteness_agrees_with_the_eigenvalues(side):
    rng = np.random.default_rng(side)
    domain, terms = declare({"M": array((side, side), "complex")})
    definite, semidefinite = positive_definite(terms["M"]), positive_semidefinite(terms["M"])
    seen = set()
    for trial in range(40):
        rank = rng.integers(1, side + 1)
        factor = rng.integers(-2, 3, (side, rank)) + 1j * rng.integers(-2, 3, (side, rank))
        matrix = factor @ factor.conj().T + np.diag(rng.integers(-1, 2, side)) * (trial % 2)
        matrix[rng.integers(side), rng.integers(side)] += rng.choice([0, 0, 0, 1, 1j])
        hermitian, least = (matrix == matrix.conj().T).all(), np.linalg.eigvalsh(matrix)[0]
        expected = hermitian and least > 1e-9, hermitian and least > -1e-9
        point = domain.point({"M": matrix})
        assert (truth_at(definite, point), truth_at(semidefinite, point)) == expected
        seen.add(expected)
    assert len(seen) >= 2


def test_semidefinite_asks_for_more_than_the_leading_minors():
    assert truth_at(positive_semidefinite([[0, 0], [0, -1]]), {}) is False
    assert truth_at(positive_semidefinite([[0, 0], [0, 1]]), {}) is True


@pytest.mark.parametrize(
    ("source", "at_equal", "at_conjugate"),
    [("z == w", True, False), ("z != w", False, True), ("z.conj() == w", False, True)],
)
def test_equality_compares_both_parts(source, at_equal, at_conjugate):
    formula = eval(source, dict(TERMS))
    assert isinstance(formula, Formula)
    domain = DOMAIN.restricted(formula.free)
    assert truth_at(formula, domain.point({"z": 1 + 2j, "w": "1+2j"})) is at_equal
    assert truth_at(formula, domain.point({"z": 1 + 2j, "w": "1-(4/2)j"})) is at_conjugate


@pytest.mark.parametrize(
    "source", ["real(z + j / x)", "imag(z + 1 / x)", "imag(1 / x)", "(z / x)**0"]
)
def test_dropping_a_part_keeps_its_poles(source):
    term = eval(source, OURS | TERMS | {"j": 1j})
    formula = abs(term) >= 0
    domain = DOMAIN.restricted(formula.free)
    assert truth_at(formula, domain.point({"z": 1, "x": 1})) is True
    assert truth_at(formula, domain.point({"z": 1, "x": 0})) is None
