"""The settings that determine a training run, apart from its data and its length."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Method: TypeAlias = Literal["sl", "ul", "ssl", "pretrained"]
Inputs: TypeAlias = Literal["raw", "standard", "log", "links"]
Optimiser: TypeAlias = Literal["rmsprop", "adam"]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    method: Method
    """Song's (3), (4) and (14), or (4) started from a fit to the labels."""
    learning_rate: float
    optimiser: Optimiser = "rmsprop"
    batch_size: int = 200
    label_weight: float = 1.0
    """The lambda of (14)."""
    pretrain_steps: int = 300
    decay_steps: int | None = None
    """If set, step n has the rate `learning_rate / (1 + n / decay_steps)`."""
    max_gradient_norm: float | None = None
    seed: int = 0

    def rate_at(self, step: int) -> float:
        return self.learning_rate / (1 + step / self.decay_steps if self.decay_steps else 1)


def equivariant_recipe(method: Method, seed: int = 0) -> Recipe:
    return Recipe(
        method=method,
        learning_rate=5e-3,
        optimiser="adam",
        batch_size=64,
        decay_steps=250,
        max_gradient_norm=1.0,
        seed=seed,
    )
