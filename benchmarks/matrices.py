"""Lemmas about complex numbers and small matrices, to measure how many the engine settles.

Run `powerproof check benchmarks/matrices.py`. Names that end in `_real` have 3×3 real matrices, and
the others 2×2 complex ones.
"""

import inspect

import numpy as np

from powerproof.verify import (
    array,
    claim,
    det,
    implies,
    inv,
    log,
    log2,
    positive_definite,
    positive_semidefinite,
    real,
)

REAL, POWER = (None, None), (0, None)


def eye(matrix):
    return np.eye(len(matrix))


def gram(H):
    return H @ H.conj().T


def energy(x):
    return np.sum(abs(x) ** 2)


def rate(H, power=1):
    return log(det(eye(H) + power * gram(H)))


def covariance(*interferers):
    return eye(interferers[0]) + sum(np.outer(g, g.conj()) for g in interferers)


def sinr(w, h, g):
    return abs(np.vdot(w, h)) ** 2 / (energy(w) + abs(np.vdot(w, g)) ** 2)


def mmse_sinr(h, g):
    return h.conj() @ inv(covariance(g)) @ h


def zero_forcing_sinr(h, g):
    return energy(h) - abs(np.vdot(g, h)) ** 2 / energy(g)


def mean_square_error(w, h, g):
    return abs(1 - np.vdot(w, h)) ** 2 + abs(np.vdot(w, g)) ** 2 + energy(w)


def schur_complement(A):
    return A[1:, 1:] - np.outer(A[1:, 0], A[0, 1:]) / A[0, 0]


