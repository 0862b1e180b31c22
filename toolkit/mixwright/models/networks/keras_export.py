"""Turns a Surrogate made of networks into a plain Keras model."""

import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import MixwrightError, quoted
from ...schema import Schema
from ..surrogate import Encoding, Network, Part, Surrogate
from .keras_runs import chosen_backend, in_own_process, require_keras


def keras_inputs(schema: Schema, frame: pd.DataFrame) -> pd.DataFrame:
    """What an exported model is fed: the factors in order and unscaled, with a 0/1 column for each level."""
    codes = schema.codes(frame)
    if gaps := [name for name, column in zip(schema.names, codes.T, strict=True) if np.isnan(column).any()]:
        raise MixwrightError(f"A value of {quoted(gaps)} is missing. Fill it in or drop the row.")
    names = [
        f"{name}={level}" if name in schema.levels else name
        for name in schema.names
        for level in schema.levels.get(name, [None])
    ]
    return pd.DataFrame(Encoding.fit(codes, schema.counts, "none").apply(codes), columns=names)


def to_keras(surrogate: Surrogate) -> Any:
    """A model of Keras's own layers that maps `keras_inputs` to the responses in their own units."""
    _check(surrogate)
    keras = _keras()
    inputs = keras.Input((len(surrogate.parts[0].encoding.source),), name="factors")
    share = surrogate.offset / len(surrogate.parts)
    outputs = [_branch(keras, inputs, part, share) for part in surrogate.parts]
    return keras.Model(inputs, outputs[0] if len(outputs) == 1 else keras.layers.Add()(outputs))


def save_keras(surrogate: Surrogate, path: str | os.PathLike[str]) -> None:
    """Write `to_keras(surrogate)` to a .keras file, which loads under any backend and without mixwright."""
    _check(surrogate)
    path = Path(path)
    if path.suffix != ".keras" or path.is_dir() or not path.parent.is_dir():
        raise MixwrightError(f'"{path}" must name a file that ends in .keras, in a folder that exists.')
    require_keras("An export")
    in_own_process(partial(_save, surrogate, path), "numpy", f'Keras could not write "{path}"')


def _save(surrogate: Surrogate, path: Path) -> None:
    to_keras(surrogate).save(path)


def _check(surrogate: Surrogate) -> None:
    plain = [isinstance(part.form, Network) and not part.encoding.bend.any() for part in surrogate.parts]
    if not (plain and all(plain)):
        raise MixwrightError('Only a neural network, such as "dnn", can be exported to Keras; this is none.')


def _branch(keras: Any, values: Any, part: Part, offset: Floats) -> Any:
    """Scaling is done by frozen dense layers, because Normalization cannot divide by less than 1e-7."""
    encoding, network = part.encoding, part.form
    assert isinstance(network, Network)
    values = _dense(keras, values, np.diag(1 / encoding.scale), -encoding.centre / encoding.scale)
    for weights, biases, activation in zip(network.weights, network.biases, network.activations, strict=True):
        values = _dense(keras, values, weights, biases, activation, trainable=True)
    return _dense(keras, values, part.mixing, offset)


def _dense(
    keras: Any,
    values: Any,
    weights: Floats,
    biases: Floats,
    activation: str = "linear",
    trainable: bool = False,
) -> Any:
    # A random initialiser would draw its seed from the caller's global random state.
    layer = keras.layers.Dense(
        len(biases), activation, kernel_initializer="zeros", trainable=trainable, dtype="float32"
    )
    outputs = layer(values)
    layer.set_weights([weights, biases])
    return outputs


def _keras() -> Any:
    require_keras("An export")
    if "keras" in sys.modules or os.environ.get("KERAS_BACKEND"):
        return import_module("keras")
    os.environ["KERAS_BACKEND"] = chosen_backend()
    try:
        return import_module("keras")
    finally:
        del os.environ["KERAS_BACKEND"]
