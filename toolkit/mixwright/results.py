"""What a run found, whether fresh or loaded from a folder."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Unpack

import numpy as np
import pandas as pd

from . import __version__, cache
from .errors import MixwrightError, unknown
from .frames import StageResult, change_column, row_names
from .models.fitted import FittedModel, Predictor
from .models.surrogate import Part, UserForm
from .reading.table import ReadingKeys
from .space.rules import Rules
from .stages import STAGES
from .storage.folder import Contents, read_contents
from .storage.swap import readable
from .study.dataset import Dataset, new_rows
from .text import counted, listed, markup, number

if TYPE_CHECKING:
    from .explanation import Explanation
    from .explorer import Explorer
    from .figures.style import Plot
    from .report.document import Document, Section
    from .shap.values import Explanations
    from .stages.classical.equation import Equation
    from .stages.compare import Comparison
    from .stages.describe import Description
    from .stages.design import Designs
    from .tables.table import Table

Rows: TypeAlias = str | PathLike[str] | pd.DataFrame
T = TypeVar("T", "Table", "Plot")


class Exhibits(dict[str, T]):
    """A report's tables or figures by name. It prints their captions."""

    def __missing__(self, name: str) -> T:
        raise KeyError(str(unknown("name", name, self)))

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return _for_terminal(
            f"{name:{width}}  {shorten(self[name].caption, 72, placeholder=' ...')}" for name in self
        )

    def _repr_html_(self) -> str:
        rows = (f"<li><code>{name}</code>: {markup(each.caption)}</li>" for name, each in self.items())
        return f"<ul>{''.join(rows)}</ul>"


def _for_terminal(lines: Iterable[str]) -> str:
    from .tables.writers.text import encodable

    return encodable("\n".join(map(str.rstrip, lines)), getattr(sys.stdout, "encoding", None) or "utf-8")


