"""Compiling each kernel when it is first needed, by using it on one link.

Each function returns the seconds that this took, which are not charged to the caller's time limit.
"""

import time
from functools import cache

import numpy as np

from powerproof.numerics.instances import instances
from powerproof.numerics.objectives import Objective
from powerproof.numerics.solvers.interface import Search
from powerproof.numerics.solvers.sum_rate.brackets import Brackets
from powerproof.numerics.solvers.sum_rate.groups import cluster
from powerproof.numerics.solvers.sum_rate.sweeps import sweep


def search(*, on_off: bool, on_paths: bool) -> float:
    started = time.monotonic()
    _solve_one_link(on_off, on_paths)
    return time.monotonic() - started


def groups() -> float:
    started, labels = time.monotonic(), np.zeros((1, 1), dtype=np.intp)
    cluster(np.zeros((1, 1, 1)), labels, labels)
    return time.monotonic() - started


@cache
def _solve_one_link(on_off: bool, on_paths: bool) -> None:
    brackets = Brackets(Search(instances([[1]]), Objective(on_off=on_off), tol=1))
    brackets.start(bound_roots=False)
    if on_paths:
        brackets.use_paths(brackets.unfinished())
    sweep(brackets, brackets.unfinished())
