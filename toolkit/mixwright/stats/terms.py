"""A response surface term by term: its ANOVA, how well it predicts, its reduction, and its real units."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import Floats
from ..frames import Columns, floats
from ..schema import Schema
from .collinearity import ALIASED
from .surface import ANOVA, COEFFICIENTS, Design, LeastSquares, Row, Term, linear_terms, matrix_of, product
from .ties import mixtures

TERM_ANOVA: Columns = dict.fromkeys(("source", "factor", "partner", "aliases"), str) | {"df": int}
TERM_ANOVA |= floats("ss", "share", "adjusted_ss", "ms", "f", "p", "p_rows", "p_sequential")
BLEND = "blend"  # The source of a mixture's linear terms, which can only be tested together.
ROUND_OFF = 1e-11  # A term that moves no run by this share of the largest response is rounding error.

Variable = tuple[str, str]  # A number with "", or a category with the level that counts as 1.
Polynomial = dict[tuple[Variable, ...], float]  # The coefficient of each product. The constant's is empty.


@dataclass(frozen=True)
class Effect:
    """The columns that are tested together. A mixture's blend has no `factor`."""

    source: str
    factor: str = ""
    partner: str = ""

    def named(self, joint: str) -> str:
        return f"{self.factor}²" if self.source == "square" else joint.join(filter(None, self.factors))

    @property
    def factors(self) -> tuple[str, str]:
        return self.factor, self.partner


