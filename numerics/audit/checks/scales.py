"""Mistakes of units, which show in the sizes of the numbers alone."""

import numpy as np

from powerproof.numerics.audit.checks.readings import Suspicion
from powerproof.numerics.audit.problems import ROUNDING, Problem, direct_snr, divide
from powerproof.numerics.instances import Floats, Instances

PLAUSIBLE_SNR_DB = (-20.0, 100.0)
AT_CEILING = 0.02
FEWEST_FOR_A_CEILING = 20


def median_snr_db(batch: Instances) -> float | None:
    """Over the links that can carry anything, each alone at full power."""
    snr = direct_snr(batch)
    return float(10 * np.log10(np.median(snr[snr > 0]))) if snr.any() else None


def snr_warning(snr_db: float | None) -> str | None:
    if snr_db is None:
        return "The signal-to-noise ratio is zero on every link: no powers can earn anything."
    low, high = PLAUSIBLE_SNR_DB
    if low <= snr_db <= high:
        return None
    return (
        f"The median signal-to-noise ratio (SNR) at full power is {snr_db:.0f} dB, which is "
        f"implausibly {'low' if snr_db < low else 'high'}. Check --as, and the units of --noise "
        "and --p-max."
    )


def suspect_ceiling(problem: Problem, powers: Floats) -> Suspicion | None:
    """If every optimum has a user at its limit, good powers reveal the limit they were given."""
    p_max = problem.p_max
    if not problem.needs_full_power and (powers <= p_max * (1 + ROUNDING)).all():
        return None
    ceilings = (
        ("", p_max, ""),
        ("fraction", np.sign(p_max), "1. The file may hold p / p_max (--powers-as fraction)"),
        (
            "squared_powers",
            np.sqrt(p_max),
            "the root of the limit. The file may hold sqrt(p) (--powers-as amplitude)",
        ),
        (
            "root_powers",
            p_max**2,
            "the square of the limit. The file may hold p itself (--powers-as power)",
        ),
        ("milliwatts", 1000 * p_max, "1000 times the limit. They may be in mW and --p-max in W"),
        ("watts", p_max / 1000, "1/1000 of the limit. They may be in W and --p-max in mW"),
    )
    for kind, ceiling, explanation in ceilings:
        peaks = divide(powers, ceiling).max(-1)
        if peaks.max() <= 1 + AT_CEILING and np.quantile(peaks, 0.75) >= 1 - AT_CEILING:
            text = (
                f"The powers peak not at the limit but at {explanation}, or --p-max may be wrong."
            )
            return Suspicion(kind, text) if kind else None
    return None


def suspect_limit(problem: Problem, powers: Floats) -> Suspicion | None:
    """Powers that vary, yet keep to one ceiling well under the limit, were made for another."""
    shares = divide(powers, problem.p_max)
    peaks, ceiling = shares.max(-1), shares.max()
    if (
        problem.needs_full_power
        and problem.samples >= FEWEST_FOR_A_CEILING
        and ceiling < 0.9
        and shares.std(0).max() > 0.1 * ceiling
        and np.median(peaks) >= (1 - AT_CEILING) * ceiling
    ):
        return Suspicion(
            "lower_limit",
            f"The powers peak at {powers.max():.4g} and never go above {ceiling:.3g} of the limit, "
            "although any optimum has a user at full power. Check --p-max.",
        )
    return None
