"""What the page needs besides the study's own results."""

import numpy as np
import pandas as pd

from mixwright.stages.compare.cross_validation import FitResult
from mixwright.stages.compare.tuning import with_options
from mixwright.stages.explain import ExplainSettings
from mixwright.study.spec import Goal

from ..paper import Paper
from ..printed import value
from ..sbs import SETTINGS, TARGETS

NETWORKS = 10
GOALS: dict[str, Goal] = {"Softening point": "max", "Ductility": "max", "Viscosity": "min"}
ROLES = {
    "Balanced": "balanced",
    "High SP": "best Softening point",
    "High ductility": "best Ductility",
    "Low viscosity": "best Viscosity",
}
TESTED = list(ROLES)[:3]


def networks(paper: Paper) -> list[FitResult]:
    """On the same split, with seeds that count up. The first is the network that was scored."""
    model, seeds = paper.plan.models["dnn"], range(paper.spec.seed, paper.spec.seed + NETWORKS)
    return paper.refitted([(with_options(model, {"random_state": s}), None) for s in seeds], "Ten networks")


def validation_errors(paper: Paper) -> pd.DataFrame:
    errors = networks(paper)[0].predicted - paper.plan.data.Y
    return pd.DataFrame(errors[paper.plan.splits[0].validation], columns=TARGETS)


def spread_map(paper: Paper) -> pd.DataFrame:
    """The networks' SD of the softening point, on the plane of the response surfaces."""
    surface = (ExplainSettings.of(paper.spec).surfaces or [])[0]
    columns = paper.frame[surface.y], paper.frame[surface.x]
    sides = [np.linspace(own.min(), own.max(), ExplainSettings.of(paper.spec).grid) for own in columns]
    grid = pd.MultiIndex.from_product(sides, names=[surface.y, surface.x])
    X = paper.dataset.schema.codes(grid.to_frame(index=False).assign(**surface.at))
    column = TARGETS.index("Softening point")
    predicted = [each.fit.surrogate.predict(X)[:, column] for each in networks(paper) if each.fit]
    return pd.Series(np.std(predicted, axis=0, ddof=1), grid).unstack()


def unscreened(paper: Paper) -> pd.DataFrame:
    """The pooled front. Limits play no part in the search, so the same runs come out without them."""
    limitless = {name: {"min": None, "max": None} for name in TARGETS}
    return paper.variant(responses=limitless).design().designs


def printed_designs(paper: Paper) -> pd.DataFrame:
    """Table 3's numbers under the study's names."""
    numbers = paper.printed("table-3").iloc[:, 1:].map(value).set_axis([*SETTINGS, *TARGETS], axis=1)
    return numbers.assign(role=numbers.index)


def printed_validation(paper: Paper) -> pd.DataFrame:
    """Predicted, Measured and the error for each tested design and target, as text. Most are not printed."""
    labels = list(paper.printed("table-1").index)
    every = pd.MultiIndex.from_product([TESTED, labels])
    table = paper.printed("validation", 2).reindex(every, fill_value="")
    return table.assign(
        Predicted=paper.printed("table-3").loc[TESTED].iloc[:, -len(TARGETS) :].to_numpy().ravel()
    )
