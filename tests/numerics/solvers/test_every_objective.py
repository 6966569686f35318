"""Every objective with every kind of constraint, against a search that shares no code with it."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from powerproof.numerics import Objective, optimum
from powerproof.numerics.instances import instances
from powerproof.numerics.solvers import maximise
from powerproof.numerics.solvers.constrained import tree
from powerproof.numerics.solvers.constrained.boxes import empty_box, empty_heap
from powerproof.numerics.solvers.constrained.packing import Packed
from powerproof.numerics.solvers.feasibility.links import links_of
from powerproof.numerics.solvers.interface import Search

NAMES = ["sum-rate", "max-min", "proportional-fair", "energy-efficiency"]
SWITCHES = list(itertools.product([False, True], repeat=3))
TOL = 1e-5
SEED, SAMPLES, SIZES, SCHEDULE_SIZES = 0, 16, (1, 3), (1, 6)


def draw(rng, users, samples):
    """Uneven channels, from noise-limited ones to path loss, with some zeros in everything."""
    shape = samples, users, users
    decades = rng.choice([0.5, 2, 8], (samples, 1, 1))
    gains = 10 ** (decades * rng.uniform(-0.3, 1, shape))
    gains *= np.where(np.eye(users), 10 ** rng.uniform(0, 2, (samples, 1, 1)), 1)
    gains *= rng.random(shape) > np.where(np.eye(users), 0.02, 0.15)
    noise, p_max, weights = rng.uniform(0.5, 2, (3, samples, users))
    weights *= rng.random(weights.shape) > 0.05
    return gains, noise, p_max * (rng.random(p_max.shape) > 0.02), weights


def draw_settings(rng, name, switches, users, samples):
    settings = {"objective": name, "snr_gap": rng.choice([1, 4])}
    if name == "energy-efficiency":
        settings |= {"circuit_power": 10 ** rng.uniform(-1, 1), "inefficiency": rng.choice([1, 5])}
    rates = 10 ** rng.uniform(-2, 0.3, (samples, users)) * (rng.random((samples, users)) > 0.3)
    options = {
        "min_rate": rates,
        "total_power": rng.uniform(0.3, users),
        "sinr_cap": 10 ** rng.uniform(0.5, 3),
    }
    return settings | dict(itertools.compress(options.items(), switches))


def scores(problem, settings, powers):
    """The value of (N, M, K) powers, or NaN where they are infeasible."""
    gains, noise, _, weights = problem
    own = np.eye(gains.shape[-1])
    heard = noise[:, None] + powers @ (gains * (1 - own)).swapaxes(1, 2)
    sinr = np.minimum(
        powers * (gains * own).sum(-1)[:, None] / heard, settings.get("sinr_cap", np.inf)
    )
    rates = np.log1p(sinr / settings["snr_gap"]) / np.log(2)
    weights, spent = weights[:, None], powers.sum(-1)
    with np.errstate(divide="ignore"):
        value = {
            "sum-rate": lambda: (weights * rates).sum(-1),
            "max-min": lambda: (weights * rates).min(-1),
            "proportional-fair": lambda: (weights * np.log(np.where(weights > 0, rates, 1))).sum(
                -1
            ),
            "energy-efficiency": lambda: (
                (weights * rates).sum(-1)
                / (settings["circuit_power"] + settings["inefficiency"] * spent)
            ),
        }[settings["objective"]]()
    allowed = (rates >= settings.get("min_rate", 0 * noise)[:, None]).all(-1)
    return np.where(allowed & (spent <= settings.get("total_power", np.inf)), value, np.nan)


def best_of(problem, settings, fractions):
    values = scores(problem, settings, fractions * problem[2][:, None])
    chosen = np.nan_to_num(values, nan=-np.inf, neginf=-1e300).argmax(-1)
    everyone = np.arange(len(values))
    fractions = np.broadcast_to(fractions, (*values.shape, fractions.shape[-1]))
    return values[everyone, chosen], fractions[everyone, chosen]


def brute_force(rng, problem, settings):
    """The best value on a grid, refined by ever smaller random changes. NaN if none is feasible."""
    samples, users = problem[1].shape
    levels = [0, *np.geomspace(1e-8, 1, round(1000 ** (1 / max(users, 2))))]
    value, best = best_of(
        problem, settings, np.array(list(itertools.product(levels, repeat=users)))
    )
    for size in np.geomspace(3, 1e-4, 40):
        changes = size * (rng.normal(size=(samples, 40, users)) + rng.normal(size=(samples, 40, 1)))
        changes[:, 0] = 0
        value, best = best_of(problem, settings, np.minimum(best[:, None] * np.exp(changes), 1))
    return value


def every_schedule(problem, settings):
    schedules = np.array(list(itertools.product([0.0, 1.0], repeat=problem[1].shape[1])))
    return best_of(problem, settings, schedules)[0]


def check(problem, settings, found, reference, tol=TOL):
    reached = scores(problem, settings, found.powers[:, None])[:, 0]
    known, feasible = ~np.isnan(reference), found.feasible
    assert set(found.status[feasible]) <= {"optimal"}
    assert set(found.status[~feasible]) <= {"infeasible"}
    assert feasible[known].all()
    assert np.all((found.powers >= 0) & (found.powers <= problem[2]))
    assert reached[feasible] == pytest.approx(found.value[feasible], rel=1e-12, abs=1e-12)
    assert np.all(reference[known] <= found.upper[known])
    assert np.all((found.value <= found.upper) & (found.upper <= found.value + tol))
    if "total_power" in settings:
        assert all(sum(map(Fraction, row)) <= settings["total_power"] for row in found.powers)


@pytest.mark.parametrize("switches", SWITCHES)
@pytest.mark.parametrize("name", NAMES)
def test_no_powers_beat_the_bound(name, switches):
    rng = np.random.default_rng([SEED, NAMES.index(name), *switches])
    for users in SIZES:
        problem = draw(rng, users, SAMPLES)
        settings = draw_settings(rng, name, switches, users, SAMPLES)
        found = optimum(*problem, tol=TOL, **settings)
        check(problem, settings, found, brute_force(rng, problem, settings))


@pytest.mark.parametrize("switches", SWITCHES)
@pytest.mark.parametrize("name", NAMES)
def test_the_schedule_is_the_best_of_all(name, switches):
    rng = np.random.default_rng([SEED, NAMES.index(name), *switches])
    for users in SCHEDULE_SIZES:
        problem = draw(rng, users, SAMPLES)
        settings = draw_settings(rng, name, switches, users, SAMPLES)
        if "min_rate" in settings:
            settings["min_rate"] *= 0.1 * (rng.random((SAMPLES, users)) < 2 / users)
        found = optimum(*problem, tol=TOL, on_off=True, **settings)
        best = every_schedule(problem, settings)
        check(problem, settings, found, best)
        assert np.array_equal(found.feasible, ~np.isnan(best))
        assert np.all((found.powers == 0) | (found.powers == problem[2]))


@pytest.mark.parametrize("unit", [1e-24, 1e24])
@pytest.mark.parametrize("name", NAMES)
def test_units_do_not_matter(name, unit):
    rng = np.random.default_rng([SEED, NAMES.index(name)])
    gains, noise, p_max, weights = draw(rng, 3, SAMPLES)
    settings = draw_settings(rng, name, (True, True, True), 3, SAMPLES)
    plain = optimum(gains, noise, p_max, weights, TOL, **settings)
    for power in settings.keys() & {"total_power", "circuit_power"}:
        settings[power] *= unit
    worth = 1 if name == "energy-efficiency" else unit
    problem = gains * unit**2, noise * unit**3, p_max * unit, weights * unit
    scaled = optimum(*problem, TOL * worth, **settings)
    assert np.array_equal(scaled.status, plain.status)
    assert scaled.value / worth == pytest.approx(plain.value, abs=TOL)
    assert np.all(scaled.upper / worth >= plain.value)


@pytest.mark.parametrize("on_off", [False, True])
@pytest.mark.parametrize("switches", SWITCHES)
@pytest.mark.parametrize("name", ["sum-rate", "energy-efficiency"])
def test_the_rules_never_discard_the_maximum(name, switches, on_off):
    """With a threshold just below a value that powers reach, the search must fail to prove it."""
    rng, users = np.random.default_rng([SEED, NAMES.index(name), *switches]), max(SIZES) + 1
    problem = draw(rng, users, SAMPLES)
    settings = draw_settings(rng, name, switches, users, SAMPLES)
    settings.setdefault("total_power", 2 * users)
    if on_off and "min_rate" in settings:
        settings["min_rate"] *= 0.1 * (rng.random((SAMPLES, users)) < 2 / users)
    objective = Objective(settings.pop("objective"), on_off=on_off, **settings)
    found = maximise(objective, *problem, tol=TOL)
    at = np.flatnonzero(found.value > 0)
    search = Search(instances(*problem), objective, TOL)
    links = links_of(search, at)
    packed, progress = Packed(search, links), np.zeros(len(at), tree.PROGRESS)
    reached = found.value[at] / packed.unit
    progress["value"], progress["upper"] = reached * (1 - 1e-8), np.inf

    scaling_helps, rows = name == "sum-rate" and not on_off, packed.problem.room.shape[1]
    options = tree.Settings(on_off, scaling_helps, links.margin, 500, 10**9, seek_points=False)
    memory = empty_heap(users, rows, 500), empty_box(users, rows), np.zeros(2, np.int64)
    tree.explore(packed.problem, progress, packed.problem.links["low"].copy(), options, *memory)
    assert len(at)
    assert np.all(progress["upper"] >= reached * (1 - 1e-14))
