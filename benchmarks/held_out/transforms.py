"""The bounds behind fractional programming, WMMSE and successive convex approximation."""

import numpy as np

from powerproof.verify import array, claim, every, implies, log, real, size, sqrt, total

NONNEGATIVE = (0, None)
NETWORK = {
    "K": size(1),
    "G": array(("K", "K"), NONNEGATIVE),
    "p": array("K", NONNEGATIVE),
    "noise": NONNEGATIVE,
}


def disturbance(K, G, p, noise, k):
    return noise + total(lambda j: G[k, j] * p[j], K, without=k)


@claim(over=NETWORK | {"w": array("K", NONNEGATIVE), "y": array("K", NONNEGATIVE)})
def direct_quadratic_transform(K, G, p, noise, w, y):
    """Shen and Yu: the quadratic transform of each SINR bounds the weighted sum rate from below."""

    def surrogate(k):
        return 2 * y[k] * sqrt(G[k, k] * p[k]) - y[k] ** 2 * disturbance(K, G, p, noise, k)

    def sinr(k):
        return G[k, k] * p[k] / disturbance(K, G, p, noise, k)

    return implies(
        (noise > 0) & every(lambda k: surrogate(k) > -1, K),
        total(lambda k: w[k] * log(1 + surrogate(k)), K)
        <= total(lambda k: w[k] * log(1 + sinr(k)), K),
    )


@claim(over=NETWORK | {"w": array("K", NONNEGATIVE), "gamma": array("K", NONNEGATIVE)})
def closed_form_dual_transform(K, G, p, noise, w, gamma):
    """Shen and Yu: the Lagrangian dual transform bounds the weighted sum rate from below."""
    signal = np.diag(G) * p
    received = G @ p + noise
    transformed = w @ (log(1 + gamma) - gamma + (1 + gamma) * signal / received)
    return implies(noise > 0, transformed <= w @ log(1 + signal / (received - signal)))


@claim(
    over={
        "K": size(1),
        "a": array("K", "complex"),
        "y": array("K", "complex"),
        "B": array("K", NONNEGATIVE),
    }
)
def complex_quadratic_transform(K, a, y, B):
    """The quadratic transform of a sum of ratios with complex numerators is a lower bound."""
    transformed = total(lambda k: 2 * real(y[k].conj() * a[k]) - abs(y[k]) ** 2 * B[k], K)
    return implies((B > 0).all(), transformed <= total(lambda k: abs(a[k]) ** 2 / B[k], K))


@claim(
    over={"K": size(1), "A": array("K", (0, 10)), "B": array("K", (1, 10)), "level": NONNEGATIVE},
    expect="refuted",
)
def dinkelbach_for_a_sum_of_ratios(K, A, B, level):
    """Dinkelbach's test bounds the mean ratio. False at A = (3, 0), B = (1, 2) and level 1."""
    return implies((A - level * B).sum() <= 0, (A / B).mean() <= level)


@claim(
    over={
        "K": size(1),
        "h": array(("K", "K"), "complex"),
        "v": array("K", "complex"),
        "u": array("K", "complex"),
        "noise": NONNEGATIVE,
    }
)
def no_receiver_beats_the_mmse(K, h, v, u, noise):
    """Shi et al.: in a complex interference channel, each error is at least 1 / (1 + SINR)."""

    def bound(k):
        others = noise + total(lambda j: abs(h[k, j] * v[j]) ** 2, K, without=k)
        error = abs(1 - u[k].conj() * h[k, k] * v[k]) ** 2 + abs(u[k]) ** 2 * others
        return error >= 1 / (1 + abs(h[k, k] * v[k]) ** 2 / others)

    return implies(noise > 0, every(bound, K))


@claim(over={"K": size(1), "x": array("K", NONNEGATIVE), "alpha": array("K", (0, 1))})
def condensation_of_a_posynomial(K, x, alpha):
    """Chiang et al.: the monomial of single condensation lies below the posynomial."""
    return implies(
        (x > 0).all() & (alpha > 0).all() & (alpha.sum() == 1),
        alpha @ log(x / alpha) <= log(x.sum()),
    )


@claim(
    over={
        "K": size(1),
        "G": array(("K", "K"), (0.01, 100)),
        "p": array("K", (0.01, 1)),
        "q": array("K", (0.01, 1)),
    },
    expect="refuted",
)
def scale_is_concave_in_the_powers(K, G, p, q):
    """SCALE's surrogate is concave even without the change to log powers.

    False for three users with all gains 100, at p = (0.01, 0.01, 0.1) and q = (0.01, 0.01, 1).
    """

    def surrogate(x):
        return total(lambda k: log(G[k, k] * x[k] / disturbance(K, G, x, 1, k)), K)

    return surrogate((p + q) / 2) >= (surrogate(p) + surrogate(q)) / 2
