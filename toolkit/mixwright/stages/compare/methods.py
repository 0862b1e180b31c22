"""How the models were scored, in the words that table notes, the methods and the checklists share."""

from collections.abc import Sequence

import pandas as pd

from ...models import label, make
from ...models.base import Choice, Dimension
from ...models.registry import MODELS
from ...report.document import Block, Bullets, Paragraph, Strong, paragraph
from ...study.dataset import Dataset
from ...study.spec import Spec
from ...text import counted, listed, percent
from . import CompareSettings, Comparison

TUNING = {"default": "Defaults", "light": "Short list", "ga": "Genetic algorithm", "optuna": "Optuna TPE"}


def sample_note(spec: Spec, metrics: pd.DataFrame) -> str:
    """n and, where it differs, the count of groups; by response where those differ."""
    sizes = {
        spec.label(row.response): f"{row.n:,}" + (f" in {row.groups:,} groups" if row.groups < row.n else "")
        for row in metrics.drop_duplicates("response").itertuples()
    }
    if len(set(sizes.values())) == 1:
        return f"n = {next(iter(sizes.values()))}."
    return f"n = {'; '.join(f'{size} for {name}' for name, size in sizes.items())}."


def protocol(result: Comparison) -> str:
    """Such as "5-fold cross-validation, repeated 3 times"."""
    settings, first = result.settings, result.splits.iloc[0]
    repeated = f", repeated {settings.repeats} times" if settings.repeats != 1 else ""
    if settings.protocol == "k-fold":
        singly = settings.folds == result.metrics["groups"].max() and result.small_design
        return f"{'leave-one-out' if singly else f'{settings.folds}-fold'} cross-validation{repeated}"
    if settings.protocol == "hold-out":
        return f"a hold-out of {first['train']} training and {first['test']} test rows{repeated}"
    return (
        f"a split into {first['train']} training, {first['validation']} validation and {first['test']} test "
        f"rows{repeated}"
    )


def split_note(result: Comparison) -> str:
    """It starts with a space."""
    if not (result.split_settings and result.settings.grouped):
        return ""
    return (
        f" The replicates of {counted(result.split_settings, 'setting')} that the study could not do "
        "without, such as a design's centre or a level's only setting, were held out one at a time."
    )


