"""Figure 2 redrawn, with the basins of projected gradient descent."""

import numpy as np
from numpy.typing import NDArray

from powerproof.claims.local_minimum.instance import AMPLITUDES, TRAPPED, TRUE_LABELS, fitting
from powerproof.numerics.instances import Floats
from powerproof.numerics.networks import Network, Unsupervised
from powerproof.numerics.networks.projected import projected_descent
from powerproof.verify import Exhibit, Field, Plot, Run, Series

OBJECTIVE = Unsupervised(Network(), AMPLITUDES)
ENDS = {
    "global optimum (5)": TRUE_LABELS,
    "user 1 always (6)": TRAPPED,
    "user 2 always": 1 - TRAPPED,
    "weaker user always": 1 - TRUE_LABELS,
}
AXES = (
    "x: user 1's power on sample 1 (share of limit)",
    "y: user 1's power on sample 2 (share of limit)",
)
_STEPS = 300


def descent_ends(outputs: Floats) -> Floats:
    """Where descent in the weights leads, from the shortest weights with each (2, 2) output."""
    weights = projected_descent(OBJECTIVE, fitting(AMPLITUDES, outputs), _STEPS)
    return np.asarray(OBJECTIVE.powers([weights]))


def reached(ends: Floats, target: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.abs(ends - target).max((-2, -1)) < 1e-6)


def _slice(x: Floats, y: Floats) -> Floats:
    """Outputs on a grid, with user 2 taking the power that user 1 leaves."""
    first_user = np.stack(np.meshgrid(x, y), axis=-1)
    return np.stack([first_user, 1 - first_user], axis=-1)


def landscape(run: Run) -> list[Exhibit]:
    size = 60 if run.full else 36
    # The rate changes fastest near the edges, so the points crowd there.
    axis = (1 - np.cos(np.linspace(0, np.pi, 61))) / 2
    rates = -OBJECTIVE.of_powers(_slice(axis, axis))
    # The line x + y = 1 is a ridge of exact ties, which this offset keeps the starts off.
    x, y = ((np.arange(size) + offset) / size for offset in (0.5, 0.49))
    ends = descent_ends(_slice(x, y).reshape(-1, 2, 2)).reshape(size, size, 2, 2)
    elsewhere = np.ones((size, size), dtype=bool)
    basins = np.argmax([*(reached(ends, end) for end in ENDS.values()), elsewhere], axis=0)
    corners = [Series(name, end[:1, 0], end[1:, 0], style="points") for name, end in ENDS.items()]
    return [
        Plot(
            "The two-user landscape",
            *AXES,
            corners,
            field=Field("sum rate over both samples (nats)", axis, axis, rates),
            caption="The channels are (1, 10, 10, 2) and (2, 10, 10, 1). User 2 takes the rest of "
            "the power, as in Song's Figure 2. Each corner is a local maximum of the rate.",
        ),
        Plot(
            "Where projected gradient descent ends",
            *AXES,
            field=Field(
                "end point", x, y, basins, categories=[*ENDS, "elsewhere, or still moving"]
            ),
            caption=f"Each cell is a start for {_STEPS} backtracking steps on the eight weights, "
            f"and {np.mean(basins == 0):.0%} of them reach the optimum. The two samples are nearly "
            "parallel, so a step that moves one output moves the other with it.",
        ),
    ]
