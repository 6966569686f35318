"""Theorem 1 in the form that holds, and the null gap of (1).

Each is proved in Coq for every size and every non-atomic distribution of h. The cross-checks solve
random instances in exact arithmetic. lambda_phi is the minimiser of the parameterised dual (7).
"""

from fractions import Fraction

from hypothesis import strategies as st

from powerproof.claims.duality_gap import exhibits, measured
from powerproof.claims.duality_gap.instances import Instance, bounds_hold, on_instances
from powerproof.claims.duality_gap.steps import THEOREM_1
from powerproof.numerics.duality.exact.enclosure import Enclosure
from powerproof.numerics.duality.exact.simplex import dot
from powerproof.verify import Run, Stated, claim, coq_theorem, holds_on

NON_ATOMIC = "any size, and any non-atomic distribution of h"
SWITCHING = (
    "We add that the policy set lets one follow one policy on an event and another off it, as it "
    "does if it limits p(h) at each h separately. Slater's condition includes g(x0) > 0."
)


@claim(
    title="time sharing closes the gap of (1)",
    source="Eisen, sections 2 and 3, citing Ribeiro (2012)",
    reading=SWITCHING,
    faults={"h has atoms, which cannot be split": {"divisible": False}},
)
def null_gap(*, divisible: bool = True, run: Run) -> Stated:
    """Under Assumptions 1 and 2, if policies can switch on any event, the dual of (1) has a
    minimiser, and its value is $P^*$.

    The proof includes the form of Lyapunov's theorem that it needs: any blend of two mean
    performances can be matched or beaten, up to any error. Assumption 1 holds if one of the
    channels has a density on an interval.
    """

    def test(instance: Instance) -> list[bool]:
        problem = instance.problem
        best = problem.time_sharing(problem.all_policies)
        policy = best.shares
        if not divisible:
            policy = [{max(shares, key=shares.__getitem__): Fraction(1)} for shares in policy]
        pieces = [
            (share, problem.contribution([cell], action))
            for cell, shares in enumerate(policy)
            for action, share in shares.items()
        ]
        shares, values = zip(*pieces, strict=True)
        expected = [dot(shares, component) for component in zip(*values, strict=True)]
        return [
            all(x <= mean for x, mean in zip(best.x, expected, strict=True)),
            all(g(best.x) >= 0 for g in problem.constraints),
            problem.g0(best.x) == problem.dual_function(problem.all_policies, best.prices, best.mu),
        ]

    return {
        "the gap": coq_theorem(
            THEOREM_1,
            "null_gap",
            scope=NON_ATOMIC,
            cross_checks=on_instances(test, examples=500 if run.full else 50),
        ),
        "Lyapunov's theorem": coq_theorem(THEOREM_1, "time_sharing", scope=NON_ATOMIC),
        "a density": coq_theorem(
            THEOREM_1, "density_gives_assumption_1", scope="any Riemann integrable density"
        ),
    }


def measured_bounds(allowance: Fraction, run: Run) -> Stated:
    """Both sides of (10) on the binned classes of three problems."""

    def separated(case: tuple[str, int]) -> list[bool] | None:
        found = measured.gap(*case)
        orders = [
            found.dual.at_most(found.optimum),
            found.gap.at_most(found.bound * allowance),
            found.gap.at_most(found.local_bound * allowance),
        ]
        # Overlapping enclosures say nothing, so that class is skipped unless a bound fails.
        return None if None in orders and False not in orders else [o is not False for o in orders]

    classes = measured.classes(run.full)
    return holds_on(
        st.sampled_from(classes),
        separated,
        examples=len(classes),
        scope=f"{len(classes)} binned classes, with every quantity enclosed from both sides",
    )


