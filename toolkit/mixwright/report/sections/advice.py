"""What a failed check means, and what to do about it."""

import pandas as pd

from ...models import label
from ...study.spec import Spec
from ..blocks import Paragraph, Strong, paragraph
from ..words import listed

# These cast doubt on the scores themselves, so they are repeated on the first page.
SERIOUS = ("leaking_factor", "shuffled_control")

ADVICE = {
    "beats_mean": (
        "No better than the mean",
        "The factors do not predict it, or there are too few runs to show that they do. Look for a factor "
        "that is missing, or add runs.",
    ),
    "shuffled_control": (
        "Skill on a shuffled response",
        "A model scored above zero on values dealt out by chance, so related rows sit on both sides of a "
        "split. Set group in the study, and keep grouped = true.",
    ),
    "leaking_factor": (
        "Possible leak",
        "The factor in brackets alone gives the response almost exactly. If it is measured with the "
        "response or computed from it, move it to descriptors and run again.",
    ),
    "overfitting": (
        "Overfitting",
        "The model fits its own rows much better than new ones. Quote only the scores here, never the fit "
        "to all rows, and read fine detail in its explanations as noise. More runs would help most.",
    ),
    "parameter_count": (
        "More parameters than rows",
        "The data alone do not fix such a model, so it may change with the seed. Prefer a smaller one if it "
        "scores as well.",
    ),
    "tuned_edge": (
        "A tuned value at the edge of its range",
        "A better value may lie beyond it. Try one under [compare.options].",
    ),
    "normal_residuals": (
        "Errors that are not normal",
        "A few large errors, or a floor or ceiling, can cause this. The intervals here do not assume "
        "normality; use them and the percentile errors rather than a multiple of the RMSE, and look at the "
        "worst rows in predictions.csv.",
    ),
    "residual_trend": (
        "Errors that follow a factor",
        'The model misses part of the effect of the factor in brackets. Try effort = "thorough", or add runs '
        "along that factor.",
    ),
    "kept_correlations": (
        "A lost correlation",
        "The predictions are less closely tied to the response in brackets than the measurements are, so "
        "something outside the factors moves both. Recipes that trade one against the other may be too "
        "hopeful.",
    ),
    "replicate_scatter": (
        "Error out of step with replicate scatter",
        "Above twice the scatter, new settings will help more than replicates, and a factor may be "
        "missing. Below the scatter, the score is too good to be true: look for a leak, or for rows that "
        "only seem to be replicates.",
    ),
}


def advice(spec: Spec, failures: pd.DataFrame) -> Paragraph:
    """For the rows of `checks` that failed one check."""
    check = failures["check"].iloc[0]
    title, text = ADVICE[check]
    name = label if check == "parameter_count" else spec.label
    places = [
        spec.label(row.response) + (f" ({name(row.subject)})" if row.subject else "")
        for row in failures.itertuples()
    ]
    return paragraph(Strong(f"{title}: "), f"{listed(places)}. {text}")
