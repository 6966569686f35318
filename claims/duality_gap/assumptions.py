"""What Definition 1 and Assumption 4 ask for, and who can meet them."""

from fractions import Fraction

from powerproof.claims._ranges import NON_NEGATIVE, UNIT
from powerproof.claims.duality_gap.theorem import lower_bound_steps
from powerproof.verify import Stated, claim, for_all, implies, maximum, named


@claim(
    title="a fixed network is not epsilon-universal below half the range",
    source="Eisen, Definition 1",
    argument=(
        "Scale a scalar h to be uniform on [0, 1], and the actions to [0, 1]. "
        "Let p be a square wave with "
        "half-period d, and pair each h where p = 1 with h + d where p = 0. A network of fixed "
        "size has at most N monotone pieces, whatever its weights, so the integral of "
        "|phi(h) - phi(h + d)| is at most N d. Integrating the first part gives an error of at "
        "least 1/2 - N d, and the second part picks d. The proof of Theorem 1 needs only the error "
        "at one optimal policy, which does shrink: the table under bounds_repaired has both."
    ),
    faults={"more than half the range": {"floor": Fraction(3, 5)}},
)
def epsilon_is_half_the_range(*, floor: Fraction = Fraction(1, 2)) -> Stated:
    r"""If h is scalar and the policy set holds all functions into $[0, 1]$, no ReLU network of
    fixed size, and no fixed set of bins, meets Definition 1 with $\epsilon < 1/2$. The constant
    1/2 reaches that.
    """
    return {
        "the mean error at two paired points": for_all(
            {"here": UNIT, "there": UNIT},
            lambda here, there: (abs(1 - here) + abs(there)) / 2 >= floor - abs(here - there) / 2,
        ),
        "a fast enough wave beats any epsilon": for_all(
            {"pieces": (1, None), "eps": UNIT, "d": UNIT},
            lambda pieces, eps, d: implies(
                (eps < floor) & (d <= (floor - eps) / (2 * pieces)), floor - pieces * d > eps
            ),
            scope="any number of pieces",
        ),
        "a constant reaches it": for_all({"p": UNIT}, lambda p: abs(p - Fraction(1, 2)) <= floor),
    }


@claim(
    title="a large enough network meets Definition 1 with a small epsilon",
    source="Eisen, Definition 1 and the remark after Theorem 1",
    expect="refuted",
    depends_on=[epsilon_is_half_the_range],
    repaired_by=lower_bound_steps,
    reading=(
        "One network, with its size fixed as in (2), must serve every policy into [0, 1], as "
        "Definition 1 asks. Any single policy can be approximated by a network sized for it."
    ),
    argument=(
        "The witness breaks one size. "
        "The formula is what Definition 1 demands of the square wave of half-period d, given the "
        "least error from `epsilon_is_half_the_range`, which covers every size."
    ),
    erratum=(
        "Universal approximation lets the size of the network depend on the target. Ask (4) only "
        "of one optimal policy of (1), or restrict the policy set to a compact family."
    ),
)
def fixed_network_is_universal(*, pieces: int = 10**6) -> Stated:
    r"""Some ReLU network is $\epsilon$-universal with $\epsilon = 2/5$, for actions in $[0, 1]$."""
    return for_all(
        {"d": UNIT},
        lambda d: implies(
            d > 0, named("least error on the wave", Fraction(1, 2) - pieces * d) <= Fraction(2, 5)
        ),
        scope=f"networks with up to {pieces:,} linear pieces",
    )


@claim(
    title="Assumption 4 holds for discrete allocations if f is bounded",
    source="Eisen, Assumption 4 and the remark after it",
    reading="With an unbounded f it can fail: on/off power on the channel of (16) has no finite L.",
    argument="An inequality that holds at each h with one constant holds in expectation.",
    faults={"half the constant": {"factor": Fraction(1, 2)}},
)
def discrete_actions_are_lipschitz(*, factor: Fraction = Fraction(1)) -> Stated:
    r"""If $f$ stays in a range of width $B$ and distinct actions are at least $d$ apart, then (9)
    holds with $L = B / d$.
    """
    return for_all(
        dict.fromkeys(("width", "d", "apart", "sup", "a", "b"), NON_NEGATIVE),
        lambda width, d, apart, sup, a, b: implies(
            (d > 0)
            & (maximum(a, b) <= width)
            & ((apart >= d) | (a == b))
            & (sup <= factor * width / d * apart),
            maximum(sup, abs(a - b)) <= factor * width / d * apart,
        ),
        scope="any number of components of f, by induction on the sup-norm",
    )
