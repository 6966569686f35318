"""Signs that the powers were made for another reading of the files than the declared one.

The mean merit says little, since another reading is another problem with other rates. We look for
a fit that chance does not give: the powers are what a known solver returns under that reading, or
they solve it. The transpose alone keeps the problem's scale, so there the merit counts too.
Failing those, the law of the channels themselves may show whether they are amplitudes or gains.
"""

from collections.abc import Iterator

import numpy as np

from powerproof.numerics.audit.checks.other_problems import OtherProblems
from powerproof.numerics.audit.checks.readings import LEVEL, Reading, Suspicion
from powerproof.numerics.audit.phrases import percent
from powerproof.numerics.audit.problems import Mask, Problem, direct_snr, fractions, residuals
from powerproof.numerics.instances import Floats
from powerproof.numerics.statistics import holds_more_often, mean_is_positive

MOST_SAMPLES_CHECKED = 2000
MOST_GAINS_CHECKED = 500_000

GOOD_FIT = 0.75
"""The share of samples that another reading must fit."""

MISFITS_LEFT = 1 / 3
"""Another reading must also cut the samples that do not fit to this share of what they were."""

LEAST_EFFECT = 1e-4
MOST_REGRET = 0.25
"""Both are shares of the policy's mean merit."""

SHIFTS = range(1, 9)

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
        "The file may hold p itself (--powers-as power).",
    ),
}


