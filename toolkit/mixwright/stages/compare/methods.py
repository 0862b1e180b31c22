"""How the models were scored, in the words that table notes, the methods and the checklists share."""

from collections.abc import Sequence

import pandas as pd

from ...models import label, make
from ...models.base import Choice, Dimension
from ...models.registry import MODELS
from ...report import references
from ...report.document import Block, Bullets, Citation, Code, Inline, Paragraph, Strong, paragraph
from ...report.references import cited
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...text import counted, listed, percent
from . import CompareSettings, Comparison

SOURCES = {
    "quadratic": references.RESPONSE_SURFACE,
    "gp": references.GAUSSIAN_PROCESS,
    "gp-smooth": references.GAUSSIAN_PROCESS,
    "svr": references.SUPPORT_VECTORS,
    "rf": references.RANDOM_FOREST,
    "extra-trees": references.EXTRA_TREES,
    "xgboost": references.XGBOOST,
}
TUNING = {"default": "Defaults", "light": "Short list", "ga": "Genetic algorithm", "optuna": "Optuna TPE"}


def sample_note(spec: Spec, metrics: pd.DataFrame) -> str:
    """n and, where it differs, the count of independent sets; by response where those differ."""
    sizes = {
        spec.label(row.response): f"{row.n:,}"
        + (f" in {row.groups:,} independent sets" if row.groups < row.n else "")
        for row in metrics.drop_duplicates("response").itertuples()
    }
    if len(set(sizes.values())) == 1:
        return f"n = {next(iter(sizes.values()))}."
    return f"n = {'; '.join(f'{size} for {name}' for name, size in sizes.items())}."


def leaves_one_out(result: Comparison) -> bool:
    settings = result.settings
    return bool(
        settings.protocol == "k-fold"
        and result.small_design
        and settings.folds == result.metrics["groups"].max()
    )


def protocol(result: Comparison) -> str:
    """Such as "5-fold cross-validation, repeated 3 times"."""
    settings, first = result.settings, result.splits.iloc[0]
    repeated = f", repeated {settings.repeats} times" if settings.repeats != 1 else ""
    if settings.protocol == "k-fold":
        kind = "leave-one-out" if leaves_one_out(result) else f"{settings.folds}-fold"
        return f"{kind} cross-validation{repeated}"
    if settings.protocol == "hold-out":
        return f"a hold-out of {first['train']} training and {first['test']} test runs{repeated}"
    return (
        f"a split into {first['train']} training, {first['validation']} validation and {first['test']} test "
        f"runs{repeated}"
    )


def split_note(result: Comparison) -> str:
    """It starts with a space."""
    if not (result.split_settings and result.settings.grouped):
        return ""
    return (
        f" At {counted(result.split_settings, 'setting')} that no model could do without (such as a design's "
        "centre), replicates were held out one at a time."
    )


def preparing(dataset: Dataset, result: Comparison) -> str:
    """What was done to the training runs of each split. It starts with a space."""
    scales, name = result.scales, dataset.spec.label
    sentences = [
        f" {listed(map(name, rows['response']))} {'were' if len(rows) > 1 else 'was'} modelled on the "
        f"{link} scale, so predictions are medians."
        for link, rows in scales[scales["transform"] != "none"].groupby("transform")
    ]
    if len(censored := scales["response"][scales["censored"] > 0]):
        sentences.append(
            f" Values of {listed(map(name, censored))} at a floor or ceiling were taken as censored."
        )
    if scales["filled"].any():
        sentences.append(" Missing factors were filled by regression on the others.")
    if dataset.spec.block:
        sentences.append(
            f" Each {name(dataset.spec.block)} had its own offset, and predictions are for an average one."
        )
    return "".join(sentences)


def protocol_note(result: Comparison, tunings: Sequence[str] = ()) -> str:
    """The protocol with its budgets, and each way in which it is weaker than the default."""
    settings = result.settings
    sentences = [f"Scored by {protocol(result)}.{split_note(result)}"]
    if not settings.grouped:
        sentences.append("Runs were split at random, so replicates can make scores optimistic.")
    if settings.protocol != "k-fold" and settings.repeats == 1:
        sentences.append("One split gives a less certain score than cross-validation.")
    searches = [
        search(settings, method) for method in tunings or [str(settings.tuning)] if method in ("ga", "optuna")
    ]
    if searches:
        sentences.append(f"Tuned by {' and by '.join(searches)}.")
    if not settings.nested and (searches or len(result.tuned)):
        sentences.append(
            "Tuning was not nested: it saw the runs that are scored, so tuned scores are optimistic."
        )
    return " ".join(sentences)


def search(settings: CompareSettings, method: str) -> str:
    if method == "optuna":
        return f"Optuna's TPE with {settings.trials} trials"
    return (
        f"a genetic algorithm with {settings.ga.population} candidates for "
        f"{settings.ga.generations} generations"
    )


