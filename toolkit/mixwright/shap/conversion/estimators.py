"""Single estimators of scikit-learn and XGBoost, as forms."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...models.surrogate import Form, Kernels, Network, Polynomial, Trees
from ...models.trees import booster_trees
from ..hybrids import library

Step = Callable[[Any], Any]

LINEAR = {
    "LinearRegression",
    "Ridge",
    "RidgeCV",
    "Lasso",
    "LassoCV",
    "ElasticNet",
    "ElasticNetCV",
    "LinearSVR",
    "Lars",
    "LarsCV",
    "LassoLars",
    "LassoLarsCV",
    "LassoLarsIC",
    "OrthogonalMatchingPursuit",
    "MultiTaskLasso",
    "MultiTaskLassoCV",
    "MultiTaskElasticNet",
    "MultiTaskElasticNetCV",
    "PLSRegression",
    "BayesianRidge",
    "ARDRegression",
    "HuberRegressor",
    "QuantileRegressor",
    "TheilSenRegressor",
    "SGDRegressor",
}
IDENTITY_LINKS = {
    f"reg:{loss}error" for loss in ("squared", "squaredlog", "absolute", "pseudohuber", "quantile")
}
_ACTIVATIONS = {"identity": "linear", "logistic": "sigmoid", "relu": "relu", "tanh": "tanh"}


class NotExact(Exception):
    """The model does something that no form does, so it is explained through its predictions."""


@dataclass(frozen=True)
class Summand:
    """form(steps(table)) @ mixing. Each column that the steps put out depends on one column of the table.

    Constant offsets are left out, because they move the baseline and no SHAP value.
    """

    form: Form
    mixing: Floats = field(default_factory=lambda: np.ones((1, 1)))
    steps: tuple[Step, ...] = ()

    def inputs(self, table: Any) -> Floats:
        for step in self.steps:
            table = step(table)
        return numbers(table)


def require(condition: object) -> None:
    if not condition:
        raise NotExact


def kind(model: object) -> str:
    """The name of a library's own class. A user's subclass may compute anything, so it has none."""
    return type(model).__name__ if library(model) in ("sklearn", "xgboost") else ""


def dense(table: Any) -> Any:
    return table.toarray() if hasattr(table, "toarray") else table


def numbers(table: Any) -> Floats:
    """Each library has its own rule for a missing value or a word, and a form has none."""
    try:
        array = np.asarray(dense(table), dtype=float)
    except (TypeError, ValueError):
        raise NotExact from None
    require(np.isfinite(array).all())
    return array


def mixed(readings: Iterable[Summand], matrix: Floats) -> list[Summand]:
    return [replace(each, mixing=each.mixing @ matrix) for each in readings]


def scaled(readings: Iterable[Summand], factor: float | Floats) -> list[Summand]:
    return [replace(each, mixing=each.mixing * factor) for each in readings]


def after(steps: Iterable[Step], readings: Iterable[Summand]) -> list[Summand]:
    first = tuple(steps)
    return [replace(each, steps=first + each.steps) for each in readings]


def one_for_each(forms: list[Any]) -> list[Summand]:
    """From one form for each response."""
    return [Summand(form, np.eye(len(forms))[[k]]) for k, form in enumerate(forms)]


def read(model: Any) -> list[Summand]:
    if is_linear(model):
        slopes = np.atleast_2d(dense(model.coef_)).astype(float)
        return one_for_each([Polynomial(own, np.zeros((len(own), len(own)))) for own in slopes])
    require(kind(model) in _READERS)
    return _READERS[kind(model)](model)


def is_linear(model: Any) -> bool:
    return kind(model) in LINEAR or (kind(model) in ("SVR", "NuSVR") and model.kernel == "linear")


def expanded(readings: list[Summand], powers: Ints) -> list[Summand]:
    """A linear model of PolynomialFeatures, as a quadratic of what went into them."""
    degree = powers.sum(axis=1)
    require(degree.max() <= 2)

    def quadratic(reading: Summand) -> Summand:
        if reading.steps or not isinstance(reading.form, Polynomial):
            raise NotExact
        first, second = reading.form.linear * (degree == 1), reading.form.linear * (degree == 2)
        curvature = ((powers.T * second) @ powers - np.diag(second @ powers)) / 2
        return replace(reading, form=Polynomial(first @ powers, curvature))

    return [quadratic(reading) for reading in readings]


def _radial(centres: Any, gamma: Any, weights: Any) -> list[Summand]:
    """`weights` is (centres,) or (centres, responses)."""
    centres = np.asarray(dense(centres), dtype=float)
    gammas = np.ones((1, centres.shape[1])) * gamma
    columns = np.atleast_2d(np.asarray(weights, dtype=float).T)
    return one_for_each([Kernels(centres, gammas, own[None]) for own in columns])


def _support_vectors(model: Any) -> list[Summand]:
    require(model.kernel == "rbf")
    return _radial(model.support_vectors_, model._gamma, dense(model.dual_coef_)[0])


def _kernel_ridge(model: Any) -> list[Summand]:
    require(model.kernel == "rbf")
    return _radial(
        model.X_fit_, 1 / model.n_features_in_ if model.gamma is None else model.gamma, model.dual_coef_
    )


def _gaussian_process(model: Any) -> list[Summand]:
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


def _forest(model: Any) -> list[Summand]:
    trees = [each.tree_ for each in getattr(model, "estimators_", [model])]
    return one_for_each([Trees.from_sklearn(trees, 1 / len(trees), k) for k in range(model.n_outputs_)])


def _gradient_boosting(model: Any) -> list[Summand]:
    require(model.init_ == "zero" or kind(model.init_) == "DummyRegressor")
    return [
        Summand(Trees.from_sklearn([each.tree_ for each in model.estimators_[:, 0]], model.learning_rate))
    ]


def _histogram_boosting(model: Any) -> list[Summand]:
    require(model.loss in ("squared_error", "absolute_error", "quantile") and model.is_categorical_ is None)
    forest = Trees.joined([_histogram_nodes(predictor.nodes) for (predictor,) in model._predictors])
    # These trees compare float64 values. Ranks among the thresholds give the same answers in float32.
    cuts = np.unique(forest.threshold)
    ranked = replace(forest, threshold=np.searchsorted(cuts, forest.threshold).astype(float))
    return [Summand(ranked, steps=(numbers, partial(np.searchsorted, cuts)))]


def _histogram_nodes(nodes: Any) -> tuple[Any, Any, Any, Any, Any]:
    left, right = (np.where(nodes["is_leaf"], -1, nodes[side].astype(np.int64)) for side in ("left", "right"))
    return nodes["feature_idx"], nodes["num_threshold"], left, right, nodes["value"]


def _perceptron(model: Any) -> list[Summand]:
    require(model.out_activation_ == "identity")
    weights, biases = (tuple(each.astype(float) for each in own) for own in (model.coefs_, model.intercepts_))
    activations = (*[_ACTIVATIONS[model.activation]] * (len(weights) - 1), "linear")
    return [Summand(Network(weights, biases, activations), np.eye(len(biases[-1])))]


def _booster(booster: Any) -> list[Summand]:
    learner = json.loads(booster.save_config())["learner"]
    require(
        learner["objective"]["name"] in IDENTITY_LINKS and learner["gradient_booster"]["name"] == "gbtree"
    )
    # A saved model forgets how it was trained, so only its trees tell whether a leaf holds every response.
    trees = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
    require(all(int(tree["tree_param"]["size_leaf_vector"]) <= 1 for tree in trees))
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


def _xgboost(model: Any) -> list[Summand]:
    booster = model.get_booster()
    require(np.isnan(model.missing) and model.booster != "gblinear")
    return _booster(booster[: model.best_iteration + 1] if hasattr(model, "best_iteration") else booster)


_READERS: dict[str, Callable[[Any], list[Summand]]] = {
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
