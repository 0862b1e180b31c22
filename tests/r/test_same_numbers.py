"""One study from the command line, Python and R, each with a cache of its own."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import mixwright as mw
from mixwright.explanation import ExplanationSet

STUDY = """
data = "runs.csv"
effort = "quick"
factors = ["catalyst", "t_res", "temperature", "catalyst_loading"]
responses = { yld = { goal = "max" }, ton = { goal = "max" } }
compare = { models = ["gp"], folds = 3 }
explain = { models = ["gp", "quadratic"] }
"""

# The same study as a formula. The numbers are written by R, so they have crossed in both directions.
IN_R = """
runs <- read.csv("runs.csv")
results <- mixwright::mw_run(
  cbind(yld, ton) ~ ., runs, goals = c(yld = "max", ton = "max"), effort = "quick",
  compare = list(models = "gp", folds = 3), explain = list(models = c("gp", "quadratic"))
)
tables <- c(results[c("correlations", "metrics", "predictions", "shap_interactions", "designs")])
tables$new <- predict(results, runs[1:5, 1:4])
for (name in names(tables)) write.csv(tables[[name]], file.path("r", name), row.names = FALSE)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from conftest import example

    folder = tmp_path_factory.mktemp("study")
    example("suzuki_case1.csv").to_csv(folder / "runs.csv", index=False)
    (folder / "study.toml").write_text(STUDY)
    return folder


@pytest.fixture(scope="module")
def results(folder):
    return mw.run(folder / "study.toml", jobs=1, progress=False)


def finished(command, folder, cache):
    environment = os.environ | {"MIXWRIGHT_CACHE": str(folder / cache)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr


def test_the_command_line_python_and_r_agree(folder, results):
    (folder / "r").mkdir()
    options = ["--out", "out", "--format", "none", "--jobs", "1"]
    finished([sys.executable, "-m", "mixwright", "run", "study.toml", *options], folder, "cache-1")
    finished(["Rscript", "-e", IN_R], folder, "cache-2")
    written = list((folder / "r").iterdir())
    assert len(written) == 6
    new = pd.read_csv(folder / "runs.csv").iloc[:5, :4]
    for found in (results, mw.load(folder / "out")):
        tables = found.frames | {"new": found.predict(new)}
        for path in written:
            ours, theirs = tables[path.name], pd.read_csv(path)
            assert list(theirs) == list(ours)
            numbers = list(ours.select_dtypes("number"))
            # Inside R, its own OpenBLAS answers some of NumPy's calls, and rounds differently.
            pd.testing.assert_frame_equal(
                theirs[numbers], ours[numbers], check_dtype=False, rtol=1e-7, atol=1e-10
            )


def test_a_set_of_explanations_takes_responses_or_models(results):
    assert ExplanationSet.of(results).responses == ["yld", "ton"]
    models = ExplanationSet.of(results, ["ton"], ["gp", "quadratic"])
    assert models.responses == ["ton, gp", "ton, quadratic"]
    assert (models[1].values == results.explanation("ton", "quadratic").values).all()
