"""The built-in networks, and running any network.

A network maps amplitudes (B, K, K) to fractions of the power limit (B, K).
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from powerproof.numerics import formulas
from powerproof.numerics.learners.inputs import input_count, unscaled
from powerproof.numerics.learners.recipe import Inputs
from powerproof.numerics.learners.samples import Samples, Singles

_CALIBRATION_SAMPLES = 10_000


def paper_widths(users: int) -> tuple[int, ...]:
    return (200, 80, 80) if users <= 10 else (600, 200, 200)


class DenseNetwork(nn.Module):
    """Layers of linear map, batch normalisation and ReLU, then a sigmoid for each user.

    The inputs are the amplitudes a (`raw`), each standardised over the training set (`standard`),
    or log(1 + a) standardised (`log`). Under path loss, five standardised summaries of each link
    (`links`) do far better.

    `widths` are those of the hidden layers. They default to Song's: 200, 80 and 80, or 600, 200 and
    200 above ten users. Pass it to `train` as `network=`.

    >>> network = DenseNetwork(users=5, widths=[64, 64], inputs="standard")
    """

    centre: Tensor
    stretch: Tensor

    def __init__(
        self, users: int, widths: Sequence[int] | None = None, inputs: Inputs = "raw"
    ) -> None:
        super().__init__()
        self.users = users
        self.widths = tuple(widths or paper_widths(users))
        self.inputs = inputs
        sizes = (input_count(inputs, users), *self.widths)
        self.register_buffer("centre", torch.zeros(sizes[0]))
        self.register_buffer("stretch", torch.ones(sizes[0]))
        # Batch normalisation would subtract a bias again, and has its own.
        self.linears = nn.ModuleList(nn.Linear(m, n, bias=False) for m, n in pairwise(sizes))
        self.norms = nn.ModuleList(nn.BatchNorm1d(n) for n in self.widths)
        self.output = nn.Linear(sizes[-1], users)

    def calibrate(self, amplitudes: Singles) -> None:
        """Measure the mean and spread of each input on the training set."""
        if self.inputs == "raw":
            return
        stride = max(1, len(amplitudes) // _CALIBRATION_SAMPLES)
        values = unscaled(self.inputs, torch.tensor(amplitudes[::stride]).double(), torch)
        spread, mean = torch.std_mean(values, 0, correction=0)
        self.centre.copy_(mean)
        # An input that never varies teaches nothing, and scaling it up would magnify rounding.
        self.stretch.copy_(torch.where(spread > 1e-5 * mean + 1e-30, 1 / spread, 0))

    def forward(self, amplitudes: Tensor) -> Tensor:
        hidden = (unscaled(self.inputs, amplitudes, torch) - self.centre) * self.stretch
        for linear, norm in zip(self.linears, self.norms, strict=True):
            hidden = torch.relu(norm(linear(hidden)))
        return torch.sigmoid(self.output(hidden))


_FEATURES = 5
_RELATIONS = 3


class EquivariantNetwork(nn.Module):
    """A graph network with a node for each link. One set of weights serves any number of users.

    Each round proposes powers. The next one sees the rate that each link could get against that
    proposal and the price of its interference, and gathers the other links' states in proportion
    to how much they disturb each other.

    `width` is the size of each link's state. Pass it to `train` as `network=`.

    >>> network = EquivariantNetwork(width=48, rounds=6)
    """

    def __init__(self, width: int = 24, rounds: int = 4) -> None:
        super().__init__()
        self.width = width
        self.embed = nn.Linear(_FEATURES, width)
        self.rounds = nn.ModuleList(_Round(width) for _ in range(rounds))
        self.propose = nn.Linear(width, 1)
        # Start low and undecided: at full power the sigmoid is flat, and training sticks there.
        with torch.no_grad():
            self.propose.weight *= 0.1
            self.propose.bias.fill_(-1)

    def forward(self, amplitudes: Tensor, weights: Tensor | None = None) -> Tensor:
        direct, cross = formulas.split_gains(amplitudes * amplitudes)
        samples, users = direct.shape
        if weights is None:
            weights = torch.ones_like(direct)
        weights = weights / weights.amax(-1, keepdim=True).clamp_min(1e-30)

        alone = weights * torch.log1p(direct)
        behind = alone - alone.amax(-1, keepdim=True)
        lost = alone[..., None] - weights[..., None] * torch.log1p(direct[..., None] / (1 + cross))
        calm = 1 / ((1 + cross) * (1 + cross.mT))
        relations = torch.stack([lost, lost.mT, calm], 2).flatten(1, 2) * (_RELATIONS / users)

        def features(powers: Tensor) -> Tensor:
            signal = direct * powers
            interference = 1 + (cross * powers[:, None, :]).sum(-1)
            reachable = weights * torch.log1p(direct / interference)
            sensitivity = weights * (signal / (signal + interference)) / interference
            price = torch.log1p((sensitivity[..., None] * cross).sum(1))
            return torch.stack([alone, behind, reachable, price, powers], -1).flatten(0, 1)

        powers = torch.full_like(direct, 1 / users)
        seen = features(powers)
        state = self.embed(seen)
        for index, update in enumerate(self.rounds):
            state = update(state, features(powers) if index else seen, relations)
            powers = torch.sigmoid(self.propose(state)).view(samples, users)
        return powers


class _Round(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        message = width // 3
        self.message = nn.Linear(width, message)
        self.mix = nn.Linear(width + _FEATURES + (_RELATIONS + 1) * message, width, bias=False)
        self.norm = nn.BatchNorm1d(width)
        self.change = nn.Linear(width, width)

    def forward(self, state: Tensor, features: Tensor, relations: Tensor) -> Tensor:
        """`state` and `features` have a row for each link of each sample."""
        samples, _, users = relations.shape
        messages = self.message(state).view(samples, users, -1)
        gathered = (relations @ messages).view(len(state), -1)
        below_loudest = (messages.amax(1, keepdim=True) - messages).view(len(state), -1)
        mixed = self.mix(torch.cat([state, features, gathered, below_loudest], -1))
        change: Tensor = self.change(torch.relu(self.norm(mixed)))
        return state + change


_GAINS_AT_ONCE = 2**17


def forward(network: nn.Module, amplitudes: Tensor, weights: Tensor) -> Tensor:
    extra = (weights,) if isinstance(network, EquivariantNetwork) else ()
    fractions: Tensor = network(amplitudes, *extra)
    return fractions


def on_device_of(network: nn.Module, array: Singles) -> Tensor:
    parameter = next(network.parameters())
    return torch.tensor(array, dtype=parameter.dtype, device=parameter.device)


def predict(network: nn.Module, samples: Samples) -> Singles:
    """The outputs in evaluation mode, computed in pieces that fit the processor's cache."""
    network.eval()
    fractions = np.empty_like(samples.weights, order="C")
    rows = max(1, _GAINS_AT_ONCE // samples.weights.shape[-1] ** 2)
    with torch.no_grad():
        for start in range(0, len(samples), rows):
            piece = samples[start : start + rows]
            arrays = (on_device_of(network, a) for a in (piece.amplitudes, piece.weights))
            fractions[start : start + rows] = forward(network, *arrays).float().cpu().numpy()
    return fractions


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed torch's global draws (initial weights, dropout), and put the caller's state back."""
    cards = [device.index] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(cards, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            torch.cuda.default_generators[card].manual_seed(seed)
        yield
