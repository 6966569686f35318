"""Claims about fading as a user writes them: their verdicts, messages, replay and typesetting."""

import numpy as np
import pytest

from powerproof.verify import (
    StatementError,
    array,
    check,
    claim,
    exp,
    expectation,
    expint,
    exponential,
    for_all,
    implies,
    log,
    maximum,
    normal,
    probability,
    product,
    size,
    sqrt,
    total,
    uniform,
)
from powerproof.verify.kernel.terms import variable
from powerproof.verify.methods.sizes.hunting import Hunt

POSITIVE, RAYLEIGH, GAUSS = (0, None), exponential(1), normal(0, 1)
ONE, TWO = {"s": POSITIVE}, {"s": POSITIVE, "t": POSITIVE}
APART = {"s": (1, 10), "t": (1, 10)}
SIZED = {"K": size(1), "p": array("K", POSITIVE)}


def ergodic(s):
    return expectation(lambda h: log(1 + s * h), RAYLEIGH)


def interfered(s, t):
    return expectation(lambda g: probability(lambda h: s * h < 1 + t * g, RAYLEIGH), RAYLEIGH)


def checked(over, function):
    return check(claim(over=over, name="lemma")(function))


TRUE = {
    "below AWGN": (ONE, lambda s: implies(s > 0, ergodic(s) < log(1 + s))),
    "at the geometric mean": (ONE, lambda s: ergodic(s) >= log(1 + 0.561459 * s)),
    "rising": (TWO, lambda s, t: implies(s <= t, ergodic(s) <= ergodic(t))),
    "capacity": (ONE, lambda s: implies(s > 0, ergodic(s) == exp(1 / s) * expint(1 / s))),
    "outage": (APART, lambda s, t: probability(lambda h: s * h < t, RAYLEIGH) == 1 - exp(-t / s)),
    "an interferer": (APART, lambda s, t: interfered(s, t) == 1 - exp(-1 / s) * s / (s + t)),
    "a moment": (APART, lambda s, t: expectation(lambda x: x**2, normal(s, t)) == s**2 + t**2),
    "Markov": (APART, lambda s, t: probability(lambda h: h >= t, exponential(s)) <= s / t),
    "water-filling": (
        {"s": (1, 10)},
        lambda s: expectation(lambda h: maximum(s - 1 / h, 0), RAYLEIGH) <= s,
    ),
    "a sum inside": (
        SIZED,
        lambda K, p: (
            expectation(lambda h: total(lambda k: log(1 + p[k] * h), K), RAYLEIGH)
            <= total(lambda k: p[k], K)
        ),
    ),
}
FALSE = {
    "a loss of 0.577": (ONE, lambda s: ergodic(s) >= log(1 + s) - 0.577),
    "past the geometric mean": (ONE, lambda s: ergodic(s) >= log(1 + 0.5615 * s)),
    "strict at 0": (ONE, lambda s: ergodic(s) < log(1 + s)),
    "a tiny error": (
        {"s": (1, 10)},
        lambda s: expectation(lambda h: h**2, exponential(s)) == 2 * s**2 + 1e-40,
    ),
    "the interferer at its mean": (APART, lambda s, t: interfered(s, t) == 1 - exp(-(1 + t) / s)),
    "two Gaussians": (
        {},
        lambda: (
            expectation(lambda x: expectation(lambda y: log(1 + x**2 + y**2), GAUSS), GAUSS)
            >= log(4)
        ),
    ),
    "any size": (
        SIZED,
        lambda K, p: total(lambda k: ergodic(p[k]), K) <= ergodic(total(lambda k: p[k], K)),
    ),
}


@pytest.mark.parametrize(("over", "function"), TRUE.values(), ids=TRUE)
def test_a_true_lemma_is_proved(over, function):
    assert checked(over, function).verdict == "proved"


@pytest.mark.parametrize(("over", "function"), FALSE.values(), ids=FALSE)
def test_a_false_lemma_is_refuted(over, function):
    assert checked(over, function).verdict == "refuted"


def inverse(h):
    return 1 / h


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda s: expectation(inverse, RAYLEIGH) >= 0, "appears to be infinite"),
        (lambda s: expectation(lambda h: exp(s * h), RAYLEIGH) >= 0, "undefined at s = 1"),
        (lambda s: expectation(lambda x: exp(x * x), GAUSS) >= 0, "appears to be infinite"),
        (lambda s: expectation(inverse, uniform(-1, 1)) == 0, "look for a pole"),
        (lambda s: expectation(sqrt, GAUSS) >= 0, "integrand is undefined around h = -"),
        (lambda s: expectation(abs, exponential(s)) >= 0, "needs a positive mean"),
        (
            lambda s: expectation(lambda h: 1 + 1 / h, RAYLEIGH) >= expectation(inverse, RAYLEIGH),
            "appears to be infinite",
        ),
    ],
    ids=range(7),
)
def test_nothing_is_said_of_what_does_not_exist(function, reason):
    result = checked({"s": (0, 1)}, function)
    assert result.verdict == "undecided"
    assert reason in result.summary


K = variable("K")


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda: expectation(lambda h: h < 1, RAYLEIGH), "use probability"),
        (lambda: probability(lambda h: h, RAYLEIGH), "use expectation"),
        (lambda: probability(lambda h: h * np.array([1, 2]) < 1, RAYLEIGH), "which entries"),
        (lambda: expectation(RAYLEIGH, abs), "a function and a law"),
        (lambda: expectation(lambda g, h: g * h, RAYLEIGH), "nest two"),
        (lambda: exponential([1, 2]), "one real number"),
        (lambda: expectation(lambda h: log(total(lambda k: h + k, K)), RAYLEIGH), "take it out"),
        (lambda: expectation(lambda h: h * total(lambda k: h + k, K), RAYLEIGH), "take it out"),
        (lambda: expectation(lambda h: 1 / total(lambda k: h + k, K), RAYLEIGH), "take it out"),
        (lambda: expectation(lambda h: product(lambda k: h + k, K), RAYLEIGH), "take it out"),
    ],
    ids=range(10),
)
def test_a_mistake_is_named_with_its_remedy(mistake, remedy):
    with pytest.raises(StatementError, match=remedy):
        mistake()


def test_an_expectation_passes_into_a_sum_by_linearity():
    def mean(f):
        return expectation(f, RAYLEIGH)

    whole = mean(lambda h: -(K * total(lambda k: k * h, K)) / 2 - h + 1)
    assert whole is -(K * total(lambda k: mean(lambda h: k * h), K)) / 2 - mean(lambda h: h) + 1


def test_sizes_with_too_many_averages_are_not_searched():
    def served(K):
        return total(lambda k: probability(lambda h: h > k, RAYLEIGH), K) >= 0

    hunt = Hunt(for_all({"K": size(1)}, served), seed=0)
    assert hunt.at({"K": 4}, dives=0) is hunt.at({"K": 40}, dives=0) is None
    assert hunt.searched == [{"K": 4}]


def test_arrays_and_complex_terms_go_entry_by_entry():
    first, second = expectation(lambda h: [h, h**2 + 1j * h], RAYLEIGH)
    assert first is second.im is expectation(lambda h: h, RAYLEIGH)
