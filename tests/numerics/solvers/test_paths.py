"""The path bound, the best schedule that it certifies, and the bound by groups."""

import itertools

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from numba import njit

from powerproof.numerics import optimum, rayleigh, sum_rate
from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers import Status, exhaustive_on_off
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.normalised import normalised
from powerproof.numerics.solvers.sum_rate import groups
from powerproof.numerics.solvers.sum_rate.brackets import Brackets
from powerproof.numerics.solvers.sum_rate.paths import search as paths
from powerproof.numerics.solvers.sum_rate.paths.bound import LEGS, views
from powerproof.numerics.solvers.sum_rate.pruning import ALLOWANCE_IN_MARGINS, margin
from powerproof.numerics.solvers.sum_rate.search import OPEN, SearchState
from powerproof.numerics.solvers.sum_rate.sweeps import sweep
from powerproof.numerics.strategies import problems


def schedules(users):
    return np.array(list(itertools.product([0.0, 1.0], repeat=users)))


def best_by_enumeration(gains, noise, p_max, weights, gap=1, cap=None):
    powers = schedules(len(gains)) * p_max
    heard = noise + powers @ np.where(np.eye(len(gains)), 0, gains).T
    sinr = np.minimum(powers * gains.diagonal() / heard, cap or np.inf)
    return (weights * np.log1p(sinr / gap)).sum(-1).max() / np.log(2)


@pytest.mark.parametrize("users", [1, 2, 5, 10])
@pytest.mark.parametrize(("gap", "cap"), [(1, None), (4, None), (1, 0.3), (4, 20)])
def test_the_best_schedule_against_enumeration(draw, users, gap, cap):
    given = draw(users, 25)
    truth = [best_by_enumeration(*one, gap, cap) for one in zip(*given, strict=True)]
    result = optimum(*given, tol=1e-7, on_off=True, snr_gap=gap, sinr_cap=cap)
    assert result.converged.all()
    assert np.all(truth <= result.upper)
    assert result.value == pytest.approx(truth, abs=1e-7)
    assert np.all((result.powers == 0) | (result.powers == given[2]))


@given(problems())
def test_the_best_schedule_with_zeros_and_extreme_numbers(problem):
    parts = problem.gains, problem.noise, problem.p_max, problem.weights
    for cap in None, 2:
        result = optimum(*parts, on_off=True, sinr_cap=cap)
        assert result.converged
        assert best_by_enumeration(*parts, cap=cap) <= result.upper


def extreme(users, samples):
    """Gains that span up to 60 decades, anywhere within the limits, with zeros and odd weights."""
    rng = np.random.default_rng(0)
    low, high = np.sort(rng.uniform(-35, 30, (2, samples, 1, 1)), axis=0)
    gains = 10 ** rng.uniform(low, high, (samples, users, users))
    weights = 10 ** (rng.uniform(-1, 0, (samples, users)) * rng.choice([1, 40], (samples, 1)))
    for values in gains, weights:
        values[rng.random(values.shape) < 0.15] = 0
    return gains, *np.ones((2, samples, users)), weights


@pytest.mark.parametrize(
    ("gap", "cap"), [(1, None), (1, 1e-25), (1, 1e4), (1e25, 1e28), (1e30, 1e-30), (1e30, 1)]
)
def test_only_the_allowance_parts_the_bound_from_the_best_schedule(gap, cap):
    gains, _, _, weights = given = extreme(7, 150)
    longer = (each.astype(np.longdouble) for each in given)
    truth = np.array([best_by_enumeration(*one, gap, cap) for one in zip(*longer, strict=True)])
    result = optimum(*given, tol=1e-300, on_off=True, snr_gap=gap, sinr_cap=cap)
    alone = (weights * np.log1p(gains.diagonal(0, 1, 2) / gap)).sum(-1)
    assert np.all(truth <= result.upper)
    assert np.all(result.upper - result.value <= 1e-10 * alone + 1e-28)


def test_twenty_links_against_exhaustive_search(layouts):
    gains = np.concatenate([layouts(20, 4), rayleigh(20, 2, seed=0), 99 * rayleigh(20, 2, seed=1)])
    result = optimum(gains, tol=1e-6, on_off=True)
    assert result.converged.all()
    assert result.rate == pytest.approx(exhaustive_on_off(gains).rate, abs=1e-6)


