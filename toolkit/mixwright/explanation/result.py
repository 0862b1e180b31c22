"""SHAP values and interactions, with how they were made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import MixwrightError, unknown
from ..study.schema import Schema

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..results import Results


@dataclass(frozen=True, eq=False)
class Explanation:
    """Interventional SHAP values of one response, in its own units.

    `baseline` is the mean prediction over the background, and baseline + a row of `values` (n, p) is that
    row's prediction. Off its diagonal, `interactions` (n, p, p) holds half of each pair's Shapley
    interaction index; the diagonal is the remainder, so that its rows sum to `values`. `data` holds the
    explained rows. `standard_errors` (n, p) are those of `values`, and are zero where `exact`.
    `labels` and `units`, by the name of a factor or of the response, are for figures.
    """

    values: Floats
    interactions: Floats
    baseline: float
    data: pd.DataFrame
    method: str
    exact: bool
    standard_errors: Floats
    response: str
    background_size: int
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @property
    def factors(self) -> list[str]:
        return list(self.data.columns)

    @property
    def predictions(self) -> Floats:
        return self.baseline + self.values.sum(axis=1)

    def label(self, name: str) -> str:
        return self.labels.get(name, name)

    def heading(self, name: str) -> str:
        return f"{self.label(name)} ({self.units[name]})" if self.units.get(name) else self.label(name)

    def position(self, factor: str) -> int:
        """A factor's place on the axes of `values` and `interactions`."""
        if factor not in self.factors:
            raise unknown("factor", factor, self.factors)
        return self.factors.index(factor)

    def to_frame(self) -> pd.DataFrame:
        """response, row (the index of `data`), factor, value, shap, standard_error.

        `value` holds numbers if every factor does. Otherwise it holds text, with numbers in full.
        """
        data = self.data.astype(str if Schema.of(self.data).levels else float)
        columns = {
            "response": self.response,
            "row": self.data.index.to_flat_index().repeat(len(self.factors)),
            "factor": self.factors * len(data),
            "value": data.to_numpy().ravel(),
            "shap": self.values.ravel(),
            "standard_error": self.standard_errors.ravel(),
        }
        return pd.DataFrame(columns)

    def importance(self) -> pd.DataFrame:
        """factor, importance (the mean |SHAP value|) and its share of the total, largest first."""
        sizes = np.abs(self.values).mean(axis=0)
        table = pd.DataFrame(
            {"factor": self.factors, "importance": sizes, "share": sizes / (sizes.sum() or 1)}
        )
        return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)

    def interaction_strengths(self) -> pd.DataFrame:
        """factor, partner and strength of each pair once, strongest first.

        As in shapviz, the strength counts both of a pair's cells: it is twice their mean absolute value.
        """
        first, second = np.triu_indices(len(self.factors), 1)
        names, sizes = self.data.columns, 2 * np.abs(self.interactions).mean(axis=0)
        table = pd.DataFrame(
            {"factor": names[first], "partner": names[second], "strength": sizes[first, second]}
        )
        return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    def partner(self, factor: str) -> str | None:
        """The factor that interacts most with this one, or None if none does beyond rounding error."""
        own = self.position(factor)
        sizes = np.abs(self.interactions[:, own]).mean(axis=0)
        sizes[own] = 0
        return self.factors[sizes.argmax()] if sizes.max() > 1e-7 * np.abs(self.values).mean() else None

    def to_shap(self, interactions: bool = False) -> Any:
        """A shap.Explanation, for shap's own plots. Categories are coded by position, and shown by name."""
        import shap

        return shap.Explanation(
            self.interactions if interactions else self.values,
            base_values=np.full(len(self.data), self.baseline),
            data=Schema.of(self.data).codes(self.data),
            display_data=self.data.to_numpy(),
            feature_names=self.factors,
            error_std=None if self.exact or interactions else self.standard_errors,
        )

    def to_shapviz(self) -> Any:
        """A shapviz object with the interactions, through rpy2."""
        from ..rbridge import to_shapviz

        return to_shapviz(self)

    def save_rds(self, path: str | PathLike[str]) -> Path:
        """For R: `do.call(shapviz::shapviz, readRDS(path))`. Saving needs R, but not shapviz."""
        from ..rbridge import save_rds

        return save_rds(self, path)

    def plot(self, kind: str = "beeswarm", **options: Any) -> "Figure":
        """importance, beeswarm, dependence, interaction_summary, interaction_dependence, waterfall or force.

        `options` are those of the function of that name in mixwright.figures.shap_values.
        """
        return _figure([self], kind, options)

    def __repr__(self) -> str:
        how = "exact" if self.exact else "sampled"
        return (
            f"SHAP values of {self.response} ({how}; {self.method}): {len(self.data)} rows against "
            f"{self.background_size} background rows, baseline {self.baseline:.6g}\n"
            + self.importance().to_string(index=False)
        )


@dataclass(frozen=True, eq=False)
class ExplanationSet:
    """One Explanation for each response, found by name or position. Arrays have the response last."""

    explanations: Sequence[Explanation]

    @classmethod
    def of(
        cls, results: "Results", responses: Sequence[str] | None = None, models: Sequence[str] | None = None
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
        from ..rbridge import to_shapviz

        return to_shapviz(self)

    def save_rds(self, path: str | PathLike[str]) -> Path:
        """For R: `shapviz::mshapviz(lapply(readRDS(path), do.call, what = shapviz::shapviz))`."""
        from ..rbridge import save_rds

        return save_rds(self, path)

    def plot(self, kind: str = "beeswarm", **options: Any) -> "Figure":
        """As Explanation.plot, with panels for each response."""
        return _figure(self.explanations, kind, options)

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self.explanations))


def _of_model(results: "Results", response: str, model: str) -> Explanation:
    own, name = results.explanation(response, model), f"{response}, {model}"
    label = f"{results.explanations.how(response, model).label}: {own.label(response)}"
    labels, units = {**own.labels, name: label}, {**own.units, name: own.units[response]}
    return replace(own, response=name, labels=labels, units=units)


def _by_response(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["response"]).reset_index(level=0).reset_index(drop=True)


def _figure(explanations: Sequence[Explanation], kind: str, options: dict[str, Any]) -> "Figure":
    from ..figures.shap_values import KINDS

    if kind not in KINDS:
        raise unknown("plot", kind, KINDS)
    return KINDS[kind](explanations, **options).figure()
