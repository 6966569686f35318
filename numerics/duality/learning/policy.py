"""The parameterisation phi(h, theta): small networks, and two ways to read their outputs."""

import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit, ndtr, ndtri

from powerproof.errors import InputError
from powerproof.formats import require_readable
from powerproof.numerics.duality.actions import ActionSet
from powerproof.numerics.instances import Floats
from powerproof.numerics.training.checkpoints import load_tensors, tensor_file
from powerproof.outputs import write_tensor_file

WIDEST_SPREAD = 10**-0.75
"""As a fraction of p_max. The paper caps the variance at sqrt(10) for p_max = 10."""

SCORE_GAIN = 3.0
"""Scores must grow far larger than the logarithms of powers, so they move this much faster."""

_KIND = "primal-dual policy"
_GATED_FORMAT = 2


class Policy(torch.nn.Module):
    """A network that primal-dual learning trained. Get one from `Result.policy` or `Policy.load`.

    `policy.act(h)` gives the powers for a batch of channel states, and `policy.save(path)` writes
    the policy to a file. It holds one network for each action if the problem is `local`, and
    otherwise one network for all of them.
    """

    unit: torch.Tensor
    centre: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, description: dict[str, Any], *, views: int, outputs: int) -> None:
        """The network sees each entry of h in `views` ways, and has `outputs` for each action."""
        super().__init__()
        self.description = description
        self.channel_shape = tuple(description["channel_shape"])
        self.actions: int = description["actions"]
        self.networks = self.actions if description["local"] else 1
        features = math.prod(self.channel_shape)
        widths = [
            views * features // self.networks,
            *description["hidden"],
            outputs * self.actions // self.networks,
        ]
        self.weights = torch.nn.ParameterList(
            torch.zeros(self.networks, *pair) for pair in itertools.pairwise(widths)
        )
        self.biases = torch.nn.ParameterList(
            torch.zeros(self.networks, 1, width) for width in widths[1:]
        )
        # Indexing a ParameterList costs more than these small products do.
        self._layers = list(zip(self.weights, self.biases, strict=True))
        self.register_buffer("unit", torch.ones(features, dtype=torch.float64))

    def act(self, h: ArrayLike, seed: int | np.random.Generator = 0) -> Floats:
        """Powers for a batch of channel states. A random policy draws them with `seed`."""
        states = np.asarray(h, dtype=np.float64)
        if states.shape[1:] != self.channel_shape:
            raise InputError(
                f"the policy takes a batch of channel states of shape {self.channel_shape}, "
                f"not an array of shape {states.shape}"
            )
        if not (states.size and np.isfinite(states).all()):
            raise InputError("the policy needs at least one channel state, and only finite ones")
        with torch.no_grad():
            return self._draw(self.forward(states), np.random.default_rng(seed))

    def save(self, path: Path | str) -> None:
        """Write the policy as a safetensors file. It replaces only a policy that we wrote."""
        write_tensor_file(Path(path), _KIND, self.to_bytes())

    def to_bytes(self) -> bytes:
        """The content of the file that `save` writes."""
        return tensor_file(_KIND, self.state_dict(), self.description)

    @staticmethod
    def load(path: Path | str) -> "Policy":
        """Read a file that `save` wrote, or the policy.safetensors of a run."""
        tensors, description = load_tensors(Path(path), _KIND)
        try:
            version = description.pop("format", 1)
            require_readable(path, version, _GATED_FORMAT)
            policy = (GatedPolicy if version == _GATED_FORMAT else GaussianPolicy)(**description)
            policy.load_state_dict(tensors)
        except (TypeError, RuntimeError):
            raise InputError(f"{path} is damaged: its weights do not fit its layers") from None
        return policy

    def _draw(self, outputs: torch.Tensor, rng: np.random.Generator) -> Floats:
        raise NotImplementedError

    def _activate(self, signal: torch.Tensor) -> torch.Tensor:
        return signal.relu_()

    def _through_layers(self, signal: torch.Tensor) -> torch.Tensor:
        for weight, bias in self._layers[:-1]:
            signal = self._activate(torch.baddbmm(bias, signal, weight))
        weight, bias = self._layers[-1]
        return torch.baddbmm(bias, signal, weight)

    def _draw_weights(self, rng: np.random.Generator) -> None:
        for weight, _ in self._layers:
            bound = weight.shape[1] ** -0.5
            weight.copy_(torch.from_numpy(rng.uniform(-bound, bound, tuple(weight.shape))))

    def _fit_unit(self, pilot: Floats) -> Floats:
        sizes = np.abs(pilot.reshape(len(pilot), -1))
        median, mean = np.median(sizes, axis=0), sizes.mean(0)
        unit: Floats = np.select([median > 0, mean > 0], [median, mean], 1.0)
        self.unit.copy_(torch.from_numpy(unit))
        return unit

    def _wake_units(self, rng: np.random.Generator, signal: torch.Tensor) -> None:
        """Start each unit active on part of the data, and the outputs close to their biases.

        With four units in a layer, a random start now and then leaves a whole network dead.
        """
        for weight, bias in self._layers[:-1]:
            before = signal @ weight
            deviation = before.std(1, keepdim=True)
            weight /= torch.where(deviation > 1e-6, deviation, 1.0)
            offset = torch.from_numpy(rng.uniform(-0.5, 1.0, tuple(bias.shape)))
            bias.copy_(offset - (signal @ weight).mean(1, keepdim=True))
            signal = self._activate(signal @ weight + bias)
        self._layers[-1][0].mul_(0.1)


