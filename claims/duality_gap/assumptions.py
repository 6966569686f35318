"""What Definition 1 and Assumption 4 ask for, and who can meet them."""

from fractions import Fraction

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE
from powerproof.claims.duality_gap.networks import Layers, before_output, networks
from powerproof.claims.duality_gap.steps import EVERY_SIZE, THEOREM_1, lower_bound_steps
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Comparison,
    Stated,
    at_most,
    claim,
    coq_theorem,
    for_all,
    holds_on,
    implies,
    maximum,
)

UNIVERSALITY = PROOFS / "Eisen/Universality/Proofs.v"
ANY_NETWORK = "one input and one output, at any width and depth"


@claim(
    title="a fixed ReLU network is not epsilon-universal below half the range",
    source="Eisen, Definition 1",
    reading=(
        "The proof shows that a network with $n$ hidden units has at most $2^n$ monotone pieces, "
        "and so misses a square wave of half-period $d$ by at least $1/2 - 2^{n+1} d$."
    ),
    faults={"more than half the range": {"floor": 0.6}},
)
def epsilon_is_half_the_range(*, floor: float = 0.5) -> Stated:
    r"""Let $h$ be uniform on $[0, 1]$, and let the policy set hold every integrable function into
    $[0, 1]$. No ReLU network of fixed size meets Definition 1 with $\epsilon < 1/2$, with or
    without biases, and whatever non-decreasing function it ends with.
    """
    cells = 2**14

    def misses_the_wave(layers: Layers) -> Comparison:
        cell = np.arange(cells)
        powers = before_output(layers, (cell + 0.5) / cells).clip(0, 1)
        units = sum(len(bias) for _, bias in layers[:-1])
        error = np.abs((cell % 2 == 0) - powers).mean()
        return at_most(floor - 2 ** (units + 1) / cells, error, tolerance=0)

    return coq_theorem(
        UNIVERSALITY,
        "epsilon_is_half_the_range",
        scope=ANY_NETWORK,
        cross_checks=holds_on(
            networks(bias_spread=1),
            misses_the_wave,
            examples=30,
            scope=f"up to six hidden units, on a wave of {cells:,} cells",
        ),
    )


@claim(
    title="a large enough ReLU network meets Definition 1 with a small epsilon",
    source="Eisen, the sentence after Definition 1",
    origin="paper",
    gloss_on="Theorem 1",
    headline=True,
    expect="refuted",
    depends_on=[epsilon_is_half_the_range],
    repaired_by=lower_bound_steps,
    reading=(
        "This concerns the sentence that deep networks have the property of Definition 1, by which "
        "Theorem 1 is applied to them. It does not concern the theorem, or the result cited from "
        "[26]: any single policy can be approximated by a network sized for it. We take the policy "
        "set to be every policy into [0, 1]. One network, with its size fixed as in (2), must "
        "serve them all, as Definition 1 asks. The hidden layers are ReLU, as in section 4; other "
        "activations are not covered."
    ),
    erratum=(
        "Universal approximation lets the size of the network depend on the target. Ask (4) only "
        "of one optimal policy of (1), or restrict the policy set to a compact family."
    ),
    grade="error",
    by_hand=(
        r"Let $h$ be uniform on $[0, 1]$, and let $p(h)$ alternate between 1 and 0 on cells of "
        r"length $d$. Where $\phi$ is monotone, the cells pair up so that the two mean errors add "
        r"up to at least 1. With $n$ ReLU units, $\phi$ has at most $2^n$ monotone pieces, so "
        r"$E|p - \phi| \ge 1/2 - 2^{n+1} d$ for every $\theta$, and $d$ can be as small as we like."
    ),
)
def fixed_network_is_universal() -> Stated:
    r"""For a uniform $h$ and actions in $[0, 1]$, some ReLU network is $\epsilon$-universal with
    some $\epsilon < 1/2$.
    """
    return coq_theorem(UNIVERSALITY, "fixed_network_is_universal", scope=ANY_NETWORK)


@claim(
    title="Assumption 4 holds for discrete allocations if f is bounded",
    source="Eisen, Assumption 4 and the remark after it",
    reading="The remark names no condition. We ask that f is bounded, which that of (16) is not.",
    faults={"half the constant": {"factor": Fraction(1, 2)}},
)
def discrete_actions_are_lipschitz(*, factor: Fraction = Fraction(1)) -> Stated:
    r"""If $f$ stays in a range of width $B$ and distinct actions are at least $d$ apart, then (9)
    holds with $L = B / d$.
    """
    at_one_channel = for_all(
        dict.fromkeys(("width", "d", "apart", "a", "b"), NON_NEGATIVE),
        lambda width, d, apart, a, b: implies(
            (d > 0) & (maximum(a, b) <= width) & ((apart >= d) | (a == b)),
            abs(a - b) <= factor * width / d * apart,
        ),
        scope="one component of f, at one h",
    )
    return coq_theorem(
        THEOREM_1, "discrete_actions_are_lipschitz", scope=EVERY_SIZE, cross_checks=at_one_channel
    )
