"""Eisen's model-free primal-dual iteration (12)-(15), with (13) corrected.

theta  <- theta + Adam(estimate of the gradient of lambda . E f)             (12)
x      <- clip(x + gamma_x (grad g0 + mu . grad g - lambda), X)              (13)
lambda <- max(0, lambda - gamma_lambda (f - x))                              (14)
mu     <- max(0, mu - gamma_mu g(x))                                         (15)
"""

import math

import numpy as np
import torch

from powerproof.errors import InputError
from powerproof.numerics.duality import formulas
from powerproof.numerics.duality.learning.curve import curve_row
from powerproof.numerics.duality.learning.estimators import ESTIMATORS, accumulate_gradient
from powerproof.numerics.duality.learning.policy import GaussianPolicy
from powerproof.numerics.duality.learning.settings import Settings, decay_at, require_small_batch
from powerproof.numerics.duality.problem import Problem
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.checkpoints import (
    Tensors,
    optimiser_state,
    prefixed,
    restore_optimiser,
    under,
)

PILOT_SAMPLES = 1024
BATCH = 32
HALF_LIFE = 1000
SLOWEST = 0.01
"""The steps stop decaying at this fraction of their start."""


class PrimalDual:
    """The iterates theta (in `policy`), x, lambda (`prices`) and mu, and one step on them."""

    def __init__(self, problem: Problem, settings: Settings, device: torch.device) -> None:
        if problem.allowed.restricted:
            raise InputError("levels, on_off and total_power need the method 'gated'")
        self.problem, self.settings, self.batch = problem, settings, settings.batch or BATCH
        self.half_life = settings.half_life or HALF_LIFE
        rng = np.random.default_rng([settings.seed, 0, 0])
        pilot = problem.draw(rng, PILOT_SAMPLES)
        require_small_batch(self.batch, problem.actions * problem.numbers_per_channel())
        default_widths = (8, 4) if problem.local else (64, 32)
        self.policy = GaussianPolicy(
            channel_shape=list(pilot.shape[1:]),
            actions=problem.actions,
            p_max=float(problem.p_max),
            hidden=list(default_widths if settings.hidden is None else settings.hidden),
            local=problem.local,
            random=settings.estimator.endswith("policy-gradient"),
            plain=settings.literal,
        )
        self.level = _starting_level(problem, pilot[:256])
        self.policy.initialise(rng, pilot, self.level)
        self.policy.to(device)
        worth = self._start(problem.f(self.policy.act(pilot, rng), pilot))
        self.optimiser = torch.optim.Adam(
            [parameter for parameter in self.policy.parameters() if parameter.requires_grad],
            maximize=True,
            fused=True,
            # A short memory lets a user whose sigmoid has saturated at silence come back.
            betas=(0.9, 0.999 if settings.literal else 0.95),
            eps=1e-8 * (1 if settings.literal else worth),
        )
        self.recent = np.zeros(len(self.x) + 1)
        """The sum of f since the last row of the curve, then the number of batches in it."""

    def _start(self, performance: Floats) -> float:
        """Set the iterates, and steps that do not depend on units. Returns the size of g0."""
        low, high = self.problem.box
        self.x = performance.mean(0).clip(low, high)
        size = np.maximum(np.sqrt((performance**2).mean(0)), np.abs(self.x))
        self.scale = np.where(size > 0, size, 1.0)
        self.problem.g0(self.x)
        first, _ = self.problem.slopes(self.x, self.scale)
        worth, *reach = np.abs(first) @ self.scale
        worth = worth or 1.0
        # Starting at the utility's gradient makes x stationary. For a linear g0, (13) and (14)
        # orbit, and a large step in x with a small one in lambda keeps lambda near this value.
        self.prices = first[0].clip(0)
        self.mu = np.zeros(len(reach))
        price_scale = np.where(self.prices > 0, self.prices, worth / self.scale)
        self.x_step = 5 * self.scale / price_scale
        self.price_step = price_scale / self.scale
        # Each mu bids against the prices of the components that its constraint moves.
        bid = np.abs(first[1:]) @ (self.scale**2 * price_scale)
        self.mu_step = np.array(
            [b / r**3 if r > 0 else 1.0 for b, r in zip(bid, reach, strict=True)]
        )
        if self.settings.literal:
            self.x = np.clip(0.0, low, high)
            self.prices, self.mu = np.ones_like(self.prices), np.ones_like(self.mu)
            self.x_step = np.full_like(self.x, self.settings.learning_rate)
            self.price_step, self.mu_step = np.ones_like(self.x), np.ones_like(self.mu)
        return float(worth)

    def step(self, index: int) -> float:
        problem, settings = self.problem, self.settings
        rng = np.random.default_rng([settings.seed, 1, index])
        decay = decay_at(index, self.half_life, SLOWEST)

        self.optimiser.param_groups[0]["lr"] = settings.learning_rate
        if not settings.literal:
            self.optimiser.param_groups[0]["lr"] *= decay
            # The spread must outlast Adam's jitter, or a policy that slips below a step in f
            # never samples the other side again. But while that noise keeps g out of reach, mu
            # winds up, so with constraints g it ends sooner.
            exploring = decay**2 if len(self.mu) else decay
            self.policy.least_spread.fill_(self.level * max(exploring / 2, SLOWEST))
        self.optimiser.zero_grad()
        h = problem.draw(rng, self.batch)
        estimator = ESTIMATORS[settings.estimator]
        accumulate_gradient(estimator, problem, self.policy, self.prices, h, rng)
        self.optimiser.step()

        first, second = problem.slopes(self.x, self.scale)
        direction = formulas.x_direction(
            first[0], first[1:], self.x, self.prices, self.mu, as_printed=settings.printed_x_update
        )
        # The curvature caps the step, since a logarithmic utility is very steep near zero.
        curvature = np.abs(second[0] + self.mu @ second[1:])
        self.x = (self.x + direction / (1 / self.x_step + curvature)).clip(*problem.box)

        h = problem.draw(rng, self.batch)
        powers = self.policy.act(h, rng)
        if not np.isfinite(powers).all():
            return math.nan
        observed = problem.f(powers, h).mean(0)
        rate = settings.dual_rate * decay
        shortfall = formulas.price_direction(observed, self.x)
        self.prices = (self.prices + rate * self.price_step * shortfall).clip(0)
        violation = formulas.mu_direction(problem.g(self.x))
        self.mu = (self.mu + rate * self.mu_step * violation).clip(0)

        self.recent += np.append(observed, 1)
        return -float(formulas.weighted(observed, self.prices))

    def observe(self) -> dict[str, float]:
        row = curve_row(self.problem, self.recent, self.x, self.prices, self.mu)
        self.recent = np.zeros_like(self.recent)
        return row

    def state(self) -> Tensors:
        return {
            **prefixed("policy", self.policy.state_dict()),
            **prefixed("optimiser", optimiser_state(self.optimiser)),
            **{name: torch.from_numpy(getattr(self, name)) for name in _VECTORS},
        }

    def restore(self, state: Tensors) -> None:
        self.policy.load_state_dict(under("policy", state))
        restore_optimiser(self.optimiser, under("optimiser", state))
        for name in _VECTORS:
            setattr(self, name, state[name].numpy())


_VECTORS = ("x", "prices", "mu", "recent")


def _starting_level(problem: Problem, pilot: Floats) -> float:
    """The largest of 1/4, 1/8, ... at which constant actions meet the lower ends of X.

    A start far over a power budget drives its price so high that every output saturates at zero.
    """
    low, _ = problem.box
    levels = 0.5 ** np.arange(2, 40)
    missed = [
        np.sum(
            problem.f(np.full((len(pilot), problem.actions), level * problem.p_max), pilot).mean(0)
            < low
        )
        for level in levels
    ]
    return float(levels[np.argmin(missed)])