class GaussianPolicy(Policy):
    """The paper's policy: the network sets the mean and spread of a truncated Gaussian."""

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
        description = {
            "channel_shape": channel_shape,
            "actions": actions,
            "p_max": p_max,
            "hidden": hidden,
            "local": local,
            "random": random,
            "plain": plain,
        }
        super().__init__(description, views=1, outputs=2)
        self.p_max, self.random, self.plain = p_max, random, plain
        self.biases.requires_grad_(not plain)
        for name in ("centre", "deviation"):
            self.register_buffer(name, torch.ones_like(self.unit))
        self.register_buffer("least_spread", torch.zeros((), dtype=torch.float64))

    @torch.no_grad()
    def initialise(self, rng: np.random.Generator, pilot: Floats, level: float) -> None:
        """Fit the input scaling to `pilot` channels, and start near `level` times p_max."""
        self.least_spread.fill_(level / 100)
        self._draw_weights(rng)
        if self.plain:
            return
        squashed = np.arcsinh(pilot.reshape(len(pilot), -1) / self._fit_unit(pilot))
        self.centre.copy_(torch.from_numpy(squashed.mean(0)))
        varies = np.ptp(squashed, axis=0) > 0
        self.deviation.copy_(torch.from_numpy(np.where(varies, squashed.std(0), 1.0)))
        self._wake_units(rng, self._inputs(pilot))
        _, bias = self._layers[-1]
        bias[..., 0::2] = float(logit(level))
        bias[..., 1::2] = float(logit(min(level / 2 / WIDEST_SPREAD, 0.9)))

    def forward(self, h: Floats) -> torch.Tensor:
        """(n, actions, 2) sigmoid outputs, which `distribution` turns into mean and spread."""
        outputs = self._through_layers(self._inputs(h)).sigmoid_()
        return outputs.transpose(0, 1).reshape(len(h), self.actions, 2)

    def distribution(self, outputs: torch.Tensor) -> tuple[Floats, Floats]:
        """The mean and spread of the Gaussian before truncation, as fractions of p_max."""
        values = as_floats(outputs)
        return values[..., 0], float(self.least_spread) + WIDEST_SPREAD * values[..., 1]

    def _draw(self, outputs: torch.Tensor, rng: np.random.Generator) -> Floats:
        mean, spread = self.distribution(outputs)
        return self.p_max * (draw_truncated(rng, mean, spread) if self.random else mean)

    def _inputs(self, h: Floats) -> torch.Tensor:
        flat = torch.tensor(h.reshape(len(h), -1), device=self.unit.device)
        if not self.plain:
            flat = (torch.asinh(flat / self.unit) - self.centre) / self.deviation
        grouped = flat.reshape(len(h), self.networks, -1).transpose(0, 1)
        return grouped.to(self._layers[0][0].dtype)


