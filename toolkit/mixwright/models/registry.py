"""Our models by name. A new model is a subclass of Model, listed here."""

from typing import Any

from ..errors import unknown
from .base import Model
from .bayesian_surface import BayesianSurface
from .gaussian_process import GaussianProcess, SmoothProcess
from .networks import NETWORKS
from .polynomial import Linear, Mean, Quadratic
from .support_vectors import SupportVectors
from .trees import Boosting, ExtraTrees, Forest

_CLASSES: list[type[Model]] = [
    Mean,
    Linear,
    Quadratic,
    BayesianSurface,
    GaussianProcess,
    SmoothProcess,
    SupportVectors,
    Forest,
    ExtraTrees,
    Boosting,
]
MODELS = {model.name: model for model in [*_CLASSES, *NETWORKS]}


def make(name: str, **options: Any) -> Model:
    """One of our models as an unfitted scikit-learn estimator.

    >>> runs = pd.DataFrame({"Water": [150, 170, 190], "Strength": [50, 44, 38]})
    >>> model = mw.models.make("linear").fit(runs[["Water"]], runs["Strength"])
    >>> model.predict(pd.DataFrame({"Water": [160]})).round(1)
    array([47.])
    """
    if name not in MODELS:
        raise unknown("model", name, MODELS)
    model = MODELS[name]()
    for option in options.keys() - model.get_params().keys():
        raise unknown(f"option of {name}:", option, model.get_params())
    return model.set_params(**options)


def names() -> list[str]:
    """What `make` and `[compare] models` take.

    >>> mw.models.names()[:5]
    ['mean', 'linear', 'quadratic', 'surface', 'gp']
    """
    return list(MODELS)


def label(name: str) -> str:
    """What tables call a model. An estimator of the user's keeps the name that it was given.

    >>> mw.models.label("gp")
    'Gaussian process'
    """
    return MODELS[name].label if name in MODELS else {"auto": "Selected model"}.get(name, name)
