"""Training as a job: a pure function from settings and labels to arrays."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from powerproof.numerics.learners.architectures import DenseNetwork, EquivariantNetwork, seeded
from powerproof.numerics.learners.recipe import Inputs, Recipe
from powerproof.numerics.learners.samples import Singles
from powerproof.numerics.learners.scenarios import Draw
from powerproof.numerics.learners.steps import Trainer
from powerproof.numerics.training.threads import one_thread

Arrays: TypeAlias = dict[str, NDArray[Any]]
Design: TypeAlias = Inputs | Literal["equivariant"]
"""The equivariant network, or the dense one with these inputs."""


def train_trial(
    *,
    design: Design,
    recipe: Recipe,
    unlabelled: Draw,
    labelled: Draw,
    labels: Singles,
    validation: Draw,
    steps: int,
    looks: int,
) -> Arrays:
    """The validation curve at `looks` even intervals, and the weights at its highest point."""
    with one_thread():
        pool, taught = unlabelled.samples(), labelled.samples()
        network = fresh_network(design, validation.scenario.users, recipe.seed)
        if isinstance(network, DenseNetwork):
            network.calibrate((taught if recipe.method == "sl" else pool).amplitudes)
        trainer = Trainer(
            network,
            recipe,
            unlabelled=pool,
            labelled=taught,
            labels=labels,
            validation=validation.samples(),
        )
        stops = {math.ceil(steps * look / looks) for look in range(1, looks + 1)}
        rates = []
        for index in range(steps):
            if not math.isfinite(trainer.step(index)):
                raise FloatingPointError(f"the loss is not finite at step {index + 1} of {recipe}")
            if index + 1 in stops:
                rates.append(trainer.observe()["validation_rate"])
    weights = {f"weights.{name}": value.numpy() for name, value in trainer.best_weights.items()}
    return {"steps": np.array(sorted(stops)), "rates": np.array(rates), **weights}


def fresh_network(design: Design, users: int, seed: int) -> torch.nn.Module:
    with seeded(seed):
        return (
            EquivariantNetwork() if design == "equivariant" else DenseNetwork(users, None, design)
        )


def trained_network(design: Design, users: int, trial: Arrays) -> torch.nn.Module:
    network = fresh_network(design, users, seed=0)
    names = network.state_dict()
    network.load_state_dict({name: torch.tensor(trial[f"weights.{name}"]) for name in names})
    return network
