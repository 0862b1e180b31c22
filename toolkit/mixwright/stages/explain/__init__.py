"""The explain stage: SHAP values and interactions, importances and partial dependence."""

from typing import Annotated, Literal

from pydantic import Field

from ...errors import MixwrightError, unknown
from ...shap.values import Explanations
from ...space.values import code_of
from ...study.dataset import Dataset
from ...study.spec import Keys
from ..base import Inputs, Stage, StageSettings, by_effort

Count = Annotated[int, Field(ge=1)] | Literal["all"]


BACKGROUND_ROWS = by_effort(128, 128, 512)
FOREST_TREES, SHUFFLES = by_effort(50, 100, 500), by_effort(3, 5, 20)
# Of the model in use and of each other: seconds of work, and the least and most rows to explain.
ROWS_IN_USE = by_effort((3.0, 50, 2000), (8.0, 100, 2000), (120.0, 200, 10_000))
ROWS_OF_OTHERS = by_effort((0.3, 20, 128), (1.0, 50, 256), (10.0, 100, 2000))


class SurfaceMap(Keys):
    """A response surface over the numeric factors `x` and `y`.

    A factor that `at` does not set is held at its lower median or its commonest level.
    """

    x: str
    y: str
    at: dict[str, str | float] = {}


class ExplainSettings(StageSettings):
    """What is explained, and against which background. None follows the study's effort and the data.

    `rows` is how many rows are explained for the model in use, and `other_rows` for the compared `models`.
    `dependence` lists the factors whose partial dependence is computed, and `grid` is a surface's side.
    """

    table = "explain"
    naming_columns = ("dependence", "surfaces")

    models: list[str] | None = None
    background: Count | None = None
    rows: Count | None = None
    other_rows: Count | None = None
    bootstrap: int = Field(1000, ge=100, le=10_000)
    forest_trees: int | None = Field(None, ge=1, le=5000)
    shuffles: int | None = Field(None, ge=2, le=100)
    dependence: list[str] | None = Field(None, min_length=1)
    surfaces: list[SurfaceMap] | None = None
    grid: int = Field(50, ge=2, le=200)


def check_explain(dataset: Dataset) -> None:
    settings = ExplainSettings.of(dataset.spec)
    for name in settings.dependence or []:
        _check_factor(dataset, name, "explain.dependence")
    for surface in settings.surfaces or []:
        _check_surface(dataset, surface)


def _check_factor(dataset: Dataset, name: str, key: str) -> None:
    if name not in dataset.spec.factors:
        raise unknown(f"factor in {key}:", name, dataset.spec.factors)


def _check_surface(dataset: Dataset, surface: SurfaceMap) -> None:
    for name in (surface.x, surface.y, *surface.at):
        _check_factor(dataset, name, "explain.surfaces")
    for name in (surface.x, surface.y):
        if name in dataset.schema.levels or dataset.frame[name].nunique() < 2:
            raise MixwrightError(
                f'An axis of explain.surfaces must be a number that varies, and "{name}" is not. '
                "Choose another factor, and hold this one with `at`."
            )
        if name in surface.at or surface.x == surface.y:
            raise MixwrightError(
                f'A surface in explain.surfaces uses "{name}" twice. Give x, y and `at` different factors.'
            )
    for name, value in surface.at.items():
        code_of(dataset.schema, name, value, f"explain.surfaces.at.{name}")


def _why_skipped(inputs: Inputs) -> str | None:
    return (
        None
        if inputs.results["compare"].models
        else "Nothing is explained, because no response could be modelled."
    )


STAGE = Stage(
    "explain",
    "Explaining the models",
    Explanations,
    ExplainSettings,
    needs=("compare",),
    check=check_explain,
    why_skipped=_why_skipped,
)
