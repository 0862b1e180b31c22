"""From what a user asks for to a draft of the runs: which kind of plan suits, and why."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..errors import MixwrightError
from ..space.domain import FORMS, Domain, distinct, domain_of
from ..stats.surface import LEAST_RESIDUAL_DF, MOST_TERMS
from ..study.dataset import Dataset
from ..study.spec import Spec
from ..text import counted
from . import classical
from .assessment import can_estimate, estimable_forms, rank
from .search import Exchange, blocked, space_filling

# The textbook plans that `auto` tries for each model, best first.
TEXTBOOK = {
    "quadratic": ("central-composite", "box-behnken", "factorial"),
    "interactions": ("factorial", "fractional"),
    "additive": ("screening", "orthogonal"),
    "linear": ("factorial", "screening", "fractional", "orthogonal"),
}
MODELS = {
    "linear": "main effects",
    "additive": "main effects and curvature",
    "interactions": "a model with interactions",
    "quadratic": "a quadratic model",
}
CENTRE, MOST_CENTRE = 3, 6  # Past six, a run teaches more elsewhere.
LACK_OF_FIT = 5  # Runs beyond the coefficients, where the user names no number.
RUNS_A_FACTOR = 10  # For space-filling plans: Loeppky, Sacks and Welch's rule.
AFFORDABLE = 30  # Coefficients. With no number of runs given, a larger model gives way to screening.


@dataclass(frozen=True)
class Draft:
    """New runs with their blocks from 0, in no random order yet. `form` is the model they were chosen for."""

    kind: str
    description: str
    X: Floats
    blocks: Ints
    form: str | None = None
    why: str = ""
    padded: bool = False  # With runs repeated only to make up the number.


@dataclass(frozen=True)
class Request:
    """What was asked for, and the `earlier` runs with their blocks."""

    spec: Spec
    domain: Domain
    earlier: Floats
    earlier_blocks: Ints
    runs: int | None
    blocks: int
    centre: int | None
    model: str | None

    @property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng([self.spec.seed, len(self.earlier)])

    def joined(self, X: Floats, blocks: Ints) -> tuple[Floats, Ints]:
        """The earlier runs and these. Without a block column, no shift between them can be allowed for."""
        first = self.earlier_blocks.max(initial=-1) + 1 if self.spec.block else 0
        return np.vstack([self.earlier, X]), np.r_[self.earlier_blocks, first + blocks]

    def fewest(self, form: str) -> int:
        """New runs, without which the model cannot be estimated."""
        model, centre = self.domain.models[form], self.centre or 0
        blocks = self.joined(self.earlier[:0], np.arange(self.blocks))[1]
        known = rank(model, *self.joined(self.domain.centre_runs(centre), np.arange(centre) % self.blocks))
        return max(self.blocks, centre + len(model) + len(np.unique(blocks)) - 1 - known)

    def require(self, form: str, runs: int) -> None:
        if runs < (fewest := self.fewest(form)):
            simpler = "" if form == "linear" else f' With model = "linear", {self.fewest("linear")} will do.'
            raise MixwrightError(
                f"To estimate {MODELS[form]} takes at least {counted(fewest, 'run')}"
                f"{' more' if len(self.earlier) else ''}, and {fewest + LEAST_RESIDUAL_DF} to judge the "
                f"noise too, but runs is {runs}.{simpler}"
            )

    def estimable(self, draft: Draft) -> list[str]:
        return estimable_forms(self.domain, *self.joined(draft.X, draft.blocks))

    def testable(self, draft: Draft) -> str:
        """The fullest model that leaves runs to judge the noise, and that the kind of plan is meant for."""
        X, blocks = self.joined(draft.X, draft.blocks)
        meant = ("linear", "additive") if draft.kind in TEXTBOOK["additive"] else FORMS
        spare = {form: len(X) - rank(self.domain.models[form], X, blocks) for form in self.estimable(draft)}
        return ["linear", *(form for form in spare if form in meant and spare[form] >= LEAST_RESIDUAL_DF)][-1]

    def textbook(self, kind: str) -> Draft:
        layout = classical.layout_of(kind, self.domain, self.spec, self.runs, self.centre)
        size, centre = len(layout.X), self.centre
        if not self.domain.curved:
            centre = 0
        if self.runs is None:
            copies, centre = 1, layout.centre if centre is None else centre
        else:
            copies = (self.runs - (layout.fewest_centre if centre is None else centre)) // size
            centre = (
                min(self.runs - copies * size, max(MOST_CENTRE, layout.centre)) if centre is None else centre
            )
        X = np.vstack([*[layout.X] * copies, self.domain.centre_runs(centre)])
        words = layout.name + (f", made {copies} times" if copies > 1 else "") + _with_centre(centre, "plus")
        if again := (self.runs or len(X)) - len(X):
            one_block = np.zeros(len(X) + again, dtype=int)
            models = [
                each for each in self.domain.models.values() if can_estimate(each, X, one_block[again:])
            ]
            X = np.vstack([X, Exchange(self.domain, models[-1], X, one_block).among(layout.X, self.rng)])
            words += f", and {counted(again, 'further repeat')}"
        return Draft(kind, words, X, self._blocked(X), padded=again > 0)

    def _blocked(self, X: Floats) -> Ints:
        if len(X) < 2 * self.blocks:
            raise MixwrightError(f"{self.blocks} blocks need at least {2 * self.blocks} runs, not {len(X)}.")
        return blocked(self.domain, X, self.blocks, self.rng)

    def optimal(self, kind: str, form: str) -> Draft:
        runs, centre = self.runs or self.fewest(form) + LACK_OF_FIT, self.centre or 0
        self.require(form, runs)
        X, blocks = self.domain.centre_runs(centre), np.arange(runs) % self.blocks
        if runs > centre:
            search = Exchange(
                self.domain, self.domain.models[form], *self.joined(X, blocks), kind == "i-optimal"
            )
            X = np.vstack([X, search.best(self.rng)])
        article = "an I" if kind == "i-optimal" else "a D"
        return Draft(
            kind, f"{article}-optimal plan for {MODELS[form]}{_with_centre(centre)}", X, blocks, form
        )

    def space_filling(self) -> Draft:
        runs = self.runs or max(RUNS_A_FACTOR * len(self.domain.varying), self.fewest("linear") + LACK_OF_FIT)
        self.require("linear", runs)
        centre = self.domain.centre_runs(self.centre or 0)
        X, words = space_filling(self.domain, np.vstack([self.earlier, centre]), runs - len(centre), self.rng)
        X = np.vstack([X, centre])
        return Draft("space-filling", words + _with_centre(len(centre)), X, self._blocked(X))

    def automatic(self) -> Draft:
        """The fullest model that the runs afford, in a textbook plan if one fits, or else an optimal one."""
        form, why = self._afforded()
        domain = self.domain
        if len(self.earlier):
            obstacle = "Only a computed plan makes use of the runs that exist."
        elif domain.constrained and domain.simplex is None:
            obstacle = "The constraints rule out a textbook plan."
        else:
            if drafts := self._suitable(("mixture",) if domain.constrained else TEXTBOOK[form], form):
                # Repeated runs measure the noise without trusting the model.
                best = max(
                    drafts, key=lambda each: (len(self.estimable(each)), len(distinct(each.X)) < len(each.X))
                )
                return replace(best, why=f"{why} This textbook plan fits.")
            obstacle = "No textbook plan for that fits these factors and runs."
        request = self
        if self.centre is None and domain.curved and not len(self.earlier):
            spare = CENTRE if self.runs is None else self.runs - self.fewest(form) - LEAST_RESIDUAL_DF
            request = replace(self, centre=CENTRE if spare >= CENTRE else None)
        # A full surface is for predicting, and a smaller model for finding which effects matter.
        kind = "i-optimal" if form == "quadratic" else "d-optimal"
        return replace(request.optimal(kind, form), why=f"{why} {obstacle}")

    def _afforded(self) -> tuple[str, str]:
        if self.model:
            if self.runs:
                self.require(self.model, self.runs)
            return self.model, f"You asked for {MODELS[self.model]}."
        forms = self._distinct_forms()
        if self.runs is None:
            size = len(self.domain.models[forms[-1]])
            if size <= AFFORDABLE and "quadratic" in self.domain.models:
                return forms[-1], f"With so few factors, {MODELS[forms[-1]]} is within reach."
            return "linear", "With so many factors and levels, it is best to find first which of them matter."
        needs = {form: self.fewest(form) + LEAST_RESIDUAL_DF for form in forms}
        form = [forms[0], *(form for form in forms if needs[form] <= self.runs)][-1]
        self.require(form, self.runs)
        fuller = [f"; {MODELS[each]} would take {needs[each]}" for each in forms[forms.index(form) + 1 :]]
        return form, f"There are runs enough for {MODELS[form]}{''.join(fuller)}."

    def _distinct_forms(self) -> list[str]:
        """Without those that add no term. A mixture's products of parts are its quadratic model."""
        sizes = {form: len(model) for form, model in self.domain.models.items() if form != "additive"}
        mixed = self.domain.space.equalities and self.domain.curved
        named = {sizes[form]: form for form in (sizes if mixed else reversed(sizes))}
        return [named[size] for size in sorted(named)]

    def _suitable(self, kinds: tuple[str, ...], form: str) -> list[Draft]:
        """The textbook plans that estimate the model, and are neither padded nor of an unlikely size."""
        drafts, fewest = [], self.fewest(form)
        for kind in kinds:
            with suppress(MixwrightError):
                drafts.append(self.textbook(kind))
        if self.runs is None:
            drafts = [
                each
                for each in drafts
                if LEAST_RESIDUAL_DF <= len(each.X) - fewest <= fewest + LACK_OF_FIT + CENTRE
            ]
        return [each for each in drafts if not each.padded and form in self.estimable(each)]

    def draft(self, kind: str) -> Draft:
        if kind == "auto":
            return self.automatic()
        if kind == "space-filling":
            return self.space_filling()
        if kind == "mixture" and self.domain.space.equalities and self.domain.simplex is None:
            why = "A simplex lattice does not fit these bounds, constraints or other factors."
            return replace(self.optimal("i-optimal", self.model or self._distinct_forms()[-1]), why=why)
        if kind in classical.KINDS:
            return self.textbook(kind)
        return self.optimal(kind, self.model or self._distinct_forms()[-1])


