"""Tables, figures and awkward texts that the tests of tables and reports share."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright.figures.saving import font_families
from mixwright.figures.style import Plot, panels
from mixwright.report.quarto import missing_quarto
from mixwright.tables import Column, Table, table

needs_quarto = pytest.mark.skipif(missing_quarto() is not None, reason=str(missing_quarto()))
needs_chinese_font = pytest.mark.skipif(len(font_families()) == 1, reason="no Chinese font is installed")

AWKWARD = [
    *("=1+1", "+1", "- item", "1. one", "<script>alert(1)</script>", "a|b", "$x_1$ & 5%", "@fig-x"),
    *("{{< include x >}}", "{{< env HOME >}}", "`{python} 6*7`", "`r 6*7`", "```", ":::", "<r>x</r>"),
    *(
        "*a* _b_ [x](y)",
        r"#h \n \input{x}",
        'a -- b ... "q"',
        "it's -? ~ ^a^",
        "#let // /* <a>",
        "&amp; 25 °C m³",
    ),
]


def squeezed(text):
    """Formats differ in where they break lines."""
    return "".join(text.split())


def scores():
    frame = pd.DataFrame(
        {
            "response": ["Slump"] * 3 + ["Strength"] * 3,
            "model": ["Mean", "GP", "SVR"] * 2,
            "r2": [-0.02, 0.512, 0.43, -0.1, 0.998, np.nan],
            "rmse": [8.81, 6.1, 16.7, 0.0712, 0.0031, 0.02],
            "sd": [1.2, 0.5, 11, 0.01, 0.001, np.nan],
            "bias": [1.25, -10.5, 0.75, 100.5, 2.5, 3.5],
            "low": [-1.0, -20, -13, 0, 1, 2],
            "high": [3, 14.5, 5, 101, 4, 5],
            "p": [1e-6, 0.04, 0.5, 1, 0.2, np.nan],
        }
    )
    columns = [
        Column("model", "Model", kind="text"),
        Column("r2", "R²", best="max", decimals=3, spanner="Fit"),
        Column("rmse", "RMSE", spread="sd", scale="group", best="min", spanner="Fit"),
        Column("bias", "Bias", "kg/m³", interval=("low", "high"), decimals=2),
        Column("p", "p", kind="p"),
    ]
    return Table("scores", "Scores at 25 °C", frame, columns, "n = 103.", "response")


def awkward_table():
    frame = pd.DataFrame({"text": AWKWARD, "n": range(len(AWKWARD))})
    return table(frame, "Awkward", name="../../awkward")


def big_table(rows=70, columns=24):
    values = np.random.default_rng(0).normal(0, 50, (rows, columns))
    names = [f"Factor{number}" for number in range(columns)]
    return table(pd.DataFrame(values, [f"Mix{row}" for row in range(rows)], names), "Big", name="big")


def draw_line(label):
    figure, (axes,) = panels(height=1.2)
    axes.plot([1e-5, 1e7], [-2, 1])
    axes.set(xscale="log", xlabel=label)
    return figure


def line_plot(label="x", caption="A line", **fields):
    return Plot("line", caption, partial(draw_line, label), **fields)


def synthetic(name):
    """A small made-up table with a known truth."""
    return mw.read(Path(__file__).with_name("synthetic") / f"{name}.csv")


def quick_study(frame, responses, **keys):
    """The responses are the last columns, and the others are the factors."""
    keys.setdefault("factors", [name for name in frame if name not in [*responses, keys.get("block")]])
    return mw.Study(frame, responses=responses, effort="quick", jobs=1, progress=False, **keys)
