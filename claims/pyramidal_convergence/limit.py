"""Where supervised descent ends: Claim 3(a) supplies the zero loss that Claim 2 assumes."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from powerproof.claims.pyramidal_convergence import instance
from powerproof.claims.pyramidal_convergence.supervised import geometric_rate
from powerproof.claims.stationary_inclusion.theorem import inclusion
from powerproof.numerics import kkt_residual, solvers, strategies
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import Supervised, Weights, descend
from powerproof.proofs import PROOFS
from powerproof.verify import Stated, at_most, claim, close, coq_theorem, holds_on

_PROOFS = PROOFS / "Song/Claim3a/Proofs.v"
_STEPS = 400
_SCOPE = f"{instance.SCOPE}, {_STEPS} steps"


def _run(labels: Floats, stretch: float = 1) -> tuple[Supervised, list[Weights]]:
    """Descent on the network of `instance`, which meets Assumption 3 for any labels in [0, 1]."""
    objective = replace(instance.IN_FLOATS, labels=labels)
    step = stretch * float(instance.STEPS[-1])
    return objective, list(descend(objective, instance.start(instance.SCALES), step, _STEPS))


@claim(
    title="supervised descent converges to weights with zero loss",
    source="Song, the paragraph after Claim 3",
    depends_on=[geometric_rate],
    faults={"step 3 times too long": {"stretch": 3}},
    reading="Claim 2 asks for weights with zero loss, and (44) bounds only the loss after each "
    "step. We prove that the weights converge too. Some channel must not be 0: if all are, "
    "Assumption 3 can hold while no weights fit the labels.",
)
def zero_loss_in_the_limit(*, stretch: int = 1) -> Stated:
    r"""Under Assumptions 1-3, if some channel is not 0, every small enough step makes $\Theta^m$
    converge to weights at which $f_{sup} = 0$. The condition on the channels is needed.
    """

    def settles(labels: Floats) -> Any:
        """The weights stop moving, and their outputs are the labels."""
        objective, (*_, before, last) = _run(labels, stretch)
        still = [close(a, b, tolerance=1e-12) for a, b in zip(before, last, strict=True)]
        return [*still, close(objective.powers(last), labels, tolerance=1e-9)]

    runs = holds_on(strategies.powers(instance.LABELS.shape), settles, examples=5, scope=_SCOPE)
    return {
        "": coq_theorem(
            _PROOFS,
            "zero_loss_in_the_limit",
            cross_checks={"for random labels": runs},
            scope=instance.EVERY_SIZE,
        ),
        "with no channel": coq_theorem(_PROOFS, "silent_channels_never_fit", scope="K = N = 1"),
    }


@claim(
    title="with stationary labels, supervised descent ends at a stationary point of (4)",
    source="Song, the paragraph after Claim 3",
    part_of="Song, the remark after Claim 3",
    depends_on=[zero_loss_in_the_limit, inclusion],
    faults={"labels a tenth too low": {"dim": 0.9}},
    reading="The paper draws this conclusion in words. We add that some channel is not 0, and "
    "prove that the weights converge.",
)
def limit_is_stationary(*, dim: float = 1) -> Stated:
    """Claims 2 and 3(a) together. Under Assumptions 1-3, if some channel is not 0 and each label
    is stationary for (1), descent on the supervised loss with a small enough step converges to a
    stationary point of the unsupervised problem (4).
    """
    gains = instance.AMPLITUDES**2

    def ends_stationary(noise: float) -> Any:
        """From optimal labels, the last outputs meet the KKT conditions of each sample."""
        objective, path = _run(dim * solvers.exhaustive_on_off(gains, noise=noise).powers)
        powers = np.clip(objective.powers(path[-1]), 0, 1)
        return at_most(kkt_residual(gains, powers, noise=noise), 0, tolerance=1e-9)

    runs = holds_on(st.floats(0.1, 10), ends_stationary, examples=5, scope=_SCOPE)
    return coq_theorem(
        _PROOFS,
        "limit_is_stationary",
        cross_checks={"for random noise": runs},
        scope=instance.EVERY_SIZE,
    )
