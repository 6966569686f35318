"""Plain gradient descent: by the hand-derived gradient on any numbers, and by autograd in torch."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np

from powerproof.numerics.formulas import Array
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks.functions import torch_functions
from powerproof.numerics.networks.model import Weights, squared_norm
from powerproof.numerics.networks.objectives import Objective

SomeObjective = TypeVar("SomeObjective", bound=Objective)


def descend(objective: Objective, weights: Weights, step: Any, steps: int) -> Iterator[list[Array]]:
    """Gradient descent with the hand-derived gradient, on floats, tensors or exact terms.

    It yields the starting `weights`, and then the weights after each step of size `step`.

    >>> import numpy as np
    >>> objective = Supervised(Network(), amplitudes=np.ones((1, 1, 1)), labels=np.ones((1, 1)))
    >>> [w[0].item() for w in descend(objective, [np.zeros((1, 1))], step=0.25, steps=2)]
    [0.0, 0.5, 0.75]
    """
    yield list(weights)
    for _ in range(steps):
        gradient = objective.gradient(weights)
        weights = [layer - slope * step for layer, slope in zip(weights, gradient, strict=True)]
        yield weights


@dataclass(frozen=True)
class Trajectory:
    """What `train` returns: the loss and the gradient's squared norm, and the last weights.

    Entry 0 of each array belongs to the starting weights, and entry m to those after m steps.
    """

    losses: Floats
    squared_gradients: Floats
    weights: list[Floats]
    """The last iterate."""


def train(objective: Objective, weights: Weights, step: float, steps: int) -> Trajectory:
    """Gradient descent with torch's autograd in float64, from an objective and weights in numpy.

    It takes `steps` steps of size `step`, and returns their `Trajectory`.

    >>> import numpy as np
    >>> objective = Supervised(Network(), amplitudes=np.ones((1, 1, 1)), labels=np.ones((1, 1)))
    >>> train(objective, [np.zeros((1, 1))], step=0.25, steps=2).losses.tolist()
    [1.0, 0.25, 0.0625]
    """
    import torch

    differentiable = on_torch(objective)
    layers = [torch.tensor(w, dtype=torch.float64, requires_grad=True) for w in weights]
    losses, squared_gradients = np.empty(steps + 1), np.empty(steps + 1)
    for m in range(steps + 1):
        loss = differentiable.loss(layers)
        gradient = torch.autograd.grad(loss, layers)
        losses[m], squared_gradients[m] = loss.item(), squared_norm(gradient).item()
        if m < steps:
            with torch.no_grad():
                for layer, slope in zip(layers, gradient, strict=True):
                    layer -= step * slope
    return Trajectory(losses, squared_gradients, [layer.detach().numpy() for layer in layers])


def on_torch(objective: SomeObjective) -> SomeObjective:
    """The same objective on float64 tensors, for autograd: `on_torch(objective).loss(tensors)`."""
    import torch

    data: dict[str, Any] = {
        field.name: torch.tensor(value, dtype=torch.float64)
        for field in fields(objective)
        if isinstance(value := getattr(objective, field.name), np.ndarray)
    }
    network = replace(objective.network, functions=torch_functions())
    return replace(objective, network=network, **data)
