"""Running any network: amplitudes (B, K, K) in, fractions of the power limit (B, K) out."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from powerproof.numerics import formulas
from powerproof.numerics.learners.equivariant import EquivariantNetwork
from powerproof.numerics.learners.samples import Samples, Singles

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


def mean_rate(samples: Samples, fractions: Singles) -> float:
    """In bit/s/Hz."""
    gains = np.square(samples.amplitudes)
    nats = formulas.sum_rate(gains, fractions, 1, samples.weights, log1p=np.log1p)
    return float(nats.mean(dtype=np.float64) / np.log(2))


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Seed torch's global draws (initial weights, dropout), and put the caller's state back."""
    cards = [device.index] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(cards, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            torch.cuda.default_generators[card].manual_seed(seed)
        yield
