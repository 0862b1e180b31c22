"""Which models are explained, on which rows, and against which background."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..errors import unknown
from ..evaluation import steadiness
from ..evaluation.predictor import Fitted
from ..models import label
from ..models.encoding import Encoding
from ..models.surrogate import Surrogate
from ..study.dataset import Dataset, Sample
from ..study.explain_settings import Count
from . import engine
from .stored import BLEND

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
class Sizes:
    background: int
    in_use: Allowance
    others: Allowance
    forest_trees: int
    shuffles: int


SIZES = {
    "quick": Sizes(128, Allowance(6, 50, 2000), Allowance(0.3, 20, 128), 50, 3),
    "standard": Sizes(128, Allowance(30, 100, 2000), Allowance(1, 50, 256), 100, 5),
    "thorough": Sizes(512, Allowance(120, 200, 10_000), Allowance(10, 100, 2000), 500, 20),
}


@dataclass(frozen=True)
class Candidate:
    """One model of one response. See `steadiness` for `swing` and `erratic`."""

    name: str
    label: str
    surrogate: Surrogate
    swing: float
    erratic: bool
    in_use: bool = False


@dataclass(frozen=True)
class Job:
    """`rows` and `background` are positions in the sample."""

    response: str
    model: Candidate
    sample: Sample
    rows: Ints
    background: Ints


def jobs_of(dataset: Dataset, response: str, fitted: Fitted, compared: Mapping[str, Surrogate]) -> list[Job]:
    """The model in use first. All share one background, and the lesser models share one set of rows."""
    settings, sizes, sample = dataset.spec.explain, SIZES[dataset.spec.effort], dataset.sample(response)
    count, factors = sample.X.shape
    models = _candidates(fitted, compared, settings.models, sample)
    main, rest = models[:1], models[1:] or models

    def cost(among: list[Candidate], rows: int, background: int) -> float:
        return max(engine.seconds(model.surrogate, factors, rows, background) for model in among)

    wanted = _given(settings.rows, count) or min(count, sizes.in_use.most)
    size = _given(settings.background, count) or _background(lambda b: cost(main, wanted, b), sizes, count)
    rows = _given(settings.rows, count) or sizes.in_use.rows(lambda n: cost(main, n, size), count)
    fewer = _given(settings.other_rows, count) or sizes.others.rows(lambda n: cost(rest, n, size), rows)
    inputs = Encoding.fit(sample.X, dataset.schema.counts).apply(sample.X)
    background, own, shared = (typical(inputs, n, dataset.spec.seed) for n in (size, rows, fewer))
    return [Job(response, each, sample, own if each.in_use else shared, background) for each in models]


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


def _background(cost: Callable[[int], float], sizes: Sizes, count: int) -> int:
    """It shrinks before rows are left out, but only for a model whose work it really lessens."""
    size = min(count, sizes.background)
    while size >= 2 * LEAST_BACKGROUND and cost(size) > max(sizes.in_use.seconds, 1.4 * cost(size // 2)):
        size //= 2
    return size


def _name_in_use(fitted: Fitted, compared: Mapping[str, Surrogate], X: Floats) -> str:
    own = fitted.surrogate.predict(X)
    tolerance = 1e-9 * own.std() + 1e-14 * np.abs(own).max()
    same = (name for name, each in compared.items() if np.abs(each.predict(X) - own).max() <= tolerance)
    return next(same, BLEND)


def _candidates(
    fitted: Fitted, compared: Mapping[str, Surrogate], asked: list[str] | None, sample: Sample
) -> list[Candidate]:
    """The model in use, and then the others that were asked for: by default, all but the mean."""
    for name in set(asked or []) - set(compared):
        raise unknown("compared model in explain.models:", name, compared)
    swings = {name: steadiness.swing(each, sample.X, sample.y) for name, each in compared.items()}
    limit, swing = (
        steadiness.swing_limit(swings.values()),
        steadiness.swing(fitted.surrogate, sample.X, sample.y),
    )
    used = _name_in_use(fitted, compared, sample.X[:200])
    names = [name for name, each in compared.items() if each.parts] if asked is None else dict.fromkeys(asked)
    others = [Candidate(n, label(n), compared[n], swings[n], swings[n] > limit) for n in names if n != used]
    return [Candidate(used, fitted.label, fitted.surrogate, swing, swing > limit, in_use=True), *others]
