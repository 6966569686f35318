"""Training steps for any torch module, on any device."""

import math

import torch
from torch import Tensor, nn

from powerproof.numerics import formulas
from powerproof.numerics.learners.checkpoints import Tensors, optimiser_state, restore_optimiser
from powerproof.numerics.learners.forward import forward, on_device_of, seeded
from powerproof.numerics.learners.recipe import Recipe
from powerproof.numerics.learners.samples import Batch


def batch_loss(network: nn.Module, batch: Batch) -> Tensor:
    """Minus (14) on one batch, per row: (4) if it has no labels, and (3) if it has only labels."""
    amplitudes, weights, labels = (
        on_device_of(network, array) for array in (batch.amplitudes, batch.weights, batch.labels)
    )
    fractions = forward(network, amplitudes, weights)
    split = len(amplitudes) - len(labels)
    nats: Tensor = formulas.sum_rate(
        amplitudes[:split].square(), fractions[:split], 1, weights[:split], log1p=torch.log1p
    )
    error = (fractions[split:] - labels).square().sum()
    return (batch.label_weight * error - nats.sum() / math.log(2)) / len(amplitudes)


class AutogradDescent:
    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self._network = network
        self._parameters = list(network.parameters())
        self._max_norm = recipe.max_gradient_norm
        self._optimiser: torch.optim.Optimizer = (
            torch.optim.Adam(self._parameters, fused=True)
            if recipe.optimiser == "adam"
            else torch.optim.RMSprop(self._parameters, foreach=True)
        )

    def step(self, batch: Batch, learning_rate: float) -> float:
        self._network.train()
        self._optimiser.zero_grad()
        with seeded(batch.seed, self._parameters[0].device):
            loss = batch_loss(self._network, batch)
        loss.backward()
        if self._max_norm is not None:
            nn.utils.clip_grad_norm_(self._parameters, self._max_norm, foreach=True)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        return loss.item()

    def forget(self) -> None:
        self._optimiser.state.clear()

    def state(self) -> Tensors:
        return optimiser_state(self._optimiser)

    def restore(self, state: Tensors) -> None:
        restore_optimiser(self._optimiser, state)
