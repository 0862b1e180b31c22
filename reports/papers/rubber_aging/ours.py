"""Our results, in the order of the paper's tables."""

import numpy as np
import pandas as pd

from mixwright.frames import matching
from mixwright.stats.accuracy import compare_errors

from ..paper import Departure
from ..run import Run

FACTORS = ["RPD", "RPM", "AD", "MT", "ST"]
TARGETS = ["Rutting factor", "Ductility", "Residual penetration ratio"]
ROLES = dict(zip("ABCD", ["balanced", *(f"best {name}" for name in TARGETS)], strict=True))
MODELS = {"BP": "bp", "CPO-BP": "cpo-bp", "DBO-BP": "dbo-bp"}
SETS = ("Training", "Test")
SCORES = {"r2": "R²", "mae": "MAE", "rmse": "RMSE", "mape": "MAPE (%)"}


def _on_first_split(run: Run, part: str) -> dict[str, np.ndarray]:
    """Each network's predictions for the "Training" or "Test" rows, with NaN for the rest."""
    rows = run.plan.splits[0].train if part == "Training" else run.plan.splits[0].test
    fits = zip(MODELS, run.on_first_split(list(MODELS.values())), strict=True)
    return {name: np.where(rows[:, None], fit.predicted, np.nan) for name, fit in fits}


def predictions(run: Run, target: str, part: str) -> pd.DataFrame:
    """Measured, and a column for each network."""
    columns = {"Measured": run.plan.data.Y} | _on_first_split(run, part)
    return pd.DataFrame({name: own[:, TARGETS.index(target)] for name, own in columns.items()}).dropna()


def split_scores(run: Run, target: str, part: str) -> pd.DataFrame:
    """A row for each network."""
    found = {name: run.scores(own).loc[target] for name, own in _on_first_split(run, part).items()}
    return pd.DataFrame(found).T[list(SCORES)].rename(columns=SCORES)


def reductions(run: Run, target: str) -> pd.Series:
    """How much lower CPO-BP's test errors are than BP's, in per cent."""
    errors = split_scores(run, target, "Test").drop(columns="R²")
    return 100 * (1 - errors.loc["CPO-BP"] / errors.loc["BP"])


def over_splits(run: Run) -> pd.DataFrame:
    """By response and network: each score's mean and SD over the splits, and p against CPO-BP's RMSE."""
    predicted, data = {name: run.held_out(own) for name, own in MODELS.items()}, run.plan.data
    rows = {}
    for name, own in predicted.items():
        scores = pd.concat(map(run.scores, own))[list(SCORES)].groupby(level=0)
        means = scores.agg(lambda own: own.mean(skipna=False))  # A MAPE may be undefined in some splits.
        for k, response in enumerate(run.plan.responses):
            errors = [each[..., k] - data.Y[:, k] for each in (own, predicted["CPO-BP"])]
            p = np.nan if name == "CPO-BP" else compare_errors(errors[0], errors[1], data.groups)["p"]
            rows[response, name] = {
                **means.loc[response],
                **scores.std().loc[response].add_suffix("_sd"),
                "p": p,
            }
    return pd.DataFrame(rows).T.loc[list(run.plan.responses)].rename_axis(["response", "model"])


def recipes(run: Run) -> pd.DataFrame:
    """A column for each of A to D."""
    return run.chosen(ROLES)[[*FACTORS, *TARGETS]].astype(float).T


def shap_shares(run: Run) -> pd.Series:
    """Each factor's mean share of a target's total |SHAP value|."""
    return run.results.shap_importance.groupby("factor")["share"].mean()


def trend(run: Run, target: str) -> float:
    """Spearman's correlation between the mixing temperature and its SHAP values."""
    return float(matching(run.results.shap_importance, response=target, factor="MT")["trend"].iloc[0])


def best_temperature(run: Run) -> float:
    """That of the record in which the temperature adds most to the residual penetration ratio."""
    explained = run.results.explanation(TARGETS[-1])
    return float(explained.data["MT"].iloc[explained.values[:, explained.position("MT")].argmax()])


def strongest_pair(run: Run, target: str) -> str:
    pair = run.results.explanation(target).interaction_strengths().iloc[0]
    return " and ".join(sorted(pair[["factor", "partner"]], key=FACTORS.index))


def forest_ranking(run: Run, target: str) -> list[str]:
    own = matching(run.results.other_importances, response=target)
    return list(own.sort_values("forest", ascending=False)["factor"])


def settings(run: Run) -> list[str]:
    own, design, spec = run.settings, run.stage_settings("design"), run.spec
    network, factors = run.plan.models[run.model], spec.factors
    return [
        f"{len(factors)}-{network.hidden}-{len(spec.responses)}, {network.output}",
        f"Population {network.population}; {network.iterations} iterations; tolerance {network.tolerance:f}",
        f"{10 * (1 - own.test_share):g}:{10 * own.test_share:g}",
        f"Population {design.population}; {design.generations} generations",
        f"Probability {design.crossover}; index {design.crossover_index:g}",
        f"Probability {design.mutation}; index {design.mutation_index:g}",
        f"RPD ≤ {factors['RPD'].max:g}; RPM ≤ {factors['RPM'].max:g}; {factors['MT'].min:g} ≤ MT ≤ "
        f"{factors['MT'].max:g}",
        f"{design.size} solutions",
    ]


def departures(run: Run) -> list[Departure]:
    return [
        Departure(
            "CPO and DBO",
            "Eqs. 5–14, which leave terms undefined",
            "The original algorithms; docs/networks.md lists the differences",
        ),
        Departure("CPO's start", "Chaotic in §3.1, and uniform in Eq. 5", "Uniform"),
        Departure("Ten-fold scores", "Of tuned networks, it seems", "Of untuned networks"),
        Departure("SHAP", "Estimated by Kernel SHAP, in R", "Exact"),
        Departure("Other bounds of the search", "Left open", "The studied ranges"),
    ]
