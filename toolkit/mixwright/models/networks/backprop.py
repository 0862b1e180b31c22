"""Forward and backward passes of dense layers, in arrays that are allocated once.

Networks of this size spend their time in matrix products, which NumPy hands straight to BLAS. Compiling the
rest would save less than the compiler takes to start. Arrays are (units, rows) and end in a row of ones, so
that biases ride along in the products and every operand is contiguous.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..surrogate import Network

Reals = NDArray[np.floating]


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Reals:
    """Starting on a cache line, where vector instructions are fastest. NumPy promises only 16 bytes."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def parameter_count(widths: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))


def blocks(flat: Reals, widths: Sequence[int]) -> list[Reals]:
    """Views of (..., parameters) as one (..., inputs + 1, outputs) block a layer, with the biases last."""
    ends = [parameter_count(widths[: k + 1]) for k in range(len(widths))]
    return [
        flat[..., start:end].reshape(*flat.shape[:-1], -1, outputs)
        for (start, end), outputs in zip(pairwise(ends), widths[1:], strict=True)
    ]


def sigmoid(values: Reals) -> Reals:
    """In place. Unlike exp, tanh cannot overflow, and unlike SciPy's expit it is vectorised."""
    values *= 0.5
    np.tanh(values, values)
    values *= 0.5
    values += 0.5
    return values


class Layers:
    """A network in training. Its parameters are one vector, so that a step updates them all at once."""

    def __init__(self, widths: Sequence[int], hidden: str, output: str, dtype: type = np.float32) -> None:
        self.widths = tuple(widths)
        self.activations = (hidden,) * (len(widths) - 2) + (output,)
        self.parameters = aligned_zeros((parameter_count(widths),), dtype)
        self.gradient = aligned_zeros(self.parameters.shape, dtype)
        self.blocks = blocks(self.parameters, widths)

    def weight_mask(self) -> Reals:
        """1 for each weight and 0 for each bias."""
        mask = np.ones_like(self.parameters)
        for block in blocks(mask, self.widths):
            block[-1] = 0
        return mask

    def network(self) -> Network:
        weights = tuple(block[:-1].astype(float) for block in self.blocks)
        return Network(weights, tuple(block[-1].astype(float) for block in self.blocks), self.activations)


class _Stage:
    """One layer's working arrays for a batch of a fixed size."""

    def __init__(self, block: Reals, gradient: Reals, activation: str, rows: int) -> None:
        self.transposed, self.weights, self.gradient = block.T, block[:-1], gradient
        self.activation = activation
        self.padded = aligned_zeros((block.shape[1] + 1, rows), block.dtype)
        self.padded[-1] = 1
        self.outputs = self.padded[:-1]
        # maximum() is four times as fast with an array of zeros as with 0.
        self.delta, self.zeros = (aligned_zeros(self.outputs.shape, block.dtype) for _ in range(2))
        self.mask: Reals | None = None

    def forward(self, inputs: Reals) -> Reals:
        self.inputs, outputs = inputs, self.outputs
        self.transposed.dot(inputs, outputs)
        if self.activation == "relu":
            np.maximum(outputs, self.zeros, out=outputs)
        elif self.activation == "sigmoid":
            sigmoid(outputs)
        if self.mask is not None:
            outputs *= self.mask
        return self.padded

    def backward(self) -> None:
        """From the loss's slope in this layer's outputs, held in `delta`, to its slope in the parameters."""
        delta, outputs = self.delta, self.outputs
        if self.mask is not None:
            delta *= self.mask
        if self.activation == "relu":
            delta *= outputs > self.zeros
        elif self.activation == "sigmoid":
            delta *= outputs * (1 - outputs)
        self.inputs.dot(delta.T, self.gradient)


class Pass:
    """Runs batches of `rows` rows through `layers`."""

    def __init__(self, layers: Layers, rows: int) -> None:
        each = zip(layers.blocks, blocks(layers.gradient, layers.widths), layers.activations, strict=True)
        self.stages = [_Stage(block, gradient, activation, rows) for block, gradient, activation in each]

    def drop(self, layer: int, mask: Reals) -> None:
        """Multiply a ReLU layer's outputs by `mask` (units, rows) from now on."""
        self.stages[layer].mask = mask

    def squared_error(self, inputs: Reals, targets: Reals, known: Reals | None) -> float:
        """The sum over a batch. `inputs` is (rows, d + 1); `known` is 0 where a target is missing."""
        values = inputs.T
        for stage in self.stages:
            values = stage.forward(values)
        errors = np.subtract(stage.outputs, targets.T, stage.delta)
        if known is not None:
            errors *= known.T
        return float(np.vdot(errors, errors))

    def backward(self, weight: float) -> None:
        """Fill the layers' gradient with that of `weight` times the last squared error."""
        later = self.stages[-1]
        later.delta *= 2 * weight
        later.backward()
        for stage in self.stages[-2::-1]:
            later.weights.dot(later.delta, stage.delta)
            stage.backward()
            later = stage
