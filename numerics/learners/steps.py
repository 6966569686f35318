"""One training step of each of the four learners. They differ only in what goes into a batch."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from powerproof.numerics import formulas
from powerproof.numerics.learners.architectures import (
    DenseNetwork,
    forward,
    on_device_of,
    seeded,
)
from powerproof.numerics.learners.fused_rmsprop import DenseDescent
from powerproof.numerics.learners.recipe import Recipe
from powerproof.numerics.learners.samples import Batch, Samples, Singles
from powerproof.numerics.learners.validation import Validation
from powerproof.numerics.training.checkpoints import (
    Tensors,
    optimiser_state,
    prefixed,
    restore_optimiser,
    under,
)

Reward: TypeAlias = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
"""What to raise in place of the sum rates, from amplitudes, weights, limits and outputs."""


def batch_loss(network: nn.Module, batch: Batch, reward: Reward | None = None) -> Tensor:
    """Minus (14) on one batch, per row: (4) if it has no labels, and (3) if it has only labels."""
    amplitudes, weights, labels = (
        on_device_of(network, array) for array in (batch.amplitudes, batch.weights, batch.labels)
    )
    fractions = forward(network, amplitudes, weights)
    split = len(amplitudes) - len(labels)
    amplitudes, weights, outputs = amplitudes[:split], weights[:split], fractions[:split]
    if reward is None or not split:
        nats = formulas.sum_rate(amplitudes.square(), outputs, 1, weights, log1p=torch.log1p)
        value: Tensor = nats.sum() / math.log(2)
    else:
        limits = torch.tensor(batch.limits, device=outputs.device)
        value = reward(amplitudes, weights, limits, outputs).sum()
    error = (fractions[split:] - labels).square().sum()
    return (batch.label_weight * error - value) / len(fractions)


class AutogradDescent:
    def __init__(self, network: nn.Module, recipe: Recipe, reward: Reward | None = None) -> None:
        self._network, self._reward = network, reward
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
            loss = batch_loss(self._network, batch, self._reward)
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


class Trainer:
    """Trains `network` in place. Each observation offers its weights to `validation`."""

    def __init__(
        self,
        network: nn.Module,
        recipe: Recipe,
        *,
        unlabelled: Samples,
        labelled: Samples,
        labels: Singles,
        validation: Validation,
        reward: Reward | None = None,
    ) -> None:
        self._network, self._recipe = network, recipe
        self._labelled, self._labels, self._validation = labelled, labels, validation
        self._pool = labelled if recipe.method == "sl" else unlabelled
        self._descent = _descent(network, recipe, reward)
        self._shuffled: tuple[int, NDArray[np.int64]] = (-1, np.arange(0))
        self._loss_total, self._loss_count = 0.0, 0

    def step(self, index: int) -> float:
        if index == 0 and self._recipe.method == "pretrained":
            self._pretrain()
        loss = self._descent.step(self._batch(index), self._recipe.rate_at(index))
        self._loss_total += loss
        self._loss_count += 1
        return loss

    def observe(self) -> dict[str, float]:
        """The mean loss since the last call, and the present value on the validation set."""
        value = self._validation.score(self._network)
        loss = self._loss_total / self._loss_count
        self._loss_total, self._loss_count = 0.0, 0
        return {"loss": loss, self._validation.column: value}

    def state(self) -> Tensors:
        tallies = [self._loss_total, self._loss_count, self._validation.best_value]
        return {
            **prefixed("network", self._network.state_dict()),
            **prefixed("descent", self._descent.state()),
            **prefixed("best", self._validation.best_weights),
            "tallies": torch.tensor(tallies, dtype=torch.float64),
        }

    def restore(self, state: Tensors) -> None:
        self._network.load_state_dict(under("network", state))
        self._descent.restore(under("descent", state))
        self._validation.best_weights = under("best", state)
        self._loss_total, count, self._validation.best_value = state["tallies"].tolist()
        self._loss_count = int(count)

    def _pretrain(self) -> None:
        for index in range(self._recipe.pretrain_steps):
            labelled = self._labelled
            batch = Batch(labelled.amplitudes, labelled.weights, self._labels, seed=index)
            self._descent.step(batch, self._recipe.learning_rate)
        # The averages of a loss fitted to zero would make the first unsupervised steps huge.
        self._descent.forget()

    def _batch(self, index: int) -> Batch:
        rows = self._rows(index)
        drawn, seed = self._pool[rows], (self._recipe.seed * 1_000_003 + index) % 2**63
        if self._recipe.method == "sl":
            return Batch(drawn.amplitudes, drawn.weights, self._labels[rows], seed=seed)
        if self._recipe.method == "ssl":
            amplitudes = np.concatenate([drawn.amplitudes, self._labelled.amplitudes])
            weights = np.concatenate([drawn.weights, self._labelled.weights])
            return Batch(
                amplitudes, weights, self._labels, self._recipe.label_weight, seed, drawn.limits
            )
        return Batch(
            drawn.amplitudes, drawn.weights, self._labels[:0], seed=seed, limits=drawn.limits
        )

    def _rows(self, index: int) -> NDArray[np.int64]:
        """Each epoch's order follows from its number, so a checkpoint needs no generator state."""
        size = min(self._recipe.batch_size, len(self._pool))
        epoch, place = divmod(index, len(self._pool) // size)
        if self._shuffled[0] != epoch:
            generator = np.random.default_rng([self._recipe.seed, epoch])
            self._shuffled = epoch, generator.permutation(len(self._pool))
        return self._shuffled[1][place * size : (place + 1) * size]


def _descent(
    network: nn.Module, recipe: Recipe, reward: Reward | None
) -> DenseDescent | AutogradDescent:
    ordinary = all(
        p.is_cpu and p.dtype == torch.float32 and p.requires_grad for p in network.parameters()
    )
    plain_rmsprop = recipe.optimiser == "rmsprop" and recipe.max_gradient_norm is None
    plain_loss = reward is None or recipe.method == "sl"
    # A subclass may compute something else, which only autograd would follow.
    if type(network) is DenseNetwork and ordinary and plain_rmsprop and plain_loss:
        return DenseDescent(network)
    return AutogradDescent(network, recipe, reward)
