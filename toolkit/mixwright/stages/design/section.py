"""The report's account of the recipes, and of how they were searched for."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from ...figures import fronts, recipes
from ...figures.overview import Digest
from ...frames import interval_columns
from ...report.document import Block, Inline, Paragraph, Ref, Section, Strong, paragraph
from ...report.references import NSGA_II, PYMOO, cited
from ...search.tradeoffs import RUNNER_UP, chosen_rows
from ...study.dataset import Dataset
from ...study.spec import Goal, Spec
from ...tables import designs
from ...tables.table import Table
from ...text import counted, decimals_of, listed, number, percent
from . import Designs, DesignSettings
from .confirmation import lab_sheet

SAME_FRONT = (
    0.05  # The mean gap between two fronts, in shares of the goals' ranges, that a figure hardly shows.
)


def section(dataset: Dataset, result: Designs) -> Section:
    spec = dataset.spec
    empty = result.designs.columns[result.designs.isna().all()]
    result = replace(
        result,
        designs=result.designs.drop(columns=empty),
        design_baseline=result.design_baseline.drop(columns=empty),
    )
    shown = pd.concat([chosen_rows(result.designs), result.design_baseline], ignore_index=True)
    doubt = " ".join(_doubts(spec, result))
    settings = designs.recipes_table(spec, shown, list(spec.factors), doubt)
    account, *search = _search(spec, result)
    body = [*_recipes(dataset, result, shown, settings, doubt), *_front(spec, result), *search]
    best = result.designs.iloc[0]
    return Section(
        "Recipes",
        list(_findings(spec, result)),
        body,
        [_methods(spec, result)],
        sheets={"confirm": lab_sheet(dataset, result)},
        main=["recipes", "recipe-predictions", "front-tradeoffs"],
        details=[
            paragraph(" ".join([*_space(spec, result), *_algorithm(result), *_thinning(spec, result)])),
            account,
        ],
        digests={
            name: Digest(recipe=tuple(best[[name, *interval_columns(name)]]))
            for name in spec.responses
            if name in best
        },
    )


def _findings(spec: Spec, result: Designs) -> Iterator[Block]:
    which = "best" if len(_front_of(result)) == 1 else "most balanced"
    table = designs.recipe_card(
        spec, result.designs.iloc[0], result.coverage, f"The {which} recipe found", result.unskilled
    )
    yield paragraph(
        Strong("What to make next."),
        f" For {aims(spec, result.goals)}, the {which} recipe found is as follows (",
        Ref(table),
        f").{_chance(spec, result)}",
    )
    for doubt in _doubts(spec, result):
        yield paragraph(Strong("Caution."), f" {doubt}")
    yield table


def _front_of(result: Designs) -> pd.DataFrame:
    return result.designs[~result.designs["role"].str.startswith(RUNNER_UP)]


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
        else "a baseline, the most typical real run"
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
        yield from (paragraph(Ref(table), " says what each should give.", _records(spec, result)), table)
        if spec.effort == "thorough":
            plot = recipes.baseline_plot(spec, shown)
            yield from (paragraph(Ref(plot), " sets them against the baseline."), plot)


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
        f" shows the trade between the goals: among these {len(front):,} recipes (the Pareto front), no goal "
        "improves unless another gets worse.",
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
    text = f"The search evaluated {counted(totals['evaluated'], 'recipe')}."
    if len(result.goals) > 1:
        text += f" Of those, {totals['pooled']:,} were on the front."
    if DesignSettings.of(spec).limits == "screen":
        text += f" The limits then left {totals['screened']:,}."
    if result.spacing is not None:
        volume, spacing = number(result.hypervolume, 3), number(result.spacing, 3)
        text += f" On its own scale the front has a hypervolume of {volume} and a spacing of {spacing}."
    yield paragraph(text, _between_seeds(result))
    if len(result.design_counts) > 1:
        counts = designs.counts_table(result.design_counts)
        yield from (paragraph(Ref(counts), " counts the recipes by scenario."), counts)
    if result.design_convergence["generation"].max() > 1 and (result.unsettled or spec.effort == "thorough"):
        plot = fronts.convergence_plot(result.design_convergence)
        unsettled = result.unsettled
        more = (
            f" {counted(unsettled, 'search', 'searches')} reached the limit while still improving."
            if unsettled
            else ""
        )
        yield from (paragraph(Ref(plot), f" shows how the search converged.{more}"), plot)


def _between_seeds(result: Designs) -> str:
    seeds = result.design_seeds
    if len(seeds) < 2:
        return ""
    if empty := int((seeds["points"] == 0).sum()):
        return f" {empty} of {len(seeds)} seeds found no allowed recipe, so the limits are hard to meet."
    shift = f"by up to {percent(seeds['balanced_shift'].max())} of a factor's searched range."
    if len(_front_of(result)) == 1:
        return f" Between {len(seeds)} searches from different starts, the best recipe moved {shift}"
    alike = "nearly the same front" if seeds["front_distance"].max() < SAME_FRONT else "different fronts"
    return f" The {len(seeds)} searches found {alike}, and their balanced recipes differed {shift}"


def _methods(spec: Spec, result: Designs) -> Paragraph:
    aim = f" The search aimed for {aims(spec, result.goals)}"
    how: list[Inline] = [aim, ", and evaluated every possible recipe. "]
    if not result.plan.exhaustive:
        how = [
            *cited(f"{aim}, by the genetic algorithm NSGA-II", NSGA_II),
            *cited(" with pymoo's operators", PYMOO),
            ". ",
        ]
    return paragraph(Strong("Recipes."), *how, " ".join([*_rules(spec, result), *_balance(spec, result)]))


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


def _space(spec: Spec, result: Designs) -> Iterator[str]:
    bounds = [
        f"{spec.heading(row['factor'])} {_choices(row)}" for row in result.design_space.to_dict("records")
    ]
    bounds += [
        f"{spec.label(name)} fixed at {factor.fixed}"
        for name, factor in spec.factors.items()
        if factor.kind == "category" and factor.fixed is not None
    ]
    if bounds:
        yield f"The search covered {listed(bounds)}. Recipes were rounded before they were evaluated."


def _rules(spec: Spec, result: Designs) -> Iterator[str]:
    if spec.formulas:
        yield f"It used {listed(f'{name} = {each.formula}' for name, each in spec.formulas.items())}."
    if spec.constraints:
        yield f"Every recipe meets {listed(spec.constraints)}."
    if result.equalities:
        yield f"Like the runs, every recipe keeps {listed(result.equalities)}."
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
        yield ("Recipes had to lie within the ranges, totals and combinations that the runs cover.")
    if result.least_chance:
        yield (
            "One new batch, with errors like those of the test runs, had to meet all limits on responses "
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
        return
    each = f" in each of {scenarios} combinations of the categories" if scenarios > 1 else ""
    yield (
        f"NSGA-II ran from {counted(len(result.seeds), 'seed')} "
        f"({listed(result.seeds)}){each}. It had a population of {plan.population}, simulated binary "
        f"crossover (probability {plan.crossover:g}, index {plan.crossover_index:g}) and polynomial "
        f"mutation (probability {plan.mutation:.3g} per factor, index {plan.mutation_index:g})."
    )
    if plan.patience:
        yield (
            f"A search stopped once {counted(plan.patience, 'generation')} had added no more than "
            f"{100 * plan.tolerance:g}% to its hypervolume, or after {plan.generations:,}."
        )
    else:
        yield f"Each search had {counted(plan.generations, 'generation')}, counting the start."


def _thinning(spec: Spec, result: Designs) -> Iterator[str]:
    settings = DesignSettings.of(spec)
    if len(result.goals) > 1:
        source = "everything evaluated" if settings.keep == "all" else "each search's final population"
        yield f"The front holds the undominated recipes of {source}."
    if result.design_counts["screened"].sum() > len(result.designs):
        how = "by crowding distance" if settings.thinning == "crowding" else "to an even spread"
        yield f"The recipes were thinned {how}, keeping the balanced one and the extremes."


def _balance(spec: Spec, result: Designs) -> Iterator[str]:
    settings = DesignSettings.of(spec)
    if len(_front_of(result)) > 1:
        weights = listed(f"{spec.label(name)} {settings.weights.get(name, 1):g}" for name in result.goals)
        weighted = f", and its squared distance weighted ({weights})" if settings.weights else ""
        yield (
            "The balanced recipe is the nearest to the best value of every goal at once, with each goal "
            f"scaled from its best to its worst value on the front{weighted}."
        )
