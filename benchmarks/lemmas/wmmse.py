"""Rates as weighted mean square errors. v transmits, u receives, and w weighs an error e."""

import numpy as np

from lemmas._ranges import GAINS, PER_USER, POSITIVE, REAL
from powerproof.verify import (
    array,
    claim,
    det,
    every,
    implies,
    inv,
    log,
    log2,
    positive_definite,
    real,
    size,
    total,
)

SCALARS = {"z": array(3, "complex"), "noise": POSITIVE}


@claim(over=SCALARS, expect="proved")
def no_receiver_beats_the_mmse(z, noise):
    h, v, u = z
    error = abs(1 - u.conj() * h * v) ** 2 + abs(u) ** 2 * noise
    return implies(noise > 0, error >= noise / (noise + abs(h * v) ** 2))


@claim(
    over={"K": size(2), "h": GAINS, "v": PER_USER, "u": array("K", REAL), "w": PER_USER},
    expect="proved",
)
def weighted_errors_bound_the_sum_rate(K, h, v, u, w):
    def heard(k):
        return 1 + total(lambda j: (h[k, j] * v[j]) ** 2, K, without=k)

    def error(k):
        return (1 - u[k] * h[k, k] * v[k]) ** 2 + u[k] ** 2 * heard(k)

    rate = total(lambda k: log(1 + (h[k, k] * v[k]) ** 2 / heard(k)), K)
    surrogate = total(lambda k: log(w[k]) - w[k] * error(k) + 1, K)
    return implies(every(lambda k: w[k] > 0, K), surrogate <= rate)


@claim(over={"W": array((2, 2), REAL), "E": array((2, 2), REAL)}, expect="proved")
def the_best_weight_inverts_the_error_matrix(W, E):
    definite = positive_definite(W) & positive_definite(E)
    return implies(definite, log(det(W)) - np.trace(W @ E) + 2 <= -log(det(E)))


@claim(over={"h": array(2, "complex"), "g": array(2, "complex")}, expect="proved")
def mmse_is_one_over_one_plus_sinr(h, g):
    disturbance = np.eye(2) + np.outer(g, g.conj())
    received = disturbance + np.outer(h, h.conj())
    sinr = real(h.conj() @ inv(disturbance) @ h)
    return 1 - real(h.conj() @ inv(received) @ h) == 1 / (1 + sinr)


@claim(over={"K": size(1), "w": PER_USER, "e": array("K", (0, 1))}, expect="refuted")
def weighted_errors_bound_the_rate_in_bits(K, w, e):
    """Only the logarithms are converted."""
    surrogate = total(lambda k: log2(w[k]) - w[k] * e[k] + 1, K)
    positive = every(lambda k: (w[k] > 0) & (e[k] > 0), K)
    return implies(positive, surrogate <= -total(lambda k: log2(e[k]), K))


@claim(over=SCALARS, expect="refuted")
def mmse_receiver_without_a_conjugate(z, noise):
    h, v, _ = z
    received = noise + abs(h * v) ** 2
    u = h * v / received
    return implies(noise > 0, abs(1 - u * h * v) ** 2 + abs(u) ** 2 * noise <= noise / received)