class Results:
    """What a run found. Each file under results/ is an attribute: `metrics`, `shap`, `designs` and so on.

    `tables` and `figures` hold the report's own by name. `info` says how the run was made: the data's hash,
    the seed, library versions and any skipped stage. A notebook shows the findings.

    >>> runs = pd.DataFrame({"Water": range(150, 200, 5), "Strength": range(60, 30, -3)})
    >>> study = mw.Study(runs, factors="Water", responses="Strength", compare={"models": ["linear"]})
    >>> results = study.run(only="compare")
    >>> results.metrics["model"].tolist()
    ['mean', 'linear', 'quadratic', 'auto']
    >>> results.predict({"Water": [162, 250]})[["Water", "Strength", "extrapolated"]].round(1)
       Water  Strength  extrapolated
    0  162.0      52.8         False
    1  250.0       0.0          True
    """

    _PLUMBING = ("contents", "frames", "of", "sections")  # Tab completion and the reference leave these out.

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.dataset = contents.dataset
        self.info = contents.info
        self.frames = {
            name: frame for each in contents.stages.values() for name, frame in each.frames().items()
        }

    @classmethod
    def of(
        cls, dataset: Dataset, stages: dict[str, StageResult], skipped: dict[str, str], data_hash: str
    ) -> "Results":
        info = {
            "mixwright": __version__,
            "data_hash": data_hash,
            "seed": dataset.spec.seed,
            "libraries": cache.library_versions(),
            "skipped": skipped,
        }
        return cls(Contents(dataset, stages, info))

    def __getattr__(self, name: str) -> pd.DataFrame:
        frames = self.__dict__.get("frames", {})
        if name in frames:
            return frames[name]
        for stage in STAGES.values():
            if name in (each.metadata["name"] for each in fields(stage.result) if each.type is pd.DataFrame):
                raise AttributeError(f'These results have no "{name}". {self._why_no(stage.name)}')
        raise AttributeError(f'These results have no "{name}". They hold: {", ".join(frames)}.')

    def __dir__(self) -> list[str]:
        return [name for name in (*super().__dir__(), *self.frames) if name not in self._PLUMBING]

    def __repr__(self) -> str:
        spec, lines = self.dataset.spec, [self._title]
        if "compare" in self.contents.stages:
            lines += [
                f"  {spec.label(name)}: "
                + (f"RMSE {number(model.rmse)} {spec.unit(name)}" if model.skilful else "no usable model")
                for name, model in self.comparison.predictor.models.items()
            ]
        return _for_terminal([*lines, "print(results.findings()) gives the findings."])

    def _repr_html_(self) -> str:
        from .report.source import findings_html

        return f"<p><strong>{self._title}</strong></p>{findings_html(self._document)}"

    @property
    def _title(self) -> str:
        rows = counted(len(self.dataset.frame), "synthetic row" if self.dataset.spec.synthetic else "row")
        return f"Results of {listed(self.contents.stages)} on {rows}"

    def findings(self) -> str:
        """The findings of the report's first page, as plain text."""
        from .report.source import findings_text

        return findings_text(self._document)

    @property
    def data(self) -> pd.DataFrame:
        """The study's columns as they were read, indexed by the row's number from 1."""
        return self.dataset.frame

    @property
    def groups(self) -> pd.DataFrame:
        """row and group. The rows of a group belong together, as the readings of one mix do."""
        return self.dataset.groups.rename_axis("row").reset_index(name="group")

    @property
    def left_out(self) -> pd.DataFrame:
        """response, row and reason, for each row that lacks a value."""
        return self.dataset.left_out()

    def stage(self, name: str) -> Any:
        """One stage's typed result."""
        if name not in self.contents.stages:
            raise MixwrightError(f"These results have no {name} stage. {self._why_no(name)}")
        return self.contents.stages[name]

    def _why_no(self, stage: str) -> str:
        return self.info["skipped"].get(stage, f'Run the study again with "{stage}" among its stages.')

    @property
    def description(self) -> "Description":
        """Summary statistics, correlations, PCA and response surfaces."""
        return self.stage("describe")

    @property
    def comparison(self) -> "Comparison":
        """Scores, checks and the fitted models."""
        return self.stage("compare")

    @property
    def explanations(self) -> "Explanations":
        """SHAP values, importances and curves, as frames."""
        return self.stage("explain")

    @property
    def search(self) -> "Designs":
        """The recipes, and the statistics of their search."""
        return self.stage("design")

    def predict(
        self,
        new: Rows | Mapping[str, Any],
        model: str | None = None,
        estimators: Mapping[str, Any] | None = None,
        relative_to: str | int | None = None,
        **reading: Unpack[ReadingKeys],
    ) -> pd.DataFrame:
        """The rows of `new`, then each response with its `low` and `high`, `extrapolated`, and the formulas.

        `relative_to` names one of the rows, and adds each one's `change` from it. `model` picks another of
        the compared models. A loaded folder does not hold estimators of your own: pass them by name in
        `estimators`, and they are refitted to the stored rows. `reading` are the keywords of
        `mixwright.read`, such as `sheet`.
        """
        if isinstance(new, Mapping):
            new = pd.DataFrame(new if any(map(np.ndim, new.values())) else [new])
        predictor = self._predictor(model, estimators)
        table = predict_rows(self.dataset, predictor, new, **reading)
        if relative_to is None:
            return table
        if str(relative_to) not in (names := row_names(table, self.dataset.spec.factors)):
            raise unknown("row in relative_to:", relative_to, names)
        values = table.filter([*predictor.models, *self.dataset.spec.formulas])
        return pd.concat(
            [table, (values - values.iloc[names.index(str(relative_to))]).rename(columns=change_column)],
            axis=1,
        )

    def confirm(
        self,
        measured: Rows,
        denominator: str = "measured",
        estimators: Mapping[str, Any] | None = None,
        scores: bool = False,
        **reading: Unpack[ReadingKeys],
    ) -> pd.DataFrame:
        """New lab results against what is predicted for the same recipes. See `predict` for the keywords.

        With `scores`, a row for each response: n, recipes, r2, rmse, mae, mape, bias, within_20, coverage and
        extrapolated.
        """
        from .stages.design.confirmation import confirm

        predictor = self._predictor(None, estimators)
        return confirm(self.dataset, predictor, measured, denominator, scores, **reading)

    def equation(
        self, response: str, reduce: bool | float = False, transform: str | None = None
    ) -> "Equation":
        """The response surface in real units, with its ANOVA. `str()` of it can be pasted into [formulas].

        `reduce` drops terms with p above 0.05, or above the value given, unless a kept term contains them.
        `transform` is "none", "log" or "logit"; by default, the scale on which it was modelled.
        """
        from .stages.classical.equation import equation

        comparison = self.comparison if "compare" in self.contents.stages else None
        return equation(self.dataset, comparison, response, reduce, transform)

    def lab_sheet(self) -> pd.DataFrame:
        """The recipes to make, with empty cells for the lab to fill in and hand to `confirm`."""
        from .stages.design.confirmation import lab_sheet

        return lab_sheet(self.dataset, self.search)

    def explanation(self, response: str, model: str | None = None) -> "Explanation":
        """One response's SHAP values and interactions, by the model in use or any other that was compared."""
        from .explanation import Explanation

        if model is None or model in set(self.explanations.models_of([response]).model):
            return Explanation.of(self.explanations.shap_values(self.dataset, response, model))
        from .stages.explain.compute import explain_another

        return Explanation.of(explain_another(self.dataset, self.comparison, response, model))

    def explorer(self, model: str | None = None) -> "Explorer":
        """Sliders for the factors, with each response's interval and curves, for a notebook or a Quarto page.

        `model` picks another of the compared models. `save("explorer.html")` writes it as a page of its own.
        """
        from .explorer import Explorer

        predictor = self.comparison.using(model) if model else self.comparison.predictor
        return Explorer(self.dataset, predictor, self.search if "design" in self.contents.stages else None)

    def document(self) -> "Document":
        """The report, before it is rendered."""
        return self._document

    @cached_property
    def sections(self) -> dict[str, "Section"]:
        """Each stage's share of the report."""
        return {
            name: STAGES[name].section(self.dataset, result) for name, result in self.contents.stages.items()
        }

    @property
    def tables(self) -> Exhibits["Table"]:
        """The report's tables by name, each with `save` for Word, LaTeX and Excel."""
        from .tables.table import Table

        return self._exhibits(Table)

    @property
    def figures(self) -> Exhibits["Plot"]:
        """The report's figures by name, each with `save` and `figure`."""
        from .figures.style import Plot

        return self._exhibits(Plot)

    def _exhibits(self, kind: type[T]) -> Exhibits[T]:
        return Exhibits({block.name: block for block in self._document.blocks if isinstance(block, kind)})

    @cached_property
    def _document(self) -> "Document":
        from .stages.report import run_report

        explorer = self.explorer() if "compare" in self.contents.stages else None
        return run_report(self.dataset, self.sections, self.info, explorer)

    def _predictor(self, model: str | None, estimators: Mapping[str, Any] | None) -> Predictor:
        predictor = self.comparison.using(model) if model else self.comparison.predictor
        if not predictor.models:
            reasons = self.not_modelled.query("response != '' and model == ''").itertuples()
            why = " ".join(f'For "{each.response}", {each.reason}.' for each in reasons)
            raise MixwrightError(f"No response of this study could be modelled. {why}")
        return with_estimators(predictor, self.dataset, estimators) if estimators else predictor


