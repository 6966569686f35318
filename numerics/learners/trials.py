"""Training as a job: a pure function from settings and labels to arrays."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray

from powerproof.numerics.learners.architectures import DenseNetwork, EquivariantNetwork, seeded
from powerproof.numerics.learners.recipe import Inputs, Recipe
from powerproof.numerics.learners.samples import Samples, Singles
from powerproof.numerics.learners.scenarios import Draw
from powerproof.numerics.learners.steps import Trainer
from powerproof.numerics.learners.validation import Validation, mean_rate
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
    """For `soft` and for `rounded` outputs: the validation curve, and the weights at its peak.

    The curves have `looks` points, at even intervals. Rounding changes no step of the training.
    """
    with one_thread():
        pool, taught = unlabelled.samples(), labelled.samples()
        network = fresh_network(design, validation.scenario.users, recipe.seed)
        if isinstance(network, DenseNetwork):
            network.calibrate((taught if recipe.method == "sl" else pool).amplitudes)
        held_out = validation.samples()
        judges = {
            "soft": Validation(held_out),
            "rounded": Validation(held_out, _rounded_rate),
        }
        trainer = Trainer(
            network,
            recipe,
            unlabelled=pool,
            labelled=taught,
            labels=labels,
            validation=judges["soft"],
        )
        stops = {math.ceil(steps * look / looks) for look in range(1, looks + 1)}
        curves: dict[str, list[float]] = {outputs: [] for outputs in judges}
        for index in range(steps):
            if not math.isfinite(trainer.step(index)):
                raise FloatingPointError(f"the loss is not finite at step {index + 1} of {recipe}")
            if index + 1 in stops:
                for outputs, judge in judges.items():
                    curves[outputs].append(judge.score(network))
    result = {"steps": np.array(sorted(stops))}
    for outputs, judge in judges.items():
        result[f"curve.{outputs}"] = np.array(curves[outputs])
        result |= {f"{outputs}.{name}": value.numpy() for name, value in judge.best_weights.items()}
    return result


def _rounded_rate(samples: Samples, outputs: Singles) -> float:
    return mean_rate(samples, outputs.round())


def fresh_network(design: Design, users: int, seed: int) -> torch.nn.Module:
    with seeded(seed):
        return (
            EquivariantNetwork() if design == "equivariant" else DenseNetwork(users, None, design)
        )


def trained_network(design: Design, users: int, weights: Arrays) -> torch.nn.Module:
    network = fresh_network(design, users, seed=0)
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network
