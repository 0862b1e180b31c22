"""The first runs of a study, or more for one that has some: which kind of plan, its runs, and its worth."""

import math
import sys
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import MixwrightError, unknown
from ..figures.style import Plot
from ..helpers import thread_pools
from ..space.domain import FORMS
from ..tables.table import Table
from ..text import counted
from . import classical, exhibits
from .assessment import (
    Assessment,
    assess,
    determinant,
)
from .classical import MOST_RUNS
from .request import MODELS, requested
from .sheet import (
    Source,
    check_destination,
    lab_sheet,
    require_selected,
    study_and_runs,
    write_sheet,
)

KINDS = ("auto", *classical.KINDS, "d-optimal", "i-optimal", "space-filling")


class Plan:
    """The runs to make, and what they will be able to tell.

    `source` is a study file, a data frame of runs that exist, or nothing, with a study's keys as keywords.
    `runs` counts the new ones, with the `centre` runs. `model` is "linear", "additive", "interactions" or
    "quadratic". Power is for an `effect` of so many SDs of the noise.

    >>> factors = {"Cement": {"min": 250, "max": 400}, "Water": {"min": 150, "max": 210}}
    >>> mw.Plan(factors=factors, responses="Strength", runs=12).kind
    'central-composite'
    """

    def __init__(
        self,
        source: Source = None,
        runs: int | None = None,
        kind: str = "auto",
        *,
        model: str | None = None,
        blocks: int | None = None,
        centre: int | None = None,
        effect: float = 2,
        **keys: Any,
    ) -> None:
        _check(runs, kind, model, blocks, centre, effect)
        spec, earlier = study_and_runs(source, keys)
        self.spec, self.effect = spec, effect
        # Threads change the order of sums, and with it which of two equal runs is chosen.
        with thread_pools().limit(limits=1):
            request = self._request = requested(spec, earlier, runs, blocks, centre, model)
            draft = request.draft(kind)
        if (wanted := draft.form or model or "linear") not in request.estimable(draft):
            raise MixwrightError(
                f"The {len(draft.X)} runs of {draft.description} cannot estimate {MODELS[wanted]}. An "
                f"optimal plan needs at least {request.fewest(wanted)} runs for that. Choose another kind, "
                "more runs, a simpler model or fewer blocks."
            )
        self.kind, self.model = draft.kind, model or draft.form or request.testable(draft)
        order = np.lexsort([request.rng.random(len(draft.X)), draft.blocks])
        self._draft = draft = replace(draft, X=draft.X[order], blocks=draft.blocks[order])
        self.runs = lab_sheet(spec, request.domain.space.schema.frame(draft.X), draft.blocks, earlier)
        require_selected(spec, self.runs)

    @property
    def reason(self) -> str:
        """What the plan is and, if we chose its kind, why."""
        request, draft = self._request, self._draft
        shared = f" in {request.blocks} blocks" if request.blocks > 1 else ""
        added = f", judged with the {len(request.earlier)} that exist" if len(request.earlier) else ""
        return f"{counted(len(draft.X), 'run')}{shared}{added}: {draft.description}. {draft.why}".strip()

    @cached_property
    def assessment(self) -> Assessment:
        request, labels = self._request, [self.spec.label(name) for name in self.spec.factors]
        X, blocks = request.joined(self._draft.X, self._draft.blocks)
        return assess(request.domain, labels, self.model, X, blocks, self.effect)

    @cached_property
    def efficiency(self) -> float:
        """The D-efficiency, against the best that a search finds for as many new runs in the same blocks."""
        request, draft, own = self._request, self._draft, self.assessment.determinant
        if (draft.kind, draft.form) != ("d-optimal", self.model) or request.centre or draft.why:
            with thread_pools().limit(limits=1):
                draft = replace(request, runs=len(draft.X), centre=0).optimal("d-optimal", self.model)
        best = determinant(request.domain.models[self.model], *request.joined(draft.X, draft.blocks))
        return 1.0 if best < own * (1 + 1e-9) else own / best

    def summary(self) -> str:
        return " ".join(
            [self.reason, *exhibits.summary(self.assessment, self.efficiency, self._request.domain)]
        )

    def runs_table(self) -> Table:
        return exhibits.runs_table(self.spec, "Planned runs, in the order to make them", self.runs)

    def tables(self) -> list[Table]:
        """Efficiency, power, and aliases if there are any."""
        assessed, synthetic = self.assessment, self.spec.synthetic
        tables = [
            exhibits.efficiency_table(assessed, self.efficiency, synthetic),
            exhibits.power_table(assessed, self._request.domain, synthetic),
        ]
        return [*tables, exhibits.alias_table(assessed, synthetic)] if len(assessed.aliases) else tables

    def plots(self) -> list[Plot]:
        """The runs, and the precision of predictions beside the correlations of terms."""
        domain = self._request.domain
        frames = (domain.space.schema.frame(X) for X in (self._draft.X, self._request.earlier))
        new, earlier = (frame.iloc[:, domain.varying] for frame in frames)
        return [
            exhibits.runs_plot(self.spec, new, earlier),
            exhibits.quality_plot(self.assessment, self.spec.synthetic),
        ]

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the lab's sheet as a new .xlsx or .csv file."""
        check_destination(Path(path), self.spec)
        return write_sheet(self.runs, Path(path), self.spec, [self.summary(), *self.tables(), *self.plots()])

    def __repr__(self) -> str:
        return self.summary()


def plan(
    source: Source = None,
    runs: int | None = None,
    kind: str = "auto",
    *,
    out: str | PathLike[str] | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """The runs to make, one a row, in a random order. The arguments are those of `Plan`.

    With `out` it writes them as the lab's sheet. With `progress` it prints what the plan is and can tell.

    >>> factors = {"Cement": {"min": 250, "max": 400}, "Water": {"min": 150, "max": 210}}
    >>> runs = mw.plan(factors=factors, responses="Strength", runs=12, progress=False)
    >>> len(runs), runs.columns.tolist()
    (12, ['Run', 'Cement', 'Water', 'Strength'])
    """
    planned = Plan(source, runs, kind, **options)
    if out is not None:
        planned.save(out)
    if progress:
        print(planned.summary(), file=sys.stderr)
    return planned.runs


def _check(runs: Any, kind: Any, model: Any, blocks: Any, centre: Any, effect: Any) -> None:
    if kind not in KINDS:
        raise unknown("kind of plan", kind, KINDS)
    if model is not None and model not in FORMS:
        raise unknown("model for a plan", model, FORMS)
    for name, value, least in (("runs", runs, 1), ("blocks", blocks, 1), ("centre", centre, 0)):
        if value is not None and not (isinstance(value, Integral) and least <= int(value) <= MOST_RUNS):
            raise MixwrightError(
                f"{name} must be a whole number from {least} to {MOST_RUNS:,}, but it is {value!r}."
            )
    if not (isinstance(effect, Real) and 0 < float(effect) < math.inf):
        raise MixwrightError(f"effect must be a positive number of SDs of the noise, but it is {effect!r}.")
