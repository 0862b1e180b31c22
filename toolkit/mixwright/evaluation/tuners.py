"""The searches that propose candidates: a short list, a genetic algorithm, and Optuna's TPE."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Floats
from ..models.base import Model
from ..models.space import Choice, Dimension
from ..study.compare_settings import GeneticSettings
from .tuning import Objective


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
            genetic(objective, self.ga, np.random.default_rng(self.seed))
        else:
            parzen(objective, self.trials, self.seed)


def genetic(objective: Objective, settings: GeneticSettings, random: np.random.Generator) -> None:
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


def parzen(objective: Objective, trials: int, seed: int) -> Any:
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
