"""Theorem 1 in the form that holds, and the steps of its proof.

The paper leaves the proof to a longer version, so the steps here are ours. Write F(p) for
E f(p(h), h), and lambda_phi for the minimiser of the parameterised dual (7).
"""

from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from powerproof.claims._ranges import NON_NEGATIVE, REAL
from powerproof.claims.duality_gap import exhibits, measured
from powerproof.claims.duality_gap.instances import Instance, arbitrary_instances, fading_instances
from powerproof.numerics.duality.exact.cells import universality
from powerproof.numerics.duality.exact.enclosure import Enclosure
from powerproof.numerics.duality.exact.simplex import dot
from powerproof.numerics.duality.formulas import lagrangian
from powerproof.verify import Run, Stated, Term, claim, for_all, holds_on, implies, maximum

INSTANCES = {"arbitrary f": arbitrary_instances(), "Rayleigh channels": fading_instances()}
CELLS = (
    "non-atomic h, f rational and constant in h on up to 4 cells, up to 9 actions, "
    "piecewise linear g0, linear g, binned classes"
)
INDUCTION = (
    "Each step adds one component to the Lagrangian (5), which starts as g0(x). A component that "
    "is absent has multiplier 0. Induction then covers every size."
)


def one_more(value: Term, g: Term, mu: Term, expected: Term, x: Term, price: Term) -> Term:
    """The Lagrangian (5) with one more constraint g and one more component of f."""
    extended: Term = lagrangian(value, *(np.array([t]) for t in (g, expected, x, price, mu)))
    return extended


STEP = {
    "value": REAL,
    "objective": REAL,
    "g": REAL,
    "mu": NON_NEGATIVE,
    "expected": REAL,
    "x": REAL,
    "price": NON_NEGATIVE,
}


@claim(
    title="the dual bounds the parameterised problem",
    source="Eisen, (5)-(7)",
    argument=INDUCTION + " The dual function (6) is at least the Lagrangian at any point.",
    faults={"g(x) <= 0, as the text above (5) has it": {"sign": -1}},
)
def weak_duality(*, sign: int = 1) -> Stated:
    r"""At a feasible point and non-negative multipliers, the Lagrangian is at least $g_0(x)$.

    So $D_\phi(\lambda, \mu) \ge P^*_\phi$.
    """
    return for_all(
        STEP,
        lambda value, objective, g, mu, expected, x, price: implies(
            (value >= objective) & (sign * g >= 0) & (x <= expected),
            one_more(value, g, mu, expected, x, price) >= objective,
        ),
        scope="any number of constraints, by induction",
    )


@claim(
    title="the dual bounds the problem with the sign of g as printed",
    source="Eisen, the sentence above (5)",
    expect="refuted",
    repaired_by=weak_duality,
    reading="That sentence reverses the constraint of (1) and (3). It is only a misprint.",
    erratum=r"In the sentence above (5), write $g(x) \ge 0$, as in (3), for $g(x) \le 0$.",
)
def constraint_sign_as_printed() -> Stated:
    r"""With $\mu \ge 0$ attached to $g(x) \le 0$, the Lagrangian (5) bounds the objective."""
    stated: Stated = weak_duality(sign=-1)
    return stated


