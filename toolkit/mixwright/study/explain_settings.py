"""The [explain] table of a study file."""

from typing import Annotated, Literal

from pydantic import Field

from .section import Section

Count = Annotated[int, Field(ge=1)] | Literal["all"]


class Surface(Section):
    """A response surface over the numeric factors `x` and `y`.

    A factor that `at` does not set is held at its lower median or its commonest level.
    """

    x: str
    y: str
    at: dict[str, str | float] = {}


class ExplainSettings(Section):
    """What is explained, and against which background. None follows the study's effort and the data.

    `rows` is how many rows are explained for the model in use, and `other_rows` for the compared `models`.
    `dependence` lists the factors whose partial dependence is computed, and `grid` is a surface's side.
    """

    models: list[str] | None = None
    background: Count | None = None
    rows: Count | None = None
    other_rows: Count | None = None
    bootstrap: int = Field(1000, ge=100, le=10_000)
    forest_trees: int | None = Field(None, ge=1, le=5000)
    shuffles: int | None = Field(None, ge=2, le=100)
    dependence: list[str] | None = Field(None, min_length=1)
    surfaces: list[Surface] | None = None
    grid: int = Field(50, ge=2, le=200)
