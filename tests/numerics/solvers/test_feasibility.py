"""Minimum rates on, and just either side of, the edge of what is possible."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from powerproof.numerics import Objective, link_rates, optimum
from powerproof.numerics.instances import instances
from powerproof.numerics.solvers.feasibility import screening
from powerproof.numerics.solvers.feasibility.exact import carries
from powerproof.numerics.solvers.feasibility.least_powers import respond
from powerproof.numerics.solvers.feasibility.links import links_of
from powerproof.numerics.solvers.feasibility.points import offer
from powerproof.numerics.solvers.interface import Search


@pytest.fixture(params=["sum-rate", "max-min", "proportional-fair", "energy-efficiency"])
def goal(request):
    costly = request.param == "energy-efficiency"
    return {"objective": request.param, "circuit_power": 1 if costly else None}


def exact(matrix):
    return fmpq_mat([[fmpq(*float(x).as_integer_ratio()) for x in row] for row in matrix])


def test_least_powers_are_below_the_exact_solution_however_badly_conditioned():
    rng, users = np.random.default_rng(0), 5
    gains = 10 ** rng.uniform(-8, 8, (40, users, users))
    links = links_of(Search(instances(gains), Objective(), 1), np.arange(40))
    # These needs put the system within 1e-13 to 1e-1 of having no solution.
    closeness = np.geomspace(1e-13, 0.1, 40)
    need = (1 - closeness[:, None]) / links.cross.sum(-1)
    solved = respond(links, need, need[..., None])
    for n in range(40):
        system = exact(np.eye(users)) - exact(np.diag(need[n])) * exact(links.cross[n])
        truth = system.solve(exact(need[n, :, None])).entries()
        for low, true in zip(exact(solved[n]).entries(), truth, strict=True):
            assert 1 - 1e-14 / closeness[n] < float(low / true)
            assert low <= true


@pytest.mark.parametrize("total", [None, 1.0])
def test_the_edge_is_called_rightly_from_either_side(goal, draw, total):
    """No link can gain without another's loss once a limit, or the total, is reached."""
    gains, noise, p_max, weights = draw(3, 3)
    powers = p_max * [1, 0.3, 0.6]
    if total:
        powers, p_max = powers / powers.sum(-1, keepdims=True), 1
    rates = link_rates(gains, powers, noise)

    def solve(share):
        settings = {"min_rate": rates * share, "total_power": total}
        return optimum(gains, noise, p_max, weights, **goal, **settings)

    inside = solve(1 - 1e-10)
    assert inside.converged.all()
    assert np.all(link_rates(gains, inside.powers, noise) >= rates * (1 - 1e-10))
    outside = solve(1 + 1e-10)
    assert set(outside.status) == {"infeasible"}
    assert not (outside.feasible | outside.converged | outside.powers.any(-1)).any()
    assert set(outside.upper) == set(outside.value) == {-np.inf}
    assert set(solve(1).status) <= {"borderline", "optimal"}


@pytest.mark.parametrize(
    ("gains", "settings"),
    [
        ([[1]], {"min_rate": 1}),
        ([[1]], {"min_rate": 1, "on_off": True}),
        ([[2, 1], [1, 2]], {"min_rate": 1}),
        ([[1, 0], [0, 1]], {"min_rate": [1, 0]}),
        ([[3, 1], [1, 3]], {"min_rate": 1, "total_power": 1}),
        ([[30, 1], [1, 30]], {"min_rate": 2, "sinr_cap": 6, "snr_gap": 2}),
    ],
)
def test_a_rate_that_is_only_just_possible_is_met_and_the_next_double_is_not(goal, gains, settings):
    assert optimum(gains, **goal, **settings).status == "optimal"
    more = np.multiply(settings["min_rate"], 1 + 2.0**-52)
    assert not optimum(gains, **goal, **settings | {"min_rate": more}).feasible


def test_rates_beyond_any_power_are_infeasible(goal):
    assert optimum([[1e30, 1e29], [1e29, 1e30]], min_rate=4, **goal).status == "infeasible"
    assert optimum([[1]], min_rate=5e6, **goal).status == "infeasible"
    assert optimum([[0]], min_rate=1e-20, **goal).status == "infeasible"
    assert optimum([[1]], min_rate=1e-20, total_power=0, **goal).status == "infeasible"


@pytest.mark.parametrize("time_limit", [0, None])
def test_a_power_that_underflows_to_zero_does_not_count_as_feasible(goal, time_limit):
    found = optimum([[1e300]], 1e-30, 1e-300, min_rate=1e-3, time_limit=time_limit, **goal)
    assert found.feasible
    assert link_rates(np.array([[1e300]]), found.powers, 1e-30) >= 1e-3


def test_powers_are_judged_as_they_are_sent():
    search = Search(instances([[1e300]], 1e-30, 1e-300), Objective(min_rate=1e-3), 1)
    links = links_of(search, np.arange(1))
    assert not offer(search, links, np.array([[1e-30]])).any()
    assert offer(search, links, np.array([[1e-3]])).all()


def test_a_schedule_fits_a_total_that_only_rounding_exceeds(goal):
    found = optimum(100 * np.eye(3), p_max=0.1, total_power=0.3, on_off=True, **goal)
    assert (found.status, found.powers.tolist()) == ("optimal", [0.1] * 3)


def test_exact_rates_tell_apart_sinrs_that_agree_to_sixty_digits():
    below = Fraction(414213562373095048801688724209698078569671875376948073176679, 10**60)
    assert not carries(Objective(), below, 0.5)
    assert carries(Objective(), below + Fraction(1, 10**60), 0.5)


def test_feasibility_waits_for_the_time_limit_only_with_many_users(monkeypatch):
    settings = {"objective": "max-min", "min_rate": 2, "time_limit": 0}
    assert optimum(np.eye(2), **settings).status == "infeasible"
    monkeypatch.setattr(screening, "ALWAYS_SCREENED_USERS", 1)
    late = optimum(np.eye(2), **settings)
    assert (late.status, late.feasible) == ("time-limit-no-point", False)
