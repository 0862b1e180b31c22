"""What every part of a study file has in common."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Effort = Literal["quick", "standard", "thorough"]
Goal = Literal["max", "min"] | float


class Section(BaseModel):
    """A table of the study file. A misspelt key is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
