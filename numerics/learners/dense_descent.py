"""RMSprop on the dense network without autograd: matrix products and a few fused loops."""

from dataclasses import dataclass

import numpy as np
import torch

from powerproof.numerics.learners import kernels
from powerproof.numerics.learners.dense import DenseNetwork
from powerproof.numerics.learners.samples import Batch, Singles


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
        self._logarithmic = network.inputs == "log"
        self._centre, self._stretch = value["centre"], value["stretch"]
        self._output = value["output.weight"], value["output.bias"]
        self._output_slope = slope["output.weight"], slope["output.bias"]
        self._inverse_deviations = [np.empty(width, np.float32) for width in network.widths]
        self._scratch: dict[int, list[Singles]] = {}

    def step(self, batch: Batch, learning_rate: float) -> float:
        # A run that diverges is stopped by its loss, with a clearer message than numpy's.
        with np.errstate(all="ignore"):
            loss = self._find_slope(batch)
        kernels.rmsprop(self._parameters, self._slope, self._mean_square, learning_rate)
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

        flat = batch.amplitudes.reshape(rows, -1)
        scaled = (np.log1p(flat) if self._logarithmic else flat) - self._centre
        scaled *= self._stretch
        inputs = [scaled]
        for layer, inverse_deviation, (z, activations, _) in stages:
            np.matmul(inputs[-1], layer.matrix.T, out=z)
            kernels.normalise_and_rectify(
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
        loss = kernels.loss_and_slope(
            powers, batch.amplitudes, batch.weights, batch.labels, batch.label_weight, above
        )
        np.matmul(above.T, inputs.pop(), out=self._output_slope[0])
        above.sum(0, out=self._output_slope[1])
        for layer, inverse_deviation, (z, activations, slope) in reversed(stages):
            np.matmul(above, matrix, out=slope)
            kernels.back_through_normalisation(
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
