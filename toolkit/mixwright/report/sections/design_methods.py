"""How the recipes were searched for, in words, from the run's own settings."""

from collections.abc import Iterator, Mapping

from ...design.stage import Designs
from ...study.choices import decimals_of
from ...study.dataset import Dataset
from ...study.section import Goal
from ...study.spec import Spec
from ...tables.numbers import number
from ..blocks import Block, paragraph
from ..words import counted, listed


def methods(dataset: Dataset, result: Designs) -> list[Block]:
    parts = (_problem(dataset.spec, result), _algorithm(result), _afterwards(dataset.spec, result))
    return [paragraph(" ".join(sentences)) for sentences in parts]


def aims(spec: Spec, goals: Mapping[str, Goal]) -> str:
    """As in: high Strength, low Cost and Slump near 20."""
    return listed(
        f"{'high' if goal == 'max' else 'low'} {spec.label(name)}"
        if isinstance(goal, str)
        else f"{spec.label(name)} near {_exact(goal)}"
        for name, goal in goals.items()
    )


def _exact(value: float) -> str:
    return number(value, decimals_of(value))


def _problem(spec: Spec, result: Designs) -> Iterator[str]:
    yield f"The search aimed for {aims(spec, result.goals)}."
    bounds = [
        f"{spec.heading(row['factor'])} {_choices(row)}" for row in result.design_space.to_dict("records")
    ]
    bounds += [
        f"{spec.label(name)} fixed at {factor.fixed}"
        for name, factor in spec.factors.items()
        if factor.kind == "category" and factor.fixed is not None
    ]
    if bounds:
        yield f"It covered {listed(bounds)}. Recipes were rounded before they were evaluated."
    if spec.formulas:
        yield f"It used {listed(f'{name} = {each.formula}' for name, each in spec.formulas.items())}."
    if spec.constraints:
        yield f"Every recipe meets {listed(spec.constraints)}."
    if result.equalities:
        yield f"Like the rows of the data, every recipe keeps {listed(result.equalities)}."
    if limits := _limits(spec):
        when = "screened the finished front" if spec.design.limits == "screen" else "held during the search"
        yield f"Limits on the predictions ({listed(limits)}) {when}."
    if spec.design.region == "box":
        yield "The whole box was searched, however far from the studied combinations."
    else:
        yield (
            "Recipes had to lie within the studied ranges, near a studied combination, and within the "
            "studied range of any combination of factors that the data hardly vary, such as a total."
        )
    if result.trusted:
        yield (
            "The predictions behind the advice could pass the measured range by at most a tenth of that "
            "range times (1/√(1 − R²) − 1), so that a weak model was not followed far."
        )


def _choices(row: dict) -> str:
    low, high = _exact(row["low"]), _exact(row["high"])
    if row["choices"] == 1:
        return f"fixed at {low}"
    return f"from {low} to {high} " + (
        f"in steps of {_exact(row['step'])}" if row["step"] > 0 else f"at {row['choices']} levels"
    )


def _limits(spec: Spec) -> list[str]:
    return [
        f"{spec.label(name)} {sign} {_exact(limit)}"
        for name, part in [*spec.responses.items(), *spec.formulas.items()]
        for sign, key in (("≥", "min"), ("≤", "max"))
        if (limit := getattr(part, key)) is not None
    ]


def _algorithm(result: Designs) -> Iterator[str]:
    plan, scenarios = result.search, len(result.design_counts)
    if plan["exhaustive"]:
        yield "The recipes were few enough for every one to be evaluated."
        return
    each = f" in each of {scenarios} combinations of the categories" if scenarios > 1 else ""
    yield (
        f"NSGA-II (Deb et al., 2002), with pymoo's operators, ran from {counted(len(plan['seeds']), 'seed')} "
        f"({listed(plan['seeds'])}){each}. It had a population of {plan['population']}, simulated binary "
        f"crossover (probability {plan['crossover']:g}, index {plan['crossover_index']:g}) and polynomial "
        f"mutation (probability {plan['mutation']:.3g} per factor, index {plan['mutation_index']:g})."
    )
    if plan["patience"]:
        yield (
            f"A run stopped once {counted(plan['patience'], 'generation')} had added no more than "
            f"{100 * plan['tolerance']:g}% to its hypervolume, or after {plan['generations']:,}."
        )
    else:
        yield f"Each run had {counted(plan['generations'], 'generation')}, counting the start."


def _afterwards(spec: Spec, result: Designs) -> Iterator[str]:
    settings = spec.design
    source = "everything evaluated" if settings.keep == "all" else "each run's final population"
    yield f"The front holds the undominated recipes of {source}."
    if result.design_counts["screened"].sum() > len(result.designs):
        how = "by crowding distance" if settings.thinning == "crowding" else "to an even spread"
        yield f"It was thinned {how}, keeping the balanced recipe and the extremes."
    if len(result.goals) > 1:
        weights = listed(f"{spec.label(name)} {settings.weights.get(name, 1):g}" for name in result.goals)
        weighted = f", and its square weighted ({weights})" if settings.weights else ""
        yield (
            "The balanced recipe has the least Euclidean distance to the ideal point, with each goal scaled "
            f"from its best to its worst value on the front{weighted}."
        )
