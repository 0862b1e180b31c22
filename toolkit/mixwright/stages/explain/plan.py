"""Which models are explained, on which rows, and against which background."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...errors import unknown
from ...models.fitted import AS_GOOD, FittedModel, erratic, off_data_spread
from ...models.surrogate import Encoding
from ...schema import Sample
from ...shap import engine
from ...shap.values import BLEND
from ...study.dataset import Dataset
from . import BACKGROUND_ROWS, ROWS_IN_USE, ROWS_OF_OTHERS, Count, ExplainSettings

LEAST_BACKGROUND = 32
DRAWS = 200


@dataclass(frozen=True)
class Allowance:
    """Rows to explain: as many as about `seconds` of work allow, from `least` to `most`."""

    seconds: float
    least: int
    most: int

    def rows(self, cost: Callable[[int], float], count: int) -> int:
        rows = min(count, self.most)
        while rows > self.least and cost(rows) > self.seconds:
            rows = max(self.least, int(0.8 * rows) // 10 * 10)
        return rows


@dataclass(frozen=True)
class ExplainedModel:
    """One response's model. `swing` is its off_data_spread."""

    name: str
    fitted: FittedModel
    swing: float
    erratic: bool
    as_good: bool  # As the model in use.
    in_use: bool = False


@dataclass(frozen=True)
class ShapJob:
    """`rows` and `background` are positions in the sample.

    `rivals` are steady models that predict as well.
    """

    response: str
    model: ExplainedModel
    sample: Sample
    rows: Ints
    background: Ints
    rivals: tuple[FittedModel, ...] = ()


def jobs_of(
    dataset: Dataset,
    response: str,
    fitted: FittedModel,
    compared: Mapping[str, FittedModel],
    also: str | None = None,
) -> list[ShapJob]:
    """The model in use first. All share one background, and the lesser models share one set of rows.

    Unless the study or `also` names them, the lesser ones are explained only where that takes a moment.
    """
    settings, effort, sample = ExplainSettings.of(dataset.spec), dataset.spec.effort, dataset.sample(response)
    in_use, others = Allowance(*ROWS_IN_USE[effort]), Allowance(*ROWS_OF_OTHERS[effort])
    count, factors = sample.X.shape
    asked = [also] if also else settings.models
    models = _candidates(fitted, compared, asked, sample)
    rivals = tuple(each.fitted for each in models[1:] if each.as_good and not each.erratic)
    main, rest = models[:1], models[1:] or models

    def cost(among: list[ExplainedModel], rows: int, background: int) -> float:
        return max(engine.seconds(model.fitted.surrogate, factors, rows, background) for model in among)

    wanted = _given(settings.rows, count) or min(count, in_use.most)
    size = _given(settings.background, count) or _background(
        lambda b: cost(main, wanted, b), in_use, min(count, BACKGROUND_ROWS[effort])
    )
    rows = _given(settings.rows, count) or in_use.rows(lambda n: cost(main, n, size), count)
    fewer = _given(settings.other_rows, count) or others.rows(lambda n: cost(rest, n, size), rows)
    inputs = Encoding.fit(sample.X, dataset.schema.counts).apply(sample.X)
    background, own, shared = (typical(inputs, n, dataset.spec.seed) for n in (size, rows, fewer))
    wanted_too = asked or sum(cost([each], fewer, size) for each in rest) <= 2 * others.seconds
    lesser = [ShapJob(response, each, sample, shared, background) for each in models[1:] if wanted_too]
    return [ShapJob(response, models[0], sample, own, background, rivals), *lesser]


def typical(inputs: Floats, size: int, seed: int) -> Ints:
    """`size` rows, in order: of many random draws, the one whose means are nearest the whole table's.

    A background whose means are off shifts every SHAP value of a factor by the same amount.
    """
    if size >= len(inputs):
        return np.arange(len(inputs))
    rng, centred = np.random.default_rng(seed), inputs - inputs.mean(axis=0)
    draws = (rng.choice(len(inputs), size, replace=False) for _ in range(DRAWS))
    return np.sort(min(draws, key=lambda rows: np.square(centred[rows].mean(axis=0)).sum()))


def _given(setting: Count | None, count: int) -> int | None:
    if setting is None:
        return None
    return count if setting == "all" else min(setting, count)


def _background(cost: Callable[[int], float], in_use: Allowance, size: int) -> int:
    """It shrinks before rows are left out, but only for a model whose work it really lessens."""
    while size >= 2 * LEAST_BACKGROUND and cost(size) > max(in_use.seconds, 1.4 * cost(size // 2)):
        size //= 2
    return size


def _name_in_use(fitted: FittedModel, compared: Mapping[str, FittedModel], X: Floats) -> str:
    own = fitted.predict(X)
    tolerance = 1e-9 * own.std() + 1e-14 * np.abs(own).max()
    same = (name for name, each in compared.items() if np.abs(each.predict(X) - own).max() <= tolerance)
    return next(same, BLEND)


def _candidates(
    fitted: FittedModel, compared: Mapping[str, FittedModel], asked: list[str] | None, sample: Sample
) -> list[ExplainedModel]:
    """The model in use, and then the others that were asked for: by default, the steady ones."""
    for name in set(asked or []) - set(compared):
        raise unknown("compared model in explain.models:", name, compared)
    used = _name_in_use(fitted, compared, sample.X[:200])
    models, y = {**compared, used: fitted}, fitted.scale.linked(sample.y)
    spreads = np.array([off_data_spread(each.on_link_scale, sample.X, y) for each in models.values()])
    wild = erratic(spreads, np.array([each.rmse for each in models.values()]))
    every = {
        name: ExplainedModel(
            name, each, spread, own, each.skilful and each.rmse <= AS_GOOD * fitted.rmse, name == used
        )
        for (name, each), spread, own in zip(models.items(), spreads, wild, strict=True)
    }
    steady = [name for name, each in every.items() if each.fitted.surrogate.parts and not each.erratic]
    return [every[name] for name in dict.fromkeys([used, *(steady if asked is None else asked)])]
