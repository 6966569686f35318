"""RMSprop on the dense network without autograd: matrix products and a few compiled loops.

Tests tie each piece to torch's autograd.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch

from powerproof.numerics.learners.architectures import DenseNetwork
from powerproof.numerics.learners.inputs import unscaled
from powerproof.numerics.learners.samples import Batch, Singles
from powerproof.numerics.machine_code import Function, compiled_and_kept

NORM_EPSILON = 1e-5
NORM_MOMENTUM = 0.1
RMS_DECAY = 0.99
RMS_EPSILON = 1e-8
NEGLIGIBLE = 1e-18
"""Smaller gradients are dropped: their squares are subnormal, which is slow on many processors."""


def compiled(function: Function) -> Function:
    # Every fast-math flag but those that assume finite values: divergence must reach the loss.
    flags = {"reassoc", "contract", "arcp", "nsz"}
    return compiled_and_kept(function, error_model="numpy", fastmath=flags)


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


@dataclass(frozen=True)
class _Layer:
    """Views of one hidden layer's parameters, of their slopes and of its running statistics."""

    matrix: Singles
    scale: Singles
    shift: Singles
    matrix_slope: Singles
    scale_slope: Singles
    shift_slope: Singles
    running_mean: Singles
    running_variance: Singles


class DenseDescent:
    """Takes the same steps as `AutogradDescent`, for a float32 `DenseNetwork` on the CPU.

    The network's parameters become views of one vector, so the module is always up to date.
    """

    def __init__(self, network: DenseNetwork) -> None:
        flat = torch.nn.utils.parameters_to_vector(network.parameters()).detach()
        torch.nn.utils.vector_to_parameters(flat, network.parameters())
        self._parameters = flat.numpy()
        self._slope = np.zeros_like(self._parameters)
        self._mean_square = np.zeros_like(self._parameters)

        value = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
        slope, start = {}, 0
        for name, parameter in network.named_parameters():
            slope[name] = self._slope[start : start + parameter.numel()].reshape(parameter.shape)
            start += parameter.numel()
        self._layers = []
        for i in range(len(network.widths)):
            names = f"linears.{i}.weight", f"norms.{i}.weight", f"norms.{i}.bias"
            statistics = [value[f"norms.{i}.running_{name}"] for name in ("mean", "var")]
            views = [*(value[name] for name in names), *(slope[name] for name in names)]
            self._layers.append(_Layer(*views, *statistics))
        self._inputs = network.inputs
        self._centre, self._stretch = value["centre"], value["stretch"]
        self._output = value["output.weight"], value["output.bias"]
        self._output_slope = slope["output.weight"], slope["output.bias"]
        self._inverse_deviations = [np.empty(width, np.float32) for width in network.widths]
        self._scratch: dict[int, list[Singles]] = {}

    def step(self, batch: Batch, learning_rate: float) -> float:
        # A run that diverges is stopped by its loss, with a clearer message than numpy's.
        with np.errstate(all="ignore"):
            loss = self._find_slope(batch)
        rmsprop(self._parameters, self._slope, self._mean_square, learning_rate)
        return loss

    def forget(self) -> None:
        self._mean_square[:] = 0

    def state(self) -> dict[str, torch.Tensor]:
        return {"mean_square": torch.from_numpy(self._mean_square)}

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        self._mean_square[:] = state["mean_square"].numpy()

    def _find_slope(self, batch: Batch) -> float:
        rows = len(batch.amplitudes)
        if rows not in self._scratch:
            widths = (len(layer.scale) for layer in self._layers)
            self._scratch[rows] = [np.empty((3, rows, width), np.float32) for width in widths]
        stages = list(zip(self._layers, self._inverse_deviations, self._scratch[rows], strict=True))

        scaled = unscaled(self._inputs, batch.amplitudes, np) - self._centre
        scaled *= self._stretch
        inputs = [scaled]
        for layer, inverse_deviation, (z, activations, _) in stages:
            np.matmul(inputs[-1], layer.matrix.T, out=z)
            normalise_and_rectify(
                z,
                layer.scale,
                layer.shift,
                layer.running_mean,
                layer.running_variance,
                inverse_deviation,
                activations,
            )
            inputs.append(activations)
        matrix, bias = self._output
        powers = 1 / (1 + np.exp(-bias - inputs[-1] @ matrix.T))

        above = np.empty_like(powers)
        loss = loss_and_slope(
            powers, batch.amplitudes, batch.weights, batch.labels, batch.label_weight, above
        )
        np.matmul(above.T, inputs.pop(), out=self._output_slope[0])
        above.sum(0, out=self._output_slope[1])
        for layer, inverse_deviation, (z, activations, slope) in reversed(stages):
            np.matmul(above, matrix, out=slope)
            back_through_normalisation(
                slope,
                z,
                activations,
                layer.scale,
                inverse_deviation,
                layer.scale_slope,
                layer.shift_slope,
            )
            np.matmul(slope.T, inputs.pop(), out=layer.matrix_slope)
            above, matrix = slope, layer.matrix
        return float(loss)
