"""From a network's outputs to powers that meet an objective's constraints.

Everything is a float64 tensor in the networks' units: `snr[n, k, j]` is what receiver k hears of
transmitter j at full power, over the noise, and powers are fractions of `limits`.
"""

import math

import torch
from torch import Tensor

from powerproof.errors import InputError
from powerproof.numerics import formulas
from powerproof.numerics.objectives import Objective

MARGIN = 1e-9
"""Constraints are aimed this far inside, so that rounding does not break them."""


def require_learnable(objective: Objective) -> None:
    if objective.on_off and (
        objective.min_rate is not None or objective.name in ("max-min", "proportional-fair")
    ):
        raise InputError(
            "with minimum rates or a fair objective, a link that needs a rate must be on, so "
            "there is no on/off policy to learn; leave out on/off, or use solve"
        )
    if objective.settings() != objective.for_samples(slice(0)).settings():
        raise InputError("a network does not see min_rate, so it must be the same in every sample")


def allowed(objective: Objective, snr: Tensor, limits: Tensor, outputs: Tensor) -> Tensor:
    """The outputs themselves if they meet the constraints, and otherwise powers that do.

    The minimum rates say x >= F x + u, so x = (1 - F)^-1 (u + slack) for a slack >= 0. We drop the
    negative part of the outputs' slack, and shrink the rest until the powers fit their limits.
    Where no powers reach the minimum rates, only the limits are met.
    """
    least, extra = torch.zeros_like(outputs), outputs
    if objective.min_rate is not None:
        possible = reachable(objective, snr, limits)[:, None]
        coupling, floor = _requirements(objective, snr)
        coupling, floor = coupling * possible[..., None], floor * possible
        slack = torch.relu(outputs - floor - (coupling @ outputs[..., None])[..., 0])
        least, extra = _fixed_point(coupling, floor), _fixed_point(coupling, slack)
    crowding = (extra / (1 - least)).amax(-1)
    if objective.total_power is not None:
        spare = objective.total_power * (1 - MARGIN) - (least * limits).sum(-1)
        crowding = crowding.maximum((extra * limits).sum(-1) / spare.clamp_min(1e-100))
    fractions = least + extra / crowding.clamp_min(1)[:, None]
    return fractions.clamp(max=float(objective.total_power != 0))


def switched(objective: Objective, limits: Tensor, outputs: Tensor) -> Tensor:
    """Full power above a half, for the highest outputs that fit the total. NaN stays NaN."""
    on = outputs.round()
    if objective.total_power is None:
        return on
    order = outputs.argsort(dim=-1, descending=True, stable=True)
    fits = (on * limits).gather(-1, order).cumsum(-1) <= objective.total_power
    return on * torch.empty_like(fits).scatter(-1, order, fits)


def reachable(objective: Objective, snr: Tensor, limits: Tensor) -> Tensor:
    """For each sample, whether some powers meet the minimum rates with a margin to spare."""
    coupling, floor = _requirements(objective, snr)
    least = _fixed_point(coupling, floor)
    possible = ((least >= floor) & (least < 1)).all(-1)
    if objective.total_power is not None and objective.min_rate is not None:
        possible &= (least * limits).sum(-1) < objective.total_power * (1 - 2 * MARGIN)
    if objective.sinr_cap is not None:
        possible &= (_targets(objective, snr) <= objective.sinr_cap * (1 + MARGIN)).all(-1)
    return possible


def _targets(objective: Objective, snr: Tensor) -> Tensor:
    rates = torch.tensor(objective.minimum_rates(snr.shape[:2]), device=snr.device)
    # No channel that the learners take carries 100 bit/s/Hz, and more would overflow.
    return objective.snr_gap * torch.expm1(rates.clamp(max=100) * math.log(2)) * (1 + MARGIN)


def _requirements(objective: Objective, snr: Tensor) -> tuple[Tensor, Tensor]:
    """F and u."""
    direct, cross = formulas.split_gains(snr)
    floor = _targets(objective, snr) / direct.clamp_min(1e-100)
    return floor[..., None] * cross, floor


def _fixed_point(coupling: Tensor, floor: Tensor) -> Tensor:
    identity = torch.eye(floor.shape[-1], dtype=floor.dtype, device=floor.device)
    solution: Tensor = torch.linalg.solve_ex(identity - coupling, floor[..., None]).result
    # Elimination gets tiny powers beside large ones only roughly. These steps cancel nothing.
    for _ in range(3):
        solution = coupling @ solution + floor[..., None]
    return solution[..., 0]
