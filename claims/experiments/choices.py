"""Everything that the paper leaves open, and what we chose."""

from powerproof.claims.experiments import protocol
from powerproof.claims.experiments.exhibits import titled
from powerproof.claims.experiments.judging import ROUNDING
from powerproof.claims.experiments.protocol import STRONG_10, Arm, Plan, Setting
from powerproof.verify import Table


def in_words(setting: Setting) -> str:
    inputs = "raw" if setting.inputs == "raw" else "standardised"
    return (
        f"A learning rate of {setting.learning_rate:g}, {inputs} amplitudes, and "
        f"{setting.epochs} epochs, or {setting.epochs_for_20_users} at K = 20."
    )


def choices(plan: Plan) -> Table:
    graph = plan.steps(Arm(STRONG_10, "ul", equivariant=True))
    rows = {
        "Noise, power limit, weights": "All 1.",
        "Strong interference": "Cross amplitudes ten times the direct ones, as in section V. The "
        "caption of Figure 1 says ten times the power, which does not fit Table I.",
        "Layers": "Linear, batch normalisation, ReLU, with torch's usual initial weights.",
        "RMSprop": "Decay 0.99, epsilon 1e-8, no momentum. SL also takes 200 samples a step.",
        "Tables I and II, Figures 1 and 3": f"{in_words(protocol.EARLIER_CODE)} These follow the "
        "public code of the paper's reference [2], but for the fewer epochs at K = 20, which "
        "save time.",
        "Figures 4 and 5": f"{in_words(protocol.TUNED)} That code has no SSL, and its setting "
        "leaves SSL far from trained: Figure 4's runs show both. We took the rate and inputs that "
        "suited SSL best among 0.001, 0.003 and 0.01, raw and standardised, on other seeds.",
        "Outputs": ROUNDING,
        "Validation": f"For each kind of output, the weights that do best with it on "
        f"{plan.validation:,} validation channels are kept.",
        "Objective (14)": "Both sums run over the batch, with rates in bit/s/Hz and lambda = 1.",
        "Pre-training": "Up to 300 steps on all the labels, after which RMSprop starts afresh.",
        "WMMSE": "100 steps from full power, for the baseline and the low-quality labels.",
        "High-quality labels": "100 WMMSE steps from the output of our equivariant network, "
        f"trained for {graph:,} steps without labels. It stands in for the paper's graph network. "
        "SSL uses these unless stated.",
        "Samples": "The paper's, and 50,000 unlabelled ones for SSL at K = 20, where it gives none."
        if plan.full
        else "1/50 of the paper's, 1/250 at K = 20, and only a few steps. SSL keeps its labels.",
        "Figures": "We had their captions and the text, but not their plotted values. So only the "
        "comparisons stated in words are tested, and the numbers of labels in Figure 5 are ours.",
        "Test": f"{plan.test:,} fresh channels for each seed, shared by all learners and solvers. "
        "Each seed also has its own training and validation channels. Verdicts use Student's "
        f"{protocol.CONFIDENCE:.2%} interval over seeds, paired for comparisons. That keeps the "
        f"chance of any wrong verdict under 5%, over all {protocol.BOUNDS} bounds that are tested.",
        "Margins": f"{protocol.MARGIN} bit/s/Hz for a published level, for 'similar' and for "
        f"'significant': about two standard errors of the paper's test set. {protocol.RESOLUTION} "
        "for 'better'.",
        "Still rising": "The last quarter of the validation curve is on average more than "
        f"{protocol.RISING} above the quarter before. It changes no verdict: each holds for the "
        "stated number of epochs, and longer training may give another.",
    }
    title = titled(plan, "Choices that the paper leaves open")
    return Table(title, ["Subject", "Our choice"], list(rows.items()))
