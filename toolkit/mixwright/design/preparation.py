"""From a study and its models to the space, the problem, the plan and the scenarios of a search."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Floats
from ..errors import MixwrightError
from ..evaluation.predictor import Predictor
from ..stats.domain import Domain
from ..study.choices import Choices, choices_of
from ..study.dataset import Dataset
from ..study.expression import Constraint, Expression
from ..study.rules import Rules
from ..study.spec import Spec
from .demands import as_constraint, believed, demand_of, trusted_range
from .equalities import Equality, noticed
from .nsga2 import Plan
from .problem import Problem
from .space import Space, joined

MOST_ENUMERATED = 5000
MOST_SCENARIOS = 12
SCENARIO_LIMIT = 1000
POPULATION = {"quick": 60, "standard": 100, "thorough": 200}
MOST_GENERATIONS = {"quick": 400, "standard": 600, "thorough": 1000}
SEEDS = {"quick": 1, "standard": 3, "thorough": 5}


@dataclass(frozen=True)
class Setup:
    """`studied` has the rows with every factor, and `noticed` the equalities that they keep.

    `trusted` has the lowest and highest prediction of each response that a recipe may have.
    """

    space: Space
    problem: Problem
    plan: Plan
    scenarios: dict[str, Space]
    seeds: list[int]
    studied: Floats
    noticed: list[Equality]
    trusted: dict[str, list[float]]


def set_up(dataset: Dataset, predictor: Predictor) -> Setup:
    spec, rules = dataset.spec, Rules.of(dataset)
    studied = dataset.X[~np.isnan(dataset.X).any(axis=1)]
    found = noticed(studied, dataset.schema.numeric)
    constraints = [*rules.constraints, *(as_constraint(each, dataset.schema.names) for each in found)]
    domains = _domains(dataset, predictor, rules, studied)
    space = _space(dataset, rules, constraints, domains, studied)
    trusted = {
        name: trusted_range(dataset.sample(name).y, predictor.models[name].r2)
        for name in rules.advised_by
        if domains
    }
    problem = _problem(dataset, predictor, rules, constraints, domains, trusted)
    scenarios = _scenarios(dataset, space, domains)
    plan = _plan(spec, next(iter(scenarios.values())))
    seeds = [spec.seed + k for k in range(1 if plan.exhaustive else spec.design.seeds or SEEDS[spec.effort])]
    return Setup(space, problem, plan, scenarios, seeds, studied, found, trusted)


def _plan(spec: Spec, space: Space) -> Plan:
    settings, free = spec.design, int((space.low < space.high).sum())
    return Plan(
        exhaustive=space.size <= MOST_ENUMERATED and settings.generations is None and settings.keep == "all",
        population=settings.population or POPULATION[spec.effort],
        generations=settings.generations or MOST_GENERATIONS[spec.effort],
        patience=None if settings.generations else settings.patience,
        mutation=1 / max(2, free) if settings.mutation is None else settings.mutation,
        **settings.model_dump(
            include={"tolerance", "crossover", "crossover_index", "mutation_index", "keep"}
        ),
    )


def _domains(dataset: Dataset, predictor: Predictor, rules: Rules, studied: Floats) -> tuple[Domain, ...]:
    """One for each distinct set of rows behind the advice."""
    if dataset.spec.design.region == "box":
        return ()
    domains = [predictor.models[name].domain for name in rules.advised_by]
    distinct = {domain.X.tobytes(): domain for domain in domains or [Domain(studied, dataset.schema.counts)]}
    return tuple(distinct.values())


def _linear(excess: Expression, rules: Rules, names: tuple[str, ...]) -> Equality:
    """The weights and the total at which a linear excess is 0, read off at the origin and along each axis."""
    far = 2.0**200  # So far out that the constant term costs the weights no precision.
    probes = dict(zip(names, far * np.eye(len(names), len(names) + 1), strict=True))
    *along, origin = excess.evaluate(rules.with_formulas(probes))
    return Equality(np.array([float(f"{(value - origin) / far:.14g}") for value in along]), float(-origin))


def _space(
    dataset: Dataset,
    rules: Rules,
    constraints: list[Constraint],
    domains: tuple[Domain, ...],
    studied: Floats,
) -> Space:
    names = dataset.schema.names
    enforced = [*constraints, *(rules.limits if dataset.spec.design.limits == "search" else ())]
    planes = [
        (_linear(each.excess, rules, names), each.relation)
        for each in enforced
        if rules.is_linear(each.excess)
    ]
    planes = [(plane, relation) for plane, relation in planes if np.isfinite(plane.weights).all()]
    equalities = tuple(plane for plane, relation in planes if relation == "=")
    slabs = [
        row for each in domains for row in zip(each.thin.weights, each.thin.low, each.thin.high, strict=True)
    ]
    slabs += [(plane.weights, -np.inf, plane.total) for plane, relation in planes if relation != "="]
    slabs += [(plane.weights, plane.total, plane.total) for plane in equalities]
    choices = _choices(dataset, studied, equalities)
    return Space(choices, dataset.schema.numeric, joined(slabs, len(names)), equalities)


def _choices(dataset: Dataset, studied: Floats, equalities: tuple[Equality, ...]) -> tuple[Choices, ...]:
    """The parts of a mixture share the finest of their steps, so that any of them can complete the total."""
    names = dataset.schema.names
    choices = [choices_of(dataset, name, studied[:, j]) for j, name in enumerate(names)]
    for mixture in (each for each in equalities if each.is_plain):
        ours = [j for j in mixture.members if not choices[j].strict]
        finest = min((choices[j].step for j in ours), default=None)
        for j in ours:
            choices[j] = choices_of(dataset, names[j], studied[:, j], finest)
    return tuple(choices)


def _problem(
    dataset: Dataset,
    predictor: Predictor,
    rules: Rules,
    constraints: list[Constraint],
    domains: tuple[Domain, ...],
    trusted: dict[str, list[float]],
) -> Problem:
    measured = {name: dataset.frame[name].to_numpy(dtype=float) for name in rules.responses}
    columns = rules.with_formulas(dict(zip(dataset.schema.names, dataset.X.T, strict=True)) | measured)
    demands, limits = ([demand_of(each, columns) for each in part] for part in (constraints, rules.limits))
    screen = limits if dataset.spec.design.limits == "screen" else []
    demands += [] if screen else limits
    demands += [each for name, ends in trusted.items() for each in believed(name, *ends)]
    late = [each for each in demands if rules.responses_behind(each.constraint.excess.names)]
    early = [each for each in demands if each not in late]
    models = {name: predictor.models[name].surrogate for name in rules.advised_by}
    return Problem(dataset.schema.names, rules, models, domains, tuple(early), tuple(late), tuple(screen))


def _scenarios(dataset: Dataset, space: Space, domains: tuple[Domain, ...]) -> dict[str, Space]:
    """A space for each combination of levels, or one for all. The studied region has only those seen."""
    mode, schema = dataset.spec.design.categories, dataset.schema
    columns = [j for j in space.coarse if not space.numeric[j]]
    levels = [space.choices[j].listed for j in columns]
    if domains:
        studied = set.intersection(
            *({tuple(row) for row in domain.X[:, columns].tolist()} for domain in domains)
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
