"""What the network (17) can express when it is taken as written, without biases."""

from fractions import Fraction
from typing import Any

from powerproof.claims._ranges import NON_NEGATIVE, REAL
from powerproof.verify import (
    Stated,
    Term,
    claim,
    derivative,
    exp,
    for_all,
    implies,
    maximum,
    minimum,
    named,
)


def least_miss(low: Term, high: Term) -> Any:
    return minimum(5 - low, (high - low) / 2)


@claim(
    title="without biases, a user's network is one slope",
    source="Eisen, (17) and section 4",
    argument=(
        "The input is h times 1. By the first two parts every sum and every ReLU after it is h "
        "times a constant too, at any width and depth. Each output is then 10 sigmoid(c h)."
    ),
    faults={"a bias": {"bias": 1}},
)
def bias_free_network_is_linear(*, bias: int = 0) -> Stated:
    r"""With one input $h \ge 0$, ReLU layers and no biases, (17) computes $c h$ before its sigmoid.

    So each output is either at least half its range everywhere, or never rises with the gain.
    """

    def power(c: Term, h: Term) -> Any:
        return 10 / (1 + exp(-(c * h)))

    return {
        "a weighted sum": for_all(
            {"h": NON_NEGATIVE, "a": REAL, "b": REAL, "w": REAL},
            lambda h, a, b, w: a * h + w * (b * h) + bias == (a + w * b) * h,
            scope="any width, by induction",
        ),
        "a ReLU": for_all(
            {"h": NON_NEGATIVE, "a": REAL},
            lambda h, a: maximum(0, a * h + bias) == maximum(0, a) * h,
            scope="any depth, by induction",
        ),
        "a rising output never goes below 5": for_all(
            {"c": NON_NEGATIVE, "h": NON_NEGATIVE}, lambda c, h: power(c, h) >= 5
        ),
        "any other output never rises": for_all(
            {"c": (None, 0), "h": NON_NEGATIVE}, lambda c, h: derivative(power(c, h), h) <= 0
        ),
        "either way it misses one of two rising targets": for_all(
            dict.fromkeys(("first", "second", "low", "high"), (0, 10)),
            lambda first, second, low, high: implies(
                (first >= 5) | (second <= first),
                maximum(abs(first - low), abs(second - high)) >= least_miss(low, high),
            ),
        ),
    }


@claim(
    title="the network (17), without biases, is universal",
    source="Eisen, (17) and section 4",
    expect="refuted",
    depends_on=[bias_free_network_is_linear],
    reading=(
        "(17) is taken as written, with section 4's ReLU layers and final sigmoid, as the "
        "deterministic policy of (2). The mean of section 4's random policy also depends on its "
        "spread, and can rise from below 5. The authors' code may well have had biases."
    ),
    argument=(
        "By `bias_free_network_is_linear`, the output is at least 5 at the weaker gain, or no "
        "larger at the stronger one. Either way it misses the target at one of them by the amount "
        "shown, and by continuity on a set of gains of positive probability."
    ),
    erratum="Add bias vectors to (17). The universality that the paper cites needs them.",
)
def network_as_printed_is_universal() -> Stated:
    """With enough units, (17) comes arbitrarily close to any policy, such as water-filling."""

    def least_error(weak: Term, strong: Term) -> Any:
        low, high = (maximum(0, Fraction(5, 2) - 1 / h) for h in (weak, strong))
        return named("least error", least_miss(low, high))

    return for_all(
        {"weak": ("1/10", 1), "strong": (1, 10)},
        lambda weak, strong: least_error(weak, strong) <= 0,
        scope="water-filling at the price 2/5",
    )
