"""Shen and Yu's transforms of sums of ratios. A is a signal, and B is interference plus noise."""

from lemmas._ranges import PER_USER, POSITIVE, REAL
from powerproof.verify import (
    array,
    claim,
    every,
    implies,
    inv,
    log,
    positive_definite,
    real,
    size,
    sqrt,
    total,
)

RATIOS = {"K": size(1), "A": PER_USER, "B": PER_USER}


@claim(over=RATIOS | {"y": array("K", REAL)}, expect="proved")
def quadratic_transform(K, A, B, y):
    surrogate = total(lambda k: 2 * y[k] * sqrt(A[k]) - y[k] ** 2 * B[k], K)
    return implies(every(lambda k: B[k] > 0, K), surrogate <= total(lambda k: A[k] / B[k], K))


@claim(over=RATIOS | {"w": PER_USER, "gamma": PER_USER}, expect="proved")
def lagrangian_dual_transform(K, A, B, w, gamma):
    def surrogate(k):
        return log(1 + gamma[k]) - gamma[k] + (1 + gamma[k]) * A[k] / (A[k] + B[k])

    rate = total(lambda k: w[k] * log(1 + A[k] / B[k]), K)
    return implies(every(lambda k: B[k] > 0, K), total(lambda k: w[k] * surrogate(k), K) <= rate)


@claim(
    over={"a": array(2, "complex"), "y": array(2, "complex"), "B": array((2, 2), "complex")},
    expect="proved",
)
def quadratic_transform_of_vectors(a, y, B):
    surrogate = 2 * real(y.conj() @ a) - real(y.conj() @ B @ y)
    return implies(positive_definite(B), surrogate <= real(a.conj() @ inv(B) @ a))


@claim(over=RATIOS | {"t": POSITIVE}, expect="proved")
def ratio_of_sums_is_at_most_the_largest_ratio(K, A, B, t):
    bounded = every(lambda k: (B[k] > 0) & (A[k] / B[k] <= t), K)
    return implies(bounded, total(lambda k: A[k], K) / total(lambda k: B[k], K) <= t)


@claim(over=RATIOS, expect="refuted")
def ratio_of_sums_is_at_most_the_mean_ratio(K, A, B):
    pooled = total(lambda k: A[k], K) / total(lambda k: B[k], K)
    return implies(every(lambda k: B[k] > 0, K), pooled <= total(lambda k: A[k] / B[k], K) / K)


@claim(over=RATIOS | {"gamma": PER_USER}, expect="refuted")
def dual_transform_in_bits(K, A, B, gamma):
    """Only the logarithms are converted."""

    def surrogate(k):
        return log(1 + gamma[k]) / log(2) - gamma[k] + (1 + gamma[k]) * A[k] / (A[k] + B[k])

    rate = total(lambda k: log(1 + A[k] / B[k]) / log(2), K)
    return implies(every(lambda k: B[k] > 0, K), total(surrogate, K) <= rate)
