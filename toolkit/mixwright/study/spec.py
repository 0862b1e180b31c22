"""The keys of a study file."""

from typing import Literal

from pydantic import Field

from .compare_settings import CompareSettings
from .design_settings import DesignSettings, Formula
from .explain_settings import ExplainSettings
from .section import Effort, Goal, Section

ROLES = ("factors", "responses", "descriptors")
STAGE_TABLES = ("compare", "explain", "design")


class Variable(Section):
    """How a column is named in tables and figures."""

    label: str | None = None
    unit: str | None = None


class Response(Variable):
    """A measured property. `min` and `max` are limits that a recipe must meet."""

    goal: Goal | None = None
    min: float | None = None
    max: float | None = None


class Factor(Variable):
    """A setting of the experiment. `min`, `max`, `step` and `fixed` shape the search for recipes.

    For a category, `levels` is the order of its levels. For a number, it lists the only values that a
    recipe may use.
    """

    kind: Literal["number", "category"] | None = None
    levels: list[str | float] | None = None
    goal: Goal | None = None
    min: float | None = None
    max: float | None = None
    step: float | None = Field(None, gt=0)
    fixed: str | float | None = None


class Spec(Section):
    """A whole study."""

    data: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: list[str] = []
    like: str | None = None
    title: str | None = None
    credit: str | None = None
    synthetic: bool = False
    seed: int = Field(42, ge=0, lt=2**31)
    effort: Effort = "standard"
    group: list[str] = []
    descriptors: dict[str, Variable] = {}
    constraints: list[str] = []
    factors: dict[str, Factor]
    responses: dict[str, Response]
    formulas: dict[str, Formula] = {}
    compare: CompareSettings = CompareSettings()
    explain: ExplainSettings = ExplainSettings()
    design: DesignSettings = DesignSettings()

    def _variable(self, name: str) -> Variable | Formula:
        named: dict[str, Variable | Formula] = {**self.descriptors, **self.factors, **self.responses}
        return self.formulas.get(name) or named.get(name, Variable())

    def label(self, name: str) -> str:
        """What to call a column, without its unit."""
        return self._variable(name).label or name

    def unit(self, name: str) -> str:
        return self._variable(name).unit or ""

    def heading(self, name: str) -> str:
        """A column's label with its unit, for an axis or a row of a table."""
        return f"{self.label(name)} ({self.unit(name)})" if self.unit(name) else self.label(name)
