"""The [compare] settings with every default filled in, and the rows and splits that follow from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Bools, Ints
from ...errors import MixwrightError, quoted, unknown
from ...models.base import Model, Training, UserModel
from ...models.registry import MODELS, make
from ...stats.groups import FEWEST_GROUPS, Groups, began_as_design, settings_of
from ...stats.surface import fullest_design, indispensable
from ...study.dataset import Dataset
from ...study.spec import Effort, Spec
from ...text import counted
from ..base import independent_runs, repeats_are_copies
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

MOST_DESIGN_SETTINGS = 64  # Every classical design of up to seven factors has fewer.
MOST_LEFT_OUT_SINGLY = 48  # About as many fits as three repeats of nested five-fold cross-validation take.


@dataclass(frozen=True)
class ComparePlan:
    """`data` has the rows with some response, and a column for each of `responses`.

    A row that is not `complete` lacks a factor. It may be learnt from, and is never scored. In a
    `small_design`, `auto` is the Bayesian surface: its runs are too few to choose among models by inner
    folds.
    """

    spec: Spec
    settings: CompareSettings
    models: dict[str, Model]
    responses: tuple[str, ...]
    data: Training
    rows: Ints  # Each row's number among the data rows.
    true_groups: (
        Ints  # The rows that belong in one fold, even where the study asks for folds that ignore that.
    )
    blocks: Ints | None
    design_form: str | None  # The fullest form of a design of few settings, and None for any other table.
    small_design: bool
    split_settings: int  # How many indispensable settings are held out one replicate at a time.
    splits: tuple[Split, ...]
    whole: Split  # All rows, for the final fit.
    skipped: tuple[tuple[str, str, str], ...]  # Response, model ("" for all), and why.

    @property
    def seed(self) -> int:
        return self.spec.seed

    @cached_property
    def complete(self) -> Bools:
        return ~np.isnan(self.data.X).any(axis=1)


@dataclass(frozen=True)
class _Units:
    """Each row's independent run, the unit that a fold takes whole, and its setting if that is split."""

    runs: Ints
    folds: Ints
    split: Ints


def make_plan(dataset: Dataset, estimators: dict[str, Any]) -> ComparePlan:
    spec, given, schema = dataset.spec, CompareSettings.of(dataset.spec), dataset.schema
    reasons = {response: _why_not(dataset, response, given.safeguards) for response in spec.responses}
    responses = tuple(response for response, reason in reasons.items() if not reason)
    Y, gaps = dataset.frame[list(responses)].to_numpy(dtype=float), np.isnan(dataset.X)
    usable = ~(gaps.all(axis=1) if given.safeguards else gaps.any(axis=1)) & ~np.isnan(Y).all(axis=1)
    X, complete = dataset.X[usable], ~gaps[usable].any(axis=1)
    units = _units(dataset, usable, given.safeguards)
    groups, folded = (units.runs, units.folds) if given.grouped else (np.arange(len(X)),) * 2
    form, few, designed, small = "quadratic", False, False, False
    if given.safeguards and responses:
        design = fullest_design(X[complete], schema, Groups(units.runs[complete]))
        form = design.form if design else "linear"
        count = int(settings_of(X[complete]).max()) + 1
        few = count <= MOST_DESIGN_SETTINGS
        designed = few and began_as_design(X[complete], schema.numeric)
        # With as many settings again as its surface has terms, a design can spare some to choose a model.
        small = designed and (design is None or count < 2 * max(len(design.terms), FEWEST_GROUPS))
    data = Training(schema, X, Y[usable], groups)
    settings = _filled(
        given,
        spec.effort,
        len(X),
        len(np.unique(folded)),
        list(estimators),
        designed or (few and not given.models),
        small,
    )
    models = {name: _model(name, settings, estimators, spec.seed, form) for name in settings.models or ()}
    _check_names(settings, models)
    skipped = [(response, "", reason) for response, reason in reasons.items() if reason]
    if given.models is None:
        too_big = [name for name in DEFAULT_MODELS[spec.effort] if name not in models]
        skipped += [
            ("", name, f"it is too slow for more than {MODELS[name].most_rows:,} rows") for name in too_big
        ]
    kinds = np.unique(
        np.column_stack([np.isnan(data.Y), ~complete, units.split]), axis=0, return_inverse=True
    )[1]
    splits, whole = _splits(settings, folded, kinds, spec.seed) if responses else ((), Split(usable, usable))
    return ComparePlan(
        spec=spec,
        settings=settings,
        models=models,
        responses=responses,
        data=data,
        rows=dataset.frame.index.to_numpy()[usable],
        true_groups=units.folds,
        blocks=None if dataset.blocks is None else dataset.blocks[usable],
        design_form=form if designed else None,
        small_design=small,
        split_settings=len(set(units.split) - {-1}),
        splits=splits,
        whole=whole,
        skipped=tuple(skipped),
    )