class ConventionCheck:
    """Built once for the channels, and then asked about each policy."""

    def __init__(self, problem: Problem, seed: int) -> None:
        count = min(MOST_SAMPLES_CHECKED, MOST_GAINS_CHECKED // problem.users**2 + 1)
        self.samples = np.random.default_rng(seed).permutation(problem.samples)[:count]
        checked = problem.subset(self.samples)
        self.declared = Reading(checked, checked.gains)
        self.other_problems = OtherProblems(self.declared)
        self.others = {
            kind: Reading(checked, gains)
            for kind, gains in (
                ("transposed", checked.gains.swapaxes(1, 2)),
                ("squared_gains", checked.gains.clip(max=1e50) ** 2),
                ("root_gains", np.sqrt(checked.gains)),
            )
        }

    def suspect(self, all_powers: Floats) -> Suspicion | None:
        """The reading that best fits powers within their limits, unless it is the declared one."""
        powers = all_powers[self.samples]
        evidence = list(self._exact_fits(powers))
        if evidence:
            _, kind, reason = max(evidence, key=lambda each: each[0])
        elif suspicion := self.other_problems.suspect(powers):
            return suspicion
        elif reason := self._earns_more_transposed(powers):
            kind = "transposed"
        else:
            return self._unrelated(powers) or self._fades_otherwise(powers)
        reading, mend = MENDS[kind]
        fit = f"better {reading}" if kind.endswith("powers") else f"{reading} better"
        if kind.endswith("gains"):
            mend += " A wrong --noise can look the same."
        return Suspicion(kind, f"The powers fit {fit} than as declared: {reason}. {mend}")

    def _alternatives(self, powers: Floats) -> Iterator[tuple[str, Reading, Floats]]:
        for kind, reading in self.others.items():
            yield kind, reading, powers
        p_max = self.declared.problem.p_max
        # The roots may have been taken of p / p_max, which keeps the powers inside the limits.
        shares = fractions(self.declared.problem, powers)
        yield "squared_powers", self.declared, shares**2 * p_max
        yield "root_powers", self.declared, np.sqrt(shares) * p_max

    def _exact_fits(self, powers: Floats) -> Iterator[tuple[float, str, str]]:
        """The share of samples fitted, the reading, and the evidence in words."""
        _, reproduced = self.declared.reproduced(powers)
        solved = self.declared.solved(powers)
        quality = "stationary" if self.declared.problem.suits_wmmse else "as good as any we found"
        # A heuristic's powers are explained already, however far they are from stationary.
        explained = reproduced.mean() >= 0.99
        for kind, reading, read in self._alternatives(powers):
            solver, fits = reading.reproduced(read)
            if _fits_better(fits, reproduced):
                yield fits.mean(), kind, _shares(f"they match {solver}", fits, reproduced)
            fits = reading.solved(read)
            # Under strong interference any lone link is stationary, whatever the channel.
            by_chance = reading.solved(_mismatched(reading.problem, read)).mean()
            if _fits_better(fits, solved) and by_chance < 0.5 and not explained:
                yield fits.mean(), kind, _shares(f"they are {quality}", fits, solved)

    def _earns_more_transposed(self, powers: Floats) -> str:
        """Rates are weak evidence: even WMMSE, rightly read, can earn more on the transpose."""
        declared, transposed = self.declared.problem, self.others["transposed"].problem

        def gain(powers: Floats) -> Floats:
            return transposed.merit(powers) - declared.merit(powers)

        merit, earned = declared.merit(powers), gain(powers)
        by_chance = np.mean([gain(_mismatched(declared, powers, n)) for n in SHIFTS], axis=0)
        if (
            mean_is_positive(earned - LEAST_EFFECT * merit, LEVEL)
            and mean_is_positive(earned - by_chance, LEVEL)
            # Otherwise the transposed problem may simply be the easier one.
            and self.declared.is_symmetric(LEVEL)
            # Powers that were optimised for the transpose are good there, and nearer stationary.
            and self.others["transposed"].regret(powers).mean() <= MOST_REGRET * merit.mean()
            and (
                not declared.suits_wmmse
                or residuals(transposed, powers).mean() < residuals(declared, powers).mean()
            )
        ):
            return f"they do significantly better there, by {percent(earned.sum() / merit.sum())}"
        return ""

    def _fades_otherwise(self, powers: Floats) -> Suspicion | None:
        """Inexact powers cannot tell amplitudes from gains, but Rayleigh fading can."""
        declared = self.declared
        if max(declared.reproduced(powers)[1].mean(), declared.solved(powers).mean()) > 0.95:
            return None
        for kind in ("squared_gains", "root_gains"):
            if self.others[kind].is_rayleigh(LEVEL):
                reading, mend = MENDS[kind]
                text = f"The channels are Rayleigh fading only if we take {reading}. {mend}"
                return Suspicion(kind, text)
        return None

    def _unrelated(self, powers: Floats) -> Suspicion | None:
        """Decided powers that suit other samples' channels as well as their own."""
        problem = self.declared.problem
        shares, strengths = fractions(problem, powers), np.log1p(direct_snr(problem))
        # Where no optimum need reach a limit, good powers may all be small.
        scale = 1 if problem.needs_full_power else np.median(shares.max(-1))
        if problem.samples < 100 or shares.std(0).max() <= 0.2 * scale:
            return None
        # Even a poor policy tends to favour its strong links or, if it aims to be fair, its weak.
        favour = ((shares - shares.mean(0)) * (strengths - strengths.mean(0))).sum(-1)
        if mean_is_positive(favour, LEVEL) or mean_is_positive(-favour, LEVEL):
            return None
        benefit = problem.merit(powers) - problem.merit(_mismatched(problem, powers))
        possible = benefit + self.declared.regret(powers)
        if mean_is_positive(benefit, LEVEL) or not mean_is_positive(possible / 4 - benefit, LEVEL):
            return None
        return Suspicion(
            "unrelated",
            "The powers do no better on their own channels than on other samples'. Unless they "
            "are meant to be random, check that both files hold the same samples "
            "in the same order.",
        )


def _mismatched(problem: Problem, powers: Floats, shift: int = 1) -> Floats:
    """Each sample gets another's powers: the samples are in random order."""
    return np.roll(fractions(problem, powers), shift, axis=0) * problem.p_max


def _fits_better(fits: Mask, declared: Mask) -> bool:
    return bool(
        fits.mean() >= GOOD_FIT
        and (~fits).sum() <= MISFITS_LEFT * (~declared).sum()
        and holds_more_often(fits, declared, LEVEL)
    )


def _shares(what: str, fits: Mask, declared: Mask) -> str:
    return (
        f"{what} on {percent(fits.mean())} of channels that way, against {percent(declared.mean())}"
    )
