"""Claims about complex numbers and matrices, as users write them and as reports show them."""

import numpy as np
import pytest
import scipy.linalg

from powerproof.verify import (
    StatementError,
    all_of,
    array,
    check,
    claim,
    det,
    exact,
    exists,
    for_all,
    imag,
    implies,
    inv,
    log,
    log2,
    maximum,
    named,
    pi,
    positive_definite,
    positive_semidefinite,
    real,
)
from powerproof.verify.kernel.carrying import read_statement, write_statement
from powerproof.verify.kernel.stating import state
from powerproof.verify.kernel.terms import variable
from powerproof.verify.kernel.truth import truth_at
from powerproof.verify.report import mathml, notation, sentences

REAL = (None, None)
OVER = {
    "H": array((2, 2), "complex"),
    "A": array((2, 2), REAL),
    "h": array(2, "complex"),
    "p": array(2, (0, 1)),
    "z": "complex",
    "x": (0, 1),
}
STEERING = np.array([1, 0.1j])
TURN = 0.6 + 0.8j


def stated(function):
    over = {
        name: OVER[name] for name in function.__code__.co_varnames[: function.__code__.co_argcount]
    }
    return state(function, function, over, {}, None, {})[""]


def holds(function, **values):
    statement = stated(function)
    return truth_at(statement.formula, statement.domain.point(values))


def filled(z):
    entries = np.zeros(2, dtype=complex)
    entries[0] = z
    return entries


@pytest.mark.parametrize(
    "function",
    [
        lambda z: np.array([z, 1]).imag[0] == 2,
        lambda z: np.imag(np.asarray([z]))[0] == 2,
        lambda z: np.real([z])[0] == 1,
        lambda z: filled(z).imag[0] == 2,
        lambda z: z.real * np.array([1, 3j]).imag[1] == 3,
        lambda z: (1j * np.array([1, 2]) * z.real).imag[1] == 2,
        lambda z: np.linalg.det(np.array([[z.real, 1], [1, z.imag]])) == 1,
        lambda z: np.linalg.det([[z.real, 1], [1, z.imag]]) == 1,
        lambda z: np.maximum(z.real, 1.5) == 1.5,
        lambda z: np.clip(z.imag, 0, 1) + np.max([z.real, 3]) == 4,
        lambda z: np.arcsin(z.real) + np.arccos(z.real) == pi / 2,
        lambda z: z == 1 + 2j,
        lambda z: z * (0.1j * 3) == -0.6 + 0.3j,
        lambda z: sum(1j**k for k in range(3)) * z == -2 + 1j,
        lambda z: (STEERING * z)[1] == -0.2 + 0.1j,
        lambda z: abs(TURN * z) ** 2 == 5,
        lambda z: z / (1 + 1j) * 2 == 3 + 1j,
    ],
)
def test_plain_arrays_and_python_s_complex_numbers_mean_what_they_say(function):
    assert holds(function, z=1 + 2j) is True


@pytest.mark.parametrize(
    ("function", "remedy"),
    [
        (lambda z: z <= 1, r"take real\(...\) or abs"),
        (lambda z, x: x <= z, r"take real\(...\) or abs"),
        (lambda H: log(det(H)) <= 1, r"det\(H\) is complex"),
        (lambda h: np.sqrt(h)[0] == 1, "is complex"),
        (lambda h: maximum(h) == 1, "is complex"),
        (lambda z: z * np.exp(0.5j) == 1, "may have been rounded"),
        (lambda z: z * (7j * (1 + 1e-20)) == z * 7j, "may have been rounded"),
        (lambda z: z * (1j * np.pi) == 1, "may have been rounded"),
        (lambda A: np.linalg.eigvalsh(A)[0] >= 0, "numpy.linalg.eigvalsh cannot work"),
        (lambda h: np.correlate(h, h)[0] == 1, "numpy.correlate cannot work"),
        (lambda z: np.correlate(np.array([z]), np.array([z])).real[0] == 1, "cannot work"),
        (lambda A: np.linalg.norm(A, 2) >= 0, "singular values"),
        (lambda A: np.linalg.pinv(A)[0, 0] == 1, "full rank"),
        (lambda x: np.floor(x) <= x, "floor jumps"),
        (lambda p: np.sort(p)[0] <= 1, "assume an order"),
        (lambda p: np.allclose(p, 1), "write abs"),
        (lambda x: np.isfinite(x), "isfinite cannot work"),
        (lambda h: np.asarray(h, dtype=float)[0] == h[0], "drops imaginary parts"),
        (lambda h: det(h) == 1, "square matrix"),
        (lambda x: det(x * np.eye(6)) >= 0, "limited to 1 to 5 rows"),
        (lambda p: p != 0, "all_of"),
        (lambda h: h != 0, "all_of"),
        (lambda z: np.correlate([z], [z])[0] == z * z, "correlate cannot work"),
        (lambda h: np.correlate(a=h, v=h)[0] == h @ h, "correlate cannot work"),
        (lambda A: (A * np.matrix([[0, 1], [1, 0]]))[0, 0] == 0, "another meaning"),
        (lambda p: ~(p >= 0), "all_of"),
        (lambda z: z**100 == 1, "limited to 64"),
    ],
)
@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_an_unsupported_use_names_the_remedy(function, remedy):
    with pytest.raises(StatementError, match=remedy):
        stated(function)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize(
    "function",
    [
        lambda H: np.imag([H[0], H[1]])[0, 0] == 2,
        lambda H: imag(np.matrix(H))[0, 0] == 2,
        lambda H: np.array([[1, 0], [0, 1]]).dot(H).imag[0, 0] == 2,
        lambda H: np.linalg.norm([H[0], H[1]]) ** 2 == 5,
        lambda H: (H != 0).any() & ~all_of(H != 0),
    ],
)
def test_complex_entries_stay_complex(function):
    assert holds(function, H=[[1 + 2j, 0], [0, 0]]) is True


