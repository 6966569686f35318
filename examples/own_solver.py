"""A property of running code: your own solver, over random channels."""

import numpy as np

from powerproof.numerics import optimum, sum_rate
from powerproof.numerics.strategies import channels
from powerproof.verify import at_most, claim, holds_on


def my_solver(gains):
    """The better of all links on and the strongest link alone."""
    options = np.stack([np.ones(len(gains)), np.eye(len(gains))[np.diag(gains).argmax()]])
    return options[sum_rate(gains, options).argmax()]


def reaches_the_optimum(gains):
    """No powers give a higher rate than the solver's."""
    best = optimum(gains, tol=1e-6).rate
    return at_most(best, sum_rate(gains, my_solver(gains)), tolerance=1e-9)


@claim(faults={"four users": {"users": 4}})
def optimal_for_two_users(*, users=2):
    """With two users, the solver finds the optimum."""
    return holds_on(channels(users=users), reaches_the_optimum, scope=f"K = {users}")
