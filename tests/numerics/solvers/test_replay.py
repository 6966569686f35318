"""Every step of small search trees, checked in rational and ball arithmetic.

The kernel is run one box at a time. Whatever lies in a box and in none of its children must hold
no local maximum or be bounded by `upper`. The check shares no code with the solver.
"""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from powerproof.numerics import rayleigh
from powerproof.numerics.instances import instances
from powerproof.numerics.solvers.normalised import normalised
from powerproof.numerics.solvers.sum_rate.pruning import ALLOWANCE_IN_MARGINS, margin
from powerproof.numerics.solvers.sum_rate.search import (
    BELOW_ONE,
    BLEND,
    HIGH,
    LOW,
    OPEN,
    SAMPLE,
    SearchState,
    scratch,
    search,
)


def rational(value):
    return fmpq(*float(value).as_integer_ratio())


def upper_end(value):
    """The open end x < 1 is replayed as a closed one far nearer to 1 than any double."""
    return 1 - fmpq(1, 10**40) if value == BELOW_ONE else rational(value)


@dataclass
class Step:
    box: np.ndarray
    children: np.ndarray
    upper: float
    """In nats, for weights of at most 1."""


def grow_tree(given, gap):
    problem = normalised(instances(*given), slice(None))
    users = problem.direct.shape[1]
    allowance = ALLOWANCE_IN_MARGINS * margin(users) * (problem.weights * np.log1p(problem.direct))
    stack, _, cursor = memory = scratch(users)
    state = SearchState(
        np.array([gap]), np.zeros((1, users)), *np.zeros((2, 1)), np.zeros(1, np.int64)
    )

    def run(box):
        stack[0], cursor[:] = box, (0, 1, 0)
        search(problem, state, margin(users), 2, 1, memory)
        assert cursor[SAMPLE] == (cursor[OPEN] == 0)
        return stack[: cursor[OPEN]].copy()

    waiting = [np.array([[0], [1], [0.5]]) * np.ones(users)]
    if users % 2:  # the other way to start: by the first user that is at full power
        waiting = [waiting[0].copy() for _ in range(users)]
        for first, root in enumerate(waiting):
            root[LOW, first], root[HIGH, :first] = 1, BELOW_ONE
    while waiting:
        box = waiting.pop()
        children = run(box)
        waiting.extend(children)
        yield Step(box, children, state.thresholds[0] + allowance.sum())


