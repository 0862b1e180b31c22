"""The report's account of the recipes, and of how they were searched for."""

from collections.abc import Iterator, Mapping

import pandas as pd

from ...figures import fronts, recipes
from ...frames import interval_columns
from ...report.document import Block, Heading, Paragraph, Ref, Section, Strong, paragraph
from ...search.tradeoffs import RUNNER_UP, chosen_rows
from ...study.dataset import Dataset
from ...study.spec import Goal, Spec
from ...tables import designs
from ...tables.table import Table
from ...text import counted, decimals_of, listed, notation, number, percent, with_unit
from . import Designs, DesignSettings
from .confirmation import lab_sheet


def section(dataset: Dataset, result: Designs) -> Section:
    spec = dataset.spec
    shown = pd.concat([chosen_rows(result.designs), result.design_baseline], ignore_index=True)
    doubt = " ".join(_doubts(spec, result))
    settings = designs.recipes_table(spec, shown, list(spec.factors), doubt)
    body = [*_recipes(dataset, result, shown, settings, doubt), *_front(spec, result), *_search(spec, result)]
    findings: list[Block] = [Heading("What to make next"), *_findings(spec, result, settings)]
    return Section(
        "Recipes", findings, body, methods(dataset, result), sheets={"confirm": lab_sheet(dataset, result)}
    )


def _findings(spec: Spec, result: Designs, table: Table) -> Iterator[Paragraph]:
    best = result.designs.iloc[0]
    which = "the best recipe found" if len(_front_of(result)) == 1 else "the most balanced recipe"
    settings = [_setting(spec, name, best[name]) for name in spec.factors]
    outcomes = [_outcome(spec, name, best) for name in (*spec.responses, *spec.formulas) if name in best]
    intervals = f", with {percent(result.coverage)} intervals," if _responses(spec, best) else ""
    expected = f" The predictions{intervals} are {listed(outcomes)}." if outcomes else ""
    yield paragraph(
        f"For {aims(spec, result.goals)}, {which} has {listed(settings)} (",
        Ref(table),
        f").{expected}{_chance(spec, result)}",
    )
    for doubt in _doubts(spec, result):
        yield paragraph(Strong("Caution."), f" {doubt}")


def _responses(spec: Spec, recipe: pd.Series) -> list[str]:
    return [name for name in spec.responses if name in recipe]


def _front_of(result: Designs) -> pd.DataFrame:
    return result.designs[~result.designs["role"].str.startswith(RUNNER_UP)]


def _setting(spec: Spec, name: str, value: str | float) -> str:
    text = value if isinstance(value, str) else number(value, decimals_of(value))
    return f"{spec.label(name)} = {with_unit(text, spec.unit(name))}"


def _outcome(spec: Spec, name: str, recipe: pd.Series) -> str:
    ends = [recipe[end] for end in interval_columns(name)] if name in spec.responses else []
    text = notation([recipe[name], *ends]).text
    interval = f" ({text(ends[0])} to {text(ends[1])})" if ends else ""
    return f"{spec.label(name)} = {with_unit(text(recipe[name]), spec.unit(name))}{interval}"


def _chance(spec: Spec, result: Designs) -> str:
    chance, asked = result.designs.iloc[0].get("chance", 1), DesignSettings.of(spec).chance
    if chance == 1 and not result.least_chance:
        return ""
    said = f" One new batch meets the limits with a chance of {percent(min(chance, 0.99), 0)}."
    if 0 < result.least_chance < asked:
        said += f" No recipe reaches the {percent(asked)} that is asked for, so these are the likeliest."
    return said


def _doubts(spec: Spec, result: Designs) -> Iterator[str]:
    if result.unskilled:
        yield (
            f"There is no usable model of {listed(map(spec.label, result.unskilled), 'or')}, so these "
            "recipes are guesses in that respect."
        )
    if count := int(result.designs["extrapolated"].sum()):
        measured = listed(map(spec.label, result.extrapolated), "or") or "anything"
        yield (
            f"Extrapolated: {count} of {counted(len(result.designs), 'recipe')}, which lie outside the "
            f"region where {measured} was measured."
        )