def test_threads_and_neighbours_change_no_result(layouts, use_threads):
    for gains, on_off in (layouts(24, 5), True), (layouts(12, 3), False):
        use_threads(2)
        together = optimum(gains, tol=0.5, on_off=on_off)
        alone = optimum(gains[-1], tol=0.5, on_off=on_off)
        assert np.array_equal(together.powers[-1], alone.powers)
        assert (together.upper[-1], together.iterations[-1]) == (alone.upper, alone.iterations)


def search_on_paths(given, tol):
    """From silence, with no local search but that of the points which the search itself finds."""
    shared = Search(instances(*given), Objective(), tol)
    brackets = Brackets(shared)
    brackets.use_paths(brackets.unfinished())
    sweep(brackets, brackets.unfinished())
    return shared


@pytest.mark.parametrize("users", [1, 2, 6])
def test_both_bounds_enclose_the_same_continuous_optimum(draw, users):
    gains, noise, p_max, weights = given = draw(users, 25)
    gains[::3, 0], gains[1::3, :, -1], weights[::4, -1] = 0, 0, 0
    usual, found = optimum(*given, tol=1e-8), search_on_paths(given, tol=1e-3)
    assert np.all((usual.rate <= found.upper) & (found.value <= usual.upper))
    assert np.all(found.upper - found.value <= 1e-3)
    assert np.all((found.fractions >= 0) & (found.fractions <= 1))
    assert found.value == pytest.approx(sum_rate(gains, found.fractions * p_max, noise, weights))


def test_both_bounds_agree_on_extreme_numbers():
    given = extreme(4, 300)
    usual, found = optimum(*given, tol=1e-7), search_on_paths(given, tol=1e-3)
    assert np.all((usual.rate <= found.upper) & (found.value <= usual.upper))
    assert np.all(found.upper - found.value <= 1e-3)


def test_a_full_stack_widens_the_interval_but_keeps_it_valid(layouts, monkeypatch):
    gains = layouts(14, 20)
    monkeypatch.setattr(paths, "STACK_BYTES", 8 * paths.ROWS * 14 * 4)
    result = optimum(gains, on_off=True)
    assert Status.PRECISION_LIMIT in result.status
    assert np.all(exhaustive_on_off(gains).rate <= result.upper)


@njit
def prices_in(columns, users):
    prices = views(columns)[0].prices
    return [[prices[leg][k, 0] for k in range(users)] for leg in range(LEGS)]


def one_step(problem, low, high, threshold, rng, *, on_off, cap=np.inf):
    """Bound a box by a random path and random prices. Returns its children and the threshold."""
    users = len(low)
    stack, _, cursor = memory = paths.scratch(users)
    hints = *np.sort(rng.random((2, users)), axis=0), *rng.random((3, users))
    stack[0], cursor[OPEN] = [low, high, *hints, np.zeros(users)], 1
    state = SearchState(
        gaps=np.array([-np.inf]),
        powers=np.zeros((1, users)),
        rates=np.zeros(1),
        thresholds=np.array([threshold]),
        boxes=np.zeros(1, np.int64),
    )
    paths.search(problem, state, margin(users), 2, 1, memory, on_off, cap)
    # Incomes cover the bills only if prices fall along the path, and a breach rarely shows.
    assert np.all(np.diff(prices_in(memory.columns, users), axis=0) <= 0)
    return stack[: cursor[OPEN]], state.thresholds[0]


def rates_of(problem, powers, cap=np.inf):
    """The noise is the largest power, if that exceeds 1."""
    heard = powers.max(-1, keepdims=True, initial=1) + powers @ problem.cross[0].T
    return np.log1p(np.minimum(problem.direct[0] * powers / heard, cap)) @ problem.weights[0]


def is_kept(point, children):
    inside = (children[:, paths.LOW] <= point * (1 + 1e-6)) & (
        point * (1 - 1e-6) <= children[:, paths.HIGH]
    )
    return inside.all(-1).any()


