"""The sum rate and its gradient."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from powerproof.claims._ranges import NON_NEGATIVE, UNIT
from powerproof.claims._song.any_size import ANY_LINE, Links, any_problem
from powerproof.claims._song.exact import as_terms, equal, is_kkt, positive, rate
from powerproof.claims._song.faults import selfish_gradient, transposed
from powerproof.claims._song.samples import autograd
from powerproof.numerics import formulas, rates, strategies
from powerproof.numerics.formulas import Array
from powerproof.numerics.strategies import Problem
from powerproof.numerics.symbolic import power_control
from powerproof.proofs import PROOFS
from powerproof.verify import (
    Formula,
    Stated,
    Term,
    all_of,
    any_of,
    array,
    claim,
    close,
    coq_theorem,
    derivative,
    for_all,
    holds_on,
    implies,
    special_case,
    total,
)

IN_COQ = PROOFS / "Song/Rates/Proofs.v"


def as_printed(g: Array, p: Array, n: Array, w: Array, log1p: Callable[[Any], Any]) -> Any:
    """Formula (1), entry by entry."""
    users = range(len(g))
    return sum(
        w[k] * log1p(g[k, k] * p[k] / (sum(g[k, j] * p[j] for j in users if j != k) + n[k]))
        for k in users
    )


@claim(
    title="the rate in the code is formula (1)",
    source="Song, (1)",
    faults={
        "transposed gains in the formula": {"formula": transposed(rate)},
        "transposed gains on numbers": {"in_bits": transposed(rates.sum_rate)},
    },
    reading="The text calls $h_{kj}$ the channel from transmitter k to receiver j, but formula (1) "
    "uses it the other way round. We follow the formula.",
)
def model(
    *, formula: Callable[..., Any] = rate, in_bits: Callable[..., Any] = rates.sum_rate
) -> Stated:
    r"""$R = \sum_k w_k \log(1 + g_{kk} p_k / (\sum_{j \ne k} g_{kj} p_j + n_k))$, $g = |h|^2$."""

    def same(g: Array, p: Array, w: Array, n: Array) -> Formula:
        return implies(positive(n), formula(g, p, n, w) == Links(3, g, p, w, n).rate())

    def on_numbers(x: Problem) -> Any:
        """`sum_rate` is (1) in bits, summed entry by entry, to 12 digits."""
        bits = as_printed(x.gains, x.powers, x.noise, x.weights, math.log1p) / math.log(2)
        return close(in_bits(x.gains, x.powers, x.noise, x.weights), bits, tolerance=1e-12 * bits)

    return {
        "on symbols": special_case(for_all(any_problem(3, least_noise=1), same), "K = 3"),
        "on numbers": holds_on(strategies.problems(), on_numbers, scope="K up to 5"),
    }


@claim(
    title="the closed-form gradient is the derivative of the rate",
    source="Song, (1) and (26)",
    faults={
        "interference price dropped": {"closed_form": selfish_gradient},
        "transposed gains": {"closed_form": transposed(formulas.rate_gradient)},
    },
)
def gradient(*, closed_form: Callable[..., Array] = formulas.rate_gradient) -> Stated:
    r"""With signal $S_k$ and interference plus noise $I_k$,
    $\partial R/\partial p_j = w_j g_{jj}/(S_j + I_j) - \sum_{k \ne j} w_k g_{kj} S_k/(I_k (S_k + I_k))$.
    """  # noqa: E501

    def by_the_engine(g: Array, p: Array, w: Array, n: Array) -> Formula:
        slopes = [derivative(rate(g, p, n, w), power) for power in p]
        written_out = [Links(2, g, p, w, n).slope(k) for k in range(2)]
        return implies(
            positive(n), equal(closed_form(g, p, n, w), slopes) & equal(written_out, slopes)
        )

    def by_sympy(g: Array, p: Array, w: Array, n: Array) -> Formula:
        x = power_control(len(p), noise=None, weights=None)
        bindings = (x.gains, g), (x.powers, p), (x.noise, n), (x.weights, w)
        slopes = as_terms([x.rate.diff(power) for power in x.powers], *bindings)
        return implies(positive(n), equal(closed_form(g, p, n, w), slopes))

    def along_a_line(K: Term, g: Array, p: Array, w: Array, n: Array, d: Array, t: Term) -> Any:
        moved = Links(K, g, p + t * d, w, n)
        return derivative(moved.rate(), t) == total(lambda k: moved.slope(k) * d[k], K)

    checks = {
        "along any line": for_all(ANY_LINE, along_a_line, scope="any K"),
        "two users": for_all(any_problem(2), by_the_engine, scope="K = 2"),
        "three users, differentiated by sympy": for_all(
            any_problem(3, least_noise=1), by_sympy, scope="K = 3"
        ),
    }
    return coq_theorem(IN_COQ, "gradient", cross_checks=checks, scope="any K")


@claim(
    title="the numerical gradient agrees with autograd",
    source="Song, (1) and (26)",
    depends_on=[gradient],
    faults={
        "nats for bits": {"in_bits": formulas.rate_gradient},
        "transposed gains": {"in_bits": transposed(rates.rate_gradient)},
    },
)
def gradient_on_numbers(*, in_bits: Callable[..., Any] = rates.rate_gradient) -> Stated:
    """On random channels of every kind, `rate_gradient` is torch's derivative of formula (1)."""

    def agrees(x: Problem) -> Any:
        """`rate_gradient` agrees with autograd on (1), to 10 digits of each entry's terms."""
        import torch

        g, n, w = map(torch.tensor, (x.gains, x.noise, x.weights))
        (nats,) = autograd(lambda p: as_printed(g, p[0], n, w, torch.log1p), [x.powers])
        # Each entry is a difference, so rounding is relative to the terms and not to the result.
        size = np.abs(nats) + selfish_gradient(x.gains, x.powers, x.noise, x.weights) + 1e-300
        found = in_bits(x.gains, x.powers, x.noise, x.weights) * math.log(2)
        return close(found / size, nats / size, tolerance=1e-10)

    return holds_on(strategies.problems(), agrees, examples=60, scope="K up to 5")