def preparing(dataset: Dataset, result: Comparison) -> str:
    """What was done to the training rows of each split. It starts with a space."""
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
        sentences.append(
            "Rows were split at random, ignoring groups, so replicates can make scores optimistic."
        )
    if settings.protocol != "k-fold" and settings.repeats == 1:
        sentences.append("One split gives a less certain score than cross-validation.")
    searches = [
        search(settings, method) for method in tunings or [str(settings.tuning)] if method in ("ga", "optuna")
    ]
    if searches:
        sentences.append(f"Tuned by {' and by '.join(searches)}.")
    if not settings.nested and (searches or len(result.tuned)):
        sentences.append(
            "Tuning was not nested: it saw the rows that are scored, so tuned scores are optimistic."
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
    names = [name for name in result.metrics["model"].unique() if name != "auto"]
    rows = int(result.metrics["n"].max())
    return [
        paragraph(
            f"{splitting(dataset, result)} Categories were coded as 0/1 columns. "
            f"{scaling(result.settings)}{preparing(dataset, result)} The models were:"
        ),
        Bullets([_model(name, result.settings, rows) for name in names]),
        paragraph(" ".join(filter(None, [tuning(result), choosing(result)]))),
        paragraph(f"{measures(result)} {testing(result)} {intervals(result.settings)}"),
    ]


def splitting(dataset: Dataset, result: Comparison) -> str:
    return (
        f"All models were scored on the same splits, by {protocol(result)} (seed {dataset.spec.seed}). "
        f"{grouping(dataset, result)}"
    )


def grouping(dataset: Dataset, result: Comparison) -> str:
    if not result.settings.grouped:
        return "Rows were split at random, so rows of one group could fall on both sides of a split."
    if group := dataset.spec.group:
        return (
            f"Rows with the same factor settings, or the same {listed(map(dataset.spec.label, group))}, "
            "were never split."
        )
    return f"Rows with the same factor settings stayed in one fold.{split_note(result)}"


def scaling(settings: CompareSettings) -> str:
    steps = "Scaling, tuning and early stopping" if settings.nested else "Scaling and early stopping"
    return f"{steps} used training rows only."


def _model(name: str, settings: CompareSettings, rows: int) -> Paragraph:
    if name not in MODELS:
        return paragraph(Strong(name), ": an estimator supplied by the authors, used as given.")
    given = settings.options.get(name, {})
    model = make(name, **given)
    searched = model.space.keys() - given.keys() if settings.tuning in ("ga", "optuna") else set()
    searched |= {
        key for options in model.shortlist for key in options if settings.tuning == "light"
    } - given.keys()
    options = [
        f"{key} tuned{_range(model.space[key]) if settings.tuning != 'light' else ''}"
        if key in searched
        else f"{key} = {value}"
        for key, value in model.get_params().items()
        if key != "random_state" and value is not None
    ]
    text = "; ".join(filter(None, [model.summary(rows), ", ".join(options)]))
    return paragraph(Strong(label(name)), f": {text}.")


def _range(dimension: Dimension) -> str:
    if isinstance(dimension, Choice):
        return f" among {'/'.join(map(str, dimension.values))}"
    return f" in {dimension.low:g}–{dimension.high:g}" + (" (log)" if dimension.log else "")


def tuning(result: Comparison) -> str:
    settings = result.settings
    where = (
        "by their squared error on inner folds of each split's training rows"
        if settings.nested
        else "once, on all rows, so that the scores of tuned models are optimistic"
    )
    if settings.tuning == "default" or (result.tuned.empty and settings.tuning != "light"):
        return "No options were tuned."
    if settings.tuning == "light":
        return f"Options marked as tuned were picked from a short list {where}."
    ga = settings.ga
    detail = (
        f"tournaments of {ga.tournament}, uniform crossover at {ga.crossover:g}, mutation at "
        f"{ga.mutation:g} per gene, one elite; a candidate far behind the best stopped early"
        if settings.tuning == "ga"
        else "median pruning after each fold"
    )
    return f"Options were tuned by {search(settings, str(settings.tuning))} ({detail}), {where}."


def choosing(result: Comparison) -> str:
    settings = result.settings
    use = "that choice" if settings.use == "auto" else f"{label(settings.use)}, as the study asks"
    if result.small_design:
        return (
            f"A small design has too few runs to choose among models, so “{label('auto')}” is the "
            f"{label('surface')}. Explanations, predictions and recipes use {use}, refitted to all rows."
        )
    return (
        f"“{label('auto')}” blends the models by their errors on inner folds: least-squares weights, shrunk "
        "towards weights from each model's own error that favour Gaussian processes. It drops small "
        "weights, and passes over any model that is erratic between the studied combinations. It was made "
        f"afresh in each split, from training rows alone. Explanations, predictions and recipes use {use}, "
        "refitted to all rows."
    )


def measures(result: Comparison) -> str:
    averaged = ", then averaged over repeats" if result.settings.repeats != 1 else ""
    return (
        "R² is 1 − SSE/SST. It, RMSE, MAE, MAPE, bias and the percentiles of the absolute error were "
        f"computed over all test rows of a repeat{averaged}."
    )


def testing(result: Comparison) -> str:
    test = (
        (
            "the corrected resampled t-test of Nadeau and Bengio, which allows for splits that share "
            "training rows"
        )
        if len(result.splits) > 1
        else "a paired t-test on the squared errors of the test groups"
    )
    return f"Models were compared pairwise by {test}, with Holm's adjustment."


def intervals(settings: CompareSettings) -> str:
    return (
        f"The {percent(settings.coverage)} prediction intervals come from the errors on test rows, whose "
        "size was modelled by the leverage of a row and by its prediction, separately above and below."
    )
