"""Tables of model scores: reading them, and the checks that need no other table."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean

from scipy import special

from .printed import Finding, Printed, Verdict, is_statistic, name_of
from .sheets import Record, Sheet, Vocabulary, records_of, roles_in
from .summaries import COUNT

VOCABULARY: Vocabulary = (
    ("r2", r"r ?\^?2|r[- ]?sq(?:uared?)?|coefficient of determination(?: \(r2\))?"),
    ("rmse", r"rmse|root[- ]mean[- ]squared? error(?: \(rmse\))?|root mse"),
    ("mae", r"mae|mean absolute error(?: \(mae\))?"),
    ("mse", r"mse|mean squared? error(?: \(mse\))?"),
    ("n", COUNT),
)
# These turn a score into another quantity, which the rules do not hold for.
_DERIVED = re.compile(
    r"(?i)Δ|\b(?:sd|se|std|stdev|deviation|spread|variance|ci|rank|p|delta|ratio of|reduction|improvement"
    r"|gain|change|difference|increase|decrease)\b"
)
_MODEL_AXIS = re.compile(r"(?i)\b(?:models?|methods?|algorithms?|learners?|regressors?)\b")
_MODEL = re.compile(
    r"(?i)\b(?:[adck]nn|mlp|mlr|ols|pls|sv[mr]|gpr?|rfr?|xgb(?:oost)?|lightgbm|catboost|gb(?:m|r|dt)|lasso|ridge"
    r"|forest|boosting|network|regression)\b"
)
_CITATION = re.compile(r"\[\d|et al|\b(?:19|20)\d\d\b")

# A score may be that of one fold in ten, or a mean over such folds.
FOLDS = 10
# Where no n is printed: the rows assumed, and those assumed if the table shows signs of tiny folds.
USUAL_ROWS = 100
FEW_ROWS = 30
RARE = 1e-4
UNLIKELY = 0.01
UNUSUAL = 0.05
# Means over folds and over replicates, and n against n − 1, shift an SD without any sampling.
SLACK = 1.2
# The SD of a long-tailed sample is about as unsteady as a normal one's from this share of rows.
LOPSIDED_WORTH = 0.2


@dataclass(frozen=True)
class PrintedFit:
    """One model's R² and RMSE on one set of rows. `unit` is the RMSE's, and `n` the printed count."""

    place: str
    labels: tuple[str, ...]
    r2: Printed
    rmse: Printed
    unit: str
    n: float | None
    assumed_n: int

    @property
    def implied_sd(self) -> float:
        """The SD of the scored rows, since R² = 1 − RMSE²/SD²."""
        return _implied(self.rmse.value, self.r2.value)

    @property
    def implied_ends(self) -> tuple[float, float]:
        return _implied(max(0.0, self.rmse.low), self.r2.low), _implied(self.rmse.high, self.r2.high)


def _implied(rmse: float, r2: float) -> float:
    return rmse / math.sqrt(1 - r2) if r2 < 1 else math.inf


def scores_of(sheet: Sheet) -> list[Record]:
    """Nothing, unless the sheet is a table of scores. R2 alone may be the name of a recipe."""
    records = records_of(sheet, VOCABULARY)
    r2 = [record.numbers["r2"].value for record in records if "r2" in record.numbers]
    if not (roles_in(records) & {"rmse", "mae", "mse"} or 2 * sum(value <= 1 for value in r2) > len(r2)):
        return []
    in_per_cent = 2 * sum(value > 2 for value in r2) > len(r2)
    for record in records:
        if "r2" in record.numbers and (in_per_cent or record.units["r2"] == "%"):
            record.numbers["r2"] = record.numbers["r2"].scaled(0.01)
    return records


def plain_scores(records: list[Record]) -> list[Record]:
    """Those that are scores, and not their spreads, changes or negatives."""
    return [
        record
        for record in records
        if not _DERIVED.search(" ".join(record.labels))
        and all(
            score.value >= 0 and not score.upper for role, score in record.numbers.items() if role != "r2"
        )
    ]


def fits_of(records: list[Record]) -> list[PrintedFit]:
    counts = {record.line: record.numbers["n"].value for record in records if "n" in record.numbers}
    assumed = FEW_ROWS if _errors_are_even(records) else USUAL_ROWS
    return [
        PrintedFit(one.place, one.labels, r2, rmse, one.units.get("rmse", ""), counts.get(one.line), assumed)
        for one in records
        if (r2 := one.numbers.get("r2")) and (rmse := _rmse(one)) and r2.low <= 1
    ]


def _errors_are_even(records: list[Record]) -> bool:
    """MAE is 0.8 of RMSE or less over many errors, and nears it in folds of a few rows."""
    pairs = [(record.numbers.get("mae"), _rmse(record)) for record in records]
    ratios = [mae.value / rmse.value for mae, rmse in pairs if mae and rmse and 0 < mae.value <= rmse.value]
    return bool(ratios) and fmean(ratios) > 0.82


def _rmse(record: Record) -> Printed | None:
    if "rmse" in record.numbers or not (mse := record.numbers.get("mse")):
        return record.numbers.get("rmse")
    low, root, high = (math.sqrt(max(0, value)) for value in (mse.low, mse.value, mse.high))
    return Printed(f"√{mse.text}", root, max(root - low, high - root))


def check_scores(record: Record) -> Iterator[Finding]:
    """Both hold in every fold, and so for means over folds too."""
    r2, mae, rmse = record.numbers.get("r2"), record.numbers.get("mae"), _rmse(record)
    if r2 and r2.low > 1:
        yield Finding("R² ≤ 1", record.place, r2.text, "≤ 1", "disagrees", "R² cannot exceed 1.")
    elif r2 and not (mae and rmse):
        yield Finding("R² ≤ 1", record.place, r2.text, "≤ 1", "agrees")
    if mae and rmse:
        verdict: Verdict = "agrees"
        note = ""
        if mae.low > rmse.high:
            verdict, note = "disagrees", "The MAE of a set of errors cannot exceed their RMSE."
            if record.units["mae"] != record.units.get("rmse", record.units.get("mse")):
                verdict, note = (
                    "cannot tell",
                    "MAE is the larger, but the two are printed in different units.",
                )
        yield Finding("MAE ≤ RMSE", record.place, mae.text, f"≤ {rmse.text}", verdict, note)


def check_rankings(sheet: Sheet, fits: list[PrintedFit]) -> Iterator[Finding]:
    """On the same rows, the model with the higher R² has the lower RMSE."""
    axis = _model_axis(sheet, fits)
    rivals: dict[tuple[str, ...], list[PrintedFit]] = {}
    for fit in fits if axis is not None else []:
        rivals.setdefault(tuple(label for k, label in enumerate(fit.labels) if k != axis), []).append(fit)
    for shared, group in rivals.items():
        models = [fit.labels[axis or 0] for fit in group]
        # A model that comes twice, or one from another paper, was scored on other rows.
        comparable = len(set(models)) == len(models) > 1 and not _CITATION.search(" ".join(models))
        if comparable and not any(map(is_statistic, shared)) and len({fit.n for fit in group}) == 1:
            yield _ranking(sheet.place(*shared), dict(zip(models, group, strict=True)))


def _model_axis(sheet: Sheet, fits: list[PrintedFit]) -> int | None:
    headed = [k for k, header in enumerate(sheet.axes) if _MODEL_AXIS.search(header)]
    named = [k for fit in fits for k, label in enumerate(fit.labels) if _MODEL.search(name_of(label).stem)]
    return next(iter(named or headed), None)


def _ranking(place: str, fits: dict[str, PrintedFit]) -> Finding:
    check = "ranking by R² and RMSE"
    gaps = {
        (one, other): (_past_folds(a, b), a.implied_ends[0] / b.implied_ends[1])
        for (one, a), (other, b) in permutations(fits.items(), 2)
        if a.r2.low > b.r2.high and a.rmse.low > b.rmse.high
    }
    if not gaps:
        return Finding(check, place, "", "", "agrees", f"Both put the {len(fits)} models in the same order.")
    one, other = max(gaps, key=gaps.__getitem__)
    a, b = fits[one], fits[other]
    printed = f"R² {a.r2.text} > {b.r2.text}, RMSE {a.rmse.text} > {b.rmse.text}"
    note = f"{one} is ahead of {other} by R², and behind it by RMSE."
    if gaps[one, other][0]:
        return Finding(check, place, printed, "opposite orders", "disagrees", note)
    note += " Means over folds can do that."
    return Finding(check, place, printed, "opposite orders", "cannot tell", note)


def _past_folds(a: PrintedFit, b: PrintedFit) -> bool:
    """Folds can swap models that are close by one score, but hardly two that are far apart by both."""
    by_rmse, by_r2 = a.rmse.low / b.rmse.high, _implied(1, a.r2.low) / _implied(1, b.r2.high)
    rare, unlikely = (sd_ratio_limits(a.n or a.assumed_n, b.r2.value < 0.5, p)[0] for p in (RARE, UNLIKELY))
    return by_rmse * by_r2 * rare > 1 or min(by_rmse, by_r2) ** 2 * unlikely > 1


def sd_ratio_limits(n: float, lopsided: bool, chance: float = RARE) -> tuple[float, float]:
    """The least and the greatest ratio of the two SDs that is no rarer than `chance`, for n rows in all."""
    rows = max(2.0, n / FOLDS)
    df = (rows - 1) * (LOPSIDED_WORTH if lopsided else 1)
    low, high = (
        math.sqrt(special.chdtri(df, tail) / df * (rows - 1) / rows) for tail in (1 - chance, chance)
    )
    return low / SLACK, high * SLACK
