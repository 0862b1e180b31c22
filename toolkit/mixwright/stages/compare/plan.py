"""The [compare] settings with every default filled in, and the rows and splits that follow from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Ints
from ...errors import MixwrightError, unknown
from ...models.base import Model, Training, UserModel
from ...models.registry import MODELS, make
from ...study.dataset import Dataset
from ...study.spec import Effort
from . import (
    DEFAULT_MODELS,
    DEFAULT_TUNING,
    GENERATIONS,
    POPULATION,
    REPEATS,
    TRIALS,
    CompareSettings,
    folds,
)
from .folds import Split

FEWEST_GROUPS = 8


@dataclass(frozen=True)
class ComparePlan:
    """`data` has the rows with every factor and some response, and a column for each of `responses`."""

    settings: CompareSettings
    models: dict[str, Model]
    responses: tuple[str, ...]
    data: Training
    rows: Ints  # Each row's number among the data rows.
    true_groups: Ints  # The study's groups, even where it asks for folds that ignore them.
    splits: tuple[Split, ...]
    whole: Split  # All rows, for the final fit.
    seed: int
    skipped: tuple[tuple[str, str, str], ...]  # Response, model ("" for all), and why.


def make_plan(dataset: Dataset, estimators: dict[str, Any]) -> ComparePlan:
    spec, given = dataset.spec, CompareSettings.of(dataset.spec)
    reasons = {response: _why_not(dataset, response) for response in spec.responses}
    responses = tuple(response for response, reason in reasons.items() if not reason)
    Y = dataset.frame[list(responses)].to_numpy(dtype=float)
    usable = ~np.isnan(dataset.X).any(axis=1) & ~np.isnan(Y).all(axis=1)
    true_groups = pd.factorize(dataset.groups.to_numpy()[usable])[0]
    groups = true_groups if given.grouped else np.arange(usable.sum())
    data = Training(dataset.schema, dataset.X[usable], Y[usable], groups)
    settings = _filled(given, spec.effort, data, list(estimators))
    models = {name: _model(name, settings, estimators, spec.seed) for name in settings.models or ()}
    _check_names(settings, models)
    skipped = [(response, "", reason) for response, reason in reasons.items() if reason]
    if given.models is None:
        too_big = [name for name in DEFAULT_MODELS[spec.effort] if name not in models]
        skipped += [
            ("", name, f"it is too slow for more than {MODELS[name].most_rows:,} rows") for name in too_big
        ]
    splits, whole = _splits(settings, data, spec.seed) if responses else ((), Split(usable, usable))
    rows = dataset.frame.index.to_numpy()[usable]
    return ComparePlan(
        settings, models, responses, data, rows, true_groups, splits, whole, spec.seed, tuple(skipped)
    )


def _why_not(dataset: Dataset, response: str) -> str:
    sample = dataset.sample(response)
    if (count := len(np.unique(sample.groups))) < FEWEST_GROUPS:
        return (
            f"it has {count} independent {'setting or group' if count == 1 else 'settings or groups'}, "
            f"and scoring a model on unseen ones takes at least {FEWEST_GROUPS}"
        )
    return "" if np.ptp(sample.y) else "it has the same value in every usable row"


def _filled(given: CompareSettings, effort: Effort, data: Training, own: list[str]) -> CompareSettings:
    rows = len(data.X)
    affordable = [name for name in DEFAULT_MODELS[effort] if rows <= (MODELS[name].most_rows or rows)]
    names = given.models or [*affordable, *given.options]  # The mean and the surface always join them.
    used = [] if given.use == "auto" else [given.use]
    by_size = REPEATS[effort][int(np.searchsorted([300, 1500], rows))]
    fold_count = min(given.folds, max(2, len(np.unique(data.groups))))
    leaves_one_out = fold_count == len(np.unique(data.groups))  # Every repeat of that is the same.
    ga = {"population": given.ga.population or POPULATION[effort]}
    ga["generations"] = given.ga.generations or GENERATIONS[effort]
    return given.model_copy(
        update={
            "models": list(dict.fromkeys(["mean", *names, "quadratic", *own, *used])),
            "folds": fold_count,
            "repeats": given.repeats or (by_size if given.protocol == "k-fold" and not leaves_one_out else 1),
            "test_share": given.test_share or (0.3 if given.protocol == "hold-out" else 0.15),
            "tuning": given.tuning or DEFAULT_TUNING[effort],
            "trials": given.trials or TRIALS[effort],
            "ga": given.ga.model_copy(update=ga),
        }
    )


def _model(name: str, settings: CompareSettings, estimators: dict[str, Any], seed: int) -> Model:
    if name in estimators:
        if name in MODELS or name == "auto":
            raise MixwrightError(f'"{name}" is one of our models. Give your estimator another name.')
        return UserModel(estimators[name], name, seed).checked()
    model = make(name, **settings.options.get(name, {}))
    if "random_state" in model.get_params() and "random_state" not in settings.options.get(name, {}):
        model.set_params(random_state=seed)
    return model


def _check_names(settings: CompareSettings, models: dict[str, Model]) -> None:
    for name in settings.options.keys() - models.keys():
        raise unknown("model in [compare.options]:", name, models)
    held = (settings.test_share or 0) + settings.validation_share
    if settings.protocol == "train-validation-test" and held >= 1:
        raise MixwrightError(
            f"compare.test_share and validation_share add up to {held:g}; keep them under 1."
        )


def _splits(settings: CompareSettings, data: Training, seed: int) -> tuple[tuple[Split, ...], Split]:
    groups, kinds = data.groups, np.unique(np.isnan(data.Y), axis=0, return_inverse=True)[1]
    share, splits = settings.test_share or 0, []
    for repeat in range(1, (settings.repeats or 1) + 1):
        random = np.random.default_rng([seed, repeat])
        if settings.protocol == "k-fold":
            splits += folds.k_fold(groups, kinds, settings.folds, repeat, random)
        elif settings.protocol == "hold-out":
            splits.append(folds.hold_out(groups, kinds, share, repeat, random))
        else:
            splits.append(folds.three_way(groups, (settings.validation_share, share), repeat, random))
    # With five folds, these are the first repeat's own: the ones that tuning without nesting is scored on.
    everything = np.ones(len(groups), dtype=bool)
    inner = folds.plain_folds(everything, groups, kinds, folds.INNER_FOLDS, np.random.default_rng([seed, 1]))
    return tuple(splits), Split(everything, ~everything, None, inner, repeat=0)
