"""One way to read the files, and what the usual solvers make of it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtr

from powerproof.numerics import solvers
from powerproof.numerics.audit import defaults
from powerproof.numerics.audit.baselines import BASELINE_TITLES, local_search, simple_rules
from powerproof.numerics.audit.problems import (
    STATIONARY,
    Mask,
    Problem,
    Scored,
    best_of,
    divide,
    fractions,
    rescaled,
    residuals,
)
from powerproof.numerics.audit.yardsticks import search
from powerproof.numerics.instances import Floats
from powerproof.numerics.solvers.normalised import LARGEST

LEVEL = 1e-3
"""Of each significance test."""

SAME_POWER = 0.02
"""Of a solver's largest power in the sample, both as shares of their limits."""

SAME_MERIT = 2e-3

STOPS = np.unique(np.geomspace(1, 1000, 61).round().astype(int))
"""Research code stops WMMSE by many rules, so we keep its powers after each of these steps."""

FADING_BINS = 50
FEWEST_FADING_SAMPLES = 100
FEWEST_FADING_VALUES = 25_000
"""With fewer, Rician gains of a factor near 5.5 pass for Rayleigh amplitudes."""


@dataclass(frozen=True)
class Suspicion:
    kind: str
    warning: str


class Reading:
    def __init__(self, problem: Problem, gains: Floats) -> None:
        # A wrong reading may be far past what the solvers accept.
        with np.errstate(divide="ignore", over="ignore"):
            loudest = LARGEST / 2 * problem.noise / problem.p_max.max()
            loudest *= min(problem.objective.snr_gap, 1)
        self.problem = replace(problem, gains=np.minimum(gains, loudest[..., None], order="C"))

    @cached_property
    def best(self) -> Scored:
        """The optimum if the problem is convex, and otherwise the best of some quick methods."""
        problem = self.problem
        if problem.is_convex:
            return problem.scored(search(problem, defaults.TOL).powers)
        found = [] if problem.suits_wmmse else [local_search(problem)]
        if not problem.is_about_fairness:
            usual = self._sum_rate_methods["WMMSE"][-1], *self._sum_rate_methods["greedy on/off"]
            found += [problem.scored(problem.mended(powers)) for powers in usual]
        return best_of(found)

    @cached_property
    def _sum_rate_methods(self) -> dict[str, list[Floats]]:
        given = rescaled(self.problem)
        path: list[Floats] = []
        for steps in np.diff(STOPS, prepend=0):
            reached = solvers.wmmse(*given, start=path[-1] if path else None, max_iter=int(steps))
            path.append(reached.powers)
            if reached.converged.all():
                break
        return {
            "WMMSE": path,
            "FPLinQ": [solvers.fplinq(*given).powers],
            "greedy on/off": [solvers.greedy(*given).powers],
            "the strongest link": [solvers.strongest_link(*given).powers],
        }

    @cached_property
    def _known_powers(self) -> dict[str, list[tuple[Floats, Floats]]]:
        """By method: each of its outputs, and how far from that powers still count as the same."""
        problem = self.problem
        # Rules that invert the channel turn into each other when the gains are squared.
        rules = {n: p for n, p in simple_rules(problem).items() if not n.endswith("inversion")}
        methods = {BASELINE_TITLES[name].lower(): [powers] for name, powers in rules.items()}
        if not problem.is_about_fairness:
            methods = self._sum_rate_methods | methods | {"the best baseline": [self.best.powers]}

        def with_allowance(powers: Floats) -> tuple[Floats, Floats]:
            peaks = fractions(problem, powers).max(-1, keepdims=True)
            return powers, SAME_POWER * peaks * problem.p_max

        return {
            name: [with_allowance(problem.mended(powers)) for powers in outputs]
            for name, outputs in methods.items()
        }

    def reproduced(self, powers: Floats) -> tuple[str, Mask]:
        """The method that returns these powers most often, and where it does."""
        matches = {
            name: np.any([(abs(its - powers) <= allowed).all(-1) for its, allowed in outputs], 0)
            for name, outputs in self._known_powers.items()
        }
        return max(matches.items(), key=lambda match: np.count_nonzero(match[1]))

    def solved(self, powers: Floats) -> Mask:
        """Where they are stationary or, for want of that test, as good as the best known."""
        if self.problem.suits_wmmse:
            return residuals(self.problem, powers) <= STATIONARY
        return self.problem.scored(powers).merit > (1 - SAME_MERIT) * self.best.merit

    def regret(self, powers: Floats) -> Floats:
        return self.best.merit - self.problem.scored(powers).merit

    def is_symmetric(self, level: float) -> bool:
        """Whether no link, and no user's links together, is usually stronger than its reverse."""
        gains = self.problem.gains
        stronger = np.sign(gains - gains.swapaxes(1, 2))
        signs = np.hstack([stronger.reshape(len(gains), -1), stronger.sum(-1)])
        scores = divide(abs(signs.sum(0)), np.sqrt((signs**2).sum(0)))
        return bool(ndtr(-scores.max()) * len(scores) > level)

    def is_rayleigh(self, level: float) -> bool:
        """Whether each link's gain passes Pearson's test for an exponential law of any mean."""
        gains = self.problem.gains
        if len(gains) < FEWEST_FADING_SAMPLES or gains.size < FEWEST_FADING_VALUES:
            return False
        # An exponential draw's share of the sum of n is Beta(1, n - 1), so these are uniform.
        tails = (1 - divide(gains, gains.sum(0))) ** (len(gains) - 1)
        counts, _ = np.histogram(tails, FADING_BINS, (0, 1))
        return bool(chdtrc(FADING_BINS - 1, FADING_BINS * counts.var() / counts.mean()) > level)
