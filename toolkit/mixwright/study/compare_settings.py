"""The [compare] table of a study file."""

from typing import Any, Literal

from pydantic import Field

from .section import Section

Tuning = Literal["default", "light", "ga", "optuna"]


class GeneticSettings(Section):
    """The genetic algorithm's size and operators. A size of None follows the study's effort."""

    population: int | None = Field(None, ge=2, le=1000)
    generations: int | None = Field(None, ge=1, le=10_000)
    crossover: float = Field(0.8, ge=0, le=1)
    mutation: float = Field(0.1, ge=0, le=1)
    tournament: int = Field(3, ge=1)


class CompareSettings(Section):
    """Which models are compared, and how they are tuned and scored. None follows the study's effort."""

    models: list[str] | None = Field(None, min_length=1)
    options: dict[str, dict[str, Any]] = {}
    use: str = "auto"
    protocol: Literal["k-fold", "hold-out", "train-validation-test"] = "k-fold"
    folds: int = Field(5, ge=2)
    repeats: int | None = Field(None, ge=1, le=100)
    test_share: float | None = Field(None, gt=0, lt=1)
    validation_share: float = Field(0.15, gt=0, lt=1)
    grouped: bool = True
    tuning: Tuning | None = None
    compare_tuning: list[Tuning] = []
    nested: bool = True
    trials: int | None = Field(None, ge=1, le=10_000)
    ga: GeneticSettings = GeneticSettings()
    coverage: float = Field(0.9, ge=0.5, lt=1)