class Referee:
    """What can be proved about one box of the problem as the user gave it."""

    def __init__(self, given, box):
        gains, noise, p_max, weights = (np.vectorize(rational, "O")(part[0]) for part in given)
        self.a = a = gains * p_max / noise[:, None]
        self.w, self.d = weights / max(weights), a.diagonal().copy()
        np.fill_diagonal(a, 0)
        self.box, self.users = box, range(len(a))
        self.low = np.array([rational(x) for x in box[LOW]])
        self.high = np.array([upper_end(x) for x in box[HIGH]])
        self.quiet, self.loud = 1 + a @ self.low, 1 + a @ self.high
        # Any non-negative prices give a valid bound, so floats may choose them.
        secants = np.array([rational(self.secant(k)) for k in self.users])
        self.charge, self.lift = secants @ a, secants * (self.loud - self.quiet)
        self.peaks = [self.peak(j, self.low[j], self.high[j]) for j in self.users]

    def rate(self, k, power, heard):
        return arb(self.w[k]) * arb(self.d[k] * power / heard).log1p()

    def secant(self, k):
        quiet, loud, blend = self.quiet[k], self.loud[k], self.box[BLEND, k]
        ends = self.low[k], self.high[k]
        at_low, at_high = (self.rate(k, x, quiet) - self.rate(k, x, loud) for x in ends)
        loss = (1 - blend) * at_low + blend * at_high
        return max(float(loss / arb(loud - quiet)), 0) if loud > quiet else 0

    def peak(self, j, first, last):
        values = []
        for heard, lift in (self.quiet[j], 0), (self.loud[j], self.lift[j]):
            level = self.w[j] / self.charge[j] - heard / self.d[j] if self.charge[j] else last
            x = min(max(level, first), last)
            values.append(self.rate(j, x, heard) + arb(lift - self.charge[j] * (x - self.low[j])))
        return values[0].max(values[1])

    def candidates(self, j):
        """Closed intervals that hold x_j at every local maximum in the box."""
        w, d, a = self.w, self.d, self.a[:, j]
        weakest, strongest = d * self.low, d * self.high
        least_price = a @ (w * (1 / self.loud - 1 / (self.loud + weakest)))
        most_price = a @ (w * (1 / self.quiet - 1 / (self.quiet + strongest)))
        first = min(w[j] / most_price - self.loud[j] / d[j], 1) if most_price else 1
        last = max(w[j] / least_price - self.quiet[j] / d[j], 0) if least_price else 1
        first, last = max(first, self.low[j]), min(last, self.high[j])

        curvature = (a * a) @ (w * (1 / self.loud**2 - 1 / (self.loud + weakest) ** 2))
        price = min(w[j] * d[j] / (self.quiet[j] + weakest[j]), most_price)
        shares = np.delete(w * strongest / (strongest + 2 * self.quiet), j).sum()
        on_off = w[j] * curvature > price**2 or shares < w[j]
        pieces = [(x, x) for x in (0, 1) if first <= x <= last] if on_off else [(first, last)]
        return [(x, y) for x, y in pieces if x <= y]

    def may_keep_only(self, j, kept, upper):
        """Whether x_j can be confined to the sorted closed intervals `kept`."""
        others = sum(self.peaks[:j] + self.peaks[j + 1 :])
        edges = [-1, *(x for low, high in kept for x in (rational(low), upper_end(high))), 2]
        return all(
            others + self.peak(j, max(first, after), min(last, before)) <= upper
            for after, before in zip(edges[::2], edges[1::2], strict=True)
            for first, last in self.candidates(j)
            if after < before and first < before and last > after
        )

    def accepts(self, children, upper):
        if not len(children):
            monotone = sum(self.rate(k, self.high[k], self.quiet[k]) for k in self.users)
            return monotone <= upper or any(self.may_keep_only(j, [], upper) for j in self.users)
        ranges = [sorted({tuple(c[[LOW, HIGH], j]) for c in children}) for j in self.users]
        is_product = math.prod(map(len, ranges)) == len(children)
        return is_product and all(self.may_keep_only(j, ranges[j], upper) for j in self.users)


def accepted(given, step):
    with ctx.workprec(128):
        return Referee(given, step.box).accepts(step.children, step.upper)


@pytest.mark.parametrize(("users", "gap"), [(2, 1e-9), (3, 1e-9), (4, 1e-6), (5, 1e-2)])
def test_every_step_is_justified(draw, users, gap):
    for seed in range(4):
        given = draw(users, 1, seed)
        steps = list(grow_tree(given, gap))
        assert steps
        assert all(accepted(given, step) for step in steps)


def test_the_referee_rejects_wrong_steps():
    given = 100 * rayleigh(5, 1, seed=0), *np.ones((3, 1, 5))
    steps = list(grow_tree(given, 1e-2))
    splits = [step for step in steps if len(step.children) == 2]
    shaved = [s.children * np.array([[1], [0.999], [1]]) for s in splits]
    for wrong in (
        [Step(s.box, s.children, s.upper * 0.9) for s in steps],
        [Step(s.box, s.children[:1], s.upper) for s in splits],
        [Step(s.box, s.children[:0], s.upper) for s in splits],
        [Step(s.box, children, s.upper) for s, children in zip(splits, shaved, strict=True)],
    ):
        assert not all(accepted(given, step) for step in wrong)