@claim(
    title="the repaired lower side of (10) follows from weak duality",
    source="Eisen, Theorem 1",
    argument=(
        "Take an optimal (p, x) of (1), and a theta within eps of p by (4). The dual value is at "
        "least the Lagrangian at (theta, x) and the parameterised dual's own multipliers. Each "
        "component of F moves by at most the left side of (9), since |E d| <= E |d|. " + INDUCTION
    ),
    faults={
        "no factor m between the norms": {"norm_grows_by": 0},
        "one multiplier left out of the norm": {"counted": 0},
    },
)
def lower_bound_steps(*, norm_grows_by: int = 1, counted: int = 1) -> Stated:
    r"""$D^*_\phi \ge P^* - m \|\lambda_\phi\|_1 L \epsilon$, by weak duality alone.

    It needs neither a null gap nor Assumptions 1-3, and of Definition 1 only the error at one
    optimal policy.
    """
    return {
        "the Lagrangian loses at most the multiplier's norm times the shift in F": for_all(
            STEP | {"optimal": REAL, "shift": NON_NEGATIVE, "norm": NON_NEGATIVE},
            lambda value, objective, g, mu, expected, x, price, optimal, shift, norm: implies(
                (value >= objective - norm * shift)
                & (g >= 0)
                & (x <= optimal)
                & (abs(expected - optimal) <= shift),
                one_more(value, g, mu, expected, x, price)
                >= objective - (norm + counted * price) * shift,
            ),
            scope="any number of constraints, by induction",
        ),
        "the 1-norm of (9) is at most m times the sup-norm of (4)": for_all(
            {"m": (1, None), "one": NON_NEGATIVE, "sup": NON_NEGATIVE, "entry": REAL},
            lambda m, one, sup, entry: implies(
                one <= m * sup,
                one + abs(entry) <= (m + norm_grows_by) * maximum(sup, abs(entry)),
            ),
            scope="any m, by induction",
        ),
        "together": for_all(
            dict.fromkeys(("norm", "shift", "L", "one", "m", "sup", "eps"), NON_NEGATIVE),
            lambda norm, shift, L, one, m, sup, eps: implies(
                (shift <= L * one) & (one <= m * sup) & (sup <= eps),
                norm * shift <= m * norm * L * eps,
            ),
        ),
    }


@claim(
    title="a feasible mixture of policies bounds the dual from below",
    source="Eisen, (5)-(7)",
    depends_on=[weak_duality],
    argument=(
        "So by weak duality no multipliers push (6) below the objective of a feasible mixture. "
        "Every lower bound on a dual value here is such a mixture. On non-atomic fading a mixture "
        "is itself a policy of (1), by Lyapunov's theorem, which is why the upper side of (10) "
        "holds. " + INDUCTION
    ),
    faults={"shares that are not a mixture": {"most": 2}},
)
def mixtures_bound_the_dual(*, most: int = 1) -> Stated:
    """The Lagrangian of a mixture of two policies is at most the larger of their Lagrangians."""
    pair = {"a": REAL, "b": REAL, "share": (0, most)}

    def mix(share: Term, a: Term, b: Term) -> Any:
        return share * a + (1 - share) * b

    return {
        "the Lagrangian of a mixture is the mixture of the Lagrangians": for_all(
            pair | {"f_a": REAL, "f_b": REAL} | {n: STEP[n] for n in ("g", "mu", "x", "price")},
            lambda a, b, share, f_a, f_b, g, mu, x, price: (
                one_more(mix(share, a, b), g, mu, mix(share, f_a, f_b), x, price)
                == mix(share, one_more(a, g, mu, f_a, x, price), one_more(b, g, mu, f_b, x, price))
            ),
            scope="any number of constraints, by induction",
        ),
        "and so at most the larger": for_all(
            pair, lambda a, b, share: mix(share, a, b) <= maximum(a, b)
        ),
    }


@claim(
    title="time sharing closes the gap of (1)",
    source="Eisen, sections 2 and 3, citing Ribeiro (2012)",
    faults={"h has atoms, which cannot be split": {"divisible": False}},
)
def null_gap(*, divisible: bool = True, run: Run) -> Stated:
    """With non-atomic fading and pointwise constraints on the policy, (1) has no duality gap."""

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

    examples = 500 if run.full else 50
    return {
        name: holds_on(instances, test, examples=examples, scope=CELLS)
        for name, instances in INSTANCES.items()
    }


def bounds_hold(instance: Instance, allowance: Fraction = Fraction(1)) -> list[bool]:
    """Both sides of the repaired (10), and its sharper forms, on one instance."""
    problem, policies = instance.problem, instance.policies
    best, mixed = problem.time_sharing(problem.all_policies), problem.time_sharing(policies)
    dual = problem.dual_function(policies, mixed.prices, mixed.mu)
    allowed, m = [problem.actions[a] for a in policies.allowed], len(problem.actions[0])
    errors = (
        m * universality(problem.actions, allowed, max),
        universality(problem.actions, allowed, sum),
        problem.error_at(best, policies, sum),
    )
    per_error = allowance * sum(mixed.prices) * problem.lipschitz()
    return [
        dual == mixed.value,
        dual <= best.value,
        *(best.value - per_error * error <= dual for error in errors),
    ]