def _recipes(
    dataset: Dataset, result: Designs, shown: pd.DataFrame, settings: Table, doubt: str
) -> Iterator[Block]:
    spec = dataset.spec
    chosen = (
        "the best recipe found"
        if len(_front_of(result)) == 1
        else "the balanced recipe and the best for each goal"
    )
    chosen += " and the runners-up" if len(_front_of(result)) < len(result.designs) else ""
    baseline = (
        "the study's baseline"
        if DesignSettings.of(spec).baseline
        else "a baseline, the most typical real experiment"
    )
    yield paragraph(
        Ref(settings),
        f" gives {chosen}, with {baseline}. The sheet confirm.csv lists the recipes for the lab.",
    )
    yield settings
    if any(name in shown for name in (*spec.responses, *spec.formulas)):
        table = designs.predicted_table(
            spec, shown, result.design_changes, dataset.frame, result.coverage, doubt
        )
        plot = recipes.baseline_plot(spec, shown)
        yield from (
            paragraph(Ref(table), " and ", Ref(plot), " show what each should give.", _records(spec, result)),
            table,
            plot,
        )


def _records(spec: Spec, result: Designs) -> str:
    names = listed(map(spec.label, result.beyond_measured))
    return (
        f" Some predictions of {names} lie beyond every measured value, so confirm those first."
        if names
        else ""
    )


def _front(spec: Spec, result: Designs) -> Iterator[Block]:
    front, goals = _front_of(result), list(result.goals)
    if len(front) == 1:
        if len(goals) > 1:
            yield paragraph("The goals do not conflict: one recipe is the best for all of them.")
        return
    pairs = fronts.tradeoffs_plot(spec, front, goals, result.design_tradeoffs if len(goals) > 2 else None)
    yield paragraph(
        Ref(pairs),
        f" shows {len(front):,} recipes of the Pareto front, along which "
        "no goal improves unless another gets worse.",
        _conflict(spec, result),
    )
    yield pairs
    if len(goals) > 2:
        solid, radar = (
            fronts.front_3d_plot(spec, front, goals[:3]),
            recipes.radar_plot(spec, chosen_rows(front), result.goals),
        )
        yield paragraph(
            Ref(solid), " shows three goals at once, and ", Ref(radar), " what each chosen recipe gives up."
        )
        yield from (solid, radar)
    ranges, lines = designs.ranges_table(spec, result.design_ranges), fronts.parallel_plot(spec, front)
    yield paragraph(
        Ref(ranges),
        " and ",
        Ref(lines),
        " show which settings the front's recipes share, and which move along it.",
    )
    yield from (ranges, lines)


def _conflict(spec: Spec, result: Designs) -> str:
    """The pair of goals whose gains are most opposed. A target has no direction, so it takes no part."""
    signs = {name: 1 if goal == "max" else -1 for name, goal in result.goals.items() if isinstance(goal, str)}
    pairs = result.design_tradeoffs
    agreement = (pairs["spearman"] * pairs["x"].map(signs) * pairs["y"].map(signs)).dropna()
    if len(pairs) < 2 or not (agreement < 0).any():
        return ""
    x, y, rho = pairs.loc[agreement.idxmin(), ["x", "y", "spearman"]]
    return f" The sharpest conflict is between {spec.label(x)} and {spec.label(y)} (ρ = {number(rho, 2)})."


