"""The values that a recipe may give one factor."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..errors import MixwrightError, unknown
from ..schema import Schema
from ..study.spec import Factor, Spec
from ..text import decimals_of


@dataclass(frozen=True)
class AllowedValues:
    """The values `listed`, or else the multiples of `step` from `low` to `high`. Categories are codes.

    A step that is not `strict` is our own choice of precision, which an equality may overrule.
    """

    low: float
    high: float
    step: float = math.nan
    listed: tuple[float, ...] = ()
    strict: bool = True

    @classmethod
    def among(cls, values: Floats | list[float]) -> "AllowedValues":
        listed = tuple(np.unique(values).tolist())
        return cls(listed[0], listed[-1], listed=listed)

    @property
    def count(self) -> int:
        return len(self.listed) or round((self.high - self.low) / self.step) + 1

    def values(self) -> Floats:
        return self.nearest(np.array(self.listed or np.linspace(self.low, self.high, self.count)))

    def nearest(self, values: Floats) -> Floats:
        if self.listed:
            listed = np.array(self.listed)
            return listed[np.searchsorted((listed[1:] + listed[:-1]) / 2, values)]
        multiples = np.rint(values / self.step) * self.step
        return multiples.round(decimals_of(self.step)).clip(self.low, self.high) + 0.0  # No negative zero.


def code_of(schema: Schema, name: str, value: str | float, key: str) -> float:
    """A factor's value from the study file, as a code. `key` says where it was written."""
    if levels := schema.levels.get(name):
        text = value if isinstance(value, str) else f"{value:.15g}"
        if text not in levels:
            raise unknown(f"level in {key}:", text, levels)
        return float(levels.index(text))
    if isinstance(value, str):
        raise MixwrightError(f'{key} must be a number, but it is the text "{value}".')
    return float(value)


def allowed_values(
    spec: Spec, schema: Schema, name: str, studied: Floats, boxed: bool, step: float | None = None
) -> AllowedValues:
    """From the factor's keys and its `studied` codes, of which there may be none.

    If `boxed`, the keys may reach beyond the studied range. `step` replaces our own choice of precision.
    """
    factor, levels = spec.factors[name], schema.levels.get(name)
    if levels and factor.fixed is None:
        return AllowedValues.among(studied if len(studied) else np.arange(len(levels), dtype=float))
    low, high = _bounds(name, factor, studied, boxed)
    if factor.fixed is not None or factor.levels:
        key, values = ("levels", factor.levels or []) if factor.fixed is None else ("fixed", [factor.fixed])
        codes = [code_of(schema, name, value, f"factors.{name}.{key}") for value in values]
        if inside := [code for code in codes if low <= code <= high]:
            return AllowedValues.among(inside)
        raise _outside(f"factors.{name}.{key}", low, high, boxed)
    if not math.isfinite(high - low):
        raise MixwrightError(f"With no data to go by, factors.{name} needs both min and max, or levels.")
    if low == high:
        return AllowedValues.among([low])
    step = factor.step or step or natural_step(studied, high - low)
    return _stepped(name, low, high, step, strict=bool(factor.step))


def natural_step(studied: Floats, width: float) -> float:
    """A power of ten that gives 100 to 1,000 settings, or fewer where the data are coarser than that."""
    if not len(values := np.unique(studied)):
        return _power_below(width / 100)
    recorded = 10.0 ** -decimals_of(*values[:200])
    coded = values[0] == -values[-1]  # Levels such as −1, 0 and 1 are no counts.
    if recorded < 1 or coded or width < 1:
        recorded = min(recorded, _power_below(width / 10))
    lowest_quarter = np.quantile(values, 0.25) - values[0] or width  # Keeps levels such as 0.001, 0.01, 0.1.
    return max(recorded, _power_below(min(width / 100, lowest_quarter)))


def _power_below(value: float) -> float:
    return float(f"1e{math.floor(math.log10(value) + 1e-9)}")


def _bounds(name: str, factor: Factor, studied: Floats, boxed: bool) -> tuple[float, float]:
    unbounded = not len(studied) or (boxed and (factor.fixed is not None or factor.levels))
    least, most = (-math.inf, math.inf) if unbounded else (float(studied.min()), float(studied.max()))
    low, high = least if factor.min is None else factor.min, most if factor.max is None else factor.max
    if not boxed:
        low, high = max(low, least), min(high, most)
    if low > high:
        raise _outside(f"The min and max of factors.{name}", least, most, boxed)
    return low, high


def _stepped(name: str, low: float, high: float, step: float, strict: bool) -> AllowedValues:
    if max(abs(low), abs(high)) / step > 1e12:
        raise MixwrightError(
            f"factors.{name}.step is {step:g}, too fine for values up to {high:g}. Set a larger one."
        )
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    if first > last:
        raise MixwrightError(
            f"No multiple of {step:g} lies between {low:g} and {high:g}. Give factors.{name} a smaller step, "
            "or list its values as levels."
        )
    return AllowedValues(
        round(first * step, decimals_of(step)), round(last * step, decimals_of(step)), step, (), strict
    )


def _outside(keys: str, low: float, high: float, boxed: bool) -> MixwrightError:
    fix = (
        "Give both min and max." if boxed else 'To search beyond the data, set region = "box" under [design].'
    )
    return MixwrightError(f"{keys}: no value is left within the range from {low:g} to {high:g}. {fix}")
