"""What follows from the printed numbers alone."""

import mixwright as mw

from ..paper import Cause
from ..printed import Transcript, value
from ..side_by_side import SideBySide, grouped
from ..values import Derived, Status, exact, printed_checks, recomputed
from .ours import ROLES, TARGETS
from .recipes import printed_block, printed_recipes


def checks(printed: Transcript) -> SideBySide:
    groups = {
        "Table 1's errors (%)": _errors(),
        "The chosen recipes": _recipes(printed),
        "CPO-BP's gain": _reduction(printed),
    }
    note = (
        "Errors divide by the prediction, which fits most of them. Distances to the ideal point are scaled "
        "over the four printed recipes."
    )
    caption = "The paper's statements, against its own numbers."
    return SideBySide("arithmetic", caption, "Statement", grouped(groups), note)


def causes(printed: Transcript) -> list[Cause]:
    errors = _errors().values()
    off = [own for own in errors if own.status == Status.CONFLICTS]
    gap = max((abs(value(own.printed) - value(own.shown)) for own in off), default=0)
    return [
        Cause(
            f"{len(off)} of Table 1's {len(errors)} errors do not follow from the numbers above them.",
            f"They are off by at most {gap:.1f} points, perhaps from a slip in copying. The paper's point "
            f"stands: the largest error is {_largest_error():.1f}%.",
            "Table 1's errors|relative error",
        )
    ]


def _errors() -> dict[str, Derived]:
    predicted, tested, errors = (printed_block(block) for block in ("NSGA-Ⅱ", "Test Value", "Error"))
    return {
        f"{name}, {r}: predicted {predicted[name][r]}, tested {tested[name][r]}": _error(
            errors[name][r].rstrip("%"), predicted[name][r], tested[name][r]
        )
        for name in TARGETS
        for r in ROLES
    }


def _error(text: str, predicted: str, tested: str) -> Derived:
    formulas = (
        lambda p, t: 100 * abs(t - p) / p,
        lambda p, t: 100 * abs(t - p) / t,
        lambda p, t: 200 * abs(t - p) / (p + t),
    )
    own, *others = (recomputed(text, formula, predicted, tested) for formula in formulas)
    why = "An error that cannot be told fits if it divides by the test value, or by the mean of the two."
    return own.unless(any(other.status == Status.FOLLOWS for other in others), why)


def _largest_error() -> float:
    predicted, tested = printed_recipes("NSGA-Ⅱ")[TARGETS], printed_recipes("Test Value")[TARGETS]
    return float(100 * (tested / predicted - 1).abs().max(axis=None))


def _recipes(printed: Transcript) -> dict[str, Derived]:
    predicted = printed_recipes("NSGA-Ⅱ")
    front = mw.pareto(predicted, dict.fromkeys(TARGETS, "max")).front
    values = printed_checks(printed, {"Every validation error (%)": _largest_error()})
    values["Recipes of Table 1 that no other dominates"] = exact(str(len(predicted)), len(front))
    for name, role in ROLES.items():
        values[f"Recipe that is {role.lower()}"] = exact(
            name, front.index[front["role"].str.contains(role)][0]
        )
    return values


def _reduction(printed: Transcript) -> dict[str, Derived]:
    mape = printed.table("metrics", 3)["MAPE (%)"]
    plain, searched = (mape["Ductility", "Test", model] for model in ("BP", "CPO-BP"))
    claimed = printed.table("reductions")["MAPE reduction (%)"]["Ductility"]
    found = recomputed(claimed, lambda bp, cpo: 100 * (1 - cpo / bp), plain, searched)
    return {f"Reduction (%) of ductility's MAPE, from {plain} to {searched}": found}
