"""Claim 3(b): unsupervised training approaches a stationary point."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import TERMS, determinant, equal, positive, scoped
from powerproof.claims._song.faults import FlippedGradient
from powerproof.claims._song.samples import NETWORKS, Sample, networks
from powerproof.claims.pyramidal_convergence import instance
from powerproof.claims.pyramidal_convergence.lemmas import lemma_1, lemma_2
from powerproof.claims.pyramidal_convergence.smoothness import (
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
    exact,
    experiment,
    for_all,
    holds_on,
    implies,
    log,
    minimum,
    named,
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
    argument="Induction on M. The loss is bounded below because each rate is at most that of a "
    "link alone at full power, so the smallest squared gradient is O(1/M).",
)
def telescoping(*, factor: int = 1) -> Stated:
    r"""If each of M steps lowers f by $\eta/2$ times the squared gradient, then
    $f(\Theta^M) - f(\Theta^0) \le -(\eta/2) \sum_{m<M} \|\nabla f(\Theta^m)\|^2$, and the smallest
    of those squared gradients is at most $2 (f(\Theta^0) - f(\Theta^M))/(\eta M)$.
    """

    def step(f: Array, total: Term, slope: Term, least: Term, eta: Term, m: Term) -> Any:
        first, now, after = f
        so_far = now - first <= -eta / 2 * total
        descends = after <= now - eta / 2 * slope
        fall = factor * eta / 2 * (total + slope)
        return {
            "one more step": implies(so_far & descends, after - first <= -fall),
            "the smallest gradient": implies(
                so_far & (m * least <= total) & (eta > 0), least <= 2 * (first - now) / (eta * m)
            ),
            "1/M on one side is weaker": implies(so_far, now - first <= -eta / (2 * m) * total),
        }

    def floor(signal: Term, others: Term, gain: Term) -> Formula:
        return implies(signal <= gain, log(1 + signal / (1 + others)) <= log(1 + gain))

    sizes = dict.fromkeys(("total", "slope", "least", "eta"), NON_NEGATIVE)
    return {
        "induction": for_all(
            sizes | {"f": array(3, REAL), "m": (1, None)},
            step,
            scope="one step, hence any M by the argument",
        ),
        "each rate is bounded": for_all(
            dict.fromkeys(("signal", "others", "gain"), NON_NEGATIVE), floor, scope="one link"
        ),
    }


@claim(
    title="with a small step, unsupervised training nears stationarity",
    source="Song, Claim 3(b)",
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
    r"""While the weights stay bounded, each small step lowers $f_{UL}$ by at least $\eta/2$ times
    the squared gradient. After M steps, the smallest squared gradient is therefore at most
    $2 (f_{UL}(\Theta^0) - f_{UL}(\Theta^M))/(\eta M)$.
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
        x = replace(x, gains=x.gains / max(1, x.gains.max()))
        problem, start, radius = on_torch(x.unsupervised(objective)), x.weights(), 0.1
        bounds = Bounds.around(x.amplitudes, start, radius, x.activation.beta)
        eta = stretch / max(bounds.unsupervised_lipschitz(), 1)
        path = list(descend(problem, [torch.tensor(layer) for layer in start], eta, 10))
        losses = np.array([problem.loss(w) for w in path])
        slopes = np.array([squared_norm(problem.gradient(w)) for w in path[:-1]])
        rounding = 1e-14 * np.abs(losses).max()
        if eta * np.sqrt(slopes).sum() > radius or eta * slopes.min() <= 100 * rounding:
            return None
        return at_most(eta / 2 * slopes, -np.diff(losses), tolerance=rounding)

    return {
        "enclosed run": special_case(enclosed(), f"K = 2, widths 4-4-2-2, {steps} steps"),
        "torch runs with the proof's step": holds_on(
            networks(), trained, examples=40, scope=f"{NETWORKS}, gains up to 1, 10 steps"
        ),
    }


@claim(
    title="bounded weights converge to a stationary point, for any step",
    source="Song, Claim 3(b) as restated in the appendix",
    expect="refuted",
    repaired_by=unsupervised_stationary,
    reading="The appendix puts no limit on the step and no condition on the start; the main text "
    "also asks for Assumption 3, which this witness does not meet. The proof does choose a small "
    "step, and then the gradient tends to 0: see `unsupervised_stationary`.",
    erratum=r"In the appendix's Claim 3(b), state that $\eta < 1/(C_1 C_4 + C_2 C_3)$, and "
    "conclude that the gradient tends to 0, as the proof does, and not that the weights converge.",
    argument="Weights that return after two steps are bounded for ever, and visit two points only. "
    "They converge to a stationary point only if the start is one. The network has widths 4-2-2 "
    "and identity activations, so it meets Assumptions 1 and 2.",
)
def unsupervised_any_step() -> Stated:
    """Gradient descent on the UL loss cannot cycle: weights that two steps bring back are
    stationary.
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
    return for_all(
        {"odds": (1, None), "eta": NON_NEGATIVE},
        no_cycle,
        candidates=[cycle],
        scope="K = 2, N = 2, widths 4-2-2",
    )


@claim(
    title="no finite full-rank network is stationary for the UL loss",
    source="Song, the hypothesis of Claim 3(b)",
    depends_on=[scaling_up_helps, lemma_1],
    faults={"rank not required": {"least_rank": 0}},
    argument="Going backwards from the powers, no factor of Lemma 1 sends a non-zero vector to 0, "
    "if $F_1$ has full row rank and the later layers full column rank. So where the weights "
    "stay bounded, as Claim 3(b) supposes, they can only approach a rank-deficient network.",
)
def no_full_rank_stationary_point(*, least_rank: int = 2) -> Stated:
    """Behind a sigmoid the rate always gains from more power, so the UL gradient in the second
    layer vanishes only where some layer has lost rank.
    """

    def in_powers(g: Array, p: Array) -> Formula:
        return implies(positive(g.diagonal(), p), ~equal(formulas.rate_gradient(g, p), 0))

    def through_sigmoid(z: Term) -> Formula:
        return positive(Sigmoid().slope(z, TERMS))

    def through_layer(layer: Array, slopes: Array, upstream: Array) -> Formula:
        full = (determinant(layer) != 0) | (least_rank < 2)
        return implies(
            full & positive(slopes) & ~equal(upstream, 0), ~equal(layer @ (slopes * upstream), 0)
        )

    layer = {"layer": array((2, 2), REAL), "slopes": array(2, UNIT), "upstream": array(2, REAL)}
    parts = {
        "through a layer": special_case(for_all(layer, through_layer), "width 2"),
        "through the sigmoid": for_all({"z": REAL}, through_sigmoid),
        "in the powers": special_case(
            for_all({"g": array((2, 2), NON_NEGATIVE), "p": array(2, UNIT)}, in_powers), "K = 2"
        ),
    }
    return scoped(parts, "all real logits")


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