@pytest.mark.parametrize("cap", [np.inf, 0.5, 30.0])
def test_a_step_keeps_every_schedule_above_the_threshold(draw, cap):
    rng, batch, every = np.random.default_rng(0), instances(*draw(6, 60)), schedules(6)
    for n in range(60):
        problem = normalised(batch, slice(n, n + 1))
        low, high = np.sort(rng.random((2, 6)) < [[0.3], [0.7]], axis=0).astype(float)
        inside = every[((low <= every) & (every <= high)).all(-1)]
        rates = rates_of(problem, inside, cap)
        wanted = rates.max() * rng.choice([0.7, 0.999])
        children, threshold = one_step(problem, low, high, wanted, rng, on_off=True, cap=cap)
        assert all(is_kept(point, children) for point in inside[rates > threshold + 1e-11])
        assert len(children) or np.array_equal(low, high)


def test_a_step_keeps_a_schedule_whose_interference_just_lets_a_link_reach_the_cap():
    problem = normalised(instances([[100, 4, 12], [0, 10, 0], [0, 0, 1e-6]]), slice(None))
    rng, low, best = np.random.default_rng(0), np.array([1.0, 0, 0]), np.array([1.0, 1, 0])
    wanted = rates_of(problem, best, cap=20) - 1e-9
    for _ in range(200):
        children, _ = one_step(problem, low, np.ones(3), wanted, rng, on_off=True, cap=20.0)
        assert is_kept(best, children)


def test_a_step_keeps_the_continuous_optimum_and_bounds_its_box(draw):
    rng, given = np.random.default_rng(0), draw(5, 100)
    batch, best = instances(*given), optimum(*given, tol=1e-9).powers / given[2]
    for n in range(100):
        problem, point = normalised(batch, slice(n, n + 1)), best[n] * rng.choice([1, 7])
        below, above = 10 ** rng.uniform(-3, 0.5) * rng.random((2, 5))
        low, high = point * np.maximum(1 - below, 0), point + above * (point + 0.01)
        wanted = rates_of(problem, point) - 1e-9
        children, _ = one_step(problem, low, high, wanted, rng, on_off=False)
        assert is_kept(point, children)
        shares = np.concatenate([schedules(5), rng.random((200, 5))])
        highest = rates_of(problem, low + shares * (high - low)).max()
        assert highest <= children[0, paths.LAST_BOUND, 0] + 1e-11


def test_the_allowance_covers_rounding_where_the_bound_is_tight(draw):
    rng, batch, full = np.random.default_rng(0), instances(*draw(8, 10)), np.ones(8)
    for n in range(10):
        problem = normalised(batch, slice(n, n + 1))
        children, bound = one_step(problem, full, full, 0.0, rng, on_off=True)
        assert not len(children)
        direct, cross, weights = (field[0] for field in problem[:3])
        with ctx.workprec(128):
            exact = sum(
                arb(w) * (arb(d) / sum(map(arb, row), arb(1))).log1p()
                for d, row, w in zip(direct, cross, weights, strict=True)
            )
            allowance = ALLOWANCE_IN_MARGINS * margin(8) * (weights @ np.log1p(direct))
            assert abs(exact - arb(bound)) < allowance / 8


@pytest.mark.parametrize("on_off", [False, True])
def test_groups_that_do_not_interfere_are_found_and_lose_nothing(on_off):
    rng = np.random.default_rng(0)
    group = rng.permutation([0, 0, 0, 0, 1, 1, 1, 2, 2, 2])
    gains = 50 * rayleigh(10, 6, seed=0) * (group[:, None] == group)
    given = gains, *rng.uniform(0.5, 2, (3, 6, 10))
    truth = optimum(*given, tol=1e-3, on_off=on_off).rate
    for count in 2, 3, 4:
        brackets = Brackets(Search(instances(*given), Objective(on_off=on_off), 0.01))
        brackets.start(bound_roots=False)
        samples = np.array([4, 1, 2])
        groups.bound_by_groups(
            brackets, samples, count, np.inf, lambda inner, _: sweep(inner, inner.unfinished())
        )
        assert np.all(truth <= brackets.upper)
        if count == 3:
            assert brackets.upper[samples] == pytest.approx(truth[samples], rel=0.01)
