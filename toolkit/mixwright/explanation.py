"""`explain`, and what it returns: SHAP values and interactions of any model, ready to plot or hand to R."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from .arrays import Floats
from .errors import MixwrightError, unknown
from .shap import engine
from .shap.hybrids import RowsAndBackground, Tabular, caller, checked_outputs, checked_table, response_names
from .shap.shapley import Game
from .shap.values import Explanations, ShapValues
from .text import markup
from .workers import Workers

if TYPE_CHECKING:
    from matplotlib.figure import Figure


BACKGROUND = 128
MOST_ON_REQUEST = 16  # Factors that `exact=True` will enumerate.
MOST_CELLS = 10**8  # Of the array of interactions: 0.8 GB, of which a few copies are made.


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(ShapValues):
    """One response's SHAP values and interactions, from `mixwright.explain` or `Results.explanation`.

    The `baseline` plus a row of `values` (rows, factors) is that row's prediction, on the model's `scale`.
    `interactions` is (rows, factors, factors), and `data` holds the explained rows. `method`, `exact`,
    `standard_errors` and `background_size` say how they were made, and `predictions` what they add up to.

    >>> X = pd.DataFrame({"Cement": [200, 300], "Water": [160, 180]})
    >>> mw.explain(lambda rows: 0.1 * rows.Cement - 0.2 * rows.Water, X).importance().round(2)
       factor  importance  share
    0  Cement         5.0   0.71
    1   Water         2.0   0.29
    """

    @classmethod
    def of(cls, values: ShapValues) -> Self:
        return cls(**vars(values))

    def to_shapviz(self) -> Any:
        """A shapviz object with the interactions, through rpy2."""
        from .rbridge import to_shapviz

        return to_shapviz(self)

    def save_rds(self, path: str | PathLike[str]) -> Path:
        """For R: `do.call(shapviz::shapviz, readRDS(path))`. Saving needs R, but not shapviz."""
        from .rbridge import save_rds

        return save_rds(self, path)

    def plot(self, kind: str = "beeswarm", **options: Any) -> "Figure":
        """importance, beeswarm, dependence, interaction_summary, interaction_dependence, waterfall or force.

        `options` are those of the function of that name in mixwright.figures.shap_values.
        """
        return _figure([self], kind, options)

    def _repr_html_(self) -> str:
        heading = markup(repr(self).partition("\n")[0])
        return f"<p>{heading}</p>{self.importance().to_html(index=False, float_format='{:.3g}'.format)}"


class Explaining(Protocol):
    """A run's results."""

    @property
    def explanations(self) -> Explanations: ...

    def explanation(self, response: str, model: str | None = None) -> Explanation: ...


