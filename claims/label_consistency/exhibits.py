"""Training with consistent and with clashing labels."""

import numpy as np

from powerproof.claims.label_consistency.datasets import floor
from powerproof.numerics.networks import Network, SmoothLeakyRelu, Supervised, train
from powerproof.verify import Exhibit, Plot, Run, Series

_STEPS = 200


def floor_in_training(run: Run) -> list[Exhibit]:
    amplitudes = np.array([[[1, 1], [1, 4]], [[1, 1], [1, 4]], [[4, 1], [1, 1]]])
    consistent, clashing = (
        Supervised(Network(SmoothLeakyRelu()), amplitudes, np.array([[0, 1], second, [1, 0]]))
        for second in ([0, 1], [1, 0])
    )
    start, m = [np.eye(4), np.zeros((4, 2)), np.eye(2)], np.arange(_STEPS + 1)
    good, bad = (
        train(objective, start, 2e-3, _STEPS).losses for objective in (consistent, clashing)
    )
    height = floor(clashing)
    return [
        Plot(
            "Clashing labels leave a floor",
            "step m",
            "supervised loss (squared power)",
            [
                Series("consistent labels", m, good),
                Series("clashing labels", m, bad),
                Series("the floor", [0, _STEPS], [height, height], style="dashed"),
                Series("clashing labels, less the floor", m, bad - height, style="dashed"),
            ],
            y_log=True,
            caption="Three samples, of which two are equal, and widths 4-4-2-2. Both losses fall "
            "geometrically, one to 0 and the other to the floor.",
        )
    ]
