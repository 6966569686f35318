"""Signs that the powers were chosen for another objective, or under an undeclared constraint.

An objective that needs no setting is solved, and the powers are scored on it. A setting that we
cannot guess shows as a quantity that is the same on most channels: the sum of the powers, the least
rate, the highest SINR, or the circuit power for which the powers would be the most efficient.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from powerproof.numerics import formulas
from powerproof.numerics.audit.checks.readings import LEVEL, Reading, Suspicion
from powerproof.numerics.audit.phrases import percent
from powerproof.numerics.audit.problems import NEAR_BEST, arguments, divide
from powerproof.numerics.instances import Floats
from powerproof.numerics.objectives import Name
from powerproof.numerics.rates import rate_gradient
from powerproof.numerics.statistics import mean_is_positive

WITHOUT_SETTINGS: tuple[Name, ...] = ("max-min", "proportional-fair", "sum-rate")

MOST_LOSS = 0.15
EXACT = 1e-3
"""The shares of the best merit that a rough and an exact solution may lose."""

CLOSER = 3
"""They must also lose this many times less than its rivals do, and than on the declared one."""

FEWEST_PINNED = 10
PINNED_SHARE = 0.5
SAME_LEVEL = 5e-3
SAME_CIRCUIT_POWER = 0.05


class OtherProblems:
    def __init__(self, declared: Reading) -> None:
        self.declared = declared

    def suspect(self, powers: Floats) -> Suspicion | None:
        problem, best = self.declared.problem, self.declared.best.merit.sum()
        loss = float(divide(best - problem.merit(powers).sum(), best))
        if loss <= NEAR_BEST or problem.objective.on_off or _is_two_level(powers):
            return None
        return self._solve_another(powers, loss) or next(self._undeclared_settings(powers), None)

    @cached_property
    def _others(self) -> dict[Name, Reading]:
        problem = self.declared.problem
        bare = replace(
            problem.objective, name="sum-rate", min_rate=None, circuit_power=None, inefficiency=1
        )
        return {
            name: Reading(replace(problem, objective=replace(bare, name=name)), problem.gains)
            for name in WITHOUT_SETTINGS
            if name != problem.objective.name
        }

    def _solve_another(self, powers: Floats, declared_loss: float) -> Suspicion | None:
        losses = {name: self._loss_if_solved(each, powers) for name, each in self._others.items()}
        name = min(losses, key=losses.__getitem__)
        if losses[name] > min(MOST_LOSS, declared_loss / CLOSER):
            return None
        return Suspicion(
            name.replace("-", "_"),
            f"The powers look like a solution of another objective: they reach about "
            f"{100 * min(1 - losses[name], 1):.0f}% of the best under {name}. If that is their "
            f"aim, audit them with --objective {name}.",
        )

    def _loss_if_solved(self, other: Reading, powers: Floats) -> float:
        """The share of the best merit that they lose, or inf if powers made for less do as well."""
        problem = other.problem
        merit = problem.merit(powers)
        rivals = [
            problem.merit(problem.mended(p)) for p in (problem.p_max, self.declared.best.powers)
        ]
        # This spares most audits the other objective's solver.
        if any(merit.sum() <= rival.sum() * (1 + EXACT) for rival in rivals):
            return np.inf
        best = other.best.merit
        loss = divide(best - merit, best)
        leads = [divide(best - rival, best) / CLOSER - loss for rival in rivals]
        exact = problem.is_convex and loss.max() <= EXACT and min(map(np.mean, leads)) > EXACT
        if exact or all(mean_is_positive(lead, LEVEL) for lead in leads):
            return float(loss.mean())
        return np.inf

    def _undeclared_settings(self, powers: Floats) -> Iterator[Suspicion]:
        problem, goal = self.declared.problem, self.declared.problem.objective
        if powers.std(0).max() <= 0.1 * powers.max(-1).mean():
            return
        signal, heard = formulas.signal_and_interference(problem.gains, powers, problem.noise)
        least_rates = goal.rates(problem.gains, powers, problem.noise).min(-1)
        totals = powers.sum(-1)

        pinned = _pinned(totals, SAME_LEVEL)
        if goal.total_power is None and pinned and totals.max() <= (1 + SAME_LEVEL) * pinned[0]:
            option = f"--total-power {pinned[0]:.4g}"
            yield _setting("total_power", "They add up to the same total", pinned[1], option)
        if goal.min_rate is None and (pinned := _pinned(least_rates, SAME_LEVEL)):
            option = f"--min-rate {pinned[0]:.3g}{'bit/s/Hz' * bool(goal.bandwidth)}"
            yield _setting("min_rate", "The least rate is the same", pinned[1], option)
        if goal.sinr_cap is None and (pinned := _pinned((signal / heard).max(-1), SAME_LEVEL)):
            option = f"--sinr-cap {10 * np.log10(pinned[0]):.3g}dB"
            yield _setting("sinr_cap", "The highest SINR is the same", pinned[1], option)
        if goal.circuit_power is None and (
            pinned := _pinned(self._implied_circuit_powers(powers), SAME_CIRCUIT_POWER)
        ):
            option = f"--objective energy-efficiency --circuit-power {pinned[0]:.2g}"
            sign = (
                "They are the most efficient for the same circuit power, at an inefficiency of 1,"
            )
            yield _setting("energy_efficiency", sign, pinned[1], option)

    def _implied_circuit_powers(self, powers: Floats) -> Floats:
        """At the best R / (c + sum p), dR/dp equals that ratio for each user inside its range."""
        problem = self.declared.problem
        gains, noise, p_max, weights = arguments(problem)
        inside = np.where(powers < p_max * (1 - SAME_LEVEL), powers, 0)
        slopes = rate_gradient(gains, powers, noise, weights) * (inside > 0)
        slope = np.take_along_axis(slopes, inside.argmax(-1)[:, None], -1)[:, 0]
        return np.asarray(divide(problem.sum_rate(powers) / problem.hertz, slope) - powers.sum(-1))


def _is_two_level(powers: Floats) -> bool:
    """Whether each user is always at one of two levels, which says little of what it is for."""
    low, high = powers.min(0), powers.max(0)
    at_level = np.minimum(powers - low, high - powers) <= SAME_LEVEL * high
    # With two samples, any powers are.
    return len(powers) >= FEWEST_PINNED and bool(at_level.all())


def _pinned(values: Floats, closeness: float) -> tuple[float, float] | None:
    """The positive level at which most of the values lie, and the share that do."""
    if np.count_nonzero(values > 0) < FEWEST_PINNED:
        return None
    level = float(np.median(values[values > 0]))
    there = abs(values - level) <= closeness * level
    enough = there.sum() >= max(FEWEST_PINNED, PINNED_SHARE * len(values))
    return (level, float(there.mean())) if enough else None


def _setting(kind: str, sign: str, share: float, option: str) -> Suspicion:
    return Suspicion(
        kind,
        f"The powers look like a solution of another problem. {sign} on {percent(share)} of "
        f"channels. If that is their aim, audit them with {option}.",
    )