BOTH = {
    "sylvester": lambda A, B: det(eye(A) + A @ B) == det(eye(A) + B @ A),
    "hadamard": lambda A: implies(
        positive_semidefinite(A), real(det(A)) <= real(np.prod(np.diag(A)))
    ),
    "hadamard_by_rows": lambda H: abs(det(H)) ** 2 <= np.prod([energy(row) for row in H]),
    "rate_below_trace": lambda H: rate(H) <= np.trace(gram(H)),
    "rate_below_equal_modes": lambda H: rate(H) <= len(H) * log(1 + energy(H) / len(H)),
    "rate_above_one_stream": lambda H: rate(H) >= log(1 + np.linalg.norm(H) ** 2),
    "power_helps": lambda H, p, q: implies(p <= q, rate(H, p) <= rate(H, q)),
    "mmse_and_sinr": lambda h, g: (
        1 - h.conj() @ inv(covariance(h, g)) @ h == 1 / (1 + mmse_sinr(h, g))
    ),
    "chain_rule": lambda h, g: (
        log2(det(covariance(h, g))) == log2(1 + energy(g)) + log2(1 + mmse_sinr(h, g))
    ),
    "inversion_lemma": lambda A, h, g: implies(
        (det(A) != 0) & (1 + g @ inv(A) @ h != 0),
        inv(A + np.outer(h, g)) == inv(A) - inv(A) @ np.outer(h, g) @ inv(A) / (1 + g @ inv(A) @ h),
    ),
    "rank_one_update": lambda A, h: implies(
        positive_definite(A),
        inv(A + np.outer(h, h.conj()))
        == inv(A) - inv(A) @ np.outer(h, h.conj()) @ inv(A) / (1 + h.conj() @ inv(A) @ h),
    ),
    "push_through": lambda H: inv(eye(H) + gram(H)) @ H == H @ inv(eye(H) + H.conj().T @ H),
    "mmse_beats_matched_filter": lambda h, g: implies(
        energy(h) > 0, sinr(h, h, g) <= mmse_sinr(h, g)
    ),
    "mmse_beats_zero_forcing": lambda h, g: implies(
        energy(g) > 0, zero_forcing_sinr(h, g) <= mmse_sinr(h, g)
    ),
    "mmse_beats_any_filter": lambda w, h, g: implies(
        energy(w) > 0, sinr(w, h, g) <= mmse_sinr(h, g)
    ),
    "cauchy_schwarz": lambda h, g: abs(np.vdot(h, g)) <= np.linalg.norm(h) * np.linalg.norm(g),
    "mrc_is_best": lambda w, h: implies(energy(w) == 1, abs(w.conj() @ h) ** 2 <= energy(h)),
    "triangle": lambda h, g: np.linalg.norm(h + g) <= np.linalg.norm(h) + np.linalg.norm(g),
    "quadratic_transform": lambda w, h, A: implies(
        positive_definite(A),
        2 * real(np.vdot(w, h)) - real(w.conj() @ A @ w) <= real(h.conj() @ inv(A) @ h),
    ),
    "wmmse": lambda w, h, g, p: implies(
        p > 0, log(p) - p * mean_square_error(w, h, g) + 1 <= log(1 + mmse_sinr(h, g))
    ),
    "wmmse_is_attained": lambda h, g: (
        -log(mean_square_error(np.linalg.solve(covariance(h, g), h), h, g))
        == log(1 + mmse_sinr(h, g))
    ),
    "gram_is_semidefinite": lambda H: positive_semidefinite(gram(H)),
    "sum_is_definite": lambda A, B: implies(
        positive_definite(A) & positive_definite(B), positive_definite(A + B)
    ),
    "inverse_is_definite": lambda A: implies(positive_definite(A), positive_definite(inv(A))),
    "schur_complement": lambda A: implies(
        positive_definite(A), positive_definite(schur_complement(A))
    ),
    "covariance_helps": lambda H, A: implies(
        positive_semidefinite(A), log(real(det(eye(H) + H @ A @ H.conj().T))) >= 0
    ),
}
SCALAR_OR_SMALL = {
    "triangle_of_numbers": lambda y, z: abs(y + z) <= abs(y) + abs(z),
    "reverse_triangle": lambda y, z: abs(abs(y) - abs(z)) <= abs(y - z),
    "scalar_quadratic_transform": lambda y, z, p: implies(
        p > 0, 2 * real(y.conj() * z) - abs(y) ** 2 * p <= abs(z) ** 2 / p
    ),
    "log_det_is_concave": lambda X, Y, t: implies(
        positive_definite(X) & positive_definite(Y),
        log(det(t * X + (1 - t) * Y)) >= t * log(det(X)) + (1 - t) * log(det(Y)),
    ),
    "log_det_is_midpoint_concave": lambda X, Y: implies(
        positive_definite(X) & positive_definite(Y),
        2 * log(det((X + Y) / 2)) >= log(det(X)) + log(det(Y)),
    ),
}
FALSE = {
    "det_is_additive": lambda A, B: det(A + B) == det(A) + det(B),
    "transpose_will_do": lambda H: positive_semidefinite(H @ H.T),
    "rate_below_one_stream": lambda H: rate(H) <= log(1 + energy(H)),
    "product_is_definite": lambda X, Y: implies(
        positive_definite(X) & positive_definite(Y), positive_definite(X @ Y + Y @ X)
    ),
    "zero_forcing_beats_matched_filter": lambda h, g: implies(
        (energy(h) > 0) & (energy(g) > 0), sinr(h, h, g) <= zero_forcing_sinr(h, g)
    ),
}


def declared(name, statement, side, entries, expect):
    kinds = {
        **dict.fromkeys("ABH", array((side, side), entries)),
        **dict.fromkeys("ghw", array(side, entries)),
        **dict.fromkeys("XY", array((2, 2), REAL)),
        **dict.fromkeys("yz", "complex"),
        **{"p": POWER, "q": POWER, "t": (0, 1)},
    }
    over = {name: kinds[name] for name in inspect.signature(statement).parameters}
    return claim(statement, over=over, name=name, expect=expect)


CORPUS = [
    *(declared(name, f, 2, "complex", "proved") for name, f in (BOTH | SCALAR_OR_SMALL).items()),
    *(declared(f"{name}_real", f, 3, REAL, "proved") for name, f in BOTH.items()),
    *(declared(name, f, 2, "complex", "refuted") for name, f in FALSE.items()),
]
