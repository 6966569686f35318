import numpy as np
import pytest
import sympy
from hypothesis import given, settings

from powerproof.errors import InputError
from powerproof.numerics import rate_gradient, strategies, sum_rate
from powerproof.numerics.networks import Network, Sigmoid, SmoothLeakyRelu, Supervised, Unsupervised
from powerproof.numerics.symbolic import power_control, small_network


def test_the_rate_reads_like_the_paper():
    problem = power_control(2, noise=None, weights=[1, 0])
    assert str(problem.rate) == "log(g_11*p_1/(N_1 + g_12*p_2) + 1)"


def test_gradient_and_hessian_are_sympys_derivatives_of_the_rate():
    problem = power_control(2, gains=[[1, 2], [3, 4]], noise=None, weights=[2, 3])
    derivatives = sympy.Matrix([problem.rate.diff(p) for p in problem.powers])
    assert (derivatives - problem.gradient).applyfunc(sympy.cancel).is_zero_matrix
    second = sympy.hessian(problem.rate, list(problem.powers))
    at_a_point = problem.at(second - problem.hessian, ["1/2", "1/3"])
    assert at_a_point.subs(dict.fromkeys(problem.noise, 2)).is_zero_matrix


def test_a_hessian_with_a_zero_diagonal():
    problem = power_control(2, gains=[[3, 4], [4, 3]])
    off = sympy.Rational(512, 75)
    assert problem.at(problem.hessian, 0.125) == sympy.Matrix([[0, -off], [-off, 0]])


@settings(max_examples=8)
@given(strategies.problems(strategies.channels((1, 3))))
def test_the_expressions_agree_with_the_numerics(x):
    problem = power_control(len(x.gains), gains=x.gains, noise=x.noise, weights=x.weights)
    arguments = x.gains, x.powers, x.noise, x.weights
    rate = problem.at(problem.rate, x.powers) / sympy.log(2)
    gradient = problem.at(problem.gradient, x.powers) / sympy.log(2)
    assert float(rate) == pytest.approx(sum_rate(*arguments))
    assert [float(entry) for entry in gradient] == pytest.approx(rate_gradient(*arguments))


def test_the_kkt_system_finds_the_multipliers_of_a_corner():
    problem = power_control(2, gains=[[1, 100], [100, 4]])
    kkt = problem.kkt
    equations = [problem.at(e.lhs, [1, 0]) for e in kkt.stationarity + kkt.slackness]
    (multipliers,) = sympy.solve(equations, [*kkt.lower, *kkt.upper], dict=True)
    assert multipliers[kkt.upper[0]] == sympy.Rational(1, 2)
    assert multipliers[kkt.lower[1]] == 50 - sympy.Rational(4, 101)
    assert all(problem.at(c, [1, 0]).subs(multipliers) for c in kkt.conditions)
    assert not all(problem.at(c, [2, 0]).subs(multipliers) for c in kkt.feasibility)
    for power, equation in zip(problem.powers, kkt.stationarity, strict=True):
        assert sympy.cancel(kkt.lagrangian.diff(power) - equation.lhs) == 0


def test_decimals_are_read_as_typed():
    problem = power_control(1, gains=[[0.1]], noise="1/3", p_max=np.float32(0.2))
    assert problem.at(problem.gradient[0], 1) == sympy.Rational(3, 13)
    assert problem.p_max[0] == sympy.Rational(1, 5)


def test_gains_may_be_a_sympy_matrix_with_free_symbols():
    c = sympy.Symbol("c")
    problem = power_control(2, gains=sympy.Matrix([[1, c], [c, 1]]))
    assert problem.at(problem.rate, 1) == 2 * sympy.log(1 + 1 / (1 + c))


def test_a_small_networks_losses_agree_with_the_numerics():
    rng = np.random.default_rng(0)
    amplitudes, labels = rng.random((2, 2, 2)), rng.random((2, 2))
    weights = [rng.normal(size=(4, 2)), rng.normal(size=(2, 2))]
    layers = {"activation": SmoothLeakyRelu(), "output": Sigmoid()}
    net = small_network(2, 2, [2], **layers, amplitudes=amplitudes, labels=labels)
    assert not net.supervised_loss.atoms(sympy.Float)
    values = dict(zip(net.parameters, map(sympy.Float, np.concatenate(weights).flat), strict=True))
    network = Network(*layers.values())
    assert float(net.supervised_loss.xreplace(values)) == pytest.approx(
        Supervised(network, amplitudes, labels).loss(weights)
    )
    assert float(net.unsupervised_loss.xreplace(values)) == pytest.approx(
        Unsupervised(network, amplitudes).loss(weights)
    )


def test_the_default_network_is_linear():
    assert str(small_network(1, 1).supervised_loss) == "(W1_11*h_111 - y_11)**2"
    assert len(set(small_network(4, 1).parameters)) == 64


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: power_control(0), "users must be from 1 to 9"),
        (lambda: power_control(50), "users must be from 1 to 9"),
        (lambda: power_control(2, gains=[1, 2]), r"one value or have shape \(2, 2\)"),
        (lambda: power_control(2, noise=0), "noise must be positive"),
        (lambda: power_control(2, weights=-1), "weights must be finite and non-negative"),
        (lambda: power_control(1, gains=[[np.nan]]), "gains must hold finite real numbers"),
        (lambda: power_control(1, gains=[[1j]]), "gains must hold finite real numbers"),
        (lambda: small_network(3, 2, [9, 9]), "at most 100 weights in 4 layers, not 189 in 3"),
        (lambda: small_network(1, 1, [1] * 20), "not 21 in 21"),
    ],
)
def test_bad_input_is_named(build, message):
    with pytest.raises(InputError, match=message):
        build()
