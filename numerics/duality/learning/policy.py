"""The parameterisation phi(h, theta): ReLU networks that set a truncated Gaussian."""

import itertools
import math
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import logit, ndtr, ndtri

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.checkpoints import load_tensors, tensor_file
from powerproof.outputs import write_tensor_file

WIDEST_SPREAD = 10**-0.75
"""As a fraction of p_max. The paper caps the variance at sqrt(10) for p_max = 10."""

_KIND = "primal-dual policy"


class Policy(torch.nn.Module):
    """A network that primal-dual learning trained. Get one from `Result.policy` or `Policy.load`.

    `policy.act(h)` gives the powers for a batch of channel states, and `policy.save(path)` writes
    the policy to a file. It holds one network for each action if the problem is `local`, and
    otherwise one network for all of them.
    """

    centre: torch.Tensor
    unit: torch.Tensor
    deviation: torch.Tensor
    least_spread: torch.Tensor

    def __init__(
        self,
        *,
        channel_shape: list[int],
        actions: int,
        p_max: float,
        hidden: list[int],
        local: bool,
        random: bool,
        plain: bool,
    ) -> None:
        """`plain` is the paper's (17) to the letter: raw inputs and no biases."""
        super().__init__()
        self.description = {
            "channel_shape": channel_shape,
            "actions": actions,
            "p_max": p_max,
            "hidden": hidden,
            "local": local,
            "random": random,
            "plain": plain,
        }
        self.channel_shape, self.actions, self.p_max = tuple(channel_shape), actions, p_max
        self.random, self.plain = random, plain
        self.networks = actions if local else 1
        features = math.prod(channel_shape)
        widths = [features // self.networks, *hidden, 2 * actions // self.networks]
        self.weights = torch.nn.ParameterList(
            torch.zeros(self.networks, *pair) for pair in itertools.pairwise(widths)
        )
        self.biases = torch.nn.ParameterList(
            torch.nn.Parameter(torch.zeros(self.networks, 1, width), requires_grad=not plain)
            for width in widths[1:]
        )
        # Indexing a ParameterList costs more than these small products do.
        self._layers = list(zip(self.weights, self.biases, strict=True))
        for name in ("centre", "unit", "deviation"):
            self.register_buffer(name, torch.ones(features, dtype=torch.float64))
        self.register_buffer("least_spread", torch.zeros((), dtype=torch.float64))

    @torch.no_grad()
    def initialise(self, rng: np.random.Generator, pilot: Floats, level: float) -> None:
        """Fit the input scaling to `pilot` channels, and start near `level` times p_max."""
        self.least_spread.fill_(level / 100)
        for weight, _ in self._layers:
            bound = weight.shape[1] ** -0.5
            weight.copy_(torch.from_numpy(rng.uniform(-bound, bound, tuple(weight.shape))))
        if self.plain:
            return
        flat = pilot.reshape(len(pilot), -1)
        median, mean = np.median(np.abs(flat), axis=0), np.abs(flat).mean(0)
        unit = np.select([median > 0, mean > 0], [median, mean], 1.0)
        squashed = np.arcsinh(flat / unit)
        self.unit.copy_(torch.from_numpy(unit))
        self.centre.copy_(torch.from_numpy(squashed.mean(0)))
        varies = np.ptp(squashed, axis=0) > 0
        self.deviation.copy_(torch.from_numpy(np.where(varies, squashed.std(0), 1.0)))
        # Each unit starts active on part of the data. With four units in a layer, a random
        # start now and then leaves a user's whole network dead, and its power constant.
        signal = self._inputs(pilot)
        for weight, bias in self._layers[:-1]:
            before = signal @ weight
            deviation = before.std(1, keepdim=True)
            weight /= torch.where(deviation > 1e-6, deviation, 1.0)
            offset = torch.from_numpy(rng.uniform(-0.5, 1.0, tuple(bias.shape)))
            bias.copy_(offset - (signal @ weight).mean(1, keepdim=True))
            signal = torch.relu(signal @ weight + bias)
        weight, bias = self._layers[-1]
        weight *= 0.1
        bias[..., 0::2] = float(logit(level))
        bias[..., 1::2] = float(logit(min(level / 2 / WIDEST_SPREAD, 0.9)))

    def forward(self, h: Floats) -> torch.Tensor:
        """(n, actions, 2) sigmoid outputs, which `distribution` turns into mean and spread."""
        signal = self._inputs(h)
        for weight, bias in self._layers[:-1]:
            signal = torch.baddbmm(bias, signal, weight).relu_()
        weight, bias = self._layers[-1]
        outputs = torch.baddbmm(bias, signal, weight).sigmoid_()
        return outputs.transpose(0, 1).reshape(len(h), self.actions, 2)

    def distribution(self, outputs: torch.Tensor) -> tuple[Floats, Floats]:
        """The mean and spread of the Gaussian before truncation, as fractions of p_max."""
        values = outputs.detach().cpu().numpy().astype(np.float64)
        return values[..., 0], float(self.least_spread) + WIDEST_SPREAD * values[..., 1]

    def act(self, h: ArrayLike, seed: int | np.random.Generator = 0) -> Floats:
        """Powers for a batch of channel states. A policy-gradient policy draws them at random."""
        states = np.asarray(h, dtype=np.float64)
        if states.shape[1:] != self.channel_shape:
            raise InputError(
                f"the policy takes a batch of channel states of shape {self.channel_shape}, "
                f"not an array of shape {states.shape}"
            )
        if not (states.size and np.isfinite(states).all()):
            raise InputError("the policy needs at least one channel state, and only finite ones")
        with torch.no_grad():
            mean, spread = self.distribution(self.forward(states))
        if not self.random:
            return self.p_max * mean
        return self.p_max * draw_truncated(np.random.default_rng(seed), mean, spread)

    def save(self, path: Path | str) -> None:
        """Write the policy as a safetensors file. It replaces only a policy that we wrote."""
        write_tensor_file(Path(path), _KIND, self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the file that `save` writes."""
        return tensor_file(_KIND, self.state_dict(), self.description)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Read a file that `save` wrote, or the policy.safetensors of a run."""
        tensors, description = load_tensors(Path(path), _KIND)
        try:
            policy = cls(**description)
            policy.load_state_dict(tensors)
        except (TypeError, RuntimeError):
            raise InputError(f"{path} is damaged: its weights do not fit its layers") from None
        return policy

    def _inputs(self, h: Floats) -> torch.Tensor:
        flat = torch.tensor(h.reshape(len(h), -1), device=self.unit.device)
        if not self.plain:
            flat = (torch.asinh(flat / self.unit) - self.centre) / self.deviation
        grouped = flat.reshape(len(h), self.networks, -1).transpose(0, 1)
        return grouped.to(self._layers[0][0].dtype)


def draw_truncated(rng: np.random.Generator, mean: Floats, spread: Floats) -> Floats:
    """One draw from each Gaussian, cut to [0, 1]."""
    low, high = ndtr(-mean / spread), ndtr((1 - mean) / spread)
    drawn: Floats = mean + spread * ndtri(low + (high - low) * rng.random(mean.shape))
    return drawn.clip(0, 1)
