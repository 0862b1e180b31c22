"""What a study asks of a recipe, as a space, an objective, a plan and scenarios for the search."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from ...arrays import Bools, Floats
from ...errors import MixwrightError
from ...models.fitted import FittedModel, Predictor
from ...search import SearchPlan, fronts
from ...search.nsga2 import OUTSIDE, Points
from ...space.region import Region
from ...space.rules import Penalty, Rules, misses, penalty_of, violations
from ...space.space import Space
from ...study.dataset import Dataset
from ...study.spec import Effort
from . import MOST_GENERATIONS, POPULATION, SEEDS, DesignSettings

BATCHES = 256  # Simulated for each recipe, which gives its chance to about one point in a hundred.
MOST_ENUMERATED = 5000  # Recipes: fewer than a search would evaluate.
MOST_SCENARIOS = 12  # Each is a search of its own, and a row of a table.
SCENARIO_LIMIT = 1000

Centres = dict[str, Floats]  # Each model's `on_link_scale`, for a caller that has it already.


@dataclass(frozen=True)
class Problem:
    """The `penalties` need predictions, and hold during the search. The `screen` waits for the front.

    With a `least_chance`, it is a new batch that must meet the penalties' constraints that often, and not the
    prediction.
    """

    space: Space
    models: dict[str, FittedModel]
    penalties: tuple[Penalty, ...]
    screen: tuple[Penalty, ...]
    least_chance: float = 0.0

    def columns(self, X: Floats, centres: Centres | None = None) -> dict[str, Floats]:
        predicted = {
            name: model.scale.response(centres[name]) if centres else model.predict(X)
            for name, model in self.models.items()
        }
        return self.space.rules.with_formulas(self.space.columns(X) | predicted)

    def objective(self, X: Floats) -> tuple[Floats, Floats]:
        centres = {name: model.on_link_scale(X) for name, model in self.models.items()}
        columns = self.columns(X, centres)
        missed = violations(self.penalties, columns)
        if self.least_chance and self.penalties:
            # Where a recipe has no chance at all, its prediction still shows the way.
            short = self.least_chance - self.chance(X, centres)
            missed = np.where(short > 0, short + missed / 1000, 0)
        return fronts.objectives(columns, self.space.rules.goals), missed

    def chance(self, X: Floats, centres: Centres | None = None) -> Floats:
        """That one new batch meets all that is asked of its responses, whose errors count as independent."""
        rules = self.space.rules
        asked = [
            each
            for each in (*self.penalties, *self.screen)
            if rules.responses_behind(each.constraint.excess.names)
        ]
        names = rules.responses_behind(name for each in asked for name in each.constraint.excess.names)
        if not asked:
            return np.ones(len(X))
        shares = _even_shares(len(names))
        batches = {
            name: self.models[name].quantiles(X, shares[:, [k]], centres[name] if centres else None).ravel()
            for k, name in enumerate(names)
        }
        # Most limits name responses alone, and copying every factor for each batch would take the most time.
        alone = all(each.constraint.excess.names <= batches.keys() for each in asked)
        columns = (
            batches if alone else rules.with_formulas(self.space.columns(np.tile(X, (BATCHES, 1))) | batches)
        )
        return (violations(asked, columns) == 0).reshape(BATCHES, -1).mean(axis=0)

    def impossible(self, closest: Points) -> MixwrightError:
        """Says why `closest`, the least violating recipe of the search, is not allowed."""
        predicted = closest.violation[0] < OUTSIDE
        columns = self.columns(closest.X) if predicted else self.space.columns(closest.X)
        missed = misses(self.penalties if predicted else self.space.penalties, columns)
        beyond = (
            ', or set region = "box" under [design] to search beyond the data' if self.space.regions else ""
        )
        if missed:
            within = " among the studied runs" if self.space.regions else ""
            fix = f"Relax that, another limit, or a factor's bounds or step{beyond}"
            return MixwrightError(f"No recipe{within} meets {missed}. {fix}.")
        if predicted:
            undefined = next(name for name in self.space.rules.goals if not np.isfinite(columns[name][0]))
            return MixwrightError(
                f'The goal "{undefined}" has no value for any recipe. Look for a division by zero, or for a '
                "log or root of a negative number."
            )
        return MixwrightError(
            "The bounds, fixed values and constraints leave no recipe among the studied runs. "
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


@cache
def _even_shares(responses: int) -> Floats:
    """(BATCHES, responses): quantiles that cover each response, and each pair of them, evenly."""
    from scipy.stats import qmc

    return qmc.Sobol(responses, scramble=False).random(BATCHES) + 0.5 / BATCHES


@dataclass(frozen=True)
class Setup:
    space: Space
    problem: Problem
    plan: SearchPlan
    scenarios: dict[str, Space]
    seeds: list[int]


def set_up(dataset: Dataset, predictor: Predictor) -> Setup:
    spec, settings = dataset.spec, DesignSettings.of(dataset.spec)
    models = {name: predictor.models[name] for name in Rules.of(spec, dataset.schema).advised_by}
    regions = () if settings.region == "box" else _regions(dataset, models)
    space = Space.of(spec, dataset, regions, limits=settings.limits == "search")
    problem = _problem(dataset, space, models, settings)
    scenarios = _scenarios(space, settings.categories)
    plan = _plan(settings, spec.effort, next(iter(scenarios.values())))
    seeds = [spec.seed + k for k in range(1 if plan.exhaustive else settings.seeds or SEEDS[spec.effort])]
    return Setup(space, problem, plan, scenarios, seeds)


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
    settings: DesignSettings,
) -> Problem:
    rules, columns, screens = space.rules, space.rules.columns_of(dataset), settings.limits == "screen"
    enforced = [*rules.constraints, *(() if screens else rules.limits)]
    penalties = [penalty_of(each, columns) for each in enforced if rules.responses_behind(each.excess.names)]
    screen = [penalty_of(each, columns) for each in rules.limits if screens]
    return Problem(space, models, tuple(penalties), tuple(screen), settings.chance)


def _scenarios(space: Space, mode: str) -> dict[str, Space]:
    """A space for each combination of levels, or one for all. The studied region may rule some out."""
    schema = space.schema
    columns = [j for j in space.coarse if not space.numeric[j]]
    levels = [space.choices[j].listed for j in columns]
    count = math.prod(map(len, levels))
    combinations: Iterator[tuple[float, ...]] = product(*levels)
    if space.regions and count <= SCENARIO_LIMIT:
        kept = [codes for codes in combinations if _is_studied(space, dict(zip(columns, codes, strict=True)))]
        count, combinations = len(kept), iter(kept)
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


def _is_studied(space: Space, levels: dict[int, float]) -> bool:
    held = space.holding(levels).low
    return all(region.has_levels(held) for region in space.regions)
