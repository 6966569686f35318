"""The paper's fully connected network (section V)."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from powerproof.numerics.learners.recipe import Inputs
from powerproof.numerics.learners.samples import Singles

_CALIBRATION_SAMPLES = 10_000


def paper_widths(users: int) -> tuple[int, ...]:
    return (200, 80, 80) if users <= 10 else (600, 200, 200)


class DenseNetwork(nn.Module):
    """Layers of linear map, batch normalisation and ReLU, then a sigmoid for each user.

    The inputs are the amplitudes a (`raw`), each standardised over the training set (`standard`),
    or log(1 + a) standardised (`log`), which suits gains that span many decades.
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
        sizes = (users * users, *self.widths)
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
        values = self._unscaled(torch.tensor(amplitudes[::stride], dtype=torch.float64))
        spread, mean = torch.std_mean(values, 0, correction=0)
        self.centre.copy_(mean)
        # An input that never varies teaches nothing, and scaling it up would magnify rounding.
        self.stretch.copy_(torch.where(spread > 1e-5 * mean + 1e-30, 1 / spread, 0))

    def forward(self, amplitudes: Tensor) -> Tensor:
        hidden = (self._unscaled(amplitudes) - self.centre) * self.stretch
        for linear, norm in zip(self.linears, self.norms, strict=True):
            hidden = torch.relu(norm(linear(hidden)))
        return torch.sigmoid(self.output(hidden))

    def _unscaled(self, amplitudes: Tensor) -> Tensor:
        return (torch.log1p(amplitudes) if self.inputs == "log" else amplitudes).flatten(1)
