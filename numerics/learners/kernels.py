"""Compiled pieces of the dense network's training step. Tests tie them to torch's autograd."""

import math

import numba
import numpy as np

from powerproof.numerics.learners.samples import Singles

# Every fast-math flag but those that assume finite values: divergence must reach the loss.
compiled = numba.njit(
    cache=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"}
)

NORM_EPSILON = 1e-5
NORM_MOMENTUM = 0.1
RMS_DECAY = 0.99
RMS_EPSILON = 1e-8
NEGLIGIBLE = 1e-18
"""Smaller gradients are dropped: their squares are subnormal, which is slow on many processors."""


@compiled
def normalise_and_rectify(
    z: Singles,
    scale: Singles,
    shift: Singles,
    running_mean: Singles,
    running_variance: Singles,
    inverse_deviation: Singles,
    activations: Singles,
) -> None:
    """Standardise the columns of `z` in place, and write ReLU(scale z + shift) to `activations`."""
    rows, width = z.shape
    mean = np.zeros(width, np.float32)
    squares = np.zeros(width, np.float32)
    for n in range(rows):
        for i in range(width):
            mean[i] += z[n, i]
    for i in range(width):
        mean[i] /= rows
    for n in range(rows):
        for i in range(width):
            squares[i] += (z[n, i] - mean[i]) * (z[n, i] - mean[i])
    for i in range(width):
        inverse_deviation[i] = 1 / math.sqrt(squares[i] / rows + NORM_EPSILON)
        running_mean[i] += NORM_MOMENTUM * (mean[i] - running_mean[i])
        running_variance[i] += NORM_MOMENTUM * (squares[i] / (rows - 1) - running_variance[i])
    for n in range(rows):
        for i in range(width):
            z[n, i] = (z[n, i] - mean[i]) * inverse_deviation[i]
        for i in range(width):
            value = scale[i] * z[n, i] + shift[i]
            activations[n, i] = np.float32(0) if value <= 0 else value


@compiled
def back_through_normalisation(
    slope: Singles,
    z: Singles,
    activations: Singles,
    scale: Singles,
    inverse_deviation: Singles,
    scale_slope: Singles,
    shift_slope: Singles,
) -> None:
    """Turn the loss's `slope` in the activations into its slope in the linear map's output."""
    rows, width = z.shape
    for i in range(width):
        scale_slope[i] = 0
        shift_slope[i] = 0
    for n in range(rows):
        for i in range(width):
            slope[n, i] *= np.float32(activations[n, i] > 0)
        for i in range(width):
            shift_slope[i] += slope[n, i]
            scale_slope[i] += slope[n, i] * z[n, i]
    share = np.float32(1 / rows)
    for n in range(rows):
        for i in range(width):
            through_statistics = share * (shift_slope[i] + z[n, i] * scale_slope[i])
            slope[n, i] = scale[i] * inverse_deviation[i] * (slope[n, i] - through_statistics)


@compiled
def loss_and_slope(
    powers: Singles,
    amplitudes: Singles,
    weights: Singles,
    labels: Singles,
    label_weight: float,
    slope: Singles,
) -> float:
    """The loss of a `Batch`. Its slope in the logits of `powers` is written to `slope`."""
    rows, users = powers.shape
    unlabelled = rows - len(labels)
    loss = 0.0
    for n in range(unlabelled):
        for j in range(users):
            slope[n, j] = 0
        for k in range(users):
            interference = np.float32(1)
            for j in range(users):
                heard = amplitudes[n, k, j] * amplitudes[n, k, j] * powers[n, j]
                interference += heard * np.float32(j != k)
            direct = amplitudes[n, k, k] * amplitudes[n, k, k]
            signal = direct * powers[n, k]
            per_bit = weights[n, k] * np.float32(1 / math.log(2))
            loss -= per_bit * math.log(np.float32(1) + signal / interference)
            gain = per_bit / (signal + interference)
            price = gain * signal / interference
            for j in range(users):
                factor = -gain if j == k else price
                slope[n, j] += factor * amplitudes[n, k, j] * amplitudes[n, k, j]
    for n in range(unlabelled, rows):
        for j in range(users):
            error = powers[n, j] - labels[n - unlabelled, j]
            loss += label_weight * error * error
            slope[n, j] = 2 * label_weight * error
    for n in range(rows):
        for j in range(users):
            value = slope[n, j] * powers[n, j] * (np.float32(1) - powers[n, j]) / np.float32(rows)
            slope[n, j] = np.float32(0) if abs(value) < NEGLIGIBLE else value
    return float(loss / rows)


@compiled
def rmsprop(parameters: Singles, slope: Singles, mean_square: Singles, rate: float) -> None:
    for i in range(len(parameters)):
        fresh = np.float32(1 - RMS_DECAY) * slope[i] * slope[i]
        mean_square[i] = np.float32(RMS_DECAY) * mean_square[i] + fresh + np.float32(NEGLIGIBLE**2)
        root = np.sqrt(mean_square[i]) + np.float32(RMS_EPSILON)
        parameters[i] -= np.float32(rate) * slope[i] / root
