"""Choosing a model's options by their error on inner folds: a short list, a genetic algorithm, or TPE."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...arrays import Floats
from ...models.base import Choice, Dimension, Model, Training
from . import GeneticSettings
from .folds import Split

Options = dict[str, Any]


def training_of(data: Training, split: Split) -> Training:
    """The one way that rows reach a model. It holds no test row."""
    measured = ~np.isnan(data.Y).all(axis=1)
    train = data.take(split.train & measured)
    if split.validation is not None and (split.validation & measured).any():
        train = Training(train.schema, train.X, train.Y, train.groups, data.take(split.validation & measured))
    return train


def with_options(model: Model, options: Options) -> Model:
    return type(model)(**{**vars(model), **options}) if options else model


@dataclass
class Objective:
    """Scores candidates on the inner folds of a split, fitting each candidate to each fold at most once."""

    model: Model
    data: Training
    split: Split
    space: dict[str, Dimension]
    candidates: int = 0
    tried: dict[tuple, list[tuple[float, Floats]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        measured = ~np.isnan(self.data.Y).all(axis=1)
        self.folds = [s for s in self.split.inner if (s.test & measured).any() and (s.train & measured).any()]
        variance = np.nanvar(self.data.Y[self.split.train], axis=0)
        self.variance = np.where(variance > 0, variance, 1)

    def losses(self, options: Options) -> Iterator[float]:
        """Each fold's squared error over the response's variance (1 − R²), computed only when asked for."""
        self.candidates += 1
        done = self.tried.setdefault(tuple(options.items()), [])
        for index, fold in enumerate(self.folds):
            if index == len(done):
                model = with_options(self.model, options)
                predicted = model.trial(training_of(self.data, fold), self.data.X[fold.test])
                errors = ((predicted - self.data.Y[fold.test]) ** 2 / self.variance)[
                    ~np.isnan(self.data.Y[fold.test])
                ]
                done.append((float(errors.mean()) if np.isfinite(errors).all() else np.inf, predicted))
            yield done[index][0]

    def loss(self, options: Options) -> float:
        """The mean over the folds. A candidate that is far behind the best on the folds so far stops there.

        Its loss is then the best one's, raised by the ratio between them on those folds.
        """
        leader = np.array([loss for loss, _ in self.tried[self._best()]]) if self._finished() else None
        total = 0.0
        for count, loss in enumerate(self.losses(options), start=1):
            total += loss
            if leader is not None and count < len(self.folds):
                ratio = total / max(leader[:count].sum(), 1e-300)
                if ratio > 1 + self.margin / count:
                    return float(ratio * leader.mean())
        return total / len(self.folds)

    @property
    def margin(self) -> float:
        """Twice the relative sampling error of a fold's squared error: what luck alone could explain."""
        return 2 / np.sqrt(self.folds[0].test.sum())

    def _finished(self) -> list[tuple]:
        return [key for key, done in self.tried.items() if len(done) == len(self.folds)]

    def _best(self) -> tuple:
        return min(self._finished(), key=lambda key: sum(loss for loss, _ in self.tried[key]))

    @property
    def best(self) -> Options:
        return dict(self._best())

    @property
    def fits(self) -> int:
        return sum(len(done) for done in self.tried.values())

    def out_of_fold(self) -> Floats:
        """The best candidate's inner predictions, with NaN for every other row."""
        predicted = np.full(self.data.Y.shape, np.nan)
        for fold, (_, values) in zip(self.folds, self.tried[self._best()], strict=True):
            predicted[fold.test] = values
        return predicted


@dataclass(frozen=True)
class Tuner:
    """A method with its budget. `fixed` names the options that the study set, which no search may change."""

    method: str
    fixed: tuple[str, ...] = ()
    trials: int = 0
    ga: GeneticSettings | None = None
    seed: int = 0

    def space(self, model: Model) -> dict[str, Dimension]:
        return {name: dimension for name, dimension in model.space.items() if name not in self.fixed}

    def shortlist(self, model: Model) -> list[dict[str, Any]]:
        return [{k: v for k, v in options.items() if k not in self.fixed} for options in model.shortlist]

    def applies_to(self, model: Model) -> bool:
        if self.method == "light":
            return any(self.shortlist(model))
        return self.method != "default" and bool(self.space(model))

    def search(self, objective: Objective) -> None:
        if self.method == "light":
            for options in (*self.shortlist(objective.model), {}):
                objective.loss(options)
        elif self.ga is not None:
            genetic_search(objective, self.ga, np.random.default_rng(self.seed))
        else:
            tpe_search(objective, self.trials, self.seed)


def genetic_search(objective: Objective, settings: GeneticSettings, random: np.random.Generator) -> None:
    """Tournament selection, uniform crossover, mutation by redrawing a gene, and one elite.

    Genes are positions between 0 and 1 in the search space. The random start counts as a generation.
    """
    genes = random.random((settings.population or 2, len(objective.space)))
    for _ in range(settings.generations or 1):
        losses = np.array([objective.loss(decoded(objective.space, each)) for each in genes])
        genes = next_generation(genes, losses, settings, random)


def decoded(space: dict[str, Dimension], genes: Floats) -> dict[str, Any]:
    return {name: space[name].at(float(gene)) for name, gene in zip(space, genes, strict=True)}


def next_generation(
    genes: Floats, losses: Floats, settings: GeneticSettings, random: np.random.Generator
) -> Floats:
    entrants = random.integers(len(genes), size=(2, len(genes), settings.tournament))
    mothers, fathers = genes[
        np.take_along_axis(entrants, losses[entrants].argmin(axis=2)[..., None], 2)[..., 0]
    ]
    crossed = (random.random((len(genes), 1)) < settings.crossover) & (random.random(genes.shape) < 0.5)
    children = np.where(crossed, fathers, mothers)
    children = np.where(random.random(genes.shape) < settings.mutation, random.random(genes.shape), children)
    children[0] = genes[losses.argmin()]
    return children


def tpe_search(objective: Objective, trials: int, seed: int) -> Any:
    """TPE with median pruning on the running mean after each fold, from the sixth trial on."""
    import optuna

    def loss(trial: Any) -> float:
        options = {name: suggested(trial, name, dimension) for name, dimension in objective.space.items()}
        total = 0.0
        for count, fold_loss in enumerate(objective.losses(options), start=1):
            total += fold_loss
            trial.report(total / count, step=count)
            if count < len(objective.folds) and trial.should_prune():
                raise optuna.TrialPruned
        return total / len(objective.folds)

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler, pruner = (
            optuna.samplers.TPESampler(seed=seed),
            optuna.pruners.MedianPruner(n_startup_trials=5),
        )
        study = optuna.create_study(sampler=sampler, pruner=pruner)
        study.optimize(loss, n_trials=trials)
    finally:
        optuna.logging.set_verbosity(verbosity)
    return study


def suggested(trial: Any, name: str, dimension: Dimension) -> Any:
    if isinstance(dimension, Choice):
        return trial.suggest_categorical(name, dimension.values)
    suggest = trial.suggest_int if dimension.whole else trial.suggest_float
    return suggest(name, dimension.low, dimension.high, log=dimension.log)
