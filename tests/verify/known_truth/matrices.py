"""Facts about complex numbers and 2×2 matrices, with slips that make them false or undefined."""

import numpy as np

from known_truth.known import Known, margin
from powerproof.verify import (
    array,
    det,
    exact,
    imag,
    implies,
    inv,
    log,
    positive_definite,
    positive_semidefinite,
    real,
)

REAL = (None, None)
EYE = np.eye(2, dtype=int)


def numbers(rng):
    """Each side is reached: at y = z = 1, or at z = 0."""
    offset, scale = margin(rng), rng.randint(1, 5)
    tight = "false" if offset > 0 else "true"
    formula, truth = rng.choice(
        [
            (lambda y, z: 2 * real(y.conj() * z) + offset <= abs(y) ** 2 + abs(z) ** 2, tight),
            (lambda y, z: abs(y * z) ** 2 == abs(y) ** 2 * abs(z) ** 2, "true"),
            (lambda y, z: (scale * y * z).conj() == scale * y.conj() * z.conj(), "true"),
            (lambda y, z: (scale * y * z).conj() == scale * y.conj() * z, "false"),
            (lambda y, z: real(y * z) == real(y) * real(z) + scale * imag(y) * imag(z), "false"),
            (lambda y, z: real(scale * z * z) >= 0, "false"),
            (lambda y, z: implies(real(y) == real(z), scale * y == scale * z), "false"),
            (lambda y, z: implies(z != 0, scale * y / z * z == scale * y), "true"),
            (lambda y, z: y / (z - scale) * (z - scale) == y, "undefined"),
            (lambda y, z: real(y + 1j / (real(z) - scale)) == real(y), "undefined"),
        ]
    )
    return Known({"y": "complex", "z": "complex"}, formula, truth)


def vectors(rng):
    power, offset = exact(rng.randint(1, 9)) / 3, margin(rng)
    tight = "false" if offset > 0 else "true"

    def received(h):
        return EYE + power * np.outer(h, h.conj())

    formula, truth = rng.choice(
        [
            (lambda h: det(received(h)) == 1 + power * np.vdot(h, h), "true"),
            (lambda h: log(det(received(h))) >= offset, tight),
            (lambda h: positive_definite(received(h)), "true"),
            (lambda h: positive_definite(received(h) - EYE), "false"),
            (lambda h: positive_semidefinite(received(h) - (1 + offset) * EYE), tight),
            (lambda h: positive_semidefinite(EYE + power * np.outer(h, h)), "false"),
            (lambda h: real(inv(received(h))[0, 0]) + offset <= 1, tight),
            (lambda h: real(inv(received(h) - EYE)[0, 0]) ** 2 >= 0, "undefined"),
        ]
    )
    return Known({"h": array(2, "complex")}, formula, truth)


def real_matrices(rng):
    shift, offset = rng.randint(-2, 2) * EYE, margin(rng)
    tight = "false" if offset > 0 else "true"
    formula, truth = rng.choice(
        [
            (lambda A: implies(det(A) != 0, inv(A) @ A == EYE), "true"),
            (lambda A: inv(A) @ A == EYE, "undefined"),
            (lambda A: det(A @ A.T) >= offset, tight),
            (
                lambda A: implies(positive_semidefinite(A), det(A) + offset <= A[0, 0] * A[1, 1]),
                tight,
            ),
            (lambda A: implies(positive_definite(A), np.trace(A) > 0), "true"),
            (lambda A: implies((A[0, 0] > 0) & (det(A) > 0), positive_definite(A)), "false"),
            (lambda A: implies((A == A.T).all() & (det(A) > 0), positive_definite(A)), "false"),
            (lambda A: implies(positive_definite(A) & (A[0, 1] > A[1, 0]), det(A) < 0), "empty"),
        ]
    )
    return Known({"A": array((2, 2), REAL)}, lambda A: formula(A + shift), truth)


def statement(rng):
    """Undefined statements cost thirty times what the others do, so most are drawn again."""
    while True:
        known = rng.choice([numbers, vectors, real_matrices])(rng)
        if known.truth != "undefined" or rng.random() < 0.2:
            return known