@claim(
    title="with time sharing, the parameterised dual is within the repaired bounds (10)",
    source="Eisen, Theorem 1",
    part_of="Theorem 1",
    headline=True,
    reading=(
        r"The paper does not define $\lambda^*$. We take the minimiser of (7), and one $L$ for all "
        "pairs of policies. " + SWITCHING
    ),
    faults={"a hundredth of the allowed loss": {"allowance": Fraction(1, 100)}},
    exhibits=exhibits.gap_against_bound,
)
def bounds_repaired(*, allowance: Fraction = Fraction(1), run: Run) -> Stated:
    r"""Let the class be $\epsilon$-universal, and let policies be able to switch on any event.
    Under Assumptions 1, 2 and 4, (7) has a minimiser $\lambda_\phi$, and
    $P^* - m \|\lambda_\phi\|_1 L \epsilon \le D^*_\phi \le P^*$.

    The factor $m$ can be dropped if (4) and (9) use the same norm. If policies cannot switch, as in
    (16), where each power sees only its own gain, (10) and (11) still hold provided that the set
    of achievable mean performances is convex.
    """
    exact_instances = on_instances(
        lambda instance: [*bounds_hold(instance, allowance).values()],
        examples=1000 if run.full else 100,
    )
    return {
        "(10)": coq_theorem(
            THEOREM_1,
            "bounds_repaired",
            scope=NON_ATOMIC,
            cross_checks=exact_instances
            | {"capacity, staircase and interference": measured_bounds(allowance, run)},
        ),
        "the minimum in (7)": coq_theorem(THEOREM_1, "dual_is_attained", scope=NON_ATOMIC),
        "without switching": coq_theorem(
            THEOREM_1,
            "bounds_for_convex_achievable_set",
            scope="any size, and any convex achievable set",
        ),
    }


@claim(
    title="with time sharing, a Slater point of (3) bounds the multiplier as in (11)",
    source="Eisen, Theorem 1, (8) and (11)",
    part_of="Theorem 1",
    reading=SWITCHING,
    faults={"twice the Slater margin": {"stretch": 2}},
)
def multiplier_bound(*, stretch: int = 1, run: Run) -> Stated:
    r"""Under Assumptions 1 and 2, if policies can switch on any event, then
    $\|\lambda_\phi\|_1 \le (P^* - g_0(x_0)) / s$, where $x_0$ and $s$ meet (8) with a policy of the
    class.
    """

    def test(instance: Instance) -> list[bool]:
        problem = instance.problem
        best = problem.time_sharing(problem.all_policies)
        limit = (best.value - problem.g0(instance.slater_x)) / (stretch * instance.slater_margin)
        return [
            sum(dual.prices) <= limit for dual in (best, problem.time_sharing(instance.policies))
        ]

    return coq_theorem(
        THEOREM_1,
        "multiplier_bound",
        scope=NON_ATOMIC,
        cross_checks=on_instances(test, examples=500 if run.full else 50),
    )


@claim(
    title="on n equal atoms, the staircase problem has a gap of at most 3/n",
    source="Eisen, Assumption 1",
    faults={"no gap even with atoms": {"rate_range": 0}},
    exhibits=exhibits.gap_against_atoms,
)
def gap_closes_with_atoms(*, rate_range: int = 3, run: Run) -> Stated:
    """On $n$ equally likely gains, the staircase rate has a duality gap between 0 and $3/n$."""

    def test(case: tuple[tuple[Fraction, ...], Fraction]) -> list[bool]:
        optimum, dual = measured.on_atoms(*case)
        limit = Enclosure.exactly(Fraction(rate_range, len(case[0])))
        return [optimum.at_most(dual) is True, (dual - optimum).at_most(limit) is True]

    counts = measured.atom_counts(run.full)
    even = [(measured.evenly_spaced(atoms), measured.ATOM_BUDGET) for atoms in counts]
    gains = st.lists(st.fractions(0, 8, max_denominator=12), min_size=1, max_size=12).map(tuple)
    return {
        "evenly spaced gains": holds_on(
            st.sampled_from(even), test, examples=len(even), scope=f"1 to {counts[-1]} atoms"
        ),
        "random gains and budgets": holds_on(
            st.tuples(gains, st.fractions(Fraction(1, 10), 3, max_denominator=10)),
            test,
            examples=300 if run.full else 40,
            scope="up to 12 atoms",
        ),
    }
