"""An appendix that answers the REFORMS and DOME checklists from the run, by item number.

REFORMS: Kapoor et al., Science Advances 10(18):eadk3452 (2024). DOME: Walsh et al., arXiv:2006.16189.
"""

from collections.abc import Collection
from typing import Any

import pandas as pd

from ...models import label
from ...report.document import Block, Heading, Ref, paragraph
from ...study.dataset import Dataset
from ...tables.layout import Column
from ...tables.table import Table
from ...text import counted, listed, number, percent
from . import Comparison, methods
from .methods import protocol, sample_note

OPEN = "Open: "

# Item, topic, and either the name of a fact in `_facts` or what the authors must add.
REFORMS = (
    ("1a", "Population", OPEN + "say which materials and conditions the claims are about."),
    ("1b", "Why that population", OPEN + "say why it was chosen."),
    ("1c", "Why machine learning", OPEN + "say what the models are for."),
    ("2a", "Data set", "dataset"),
    ("2b", "Code", "code"),
    ("2c", "Computing", "computing"),
    ("2d", "Instructions", OPEN + "deposit a README with the study file and the data."),
    ("2e", "Script", "script"),
    ("3a", "Source of the data", "source"),
    ("3b", "Sampling frame", OPEN + "say how the settings were chosen."),
    ("3c", "Fitness of the data", OPEN + "say why these data suit the task."),
    ("3d", "Outcomes", "outcomes"),
    ("3e", "Sample size", "size"),
    ("3f", "Missing data", "missing"),
    ("3g", "Representativeness", OPEN + "say why the runs stand for the population of 1a."),
    ("4a", "Exclusions", "exclusions"),
    ("4b", "Corrupt values", "corrupt"),
    ("4c", "Transformations", "encoding"),
    ("5a", "Models", "models"),
    ("5b", "Why these models", "range"),
    ("5c", "Evaluation", "protocol"),
    ("5d", "Selection", "selection"),
    ("5e", "Tuning", "tuning"),
    ("5f", "Baselines", "baselines"),
    ("6a", "Training and test kept apart", "apart"),
    ("6b", "Dependent rows", "grouping"),
    ("6c", "Legitimate inputs", "leaks"),
    ("7a", "Metrics", "metrics"),
    ("7b", "Uncertainty", "uncertainty"),
    ("7c", "Statistical tests", "tests"),
    (
        "8a",
        "External validity",
        OPEN + "report new experiments; mixwright confirm compares them with the predictions.",
    ),
    ("8b", "Limits", "limits"),
)
DOME = (
    ("1.1", "Provenance", "source"),
    ("1.2", "Splits", "protocol"),
    ("1.3", "Redundancy between splits", "grouping"),
    ("1.4", "Availability of data", "dataset"),
    ("2.1", "Algorithm", "models"),
    ("2.2", "Meta-predictions", "selection"),
    ("2.3", "Encoding", "encoding"),
    ("2.4", "Parameters", "parameters"),
    ("2.5", "Features", "features"),
    ("2.6", "Fitting", "fitting"),
    ("2.7", "Regularisation", "regularisation"),
    ("2.8", "Availability of configuration", "script"),
    ("3.1", "Interpretability", "interpretability"),
    ("3.2", "Output", "outcomes"),
    ("3.3", "Execution time", OPEN + "time a run on your own machine."),
    ("3.4", "Availability of software", "code"),
    ("4.1", "Evaluation method", "protocol"),
    ("4.2", "Performance measures", "metrics"),
    ("4.3", "Comparison", "baselines"),
    ("4.4", "Confidence", "uncertainty"),
    ("4.5", "Availability of evaluation", "raw"),
)


def checklists(
    dataset: Dataset, result: Comparison, stages: Collection[str], info: dict[str, Any]
) -> list[Block]:
    facts = _data_facts(dataset, result, info) | _model_facts(dataset, result)
    explained = "explain" in stages
    facts["interpretability"] = (
        "Explained by SHAP values and interactions." if explained else "Not explained in this run."
    )
    reforms = _table(
        "reforms", "REFORMS", REFORMS, facts, "Kapoor et al., Science Advances 10(18):eadk3452, 2024"
    )
    # DOME asks much that REFORMS does, and an answer stands once.
    earlier = {fact: f"See REFORMS {item}." for item, _, fact in reversed(REFORMS) if fact in facts}
    dome = _table("dome", "DOME", DOME, facts | earlier, "Walsh et al., arXiv:2006.16189")
    text = " answer two reporting checklists from this run. Only the authors can answer what is marked open."
    heading = Heading("Reporting checklists", 1)
    return [heading, paragraph(Ref(reforms), " and ", Ref(dome), text), reforms, dome]


