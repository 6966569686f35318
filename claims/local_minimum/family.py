"""The proof of Claim 1, for all the channels that it constructs.

One sample has amplitudes h11 and h22 on its direct links and h12 = h21 across. Where only their
squares matter, these are the gains a, d and c.
"""

from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, UNIT
from powerproof.claims._song.exact import LINEAR, equal, positive, rate, scoped
from powerproof.claims._song.faults import AmplitudesAsGains
from powerproof.claims.local_minimum.instance import IN_COQ, TRAPPED
from powerproof.numerics import formulas, kkt_residual, strategies, sum_rate
from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import Network, Unsupervised, features
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    array,
    at_most,
    claim,
    close,
    coq_theorem,
    det,
    for_all,
    holds_on,
    implies,
    log1p,
)

AMPLITUDES = dict.fromkeys(("h11", "h22", "h12"), NON_NEGATIVE)
GAINS = dict.fromkeys(("a", "d", "c"), NON_NEGATIVE)
POWERS = {"p1": UNIT, "p2": UNIT}
FAMILY = "every channel that meets (22) and (23)"


def matrix(first: Any, second: Any, cross: Any) -> Array:
    return np.array([[first, cross], [cross, second]])


def dominant(first: Term, second: Term, cross: Term) -> Any:
    """(22), with "much greater" read as merely greater. It reads the same for gains."""
    return positive(first, second) & (cross > first) & (cross > second)


def constructed(h11: Term, h22: Term, h12: Term) -> Any:
    """(22) and (23)."""
    return dominant(h11, h22, h12) & (2 * (2 + h11) * h22**2 < h11**2 * h12**2)


def far_stronger(h11: Term, h22: Term, h12: Term) -> Any:
    """A refutation should not lean on a weak reading of "much greater", so it asks for 10 times."""
    return (h12 >= 10 * h11) & (h12 >= 10 * h22)


def small_p2(a: Term, d: Term, c: Term, p2: Term) -> Any:
    """The second half of (27), with its denominators cleared."""
    return (p2 > 0) & (p2 * (a + c + 1) * c * d < a) & (p2 * c < 1)


@claim(
    over={"h": array((2, 2), NON_NEGATIVE), "p1": UNIT, "p2": UNIT},
    title="the two-user loss and its gradient match our reading of (25) and (26)",
    source="Song, (25) and (26)",
    faults={"amplitudes not squared": {"objective": AmplitudesAsGains}},
    reading="Both equations are garbled in our copy of the paper, so we rederived them from (1). "
    "This checks the formulas that the later claims use, and not what the authors printed.",
)
def partial_derivatives(
    h: Array, p1: Term, p2: Term, *, objective: type[Unsupervised] = Unsupervised
) -> Stated:
    """For each sample, the code's UL loss and its gradient in the powers equal the two-user
    formulas, written out term by term.
    """
    (g11, g12), (g21, g22) = h**2
    heard_1, heard_2 = g11 * p1 + g12 * p2 + 1, g21 * p1 + g22 * p2 + 1
    loss = -log1p(g11 * p1 / (g12 * p2 + 1)) - log1p(g22 * p2 / (g21 * p1 + 1))
    slopes = [
        -g11 / heard_1 + g21 * g22 * p2 / (heard_2 * (g21 * p1 + 1)),
        -g22 / heard_2 + g11 * g12 * p1 / (heard_1 * (g12 * p2 + 1)),
    ]
    sample, powers = objective(LINEAR, h[None]), np.array([[p1, p2]])
    return scoped(
        (sample.of_powers(powers) == loss) & equal(sample.power_gradient(powers), slopes),
        "K = 2, all channels and feasible powers",
    )