@dataclass(frozen=True)
class TermFit:
    """`totals` has the parts of each mixture, with their sum."""

    fit: LeastSquares
    schema: Schema
    totals: dict[tuple[str, ...], float]

    @classmethod
    def of(cls, fit: LeastSquares, schema: Schema) -> Self:
        """A mixture's surface is restated in Scheffé's terms, which single out none of its parts."""
        found = mixtures(fit.sample.X, schema)
        totals = {parts: total for parts, total in found.items() if total}
        for parts in totals:
            fit = replace(fit, design=_scheffe(fit.design, linear_terms(fit.sample.X, schema), parts))
        return cls(fit, schema, totals)

    @cached_property
    def parts(self) -> set[str]:
        return {name for parts in self.totals for name in parts}

    def effect_of(self, term: Term) -> Effect:
        if term.kind in ("intercept", "block"):
            return Effect(term.kind)
        others = [name for name in (term.factor, term.partner) if name and name not in self.parts]
        if term.kind == "linear" and not others:
            return Effect(BLEND)
        if term.kind == "interaction" and len(others) == 1:
            return Effect(BLEND, partner=others[0])
        return Effect(term.kind, term.factor, term.partner)

    @cached_property
    def columns(self) -> dict[Effect, list[int]]:
        found = defaultdict(list)
        for column, term in enumerate(self.fit.design.terms):
            found[self.effect_of(term)].append(column)
        return dict(found)

    def within(self, effect: Effect) -> list[Effect]:
        """The terms of higher order that contain it. Hierarchy keeps it for as long as one of them stays."""
        return [other for other in self.columns if self.contains(other, effect)]

    def contains(self, higher: Effect, effect: Effect) -> bool:
        if effect == Effect(BLEND):
            return bool(higher.partner) and (higher.source == BLEND or higher.factor in self.parts)
        return effect.source == "linear" and bool(higher.partner) and effect.factor in higher.factors

    @cached_property
    def inverse(self) -> Floats:
        """(k, k): each coefficient is its row of this times the response's coordinates in the basis."""
        design = self.fit.design
        return solve_triangular(design.basis.T @ matrix_of(design.terms), np.eye(len(design.terms)))

    def directions(self, effect: Effect) -> Floats:
        """(n, df): what it adds to every term that does not contain it, which is a test of type II.

        That needs no coding of the factors, and asks nothing about a centre that could not be made.
        """
        own, higher = self.columns[effect], [j for other in self.within(effect) for j in self.columns[other]]
        return self.fit.design.basis @ np.linalg.qr(self.inverse[higher + own].T)[0][:, len(higher) :]

    @cached_property
    def tests(self) -> dict[Effect, dict[str, Any]]:
        """The columns of ANOVA for each term. A saturated design has Lenth's p, where that can be had."""
        effects = [effect for effect in self.columns if effect.source != "intercept"]
        tests = {each: _named((each.source, *self.fit.tested(self.directions(each)))) for each in effects}
        if self.fit.saturated:
            p = [row[list(COEFFICIENTS).index("p")] for row in self.fit.coefficients()]
            for effect in (each for each in effects if len(self.columns[each]) == 1):
                tests[effect]["p"] = p[self.columns[effect][0]]
        return tests

    def anova(self) -> list[dict[str, Any]]:
        """Under the columns TERM_ANOVA. `ss` is sequential, so that the shares add up."""
        fit, aliases = self.fit, self._aliases()
        rows = [_named(row) for row in fit.model_rows() if row[0] == "model"]
        for effect, test in self.tests.items():
            first = _named((effect.source, *fit.tested(fit.design.basis[:, self.columns[effect]])))
            names = {
                "factor": effect.factor,
                "partner": effect.partner,
                "aliases": "; ".join(aliases[effect]),
            }
            row = test | names | {"ss": first["ss"], "adjusted_ss": test["ss"], "p_sequential": first["p"]}
            rows.insert(0 if effect.source == "block" else len(rows), row)
        rows += map(_named, fit.error_rows())
        blank = {"factor": "", "partner": "", "aliases": ""}
        return [
            blank
            | {"adjusted_ss": row["ss"], "p_sequential": row["p"], "share": row["ss"] / fit.ols.centered_tss}
            | row
            for row in rows
        ]

    def _aliases(self) -> dict[Effect, list[str]]:
        """For each term, those left out whose effect it holds too, whole or in part."""
        design, found = self.fit.design, defaultdict(list)
        for lost in design.aliased:
            weights, name = self.inverse @ (lost.values @ design.basis), self.effect_of(lost)
            for effect, own in self.columns.items():
                if (
                    effect != name
                    and not self.contains(name, effect)
                    and np.abs(weights[own]).max() > ALIASED**0.5
                ):
                    found[effect].append(name.named(" × ") or name.source)
        return defaultdict(list, {effect: list(dict.fromkeys(names)) for effect, names in found.items()})

    def reduced(self, level: float) -> Self:
        """Drops the weakest term in turn, until all that hierarchy lets go have p ≤ `level`."""
        fixed = (Effect("block"), Effect(BLEND))
        fitted = self
        while True:
            # Against an error made of its smallest effect, every other of a saturated design would pass.
            tests = (self if self.fit.saturated else fitted).tests
            weak = {
                effect: tests[effect]["p"]
                for effect in fitted.tests
                if tests[effect]["p"] > level and effect not in fixed and not fitted.within(effect)
            }
            if not weak:
                return fitted
            fitted = fitted._without(max(weak, key=weak.__getitem__))

    def _without(self, effect: Effect) -> Self:
        design = self.fit.design
        kept = [term for term in design.terms if self.effect_of(term) != effect]
        # A term that was aliased with the one that goes would now be estimable, but was never in the fit.
        smaller = Design.of(design.form, kept)
        held = [term for term in design.aliased if _is_spanned(term.values, smaller.basis)]
        return replace(self, fit=replace(self.fit, design=replace(smaller, aliased=held)))

    def held_out_errors(self) -> Floats:
        """Each row's error when its group is left out. NaN where the others cannot fix the surface."""
        basis, residuals, groups = self.fit.design.basis, self.fit.ols.resid, self.fit.groups
        free = 1 - (basis**2).sum(axis=1)
        errors = residuals / np.where(free > ALIASED, free, np.nan)
        members = np.split(np.argsort(groups.codes, kind="stable"), np.cumsum(groups.sizes[:-1]).astype(int))
        for rows in (own for own in members if len(own) > 1):
            vectors, lengths, _ = np.linalg.svd(basis[rows], full_matrices=False)
            gain = lengths**2 / np.where(1 - lengths**2 > ALIASED, 1 - lengths**2, np.nan)
            errors[rows] = residuals[rows] + vectors @ (gain * (residuals[rows] @ vectors))
        return errors

    def polynomial(self) -> Polynomial:
        """In the factors' own units, for the average block. A mixture's has no constant."""
        X, total = self.fit.sample.X, defaultdict[tuple[Variable, ...], float](float)
        for term, estimate in zip(self.fit.design.terms, self.fit.ols.params, strict=True):
            if term.kind != "block":
                first, second = (
                    self._coding(term.factor, term.level),
                    self._coding(term.partner, term.partner_level),
                )
                for a, b in ((a, b) for a in first for b in second):
                    total[self._ordered(a + b)] += estimate * first[a] * second[b]
        for parts, amount in list(self.totals.items())[:1]:
            # The parts over their total are 1, so any term may be shared out among them.
            crossed = {effect.partner for effect in self.columns if effect.source == BLEND}
            for key in [key for key in total if len(key) < 2 and all(name in crossed for name, _ in key)]:
                shared = total.pop(key) / amount
                for name in parts:
                    total[self._ordered(((name, ""), *key))] += shared
        least = ROUND_OFF * np.abs(self.fit.sample.y).max()
        keys = sorted(total, key=lambda key: (len(key), len(set(key)) < len(key), [*map(self._place, key)]))
        sizes = {key: np.abs(total[key] * product_of(key, X, self.schema)).max() for key in keys}
        return {key: float(total[key]) for key in keys if sizes[key] > least or not sizes[key]}

    def _coding(self, name: str, level: str) -> Polynomial:
        """The column of `linear_terms`."""
        if not name:
            return {(): 1.0}
        low, high = self._ranges[name]
        if name in self.schema.levels:
            return {((name, level),): 1.0, ((name, self.schema.levels[name][int(high)]),): -1.0}
        return {((name, ""),): 2 / (high - low), (): -(high + low) / (high - low)}

    @cached_property
    def _ranges(self) -> dict[str, tuple[float, float]]:
        return {
            name: (x.min(), x.max()) for name, x in zip(self.schema.names, self.fit.sample.X.T, strict=True)
        }

    def _place(self, variable: Variable) -> tuple[int, int]:
        name, level = variable
        return self.schema.names.index(name), self.schema.levels.get(name, ("",)).index(level)

    def _ordered(self, variables: tuple[Variable, ...]) -> tuple[Variable, ...]:
        return tuple(sorted(variables, key=self._place))