@claim(
    title="the parameterised dual is within the repaired bounds (10) of the optimum",
    source="Eisen, Theorem 1",
    headline=True,
    depends_on=[lower_bound_steps, mixtures_bound_the_dual, null_gap],
    argument=(
        "Upper side: the class lies inside the policy set, so its dual function is nowhere above "
        "that of (1), whose minimum is P* by the null gap."
    ),
    faults={"a hundredth of the allowed loss": {"allowance": Fraction(1, 100)}},
    exhibits=exhibits.gap_against_bound,
)
def bounds_repaired(*, allowance: Fraction = Fraction(1), run: Run) -> Stated:
    r"""$P^* - m \|\lambda_\phi\|_1 L \epsilon \le D^*_\phi \le P^*$ under Assumptions 1-4.

    Here $\lambda_\phi$ minimises the parameterised dual, and the policy set constrains each $p(h)$
    separately. The factor $m$ goes if (4) and (9) use the same norm. The random instances are
    solved in exact arithmetic.
    """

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
    return {
        "the algebra of the lower side": lower_bound_steps(),
        **{
            name: holds_on(
                instances,
                lambda instance: bounds_hold(instance, allowance),
                examples=1000 if run.full else 100,
                scope=CELLS,
            )
            for name, instances in INSTANCES.items()
        },
        "capacity, staircase and interference": holds_on(
            st.sampled_from(classes),
            separated,
            examples=len(classes),
            scope=f"{len(classes)} binned classes, with every quantity enclosed from both sides",
        ),
    }


@claim(
    title="a Slater point bounds the multiplier as in (11)",
    source="Eisen, Theorem 1, (8) and (11)",
    argument=(
        "The optimal dual value is at least the Lagrangian at the Slater point, which must belong "
        "to the problem whose multiplier is bounded. It is at most P* by the hypothesis of a null "
        "gap. " + INDUCTION
    ),
    faults={"twice the Slater margin": {"stretch": 2}},
)
def multiplier_bound(*, stretch: int = 1) -> Stated:
    r"""Given a null gap and a Slater point of the matching problem, with $g(x_0) \ge 0$,
    $\|\lambda^*\|_1 \le (P^* - g_0(x_0)) / s$.
    """
    sizes = {"s": NON_NEGATIVE, "norm": NON_NEGATIVE}
    return {
        "the Lagrangian at the Slater point": for_all(
            STEP | sizes,
            lambda value, objective, g, mu, expected, x, price, s, norm: implies(
                (value >= objective + s * norm) & (g >= 0) & (expected - x >= s),
                one_more(value, g, mu, expected, x, price) >= objective + s * (norm + price),
            ),
            scope="any number of constraints, by induction",
        ),
        "dividing by s": for_all(
            {"optimum": REAL, "dual": REAL, "objective": REAL} | sizes,
            lambda optimum, dual, objective, s, norm: implies(
                (s > 0) & (objective + s * norm <= dual) & (dual <= optimum),
                norm <= (optimum - objective) / (stretch * s),
            ),
        ),
    }


@claim(
    title="(11) holds on random instances",
    source="Eisen, Theorem 1, (11)",
    depends_on=[multiplier_bound],
    faults={"twice the Slater margin": {"stretch": 2}},
)
def multiplier_bound_on_instances(*, stretch: int = 1, run: Run) -> Stated:
    """A Slater point inside the class bounds the multipliers of both (1) and (3) as in (11)."""

    def test(instance: Instance) -> list[bool]:
        problem = instance.problem
        best = problem.time_sharing(problem.all_policies)
        limit = (best.value - problem.g0(instance.slater_x)) / (stretch * instance.slater_margin)
        return [
            sum(dual.prices) <= limit for dual in (best, problem.time_sharing(instance.policies))
        ]

    return {
        name: holds_on(instances, test, examples=500 if run.full else 50, scope=CELLS)
        for name, instances in INSTANCES.items()
    }


@claim(
    title="the gap closes as the atoms shrink",
    source="Eisen, Assumption 1",
    argument=(
        "With one budget, some optimal mixture splits at most one atom. Giving that atom its "
        "cheaper action is feasible, and loses at most its mass times the range of the rate."
    ),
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