@claim(
    title="Claim 1 holds for the whole family of channels",
    source="Song, proof of Claim 1, (20)-(23) and (28)",
    origin="paper",
    depends_on=[partial_derivatives],
    faults={"(23) dropped": {"margin": 0}},
    reading='We read "much greater" in (22) as merely greater, which gives the wider family.',
)
def whole_family(*, margin: int = 4) -> Stated:
    """On any two channels that meet (22) and (23), the only optimal powers are (0, 1) and (1, 0).
    Some weights predict (5), and all such weights are a stationary global minimum of (4). Some
    weights predict (6), and all such weights are a stationary local minimum with a higher loss.
    """

    def family(a: Term, d: Term, c: Term) -> Any:
        return dominant(a, d, c) & (margin * d < a * c)

    def in_gains(h11: Term, h22: Term, h12: Term) -> Formula:
        return implies(constructed(h11, h22, h12), family(h11**2, h22**2, h12**2))

    def beats(a: Term, d: Term, c: Term, p1: Term, p2: Term) -> dict[str, Formula]:
        def wins(x: int, y: int, where: Formula) -> Formula:
            g, elsewhere = matrix(a, d, c), (p1 != x) | (p2 != y)
            return implies(family(a, d, c) & where & elsewhere, rate(g, (p1, p2)) < rate(g, (x, y)))

        return {
            "strict local minimum": wins(1, 0, (2 * p1 >= 1) & (p2 * c <= 1)),
            "true label of sample 1": wins(0, 1, d > a),
            "true label of sample 2": wins(1, 0, a > d),
        }

    def independent(h: Array) -> Formula:
        direct = features(h)[:, [0, 3]]
        ordered = (direct[0, 1] > direct[0, 0]) & (direct[1, 0] > direct[1, 1])
        return implies(ordered, det(direct) != 0)

    checks = {
        "each sample": for_all(GAINS | POWERS, beats, scope=FAMILY),
        "(22) and (23) in terms of gains": for_all(AMPLITUDES, in_gains, scope=FAMILY),
        "the samples are independent": for_all(
            {"h": array((2, 2, 2), NON_NEGATIVE)}, independent, scope=FAMILY
        ),
    }
    return coq_theorem(IN_COQ, "whole_family", cross_checks=checks, scope=FAMILY)


@claim(
    title="the trap appears on random channels of the family",
    source="Song, Claim 1",
    depends_on=[whole_family],
    faults={"weak interference": {"cross": 1e-4}},
)
def family_on_numbers(*, cross: float = 1) -> Stated:
    """On random strong channels that meet (22) and (23), the weights that give (6) are stationary,
    no random feasible move nearby lowers the numerical loss, and the true labels do better.
    """

    def trapped(gains: Floats) -> Any:
        """Once the gains are raised to meet (22) and (23), (6) is a worse local minimum."""
        low, high = np.sort(gains.diagonal()) + np.array([0, 0.01])
        across = max(gains[0, 1], 1.01 * high * max(1, 2 * (2 + np.sqrt(low)) / low))
        pair = np.array([matrix(low, high, across), matrix(high, low, across)])
        pair *= matrix(1, 1, cross)
        objective = Unsupervised(Network(), np.sqrt(pair))
        to_weights = np.linalg.pinv(features(objective.amplitudes))
        moves = np.random.default_rng(0).random((50, 2, 2)) * [-0.5, min(1, 1 / across)]
        local = objective.loss([to_weights @ TRAPPED])
        return [
            close(kkt_residual(pair, TRAPPED), 0, tolerance=0),
            at_most(local, objective.loss([to_weights @ (TRAPPED + moves)]), tolerance=1e-6),
            bool(sum_rate(pair[0], [0, 1]) > sum_rate(pair[0], [1, 0])),
        ]

    return holds_on(strategies.strong_channels(2), trapped, scope="K = 2, N = 2")


