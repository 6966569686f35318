"""Claim 3(b): unsupervised training approaches a stationary point."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import TERMS, equal, positive
from powerproof.claims._song.faults import FlippedGradient
from powerproof.claims._song.samples import ANY_NETWORK, NETWORKS, Sample, networks
from powerproof.claims.pyramidal_convergence import instance
from powerproof.claims.pyramidal_convergence.lemmas import lemma_1, lemma_2
from powerproof.claims.pyramidal_convergence.smoothness import (
    CLAIM_3B,
    full_hessian_step,
    lemma_3_along_segment,
)
from powerproof.claims.rates.derivatives import scaling_up_helps
from powerproof.numerics import formulas, rayleigh
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import (
    Network,
    Sigmoid,
    SmoothLeakyRelu,
    Unsupervised,
    descend,
    on_torch,
    squared_norm,
)
from powerproof.numerics.networks.initialisation import lecun
from powerproof.numerics.networks.smoothness import Bounds
from powerproof.verify import (
    Formula,
    Run,
    Stated,
    Term,
    all_of,
    array,
    at_most,
    claim,
    coq_theorem,
    det,
    exact,
    experiment,
    for_all,
    holds_on,
    implies,
    log,
    minimum,
    named,
    size,
    special_case,
    sqrt,
)


@claim(
    title="summing the descent inequalities bounds the smallest gradient",
    source="Song, Step 2 of the proof of Claim 3(b)",
    faults={"twice the decrease": {"factor": 2}},
    reading="The last display divides only its right side by M, and sums over m = 1 to M where the "
    "steps give 0 to M - 1. With the indices mended it is true but too weak: the conclusion needs "
    "1/M on both sides or on neither. We check the mended form.",
    erratum="In the last display of the proof of Claim 3(b), should the left side be divided by "
    "$M$ too, and the sum run from $m = 0$ to $M - 1$?",
    grade="question",
    by_hand="With $1/M$ on the right alone, the display bounds the mean squared gradient by a "
    "constant, which does not send it to $0$.",
)
def telescoping(*, factor: int = 1) -> Stated:
    r"""If each of M steps lowers f by $\eta/2$ times the squared gradient, then
    $f(\Theta^M) - f(\Theta^0) \le -(\eta/2) \sum_{m<M} \|\nabla f(\Theta^m)\|^2$, and the smallest
    of those squared gradients is at most $2 (f(\Theta^0) - f(\Theta^M))/(\eta M)$.
    """

    def summed(N: Term, f: Array, slopes: Array, least: Term, eta: Term) -> Formula:
        steps, taken = N - 1, slopes[:-1]
        descends = (f[1:] <= f[:-1] - eta / 2 * taken).all()
        total = f[-1] - f[0] <= -factor * eta / 2 * taken.sum()
        return implies(
            descends & (least <= taken).all(), total & (steps * eta * least <= 2 * (f[0] - f[-1]))
        )

    path = {"N": size(2), "f": array("N", REAL), "slopes": array("N", NON_NEGATIVE)}
    over = path | dict.fromkeys(("least", "eta"), NON_NEGATIVE)
    checks = for_all(over, summed, scope="N = M + 1 iterates, for any M")
    return coq_theorem(CLAIM_3B, "telescoping", cross_checks=checks, scope="any M")


@claim(
    title="with bounded weights and a small step, the UL gradient tends to 0",
    source="Song, Claim 3(b)",
    part_of="Claim 3(b)",
    headline=True,
    depends_on=[telescoping, lemma_1, lemma_2, lemma_3_along_segment, full_hessian_step],
    faults={
        "gradient's sign flipped": {"objective": FlippedGradient},
        "huge step": {"stretch": 300},
    },
    reading="The step is small, as in the proof. What the proof gives is that the gradient tends "
    "to 0, so that each limit point is stationary. It does not show that the weights converge.",
)
def unsupervised_stationary(
    *, objective: type[Unsupervised] = Unsupervised, stretch: int = 1, run: Run
) -> Stated:
    r"""For any bound there is a limit on the step, under which this holds from every start: if the
    weights keep to the bound, each step lowers $f_{UL}$ by at least $\eta/2$ times the squared
    gradient, the gradient tends to 0, and each limit point is stationary. Such runs exist: one
    network, from a start that is not stationary, stays bounded for every step up to 1/2.
    """
    steps = 40 if run.full else 10

    def enclosed() -> Formula:
        eta = Fraction(stretch, 50)
        f, slope = instance.unsupervised_run(objective, eta, steps)
        fall = minimum((f[:-1] - f[1:]) / (slope * eta))
        smallest = named("least squared gradient", minimum(slope))
        return all_of(
            [
                named("least fall over step times squared gradient", fall) >= exact("1/2"),
                smallest <= 2 * named("total fall", f[0] - f[-1]) / (eta * steps),
            ]
        )

    def trained(x: Sample) -> Any:
        """With the step 1 / (C1 C4 + C2 C3), the loss falls by as much as promised."""
        import torch

        # The proof's step shrinks fast as the gains grow; this keeps its effect visible.
        x = replace(x, gains=x.gains / x.gains.max(initial=1))
        problem, start, radius = on_torch(x.unsupervised(objective)), x.weights(), 0.1
        bounds = Bounds.around(x.amplitudes, start, radius, x.activation.beta)
        eta = stretch / np.maximum(bounds.unsupervised_lipschitz(), 1)
        path = list(descend(problem, [torch.tensor(layer) for layer in start], eta, 10))
        losses = np.array([problem.loss(w) for w in path])
        slopes = np.array([squared_norm(problem.gradient(w)) for w in path[:-1]])
        rounding = 1e-14 * np.abs(losses).max()
        if eta * np.sqrt(slopes).sum() > radius or eta * slopes.min() <= 100 * rounding:
            return None
        return at_most(eta / 2 * slopes, -np.diff(losses), tolerance=rounding)

    checks = {
        "enclosed run": special_case(enclosed(), f"K = 2, widths 4-4-2-2, {steps} steps"),
        "torch runs with the proof's step": holds_on(
            networks(), trained, examples=40, scope=f"{NETWORKS}, gains up to 1, 10 steps"
        ),
    }
    return {
        "": coq_theorem(
            CLAIM_3B, "unsupervised_stationary", cross_checks=checks, scope=ANY_NETWORK
        ),
        "not vacuous": coq_theorem(CLAIM_3B, "bounded_run_exists", scope="K = 2, widths 4-2-2"),
    }


@claim(
    title="bounded weights converge to a stationary point, for any step",
    source="Song, Claim 3(b) as restated in the appendix",
    part_of="Claim 3(b)",
    origin="paper",
    expect="refuted",
    repaired_by=unsupervised_stationary,
    reading="The statement omits a condition, and the proof is not at fault: it chooses a small "
    "step. See `unsupervised_stationary`. The appendix's statement has no limit on the step and no "
    "condition on the start. The main text also asks for Assumption 3, which our counterexample "
    "does not meet. It has widths 4-2-2 and identity activations, and one large step takes its "
    "weights to their negatives and back for ever.",
    erratum=r"Move the proof's condition $\eta < 1/(C_1 C_4 + C_2 C_3)$ into the statement of "
    "Claim 3(b). Conclude that the gradient tends to 0, as the proof shows, and not that the "
    "weights converge.",
    grade="question",
    by_hand=r"Take $K = N = 2$, the samples $(2, 0, 0, 1)$ and $(1, 0, 0, 2)$, and the identity "
    r"activation. Let $W_1 = w (1, 0, 0, -1)^T (1, 0)$ and $W_2 = w (1, 0)^T (1, -1)$, with "
    r"$w^2 = \ln 9$. With rates in nats the gradient is $(9/2530) \Theta$, so the step "
    r"$\eta = 5060/9$ takes $\Theta$ to $-\Theta$ and back.",
)
def unsupervised_any_step() -> Stated:
    """Under Assumptions 1 and 2, for any step: if gradient descent on the UL loss keeps the weights
    bounded, then they converge, or at least the gradient tends to 0.
    """
    h = exact([[[2, 0], [0, 1]], [[1, 0], [0, 2]]])
    problem = Unsupervised(Network(output=Sigmoid(), functions=TERMS), h)

    def no_cycle(odds: Term, eta: Term) -> Formula:
        w = sqrt(log(odds))
        start = [np.array([[1, 0], [0, 0], [0, 0], [-1, 0]]) * w, np.array([[1, -1], [0, 0]]) * w]
        *_, end = descend(problem, start, eta, 2)
        returns = all_of(map(equal, start, end)) & (eta > 0)
        return implies(
            returns, named("squared gradient", squared_norm(problem.gradient(start))) == 0
        )

    # Search cannot land on an equality. With this step, w goes to -w and back.
    cycle = {"odds": 9, "eta": "5060/9"}
    stationary = for_all(
        {"odds": (1, None), "eta": NON_NEGATIVE},
        no_cycle,
        candidates=[cycle],
        scope="K = 2, N = 2, widths 4-2-2",
    )
    checks = {"weights that two steps bring back are stationary": stationary}
    return coq_theorem(CLAIM_3B, "unsupervised_any_step", cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="no finite full-rank network is stationary for the UL loss",
    source="Song, the hypothesis of Claim 3(b)",
    depends_on=[scaling_up_helps, lemma_1],
    faults={"rank not required": {"least_rank": 0}},
    reading="With `unsupervised_stationary`, this means that bounded weights and a small step can "
    "only approach a network that has lost rank. Behind a sigmoid no power is at its limit, and "
    "scaling all powers up raises the rate.",
)
def no_full_rank_stationary_point(*, least_rank: int = 2) -> Stated:
    """If $F_1$ has full row rank and $W_3$ to $W_L$ have full column rank, the UL gradient in $W_2$
    is not 0. The users' weights in (1), and the direct gains of some sample, must be positive.
    """

    def in_powers(g: Array, p: Array) -> Formula:
        return implies(positive(g.diagonal(), p), ~equal(formulas.rate_gradient(g, p), 0))

    def through_sigmoid(z: Term) -> Formula:
        return positive(Sigmoid().slope(z, TERMS))

    def through_layer(layer: Array, slopes: Array, upstream: Array) -> Formula:
        full = (det(layer) != 0) | (least_rank < 2)
        return implies(
            full & positive(slopes) & ~equal(upstream, 0), ~equal(layer @ (slopes * upstream), 0)
        )

    layer = {"layer": array((2, 2), REAL), "slopes": array(2, UNIT), "upstream": array(2, REAL)}
    checks = {
        "through a layer": special_case(for_all(layer, through_layer), "width 2"),
        "through the sigmoid": for_all({"z": REAL}, through_sigmoid, scope="all real logits"),
        "in the powers": special_case(
            for_all({"g": array((2, 2), NON_NEGATIVE), "p": array(2, UNIT)}, in_powers), "K = 2"
        ),
    }
    name = "no_full_rank_stationary_point"
    return coq_theorem(CLAIM_3B, name, cross_checks=checks, scope=ANY_NETWORK)


@claim(
    title="in unsupervised training the logits grow like log m",
    source="Song, the hypothesis of Claim 3(b)",
    depends_on=[no_full_rank_stationary_point],
    reading=r"A logit z that is pushed by $e^{-z}$ grows like $\log m$, with slope 1; bounded "
    "weights would give slope 0. Such growth looks flat on a plot of the weights.",
)
def logits_keep_growing(*, run: Run) -> Stated:
    r"""Between steps M/4 and M, the least saturated sample's top logit grows by about $\log 4$."""
    runs, steps = (100, 40_000) if run.full else (20, 4_000)

    def slopes() -> Any:
        rng = np.random.default_rng(run.seed)
        amplitudes = np.sqrt(rayleigh(2, 2 * runs, seed=rng)).reshape(runs, 2, 2, 2)
        draws = [lecun([4, 4, 2, 2], rng) for _ in range(runs)]
        start = [np.stack(layers) for layers in zip(*draws, strict=True)]
        sigma = SmoothLeakyRelu()
        path = descend(Unsupervised(Network(sigma, Sigmoid()), amplitudes), start, 0.1, steps)
        early, late = (
            Network(sigma).powers(w, amplitudes).max(-1).min(-1)
            for m, w in enumerate(path)
            if m in (steps // 4, steps)
        )
        return (late - early) / np.log(4)

    return experiment(
        slopes,
        samples=runs,
        mean_in=(0.5, 2),
        quantity="growth of the logit per unit of log m",
        scope=f"K = 2, N = 2, widths 4-4-2-2, M = {steps:,}",
    )