def _table(name: str, title: str, items: tuple, facts: dict[str, str], source: str) -> Table:
    rows = [
        (item, topic, answer if answer.startswith(OPEN) else facts[answer]) for item, topic, answer in items
    ]
    columns = [Column(key, key.capitalize(), kind="text") for key in ("item", "topic", "answer")]
    frame = pd.DataFrame(rows, columns=["item", "topic", "answer"])
    return Table(
        name,
        f"The {title} checklist",
        frame,
        columns,
        f"Items are numbered as for {source}; the wording is ours.",
    )


def _data_facts(dataset: Dataset, result: Comparison, info: dict[str, Any]) -> dict[str, str]:
    spec, left_out = dataset.spec, dataset.left_out()["row"].nunique()
    gaps = dataset.frame[[*spec.factors, *spec.responses]].isna().to_numpy().mean()
    source = "Synthetic stand-in data. " if spec.synthetic else ""
    return {
        "dataset": (
            f"results/data.csv, SHA-256 {info['data_hash'][:12]}…. {OPEN}deposit it, and give its DOI."
        ),
        "code": f"mixwright {info['mixwright']} (MIT licence); run.json lists each library's version.",
        "computing": f"Ordinary processors, with no accelerator. {OPEN}name the machine.",
        "script": (
            "mixwright run on the study file repeats every result; run.json holds all settings and the seed."
        ),
        "source": source
        + (f"{spec.credit.rstrip('.')}. " if spec.credit else "")
        + f"{OPEN}say when and how they were measured.",
        "outcomes": f"Regression on {listed(map(spec.heading, result.models))}.",
        "size": sample_note(spec, result.metrics),
        "missing": f"{percent(gaps)} of the cells of factors and responses. "
        + (
            "Factors were filled in for training only."
            if result.scales["filled"].any()
            else "Nothing was imputed."
        ),
        "exclusions": (
            f"{counted(left_out, 'run')} lacked a value that some response needed. No outlier was removed."
            + (
                f" {counted(dataset.unselected, 'run')} did not meet the study's conditions."
                if dataset.unselected
                else ""
            )
        ),
        "corrupt": "A cell that is neither a number nor a declared gap stops the run; none did.",
        "features": (
            f"{counted(len(spec.factors), 'factor')}, named beforehand; none was selected from the data."
        ),
        "limits": (
            f"Settings outside the studied ranges or far from the studied combinations. {OPEN}add other "
            "limits."
        ),
        "raw": "results/predictions.csv has every test prediction, with its row and fold.",
    }


def _model_facts(dataset: Dataset, result: Comparison) -> dict[str, str]:
    settings, spec = result.settings, dataset.spec
    used = result.metrics[result.metrics["model"] == settings.use]
    names = [label(name) for name in result.metrics["model"].unique() if name != "auto"]
    fits = [
        f"{spec.label(row.response)} {number(row.train_r2, 2)} and {number(row.r2, 2)}"
        for row in used.itertuples()
    ]

    def failing(check: str, none: str, some: str) -> str:
        rows = result.checks[(result.checks["check"] == check) & (result.checks["status"] == "fail")]
        return f"{some} {listed(map(spec.label, rows['response']))}." if len(rows) else none

    return {
        "encoding": (
            ("Categories became 0/1 columns. " if dataset.schema.levels else "")
            + f"Numbers were scaled on training runs.{methods.preparing(dataset, result)}"
        ),
        "models": f"{listed(names)}; the methods give their options.",
        "range": "They range from simple to flexible, and the data decide among them.",
        "protocol": f"By {protocol(result)}.",
        "selection": methods.choosing(result),
        "tuning": methods.tuning(result),
        "baselines": "The mean and a quadratic response surface, on the same splits. "
        + failing("beats_mean", "Every response has a usable model.", "There is no usable model of"),
        "apart": methods.scaling(result) + ("" if settings.nested else " Tuning saw all runs."),
        "grouping": methods.grouping(dataset, result),
        "leaks": failing(
            "leaking_factor", "No single factor gives a response away.", "A factor may give away"
        )
        + f" {OPEN}confirm that each factor is known before the test.",
        "metrics": "R², RMSE, MAE, MAPE, bias and percentile errors. Selection is by squared error.",
        "uncertainty": (
            f"{'The SD of each score over folds, and p' if len(result.splits) > 1 else 'P'}rediction "
            "intervals."
        ),
        "tests": f"{methods.testing(result)} Holm's adjustment was applied.",
        "parameters": failing(
            "parameter_count",
            "No model in use has a fixed count above the number of runs.",
            "There are more than runs for",
        ),
        "fitting": f"R² on training runs and on test runs: {'; '.join(fits)}.",
        "regularisation": "Each model's own, with the options that the methods state.",
    }