def product_of(variables: tuple[Variable, ...], X: Floats, schema: Schema) -> Floats:
    """(n,) from factor codes (n, p)."""
    values = np.ones(len(X))
    for name, level in variables:
        x = X[:, schema.names.index(name)]
        values = values * (x == schema.levels[name].index(level) if name in schema.levels else x)
    return values


def _named(row: Row) -> dict[str, Any]:
    return dict(zip(ANOVA, row, strict=True))


def _is_spanned(values: Floats, basis: Floats) -> bool:
    return bool(np.linalg.norm(values - basis @ (values @ basis)) <= ALIASED * np.linalg.norm(values))


def _scheffe(design: Design, linear: list[Term], parts: Collection[str]) -> Design:
    """With the products of every two parts, in place of the squares and products of all but the last."""

    def order(terms: list[Term]) -> Iterator[Term]:
        blended = [term for term in terms if term.kind == "linear" and term.factor in parts]
        yield from (term for term in terms if term.kind in ("intercept", "block"))
        yield from blended
        yield from (term for term in terms if term.kind == "linear" and term.factor not in parts)
        if design.form in ("quadratic", "parallel"):
            yield from (product(*pair) for pair in combinations((t for t in linear if t.factor in parts), 2))
        rest = [term for term in terms if term.partner and not {term.factor, term.partner} <= set(parts)]
        # The columns of one test stand together: those of the blend with one other factor, say.
        yield from sorted(rest, key=lambda t: (t.kind, [n for n in (t.factor, t.partner) if n not in parts]))

    return Design.of(design.form, list(order([*design.terms, *design.aliased])))
