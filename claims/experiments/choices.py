"""Everything that the paper leaves open, and what we chose."""

from powerproof.claims.experiments import protocol
from powerproof.claims.experiments.exhibits import titled
from powerproof.claims.experiments.protocol import STRONG_10, STRONG_20, Arm, Plan
from powerproof.verify import Table


def choices(plan: Plan) -> Table:
    ten, twenty = (plan.steps(Arm(scenario, "ul")) for scenario in (STRONG_10, STRONG_20))
    graph = plan.steps(Arm(STRONG_10, "ul", equivariant=True))
    rates = ", ".join(dict.fromkeys(f"{setting.learning_rate:g}" for setting in protocol.GRID))
    tuning = (
        f"Each learner tries the constant rates {rates}, with raw and standardised amplitudes, "
        f"for 1/{protocol.PILOT_SHARE} of the steps, and keeps the best on validation channels. "
        "Standardising changes the start and the step of each first-layer weight, and not what "
        "the network can represent. The grid was fixed after informal runs on other channels, "
        "which are not recorded; rates above 0.01 did worse in them."
    )
    untuned = "A rate of {:g} and {} inputs; the full run tunes both.".format(*protocol.UNTUNED)
    rows = {
        "Noise, power limit, weights": "All 1.",
        "Strong interference": "Cross amplitudes ten times the direct ones, as in section V. The "
        "caption of Figure 1 says ten times the power, which does not fit Table I.",
        "Layers": "Linear, batch normalisation, ReLU, with torch's usual initial weights.",
        "RMSprop": "Decay 0.99, epsilon 1e-8, no momentum. SL also takes 200 samples a step.",
        "Learning rate and inputs": tuning if plan.full else untuned,
        "Epochs": f"A cap of {ten:,} steps at K = 5 and 10 and {twenty:,} at K = 20, the same for "
        f"every learner; --max-steps changes it. The weights that do best on {plan.validation:,} "
        "validation channels are kept.",
        "Objective (14)": "Both sums run over the batch, with rates in bit/s/Hz and lambda = 1.",
        "Pre-training": "Up to 300 steps on all the labels, after which RMSprop starts afresh.",
        "WMMSE": "100 steps from full power, for the baseline and the low-quality labels.",
        "High-quality labels": "100 WMMSE steps from the output of our equivariant network, "
        f"trained for {graph:,} steps without labels. It stands in for the paper's graph network. "
        "SSL uses these unless stated.",
        "Samples": "The paper's, and 50,000 unlabelled ones for SSL at K = 20, where it gives none."
        if plan.full
        else "A tenth of the paper's, and 1/200 at K = 20. SSL keeps all its labels.",
        "Figures": "We had their captions and the text, but not their plotted values. So only the "
        "comparisons stated in words are tested, and the numbers of labels in Figure 5 are ours.",
        "Test": f"{plan.test:,} fresh channels for each seed, shared by all learners and solvers. "
        "Each seed also has its own training and validation channels. Student's 95% interval over "
        "seeds, paired for comparisons, with no correction for the number of claims.",
        "Margins": f"{protocol.MARGIN} bit/s/Hz for a published level, for 'similar' and for "
        f"'significant': about two standard errors of the paper's test set. {protocol.RESOLUTION} "
        "for 'better'.",
        "Still rising": "The last quarter of the validation curve is on average more than "
        f"{protocol.RISING} above the quarter before. A miss is then undecided.",
    }
    title = titled(plan, "Choices that the paper leaves open")
    return Table(title, ["Subject", "Our choice"], list(rows.items()))
