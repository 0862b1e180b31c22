"""Tables of the explain stage. Each takes the dataset, the stage's result and, optionally, some responses."""

from collections.abc import Sequence

import pandas as pd

from ..explanation.stored import BLEND, Explanations, matching
from ..explanation.summaries import LEVEL
from ..models import label
from ..report.words import counted, listed
from ..study.dataset import Dataset
from .numbers import number, percent
from .table import Column, Table

Responses = Sequence[str] | None
FACTOR = Column("factor", "Factor", kind="text")


def importance_table(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 12
) -> Table:
    """The mean |SHAP value| of the model in use, with its interval, beside that of each compared model."""
    names = result.chosen(responses)
    how = result.explained_models[result.explained_models.response.isin(names)]
    models = list(how.model[~how.in_use].unique())
    frame = pd.concat([_importances(dataset, result, name, models, top) for name in names], ignore_index=True)
    columns = [
        FACTOR,
        Column("importance", "Mean |SHAP|", spanner="Model in use", scale="group", interval=("low", "high")),
        Column("share", "Share", "%", spanner="Model in use", decimals=0, missing=""),
        *(Column(f"model {name}", label(name), spanner="Compared models", scale="group") for name in models),
    ]
    note = (
        (
            f"Brackets hold a {percent(LEVEL)} bootstrap interval over groups of rows, with the model held "
            "fixed. "
        )
        + ("Rank agreement is Spearman's correlation with the order of the model in use. " if models else "")
        + f"{cut_short(dataset, top)}{provenance(result, names)}{caution(dataset, result, names)}"
    )
    caption = "Importance of each factor: its mean absolute SHAP value, in the response's units"
    return Table("shap-importance", caption, frame, columns, note, group="response")


def agreement_table(dataset: Dataset, result: Explanations, responses: Responses = None) -> Table:
    """Spearman's correlation between each pair of models' importances."""
    names = result.chosen(responses)
    frame = _labelled(dataset, result.rank_agreement, names)
    frame = frame.assign(**{key: frame[key].map(_model_label) for key in ("model", "other")})
    columns = [
        Column("model", "Model", kind="text"),
        Column("other", "Compared with", kind="text"),
        Column("spearman", "Rank agreement", decimals=2),
    ]
    note = (
        f"Spearman's correlation between the mean absolute SHAP values of {_factors(dataset)}. "
        f"{provenance(result, names)}{caution(dataset, result, names)}"
    )
    caption = "How alike the models order the factors"
    return Table("rank-agreement", caption, frame, columns, note, group="response")


def interaction_table(
    dataset: Dataset, result: Explanations, responses: Responses = None, top: int = 3
) -> Table:
    """The `top` pairs of factors for each response's model in use."""
    names = result.chosen(responses)
    frame = _labelled(dataset, result.interaction_strengths.groupby("response").head(top), names)
    columns = [
        FACTOR,
        Column("partner", "With", kind="text"),
        Column("strength", "Strength", scale="group"),
        Column("relative", "Relative to the top factor", "%", decimals=0),
    ]
    note = (
        "Strength is twice the mean absolute SHAP interaction value, as in shapviz, in the response's units. "
        "The last column divides it by the largest mean absolute SHAP value. "
        f"{provenance(result, names, others=False)}{caution(dataset, result, names)}"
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
        f"SD over {frame.shuffles.max()} shuffles, for the model in use, on {_rows(frame.shuffled_rows)} "
        "that it was fitted to. It shows what the model relies on, not what predicts new rows. "
        f"{cut_short(dataset, top)}{caution(dataset, result, names)}"
    )
    caption = "Random-forest and permutation importance"
    frame = frame.assign(forest=100 * frame.forest)
    return Table("other-importances", caption, frame, columns, note.strip(), group="response")


def provenance(result: Explanations, responses: Sequence[str], others: bool = True) -> str:
    """Which rows and background the SHAP values rest on, and which of them are sampled."""
    how = result.explained_models
    how = how[how.response.isin(responses) & (how.in_use | others)]
    own, rest = how[how.in_use], how[~how.in_use]
    text = (
        f"{_rows(own.rows)} in {_rows(own.groups, 'group')}"
        if (own.groups < own.rows).any()
        else _rows(own.rows)
    )
    text += f", drawn from {_span(own.available)}" if (own.rows < own.available).any() else ""
    if len(rest) and set(rest.rows) != set(own.rows):
        text += f" (other models: {_rows(rest.rows)})"
    sampled = listed(how.label[~how.exact].unique())
    exactness = (
        f"are sampled estimates for {sampled}, with standard errors in the results"
        if sampled
        else "are exact"
    )
    return f"SHAP values {exactness}; {text}; background of {_rows(own.background)}."


def caution(dataset: Dataset, result: Explanations, responses: Sequence[str]) -> str:
    weak = listed(dataset.spec.label(name) for name in responses if name in result.unskilful)
    return (
        f" No model was shown to beat the mean for {weak}, so what is shown for it may be noise."
        if weak
        else ""
    )


def cut_short(dataset: Dataset, top: int) -> str:
    return f"The first {top} of {_factors(dataset)} are shown. " if len(dataset.spec.factors) > top else ""


def _factors(dataset: Dataset) -> str:
    return counted(len(dataset.spec.factors), "factor")


def _span(counts: pd.Series) -> str:
    return f"{counts.min():,}" if counts.nunique() == 1 else f"{counts.min():,} to {counts.max():,}"


def _rows(counts: pd.Series, noun: str = "row") -> str:
    return counted(counts.max(), noun) if counts.nunique() == 1 else f"{_span(counts)} {noun}s"


def _model_label(name: str) -> str:
    return "Blend in use" if name == BLEND else label(name)


def _labelled(dataset: Dataset, frame: pd.DataFrame, responses: Sequence[str]) -> pd.DataFrame:
    """The rows of `responses` in their order, with labels in place of names."""
    frame = pd.concat([matching(frame, response=name) for name in responses], ignore_index=True)
    factors = {key: frame[key].map(dataset.spec.label) for key in ("factor", "partner") if key in frame}
    return frame.assign(response=frame.response.map(dataset.spec.heading), **factors)


def _importances(
    dataset: Dataset, result: Explanations, response: str, models: list[str], top: int
) -> pd.DataFrame:
    in_use, own = result.how(response).model, matching(result.shap_importance, response=response)
    others = own.pivot(index="factor", columns="model", values="importance").reindex(columns=models)
    frame = matching(own, model=in_use)[:top].join(others.add_prefix("model "), on="factor")
    frame = _labelled(dataset, frame.assign(share=100 * frame.share), [response])
    if not models or len(dataset.spec.factors) < 3:
        return frame
    pairs = matching(result.rank_agreement, response=response, model=in_use)
    # As text, these keep their own decimals and leave those of the importances alone.
    agreement = {f"model {name}": number(r, 2) for name, r in zip(pairs.other, pairs.spearman, strict=True)}
    last = {"response": frame.response[0], "factor": "Rank agreement", "importance": "", **agreement}
    return pd.concat([frame, pd.DataFrame([last])])
