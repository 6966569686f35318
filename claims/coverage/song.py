"""Every claim, lemma, assumption, remark, proof step, table and figure of Song et al."""

from powerproof.verify import Coverage

_SECTIONS = {
    "model": "rates",
    "claim_1": "local_minimum",
    "claim_2": "stationary_inclusion",
    "claim_3": "pyramidal_convergence",
    "claim_4": "label_consistency",
    "measured": "experiments",
}


def _item(item: str, *, reason: str = "", **names: str) -> Coverage:
    ids = [f"{_SECTIONS[key]}.{name}" for key, listed in names.items() for name in listed.split()]
    return Coverage(item, tuple(ids), reason)


_MAIN_TEXT = (
    _item(
        "Contribution 1: UL is trapped with non-zero probability, and SL is not",
        claim_1="descent_is_trapped supervised_is_convex",
    ),
    _item(
        "Contribution 2: SL with good labels does better than UL, and converges faster",
        claim_2="optimal_labels_solve_ul",
        claim_4="decreases_faster",
        measured="strong_sl_beats_ul better_labels_train_faster",
    ),
    _item("Contribution 3: about 1% of the labels suffice", measured="few_labels_suffice"),
    _item("(1), the problem", model="model gradient gradient_on_numbers scaling_up_helps"),
    _item(
        "(1) is NP-hard",
        reason="It is cited from [7], and no finite computation checks a complexity result.",
    ),
    _item(
        "WMMSE as the source of labels",
        model="wmmse_monotone wmmse_fixed_points_are_kkt positive_fixed_points_are_kkt",
    ),
    _item("(2)-(4), the network's output and the two losses", claim_1="partial_derivatives"),
    _item(
        "Remark 1: (4) can be much harder than (1)",
        reason="It gives intuition and no measure of hardness. Claim 1 is its exact form.",
    ),
    _item("Figure 1", measured="strong_sl_nears_wmmse strong_sl_beats_ul"),
    _item(
        "Figure 1's setting: 2 or 10 users, and interference ten times stronger in power",
        measured="strong_labels",
        reason="Section III says 2 users and the caption 10; section V multiplies amplitudes, not "
        "powers. We take 10 users and amplitudes, which fit the labels' rates in Table I.",
    ),
    _item("Figure 2", claim_1="figure_2"),
    _item(
        "For two users the solution is binary",
        model="two_users_on_off two_users_on_numbers three_users_on_off",
    ),
    _item("Claim 1, for UL: (5) and (6)", claim_1="bad_local_minimum whole_family"),
    _item("Claim 1, for SL", claim_1="supervised_is_convex supervised_by_cvxpy"),
    _item("Claim 2, (7)", claim_2="inclusion inclusion_on_networks full_rank_equality"),
    _item(
        "Claim 2 needs hypotheses (i) and (ii)",
        claim_2="inclusion_for_any_labels inclusion_for_any_loss",
    ),
    _item(
        "Claim 2, hypotheses (ii) and (iii): zero loss can be reached",
        claim_2="sigmoid_never_fits",
        claim_3="zero_loss_in_the_limit limit_is_stationary",
    ),
    _item("With optimal labels, SL optimises every sample", claim_2="optimal_labels_solve_ul"),
    _item(
        "Claim 2 generalises Claim 1",
        reason="It is a remark on the exposition. Claim 2 asserts no bad local minimum.",
    ),
    _item(
        "[15]-[17] do not apply to this problem",
        reason="It is about the hypotheses of other papers, which we have not read.",
    ),
    _item("(8) and (9), the network and its singular values", claim_3="assumptions_satisfiable"),
    _item("Assumption 1", claim_3="assumptions_satisfiable experiments_outside_assumptions"),
    _item("Assumption 2", claim_3="activation experiments_outside_assumptions"),
    _item("Assumption 3", claim_3="assumptions_satisfiable usual_initialisations_miss"),
    _item(
        "SL may drop the power constraints, if it reaches zero loss",
        reason="At zero loss the outputs are the labels, which are feasible by construction.",
    ),
    _item("(10) and (36): a sigmoid enforces feasibility", claim_3="sigmoid_is_smooth"),
    _item("Claim 3(a), (11) and (44)", claim_3="geometric_rate"),
    _item("Claim 3(b)", claim_3="unsupervised_stationary unsupervised_any_step"),
    _item(
        "Claim 3(b), the hypothesis of bounded weights",
        claim_3="no_full_rank_stationary_point logits_keep_growing",
    ),
    _item(
        "Claim 3(b): the weights themselves converge",
        reason="The proof shows only that the gradient tends to 0. No finite run decides the rest.",
    ),
    _item(
        "For UL no rate of convergence can be proved",
        claim_3="telescoping",
        reason="It is informal. The proof does give the rate 1/M for the least squared gradient.",
    ),
    _item("The two qualities of label", measured="strong_labels strongest_link_beats_labels"),
    _item(
        "Table I",
        measured="supervised_levels supervised_levels_20_users label_quality "
        "label_quality_20_users label_quality_relative more_samples_help",
    ),
    _item("Claim 4, (12) and (13): the two bounds", claim_4="bound_ordering some_factors_exist"),
    _item(
        "Claim 4: the loss with correct labels decreases faster",
        claim_4="decreases_faster clash_can_be_faster clash_is_often_faster loss_floor "
        "floor_on_networks",
    ),
    _item("Figure 3", measured="better_labels_train_faster better_labels_train_faster_20_users"),
    _item(
        "(14), the semi-supervised objective",
        claim_1="regulariser_keeps_trap regulariser_removes_trap",
        measured="strong_ssl_beats_ul",
    ),
    _item(
        "(14) enforces the cluster assumption",
        reason="It is offered as intuition, and no classes are defined.",
    ),
    _item(
        "Figure 4",
        measured="strong_ssl_beats_ul pretraining_helps_little regularising_beats_pretraining "
        "ssl_label_quality",
    ),
    _item("Figure 5", measured="more_labels_help more_labels_help_20_users"),
    _item(
        "Table II",
        measured="wmmse_weak weak_levels weak_ul_matches_ssl weak_learners_beat_wmmse "
        "weak_wmmse_beats_learners",
    ),
)

