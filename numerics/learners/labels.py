"""Labels to learn from: by WMMSE, a graph network refined by WMMSE, or the optimum."""

from dataclasses import replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import torch
from numpy.typing import ArrayLike

from powerproof.errors import InputError
from powerproof.numerics.instances import Floats, instances
from powerproof.numerics.learners.architectures import predict
from powerproof.numerics.learners.recipe import equivariant_recipe
from powerproof.numerics.learners.samples import Samples, Singles
from powerproof.numerics.learners.scoring import reward_for, usable_fractions
from powerproof.numerics.learners.steps import Trainer
from powerproof.numerics.learners.trials import fresh_network
from powerproof.numerics.learners.units import normalised
from powerproof.numerics.learners.validation import Validation
from powerproof.numerics.objectives import SUM_RATE, Objective
from powerproof.numerics.solvers import maximise, wmmse
from powerproof.numerics.training.devices import device_named
from powerproof.numerics.training.loop import run_learner
from powerproof.numerics.training.threads import one_thread
from powerproof.progress import progress

Source: TypeAlias = Literal["wmmse", "graph", "optimum"]
"""The paper's low quality, the paper's high quality, or the certified optimum."""

WMMSE_STEPS = 100
LEVELS = 4096


def wmmse_labels(gains: Floats, weights: Floats, start: Floats | None = None) -> Floats:
    """WMMSE from `start` or from full power, where every noise power and power limit is 1.

    A fixed number of steps, because stop rules quit on the plateau that strong interference has
    near full power. Rounded, so that the last bits of the solver do not reach a training run.
    """
    powers = wmmse(gains, weights=weights, start=start, tol=0, max_iter=WMMSE_STEPS).powers
    return np.asarray(np.round(powers * LEVELS) / LEVELS)


SOURCES: tuple[Source, ...] = get_args(Source)
GRAPH_STEPS = 600
_SAMPLES_AT_ONCE = 1_000


def make_labels(
    source: Source,
    gains: ArrayLike,
    noise: ArrayLike = 1,
    p_max: ArrayLike = 1,
    weights: ArrayLike = 1,
    *,
    seed: int = 0,
    device: str = "cpu",
) -> Any:
    """Powers for each channel, of shape (N, K), for a supervised learner to copy.

    Args:
        source: "wmmse" takes 100 steps of WMMSE from full power. "graph" trains an equivariant
            network on these channels, and takes those steps from its powers. "optimum" gives the
            certified optimum.
        gains, noise, p_max, weights: The channels, as for `train`.
        seed, device: They apply to the network that "graph" trains.

    >>> make_labels("optimum", [[[1, 10], [10, 2]]]).tolist()
    [[0.0, 1.0]]
    """
    require_source(source)
    channels = instances(gains, noise, p_max, weights)
    samples = normalised(channels)
    fractions = label_samples(source, samples, samples, seed=seed, device=device_named(device))
    return channels.as_given(fractions * channels.p_max)


def require_source(source: str, objective: Objective = SUM_RATE) -> None:
    if source == "wmmse" and not _suits_wmmse(objective):
        raise InputError(
            f"WMMSE does not maximise the {objective.description}; use optimum or graph as labels"
        )
    if source not in SOURCES:
        raise InputError(f"labels come from {', '.join(SOURCES)} or an array, not {source!r}")


def label_samples(
    source: str,
    samples: Samples,
    pool: Samples,
    objective: Objective = SUM_RATE,
    *,
    seed: int,
    device: torch.device,
) -> Floats:
    """Fractions of the power limit for `samples`. A graph network learns from `pool`."""
    proposals = _proposals(samples, pool, objective, seed, device) if source == "graph" else None
    labels = np.empty(samples.weights.shape)
    with progress("labelling", len(samples)) as advance:
        for start in range(0, len(samples), _SAMPLES_AT_ONCE):
            rows = slice(start, start + _SAMPLES_AT_ONCE)
            piece = samples[rows]
            snr, weights = piece.amplitudes.astype(float) ** 2, piece.weights.astype(float)
            if source == "optimum":
                # A link whose limit is zero is not heard, whatever limit stands in for that.
                limits = np.where(piece.limits > 0, piece.limits, 1)
                best = maximise(
                    objective, snr / limits[:, None], 1, limits, weights, advance=advance
                )
                labels[rows] = best.powers / limits
                continue
            proposal = None if proposals is None else proposals[rows].astype(float)
            if proposal is None or objective.is_plain:
                labels[rows] = wmmse_labels(snr, weights, proposal)
            else:
                labels[rows] = usable_fractions(objective, snr, piece.limits, proposal)
            advance(len(piece))
    return labels


def _suits_wmmse(objective: Objective) -> bool:
    return replace(objective, on_off=False).is_plain


def _proposals(
    samples: Samples, pool: Samples, objective: Objective, seed: int, device: torch.device
) -> Singles:
    users = pool.weights.shape[-1]
    if len(pool) * users < 2:
        raise InputError("a graph network needs at least two links to learn from")
    network = fresh_network("equivariant", users, seed).to(device)
    trainer = Trainer(
        network,
        equivariant_recipe("ul", seed),
        unlabelled=pool,
        labelled=pool[:0],
        labels=pool.weights[:0],
        validation=Validation(pool[:1]),
        reward=reward_for(objective),
    )
    with one_thread():
        run_learner(trainer, steps=GRAPH_STEPS, log_every=GRAPH_STEPS, settings={}, label="graph")
        return predict(network, samples)