class GatedPolicy(Policy):
    """For each action, a choice between options: its levels, or else silence and learned powers.

    A choice can jump as h changes, which a network's output cannot. The network gives a score to
    each option but the lowest, whose score is 0. For a continuous action it also gives
    log(power / p_max) for each of its `branches`. It sees log h and has a linear path beside its
    hidden layers, so a power law such as 1 / h is exact at every scale.
    """

    shift: torch.Tensor
    """(2, actions): a tilt of the scores towards higher options, and a term of the log power."""

    def __init__(
        self,
        *,
        channel_shape: list[int],
        actions: int,
        p_max: float,
        hidden: list[int],
        local: bool,
        levels: list[float] | None,
        total_power: float | None,
        may_be_silent: bool,
        branches: int,
        random: bool = True,
    ) -> None:
        """A `random` policy draws options by the softmax of the scores. Others take the best."""
        description = {
            "format": _GATED_FORMAT,
            "channel_shape": channel_shape,
            "actions": actions,
            "p_max": p_max,
            "hidden": hidden,
            "local": local,
            "levels": levels,
            "total_power": total_power,
            "may_be_silent": may_be_silent,
            "branches": branches,
            "random": random,
        }
        options = len(levels) if levels else 1 + branches
        super().__init__(description, views=2, outputs=options - 1 + branches)
        self.options, self.branches = options, branches
        self.allowed = ActionSet(actions, p_max, tuple(levels) if levels else None, total_power)
        self.may_be_silent = may_be_silent
        inputs, outputs = self.weights[0].shape[1], self.weights[-1].shape[2]
        self.linear = torch.nn.Parameter(torch.zeros(self.networks, inputs, outputs))
        for name in ("centre", "deviation"):
            self.register_buffer(name, torch.ones(self.networks, inputs, 1))
        self.register_buffer("shift", torch.zeros(2, actions, dtype=torch.float64))

    @property
    def random(self) -> bool:
        return bool(self.description["random"])

    @torch.no_grad()
    def initialise(self, rng: np.random.Generator, pilot: Floats, outputs: Floats) -> None:
        """Fit the input scaling to `pilot` channels, and start each action near `outputs`."""
        self._draw_weights(rng)
        self._fit_unit(pilot)
        views = self._views(pilot)
        deviation = views.std(2, keepdim=True)
        self.centre.copy_(views.mean(2, keepdim=True))
        self.deviation.copy_(torch.where(deviation > 1e-5, deviation, 1.0))
        self._wake_units(rng, self._inputs(pilot))
        _, bias = self._layers[-1]
        bias.copy_(torch.from_numpy(np.resize(outputs, bias.shape[-1])))

    def forward(self, h: Floats) -> torch.Tensor:
        """(outputs, n, actions), which `read` turns into scores and log powers."""
        inputs = self._inputs(h)
        outputs = torch.baddbmm(self._through_layers(inputs), inputs, self.linear)
        return outputs.transpose(0, 1).reshape(len(h), self.actions, -1).permute(2, 0, 1)

    def read(self, outputs: torch.Tensor) -> tuple[Floats, Floats]:
        """Scores (options, n, actions) and log powers (branches, n, actions), without the shift."""
        values = as_floats(outputs)
        scores = np.zeros((self.options, *values.shape[1:]))
        scores[1:] = SCORE_GAIN * values[: self.options - 1]
        if not self.may_be_silent:
            scores[0] = -1e6
        return scores, values[self.options - 1 :]

    def perturb(self, scores: Floats, rng: np.random.Generator) -> Floats:
        """Scores whose best is a draw from the softmax, if the policy is random."""
        return scores + rng.gumbel(size=scores.shape) if self.random else scores

    def power(self, option: NDArray[np.intp], log_power: Floats) -> Floats:
        """What each action asks for, before the limit on the total."""
        if self.allowed.levels:
            return np.take(self.allowed.levels, option)
        chosen = option == np.arange(1, self.options)[:, None, None]
        return np.asarray((chosen * self.sending(log_power)).sum(0))

    def sending(self, log_power: Floats) -> Floats:
        return self.allowed.p_max * np.exp(np.minimum(log_power, 0))

    def request(self, scores: Floats, log_power: Floats, shift: Floats) -> Floats:
        """The `power` of the best option, once `shift` is applied."""
        tilted = scores + self.heights(log_power) * shift[0]
        return self.power(best_option(tilted), log_power + shift[1])

    def heights(self, log_power: Floats) -> Floats:
        """What a tilt favours. Branches come in no order, so they are ranked by their powers."""
        if self.branches <= 1:
            return np.arange(self.options, dtype=float)[:, None, None]
        return np.concatenate([np.zeros_like(log_power[:1]), np.exp(np.minimum(log_power, 0))])

    def _draw(self, outputs: torch.Tensor, rng: np.random.Generator) -> Floats:
        scores, log_power = self.read(outputs)
        asked = self.request(self.perturb(scores, rng), log_power, as_floats(self.shift))
        return self.allowed.fit(asked)

    def _activate(self, signal: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.silu(signal)

    def _views(self, h: Floats) -> torch.Tensor:
        """(networks, inputs, n): one view resolves deep fades, and the other strong channels."""
        flat = torch.tensor(h.reshape(len(h), -1), device=self.unit.device) / self.unit
        ratio = flat.clamp_(-1e30, 1e30).float().T.reshape(self.networks, -1, len(h)).contiguous()
        size = ratio.abs()
        return torch.cat([(size + 1e-7).log_(), (size + 1).log_().copysign_(ratio)], 1)

    def _inputs(self, h: Floats) -> torch.Tensor:
        return self._views(h).sub_(self.centre).div_(self.deviation).transpose(1, 2)


def as_floats(tensor: torch.Tensor) -> Floats:
    return tensor.detach().cpu().numpy().astype(np.float64, order="C")


def best_option(scores: Floats) -> NDArray[np.intp]:
    # argmax is slow along a short first axis.
    return np.asarray(scores[1] > scores[0] if len(scores) == 2 else scores.argmax(0), np.intp)


def draw_truncated(rng: np.random.Generator, mean: Floats, spread: Floats) -> Floats:
    """One draw from each Gaussian, cut to [0, 1]."""
    low, high = ndtr(-mean / spread), ndtr((1 - mean) / spread)
    drawn: Floats = mean + spread * ndtri(low + (high - low) * rng.random(mean.shape))
    return drawn.clip(0, 1)
