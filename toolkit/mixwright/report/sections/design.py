"""The design stage's share of a report."""

from collections.abc import Iterator

import pandas as pd

from ...design.roles import chosen_rows
from ...design.stage import Designs
from ...figures import fronts, recipes
from ...study.choices import decimals_of
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...tables import designs
from ...tables.numbers import notation, number, percent
from ...tables.table import Table
from ..blocks import Block, Heading, Paragraph, Ref, Section, Strong, paragraph
from ..words import counted, listed, with_unit
from .design_methods import aims, methods


def section(dataset: Dataset, result: Designs) -> Section:
    spec = dataset.spec
    shown = pd.concat([chosen_rows(result.designs), result.design_baseline], ignore_index=True)
    doubt = " ".join(_doubts(spec, result))
    settings = designs.recipes_table(spec, shown, list(spec.factors), doubt)
    body = [*_recipes(dataset, result, shown, settings, doubt), *_front(spec, result), *_search(spec, result)]
    findings: list[Block] = [Heading("What to make next"), *_findings(spec, result, settings)]
    return Section("Recipes", findings, body, methods(dataset, result))


def _findings(spec: Spec, result: Designs, table: Table) -> Iterator[Paragraph]:
    best = result.designs.iloc[0]
    which = "the best recipe found" if len(result.designs) == 1 else "the most balanced recipe"
    settings = [_setting(spec, name, best[name]) for name in spec.factors]
    outcomes = [_outcome(spec, name, best) for name in (*spec.responses, *spec.formulas) if name in best]
    intervals = f", with {percent(result.coverage)} intervals," if _responses(spec, best) else ""
    expected = f" The predictions{intervals} are {listed(outcomes)}." if outcomes else ""
    yield paragraph(
        f"For {aims(spec, result.goals)}, {which} has {listed(settings)} (",
        Ref(table),
        f").{expected}{_near_limits(spec, best)}",
    )
    for doubt in _doubts(spec, result):
        yield paragraph(Strong("Caution."), f" {doubt}")


def _responses(spec: Spec, recipe: pd.Series) -> list[str]:
    return [name for name in spec.responses if name in recipe]


def _setting(spec: Spec, name: str, value: str | float) -> str:
    text = value if isinstance(value, str) else number(value, decimals_of(value))
    return f"{spec.label(name)} = {with_unit(text, spec.unit(name))}"


def _outcome(spec: Spec, name: str, recipe: pd.Series) -> str:
    ends = [recipe[f"{name} {side}"] for side in ("low", "high")] if name in spec.responses else []
    text = notation([recipe[name], *ends]).text
    interval = f" ({text(ends[0])} to {text(ends[1])})" if ends else ""
    return f"{spec.label(name)} = {with_unit(text(recipe[name]), spec.unit(name))}{interval}"


def _near_limits(spec: Spec, recipe: pd.Series) -> str:
    crossed = [
        spec.label(name)
        for name in _responses(spec, recipe)
        for limit in (spec.responses[name].min, spec.responses[name].max)
        if limit is not None and recipe[f"{name} low"] < limit < recipe[f"{name} high"]
    ]
    names = listed(dict.fromkeys(crossed))
    return f" For {names} the interval crosses a limit, so a real batch may miss it." if crossed else ""


def _doubts(spec: Spec, result: Designs) -> Iterator[str]:
    if result.unskilled:
        yield (
            f"No model was shown to predict {listed(map(spec.label, result.unskilled), 'or')} better "
            "than the mean, so these recipes are guesses in that respect."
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
    chosen = "the best recipe found" if len(shown) == 2 else "the balanced recipe and the best for each goal"
    baseline = (
        "the study's baseline" if spec.design.baseline else "a baseline, the most typical real experiment"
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
    front, goals = result.designs, list(result.goals)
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
        f", and {totals['screened']:,} of those passed the screen." if spec.design.limits == "screen" else "."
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
        unsettled = result.search["unsettled"]
        more = f" {counted(unsettled, 'run')} reached the limit while still improving." if unsettled else ""
        yield from (paragraph(Ref(plot), f" shows how the search converged.{more}"), plot)


def _between_seeds(result: Designs) -> str:
    seeds = result.design_seeds
    if len(seeds) < 2:
        return ""
    if empty := int((seeds["points"] == 0).sum()):
        return f" {empty} of {len(seeds)} seeds found no allowed recipe, so the limits are hard to meet."
    shift = f"by up to {percent(seeds['balanced_shift'].max())} of a factor's searched range."
    if len(result.designs) == 1:
        return f" Between {len(seeds)} seeds, the best recipe moved {shift}"
    distance = percent(seeds["front_distance"].max())
    return (
        f" The fronts of {len(seeds)} seeds each lay within {distance} of the goals' ranges from the pooled "
        f"one, on average over its points. Their balanced recipes differed from its own {shift}"
    )