@claim(
    title="Step 1 holds with the missing square",
    source="Song, proof of Claim 1, (27)",
    depends_on=[partial_derivatives],
    faults={"factor 2 dropped": {"factor": 1}},
)
def region_repaired(*, factor: int = 2) -> Stated:
    r"""With $2 + |h_{11}|^2$ in (27), each inequality of Step 1 holds on that region, so the loss
    falls in $p_1$ and rises in $p_2$ there.
    """

    def chain(a: Term, d: Term, c: Term, p1: Term, p2: Term) -> dict[str, Formula]:
        region = positive(a, d, c) & (factor * (2 + a) * d < p1 * a * c) & small_p2(a, d, c, p2)
        slope_1, slope_2 = -formulas.rate_gradient(matrix(a, d, c), np.array([p1, p2]))
        above = -a / (a + c + 1) + c * d * p2
        below = -d / (c * p1 + 1) + a * c * p1 / ((c * p2 + a + 1) * (c * p2 + 1))
        last = -d + a * c * p1 / (2 * (a + 2))
        return {
            "the last inequality": implies(region, last > 0),
            "the slope in $p_2$, second bound": implies(region, below > last),
            "the slope in $p_2$, first bound": slope_2 >= below,
            "the slope in $p_1$": implies(region, (slope_1 <= above) & (above < 0)),
        }

    return for_all(GAINS | POWERS, chain, scope="all positive gains, with equal cross gains")


@claim(
    title="Step 1's conclusion holds on the region as printed",
    source="Song, proof of Claim 1, (27)",
    origin="paper",
    depends_on=[partial_derivatives],
    faults={"no lower bound on p1": {"margin": 0}},
)
def slopes_on_printed_region(*, margin: int = 4) -> Stated:
    r"""On (27) as printed, and under (22), the loss still falls in $p_1$ and rises in $p_2$. The
    missing square breaks one line of the proof and not its conclusion.
    """

    def wider(h11: Term, h22: Term, h12: Term, p1: Term) -> Formula:
        signal = p1 * h11**2 * h12**2
        return implies(2 * (2 + h11) * h22**2 < signal, margin * h22**2 < signal)

    def signs(a: Term, d: Term, c: Term, p1: Term, p2: Term) -> Formula:
        region = dominant(a, d, c) & (margin * d < p1 * a * c) & small_p2(a, d, c, p2)
        slope_1, slope_2 = -formulas.rate_gradient(matrix(a, d, c), np.array([p1, p2]))
        return implies(region, (slope_1 < 0) & (slope_2 > 0))

    return {
        "the signs on a wider region": for_all(GAINS | POWERS, signs, scope=FAMILY),
        "it contains (27)": for_all(AMPLITUDES | {"p1": UNIT}, wider, scope=FAMILY),
    }


@claim(
    over=AMPLITUDES | {"p1": UNIT},
    title="the last inequality of Step 1 holds on the region as printed",
    source="Song, proof of Claim 1, (27)",
    origin="paper",
    expect="refuted",
    repaired_by=region_repaired,
    reading="(23) and (27) both have $2 + h_{11}$, without a square. The inequality does not "
    "involve $p_2$. Claim 1 itself stands: see `whole_family` and `slopes_on_printed_region`.",
    erratum="In (23) and (27), write $2 + |h_{11}|^2$ for $2 + h_{11}$.",
    grade="misprint",
    by_hand=r"Take $|h_{11}| = 2$, $|h_{22}| = 3$, $|h_{12}| = |h_{21}| = 30$ and $p_1 = 1/40$. "
    r"Then (27) holds, as $1/50 < p_1 < 1$, but the last bound is $-9 + 90/12 < 0$.",
)
def region_as_printed(h11: Term, h22: Term, h12: Term, p1: Term) -> Stated:
    r"""On (27), $-|h_{22}|^2 + |h_{11}|^2 |h_{12}|^2 p_1 / (2 (|h_{11}|^2 + 2)) > 0$."""
    signal = h11**2 * h12**2 * p1
    region = (
        (2 * (2 + h11) * h22**2 < signal) & (p1 < 1) & (h11 < h22) & far_stronger(h11, h22, h12)
    )
    return scoped(
        implies(constructed(h11, h22, h12) & region, -(h22**2) + signal / (2 * (h11**2 + 2)) > 0),
        "channels that meet (22) and (23)",
    )
