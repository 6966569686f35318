"""What clashing labels do to the loss itself."""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import LINEAR, equal, rate, scoped
from powerproof.claims._song.faults import QuarticLoss
from powerproof.claims._song.samples import ANY_NETWORK, NETWORKS, Sample
from powerproof.claims.label_consistency.datasets import (
    CLAIM_4,
    CLASHING,
    CONSISTENT,
    TWINS,
    a_matrix,
    datasets,
    floor,
    random_networks,
    with_mean_label,
)
from powerproof.claims.label_consistency.exhibits import floor_in_training
from powerproof.claims.label_consistency.lemma import SMALL, small_eigenvalues
from powerproof.numerics import rayleigh
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import (
    SmoothLeakyRelu,
    Supervised,
    Weights,
    descend,
    squared_norm,
    train,
)
from powerproof.numerics.networks.fitting import gauss_newton
from powerproof.verify import (
    Formula,
    Run,
    Stated,
    Term,
    array,
    claim,
    close,
    coq_theorem,
    exists,
    experiment,
    for_all,
    holds_on,
    implies,
    named,
)


def initial_rate(objective: Supervised, weights: Weights) -> Any:
    """How fast the one-step loss ratio falls from 1, as the step grows from 0."""
    return squared_norm(objective.gradient(weights)) / objective.loss(weights)


def one_step_ratio(objective: Supervised, weights: Weights, eta: Any) -> Any:
    before, after = descend(objective, weights, eta, 1)
    return objective.loss(after) / objective.loss(before)


@claim(
    title="clashing labels put a floor under the loss",
    source="Ours, beside Song, Claim 4",
    part_of="Claim 4",
    headline=True,
    faults={"floor twice as high": {"divisor": 1}, "fourth powers": {"objective": QuarticLoss}},
    exhibits=floor_in_training,
)
def loss_floor(*, divisor: int = 2, objective: type[Supervised] = Supervised) -> Stated:
    r"""If two equal samples have labels $y_1$ and $y_2$, the loss is $\|y_1 - y_2\|^2/2$ plus the
    loss with both labels replaced by their mean. So the two have the same gradient, and the loss
    never falls below that floor, which is 0 only for consistent labels.
    """

    def whole_network(h: Array, y: Array, w1: Array, w2: Array) -> Formula:
        clashing, weights = objective(LINEAR, h[[0, 0, 1]], y), [w1, w2]
        mean = with_mean_label(clashing)
        same_gradient = [*map(equal, clashing.gradient(weights), mean.gradient(weights))]
        splits: Formula = clashing.loss(weights) == floor(clashing, divisor) + mean.loss(weights)
        return splits & same_gradient[0] & same_gradient[1]

    network = {"h": array((2, 2, 2), NON_NEGATIVE), "y": array((3, 2), UNIT)}
    network |= {"w1": array((4, 2), REAL), "w2": array((2, 2), REAL)}
    checks = {"written out": for_all(network, whole_network, scope="K = 2, N = 3, linear layers")}
    return coq_theorem(CLAIM_4, "loss_floor", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="in training, clashing labels cost exactly the floor",
    source="Ours, beside Song, Claim 4",
    depends_on=[loss_floor],
    faults={"floor twice as high": {"divisor": 1}},
)
def floor_on_networks(*, divisor: int = 2) -> Stated:
    """On random networks, gradient descent with clashing labels runs exactly the floor above that
    for their mean. Where Gauss-Newton fits the mean labels, the clashing loss is the floor.
    """

    def holds(x: Sample) -> Any:
        """The two runs differ by the floor at every step, and a full fit ends on it."""
        data = datasets(x)
        mean, height = with_mean_label(data.clashing), floor(data.clashing, divisor)
        eta = 1e-2 / (1 + squared_norm([x.amplitudes]))
        above, below = (train(o, data.start, eta, 5) for o in (data.clashing, mean))
        *_, fitted = below.weights, *gauss_newton(mean, below.weights, 30)
        return [
            close(above.losses - below.losses, height, tolerance=1e-9 * above.losses.max()),
            close(data.clashing.loss(fitted), height, tolerance=1e-9)
            if mean.loss(fitted) <= 1e-12
            else None,
        ]

    return holds_on(random_networks(), holds, examples=30, scope=NETWORKS)


