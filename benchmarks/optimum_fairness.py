"""Max-min and proportional fairness at K = 100: `optimum` against cvxpy. Times are CPU time.

cvxpy gets the problems in log powers and solves them with Clarabel, from its vectorised atoms. It
cannot state ln ln(1 + e^s), so for proportional fairness it gets tangents of that function. Max-min
is also solved by bisection on a linear program, to the tolerance or 1% if that is less.
Both sides get one channel in each call.
"""

import argparse
import time
import warnings

import cvxpy as cp
import numpy as np

from powerproof.numerics import link_rates, optimum, rayleigh
from powerproof.numerics.channels import D2D_NOISE, D2D_P_MAX, device_to_device

TOL = 0.01
TANGENTS_AT = np.arange(-12, 16, 0.5)


def log_sinr(snr, y):
    users = len(snr)
    # Noise takes the place of each link's own signal in the sum.
    others = 1 - np.eye(users)
    exponents = np.log(snr) * others + cp.multiply(others, cp.reshape(y, (1, users), order="C"))
    return np.log(snr.diagonal()) + y - cp.log_sum_exp(exponents, axis=1)


def solved(objective, constraints, y):
    problem = cp.Problem(cp.Maximize(objective), [y <= 0, *constraints])
    try:
        # Without this setting, Clarabel gives up on many of these problems.
        problem.solve(cp.CLARABEL, max_step_fraction=0.9)
    except cp.SolverError:
        return np.full(y.shape, np.nan)
    return np.minimum(np.exp(y.value), 1)


def geometric_program(snr):
    y = cp.Variable(len(snr))
    return solved(cp.min(log_sinr(snr, y)), [], y)


def tangents(snr):
    y, s, utility = (cp.Variable(len(snr)) for _ in range(3))
    nats = np.log1p(np.exp(TANGENTS_AT))
    slopes = 1 / ((1 + np.exp(-TANGENTS_AT)) * nats)
    lines = cp.outer(s, slopes) + (np.log(nats) - slopes * TANGENTS_AT)[None]
    return solved(cp.sum(utility), [s <= log_sinr(snr, y), utility <= cp.min(lines, axis=1)], y)


def bisection(snr):
    x, sinr = cp.Variable(len(snr), bounds=[0, 1]), cp.Parameter(nonneg=True)
    need = (1 + (snr - np.diag(snr.diagonal())) @ x) / snr.diagonal()
    problem = cp.Problem(cp.Maximize(cp.sum(x)), [x >= sinr * need])
    low, high, best = 0, np.log2(1 + snr.diagonal().min()), np.ones(len(snr))
    while high - low > min(TOL, 0.01 * high):
        middle = (low + high) / 2
        sinr.value = 2**middle - 1
        problem.solve(cp.HIGHS)
        if problem.status == cp.OPTIMAL:
            low, best = middle, np.clip(x.value, 0, 1)
        else:
            high = middle
    return best


def race(name, snr, objective, baseline):
    result = optimum(snr, objective=objective, tol=TOL)
    started, calls = time.process_time(), 0
    while time.process_time() - started < 0.3:
        for one in snr:
            optimum(one, objective=objective, tol=TOL)
        calls += len(snr)
    fast = (time.process_time() - started) / calls
    baseline(snr[0, :3, :3])
    started = time.process_time()
    powers = np.array([baseline(one) for one in snr])
    slow = (time.process_time() - started) / len(snr)
    answered = ~np.isnan(powers).any(-1)
    rates = link_rates(snr, np.where(answered[:, None], powers, 1))
    values = rates.min(-1) if objective == "max-min" else np.log(rates).sum(-1)
    assert np.all(result.converged & (values <= result.upper)), "the solvers disagree"
    print(
        f"| {objective} | {name} | {baseline.__name__} | {slow * 1e3:,.0f} ms "
        f"| {answered.sum()} | {(result.upper - values)[answered].max(initial=0):.1g} "
        f"| {fast * 1e3:.1f} ms "
        f"| {(result.upper - result.value).max():.1g} | {slow / fast:,.0f}x |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10, help="channels in each row")
    samples = parser.parse_args().samples
    # Clarabel calls some of its answers inaccurate. The gaps in the table say how far off they are.
    warnings.filterwarnings("ignore", message="Solution may be inaccurate")
    channels = {
        "Rayleigh": rayleigh(100, samples, seed=0),
        "Device to device": device_to_device(100, samples, seed=0) * D2D_P_MAX / D2D_NOISE,
    }
    print("| Objective | Channels | Model | cvxpy | Answers | Gap | `optimum` | Gap | Speed-up |")
    models = ("max-min", geometric_program), ("max-min", bisection), ("proportional-fair", tangents)
    for objective, baseline in models:
        for name, snr in channels.items():
            race(name, snr, objective, baseline)


if __name__ == "__main__":
    main()
