"""What may be made, and how any point is moved to such a recipe. Searches, plans and suggestions share it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats
from ..schema import Schema
from ..stats.collinearity import Equality, echelon, find_equalities
from ..study.dataset import Dataset
from ..study.materials import describing_materials
from ..study.spec import Spec, schema_of
from ..text import decimals_of
from .formula import Constraint, Expression
from .region import Region
from .rules import Penalty, Rules, as_constraint, penalty_of, violations
from .values import AllowedValues, allowed_values

FEW = 12  # Choices. With more, a polynomial mutation usually reaches the next one.

MOST_EXTRA_DECIMALS = 2  # For the factor that completes an equality. A lab could weigh no more.
CLOSE = 0.005  # How far outside the studied region, in shares of a range, rounding may take a recipe.


@dataclass(frozen=True)
class Slabs:
    """The rows x with low <= weights @ x <= high, for `weights` (k, p)."""

    weights: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Space:
    """Each factor's `choices`. Points are drawn into `slabs`, and recipes keep the `equalities` exactly.

    `penalties` are those of the constraints that need no model. A recipe must also lie within each of the
    `regions`. `found` are the equalities that the studied rows keep, whatever the study says.
    """

    schema: Schema
    rules: Rules
    choices: tuple[AllowedValues, ...]
    slabs: Slabs
    equalities: tuple[Equality, ...] = ()
    found: tuple[Equality, ...] = ()
    regions: tuple[Region, ...] = ()
    penalties: tuple[Penalty, ...] = ()

    @classmethod
    def of(
        cls, spec: Spec, dataset: Dataset | None = None, regions: Sequence[Region] = (), limits: bool = True
    ) -> "Space":
        """From the study alone, or with its `dataset`, whose ranges and totals fill what it leaves open.

        Without `regions`, the study's bounds may reach beyond the data. `limits` enforces those of formulas.
        """
        schema = dataset.schema if dataset else schema_of(spec)
        studied = dataset.complete if dataset else np.empty((0, len(schema.names)))
        # The region keeps any other exact relation, as closely as rounding allows.
        found = (
            [each for each in find_equalities(studied, schema.numeric) if each.is_whole or not regions]
            if dataset
            else []
        )
        rules = Rules.of(spec, schema)
        enforced = [*rules.constraints, *(as_constraint(each, schema.names) for each in found)]
        enforced += rules.limits if limits else ()
        slabs, equalities = _slabs(enforced, rules, schema.names)
        choices = _choices(spec, schema, studied, equalities, boxed=not regions)
        if dataset and regions:
            choices = _on_the_shelf(choices, dataset)
        space = cls(schema, rules, choices, slabs, equalities, tuple(found), tuple(regions))
        # Penalties take their scale from typical recipes.
        typical = (
            rules.columns_of(dataset)
            if dataset
            else space.columns(space.random(64, np.random.default_rng(0)))
        )
        own = (each for each in enforced if not rules.responses_behind(each.excess.names))
        return replace(space, penalties=tuple(penalty_of(each, typical) for each in own))

    @cached_property
    def numeric(self) -> Bools:
        return self.schema.numeric

    def columns(self, X: Floats) -> dict[str, Floats]:
        """The factors of recipes (n, p) by name, with the formulas that need no response."""
        return self.rules.with_formulas(dict(zip(self.schema.names, X.T, strict=True)))

    def violation(self, X: Floats, blends: Bools | None = None) -> Floats:
        """0 for a recipe that may be made, and more the further it is from one. `blends` is from `drawn`."""
        outside = sum(np.maximum(each.distance(X, blends) - self._rounding(each), 0) for each in self.regions)
        return violations(self.penalties, self.columns(X)) + outside

    def _rounding(self, region: Region) -> float:
        """CLOSE, or more where our own steps are too coarse to come that close to a flat region."""
        steps = np.array([0 if each.strict else each.step for each in self.choices]) / region.span
        return float(np.clip(np.linalg.norm(steps) / 3, CLOSE, 4 * CLOSE))

    @cached_property
    def low(self) -> Floats:
        return np.array([each.low for each in self.choices])

    @cached_property
    def high(self) -> Floats:
        return np.array([each.high for each in self.choices])

    @cached_property
    def coarse(self) -> list[int]:
        """The factors with so few choices that a small mutation would be rounded away."""
        return [
            j
            for j, each in enumerate(self.choices)
            if each.count > 1 and (each.count <= FEW or not self.numeric[j])
        ]

    @property
    def size(self) -> int:
        return math.prod(each.count for each in self.choices)

    def holding(self, values: dict[int, float]) -> "Space":
        """The same space with some factors fixed."""
        choices = (
            AllowedValues.among([values[j]]) if j in values else each for j, each in enumerate(self.choices)
        )
        return replace(self, choices=tuple(choices))

    def everything(self) -> Floats:
        grids = np.meshgrid(*(each.values() for each in self.choices if each.count > 1), indexing="ij")
        X = np.tile(self.low, (self.size, 1))
        X[:, self.low < self.high] = np.reshape(grids, (-1, self.size)).T
        return X

    def random(self, count: int, rng: np.random.Generator) -> Floats:
        X = rng.uniform(self.low, self.high, (count, len(self.choices)))
        return self.redrawn(X, 1.0, rng)

    def redrawn(self, X: Floats, chance: float, rng: np.random.Generator) -> Floats:
        """Each coarse factor is, by `chance`, given any of its choices."""
        X = X.copy()
        for j in self.coarse:
            rows = np.flatnonzero(rng.random(len(X)) < chance)
            X[rows, j] = rng.choice(self.choices[j].values(), len(rows))
        return X

    def recipes(self, X: Floats) -> Floats:
        """The points as they will be printed: drawn inside, rounded, and with their totals made exact."""
        return self.drawn(X)[0]

    def drawn(self, X: Floats) -> tuple[Floats, Bools]:
        """The `recipes`, and which of them are blends of the studied runs but for rounding."""
        X = blend = self._drawn_in(X.clip(self.low, self.high))
        for region in sorted(self.regions, key=lambda region: -len(region.X)):  # The narrowest last.
            blend = region.drawn_in(X, self.low == self.high)
            X = self._drawn_in(blend.clip(self.low, self.high))
        X = np.column_stack([each.nearest(column) for each, column in zip(self.choices, X.T, strict=True)])
        X = repair_totals(X, self.equalities, self.choices) if self.equalities else X
        if len(self.regions) != 1:
            return X, np.zeros(len(X), dtype=bool)
        return X, self.regions[0].are_near(X, blend, self._rounding(self.regions[0]))

    def _drawn_in(self, X: Floats) -> Floats:
        """Projects onto one slab after another. A factor that is pressed against its bound stays there."""
        ease = np.where(self.numeric, self.high - self.low, 0) ** 2
        for _ in range(6):
            moved = False
            for weights, low, high in zip(self.slabs.weights, self.slabs.low, self.slabs.high, strict=True):
                along = X @ weights
                gaps = along.clip(low, high) - along
                if len(rows := np.flatnonzero(np.abs(gaps) > 1e-6 * math.sqrt(weights**2 @ ease))):
                    X[rows], moved = self._shifted(X[rows], gaps[rows], weights, ease), True
            if not moved:
                break
        return X

    def _shifted(self, X: Floats, gaps: Floats, weights: Floats, ease: Floats) -> Floats:
        rising = np.outer(gaps, weights) > 0
        direction = weights * ease * np.where(rising, self.high > X, self.low < X)
        reach = direction @ weights
        length = np.divide(gaps, reach, out=np.zeros(len(X)), where=reach > 0)
        return (X + length[:, None] * direction).clip(self.low, self.high)


def _linear(excess: Expression, rules: Rules, names: tuple[str, ...]) -> Equality:
    """The weights and the total at which a linear excess is 0, read off at the origin and along each axis."""
    far = 2.0**200  # So far out that the constant term costs the weights no precision.
    probes = dict(zip(names, far * np.eye(len(names), len(names) + 1), strict=True))
    *along, origin = excess.evaluate(rules.with_formulas(probes))
    return Equality(np.array([float(f"{(value - origin) / far:.14g}") for value in along]), float(-origin))


def _slabs(
    enforced: Sequence[Constraint], rules: Rules, names: tuple[str, ...]
) -> tuple[Slabs, tuple[Equality, ...]]:
    """Of the linear constraints, with those among them that are equalities."""
    planes = [
        (_linear(each.excess, rules, names), each.relation)
        for each in enforced
        if rules.is_linear(each.excess)
    ]
    planes = [(plane, relation) for plane, relation in planes if np.isfinite(plane.weights).all()]
    equalities = tuple(plane for plane, relation in planes if relation == "=")
    rows = [(plane.weights, -np.inf, plane.total) for plane, relation in planes if relation != "="]
    rows += [(plane.weights, plane.total, plane.total) for plane in equalities]
    table = np.reshape([[*weights, low, high] for weights, low, high in rows], (-1, len(names) + 2))
    return Slabs(table[:, :-2], table[:, -2], table[:, -1]), equalities


def _choices(
    spec: Spec, schema: Schema, studied: Floats, equalities: Sequence[Equality], boxed: bool
) -> tuple[AllowedValues, ...]:
    """The parts of a mixture share the finest of their steps, so that any of them can complete the total."""
    choices = [
        allowed_values(spec, schema, name, studied[:, j], boxed) for j, name in enumerate(schema.names)
    ]
    for mixture in (each for each in equalities if each.is_plain):
        ours = [j for j in mixture.members if not choices[j].strict]
        finest = min((choices[j].step for j in ours), default=None)
        for j in ours:
            choices[j] = allowed_values(spec, schema, schema.names[j], studied[:, j], boxed, finest)
    return tuple(choices)


def _on_the_shelf(choices: Sequence[AllowedValues], dataset: Dataset) -> tuple[AllowedValues, ...]:
    """A material's numbers keep to the studied values, unless the study gives them a step or levels."""
    names = describing_materials(dataset.frame[list(dataset.schema.names)].dropna())
    found = []
    for name, own, x in zip(dataset.schema.names, choices, dataset.complete.T, strict=True):
        factor = dataset.spec.factors[name]
        x = x[
            (x >= (-np.inf if factor.min is None else factor.min))
            & (x <= (np.inf if factor.max is None else factor.max))
        ]
        found.append(AllowedValues.among(x) if name in names and not own.strict and len(x) else own)
    return tuple(found)