def methods(dataset: Dataset, result: Comparison) -> list[Block]:
    """What a paper says. `details` has the rest."""
    settings, names = result.settings, _singles(result)
    sources: dict[Citation | str, list[str]] = {}
    for name in names:
        sources.setdefault(SOURCES.get(name, name), []).append(label(name))
    models: list[Inline] = []
    for source, labels in sources.items():
        models += [
            "; " if models else " These were compared: ",
            *cited(listed(labels), source if isinstance(source, Citation) else None),
        ]
    scoring = cited(
        f"All models were scored on the same splits, by {protocol(result)}",
        references.CROSS_VALIDATION if settings.protocol == "k-fold" else None,
    )
    coding = " Categories were coded as 0/1 columns." if dataset.schema.levels else ""
    tuned = cited(
        f" {tuning(result).removesuffix('.')}",
        references.OPTUNA if settings.tuning == "optuna" and len(result.tuned) else None,
    )
    tests = cited(
        f" {testing(result).removesuffix('.')}", references.CORRECTED_T if len(result.splits) > 1 else None
    )
    rest = f". {grouping(dataset, result)} {scaling(result)}{coding}{preparing(dataset, result)}"
    return [
        paragraph(Strong("Models."), *models, ".", *tuned, f". {choosing(result)}"),
        paragraph(
            Strong("Scores."),
            " ",
            *scoring,
            f"{rest} {measures(result)}",
            *tests,
            *cited(", with p-values adjusted for the number of pairs", references.HOLM),
            f". {intervals(settings)}",
        ),
    ]


def details(result: Comparison) -> list[Block]:
    rows = int(result.metrics["n"].max())
    blocks: list[Block] = [
        paragraph("The models were as follows, with their options as a study file names them."),
        Bullets([_model(name, result.settings, rows) for name in _singles(result)]),
    ]
    favoured = any(name in MODELS and MODELS[name].favour > 1 for name in _singles(result))
    blending = (
        f"The weights of “{label('auto')}” are least-squares weights, shrunk towards weights from each "
        f"model's own error{' that favour Gaussian processes' if favoured else ''}. Small weights were "
        "dropped, as was any model that is erratic between the studied combinations."
    )
    return blocks if result.small_design else [*blocks, paragraph(blending)]


def _singles(result: Comparison) -> list[str]:
    return [name for name in result.metrics["model"].unique() if name != "auto"]


def grouping(dataset: Dataset, result: Comparison) -> str:
    if dataset.groups.is_unique:
        return "No setting was repeated."
    if not result.settings.grouped:
        return "Runs were split at random, so replicates could fall on both sides of a split."
    if group := dataset.spec.group:
        same = "sample" if len(group) > 3 else listed(map(dataset.spec.label, group))
        return f"Runs with the same settings, or the same {same}, formed a set that was never split."
    return f"Runs with the same settings were held out together.{split_note(result)}"


def scaling(result: Comparison) -> str:
    steps = ["Scaling"]
    steps += ["tuning"] if result.settings.nested and len(result.tuned) else []
    steps += ["early stopping"] if len(result.losses) else []
    return f"{listed(steps)} used training runs only."


def _model(name: str, settings: CompareSettings, rows: int) -> Paragraph:
    if name not in MODELS:
        return paragraph(Strong(name), ": an estimator supplied by the authors, used as given.")
    given = settings.options.get(name, {})
    model = make(name, **given)
    searched = model.space.keys() - given.keys() if settings.tuning in ("ga", "optuna") else set()
    searched |= {
        key for options in model.shortlist for key in options if settings.tuning == "light"
    } - given.keys()
    parts: list[Inline] = []
    for key, value in model.get_params().items():
        if key in searched:
            span = _range(model.space[key]) if settings.tuning != "light" else ""
            parts += [", " if parts else "; ", Code(key), f" tuned{span}"]
        elif key != "random_state" and value is not None:
            parts += [", " if parts else "; ", Code(f"{key} = {value}")]
    return paragraph(Strong(label(name)), f": {model.summary(rows)}", *parts, ".")


def _range(dimension: Dimension) -> str:
    if isinstance(dimension, Choice):
        return f" among {'/'.join(map(str, dimension.values))}"
    return f" in {dimension.low:g}–{dimension.high:g}" + (" (log)" if dimension.log else "")


def tuning(result: Comparison) -> str:
    settings = result.settings
    where = (
        "by their squared error on inner folds of each split's training runs"
        if settings.nested
        else "once, on all runs, so that the scores of tuned models are optimistic"
    )
    if settings.tuning == "default" or result.tuned.empty:
        return "No options were tuned."
    if settings.tuning == "light":
        tuned = listed(map(label, result.tuned["model"].unique()))
        return f"The options of {tuned} were picked from a short list {where}."
    ga = settings.ga
    detail = (
        f"tournaments of {ga.tournament}, uniform crossover at {ga.crossover:g}, mutation at "
        f"{ga.mutation:g} per gene, one elite; a candidate far behind the best stopped early"
        if settings.tuning == "ga"
        else "median pruning after each fold"
    )
    return f"Options were tuned by {search(settings, str(settings.tuning))} ({detail}), {where}."


def choosing(result: Comparison) -> str:
    settings, name = result.settings, f"“{label('auto')}”"
    use = "it" if settings.use == "auto" else f"{label(settings.use)}, as the study asks"
    how = (
        f"A small design has too few runs to choose among models, so {name} is the {label('surface')}."
        if result.small_design
        else f"{name} is one of them or a weighted mean of several, chosen by their errors on inner folds, "
        "afresh in each split and from training runs alone."
    )
    return f"{how} All predictions use {use}, refitted to all runs."


def measures(result: Comparison) -> str:
    averaged = ", and then averaged over the repeats" if result.settings.repeats != 1 else ""
    return f"R² is 1 − SSE/SST. Each score was computed over all test runs{averaged}."


def testing(result: Comparison) -> str:
    test = "the corrected resampled t-test" if len(result.splits) > 1 else "a paired t-test on squared errors"
    return f"Models were compared in pairs by {test}."


def intervals(settings: CompareSettings) -> str:
    return f"The {percent(settings.coverage)} prediction intervals come from the errors on test runs."