@dataclass(frozen=True, eq=False)
class ExplanationSet:
    """One Explanation for each response, found by name or position. Arrays have the response last.

    It has an Explanation's arrays, frames and plots, for all responses at once.

    >>> X = pd.DataFrame({"Cement": [200, 300], "Water": [160, 180]})
    >>> e = mw.explain(lambda rows: pd.DataFrame({"Cost": rows.Cement / 10, "Flow": rows.Water / 4}), X)
    >>> e["Flow"].values.round(6).tolist()
    [[0.0, -2.5], [0.0, 2.5]]
    """

    explanations: Sequence[Explanation]

    @classmethod
    def of(
        cls, results: Explaining, responses: Sequence[str] | None = None, models: Sequence[str] | None = None
    ) -> "ExplanationSet":
        """A run's `responses`, by default all. With `models`, there is one "response, model" for each."""
        names = results.explanations.chosen(responses)
        if models is None:
            return cls([results.explanation(name) for name in names])
        models = [models] if isinstance(models, str) else models
        return cls([_of_model(results, name, model) for name in names for model in models])

    @property
    def responses(self) -> list[str]:
        return [each.response for each in self.explanations]

    def __getitem__(self, response: str | int) -> Explanation:
        if isinstance(response, int | np.integer):
            return self.explanations[response]
        if response not in self.responses:
            raise unknown("response", response, self.responses)
        return self.explanations[self.responses.index(response)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.responses)

    def __len__(self) -> int:
        return len(self.explanations)

    def items(self) -> list[tuple[str, Explanation]]:
        return [(each.response, each) for each in self.explanations]

    @property
    def values(self) -> Floats:
        return np.stack([each.values for each in self.explanations], axis=-1)

    @property
    def interactions(self) -> Floats:
        return np.stack([each.interactions for each in self.explanations], axis=-1)

    @property
    def standard_errors(self) -> Floats:
        return np.stack([each.standard_errors for each in self.explanations], axis=-1)

    @property
    def predictions(self) -> Floats:
        return np.stack([each.predictions for each in self.explanations], axis=-1)

    @property
    def baseline(self) -> Floats:
        return np.array([each.baseline for each in self.explanations])

    @property
    def data(self) -> pd.DataFrame:
        return self[0].data

    @property
    def method(self) -> str:
        return self[0].method

    @property
    def exact(self) -> bool:
        return all(each.exact for each in self.explanations)

    def to_frame(self) -> pd.DataFrame:
        return pd.concat([each.to_frame() for each in self.explanations], ignore_index=True)

    def importance(self) -> pd.DataFrame:
        return _by_response({name: each.importance() for name, each in self.items()})

    def interaction_strengths(self) -> pd.DataFrame:
        return _by_response({name: each.interaction_strengths() for name, each in self.items()})

    def to_shap(self) -> Any:
        """Refused, because shap's plots can mistake an axis of responses for interactions."""
        raise MixwrightError(f'shap plots one response at a time. Use e["{self.responses[0]}"].to_shap().')

    def to_shapviz(self) -> Any:
        """An mshapviz object, through rpy2."""
        from .rbridge import to_shapviz

        return to_shapviz(self)

    def save_rds(self, path: str | PathLike[str]) -> Path:
        """For R: `shapviz::mshapviz(lapply(readRDS(path), do.call, what = shapviz::shapviz))`."""
        from .rbridge import save_rds

        return save_rds(self, path)

    def plot(self, kind: str = "beeswarm", **options: Any) -> "Figure":
        """As Explanation.plot, with panels for each response."""
        return _figure(self.explanations, kind, options)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.explanations))

    def _repr_html_(self) -> str:
        return "".join(each._repr_html_() for each in self.explanations)

    def _ipython_key_completions_(self) -> list[str]:
        return self.responses


def _of_model(results: Explaining, response: str, model: str) -> Explanation:
    from .models import label as model_label

    own, name = results.explanation(response, model), f"{response}, {model}"
    explained = results.explanations.models_of([response]).set_index("model")["label"]
    label = f"{explained.get(model) or model_label(model)}: {own.label(response)}"
    labels, units = {**own.labels, name: label}, {**own.units, name: own.units[response]}
    return replace(own, response=name, labels=labels, units=units)


def _by_response(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["response"]).reset_index(level=0).reset_index(drop=True)


def _figure(explanations: Sequence[Explanation], kind: str, options: dict[str, Any]) -> "Figure":
    from .figures.shap_values import KINDS

    if kind not in KINDS:
        raise unknown("plot", kind, KINDS)
    return KINDS[kind](explanations, **options).figure()


class Predicting(Protocol):
    """A fitted model of any library."""

    def predict(self, X: Any, /) -> Any: ...


