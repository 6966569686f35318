"""Every definition, assumption, theorem, numbered equation and figure of Eisen et al."""

from powerproof.verify import Coverage


def _item(item: str, *, gap: str = "", learning: str = "", reason: str = "") -> Coverage:
    ids = [f"duality_gap.{name}" for name in gap.split()]
    ids += [f"primal_dual.{name}" for name in learning.split()]
    return Coverage(item, tuple(ids), reason)


COVERAGE = (
    _item("(1), the problem, and its null gap", gap="null_gap upper_bound_any_policy_set"),
    _item("(2), the parameterisation", reason="It is notation, and asserts nothing."),
    _item(
        "(3), the parameterised problem, whose optimum is at most P*",
        gap="bounds_repaired weak_duality",
    ),
    _item("Definition 1 and (4)", gap="epsilon_is_half_the_range examples_meet_assumptions"),
    _item(
        "Neural networks are universal in the sense of Definition 1",
        gap="fixed_network_is_universal",
        learning="network_as_printed_is_universal",
    ),
    _item(
        "RBF networks and kernel spaces are universal",
        reason="The paper cites this, and names no kernel or size that could be checked.",
    ),
    _item(
        "A penalty does not characterise the optimum of (3)",
        reason="It is a remark that names no penalty. It holds for smooth ones, not exact ones.",
    ),
    _item(
        "(5), the Lagrangian",
        gap="weak_duality constraint_sign_as_printed",
        learning="gradient_steps x_update_corrected",
    ),
    _item("(6), the dual function, which bounds (3)", gap="weak_duality"),
    _item("(7), the dual problem", gap="bounds_repaired mixtures_bound_the_dual"),
    _item("Assumption 1, non-atomic fading", gap="null_gap gap_closes_with_atoms"),
    _item(
        "A non-atomic distribution has a density",
        reason="The Cantor distribution has none, and no finite check shows that. Nothing uses it.",
    ),
    _item(
        "Assumption 2 and (8), Slater's condition",
        gap="multiplier_bound multiplier_bound_outside_class examples_meet_assumptions",
    ),
    _item("Assumption 3, a monotone utility", gap="examples_meet_assumptions bounds_repaired"),
    _item(
        "Assumption 4 and (9), a Lipschitz performance",
        gap="capacity_is_lipschitz capacity_has_no_lipschitz_constant capacity_modulus",
    ),
    _item(
        "Assumption 4 is weaker than Lipschitz continuity",
        reason="Not machine-checked. If policies may differ on any set of h, the two coincide.",
    ),
    _item(
        "The policy set is convex, and is not assumed convex",
        reason="Section 2 says both. The counterexamples use convex sets, so they meet either.",
    ),
    _item("Assumption 4 allows discrete allocations", gap="discrete_actions_are_lipschitz"),
    _item(
        "Assumptions 1-3 give a null gap",
        gap="null_gap upper_bound_any_policy_set constant_policies_example",
    ),
    _item(
        "Theorem 1, the lower side of (10)",
        gap="bounds_repaired lower_bound_steps lower_bound_mixed_norms "
        "lower_bound_original_multiplier repairs_hold_on_examples",
    ),
    _item("Theorem 1, the upper side of (10)", gap="bounds_repaired upper_bound_any_policy_set"),
    _item(
        "Theorem 1, (11)",
        gap="multiplier_bound multiplier_bound_outside_class",
    ),
    _item("(12), the step in theta", learning="gradient_steps learner_follows_the_lagrangian"),
    _item(
        "(13), the step in x",
        learning="x_update_as_printed x_update_corrected printed_update_overstates",
    ),
    _item("(14), the step in lambda", learning="gradient_steps averages_are_feasible"),
    _item("(15), the step in mu", learning="gradient_steps learner_follows_the_lagrangian"),
    _item(
        "The iteration reaches a point of convergence",
        learning="iteration_converges linear_utility_orbits averages_are_feasible",
    ),
    _item(
        "Finite differences and the policy gradient estimate the gradient",
        learning="finite_differences_match policy_gradient_matches score_is_the_log_derivative",
    ),
    _item(
        "(16), the capacity problem",
        gap="water_filling water_filling_closed_forms",
        learning="solver_finds_water_filling",
    ),
    _item("The stochastic dual method solves (16) exactly", learning="baseline_is_exact"),
    _item(
        "(17), the network",
        learning="bias_free_network_is_linear one_slope_cannot_rise_from_silence "
        "network_as_printed_is_universal",
    ),
    _item("Figure 1", learning="near_optimal"),
    _item("Figure 1 supports Theorem 1", gap="capacity_is_lipschitz capacity_modulus"),
)
