"""The keys of a study file, and how it spells their values."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from ..errors import MixwrightError
from ..reading.cells import shown
from ..schema import Schema

Effort = Literal["quick", "standard", "thorough"]
Goal = Literal["max", "min"] | float

AnyNumber = Annotated[float, Field(allow_inf_nan=True)]


ROLES = ("factors", "responses", "descriptors")


class Keys(BaseModel):
    """A table of the study file. A misspelt key is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, ser_json_inf_nan="strings")


class Formula(Keys):
    """A quantity computed from factors, responses and the formulas above it, such as a cost."""

    formula: str
    label: str | None = None
    unit: str | None = None
    goal: Goal | None = None
    min: float | None = None
    max: float | None = None


class Variable(Keys):
    """How a column is named in tables and figures."""

    label: str | None = None
    unit: str | None = None


class Response(Variable):
    """A measured property. `min` and `max` are limits that a recipe must meet.

    `range` is what is physically possible, and `transform` the scale on which it is modelled.
    """

    goal: Goal | None = None
    min: float | None = None
    max: float | None = None
    range: Annotated[list[AnyNumber], Field(min_length=2, max_length=2)] | None = None
    transform: Literal["auto", "none", "log", "logit"] = "auto"


class Factor(Variable):
    """A setting of the experiment. `min`, `max`, `step` and `fixed` shape the search for recipes.

    For a category, `levels` is the order of its levels. For a number, it lists the only values that a
    recipe may use. `columns` describe one material together, and each pattern of theirs is a level.
    """

    kind: Literal["number", "category"] | None = None
    columns: Annotated[list[str], Field(min_length=2)] | None = None
    levels: list[str | float] | None = None
    goal: Goal | None = None
    min: float | None = None
    max: float | None = None
    step: float | None = Field(None, gt=0)
    fixed: str | float | None = None


class Spec(Keys):
    """A study, less the tables of its stages, which `stages.StudySpec` adds.

    Where the study file lists several tables, `data` holds their names with commas between them.
    """

    data: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: list[str] = []
    hidden: Literal["skip", "read"] | None = None
    where: list[str] = []
    like: str | None = None
    title: str | None = None
    credit: str | None = None
    synthetic: bool = False
    seed: int = Field(42, ge=0, lt=2**31)
    effort: Effort = "standard"
    group: list[str] = []
    block: str | None = None
    accept: dict[str, list[float]] = {}
    descriptors: dict[str, Variable] = {}
    constraints: list[str] = []
    factors: dict[str, Factor]
    responses: dict[str, Response]
    formulas: dict[str, Formula] = {}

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


def roles_of(spec: Spec) -> list[tuple[str, str]]:
    """Each column that the study names, with the key that names it."""
    named = {role: list(getattr(spec, role)) for role in ROLES}
    named |= {"group": spec.group, "block": [] if spec.block is None else [spec.block]}
    return [(name, role) for role, names in named.items() for name in names]


def schema_of(spec: Spec) -> Schema:
    """From the study alone, in which a category lists its levels."""
    levels = {}
    for name, factor in spec.factors.items():
        if (
            factor.kind == "category"
            or factor.columns
            or any(isinstance(level, str) for level in factor.levels or ())
        ):
            if not factor.levels:
                raise MixwrightError(
                    f'factors.{name} is a category. List its levels, as in levels = ["A", "B"].'
                )
            levels[name] = tuple(map(shown, factor.levels))
    return Schema(tuple(spec.factors), levels)


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", name) else toml_value(name)


def toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(toml_line(key, item) for key, item in value.items())} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    return str(value)


def toml_line(key: str, value: object) -> str:
    return f"{toml_key(key)} = {toml_value(value)}"
