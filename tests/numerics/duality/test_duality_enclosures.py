import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special

from powerproof.errors import InputError
from powerproof.numerics.duality import levels
from powerproof.numerics.duality.binned_capacity import capacity_gap, modulus
from powerproof.numerics.duality.exact.cells import Affine, CellProblem, PolicyClass, universality
from powerproof.numerics.duality.exact.enclosure import Enclosure
from powerproof.numerics.duality.exact.simplex import maximise

exactly = Enclosure.exactly


def holds(enclosure, value, slack=0.0):
    return enclosure.low - slack <= value <= enclosure.high + slack


def test_enclosures_compare_only_when_they_separate():
    wide = Enclosure(Fraction(1), Fraction(3))
    assert [wide.at_most(exactly(v)) for v in (3, 2, 1, 0)] == [True, None, None, False]
    assert wide - wide == Enclosure(-2, 2)
    assert (wide - wide) * wide == Enclosure(-6, 6)
    assert str(Enclosure(Fraction(-1, 3), Fraction(1, 3))) == "[-0.333334, 0.333334]"
    third = Enclosure.of(arb(1) / 3)
    assert third.low < Fraction(1, 3) < third.high
    with pytest.raises(ArithmeticError, match="cross"):
        Enclosure(Fraction(1), Fraction(0))
    with pytest.raises(ArithmeticError, match="not finite"):
        Enclosure.of(arb(-1).log())


@given(st.integers(0, 10**6))
def test_the_exact_simplex_agrees_with_highs(seed):
    rng = np.random.default_rng(seed)
    rows, limits = rng.integers(-2, 4, (4, 4)), rng.integers(-2, 5, 4)
    objective = rng.integers(-2, 4, 4)
    reference = optimize.linprog(-objective, rows, limits, options={"presolve": False})
    arguments = (objective.tolist(), rows.tolist(), limits.tolist())
    if reference.success:
        assert float(maximise(*arguments).value) == pytest.approx(-reference.fun)
    else:
        with pytest.raises(ArithmeticError, match=r"infeasible|unbounded"):
            maximise(*arguments)


@pytest.mark.parametrize(("bins", "dual"), [(2, 13.977919), (4, 14.142723), (16, 14.252669)])
def test_binned_capacity(bins, dual):
    gap = capacity_gap(bins)
    assert holds(gap.dual, dual, 5e-7)
    assert gap.dual.high - gap.dual.low < 1e-9
    assert gap.price.high - gap.price.low < 1e-5


def test_the_local_error_of_one_bin_against_quadrature():
    gap = capacity_gap(1)

    def power(h):
        return max(0, 1 / 0.393773845045 - 1 / h)

    def error(level):
        return integrate.quad(lambda h: abs(power(h) - level) * math.exp(-h), 0, 50, limit=200)[0]

    least = optimize.minimize_scalar(error, bounds=(0, 3)).fun
    assert holds(gap.local_epsilon, least, 1e-6)


def test_the_modulus_is_the_water_filling_rate_or_the_power():
    at_price_one = Fraction(math.exp(-1) - special.exp1(1))
    assert holds(modulus(exactly(at_price_one)), special.exp1(1), 1e-12)
    assert modulus(exactly(5)) == exactly(5)
    assert modulus(exactly(Fraction(1, 10**6))).low > Fraction(8, 10**6)


def test_the_staircase_has_both_gaps_at_five_bins():
    gap = levels.staircase().gap(5)
    values = (gap.parameterised, gap.dual, gap.optimum, gap.lipschitz, gap.epsilon)
    assert values == tuple(exactly(Fraction(v)) for v in ("6/5", "49/40", "5/4", "2", "3/2"))
    with pytest.raises(InputError, match="divide 120"):
        levels.staircase().gap(7)


@pytest.mark.parametrize("bins", [1, 2, 3, 6])
def test_cvxpy_and_the_exact_program_agree_on_the_staircase(bins):
    rates = levels.stair_rates([Fraction(2 * cell + 1, 12) for cell in range(24)]).tolist()
    problem = CellProblem(
        masses=(Fraction(1, 24),) * 24,
        actions=tuple((p,) for p in range(4)),
        performance=tuple(tuple((rate, -p) for p, rate in enumerate(row)) for row in rates),
        utility=(Affine((1, 0)),),
        constraints=(),
        x_min=(-1, -1),
        x_max=(4, -1),
    )
    cells = np.arange(24).reshape(bins, -1).tolist()
    exact = problem.time_sharing(PolicyClass(tuple(map(tuple, cells)), (0, 1, 2, 3)))
    gap = levels.staircase().gap(bins)
    assert gap.dual == exactly(exact.value)
    assert holds(gap.price, exact.prices[1])
    assert gap.lipschitz == exactly(problem.lipschitz())


def test_interference_against_brute_force():
    actions = np.array(list(itertools.product(range(4), repeat=2)))
    h = (np.arange(4000)[:, None] + 0.5) / 4000
    p, q = actions.T
    rates = np.log1p(4 * p / (1 + h * q)) + np.log1p(3 * q / (1 + h * p))

    def dual(table):
        def value(price):
            return (table - price * (p + q)).max(1).mean() + 3 * price

        return optimize.minimize_scalar(value, bounds=(0, 2), options={"xatol": 1e-9})

    gap, halves = levels.two_user_interference().gap(2), rates.reshape(2, -1, 16).mean(1)
    pairs = np.add.outer(*halves)[np.add.outer(p + q, p + q) <= 6]
    assert holds(gap.optimum, dual(rates).fun, 1e-7)
    assert holds(gap.dual, dual(halves).fun, 1e-7)
    assert holds(gap.price, dual(halves).x, 1e-6)
    assert holds(gap.parameterised, pairs.max() / 2, 1e-7)
    assert holds(gap.lipschitz, math.log(5))
    assert gap.gap.high - gap.gap.low < 2e-5


@given(st.lists(st.fractions(0, 8), min_size=1, max_size=4), st.fractions(Fraction(1, 9), 4))
def test_the_knapsack_is_the_best_feasible_policy(gains, budget):
    atoms = levels.staircase_on_atoms(gains, budget)
    value, policy = atoms.best_policy(atoms.low)

    def rate(powers):
        return Fraction(int(atoms.low[range(len(gains)), powers].sum()), len(gains))

    policies = itertools.product(range(4), repeat=len(gains))
    assert value == rate(policy) == max(rate(p) for p in policies if sum(p) <= budget * len(gains))
    assert sum(policy) <= budget * len(gains)


def test_universality_by_hand():
    corners = list(itertools.product((0, 1), repeat=2))
    assert universality(corners, corners, sum) == 1
    assert universality(corners, corners, max) == Fraction(3, 4)
    assert universality(corners, [(0, 0)], sum) == 2
