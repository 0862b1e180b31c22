"""The [design] and [formulas] tables of a study file."""

from .section import Goal, Section


class Formula(Section):
    """A quantity computed from factors and responses, such as a cost."""

    formula: str
    label: str | None = None
    unit: str | None = None
    goal: Goal | None = None
    min: float | None = None
    max: float | None = None


class DesignSettings(Section):
    """How recipes are searched for."""
