"""Single estimators of scikit-learn and XGBoost."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...models.boosting import booster_trees
from ...models.forms import Kernels, Network, Polynomial, Trees
from .reading import NotExact, Reading, dense, kind, numbers, one_for_each, require, scaled

LINEAR = {
    *("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV", "LinearSVR"),
    *("Lars", "LarsCV", "LassoLars", "LassoLarsCV", "LassoLarsIC", "OrthogonalMatchingPursuit"),
    *("MultiTaskLasso", "MultiTaskLassoCV", "MultiTaskElasticNet", "MultiTaskElasticNetCV", "PLSRegression"),
    *("BayesianRidge", "ARDRegression", "HuberRegressor", "QuantileRegressor", "TheilSenRegressor"),
    "SGDRegressor",
}
IDENTITY_LINKS = {
    f"reg:{loss}error" for loss in ("squared", "squaredlog", "absolute", "pseudohuber", "quantile")
}
_ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid", "relu": "relu", "tanh": "tanh"}


def read(model: Any) -> list[Reading]:
    if is_linear(model):
        slopes = np.atleast_2d(dense(model.coef_)).astype(float)
        return one_for_each([Polynomial(own, np.zeros((len(own), len(own)))) for own in slopes])
    require(kind(model) in _READERS)
    return _READERS[kind(model)](model)


def is_linear(model: Any) -> bool:
    return kind(model) in LINEAR or (kind(model) in ("SVR", "NuSVR") and model.kernel == "linear")


def expanded(readings: list[Reading], powers: Ints) -> list[Reading]:
    """A linear model of PolynomialFeatures, as a quadratic of what went into them."""
    degree = powers.sum(axis=1)
    require(degree.max() <= 2)

    def quadratic(reading: Reading) -> Reading:
        if reading.steps or not isinstance(reading.form, Polynomial):
            raise NotExact
        first, second = reading.form.linear * (degree == 1), reading.form.linear * (degree == 2)
        curvature = ((powers.T * second) @ powers - np.diag(second @ powers)) / 2
        return replace(reading, form=Polynomial(first @ powers, curvature))

    return [quadratic(reading) for reading in readings]


def _radial(centres: Any, gamma: Any, weights: Any) -> list[Reading]:
    """`weights` is (centres,) or (centres, responses)."""
    centres = np.asarray(dense(centres), dtype=float)
    gammas = np.ones((1, centres.shape[1])) * gamma
    columns = np.atleast_2d(np.asarray(weights, dtype=float).T)
    return one_for_each([Kernels(centres, gammas, own[None]) for own in columns])


def _support_vectors(model: Any) -> list[Reading]:
    require(model.kernel == "rbf")
    return _radial(model.support_vectors_, model._gamma, dense(model.dual_coef_)[0])


def _kernel_ridge(model: Any) -> list[Reading]:
    require(model.kernel == "rbf")
    return _radial(
        model.X_fit_, 1 / model.n_features_in_ if model.gamma is None else model.gamma, model.dual_coef_
    )


def _gaussian_process(model: Any) -> list[Reading]:
    require(hasattr(model, "alpha_"))
    terms = _kernel_terms(model.kernel_)
    readings = [each for size, gamma in terms for each in _radial(model.X_train_, gamma, size * model.alpha_)]
    return scaled(readings, model._y_train_std)


def _kernel_terms(kernel: Any) -> list[tuple[float, Any]]:
    """The kernel as a sum of size · exp(−Σ gamma d²). White noise adds nothing to a prediction."""
    match kind(kernel):
        case "WhiteKernel":
            return []
        case "ConstantKernel":
            return [(kernel.constant_value, 0.0)]
        case "RBF":
            return [(1.0, 0.5 / np.square(kernel.length_scale))]
        case "Sum":
            return _kernel_terms(kernel.k1) + _kernel_terms(kernel.k2)
        case "Product":
            return [(a * b, g + h) for a, g in _kernel_terms(kernel.k1) for b, h in _kernel_terms(kernel.k2)]
    raise NotExact


def _forest(model: Any) -> list[Reading]:
    trees = [each.tree_ for each in getattr(model, "estimators_", [model])]
    return one_for_each([Trees.from_sklearn(trees, 1 / len(trees), k) for k in range(model.n_outputs_)])


def _gradient_boosting(model: Any) -> list[Reading]:
    require(model.init_ == "zero" or kind(model.init_) == "DummyRegressor")
    return [
        Reading(Trees.from_sklearn([each.tree_ for each in model.estimators_[:, 0]], model.learning_rate))
    ]


def _histogram_boosting(model: Any) -> list[Reading]:
    require(model.loss in ("squared_error", "absolute_error", "quantile") and model.is_categorical_ is None)
    forest = Trees.joined([_histogram_nodes(predictor.nodes) for (predictor,) in model._predictors])
    # These trees compare float64 values. Ranks among the thresholds give the same answers in float32.
    cuts = np.unique(forest.threshold)
    ranked = replace(forest, threshold=np.searchsorted(cuts, forest.threshold).astype(float))
    return [Reading(ranked, steps=(numbers, partial(np.searchsorted, cuts)))]


def _histogram_nodes(nodes: Any) -> tuple[Any, Any, Any, Any, Any]:
    left, right = (np.where(nodes["is_leaf"], -1, nodes[side].astype(np.int64)) for side in ("left", "right"))
    return nodes["feature_idx"], nodes["num_threshold"], left, right, nodes["value"]


def _perceptron(model: Any) -> list[Reading]:
    require(model.out_activation_ == "identity")
    weights, biases = (tuple(each.astype(float) for each in own) for own in (model.coefs_, model.intercepts_))
    activations = (*[_ACTIVATIONS[model.activation]] * (len(weights) - 1), "linear")
    return [Reading(Network(weights, biases, activations), np.eye(len(biases[-1])))]


def _booster(booster: Any) -> list[Reading]:
    learner = json.loads(booster.save_config())["learner"]
    require(
        learner["objective"]["name"] in IDENTITY_LINKS and learner["gradient_booster"]["name"] == "gbtree"
    )
    require(learner["learner_train_param"]["multi_strategy"] == "one_output_per_tree")
    require("c" not in (booster.feature_types or []) and booster.num_boosted_rounds())
    forest, count = booster_trees(booster), int(learner["learner_model_param"]["num_target"])
    # Each round grows the same number of trees for each response in turn.
    roots = forest.roots.reshape(booster.num_boosted_rounds(), count, -1)
    readings = one_for_each([replace(forest, roots=roots[:, k].ravel()) for k in range(count)])
    return [replace(each, steps=(_not_sparse,)) for each in readings]


def _not_sparse(table: Any) -> Floats:
    """XGBoost takes the zeros of a sparse matrix for missing values."""
    require(not hasattr(table, "toarray"))
    return table


def _xgboost(model: Any) -> list[Reading]:
    require(np.isnan(model.missing))
    booster = model.get_booster()
    return _booster(booster[: model.best_iteration + 1] if hasattr(model, "best_iteration") else booster)


_READERS: dict[str, Callable[[Any], list[Reading]]] = {
    "Booster": _booster,
    "DecisionTreeRegressor": _forest,
    "ExtraTreeRegressor": _forest,
    "ExtraTreesRegressor": _forest,
    "GaussianProcessRegressor": _gaussian_process,
    "GradientBoostingRegressor": _gradient_boosting,
    "HistGradientBoostingRegressor": _histogram_boosting,
    "KernelRidge": _kernel_ridge,
    "MLPRegressor": _perceptron,
    "NuSVR": _support_vectors,
    "RandomForestRegressor": _forest,
    "SVR": _support_vectors,
    "XGBRFRegressor": _xgboost,
    "XGBRegressor": _xgboost,
}