def _with_centre(count: int, joined_by: str = "with") -> str:
    return f", {joined_by} {counted(count, 'centre run')}" if count else ""


def requested(
    spec: Spec,
    earlier: Dataset | None,
    runs: int | None,
    blocks: int | None,
    centre: int | None,
    model: str | None,
) -> Request:
    domain = domain_of(spec, earlier)
    if (blocks or 1) > 1 and not spec.block:
        raise MixwrightError('To plan in blocks, name their column in the study, as in block = "Day".')
    if centre and not domain.curved:
        raise MixwrightError("No factor has a middle value, so there is no centre. Leave centre out.")
    if model and model not in domain.models:
        raise MixwrightError(f'That model has more than {MOST_TERMS} terms. Use model = "linear".')
    X, labels = np.empty((0, len(spec.factors))), np.empty(0, dtype=int)
    if earlier is not None:
        X = domain.space.schema.codes(earlier.frame)
        # A row at another value of a fixed factor belongs to another surface.
        alike = np.delete(domain.sample[0] == X, domain.varying, axis=1).all(axis=1) & ~np.isnan(X).any(
            axis=1
        )
        labels = np.zeros(len(X), dtype=int) if earlier.blocks is None else earlier.blocks
        X, labels = X[alike], labels[alike]
    usual = 2 if spec.block and not len(X) else 1
    return Request(spec, domain, X, labels, runs, blocks or usual, centre, model)