@claim(
    title="clashing labels can lower the loss faster, for every small step",
    source="Ours, against the last words of Song, Claim 4",
    faults={"the users' scales swapped": {"last_layer": ("1/2", 1)}},
)
def clash_can_be_faster(*, last_layer: Any = (1, "1/2")) -> Stated:
    r"""On two copies of the channel (1, 10, 10, 2), some network meets all the hypotheses of
    Claim 4, and yet for each $\eta \in (0, 1/10]$ the clashing labels give the smaller one-step
    loss ratio.
    """

    def conditions(w1: Array, w2: Array, w3: Array) -> Stated:
        weights, gains = [w1, w2, w3], TWINS[0] ** 2
        columns = a_matrix(CONSISTENT, weights)[:, 0::2]
        (first, mixed), (_, second) = columns.T @ columns

        def faster(eta: Term) -> Formula:
            ratios = [one_step_ratio(o, weights, eta) for o in (CLASHING, CONSISTENT)]
            return implies(eta > 0, ratios[0] < ratios[1])

        def unique(p: Array) -> Any:
            label = CONSISTENT.labels[0]
            return equal(p, label) | (rate(gains, p) < rate(gains, label))

        return {
            "the clash is faster": for_all({"eta": (0, "1/10")}, faster),
            "the eigenvalues are in [0, 1]": small_eigenvalues(weights),
            "$A_0$ has the rank that the proof assumes": first * second > mixed**2,
            "the consistent label is the unique optimum": for_all({"p": array(2, UNIT)}, unique),
        }

    one_weight = [["1/2", 0], [0, 0], [0, 0], [0, 0]]
    diagonal = [[last_layer[0], 0], [0, last_layer[1]]]
    return exists(
        SMALL,
        conditions,
        witness={"w1": one_weight, "w2": [[0, 0]] * 2, "w3": diagonal},
        scope="two copies of one channel, widths 4-2-2-2",
    )


@claim(
    over={"w": (0, "1/2"), "scales": array(2, ("1/4", 1))},
    title="consistent labels always lower the loss faster",
    source="Song, the last words of Claim 4",
    gloss_on="Claim 4",
    origin="paper",
    headline=True,
    expect="refuted",
    repaired_by=loss_floor,
    reading="Claim 4's printed inequalities hold: see `bound_ordering`. Only its gloss fails, if "
    '"decreases faster" compares the losses themselves, each relative to its start. On about 69% '
    "of our small random networks the consistent labels do win (`clash_is_often_faster`). "
    "Assumption 3 is not a hypothesis of Claim 4, and cannot be: a repeated sample makes "
    r"$\lambda_F = 0$.",
    erratum="In Claim 4, say that the upper bound is better for consistent labels, or that "
    "clashing labels leave a floor under the loss. The first step can be faster with either.",
    grade="error",
    by_hand=r"Take two copies of $h = (1, 10, 10, 2)$, widths 4-2-2-2 and the identity activation. "
    r"Let $W_1$ be $1/2$ in its first entry and $0$ elsewhere, $W_2 = 0$ and "
    r"$W_3 = \mathrm{diag}(1, 1/2)$. One step multiplies the loss by $1 - \eta/2 + \eta^2/16$ for "
    r"the labels $(0, 1), (0, 1)$, and by the smaller $1 - 5 \eta/8 + 17 \eta^2/64$ for "
    r"$(0, 1), (1, 0)$, whenever $\eta \le 1/2$.",
)
def decreases_faster(w: Term, scales: Array) -> Stated:
    r"""Under the hypotheses of Claim 4, with the rank that its proof assumes, each small enough
    step makes $f_{sup}(\Theta^1)/f_{sup}(\Theta^0)$ smaller with consistent labels than with
    clashing ones.

    The cross-check has two copies of (1, 10, 10, 2), labelled (0, 1) twice, or (0, 1) and (1, 0).
    The activation is the identity, $W_1$ has the one non-zero entry w, $W_2$ is 0, and $W_3$ has
    the diagonal `scales`. Coq takes w = 1/2 and the diagonal (1, 1/2).
    """
    weights = [np.outer([1, 0, 0, 0], [1, 0]) * w, np.zeros((2, 2), int), np.diag(scales)]
    consistent = named("rate with consistent labels", initial_rate(CONSISTENT, weights))
    clashing = named("rate with clashing labels", initial_rate(CLASHING, weights))
    at_first = scoped(
        implies(small_eigenvalues(weights) & (w > 0), consistent >= clashing),
        "two copies of one channel, widths 4-2-2-2",
    )
    checks = {"as the step tends to 0": at_first}
    return coq_theorem(CLAIM_4, "decreases_faster", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="clashing labels are faster on a sizeable minority of random networks",
    source="Ours, against the last words of Song, Claim 4",
    reading="This asks whether the counterexample is a freak. We test for 5% to 50% of draws.",
)
def clash_is_often_faster(*, run: Run) -> Stated:
    """On random networks and Rayleigh channels that meet Claim 4's hypotheses, the clashing labels
    often give the smaller loss ratio for all small steps, but the consistent ones do so more often.
    """
    draws = 2000 if run.full else 300

    def faster() -> Any:
        rng = np.random.default_rng(run.seed)
        for gains in rayleigh(2, 3 * draws, seed=rng).reshape(draws, 3, 2, 2):
            seed = int(rng.integers(2**32))
            data = datasets(Sample(gains, (4, 8, 4, 2), SmoothLeakyRelu(), 1, seed))
            rates = [initial_rate(o, data.start) for o in (data.clashing, data.consistent)]
            yield float(rates[0] > rates[1])

    return experiment(
        faster,
        samples=draws,
        mean_in=(0.05, 0.5),
        test="proportion",
        quantity="share of draws in which the clash is faster",
        scope="K = 2, N = 4, widths 4-8-4-2, LeCun weights",
    )
