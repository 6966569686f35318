"""Combining, massive MIMO, and linear receivers and precoders."""

import numpy as np

from powerproof.verify import array, claim, det, implies, inv, log2, real, size, total

NONNEGATIVE = (0, None)
CHANNEL = array(2, "complex")
MATRIX = array((2, 2), "complex")
I2 = np.eye(2)


@claim(over={"M": size(1), "h": array("M", "complex"), "w": array("M", "complex")})
def maximum_ratio_combining_is_best(M, h, w):
    """In white noise, no combiner has a higher SNR than the channel's squared norm."""
    norm = np.linalg.norm
    return implies(norm(w) > 0, abs(w.conj() @ h) ** 2 / norm(w) ** 2 <= norm(h) ** 2)


@claim(over={"h": CHANNEL, "g": CHANNEL, "w": CHANNEL}, expect="refuted")
def maximum_ratio_combining_is_best_under_interference(h, g, w):
    """It stays best beside an interferer. False at h = (1, 0), g = (1, 1) and w = (2, -1)."""

    def sinr(v):
        return abs(np.vdot(v, h)) ** 2 / (abs(np.vdot(v, g)) ** 2 + real(np.vdot(v, v)))

    return implies((np.linalg.norm(h) > 0) & (np.linalg.norm(w) > 0), sinr(w) <= sinr(h))


@claim(over={"L": size(2), "beta": array("L", NONNEGATIVE), "M": (1, None), "rho": NONNEGATIVE})
def pilot_contamination_is_a_ceiling(L, beta, M, rho):
    """Marzetta: with one pilot in L cells, the SINR grows with M and stays below its limit."""
    gamma = rho * beta**2 / (1 + rho * beta.sum())

    def sinr(antennas):
        coherent = antennas * rho * total(lambda j: gamma[j], L, without=0)
        return antennas * rho * gamma[0] / (1 + rho * beta.sum() + coherent)

    limit = beta[0] ** 2 / (beta[1:] ** 2).sum()
    return implies((beta > 0).all(), (sinr(M) <= sinr(M + 1)) & (sinr(M) < limit))


@claim(over={"h": CHANNEL, "g": CHANNEL, "p": NONNEGATIVE, "q": NONNEGATIVE})
def mmse_with_cancellation_reaches_capacity(h, g, p, q):
    """Varanasi and Guess: the two rates of MMSE-SIC add up to the sum capacity."""
    first = I2 + p * np.outer(h, h.conj())
    rates = log2(1 + q * g.conj() @ inv(first) @ g) + log2(1 + p * h.conj() @ h)
    return rates == log2(det(first + q * np.outer(g, g.conj())))


@claim(over={"H": MATRIX, "snr": NONNEGATIVE}, expect="refuted")
def linear_mmse_reaches_capacity(H, snr):
    """So do those of the linear MMSE receiver. False at H = ((1, 1), (0, 0)) and snr = 1."""
    gram = I2 + snr * H.conj().T @ H
    errors = np.diag(inv(gram))
    return -log2(errors[0]) - log2(errors[1]) >= log2(det(gram))


@claim(over={"H": MATRIX, "snr": NONNEGATIVE})
def mmse_beats_zero_forcing(H, snr):
    """A stream's SINR under the MMSE receiver is at least its SNR under zero forcing."""
    gram = H.conj().T @ H
    return implies(det(H) != 0, 1 / inv(I2 + snr * gram)[0, 0] - 1 >= snr / inv(gram)[0, 0])


@claim(over={"H": array((2, 3), "complex"), "snr": NONNEGATIVE})
def capacity_between_rank_one_and_equal_modes(H, snr):
    """At a given Frobenius norm, rank one is the worst channel and equal modes are the best."""
    capacity = log2(det(I2 + snr * H @ H.conj().T))
    power = snr * np.linalg.norm(H) ** 2
    return (log2(1 + power) <= capacity) & (capacity <= 2 * log2(1 + power / 2))


@claim(over={"H": MATRIX, "alpha": NONNEGATIVE})
def two_forms_of_regularised_zero_forcing(H, alpha):
    """Peel et al.: the precoder can invert on the users' side or on the antennas' side."""
    Hh = H.conj().T
    return implies(alpha > 0, Hh @ inv(H @ Hh + alpha * I2) == inv(Hh @ H + alpha * I2) @ Hh)