def _search(spec: Spec, result: Designs) -> Iterator[Block]:
    totals = result.design_counts.sum(numeric_only=True)
    text = f"Of {counted(totals['evaluated'], 'recipe')} evaluated, the front had {totals['pooled']:,}"
    text += (
        f", and {totals['screened']:,} of those passed the screen."
        if DesignSettings.of(spec).limits == "screen"
        else "."
    )
    if result.spacing is not None:
        volume, spacing = number(result.hypervolume, 3), number(result.spacing, 3)
        text += f" On its own scale the front has a hypervolume of {volume} and a spacing of {spacing}."
    yield paragraph(text, _between_seeds(result))
    if len(result.design_counts) > 1:
        counts = designs.counts_table(result.design_counts)
        yield from (paragraph(Ref(counts), " counts the recipes by scenario."), counts)
    if result.design_convergence["generation"].max() > 1:
        plot = fronts.convergence_plot(result.design_convergence)
        unsettled = result.unsettled
        more = f" {counted(unsettled, 'run')} reached the limit while still improving." if unsettled else ""
        yield from (paragraph(Ref(plot), f" shows how the search converged.{more}"), plot)


def _between_seeds(result: Designs) -> str:
    seeds = result.design_seeds
    if len(seeds) < 2:
        return ""
    if empty := int((seeds["points"] == 0).sum()):
        return f" {empty} of {len(seeds)} seeds found no allowed recipe, so the limits are hard to meet."
    shift = f"by up to {percent(seeds['balanced_shift'].max())} of a factor's searched range."
    if len(_front_of(result)) == 1:
        return f" Between {len(seeds)} seeds, the best recipe moved {shift}"
    distance = percent(seeds["front_distance"].max())
    return (
        f" The fronts of {len(seeds)} seeds each lay within {distance} of the goals' ranges from the pooled "
        f"one, on average over its points. Their balanced recipes differed from its own {shift}"
    )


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
        when = (
            "screened the finished front"
            if DesignSettings.of(spec).limits == "screen"
            else "held during the search"
        )
        yield f"The limits ({listed(limits)}) {when}."
    if DesignSettings.of(spec).region == "box":
        yield "The whole box was searched, however far from the studied combinations."
    else:
        yield (
            "Recipes had to lie among the studied runs, within the ranges, totals and combinations that "
            "those cover."
        )
    if result.least_chance:
        yield (
            "One new batch, with errors like those of the test rows, had to meet all limits on responses "
            f"with a chance of {percent(result.least_chance)}."
        )


def _choices(row: dict) -> str:
    low, high = _exact(row["low"]), _exact(row["high"])
    if row["choices"] == 1:
        return f"fixed at {low}"
    return f"from {low} to {high} " + (
        f"in steps of {_exact(row['step'])}" if row["step"] > 0 else f"at {row['choices']} levels"
    )


def _limits(spec: Spec) -> list[str]:
    texts = {name: designs.limits_text(spec, name) for name in (*spec.responses, *spec.formulas)}
    return [f"{spec.label(name)} {text}" for name, text in texts.items() if text]


def _algorithm(result: Designs) -> Iterator[str]:
    plan, scenarios = result.plan, len(result.design_counts)
    if plan.exhaustive:
        yield "The recipes were few enough for every one to be evaluated."
        return
    each = f" in each of {scenarios} combinations of the categories" if scenarios > 1 else ""
    yield (
        f"NSGA-II (Deb et al., 2002), with pymoo's operators, ran from {counted(len(result.seeds), 'seed')} "
        f"({listed(result.seeds)}){each}. It had a population of {plan.population}, simulated binary "
        f"crossover (probability {plan.crossover:g}, index {plan.crossover_index:g}) and polynomial "
        f"mutation (probability {plan.mutation:.3g} per factor, index {plan.mutation_index:g})."
    )
    if plan.patience:
        yield (
            f"A run stopped once {counted(plan.patience, 'generation')} had added no more than "
            f"{100 * plan.tolerance:g}% to its hypervolume, or after {plan.generations:,}."
        )
    else:
        yield f"Each run had {counted(plan.generations, 'generation')}, counting the start."


def _afterwards(spec: Spec, result: Designs) -> Iterator[str]:
    settings = DesignSettings.of(spec)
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
