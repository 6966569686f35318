"""Climbing a landscape by random mutation of many points at once, which kinks do not disturb."""

import numpy as np

from powerproof.verify.methods.floats import Floats
from powerproof.verify.methods.landscape import CALL_WORK, Landscape

_TRIALS = 16


def evolve(
    land: Landscape, points: Floats, work: float, rng: np.random.Generator, *, relative: bool
) -> Floats:
    """Replace each point by the best of its mutants, again and again, until one seems to fail.

    Every second point stays in a sub-box around its start. That keeps it from the faces and the
    far reaches of the range, where a true inequality is often tight and all the others end up.
    """
    (width, count), limit = points.shape, land.work + work
    free = np.arange(count) % 2 == 0
    reach = 3 * land.magnitudes(points, 0)
    low = np.where(free, land.low, points - np.minimum(0.7 * (points - land.low), reach))
    high = np.where(free, land.high, points + np.minimum(0.7 * (land.high - points), reach))
    shape = (width, _TRIALS, count)
    fresh = land.scatter.varied(4 * _TRIALS * count, rng)
    for _ in range(8 + 6 * width):
        lengths = 10 ** (0.3 - 7 * rng.random(shape[1:]) ** 2)
        steps = rng.normal(size=shape) * lengths * land.magnitudes(points, 0)[:, None]
        trials = points[:, None] + steps
        drawn = rng.integers(fresh.shape[1], size=(_TRIALS // 4, count))
        trials[:, : _TRIALS // 4] = fresh[:, drawn]
        changed = rng.random(shape) < rng.choice([1.5 / width, 0.4, 1], shape[1:])
        changed[:, -1] = False
        trials = np.where(changed, np.clip(trials, low[:, None], high[:, None]), points[:, None])
        flat = trials.reshape(width, -1)
        flat = land.project(flat) if land.equations else flat
        scores = land.scores(flat, rng, relative=relative).reshape(shape[1:])
        points = flat.reshape(shape)[:, scores.argmax(0), np.arange(count)]
        land.work += 15 * flat.size + 60 * CALL_WORK
        if land.work > limit or scores.max() > 0:
            break
    return points
