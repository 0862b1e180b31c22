"""What a run found, whether fresh or loaded from a folder."""

from collections.abc import Mapping
from dataclasses import fields
from functools import cached_property
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from . import __version__, cache
from .errors import MixwrightError
from .evaluation.prediction import predict_rows, with_estimators
from .evaluation.predictor import Predictor
from .storage.folder import Contents, read_contents
from .storage.swap import readable
from .study.dataset import Dataset

if TYPE_CHECKING:
    from .design.stage import Designs
    from .evaluation.comparison import Comparison
    from .explanation.result import Explanation
    from .explanation.stored import Explanations
    from .figures.style import Plot
    from .report.document import Document
    from .stats.description import Description
    from .tables.table import Table

Rows: TypeAlias = str | PathLike[str] | pd.DataFrame

# Each stage's result class, imported only when it is asked for.
STAGES = {
    "describe": ("stats.description", "Description"),
    "compare": ("evaluation.comparison", "Comparison"),
    "explain": ("explanation.stored", "Explanations"),
    "design": ("design.stage", "Designs"),
}


class Results:
    """Each file under results/ is an attribute: `results.metrics`, `results.shap`, `results.designs`.

    `info` says how the run was made: the data's hash, the seed, library versions and any skipped stage.
    """

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.dataset = contents.dataset
        self.info = contents.info
        self.frames: dict[str, pd.DataFrame] = {
            name: value
            for stage in contents.stages.values()
            for name, value in stage.items()
            if isinstance(value, pd.DataFrame)
        }

    @classmethod
    def of(
        cls, dataset: Dataset, stages: dict[str, Any], skipped: dict[str, str], data_hash: str
    ) -> "Results":
        info = {
            "mixwright": __version__,
            "data_hash": data_hash,
            "seed": dataset.spec.seed,
            "libraries": cache.library_versions(),
            "skipped": skipped,
        }
        taken_apart = {
            name: {f.name: getattr(each, f.name) for f in fields(each)} for name, each in stages.items()
        }
        return cls(Contents(dataset, taken_apart, info))

    def __getattr__(self, name: str) -> pd.DataFrame:
        frames = self.__dict__.get("frames", {})
        if name not in frames:
            raise AttributeError(f'These results have no "{name}". They hold: {", ".join(frames)}.')
        return frames[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.frames]

    def __repr__(self) -> str:
        return f"<Results of {', '.join(self.contents.stages)} on {len(self.dataset.frame)} rows>"

    def stage(self, name: str) -> Any:
        """One stage's typed result."""
        if name not in self.contents.stages:
            reason = self.info["skipped"].get(name, f'Run the study again with "{name}" among its stages.')
            raise MixwrightError(f"These results have no {name} stage. {reason}")
        module, result = STAGES[name]
        return getattr(import_module(f".{module}", __package__), result)(**self.contents.stages[name])

    @property
    def description(self) -> "Description":
        return self.stage("describe")

    @property
    def comparison(self) -> "Comparison":
        return self.stage("compare")

    @property
    def explanations(self) -> "Explanations":
        return self.stage("explain")

    @property
    def search(self) -> "Designs":
        return self.stage("design")

    def predict(
        self, new: Rows, model: str | None = None, estimators: Mapping[str, Any] | None = None, **reading: Any
    ) -> pd.DataFrame:
        """The rows of `new`, then each response with its `low` and `high`, and `extrapolated`.

        `model` picks another of the compared models. A loaded folder does not hold estimators of your own:
        pass them by name in `estimators`, and they are refitted to the stored rows. `reading` are the
        keywords of `mixwright.read`, such as `sheet`.
        """
        return predict_rows(self.dataset, self._predictor(model, estimators), new, **reading)

    def confirm(
        self,
        measured: Rows,
        denominator: str = "measured",
        estimators: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> pd.DataFrame:
        """New lab results against what is predicted for the same recipes. See `predict` for the keywords."""
        from .design.confirmation import confirm

        return confirm(self.dataset, self._predictor(None, estimators), measured, denominator, **reading)

    def lab_sheet(self) -> pd.DataFrame:
        """The chosen recipes, with empty cells for the lab to fill in and hand to `confirm`."""
        from .design.confirmation import lab_sheet

        return lab_sheet(self.dataset, self.search)

    def explanation(self, response: str, model: str | None = None) -> "Explanation":
        """One response's SHAP values and interactions, by the model in use or another that was explained."""
        return self.explanations.explanation(self.dataset, response, model)

    def document(self) -> "Document":
        """The report, before it is rendered."""
        return self._document

    @property
    def tables(self) -> dict[str, "Table"]:
        from .tables.table import Table

        return {block.name: block for block in self._document.blocks if isinstance(block, Table)}

    @property
    def figures(self) -> dict[str, "Plot"]:
        from .figures.style import Plot

        return {block.name: block for block in self._document.blocks if isinstance(block, Plot)}

    @cached_property
    def _document(self) -> "Document":
        from .report.run_report import run_report

        return run_report(self.dataset, {name: self.stage(name) for name in self.contents.stages}, self.info)

    def _predictor(self, model: str | None, estimators: Mapping[str, Any] | None) -> Predictor:
        predictor = self.comparison.using(model) if model else self.comparison.predictor
        if not predictor.models:
            reasons = self.not_modelled.query("response != '' and model == ''").itertuples()
            why = " ".join(f'For "{each.response}", {each.reason}.' for each in reasons)
            raise MixwrightError(f"No response of this study could be modelled. {why}")
        return with_estimators(predictor, self.dataset, estimators) if estimators else predictor


def load(folder: str | PathLike[str]) -> Results:
    """Open a results folder. Nothing in it is run, so one from a stranger is safe."""
    return Results(read_contents(readable(Path(folder))))
