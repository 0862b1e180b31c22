"""Models that hold models: pipelines, searches, ensembles, and Keras's chains of layers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...arrays import Floats
from ...models.base import Model
from ...models.surrogate import ACTIVATIONS, Network
from ..hybrids import library
from . import estimators
from .estimators import NotExact, Summand, after, dense, kind, mixed, require, scaled

AFFINE = {"MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler"}
PER_COLUMN = AFFINE | {
    "Binarizer",
    "KBinsDiscretizer",
    "PowerTransformer",
    "QuantileTransformer",
    "SplineTransformer",
    "OneHotEncoder",
    "OrdinalEncoder",
    "TargetEncoder",
    "SimpleImputer",
    "MissingIndicator",
    "VarianceThreshold",
    "SelectKBest",
    "SelectPercentile",
    "SelectFromModel",
    "SequentialFeatureSelector",
}
SEARCHES = {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}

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


def read(model: Any) -> list[Summand]:
    """The model as a sum, or NotExact."""
    if isinstance(model, Model):
        parts = model.fit_.surrogate.parts
        return [Summand(part.form, part.mixing, (model._codes, part.encoding.apply)) for part in parts]
    if library(model) == "keras":
        if (network := dense_network(model)) is None:
            raise NotExact
        return [Summand(network, np.eye(len(network.biases[-1])))]
    if kind(model) in SEARCHES:
        return read(model.best_estimator_)
    return _WRAPPERS.get(kind(model), estimators.read)(model)


def _is_per_column(step: Any) -> bool:
    match kind(step):
        case "Pipeline":
            return all(_is_per_column(inner) for _, inner in step.steps)
        case "ColumnTransformer":
            return all(_is_per_column(inner) for _, inner, _ in step.transformers_)
        case "FeatureUnion":
            return all(_is_per_column(inner) for _, inner in step.transformer_list)
        case "FunctionTransformer":
            return step.func is None or (isinstance(step.func, np.ufunc) and not step.func.signature)
    return step is None or isinstance(step, str) or kind(step) in PER_COLUMN


def _pipeline(model: Any) -> list[Summand]:
    *steps, final = (step for _, step in model.steps if step is not None and not isinstance(step, str))
    if steps and kind(steps[-1]) == "PolynomialFeatures":
        readings = estimators.expanded(read(final), steps.pop().powers_)
    else:
        readings = read(final)
    require(all(_is_per_column(step) for step in steps))
    return after((step.transform for step in steps), readings)


def _transformed_target(model: Any) -> list[Summand]:
    transformer, readings = model.transformer_, read(model.regressor_)
    if kind(transformer) == "FunctionTransformer" and transformer.inverse_func is None:
        return readings
    require(kind(transformer) in AFFINE)
    scale = 1.0 if transformer.scale_ is None else transformer.scale_
    return scaled(readings, 1 / scale if kind(transformer) == "MinMaxScaler" else scale)


def _side_by_side(model: Any) -> list[Summand]:
    identity = np.eye(len(model.estimators_))
    return [each for k, inner in enumerate(model.estimators_) for each in mixed(read(inner), identity[[k]])]


def _voting(model: Any) -> list[Summand]:
    given = zip(
        model.estimators,
        np.ones(len(model.estimators)) if model.weights is None else model.weights,
        strict=True,
    )
    weights = np.array([weight for (_, inner), weight in given if inner != "drop"], dtype=float)
    shares = zip(model.estimators_, weights / weights.sum(), strict=True)
    return [each for inner, share in shares for each in scaled(read(inner), share)]


def _stacking(model: Any) -> list[Summand]:
    require(not model.passthrough and estimators.is_linear(model.final_estimator_))
    shares = zip(model.estimators_, np.ravel(model.final_estimator_.coef_), strict=True)
    return [each for inner, share in shares for each in scaled(read(inner), share)]


def _bagging(model: Any) -> list[Summand]:
    members = zip(model.estimators_, model.estimators_features_, strict=True)
    readings = [each for inner, own in members for each in after([partial(_columns, own)], read(inner))]
    return scaled(readings, 1 / len(model.estimators_))


def _columns(positions: Any, table: Any) -> Any:
    return np.asarray(dense(table))[:, positions]


_WRAPPERS: dict[str, Callable[[Any], list[Summand]]] = {
    "BaggingRegressor": _bagging,
    "FrozenEstimator": lambda model: read(model.estimator),
    "MultiOutputRegressor": _side_by_side,
    "Pipeline": _pipeline,
    "StackingRegressor": _stacking,
    "TransformedTargetRegressor": _transformed_target,
    "VotingRegressor": _voting,
}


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
            layer = _LAYER_READERS[_keras_kind(each)](each, len(layers[-1][1]))
            layers.append(_merged(layers.pop(), layer) if layers[-1][2] == "linear" else layer)
    except _NotPlain:
        return None
    weights, biases, activations = zip(*layers, strict=True)
    return Network(weights, biases, activations)


def _require(condition: object) -> None:
    if not condition:
        raise _NotPlain


def _keras_kind(thing: Any) -> str:
    """The name of Keras's own class or function. A user's subclass may compute anything, so it has none."""
    named = thing if hasattr(thing, "__name__") else type(thing)
    return named.__name__ if str(getattr(named, "__module__", "")).startswith("keras.") else ""


def _chain(model: Any) -> list[Any]:
    """The layers that act in prediction, in order."""
    _require(_keras_kind(model) in ("Sequential", "Functional"))
    inputs = getattr(model, "inputs", None) or []
    _require(len(inputs) == 1 and len(model.outputs) == 1)
    _require(len(inputs[0].shape) == 2 and inputs[0].shape[1] and inputs[0].dtype in ("float32", "float64"))
    chain = []
    for layer in getattr(model, "operations", model.layers):  # Operations include arithmetic such as 2 * x.
        if _keras_kind(layer) in _LAYER_READERS:
            _require(layer.dtype_policy.name in ("float32", "float64"))
            chain.append(layer)
        elif _keras_kind(layer) not in _IDLE_IN_PREDICTION:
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
    _require(_keras_kind(layer.activation) in ACTIVATIONS)
    return _keras_kind(layer.activation)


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


_LAYER_READERS: dict[str, Callable[[Any, int], Layer]] = {
    "Activation": lambda layer, width: _scaling(width, activation=_activation(layer)),
    "BatchNormalization": _batch_normalization,
    "Dense": _dense,
    "Normalization": _normalization,
    "ReLU": _relu,
    "Rescaling": lambda layer, width: _scaling(width, layer.scale, layer.offset),
}