def _units(dataset: Dataset, rows: Bools, safeguards: bool) -> _Units:
    groups, X = pd.factorize(dataset.groups.to_numpy()[rows])[0], dataset.X[rows]
    complete, split = ~np.isnan(X).any(axis=1), np.zeros(len(X), dtype=bool)
    if not safeguards or dataset.spec.group or not complete.any() or repeats_are_copies(dataset):
        return _Units(groups, groups, np.full(len(X), -1))
    runs = pd.factorize(independent_runs(dataset)[rows])[0]
    split[complete] = indispensable(X[complete], dataset.schema, Groups(runs[complete]))
    split &= np.bincount(groups)[groups] > 1
    folds = pd.factorize(np.where(split, -1 - np.arange(len(X)), groups))[0]
    return _Units(
        pd.factorize(np.where(split, -1 - np.arange(len(X)), runs))[0], folds, np.where(split, groups, -1)
    )


def _why_not(dataset: Dataset, response: str, safeguards: bool) -> str:
    y, gaps = dataset.frame[response].to_numpy(dtype=float), np.isnan(dataset.X)
    rows = ~np.isnan(y) & ~gaps.any(axis=1)
    units = _units(dataset, rows, safeguards)
    # Replicates are evidence, but a few settings must be left to learn from when one is held out.
    enough = len(np.unique(units.folds)) >= FEWEST_GROUPS / 2
    if (count := len(np.unique(units.runs if enough else units.folds))) < FEWEST_GROUPS:
        lacking = [
            name for name, own in zip(dataset.schema.names, gaps[~np.isnan(y)].T, strict=True) if own.any()
        ]
        return (
            f"it has {counted(count, 'independent run')}, and scoring a model on unseen ones takes at least "
            f"{FEWEST_GROUPS}" + (f" with every factor ({quoted(lacking)} have gaps)" if lacking else "")
        )
    return "" if np.ptp(y[rows]) else "it has the same value in every usable row"


def _filled(
    given: CompareSettings,
    effort: Effort,
    rows: int,
    units: int,
    own: list[str],
    with_surface: bool,
    small: bool,
) -> CompareSettings:
    affordable = [name for name in DEFAULT_MODELS[effort] if rows <= (MODELS[name].most_rows or rows)]
    names = given.models or [*affordable, *given.options]  # The mean and the surface always join them.
    surface = ["surface"] if with_surface else []
    used = [] if given.use == "auto" else [given.use]
    by_size = REPEATS[effort][int(np.searchsorted([300, 800], rows))]
    # A design has no run to spare, so each is held out alone where that is affordable.
    wanted = (units if units <= MOST_LEFT_OUT_SINGLY else 10) if small else 5
    fold_count = min(given.folds or wanted, max(2, units))
    leaves_one_out = fold_count == units  # Every repeat of that is the same.
    ga = {"population": given.ga.population or POPULATION[effort]}
    ga["generations"] = given.ga.generations or GENERATIONS[effort]
    return given.model_copy(
        update={
            "models": list(dict.fromkeys(["mean", *names, "quadratic", *surface, *own, *used])),
            "folds": fold_count,
            "repeats": given.repeats or (by_size if given.protocol == "k-fold" and not leaves_one_out else 1),
            "test_share": given.test_share or (0.3 if given.protocol == "hold-out" else 0.15),
            "tuning": given.tuning or DEFAULT_TUNING[effort],
            "trials": given.trials or TRIALS[effort],
            "ga": given.ga.model_copy(update=ga),
        }
    )


def _model(name: str, settings: CompareSettings, estimators: dict[str, Any], seed: int, form: str) -> Model:
    if name in estimators:
        if name in MODELS or name == "auto":
            raise MixwrightError(f'"{name}" is one of our models. Give your estimator another name.')
        return UserModel(estimators[name], name, seed).checked()
    model = make(
        name, **({"form": form} if name in ("quadratic", "surface") else {}) | settings.options.get(name, {})
    )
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


def _splits(
    settings: CompareSettings, groups: Ints, kinds: Ints, seed: int
) -> tuple[tuple[Split, ...], Split]:
    share, splits = settings.test_share or 0, []
    for repeat in range(1, (settings.repeats or 1) + 1):
        random = np.random.default_rng([seed, repeat])
        if settings.protocol == "k-fold":
            splits += folds.k_fold(groups, kinds, settings.folds or 2, repeat, random)
        elif settings.protocol == "hold-out":
            splits.append(folds.hold_out(groups, kinds, share, repeat, random))
        else:
            splits.append(folds.three_way(groups, (settings.validation_share, share), repeat, random))
    # With five folds, these are the first repeat's own: the ones that tuning without nesting is scored on.
    everything = np.ones(len(groups), dtype=bool)
    inner = folds.plain_folds(everything, groups, kinds, folds.INNER_FOLDS, np.random.default_rng([seed, 1]))
    tried = folds.trial_rows(kinds, seed)
    *splits, whole = (
        replace(each, inner=tuple(fold.within(tried) for fold in each.inner))
        for each in (*splits, Split(everything, ~everything, None, inner, repeat=0))
    )
    return tuple(splits), whole
