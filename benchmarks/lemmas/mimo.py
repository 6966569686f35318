"""Several antennas. H is the channel matrix, and the noise has unit power."""

import numpy as np

from lemmas._ranges import POSITIVE, REAL, UNIT
from powerproof.verify import (
    array,
    claim,
    cos,
    det,
    implies,
    inv,
    log2,
    positive_definite,
    positive_semidefinite,
    real,
    sin,
    size,
    total,
)

SQUARE = array((2, 2), "complex")
PAIR = {"A": array((2, 2), REAL), "B": array((2, 2), REAL)}


def rate(received):
    return log2(real(det(np.eye(len(received)) + received)))


@claim(over={"H": array((2, 3), "complex"), "snr": POSITIVE}, expect="proved")
def uplink_and_downlink_have_one_rate(H, snr):
    return rate(snr * H @ H.conj().T) == rate(snr * H.conj().T @ H)


@claim(over={"H": SQUARE, "snr": POSITIVE}, expect="proved")
def equal_singular_values_are_best(H, snr):
    received = snr * H @ H.conj().T
    return rate(received) <= 2 * log2(1 + real(np.trace(received)) / 2)


@claim(over={"K": size(1), "h": array("K", "complex"), "w": array("K", "complex")}, expect="proved")
def no_combiner_beats_maximum_ratio(K, h, w):
    signal = abs(total(lambda k: w[k].conj() * h[k], K)) ** 2
    return signal <= total(lambda k: abs(w[k]) ** 2, K) * total(lambda k: abs(h[k]) ** 2, K)


@claim(over={"Q": array((3, 3), REAL)}, expect="proved")
def hadamards_inequality(Q):
    return implies(positive_semidefinite(Q), det(Q) <= Q[0, 0] * Q[1, 1] * Q[2, 2])


@claim(over={"H": SQUARE}, expect="proved")
def mmse_beats_zero_forcing(H):
    gram = H.conj().T @ H
    return implies(abs(det(H)) ** 2 > 0, real(inv(np.eye(2) + gram)[0, 0]) <= real(inv(gram)[0, 0]))


@claim(over={"phase": REAL}, expect="proved")
def three_antennas_gain_at_most_nine(phase):
    in_phase = 1 + cos(phase) + cos(2 * phase)
    quadrature = sin(phase) + sin(2 * phase)
    return in_phase**2 + quadrature**2 <= 9


@claim(over=PAIR, expect="refuted")
def a_symmetrised_product_stays_definite(A, B):
    return implies(positive_definite(A) & positive_definite(B), positive_definite(A @ B + B @ A))


@claim(over=PAIR, expect="refuted")
def squaring_keeps_the_order_of_covariances(A, B):
    ordered = positive_semidefinite(B) & positive_semidefinite(A - B)
    return implies(ordered, positive_semidefinite(A @ A - B @ B))


@claim(over={"H": SQUARE, "a": UNIT}, expect="refuted")
def equal_power_is_best_for_a_known_channel(H, a):
    return rate(H @ np.diag([a, 1 - a]) @ H.conj().T) <= rate(H @ H.conj().T / 2)