@claim(
    title="scaling all powers up raises the rate",
    source="A fact about Song's (1)",
    depends_on=[gradient],
    faults={"no noise": {"noise_counts": 0}},
)
def scaling_up_helps(*, noise_counts: int = 1) -> Stated:
    r"""If noises, direct gains and weights are positive and $p \ne 0$, then $R(ap) > R(p)$ for
    every $a > 1$, and $\sum_k p_k \partial R/\partial p_k > 0$. So each KKT point has a user at
    full power.
    """

    def share(signal: Any, interference: Any, noise: Any) -> Any:
        return noise_counts * noise * signal / (interference * (interference + signal))

    def summed(g: Array, p: Array, w: Array, n: Array) -> Formula:
        terms = w * share(*formulas.signal_and_interference(g, p, n), n)
        return implies(positive(n), p @ formulas.rate_gradient(g, p, n, w) == terms.sum())

    def full_power(g: Array, p: Array) -> Formula:
        return implies(all_of([positive(g.diagonal()), is_kkt(g, p)]), any_of(x >= 1 for x in p))

    def rises(K: Term, g: Array, p: Array, w: Array, n: Array, a: Term) -> Formula:
        counts = ((n > 0) & (w > 0) & (g.diagonal() > 0)).all() & (p.sum() > 0) & (a > 1)
        return implies(counts, Links(K, g, a * p, w, n).rate() > Links(K, g, p, w, n).rate())

    checks = {
        "the rate rises": for_all(any_problem() | {"a": (1, None)}, rises, scope="any K"),
        "the slope": for_all(any_problem(3, least_noise=1), summed, scope="K = 3"),
    }
    two_users = for_all(
        {"g": array((2, 2), NON_NEGATIVE), "p": array(2, UNIT)}, full_power, scope="K = 2"
    )
    return {
        "scaling": coq_theorem(IN_COQ, "scaling_up_helps", cross_checks=checks, scope="any K"),
        "KKT points": coq_theorem(
            IN_COQ, "some_user_at_full_power", cross_checks=two_users, scope="any K"
        ),
    }
