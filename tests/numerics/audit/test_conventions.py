import numpy as np
import pytest

from powerproof.numerics import rayleigh, solvers, sum_rate, wmmse
from powerproof.numerics.audit import audit
from powerproof.numerics.audit.checks.conventions import ConventionCheck
from powerproof.numerics.audit.checks.readings import Reading
from powerproof.numerics.audit.checks.scales import suspect_ceiling
from powerproof.numerics.audit.problems import posed
from powerproof.numerics.channels import rician
from powerproof.numerics.instances import instances
from powerproof.numerics.statistics import holds_more_often

NOISE = 0.05
GAINS = rayleigh(4, 300, seed=0)
POWERS = wmmse(GAINS, NOISE).powers


def suspected(gains, powers, noise=NOISE, **more):
    found = ConventionCheck(posed(instances(gains, noise, **more)), seed=0).suspect(powers)
    return found and found.kind


@pytest.mark.parametrize(
    ("declared", "kind"),
    [
        (GAINS, None),
        (GAINS.swapaxes(1, 2), "transposed"),
        (np.sqrt(GAINS), "squared_gains"),
        (GAINS**2, "root_gains"),
        (GAINS[::-1], "unrelated"),
    ],
)
def test_misread_channels_are_named(declared, kind):
    assert suspected(declared, POWERS) == kind


@pytest.mark.parametrize(("exponent", "kind"), [(0.5, "squared_powers"), (2, "root_powers")])
def test_misread_powers_are_named_where_they_are_not_on_off(exponent, kind):
    gains = GAINS * np.where(np.eye(4), 1, 0.03)
    powers = wmmse(gains, 1e-4).powers
    assert suspected(gains, powers, 1e-4) is None
    assert suspected(gains, powers**exponent, 1e-4) == kind


def test_a_transpose_shows_in_the_rates_of_an_inexact_policy():
    gains = rayleigh(4, 1000, seed=1)
    blurred = 0.02 + 0.9 * solvers.greedy(gains).powers
    assert suspected(gains, blurred, 1) is None
    assert suspected(gains.swapaxes(1, 2), blurred, 1) == "transposed"


@pytest.mark.parametrize(
    "policy",
    [
        lambda gains: solvers.strongest_link(gains).powers,
        lambda gains: solvers.greedy(gains, NOISE).powers,
        lambda gains: wmmse(gains, NOISE, tol=0, max_iter=3).powers,
        lambda gains: np.ones(gains.shape[:2]),
        lambda gains: np.tanh(gains.diagonal(0, 1, 2)),
    ],
)
@pytest.mark.parametrize(
    "scale", [1, np.where(np.eye(4), 1, 100), [0.1, 1, 1, 10], [[0.1], [1], [1], [10]]]
)
def test_poor_policies_on_lopsided_channels_raise_no_alarm(policy, scale):
    assert suspected(GAINS * scale, policy(GAINS * scale)) is None


@pytest.mark.parametrize("p_max", [0.2, 10])
def test_the_largest_power_reveals_its_units(p_max):
    batch, powers = posed(instances(GAINS, p_max=p_max)), POWERS * p_max
    assert suspect_ceiling(batch, powers) is None
    assert suspect_ceiling(batch, 0.8 * powers) is None
    for kind, read in {
        "fraction": POWERS,
        "squared_powers": np.sqrt(powers),
        "root_powers": powers**2,
        "milliwatts": 1000 * powers,
    }.items():
        assert suspect_ceiling(batch, read).kind == kind


def test_a_forgotten_power_limit_is_named():
    powers = wmmse(GAINS, NOISE, p_max=0.2).powers
    assert audit(GAINS, powers, NOISE, p_max=0.2).warnings == []
    assert audit(GAINS, powers, NOISE).policies[0].suspected == "lower_limit"
    assert audit(GAINS, np.full(powers.shape, 0.2), NOISE).policies[0].suspected is None


def test_the_warning_says_what_to_check():
    (warning,) = audit(GAINS.swapaxes(1, 2), POWERS, NOISE).warnings
    assert "transposed" in warning
    assert "--layout" in warning


@pytest.mark.parametrize(("gain", "noise", "word"), [(1e-10, 1, "low"), (1, 1e-13, "high")])
def test_an_implausible_snr_is_named(gain, noise, word):
    assert f"implausibly {word}" in audit(np.eye(2) * gain, [1, 1], noise).warnings[0]


def test_the_paired_test_counts_only_disagreements():
    both, one = np.ones(100, dtype=bool), np.arange(100) >= 10
    # Ten disagreements, all one way, have probability 1/1024.
    assert holds_more_often(both, one, 1 / 1023)
    assert not holds_more_often(both, one, 1 / 1025)
    assert not holds_more_often(both, both, 0.5)


def test_the_fading_law_speaks_where_inexact_powers_cannot():
    gains = rayleigh(5, 1000, seed=0) * [1, 2, 3, 4, 5]
    powers = np.tanh(gains.diagonal(0, 1, 2))
    assert suspected(gains, powers) is None
    assert suspected(np.sqrt(gains), powers) == "squared_gains"
    assert suspected(gains**2, powers) == "root_gains"
    # Powers that fit the declared channels exactly outweigh it.
    assert suspected(np.sqrt(gains), wmmse(np.sqrt(gains), NOISE).powers) is None


@pytest.mark.parametrize("k_factor", [5, 5.5, 6])
def test_rician_gains_are_not_taken_for_rayleigh_amplitudes(k_factor):
    gains = rician(5, 1000, seed=0, k_factor=k_factor)
    assert suspected(gains, np.tanh(gains.diagonal(0, 1, 2))) is None


def test_wmmse_is_recognised_wherever_it_was_stopped():
    stopped = wmmse(GAINS, NOISE, tol=0, max_iter=7).powers
    assert suspected(GAINS.swapaxes(1, 2), stopped) == "transposed"


@pytest.mark.parametrize("unit", [1e-60, 1e40])
def test_other_readings_may_be_out_of_the_solvers_range(unit):
    assert suspected(GAINS * unit, POWERS, NOISE * unit) is None


def test_a_higher_rate_on_an_easier_transpose_is_no_evidence():
    gains = np.sqrt(rayleigh(5, 1000, seed=0) * [1, 2, 3, 4, 5])
    found = wmmse(gains, NOISE)
    assert sum_rate(gains.swapaxes(1, 2), found.powers, NOISE).mean() > found.rate.mean()
    assert suspected(gains, found.powers) is None


def test_lopsided_channels_are_told_from_symmetric_ones():
    for scale, symmetric in ((1, True), (np.eye(4) + 3, True), ([1, 1, 1, 2], False)):
        assert Reading(posed(instances(GAINS)), GAINS * scale).is_symmetric(1e-3) == symmetric