_APPENDIX = (
    _item(
        "Proof of Claim 1: the channels (22) and (23), and their true labels",
        claim_1="whole_family family_on_numbers",
    ),
    _item("Proof of Claim 1: (25) and (26)", claim_1="partial_derivatives"),
    _item(
        "Proof of Claim 1, Step 1: (21), (24) and (27)",
        claim_1="region_as_printed region_repaired slopes_on_printed_region whole_family",
    ),
    _item("Proof of Claim 1, Step 2: (20) and (28)", claim_1="bad_local_minimum whole_family"),
    _item("Proof of Claim 1: convexity and zero loss", claim_1="supervised_is_convex"),
    _item("Proof of Claim 2: (30)-(32)", claim_2="inclusion slackness_in_our_copy"),
    _item("Proof of Claim 2: (33) and (34)", claim_2="stationarity stationarity_as_printed"),
    _item(
        "Proof of Claim 2: some stationary point of (4) does not solve (3)",
        claim_2="example_shows_strictness example_misses_optimal_labels strict_inclusion",
    ),
    _item("(35), (37) and (38)", reason="They are notation, and assert nothing."),
    _item("Lemma 1", claim_3="lemma_1"),
    _item("Lemma 2, (39)-(42)", claim_3="lemma_2 sigmoid_is_smooth"),
    _item("Lemma 3, (43)", claim_3="lemma_3_end_points lemma_3_along_segment"),
    _item("Proof of Claim 3(a), for which the paper cites [18]", claim_3="geometric_rate"),
    _item("Proof of Claim 3(b): (45), (46) and Step 1.1", claim_3="jacobian_is_lipschitz"),
    _item(
        "Proof of Claim 3(b), Step 1.2: (47) and (48)",
        claim_3="dropped_factor_l jacobian_is_lipschitz",
    ),
    _item("Proof of Claim 3(b), Step 1.3", claim_3="full_hessian_step"),
    _item(
        "Proof of Claim 3(b), Step 1.4: (49)-(53)",
        claim_3="diagonal_hessian_step full_hessian_step jacobian_is_lipschitz",
    ),
    _item(
        "Proof of Claim 3(b), Step 2 and its last display",
        claim_3="unsupervised_stationary telescoping",
    ),
    _item("Lemma 4, (54) and (55)", claim_4="lemma_4"),
    _item("Proof of Claim 4, Step 1: (58)", claim_4="gradient_is_lipschitz"),
    _item("Proof of Claim 4, Step 2: (59)", claim_4="missing_factor_4 quadratic_form"),
    _item("Proof of Claim 4, Step 2: (60)-(62)", claim_4="spurious_half quadratic_form"),
    _item(
        "Proof of Claim 4, Step 3: the rank and null vectors of $A_0$",
        claim_4="rank_for_any_start generic_rank lemma_4",
    ),
    _item(
        "Proof of Claim 4, Step 3: (63)-(66)",
        claim_4="bound_ordering index_range_as_printed beta_prime_as_printed",
    ),
)

COVERAGE = (*_MAIN_TEXT, *_APPENDIX)
