"""Our results, in the order of the paper's tables."""

import pandas as pd

from mixwright.frames import matching
from mixwright.models.base import Choice, Dimension
from mixwright.stats.pairs import holm

from ..paper import Departure
from ..run import Run
from ..sbs import MICROSTRUCTURE, SETTINGS, TARGETS, statistics

MODELS = {"ANN": "ann", "XGBoost": "xgboost", "RF": "rf", "SVM": "svr"}
NAMES = {own: name for name, own in MODELS.items()}
TUNINGS = ["default", "ga", "optuna"]
CASES = pd.MultiIndex.from_product([TARGETS, list(MODELS.values())])
SUMMARISED = [*SETTINGS[1:], *MICROSTRUCTURE, *TARGETS]
# The options behind each row of Table 6. Both hidden layers have the one space.
OPTIONS = {
    "svr": ("C", "gamma", "epsilon"),
    "ann": ("width_1", "learning_rate", "alpha"),
    "rf": ("n_estimators", "max_depth", "min_samples_split", "min_samples_leaf"),
    "xgboost": ("learning_rate", "n_estimators", "max_depth", "subsample", "colsample_bytree"),
}


def fold_means(run: Run) -> pd.DataFrame:
    """The paper averages over folds, where mixwright's own tables pool them."""
    return (
        run.study.compare()
        .fold_metrics.groupby(["response", "model"])[["r2", "rmse", "mae"]]
        .mean()
        .loc[CASES]
    )


def best_model(run: Run, response: str) -> str:
    return NAMES[fold_means(run)["r2"][response].idxmax()]


def by_tuning(run: Run, column: str) -> pd.DataFrame:
    wide = run.study.compare().tuning.pivot(index=["response", "model"], columns="tuning", values=column)
    return wide.loc[CASES, TUNINGS]


def seconds(run: Run) -> pd.DataFrame:
    """As the paper counts them: one fit with the defaults, and the whole of each search."""
    times = by_tuning(run, "seconds")
    return times.assign(default=times["default"] / by_tuning(run, "fits")["default"])


def gains(run: Run) -> pd.DataFrame:
    """In points of R² over the defaults."""
    r2 = by_tuning(run, "r2")
    return 100 * r2.sub(r2["default"], axis=0)


def pairs(run: Run) -> pd.DataFrame:
    """The tests between the paper's four models, adjusted for those six pairs alone."""
    tests = run.study.compare().pairwise
    tests = tests[tests["first"].isin(NAMES) & tests["second"].isin(NAMES)]
    return tests.assign(p_holm=tests.groupby("response")["p"].transform(lambda p: holm(p.to_numpy())))


def importances(run: Run) -> pd.DataFrame:
    """Mean |SHAP value| by target and input, with a column for each model. The leading input comes first."""
    found, parts = run.results.shap_importance, {}
    for name in TARGETS:
        wide = matching(found, response=name).pivot(index="factor", columns="model", values="importance")
        wide = wide[list(NAMES)].rename(columns=NAMES)
        parts[name] = wide.loc[wide.mean(axis=1).sort_values(ascending=False).index]
    return pd.concat(parts)


def summary(run: Run) -> pd.DataFrame:
    return pd.DataFrame({name: statistics(run.frame[name]) for name in SUMMARISED}).T


def spaces(run: Run) -> list[tuple[str, str]]:
    """The range and the scale of each row of Table 6."""
    return [
        (f"fixed at {fixed[option]}", "")
        if option in (fixed := run.settings.options.get(model, {}))
        else _space(run.plan.models[model].space[option])
        for model, options in OPTIONS.items()
        for option in options
    ]


def _space(dimension: Dimension) -> tuple[str, str]:
    if isinstance(dimension, Choice):
        return str(list(dimension.values)), "Discrete"
    scale = "Discrete" if dimension.whole else "Logarithmic" if dimension.log else "Linear"
    return f"[{dimension.low:g}, {dimension.high:g}]", scale


def settings(run: Run) -> list[str]:
    own, ga = run.settings, run.settings.ga
    return [
        f"{own.folds} folds, {'grouped' if own.grouped else 'random'}",
        f"Population {ga.population}; {ga.generations} generations",
        f"Crossover {ga.crossover}; mutation {ga.mutation} per gene; tournament of {ga.tournament}",
    ]


def departures(run: Run) -> list[Departure]:
    return [
        Departure("Outliers", "Some were removed, by a rule that §4.1 does not give", "None is removed"),
        Departure("ANN", "scikit-learn's loop", "The same steps in NumPy"),
        Departure(
            "GA's fitness", "R² over five folds", "A candidate far behind the best skips its remaining folds"
        ),
        Departure("Bands of Figures 15 to 18", "An SD within bins", "The spread of single rows' curves"),
    ]
