"""An objective at a network's outputs: exactly, for validation, and smoothed, for training."""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from powerproof.numerics import formulas
from powerproof.numerics.instances import Floats
from powerproof.numerics.learners.constraints import allowed, reachable, switched
from powerproof.numerics.learners.samples import Samples, Singles
from powerproof.numerics.learners.steps import Reward
from powerproof.numerics.learners.units import pieces
from powerproof.numerics.learners.validation import mean_rate
from powerproof.numerics.objectives import Objective

SHARPNESS = 20
"""Training raises a mean of the rates to the power -20, since the least alone teaches one link."""


def usable_fractions(
    objective: Objective, snr: Floats, limits: Floats, outputs: NDArray[np.floating]
) -> Floats:
    """The outputs, rounded or moved to meet the objective's constraints."""
    arrays = [torch.tensor(array, dtype=torch.float64) for array in (snr, limits, outputs)]
    fractions = (
        switched(objective, *arrays[1:]) if objective.on_off else allowed(objective, *arrays)
    )
    return fractions.numpy()


def mean_value(objective: Objective, samples: Samples, outputs: Singles) -> float:
    if objective.is_plain:
        return mean_rate(samples, outputs)
    total = 0.0
    for rows in pieces(*samples.weights.shape):
        snr, limits, weights = _in_doubles(samples[rows])
        fractions = usable_fractions(objective, snr, limits, outputs[rows])
        rates = objective.rates(snr, fractions)
        total += objective.value_of_rates(rates, fractions * limits, weights).sum()
    return float(total / len(samples))


def has_solution(objective: Objective, samples: Samples) -> NDArray[np.bool_]:
    """For each sample, whether some powers meet the constraints and have a finite value."""
    found = np.ones(len(samples), bool)
    for rows in pieces(*samples.weights.shape):
        if objective.min_rate is not None:
            snr, limits, _ = map(torch.tensor, _in_doubles(samples[rows]))
            found[rows] = reachable(objective, snr, limits).numpy()
    if objective.name == "proportional-fair":
        is_heard = np.diagonal(samples.amplitudes, axis1=1, axis2=2) > 0
        found &= ((is_heard & (objective.total_power != 0)) | (samples.weights == 0)).all(-1)
    return found


def reward_for(objective: Objective) -> Reward | None:
    return None if objective.is_plain else partial(_smoothed_value, objective)


def _smoothed_value(
    objective: Objective, amplitudes: Tensor, weights: Tensor, limits: Tensor, outputs: Tensor
) -> Tensor:
    """What a learner raises on each sample. It has a useful slope where the objective has none."""
    snr, weights, limits = amplitudes.double().square(), weights.double(), limits.double()
    fractions = allowed(objective, snr, limits, outputs.double())
    if objective.on_off:
        # Read as the chance of being on, an output gains nothing from lying between 0 and 1.
        direct, _ = formulas.split_gains(snr)
        _, heard = formulas.signal_and_interference(snr, fractions)
        when_on = objective.rates(direct.diag_embed(), torch.ones_like(direct), heard, xp=torch)
        rates = fractions * when_on
    else:
        rates = objective.rates(snr, fractions, xp=torch) + 1e-100
    if objective.name == "max-min":
        logs = torch.log(weights * rates + 1e-100)
        return torch.exp(-torch.logsumexp(-SHARPNESS * logs, -1) / SHARPNESS)
    value: Tensor = objective.value_of_rates(rates, fractions * limits, weights, xp=torch)
    return value


def _in_doubles(samples: Samples) -> tuple[Floats, Floats, Floats]:
    return samples.amplitudes.astype(float) ** 2, samples.limits, samples.weights.astype(float)
