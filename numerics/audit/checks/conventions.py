"""Signs that the powers were made for another reading of the files than the declared one.

The mean rate says little, since another reading is another problem with other rates. We look for
a fit that chance does not give: the powers are what a known solver returns under that reading, or
they are stationary there. The transpose alone keeps the problem's scale, so there rates count too.
Failing those, the law of the channels themselves may show whether they are amplitudes or gains.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from powerproof.numerics.audit.checks.readings import Fits, Reading
from powerproof.numerics.audit.phrases import bits, percent
from powerproof.numerics.audit.problems import direct_snr, fractions, rate_of, residuals, subset
from powerproof.numerics.instances import Floats, Instances
from powerproof.numerics.statistics import holds_more_often, mean_is_positive

LEVEL = 1e-3
"""Of each significance test."""

MOST_SAMPLES_CHECKED = 2000
MOST_GAINS_CHECKED = 500_000

GOOD_FIT = 0.75
"""The share of samples that another reading must fit."""

MISFITS_LEFT = 1 / 3
"""Another reading must also cut the samples that do not fit to this share of what they were."""

LEAST_EFFECT = 1e-4
MOST_REGRET = 0.25
"""Both are shares of the policy's mean rate."""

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


@dataclass(frozen=True)
class Suspicion:
    kind: str
    warning: str


class ConventionCheck:
    """Built once for the channels, and then asked about each policy."""

    def __init__(self, batch: Instances, seed: int) -> None:
        count = min(batch.samples, MOST_SAMPLES_CHECKED, MOST_GAINS_CHECKED // batch.users**2 + 1)
        self.samples = np.random.default_rng(seed).permutation(batch.samples)[:count]
        checked = subset(batch, self.samples)
        self.declared = Reading(checked, checked.gains)
        self.others = {
            kind: Reading(checked, gains)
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
            return self._unrelated(powers) or self._fades_otherwise(powers)
        reading, mend = MENDS[kind]
        fit = f"better {reading}" if kind.endswith("powers") else f"{reading} better"
        if kind.endswith("gains"):
            mend += " A wrong --noise can look the same."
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
        """Rates are weak evidence: even WMMSE, rightly read, can earn more on the transpose."""
        declared, transposed = self.declared.batch, self.others["transposed"].batch

        def gain(powers: Floats) -> Floats:
            return rate_of(transposed, powers) - rate_of(declared, powers)

        rate, earned = rate_of(declared, powers), gain(powers)
        by_chance = np.mean([gain(_mismatched(declared, powers, n)) for n in SHIFTS], axis=0)
        if (
            mean_is_positive(earned - LEAST_EFFECT * rate, LEVEL)
            and mean_is_positive(earned - by_chance, LEVEL)
            # Otherwise the transposed problem may simply be the easier one.
            and self.declared.is_symmetric(LEVEL)
            # Powers that were optimised for the transpose are good there, and nearer stationary.
            and self.others["transposed"].regret(powers).mean() <= MOST_REGRET * rate.mean()
            and residuals(transposed, powers).mean() < residuals(declared, powers).mean()
        ):
            return f"their mean rate is significantly higher there, by {bits(earned.mean())}"
        return ""

    def _fades_otherwise(self, powers: Floats) -> Suspicion | None:
        """Inexact powers cannot tell amplitudes from gains, but Rayleigh fading can."""
        declared = self.declared
        if max(declared.reproduced(powers)[1].mean(), declared.stationary(powers).mean()) > 0.95:
            return None
        for kind in ("squared_gains", "root_gains"):
            if self.others[kind].is_rayleigh(LEVEL):
                reading, mend = MENDS[kind]
                text = f"The channels are Rayleigh fading only if we take {reading}. {mend}"
                return Suspicion(kind, text)
        return None

    def _unrelated(self, powers: Floats) -> Suspicion | None:
        """Decided powers that suit other samples' channels as well as their own."""
        batch = self.declared.batch
        shares, strengths = fractions(batch, powers), np.log1p(direct_snr(batch))
        if batch.samples < 100 or shares.std(0).max() < 0.2:
            return None
        # Even a poor policy tends to favour its strong links.
        favour = ((shares - shares.mean(0)) * (strengths - strengths.mean(0))).sum(-1)
        if mean_is_positive(favour, LEVEL):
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


def _mismatched(batch: Instances, powers: Floats, shift: int = 1) -> Floats:
    """Each sample gets another's powers: the samples are in random order."""
    return np.roll(fractions(batch, powers), shift, axis=0) * batch.p_max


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