def repair_totals(X: Floats, equalities: Sequence[Equality], choices: Sequence[AllowedValues]) -> Floats:
    """Rounded recipes in which one factor of each equality has taken up what rounding left over."""
    free = sorted((j for j, each in enumerate(choices) if each.count > 1), key=lambda j: choices[j].strict)
    system = echelon(np.array([[*each.weights, each.total] for each in equalities]), free)
    used_once = np.count_nonzero(system[:, :-1], axis=0) == 1
    X = X.copy()
    for *weights, total in system:
        takers = [j for j in free if weights[j] and used_once[j]]
        left_over = total - X @ weights
        offers = [_offer(X[:, j] + left_over / weights[j], choices[j]) for j in takers]
        values, costs = np.array(offers).transpose(1, 2, 0)
        rows, best = np.arange(len(X)), costs.argmin(axis=1)
        X[rows, np.array(takers)[best]] = values[rows, best]
    return X


def _offer(wanted: Floats, choices: AllowedValues) -> tuple[Floats, Floats]:
    """The value nearest to `wanted`, and a cost: a miss is worst, then extra decimals, then a near bound."""
    width, extra = choices.high - choices.low, np.zeros(len(wanted))
    values = choices.nearest(wanted)
    for more in range(1, 1 if choices.strict else MOST_EXTRA_DECIMALS + 1):
        if not (off := np.abs(values - wanted) > 1e-11 * width).any():
            break
        finer = wanted.round(decimals_of(choices.step) + more).clip(choices.low, choices.high) + 0.0
        values, extra = np.where(off, finer, values), extra + off
    room = np.minimum(values - choices.low, choices.high - values) / width
    return values, 100 * (np.abs(values - wanted) > 1e-7 * width) + extra - room