def load(folder: str | PathLike[str]) -> Results:
    """Open a results folder. Nothing in it is run, so one from a stranger is safe.

    >>> runs = pd.DataFrame({"Water": [150, 170, 190], "Strength": [50, 45, 38]})
    >>> _ = mw.Study(runs, factors="Water", responses="Strength").run("out", only="describe", formats="none")
    >>> mw.load("out").data["Strength"].tolist()
    [50.0, 45.0, 38.0]
    """
    return Results(read_contents(readable(Path(folder))))


def predict_rows(
    dataset: Dataset, predictor: Predictor, new: str | PathLike[str] | pd.DataFrame, **reading: Any
) -> pd.DataFrame:
    """A column of `new` that has a response's name is kept as "<response> measured", unless that is taken."""
    source = new if isinstance(new, pd.DataFrame) else Path(new)
    rows = new_rows(source, dataset, list(dataset.schema.names), **reading).reset_index(drop=True)
    X = dataset.schema.codes(rows)
    if len(gaps := np.argwhere(np.isnan(X))):
        row, name = gaps[0, 0] + 1, dataset.schema.names[gaps[0, 1]]
        raise MixwrightError(f'"{name}" is missing in data row {row}. A prediction needs every factor.')
    predicted, rules = predictor.table(X), Rules.of(dataset.spec, dataset.schema)
    columns = dict(zip(dataset.schema.names, X.T, strict=True)) | {
        name: predicted[name].to_numpy() for name in predictor.models
    }
    predicted = predicted.assign(
        **{name: own for name, own in rules.with_formulas(columns).items() if name in rules.formulas}
    )
    taken = {*rows.columns, *predicted.columns}
    rows = rows.rename(
        columns={name: kept for name in predictor.models if (kept := f"{name} measured") not in taken}
    )
    table = pd.concat([rows.drop(columns=predicted.columns, errors="ignore"), predicted], axis=1)
    return table.set_axis(new.index) if isinstance(new, pd.DataFrame) else table


def with_estimators(predictor: Predictor, dataset: Dataset, estimators: Mapping[str, Any]) -> Predictor:
    """Puts the user's estimators back, fitted as the run fitted them, so that its intervals still hold."""
    from .models.base import UserModel
    from .stages.compare.plan import make_plan
    from .stages.compare.preparation import final_training

    def restored(part: Part, response: str) -> Part:
        if not isinstance(part.form, UserForm) or part.form.name not in estimators:
            return part
        own = UserModel(estimators[part.form.name], part.form.name, dataset.spec.seed).checked()
        fit = own.train(final_training(make_plan(dataset, dict(estimators)), response))
        return replace(part, form=fit.surrogate.parts[0].form)

    def refitted(model: FittedModel, response: str) -> FittedModel:
        parts = tuple(restored(part, response) for part in model.surrogate.parts)
        return replace(model, surrogate=replace(model.surrogate, parts=parts))

    return replace(
        predictor, models={name: refitted(model, name) for name, model in predictor.models.items()}
    )
