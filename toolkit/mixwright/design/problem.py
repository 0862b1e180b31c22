"""What a study asks of a recipe, as objectives and violations."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats
from ..errors import MixwrightError
from ..models.surrogate import Surrogate
from ..stats.domain import Domain
from ..study.rules import Rules
from . import fronts
from .demands import UNDEFINED, Demand, misses, violations
from .nsga2 import Points

UNPREDICTED = 1e6  # Ranks a recipe that fails on its factors alone behind all that reached the models.


@dataclass(frozen=True)
class Problem:
    """`on_factors` and `domains` need no model, so a recipe that fails them is never predicted.

    `on_responses` are enforced in the search too, while the `screen` waits for the finished front.
    """

    factors: tuple[str, ...]
    rules: Rules
    models: dict[str, Surrogate]
    domains: tuple[Domain, ...]
    on_factors: tuple[Demand, ...]
    on_responses: tuple[Demand, ...]
    screen: tuple[Demand, ...]

    def columns(self, X: Floats, predict: bool = True) -> dict[str, Floats]:
        predicted = {name: model.predict(X)[:, 0] for name, model in self.models.items()} if predict else {}
        return self.rules.with_formulas(dict(zip(self.factors, X.T, strict=True)) | predicted)

    def judge(self, X: Floats) -> Points:
        early = violations(self.on_factors, self.columns(X, predict=False))
        early += sum(domain.excess(X, domain.close) for domain in self.domains)
        F, violation = np.full((len(X), len(self.rules.goals)), np.nan), UNPREDICTED + early
        if (passed := early == 0).any():
            columns = self.columns(X[passed])
            F[passed] = fronts.objectives(columns, self.rules.goals)
            undefined = np.isnan(F[passed]).any(axis=1)
            violation[passed] = violations(self.on_responses, columns) + UNDEFINED * undefined
        return Points(X, F, violation)

    def impossible(self, closest: Points) -> MixwrightError:
        """Says why `closest`, the least violating recipe of the search, is not allowed."""
        predicted = closest.violation[0] < UNPREDICTED
        columns = self.columns(closest.X, predicted)
        missed = misses(self.on_responses if predicted else self.on_factors, columns)
        beyond = ', or set region = "box" under [design] to search beyond the data' if self.domains else ""
        if missed:
            within = " near the studied combinations" if self.domains else ""
            fix = f"Relax that, another limit, or a factor's bounds or step{beyond}"
            return MixwrightError(f"No recipe{within} meets {missed}. {fix}.")
        if predicted:
            undefined = next(name for name in self.rules.goals if not np.isfinite(columns[name][0]))
            return MixwrightError(
                f'The goal "{undefined}" has no value for any recipe. Look for a division by zero, or for a '
                "log or root of a negative number."
            )
        return MixwrightError(
            "The bounds, fixed values and constraints leave no recipe near the studied combinations. "
            f"Relax them{beyond}."
        )

    def screened(self, X: Floats) -> Bools:
        """Which of the recipes pass the screen, of which there must be one."""
        violation = violations(self.screen, self.columns(X, predict=bool(self.screen)))
        if violation.min() > 0:
            missed = misses(self.screen, self.columns(X[[violation.argmin()]]))
            raise MixwrightError(
                f"No recipe of the front passes the screen {missed}. Relax that limit, or set "
                'limits = "search" under [design] to look for recipes that meet it.'
            )
        return violation == 0
