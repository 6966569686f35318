"""What the network (17) can express when it is taken as written, without biases."""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE
from powerproof.claims.duality_gap.assumptions import ANY_NETWORK, UNIVERSALITY
from powerproof.claims.duality_gap.networks import Layers, before_output, networks
from powerproof.verify import (
    Comparison,
    Stated,
    Term,
    claim,
    close,
    coq_theorem,
    derivative,
    exp,
    for_all,
    holds_on,
)


@claim(
    title="without biases, a user's ReLU network is one slope",
    source="Eisen, (17) and section 4",
    faults={"biases": {"bias_spread": 1}},
)
def bias_free_network_is_linear(*, bias_spread: float = 0) -> Stated:
    r"""With one input $h \ge 0$, ReLU layers and no biases, (17) computes $c h$ before its last
    activation.
    """

    def is_linear(layers: Layers) -> Comparison:
        h, slope = np.linspace(0, 10, 21), before_output(layers, np.ones(1))
        return close(before_output(layers, h), slope * h, tolerance=1e-9)

    return coq_theorem(
        UNIVERSALITY,
        "bias_free_network_is_linear",
        scope=ANY_NETWORK,
        cross_checks=holds_on(
            networks(bias_spread), is_linear, examples=30, scope="up to six hidden units"
        ),
    )


@claim(
    title="a sigmoid of one slope cannot rise from below half power",
    source="Eisen, (17) and section 4",
    faults={"a bias": {"bias": -1}},
)
def one_slope_cannot_rise_from_silence(*, bias: int = 0) -> Stated:
    r"""The power $10 / (1 + e^{-c h})$ is either at least 5 at every gain, or never rises with it.

    Water-filling, by contrast, rises from 0.
    """

    def power(c: Term, h: Term) -> Any:
        return 10 / (1 + exp(-(c * h + bias)))

    return {
        "a rising output never goes below 5": for_all(
            {"c": NON_NEGATIVE, "h": NON_NEGATIVE}, lambda c, h: power(c, h) >= 5
        ),
        "any other output never rises": for_all(
            {"c": (None, 0), "h": NON_NEGATIVE}, lambda c, h: derivative(power(c, h), h) <= 0
        ),
    }


@claim(
    title="the network (17), with ReLU layers and no biases, is universal",
    source="Eisen, (17) and section 4",
    origin="paper",
    expect="refuted",
    depends_on=[bias_free_network_is_linear],
    reading=(
        "(17) is taken as written, with section 4's ReLU layers, as the deterministic policy of "
        "(2). The counterexample does not cover softplus or sigmoid layers, which are not 0 at 0 "
        "and so can supply biases, nor section 4's random policy, whose mean also depends on its "
        "spread. The authors' code may well have had biases."
    ),
    erratum="Add bias vectors to (17). For ReLU layers, the universality that is cited needs them.",
    grade="misprint",
    by_hand=(
        r"For $h \ge 0$, a ReLU of $a h$ is $h$ times the ReLU of $a$. So with one input, (17) is "
        r"$\sigma_L(c h)$ for some $c$, at any size. It cannot approach a policy that is not "
        r"monotone in $h$."
    ),
)
def network_as_printed_is_universal() -> Stated:
    r"""With enough ReLU units, (17) comes arbitrarily close to any policy of one exponential gain.

    Its last activation may be any non-decreasing function.
    """
    return coq_theorem(UNIVERSALITY, "network_as_printed_is_universal", scope=ANY_NETWORK)
