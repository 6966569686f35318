"""Can Assumptions 1-3 be met, and do ordinary networks meet them?"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, REAL, UNIT
from powerproof.claims._song.exact import TERMS, scoped
from powerproof.claims.pyramidal_convergence import instance
from powerproof.numerics import rayleigh, solvers
from powerproof.numerics.formulas import Array
from powerproof.numerics.networks import Network, SmoothLeakyRelu, Supervised
from powerproof.numerics.networks.initialisation import initial_conditions, lecun
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Run,
    Stated,
    Term,
    all_of,
    array,
    claim,
    coq_theorem,
    derivative,
    exact,
    exists,
    experiment,
    for_all,
    implies,
    maximum,
    minimum,
    named,
)

TABLE_I = {200: (30_000, 40_000, 50_000), 600: (50_000, 100_000, 200_000)}
"""The first layer's width, and the numbers of samples that it is trained on."""


@claim(
    title="a smoothed leaky ReLU meets Assumption 2",
    source="Song, Assumption 2",
    faults={"twice as sharp": {"sharpness": 2}},
)
def activation(*, sharpness: int = 1) -> Stated:
    r"""For each $\gamma \in (0, 1)$ and $\beta > 0$, a leaky ReLU blurred by a Gaussian has
    $\sigma' \in [\gamma, 1]$, $|\sigma(x)| \le |x|$ and a $\beta$-Lipschitz $\sigma'$.
    """

    def derivatives(x: Term, gamma: Term, beta: Term) -> dict[str, Formula]:
        sigma = SmoothLeakyRelu(gamma, sharpness * beta)
        slope = sigma.slope(x, TERMS)
        curvature = derivative(slope, x)
        parts = {
            "the coded slope is its derivative": derivative(sigma.value(x, TERMS), x) == slope,
            "it passes through 0": sigma.value(exact(0), TERMS) == 0,
            "the slope is in range": (gamma <= slope) & (slope <= 1),
            "the curvature is in range": (curvature >= 0) & (curvature <= beta),
        }
        valid = (gamma > 0) & (gamma < 1) & (beta > 0)
        return {name: implies(valid, part) for name, part in parts.items()}

    over = {"x": REAL, "gamma": UNIT, "beta": NON_NEGATIVE}
    return coq_theorem(
        PROOFS / "Song/Assumption2/Proofs.v",
        "leaky_relu_fits",
        cross_checks=for_all(over, derivatives, scope="the coded activation"),
        scope="all real x, and all allowed constants",
    )


@claim(
    title="some network meets Assumptions 1-3",
    source="Song, Assumptions 1-3 and (9)",
    headline=True,
    faults={
        "a smaller last layer": {"scales": (10, 0, 50)},
        "lambda_F overstated": {"optimism": "1/500"},
    },
    reading="The cross-check is a second, larger network, with the smoothed leaky ReLU. Its layers "
    "are multiples of the identity, and pivots bound the other singular values.",
)
def assumptions_satisfiable(
    *, scales: Sequence[int] = instance.SCALES, optimism: Any = 0
) -> Stated:
    """Claim 3(a) is not empty. A three-layer network for two users, with an activation that is not
    linear, meets all three assumptions from a start whose loss is not 0.
    """

    def conditions(h: Array, y: Array, scale: Array, lambda_f: Term, data_norm: Term) -> Stated:
        objective, weights = Supervised(instance.NETWORK, h, y), instance.start(scale)
        data, *layers = objective.network.outputs(weights, h)
        n_1, n_2, n_3 = (exact(layer.shape[1]) for layer in layers)
        quantities = instance.conditions(objective, list(scale), lambda_f, data_norm)
        first, second = quantities.margins(maximum, minimum)
        return {
            "Assumption 1": (n_1 >= len(h)) & (n_2 >= n_3),
            "Assumption 3": (named("first margin", first) >= 1)
            & (named("second margin", second) >= 1)
            & (named("lower bound on alpha0", quantities.alpha0) > 0),
            "lambda_f is a lower bound": named(
                "least pivot for the lower bound", instance.spare(layers[0], lambda_f)
            )
            > 0,
            "data_norm is an upper bound": named(
                "least pivot for the upper bound", instance.spare(data, data_norm, -1)
            )
            > 0,
        }

    def witness() -> dict[str, Any]:
        floats = instance.measured(scales)
        return {
            "h": instance.AMPLITUDES,
            "y": instance.LABELS,
            "scale": scales,
            "lambda_f": instance.bracket(floats.lambda_f)[0] + exact(optimism),
            "data_norm": instance.bracket(floats.data_norm)[1],
        }

    over = {"h": array((4, 2, 2), NON_NEGATIVE), "y": array((4, 2), UNIT)}
    bounds = dict.fromkeys(("lambda_f", "data_norm"), NON_NEGATIVE)
    larger = exists(
        over | {"scale": array(3, NON_NEGATIVE)} | bounds,
        conditions,
        witness=witness,
        scope=instance.SCOPE,
    )
    return coq_theorem(
        PROOFS / "Song/Claim3a/Proofs.v",
        "assumptions_satisfiable",
        cross_checks=larger,
        scope="K = N = 2, widths 4-2-2-2",
    )


@claim(
    title="at a practical width, a usual initialisation does not meet Assumption 3",
    source="Song, Assumption 3",
    reading="The paper calls its initialisation special, so this is a limit of Claim 3(a) and no "
    "error. We test that at most 5% of draws qualify, with 64 neurons in the first layer. That "
    "says nothing of far wider layers.",
)
def usual_initialisations_miss(*, run: Run) -> Stated:
    """At widths 4-64-8-2, LeCun's random weights on Rayleigh channels rarely meet Assumption 3."""
    draws = 2000 if run.full else 200

    def meets() -> Any:
        rng = np.random.default_rng(run.seed)
        for gains in rayleigh(2, 4 * draws, seed=rng).reshape(draws, 4, 2, 2):
            sigma = SmoothLeakyRelu()
            labels = solvers.exhaustive_on_off(gains).powers
            objective = Supervised(Network(sigma), np.sqrt(gains), labels)
            conditions = initial_conditions(objective, lecun([4, 64, 8, 2], rng), sigma.gamma)
            yield float(min(conditions.margins()) >= 1)

    return experiment(
        meets,
        samples=draws,
        mean_in=(None, 0.05),
        test="proportion",
        quantity="share of draws that meet Assumption 3",
        scope="K = 2, N = 4, widths 4-64-8-2",
    )


@claim(
    title="the paper's experiments lie outside its assumptions",
    source="Song, section V, against Assumptions 1 and 2",
    faults={"a leaky ReLU": {"sigma": lambda x: maximum(x, x / 2)}},
    reading="The paper does not say otherwise. It means that Claims 3 and 4 are no guarantee for "
    "the networks of Table I.",
)
def experiments_outside_assumptions(
    *, sigma: Callable[[Term], Term] = lambda x: maximum(x, 0)
) -> Stated:
    r"""ReLU rises more slowly than any $\gamma > 0$ on the negative axis, and each network of
    Table I has fewer neurons in its first layer than it has samples.
    """

    def flat(x: Term, y: Term, gamma: Term) -> Formula:
        return implies((x < y) & (gamma > 0), sigma(y) - sigma(x) < gamma * (y - x))

    parts = {
        "Assumption 2 fails": for_all({"x": (None, 0), "y": (None, 0), "gamma": UNIT}, flat),
        "Assumption 1 fails": all_of(
            exact(width) < samples for width, sizes in TABLE_I.items() for samples in sizes
        ),
    }
    return scoped(parts, "the networks of Table I")
