"""Reads a Keras model as a Network. Keras is never imported: the caller's model has all we need."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...arrays import Floats
from ..forms import ACTIVATIONS, Network

Layer = tuple[Floats, Floats, str]  # Weights, biases, activation.

_IDLE_IN_PREDICTION = {
    "ActivityRegularization",
    "AlphaDropout",
    "Dropout",
    "Flatten",
    "GaussianDropout",
    "GaussianNoise",
    "Identity",
    "InputLayer",
}
_SMALLEST_SD = 1e-7  # What Keras's Normalization divides by at the least.


class _NotPlain(Exception):
    """The model does something that a Network cannot."""


def dense_network(keras_model: Any) -> Network | None:
    """What a plain chain of dense layers predicts, or None for any other model or object.

    The chain may hold dropout, noise, rescaling, normalisation, batch normalisation and nested chains,
    with linear, ReLU, sigmoid or tanh activations.
    """
    try:
        chain = _chain(keras_model)
        layers = [_scaling(keras_model.inputs[0].shape[1])]
        for each in chain:
            layer = _READERS[_kind(each)](each, len(layers[-1][1]))
            layers.append(_merged(layers.pop(), layer) if layers[-1][2] == "linear" else layer)
    except _NotPlain:
        return None
    weights, biases, activations = zip(*layers, strict=True)
    return Network(weights, biases, activations)


def _require(condition: object) -> None:
    if not condition:
        raise _NotPlain


def _kind(thing: Any) -> str:
    """The name of Keras's own class or function. A user's subclass may compute anything, so it has none."""
    named = thing if hasattr(thing, "__name__") else type(thing)
    return named.__name__ if str(getattr(named, "__module__", "")).startswith("keras.") else ""


def _chain(model: Any) -> list[Any]:
    """The layers that act in prediction, in order."""
    _require(_kind(model) in ("Sequential", "Functional"))
    inputs = getattr(model, "inputs", None) or []
    _require(len(inputs) == 1 and len(model.outputs) == 1)
    _require(len(inputs[0].shape) == 2 and inputs[0].shape[1] and inputs[0].dtype in ("float32", "float64"))
    chain = []
    for layer in getattr(model, "operations", model.layers):  # Operations include arithmetic such as 2 * x.
        if _kind(layer) in _READERS:
            _require(layer.dtype_policy.name in ("float32", "float64"))
            chain.append(layer)
        elif _kind(layer) not in _IDLE_IN_PREDICTION:
            chain += _chain(layer)
    # One-input layers that are each called once, between one input and one output, can only form a chain.
    for entry in model.get_config()["layers"]:
        calls = entry.get("inbound_nodes", [])
        _require(len(calls) <= 1 and not any(call["kwargs"].get("training") for call in calls))
    return chain


def _merged(linear: Layer, following: Layer) -> Layer:
    weights, biases, activation = following
    return linear[0] @ weights, linear[1] @ weights + biases, activation


def _scaling(width: int, scale: Any = 1.0, shift: Any = 0.0, activation: str = "linear") -> Layer:
    _require(np.size(scale) in (1, width) and np.size(shift) in (1, width))
    return np.diag(np.ones(width) * np.ravel(scale)), np.zeros(width) + np.ravel(shift), activation


def _arrays(layer: Any) -> dict[str, Floats]:
    pairs = zip(layer.weights, layer.get_weights(), strict=True)
    return {variable.name: np.asarray(values, dtype=float) for variable, values in pairs}


def _activation(layer: Any) -> str:
    _require(_kind(layer.activation) in ACTIVATIONS)
    return _kind(layer.activation)


def _dense(layer: Any, width: int) -> Layer:
    arrays = _arrays(layer)
    _require(set(arrays) <= {"kernel", "bias"})
    return arrays["kernel"], arrays.get("bias", np.zeros(layer.units)), _activation(layer)


def _relu(layer: Any, width: int) -> Layer:
    _require(layer.max_value is None and not layer.negative_slope and not layer.threshold)
    return _scaling(width, activation="relu")


def _normalization(layer: Any, width: int) -> Layer:
    mean, variance = (np.asarray(each).astype(float) for each in (layer.mean, layer.variance))
    sd = np.maximum(np.sqrt(variance), _SMALLEST_SD)
    return _scaling(width, sd, mean) if layer.invert else _scaling(width, 1 / sd, -mean / sd)


def _batch_normalization(layer: Any, width: int) -> Layer:
    _require(layer.axis in (-1, 1))
    arrays = _arrays(layer)
    scale = arrays.get("gamma", 1.0) / np.sqrt(arrays["moving_variance"] + layer.epsilon)
    return _scaling(width, scale, arrays.get("beta", 0.0) - arrays["moving_mean"] * scale)


_READERS: dict[str, Callable[[Any, int], Layer]] = {
    "Activation": lambda layer, width: _scaling(width, activation=_activation(layer)),
    "BatchNormalization": _batch_normalization,
    "Dense": _dense,
    "Normalization": _normalization,
    "ReLU": _relu,
    "Rescaling": lambda layer, width: _scaling(width, layer.scale, layer.offset),
}
