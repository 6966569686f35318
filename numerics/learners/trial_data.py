"""The jobs around a trial: labelling its samples, and scoring it and the solvers on new ones."""

import numpy as np

from powerproof.numerics.learners.architectures import predict
from powerproof.numerics.learners.labels import wmmse_labels
from powerproof.numerics.learners.samples import Singles
from powerproof.numerics.learners.scenarios import Draw
from powerproof.numerics.learners.trials import Arrays, Design, trained_network
from powerproof.numerics.rates import sum_rate
from powerproof.numerics.solvers import optimum, strongest_link
from powerproof.numerics.training.threads import one_thread


def label_channels(*, draw: Draw, graph: Arrays | None) -> Arrays:
    """WMMSE from the output of a trained equivariant network, or from full power without one."""
    gains = draw.gains()
    start = None if graph is None else _outputs("equivariant", graph, draw).astype(np.float64)
    labels = wmmse_labels(gains, np.ones(gains.shape[:2]), start)
    return {"labels": labels.astype(np.float32), "rates": sum_rate(gains, labels)}


def _outputs(design: Design, weights: Arrays, draw: Draw) -> Singles:
    with one_thread():
        network = trained_network(design, draw.scenario.users, weights)
        return predict(network, draw.samples())


def score_trial(*, design: Design, soft: Arrays, rounded: Arrays, draw: Draw) -> Arrays:
    """The mean rate of each kind of output, from the weights that validation kept for it."""
    gains = draw.gains()
    return {
        "soft": sum_rate(gains, _outputs(design, soft, draw)).mean(),
        "rounded": sum_rate(gains, _outputs(design, rounded, draw).round()).mean(),
    }


def score_solvers(*, draw: Draw, tol: float) -> Arrays:
    """Mean rates of the baselines. The mean optimum lies between `optimum` and `upper`."""
    gains = draw.gains()
    best = optimum(gains, tol=tol)
    rates = {
        "wmmse": sum_rate(gains, wmmse_labels(gains, np.ones(gains.shape[:2]))),
        "strongest_link": strongest_link(gains).rate,
        "optimum": best.rate,
        "upper": best.upper,
    }
    return {name: rate.mean() for name, rate in rates.items()}
