"""Pipelines, searches, ensembles and the other models that hold models."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...models.base import Model
from ...models.networks.keras_form import dense_network
from ..calling import library
from . import estimators
from .reading import NotExact, Reading, after, dense, kind, mixed, require, scaled

AFFINE = {"MaxAbsScaler", "MinMaxScaler", "RobustScaler", "StandardScaler"}
PER_COLUMN = AFFINE | {
    *("Binarizer", "KBinsDiscretizer", "PowerTransformer", "QuantileTransformer", "SplineTransformer"),
    *("OneHotEncoder", "OrdinalEncoder", "TargetEncoder", "SimpleImputer", "MissingIndicator"),
    *("VarianceThreshold", "SelectKBest", "SelectPercentile", "SelectFromModel", "SequentialFeatureSelector"),
}
SEARCHES = {"GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV"}


def read(model: Any) -> list[Reading]:
    """The model as a sum, or NotExact."""
    if isinstance(model, Model):
        parts = model.fit_.surrogate.parts
        return [Reading(part.form, part.mixing, (model._codes, part.encoding.apply)) for part in parts]
    if library(model) == "keras":
        if (network := dense_network(model)) is None:
            raise NotExact
        return [Reading(network, np.eye(len(network.biases[-1])))]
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


def _pipeline(model: Any) -> list[Reading]:
    *steps, final = (step for _, step in model.steps if step is not None and not isinstance(step, str))
    if steps and kind(steps[-1]) == "PolynomialFeatures":
        readings = estimators.expanded(read(final), steps.pop().powers_)
    else:
        readings = read(final)
    require(all(_is_per_column(step) for step in steps))
    return after((step.transform for step in steps), readings)


def _transformed_target(model: Any) -> list[Reading]:
    transformer, readings = model.transformer_, read(model.regressor_)
    if kind(transformer) == "FunctionTransformer" and transformer.inverse_func is None:
        return readings
    require(kind(transformer) in AFFINE)
    scale = 1.0 if transformer.scale_ is None else transformer.scale_
    return scaled(readings, 1 / scale if kind(transformer) == "MinMaxScaler" else scale)


def _side_by_side(model: Any) -> list[Reading]:
    identity = np.eye(len(model.estimators_))
    return [each for k, inner in enumerate(model.estimators_) for each in mixed(read(inner), identity[[k]])]


def _voting(model: Any) -> list[Reading]:
    given = zip(
        model.estimators,
        np.ones(len(model.estimators)) if model.weights is None else model.weights,
        strict=True,
    )
    weights = np.array([weight for (_, inner), weight in given if inner != "drop"], dtype=float)
    shares = zip(model.estimators_, weights / weights.sum(), strict=True)
    return [each for inner, share in shares for each in scaled(read(inner), share)]


def _stacking(model: Any) -> list[Reading]:
    require(not model.passthrough and estimators.is_linear(model.final_estimator_))
    shares = zip(model.estimators_, np.ravel(model.final_estimator_.coef_), strict=True)
    return [each for inner, share in shares for each in scaled(read(inner), share)]


def _bagging(model: Any) -> list[Reading]:
    members = zip(model.estimators_, model.estimators_features_, strict=True)
    readings = [each for inner, own in members for each in after([partial(_columns, own)], read(inner))]
    return scaled(readings, 1 / len(model.estimators_))


def _columns(positions: Any, table: Any) -> Any:
    return np.asarray(dense(table))[:, positions]


_WRAPPERS: dict[str, Callable[[Any], list[Reading]]] = {
    "BaggingRegressor": _bagging,
    "FrozenEstimator": lambda model: read(model.estimator),
    "MultiOutputRegressor": _side_by_side,
    "Pipeline": _pipeline,
    "StackingRegressor": _stacking,
    "TransformedTargetRegressor": _transformed_target,
    "VotingRegressor": _voting,
}
