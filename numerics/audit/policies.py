"""Turning what a caller offers as policies into named arrays of powers."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.audit.baselines import BASELINE_TITLES
from powerproof.numerics.files.powers import finite_powers
from powerproof.numerics.instances import Floats, Instances
from powerproof.text import printable

PowersOrRule: TypeAlias = ArrayLike | Callable[[Floats], Any]

UNNAMED = "the policy"


def named_powers(
    batch: Instances, policies: PowersOrRule | Mapping[str, PowersOrRule]
) -> dict[str, Floats]:
    named = policies if isinstance(policies, Mapping) else {UNNAMED: policies}
    if not named:
        raise InputError("there is no policy to audit")
    powers: dict[str, Floats] = {}
    for given, policy in named.items():
        name = printable(str(given), keep="")
        # Comparisons name their rival, so no two may share a name.
        while name in powers or name in BASELINE_TITLES:
            name += " (given)"
        try:
            powers[name] = _powers(batch, policy)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    return powers


def _powers(batch: Instances, policy: Any) -> Floats:
    # A policy may normalise its input in place.
    values = policy(batch.as_given(batch.gains).copy()) if callable(policy) else policy
    values = getattr(values, "powers", values)
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    powers = np.asarray(values)
    size = (batch.samples, batch.users)
    if np.atleast_2d(powers).shape != size:
        raise InputError(
            f"the powers have shape {powers.shape}, but gains of shape "
            f"{batch.as_given(batch.gains).shape} need {size[batch.single :]}"
        )
    return finite_powers(powers.reshape(size))
