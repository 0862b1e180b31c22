"""What a study asks of a recipe, as a space, an objective, a plan and scenarios for the search."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...arrays import Bools, Floats
from ...errors import MixwrightError
from ...models.fitted import FittedModel, Predictor
from ...search import SearchPlan, fronts
from ...search.nsga2 import OUTSIDE, Points
from ...space.region import Region
from ...space.rules import Penalty, Rules, limit, misses, penalty_of, violations
from ...space.space import Space
from ...study.dataset import Dataset
from ...study.spec import Effort
from . import MOST_GENERATIONS, POPULATION, SEEDS, DesignSettings

MOST_ENUMERATED = 5000  # Recipes: fewer than a search would evaluate.
MOST_SCENARIOS = 12  # Each is a search of its own, and a row of a table.
SCENARIO_LIMIT = 1000


@dataclass(frozen=True)
class Problem:
    """The `penalties` need predictions, and hold during the search. The `screen` waits for the front."""

    space: Space
    models: dict[str, FittedModel]
    penalties: tuple[Penalty, ...]
    screen: tuple[Penalty, ...]

    def columns(self, X: Floats) -> dict[str, Floats]:
        predicted = {name: model.predict(X) for name, model in self.models.items()}
        return self.space.rules.with_formulas(self.space.columns(X) | predicted)

    def objective(self, X: Floats) -> tuple[Floats, Floats]:
        columns = self.columns(X)
        return fronts.objectives(columns, self.space.rules.goals), violations(self.penalties, columns)

    def impossible(self, closest: Points) -> MixwrightError:
        """Says why `closest`, the least violating recipe of the search, is not allowed."""
        predicted = closest.violation[0] < OUTSIDE
        columns = self.columns(closest.X) if predicted else self.space.columns(closest.X)
        missed = misses(self.penalties if predicted else self.space.penalties, columns)
        beyond = (
            ', or set region = "box" under [design] to search beyond the data' if self.space.regions else ""
        )
        if missed:
            within = " near the studied combinations" if self.space.regions else ""
            fix = f"Relax that, another limit, or a factor's bounds or step{beyond}"
            return MixwrightError(f"No recipe{within} meets {missed}. {fix}.")
        if predicted:
            undefined = next(name for name in self.space.rules.goals if not np.isfinite(columns[name][0]))
            return MixwrightError(
                f'The goal "{undefined}" has no value for any recipe. Look for a division by zero, or for a '
                "log or root of a negative number."
            )
        return MixwrightError(
            "The bounds, fixed values and constraints leave no recipe near the studied combinations. "
            f"Relax them{beyond}."
        )

    def screened(self, X: Floats) -> Bools:
        """Which of the recipes pass the screen, of which there must be one."""
        violation = violations(self.screen, self.columns(X) if self.screen else self.space.columns(X))
        if violation.min() > 0:
            missed = misses(self.screen, self.columns(X[[violation.argmin()]]))
            raise MixwrightError(
                f"No recipe of the front passes the screen {missed}. Relax that limit, or set "
                'limits = "search" under [design] to look for recipes that meet it.'
            )
        return violation == 0


@dataclass(frozen=True)
class Setup:
    """`trusted` has the lowest and highest prediction of each response that a recipe may have."""

    space: Space
    problem: Problem
    plan: SearchPlan
    scenarios: dict[str, Space]
    seeds: list[int]
    trusted: dict[str, list[float]]


def set_up(dataset: Dataset, predictor: Predictor) -> Setup:
    spec, settings = dataset.spec, DesignSettings.of(dataset.spec)
    models = {name: predictor.models[name] for name in Rules.of(spec, dataset.schema).advised_by}
    regions = () if settings.region == "box" else _regions(dataset, models)
    space = Space.of(spec, dataset, regions, limits=settings.limits == "search")
    trusted = {name: trusted_range(dataset.sample(name).y, models[name].r2) for name in models if regions}
    problem = _problem(dataset, space, models, trusted, screens=settings.limits == "screen")
    scenarios = _scenarios(space, settings.categories)
    plan = _plan(settings, spec.effort, next(iter(scenarios.values())))
    seeds = [spec.seed + k for k in range(1 if plan.exhaustive else settings.seeds or SEEDS[spec.effort])]
    return Setup(space, problem, plan, scenarios, seeds, trusted)


def _plan(settings: DesignSettings, effort: Effort, space: Space) -> SearchPlan:
    free = int((space.low < space.high).sum())
    return SearchPlan(
        exhaustive=space.size <= MOST_ENUMERATED and settings.generations is None and settings.keep == "all",
        population=settings.population or POPULATION[effort],
        generations=settings.generations or MOST_GENERATIONS[effort],
        patience=None if settings.generations else settings.patience,
        mutation=1 / max(2, free) if settings.mutation is None else settings.mutation,
        **settings.model_dump(
            include={"tolerance", "crossover", "crossover_index", "mutation_index", "keep"}
        ),
    )


def _regions(dataset: Dataset, models: dict[str, FittedModel]) -> tuple[Region, ...]:
    """One for each distinct set of rows behind the advice."""
    regions = [model.region for model in models.values()] or [Region(dataset.complete, dataset.schema.counts)]
    return tuple({region.X.tobytes(): region for region in regions}.values())


def _problem(
    dataset: Dataset,
    space: Space,
    models: dict[str, FittedModel],
    trusted: dict[str, list[float]],
    screens: bool,
) -> Problem:
    rules, columns = space.rules, space.rules.columns_of(dataset)
    enforced = [*rules.constraints, *(() if screens else rules.limits)]
    penalties = [penalty_of(each, columns) for each in enforced if rules.responses_behind(each.excess.names)]
    penalties += [each for name, ends in trusted.items() for each in range_constraints(name, *ends)]
    screen = [penalty_of(each, columns) for each in rules.limits if screens]
    return Problem(space, models, tuple(penalties), tuple(screen))


def _scenarios(space: Space, mode: str) -> dict[str, Space]:
    """A space for each combination of levels, or one for all. The studied region has only those seen."""
    schema = space.schema
    columns = [j for j in space.coarse if not space.numeric[j]]
    levels = [space.choices[j].listed for j in columns]
    if space.regions:
        studied = set.intersection(
            *({tuple(row) for row in region.X[:, columns].tolist()} for region in space.regions)
        )
        count, combinations = len(studied), iter(sorted(studied))
    else:
        count, combinations = math.prod(map(len, levels)), product(*levels)
    if mode == "mixed" or not columns or count == 0 or (mode == "auto" and count > MOST_SCENARIOS):
        return {"all": space}
    if count > SCENARIO_LIMIT:
        raise MixwrightError(
            f"The categories have {count:,} combinations, and the limit for scenarios is {SCENARIO_LIMIT:,}. "
            'Set categories = "mixed" under [design].'
        )
    held = [dict(zip(columns, codes, strict=True)) for codes in combinations]
    return {
        " + ".join(schema.levels[schema.names[j]][int(code)] for j, code in each.items()): space.holding(each)
        for each in held
    }


def trusted_range(measured: Floats, r2: float) -> list[float]:
    """The predictions that are believed: the measured range, and more the better the model is.

    A search seeks out a weak model's errors, such as a slump taller than the cone. The margin is a tenth of
    the range times (SD / RMSE − 1), which is 4% at R² = 0.5 and 90% at 0.99.
    """
    unexplained = np.clip(np.nan_to_num(1 - r2, nan=1), 1e-12, 1)
    margin = 0.1 * np.ptp(measured) * (1 / math.sqrt(unexplained) - 1)
    return [float(measured.min() - margin), float(measured.max() + margin)]


def range_constraints(response: str, low: float, high: float) -> list[Penalty]:
    """Their small scale makes these outweigh the study's limits, so an impossible limit gets the blame."""
    reason = ", which is as far beyond its measurements as its model is trusted"
    size = max(abs(low), abs(high)) or 1.0
    ends = (limit(response, ">=", low, reason), limit(response, "<=", high, reason))
    return [Penalty(each, 0.01 * (high - low or size), 1e-9 * size) for each in ends]