def explain(
    model: Predicting | Callable[[Any], ArrayLike],
    X: pd.DataFrame | ArrayLike,
    background: pd.DataFrame | ArrayLike | None = None,
    *,
    responses: str | Sequence[str] | None = None,
    exact: bool | None = None,
    seed: int = 42,
    jobs: int | None = None,
) -> Explanation | ExplanationSet:
    """Interventional SHAP values and interactions of `model` for each row of `X`.

    `model` is one of ours, a scikit-learn estimator or pipeline, an XGBoost or Keras model, or a function
    that takes the same kind of table as `X`. Each column of `X` is one factor. A `background` is used
    whole; the default is `X`, or 128 rows drawn from it with `seed`. `responses` names the model's outputs.

    Polynomials, RBF kernels and trees are exact with any number of factors. Any other model is exact up to
    12 factors and sampled past that; `exact` overrides this. `jobs` threads do the work, by default one
    for each core, and a function of the user's is only ever called from the caller's thread.

    Returns an Explanation, or for several responses an ExplanationSet.

    >>> X = pd.DataFrame({"Cement": [200, 300], "Water": [160, 180]})
    >>> e = mw.explain(lambda rows: 0.1 * rows.Cement - 0.2 * rows.Water + 50, X)
    >>> float(e.baseline), e.values.round(6).tolist()
    (41.0, [[-5.0, 2.0], [5.0, -2.0]])
    """
    rows, call, threads = checked_table(X, "X"), caller(model), Workers(jobs).cores
    pool = RowsAndBackground.of(
        rows, _drawn(rows, seed) if background is None else checked_table(background, "background")
    )

    def predict(picks: Floats) -> Floats:
        return checked_outputs(call(pool.take(picks)), len(picks))

    outputs = call(pool.take(pool.picks[pool.count :]))
    baselines = checked_outputs(outputs, len(pool.table) - pool.count).mean(axis=0)
    names = _names(responses, response_names(model, outputs, len(baselines)))
    shape = _checked_size(len(rows), rows.shape[1], len(names))
    pieces = _pieces(model, predict, pool, len(names))
    enumerate_all = _enumerates(pieces, rows.shape[1], exact)
    with ThreadPoolExecutor(threads) as executor, threadpool_limits(1, user_api="blas"):
        found = engine.attribute(pieces, shape, enumerate_all, seed, executor.map)
    data = pool.shown().set_axis(rows.index) if isinstance(rows, pd.DataFrame) else pool.shown()
    size = len(pool.table) - pool.count
    each = [
        Explanation.of(found.of_output(k, name, baselines[k], data, size)) for k, name in enumerate(names)
    ]
    return each[0] if len(each) == 1 else ExplanationSet(each)


def _drawn(X: Tabular, seed: int) -> Tabular:
    if len(X) == 1:
        raise MixwrightError(
            "One row cannot be its own background. Pass background=, such as the training rows."
        )
    return X.take(np.sort(np.random.default_rng(seed).permutation(len(X))[:BACKGROUND]), axis=0)


def _names(given: str | Sequence[str] | None, found: list[str]) -> list[str]:
    names = found if given is None else [given] if isinstance(given, str) else [str(name) for name in given]
    if len(set(names)) != len(names) or len(names) != len(found):
        raise MixwrightError(f"responses must be {len(found)} different names, one for each output: {names}.")
    return found if sorted(names) == sorted(found) else names  # Outputs that have names keep them.


def _checked_size(rows: int, factors: int, responses: int) -> tuple[int, int, int]:
    if rows > (most := MOST_CELLS // (factors**2 * responses)):
        raise MixwrightError(
            f"The interactions of {factors} factors in {rows:,} rows would not fit in memory. "
            f"Explain at most {most:,} rows at a time, with the same background."
        )
    return rows, factors, responses


def _pieces(
    model: Any, predict: Callable[[Floats], Floats], pool: RowsAndBackground, responses: int
) -> list[engine.Piece]:
    if hasattr(model, "predict"):
        from .shap.conversion import converted  # A plain function needs none of the readers.

        if (pieces := converted(model, pool, predict)) is not None:
            return pieces
    factors = pool.table.shape[1]
    game = Game(pool.picks[: pool.count], pool.picks[pool.count :], np.arange(factors), factors)
    return [engine.Piece(engine.Opaque(predict), np.eye(responses), game)]


def _enumerates(pieces: list[engine.Piece], factors: int, exact: bool | None) -> bool:
    if exact and factors > MOST_ON_REQUEST and not all(piece.has_shortcut for piece in pieces):
        raise MixwrightError(
            f"Exact values of this model need all 2^{factors} coalitions, and the limit is "
            f"{MOST_ON_REQUEST} factors. Leave out exact=True to get estimates with standard errors."
        )
    return factors <= engine.MOST_ENUMERATED if exact is None else exact