def test_definiteness_is_undefined_where_an_entry_is():
    def indefinite(x):
        return ~positive_definite([[-1, 1 / x], [1 / x, 1]])

    assert (holds(indefinite, x=0), holds(indefinite, x=1)) == (None, True)


def test_a_rerun_does_not_state_what_is_left_of_an_iterator():
    bounds = iter([0, 1, 2, 3])
    with pytest.raises(StatementError, match="no truth value"):
        stated(lambda x: all_of([x >= -1, *(np.maximum(x, 0) <= bound for bound in bounds)]))


def test_arrays_compare_entry_by_entry():
    for function in (lambda p, x: all_of(p >= x), lambda p, x: x <= p, lambda p, x: (p >= x).all()):
        assert holds(function, p=[0.5, 1], x=0.5) is True
        assert holds(function, p=[0.25, 1], x=0.5) is False
    assert holds(lambda p, x: (p >= x).any(), p=[0.25, 1], x=0.5) is True


def test_a_library_that_needs_numbers_is_answered_with_a_remedy():
    result = check(
        claim(lambda A: scipy.linalg.inv(A)[0, 0] == 1, over={"A": OVER["A"]}, name="inverse")
    )
    assert "use the functions of powerproof.verify" in result.summary


def changed(H):
    M = H @ H
    M[0][0] = 1
    return real(det(M)) >= 0


@pytest.mark.parametrize(
    ("function", "shown"),
    [
        (
            lambda H, x: log2(det(np.eye(2) + x * H @ H.conj().T)) >= 0,
            "for all H in ℂ^(2×2), x in [0, 1]: 0 ≤ log2(det(I + x·H H^H))",
        ),
        (lambda H, h: abs(h.conj() @ H @ h) ** 2 <= np.linalg.norm(h) ** 2, "|h^H H h|^2 ≤ ‖h‖^2"),
        (lambda h, x: x * h.conj() @ h >= 0, "0 ≤ x·h^H h"),
        (lambda A, p: p @ inv(A) @ p >= np.trace(inv(A)), "tr(A^-1) ≤ p^T A^-1 p"),
        (lambda H, x: implies((x > 0) & positive_definite(H), x > 0), "0 < x and H ≻ 0 ⟹ 0 < x"),
        (lambda h: positive_semidefinite(np.outer(h, h.conj())), ": h h^H ⪰ 0"),
        (lambda H: inv(H) @ H == np.eye(2), ": H^-1 H = I"),
        (lambda z, x: z * z == x + 2j, "z in ℂ, x in [0, 1]: z·z = x + 2·j"),
        (lambda z, H: z.real <= (H @ H)[0, 1].imag, "Re(z) ≤ Im((H H)[0,1])"),
        (lambda A, x: det(named("snr", 2 * x) * A) >= 0, "0 ≤ det(snr·A)"),
        (lambda A, p: p @ A @ p >= 0, "(p[0]·A[0,0] + p[1]·A[1,0])·p[0]"),
        (changed, "det([[1, "),
    ],
)
def test_a_statement_is_shown_as_it_was_written(function, shown):
    carried = read_statement(write_statement(stated(function)))
    record = sentences.stated(carried)
    assert shown in record["statement"]
    assert mathml.convert(record["latex"])
    assert len(record["definitions"]) <= 2


@pytest.mark.parametrize(
    "name", ["[", '["det"]', '["var", "\\\\input"]', "[" * 5000, '["const", "x"]']
)
def test_a_damaged_label_gives_way_to_what_it_stands_for(name):
    assert notation.text(named(f"written as {name}", variable("x") + 1)) == "x + 1"


def test_witnesses_are_complex_numbers_that_candidates_accept():
    def matches(h):
        return ~((h[0] == 0.5 - 2j) & (3 * h[1] == 1j))

    over = {"h": array(2, "complex")}
    witness = check(claim(matches, over=over)).witness
    assert witness == {"h[0]": "0.5-2j", "h[1]": "(1/3)j"}
    point = {"h": list(witness.values())}
    again = check(claim(lambda: for_all(over, matches, candidates=[point]), name="again"))
    assert again.record["method"] == "witness by supplied point"
    assert again.summary.startswith("Fails at h = [0.5-2j, (1/3)j]")


def test_a_complex_witness_shows_existence():
    def root():
        return exists({"z": "complex"}, lambda z: z * z == exact(-4), witness={"z": 2j})

    assert check(claim(root)).verdict == "proved"
