"""Tables of the explain stage. Each takes the dataset, the stage's result and, optionally, some responses."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ..frames import matching
from ..models import label
from ..shap.values import BLEND, LEVEL, Explanations
from ..study.dataset import Dataset
from ..text import counted, listed, number, percent
from .layout import Column
from .table import Table

Responses = Sequence[str] | None
FACTOR = Column("factor", "Factor", kind="text")
FEWEST_RANKED = 3  # Factors, for a rank correlation to mean anything.


def importance_table(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 12
) -> Table:
    """The mean |SHAP value| of the model in use, with its interval, beside that of each other model."""
    names = result.chosen(responses)
    how = result.models_of(names)
    models, erratic = list(how.model[~how.in_use].unique()), erratic_labels(how)
    frame = pd.concat([_importances(dataset, result, name, models, top) for name in names], ignore_index=True)
    columns = [
        FACTOR,
        Column("importance", "Mean |SHAP|", spanner="Model in use", scale="group", interval=("low", "high")),
        Column("share", "Share", "%", spanner="Model in use", decimals=0, missing=""),
        *(Column(f"model {m}", model_label(m), spanner="Compared models", scale="group") for m in models),
    ]
    sentences = [
        f"Brackets hold a {percent(LEVEL)} bootstrap interval over independent runs, for a fixed model. ",
        "Rank agreement is Spearman's correlation with the order of the model in use. "
        if models and len(dataset.spec.factors) >= FEWEST_RANKED
        else "",
        f"Erratic between the studied combinations, for at least one response: {erratic}. "
        if erratic
        else "",
        cut_short(dataset, top) + provenance(how) + caution(dataset, result, names),
    ]
    caption = "Importance of each factor: its mean absolute SHAP value"
    return Table("shap-importance", caption, frame, columns, "".join(sentences), group="response")


def agreement_table(dataset: Dataset, result: Explanations, responses: Responses = None) -> Table:
    """Spearman's correlation between each pair of models' importances."""
    names = result.chosen(responses)
    frame = _labelled(dataset, result.rank_agreement, names)
    frame = frame.assign(**{key: frame[key].map(model_label) for key in ("model", "other")})
    columns = [
        Column("model", "Model", kind="text"),
        Column("other", "Compared with", kind="text"),
        Column("spearman", "Rank agreement", decimals=2),
    ]
    note = (
        "Spearman's correlation between the mean absolute SHAP values of "
        f"{counted(len(dataset.spec.factors), 'factor')}. "
        f"{provenance(result.models_of(names))}{caution(dataset, result, names)}"
    )
    caption = "How alike the models order the factors"
    return Table("rank-agreement", caption, frame, columns, note, group="response")


def interaction_table(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 3
) -> Table:
    """The `top` pairs of factors for each response."""
    names = result.chosen(responses)
    frame = _labelled(dataset, result.interaction_strengths.groupby("response").head(top), names, result)
    columns = [
        FACTOR,
        Column("partner", "With", kind="text"),
        Column("strength", "Strength", scale="group"),
        Column("relative", "Relative strength", "%", decimals=0),
    ]
    note = (
        "Strength is twice the mean absolute SHAP interaction value, as in shapviz. "
        "Relative strength divides it by the top factor's mean absolute SHAP value. "
        + provenance(matching(result.models_of(names), in_use=True))
        + caution(dataset, result, names)
    )
    frame = frame.assign(relative=100 * frame.relative)
    return Table("shap-interactions", "The strongest interactions", frame, columns, note, group="response")


def other_importance_table(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 12
) -> Table:
    """Random-forest and permutation importance."""
    names = result.chosen(responses)
    ranked = result.other_importances.sort_values("permutation", ascending=False, kind="stable")
    frame = _labelled(dataset, ranked.groupby("response").head(top), names)
    columns = [
        FACTOR,
        Column("forest", "Random forest", "%", decimals=1),
        Column("permutation", "Rise in RMSE when shuffled", scale="group", spread="permutation_sd"),
    ]
    note = (
        f"Random forest: the share of the decrease in squared error in {counted(frame.trees.max(), 'tree')} "
        "fitted to the measurements, which favours factors with many distinct values. Rise in RMSE: mean ± "
        f"SD over {frame.shuffles.max()} shuffles, for the model in use, on "
        f"{count_span(frame.shuffled_rows)} that it was fitted to. It shows what the model relies on, "
        f"not what predicts new runs.{caution(dataset, result, names)} {cut_short(dataset, top)}"
    )
    caption = "Random-forest and permutation importance"
    frame = frame.assign(forest=100 * frame.forest)
    return Table("other-importances", caption, frame, columns, note.strip(), group="response")


def _labelled(
    dataset: Dataset, frame: pd.DataFrame, responses: Sequence[str], scaled: Explanations | None = None
) -> pd.DataFrame:
    """The rows of `responses` in their order, with labels for names, and the scale of any SHAP values."""
    frame = pd.concat([matching(frame, response=name) for name in responses], ignore_index=True)
    factors = {key: frame[key].map(dataset.spec.label) for key in ("factor", "partner") if key in frame}
    return frame.assign(
        response=frame.response.map(partial(scaled.heading, dataset) if scaled else dataset.spec.heading),
        **factors,
    )


def _importances(
    dataset: Dataset, result: Explanations, response: str, models: list[str], top: int
) -> pd.DataFrame:
    used, own = result.how(response).model, matching(result.shap_importance, response=response)
    others = own.pivot(index="factor", columns="model", values="importance").reindex(columns=models)
    frame = matching(own, model=used)[:top].join(others.add_prefix("model "), on="factor")
    frame = _labelled(dataset, frame.assign(share=100 * frame.share), [response], result)
    if not models or len(dataset.spec.factors) < FEWEST_RANKED:
        return frame
    pairs = matching(result.rank_agreement, response=response, model=used)
    # As text, these keep their own decimals and leave those of the importances alone.
    agreement = {f"model {name}": number(r, 2) for name, r in zip(pairs.other, pairs.spearman, strict=True)}
    last = {"response": frame.response[0], "factor": "Rank agreement", "importance": "", **agreement}
    return pd.concat([frame, pd.DataFrame([last])])


def model_label(name: str) -> str:
    return "Blend in use" if name == BLEND else label(name)


def provenance(how: pd.DataFrame) -> str:
    """Which rows and background these `explained_models` rest on, and which of them are sampled."""
    own, rest = how[how.in_use], how[~how.in_use]
    rows = count_span(own.rows)
    rows += f" in {count_span(own.groups, 'independent set')}" if (own.groups < own.rows).any() else ""
    rows += f", drawn from {count_span(own.available)}" if (own.rows < own.available).any() else ""
    rows += f" (other models: {count_span(rest.rows)})" if set(rest.rows) - set(own.rows) else ""
    sampled = listed(how.label[~how.exact].unique())
    kind = f"sampled estimates, with stored standard errors, for {sampled}" if sampled else "exact"
    return f"SHAP values are {kind}; {rows}; background of {count_span(own.background)}."


def caution(dataset: Dataset, result: Explanations, responses: Sequence[str]) -> str:
    """What a reader must know about the models that are shown for these responses. It starts with a space."""
    how = matching(result.models_of(responses), in_use=True)
    names, weak = how.response.map(dataset.spec.label), how.response.isin(result.unskilful)
    sentences = []
    if how.erratic.any():
        sentences.append(
            f" The model of {listed(names[how.erratic])} is erratic between studied combinations."
        )
    if weak.any():
        sentences.append(f" There is no usable model of {listed(names[weak])}, so this may be noise.")
    return "".join(sentences)


def erratic_labels(how: pd.DataFrame) -> str:
    return listed(map(model_label, how.model[how.erratic & ~how.in_use].unique()))


def cut_short(dataset: Dataset, top: int) -> str:
    count = len(dataset.spec.factors)
    return f"The first {top} of {count} factors are shown. " if count > top else ""


def count_span(counts: pd.Series, noun: str = "run") -> str:
    """103 runs, or 90 to 103 runs."""
    return ("" if counts.nunique() == 1 else f"{counts.min():,} to ") + counted(counts.max(), noun)
