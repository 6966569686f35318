"""A network that treats all users alike: renumbering the users renumbers its powers."""

import torch
from torch import Tensor, nn

from powerproof.numerics import formulas

_FEATURES = 5
_RELATIONS = 3


class EquivariantNetwork(nn.Module):
    """A graph network with a node for each link. One set of weights serves any number of users.

    Each round proposes powers. The next one sees the rate that each link could get against that
    proposal and the price of its interference, and gathers the other links' states in proportion
    to how much they disturb each other.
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
