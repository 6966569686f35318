"""Signs that the powers were made for another reading of the files than the declared one.

The mean rate says little, since another reading is another problem with other rates. We look for
a fit that chance does not give: the powers are what a known solver returns under that reading, or
they are stationary there. The transpose alone keeps the problem's scale, so there rates count too.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from powerproof.numerics import solvers
from powerproof.numerics.audit.phrases import bits, percent
from powerproof.numerics.audit.problems import (
    STATIONARY,
    arguments,
    fractions,
    rate_of,
    rescaled,
    residuals,
    subset,
)
from powerproof.numerics.audit.statistics import holds_more_often, mean_is_positive
from powerproof.numerics.audit.yardsticks import BASELINE_TITLES, best_of
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.solvers import Allocation

LEVEL = 1e-3
"""Of each significance test."""

MOST_SAMPLES_CHECKED = 2000
MOST_GAINS_CHECKED = 500_000
SAME_POWER = 0.02
"""Of the limit."""

GOOD_FIT = 0.75
"""The share of samples that another reading must fit."""

MISFITS_LEFT = 1 / 3
"""Another reading must also cut the samples that do not fit to this share of what they were."""

STEPS = 100
"""Of WMMSE, as most research code runs it."""

MENDS = {
    "transposed": (
        "the transposed channels",
        "Check --layout, and the index order in the code that chose the powers.",
    ),
    "squared_gains": (
        "the squares of the gains",
        "The values may be amplitudes (--as amplitude), or that code squared gains again.",
    ),
    "root_gains": (
        "the square roots of the gains",
        "The values may be gains already (--as gain), or that code took amplitudes for gains.",
    ),
    "squared_powers": (
        "when squared",
        "The file may hold sqrt(p) (--powers-as amplitude).",
    ),
    "root_powers": (
        "as their square roots",
        "The file may hold p and not sqrt(p) (--powers-as power).",
    ),
}

Fits: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Suspicion:
    kind: str
    warning: str


class Reading:
    """Channels under one convention, and what the usual solvers make of them."""

    def __init__(self, batch: Instances) -> None:
        self.batch = batch

    @cached_property
    def solutions(self) -> dict[str, Allocation]:
        problem = arguments(rescaled(self.batch))
        stopped = solvers.wmmse(*problem, tol=0, max_iter=STEPS)
        converged = solvers.wmmse(*problem, start=stopped.powers, tol=1e-4, max_iter=5 * STEPS)
        greedy = solvers.greedy(*problem)
        found = {
            "WMMSE": converged,
            f"{STEPS} steps of WMMSE": stopped,
            BASELINE_TITLES["fplinq"]: solvers.fplinq(*problem),
            "greedy on/off": greedy,
            "the strongest link": solvers.strongest_link(*problem),
        }
        return found | {"the best baseline": best_of(found.values())}

    def reproduced(self, powers: Floats) -> tuple[str, Fits]:
        """The solver that returns these powers most often, and where it does."""
        matches = {
            name: (np.abs(solution.powers - powers) <= SAME_POWER * self.batch.p_max).all(-1)
            for name, solution in self.solutions.items()
        }
        return max(matches.items(), key=lambda match: np.count_nonzero(match[1]))

    def stationary(self, powers: Floats) -> Fits:
        return residuals(self.batch, powers) <= STATIONARY

    def regret(self, powers: Floats) -> Floats:
        best = self.solutions["the best baseline"].powers
        return rate_of(self.batch, best) - rate_of(self.batch, powers)


class ConventionCheck:
    """Built once for the channels, and then asked about each policy."""

    def __init__(self, batch: Instances, seed: int) -> None:
        count = min(batch.samples, MOST_SAMPLES_CHECKED, MOST_GAINS_CHECKED // batch.users**2 + 1)
        self.samples = np.random.default_rng(seed).permutation(batch.samples)[:count]
        checked = subset(batch, self.samples)
        self.declared = Reading(checked)
        self.others = {
            kind: Reading(replace(checked, gains=np.ascontiguousarray(gains)))
            for kind, gains in (
                ("transposed", checked.gains.swapaxes(1, 2)),
                ("squared_gains", checked.gains.clip(max=1e50) ** 2),
                ("root_gains", np.sqrt(checked.gains)),
            )
        }

    def suspect(self, all_powers: Floats) -> Suspicion | None:
        """The reading that fits feasible powers best, if that is not the declared one."""
        powers = all_powers[self.samples]
        evidence = list(self._exact_fits(powers))
        if evidence:
            _, kind, reason = max(evidence, key=lambda each: each[0])
        elif reason := self._earns_more_transposed(powers):
            kind = "transposed"
        else:
            return self._unrelated(powers)
        reading, mend = MENDS[kind]
        fit = f"better {reading}" if kind.endswith("powers") else f"{reading} better"
        return Suspicion(kind, f"The powers fit {fit} than as declared: {reason}. {mend}")

    def _alternatives(self, powers: Floats) -> Iterator[tuple[str, Reading, Floats]]:
        for kind, reading in self.others.items():
            yield kind, reading, powers
        p_max = self.declared.batch.p_max
        # The roots may have been taken of p / p_max, which keeps the powers inside the limits.
        shares = fractions(self.declared.batch, powers)
        yield "squared_powers", self.declared, shares**2 * p_max
        yield "root_powers", self.declared, np.sqrt(shares) * p_max

    def _exact_fits(self, powers: Floats) -> Iterator[tuple[float, str, str]]:
        """The share of samples fitted, the reading, and the evidence in words."""
        _, reproduced = self.declared.reproduced(powers)
        stationary = self.declared.stationary(powers)
        # A heuristic's powers are explained already, however far they are from stationary.
        explained = reproduced.mean() >= 0.99
        for kind, reading, read in self._alternatives(powers):
            solver, fits = reading.reproduced(read)
            if _fits_better(fits, reproduced):
                yield fits.mean(), kind, _shares(f"they match {solver}", fits, reproduced)
            fits = reading.stationary(read)
            # Under strong interference any lone link is stationary, whatever the channel.
            by_chance = reading.stationary(_mismatched(reading.batch, read)).mean()
            if _fits_better(fits, stationary) and by_chance < 0.5 and not explained:
                yield fits.mean(), kind, _shares("they are stationary", fits, stationary)

    def _earns_more_transposed(self, powers: Floats) -> str:
        declared, transposed = self.declared, self.others["transposed"]

        def gain(powers: Floats) -> Floats:
            return rate_of(transposed.batch, powers) - rate_of(declared.batch, powers)

        earned = gain(powers)
        # The transposed problem may simply be easier: for any powers, or for good ones.
        controls = (
            earned,
            earned - gain(_mismatched(declared.batch, powers)),
            declared.regret(powers) - transposed.regret(powers),
        )
        rounding = 1e-9 * rate_of(declared.batch, powers)
        if all(mean_is_positive(each - rounding, LEVEL) for each in controls):
            return f"their mean rate is significantly higher there, by {bits(earned.mean())}"
        return ""

    def _unrelated(self, powers: Floats) -> Suspicion | None:
        """Decided powers that suit other samples' channels as well as their own."""
        batch = self.declared.batch
        if batch.samples < 100 or fractions(batch, powers).std(0).max() < 0.2:
            return None
        own = rate_of(batch, powers)
        benefit = own - rate_of(batch, _mismatched(batch, powers))
        possible = benefit + self.declared.regret(powers)
        if mean_is_positive(benefit, LEVEL) or not mean_is_positive(possible / 4 - benefit, LEVEL):
            return None
        return Suspicion(
            "unrelated",
            "The powers do no better on their own channels than on other samples'. Check that "
            "both files hold the same samples, in the same order.",
        )


def _mismatched(batch: Instances, powers: Floats) -> Floats:
    """Each sample gets another's powers: the samples are in random order."""
    return np.roll(fractions(batch, powers), 1, axis=0) * batch.p_max


def _fits_better(fits: Fits, declared: Fits) -> bool:
    return bool(
        fits.mean() >= GOOD_FIT
        and (~fits).sum() <= MISFITS_LEFT * (~declared).sum()
        and holds_more_often(fits, declared, LEVEL)
    )


def _shares(what: str, fits: Fits, declared: Fits) -> str:
    return (
        f"{what} on {percent(fits.mean())} of channels that way, against {percent(declared.mean())}"
    )
