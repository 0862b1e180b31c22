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
from .equalities import Equality, noticed
from .nsga2 import Plan
from .problem import Demand, Problem
from .space import Space, joined

MOST_SCENARIOS = 12
POPULATION = {"quick": 60, "standard": 100, "thorough": 200}
MOST_GENERATIONS = {"quick": 200, "standard": 500, "thorough": 1000}
SEEDS = {"quick": 1, "standard": 3, "thorough": 5}


@dataclass(frozen=True)
class Setup:
    """`studied` has the rows with every factor, and `noticed` the equalities that they keep."""

    space: Space
    problem: Problem
    plan: Plan
    scenarios: dict[str, Space]
    seeds: list[int]
    studied: Floats
    noticed: list[Equality]


def set_up(dataset: Dataset, predictor: Predictor) -> Setup:
    spec, rules = dataset.spec, Rules.of(dataset)
    studied = dataset.X[~np.isnan(dataset.X).any(axis=1)]
    found = noticed(studied, dataset.schema.numeric)
    constraints = [*rules.constraints, *(_as_constraint(each, dataset.schema.names) for each in found)]
    domains = _domains(dataset, predictor, rules, studied)
    space = _space(dataset, rules, constraints, domains, studied)
    problem = _problem(dataset, predictor, rules, constraints, domains, studied)
    scenarios = _scenarios(dataset, space, domains)
    seeds = [spec.seed + k for k in range(spec.design.seeds or SEEDS[spec.effort])]
    return Setup(
        space, problem, _plan(spec, next(iter(scenarios.values()))), scenarios, seeds, studied, found
    )


def _plan(spec: Spec, space: Space) -> Plan:
    settings, free = spec.design, int((space.low < space.high).sum())
    return Plan(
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


def _as_constraint(equality: Equality, names: tuple[str, ...]) -> Constraint:
    terms = [(names[j], float(equality.weights[j])) for j in equality.members]
    steps: list = [("number", 0.0)]
    for name, weight in terms:
        steps += [("name", name), ("number", weight), ("apply", "*"), ("apply", "+")]
    text = f"{written(equality, names)}, as in every row of the data"
    return Constraint(text, Expression(tuple(steps)), "=", Expression((("number", equality.total),)))


def written(equality: Equality, names: tuple[str, ...]) -> str:
    """As in: A + B − 0.5 × C = 1."""
    weights = {names[j]: equality.weights[j] for j in equality.members}
    terms = (
        f"{'+' if w > 0 else '−'} {'' if abs(w) == 1 else f'{abs(w):.6g} × '}{name}"
        for name, w in weights.items()
    )
    return f"{' '.join(terms).removeprefix('+ ')} = {f'{equality.total:.6g}'.replace('-', '−')}"


def _linear(excess: Expression, rules: Rules, names: tuple[str, ...]) -> Equality:
    """The weights and the total at which a linear excess is 0, read off at the origin and the unit points."""
    values = excess.evaluate(
        rules.with_formulas(dict(zip(names, np.eye(len(names), len(names) + 1), strict=True)))
    )
    weights = np.array([float(f"{weight:.12g}") for weight in values[:-1] - values[-1]])
    return Equality(weights, float(-values[-1]))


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
    for mixture in (each for each in equalities if each.is_mixture):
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
    studied: Floats,
) -> Problem:
    measured = {name: dataset.frame[name].to_numpy(dtype=float) for name in rules.responses}
    columns = rules.with_formulas(dict(zip(dataset.schema.names, dataset.X.T, strict=True)) | measured)
    demands, limits = ([_demand(each, columns) for each in part] for part in (constraints, rules.limits))
    screen = limits if dataset.spec.design.limits == "screen" else []
    demands += [] if screen else limits
    late = [each for each in demands if rules.responses_behind(each.constraint.excess.names)]
    early = [each for each in demands if each not in late]
    models = {name: predictor.models[name].surrogate for name in rules.advised_by}
    return Problem(dataset.schema.names, rules, models, domains, tuple(early), tuple(late), tuple(screen))


def _demand(constraint: Constraint, columns: dict[str, Floats]) -> Demand:
    """An equality gets more slack, since a third of a total has no last decimal."""
    sides = np.abs([constraint.left.evaluate(columns), constraint.right.evaluate(columns)])
    size = float(np.median(sides[sides > 0])) if (sides > 0).any() else 1.0
    excess = constraint.excess.evaluate(columns)
    spread = float(np.ptp(excess[np.isfinite(excess)])) if np.isfinite(excess).any() else 0.0
    return Demand(
        constraint, max(spread, 0.01 * size), size * (1e-7 if constraint.relation == "=" else 1e-13)
    )


def _scenarios(dataset: Dataset, space: Space, domains: tuple[Domain, ...]) -> dict[str, Space]:
    """A space for each combination of categories (each studied one, in the studied region), or one for all."""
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
    if count > 1000:
        raise MixwrightError(
            f'The categories have {count:,} combinations, and the limit for scenarios is 1,000. Set categories = "mixed" under [design].'
        )
    held = [dict(zip(columns, codes, strict=True)) for codes in combinations]
    return {
        " + ".join(schema.levels[schema.names[j]][int(code)] for j, code in each.items()): space.holding(each)
        for each in held
    }
