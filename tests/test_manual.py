"""Every example in the manual runs, on a small synthetic table that has the columns which they name."""

import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import mixwright as mw
from mixwright.cli import main, parser
from mixwright.rbridge import shapviz_missing
from mixwright.studyfile.validation import normalised, validated
from samples import needs_quarto

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
FACTORS = ["Cement", "Water", "Binder"]
STUDY = """
data = "lab.csv"
effort = "quick"
synthetic = true
factors = { Cement = { goal = "min" }, Water = {}, Binder = {} }
responses = { Strength = { goal = "max" } }
compare = { models = ["gp", "svr", "rf", "dnn"], folds = 3, options.dnn = { max_epochs = 3 } }
design = { generations = 5 }
"""


def blocks(page, language):
    return re.findall(rf"^```{{?{language}}}?\n(.*?)^```$", PAGES[page], re.M | re.S)


def commands(page):
    """Less those that need a cluster."""
    return [line for line in re.findall(r"^    mixwright (.*)", PAGES[page], re.M) if "--cluster" not in line]


@pytest.fixture
def frame(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Mix": range(24), "Binder": ["lime", "slag"] * 12})
    frame[["Cement", "Water"]] = random.uniform([200, 150], [400, 220], (24, 2)).round()
    frame["Strength"] = (25 * frame.Cement / frame.Water + random.normal(0, 1, 24)).round(1)
    frame["Slump"] = (frame.Water / 10 + random.normal(0, 1, 24)).round(1)
    frame = frame.assign(Flow=2 * frame.Slump + random.normal(0, 3, 24), Cost=frame.Cement / 10)
    monkeypatch.chdir(tmp_path)
    for name in ("lab.csv", "measured.csv"):
        frame.to_csv(name, index=False)
    frame.to_excel("runs.xlsx", index=False)
    frame.rename(columns={"Slump": "Slump (cm)"}).to_excel("lab.xlsx", index=False)
    Path("scores.csv").write_text("Response,Model,R2,RMSE\nStrength,GP,0.90,3.2\n")
    Path("summary.csv").write_text("Variable,Mean,SD\nStrength,40.0,10.1\n")
    pd.read_csv("scores.csv").to_excel("tables.xlsx", index=False)
    Image.new("RGB", (60, 40)).save("waterfall.png")
    return frame


def given(frame):
    """The names that the examples leave to the reader."""
    X, encoder = (
        frame[FACTORS],
        make_column_transformer((OneHotEncoder(), ["Binder"]), remainder="passthrough"),
    )
    model = make_pipeline(encoder, Ridge()).fit(X, frame.Strength)
    scores = {
        "response": "y",
        "model": "GP",
        "rmse": 1.0,
        "rmse_sd": 0.1,
        "r": 0.5,
        "low": 0,
        "high": 1,
        "p": 0.1,
    }
    return {
        "mw": mw,
        "frame": frame,
        "Y": frame[["Strength", "Slump"]],
        "measured": frame.Strength,
        "predicted": model.predict(X),
        "scores": pd.DataFrame([scores]),
        "summary_frame": pd.read_csv("summary.csv"),
        **dict.fromkeys(["X", "X_train", "new", "new_rows"], X),
        **dict.fromkeys(["model", "my_pipeline", "your_model"], model),
    }


@needs_quarto
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") and page != "tutorial.md"])
def test_the_python_examples_run(page, frame, monkeypatch):
    code = "\n".join(blocks(page, "python"))
    if "shapviz" in code and (reason := shapviz_missing()):
        pytest.skip(reason)
    names = given(frame)
    Path("study.toml").write_text(blocks(page, "toml")[0] if page == "plan.md" else STUDY, encoding="utf-8")
    if "results" in code:
        names["results"] = mw.run("study.toml", out="results", formats="none", progress=False, jobs=1)
    if "keras." in code:
        monkeypatch.setenv("KERAS_BACKEND", "jax")
        code = f"import keras\n{code}"
    exec(compile(code, page, "exec"), names)


def test_the_tutorial_ends_with_a_recipe_that_is_truly_good(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = PAGES["tutorial.md"], {}
    runpy.run_path(ROOT / "docs" / "generate.py")["followed"](page, names)
    assert names["ours"].Flow >= 180 and names["ours"].Strength > 0.97 * names["best"]
    assert "Synthetic" in Path("table-1.tex").read_text(encoding="utf-8")
    for line in blocks("tutorial.md", "sh")[0].splitlines():
        parser().parse_args(shlex.split(line)[1:])


def headings(path):
    """As GitHub makes anchors of them."""
    titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    path = ROOT / page if page == "README.md" else ROOT / "docs" / page
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", PAGES[page]):
        target = path.parent / file if file else path
        assert target.exists() and (not anchor or anchor in headings(target)), f"{file}#{anchor}"


def test_the_readme_links_every_page():
    assert not [page for page in PAGES if page != "README.md" and f"(docs/{page})" not in PAGES["README.md"]]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_the_commands_run(page, frame):
    shutil.copytree(ROOT / "data" / "printed", "data/printed")
    for line in commands(page):
        verb, *words = shlex.split(line)
        if verb == "confirm":
            Path("study.toml").write_text(STUDY)
            mw.run("study.toml", out="results", formats="none", progress=False, jobs=1)
        words = [str(each) for word in words for each in (Path().glob(word) if "*" in word else [word])]
        briefly = ["--only", "describe", "--format", "none"] if verb == "run" else []
        assert main([verb, *words, *briefly]) in ((0, 1) if verb == "audit" else (0,))


@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "toml")])
def test_the_study_files_are_valid(text):
    keys = normalised({"factors": ["x"], "responses": ["y"]} | tomllib.loads(text))
    keys.pop("data", None)  # Loading resolves a list of files first.
    assert validated(keys).model_fields_set == set(keys)


@needs_quarto
def test_the_r_examples_run(frame):
    if reason := shapviz_missing():
        pytest.skip(reason)
    data = 'new_mixes <- concrete <- read.csv("lab.csv")[c("Cement", "Water", "Slump", "Flow", "Strength")]'
    own = "my_frame <- data.frame(Slump = 1:2, RMSE = c(0.1, 0.2))"
    code = [text for text in blocks("r.md", "r") if "install" not in text]
    explained = mw.explain(lambda X: X.to_numpy() ** 2, frame[["Cement", "Water"]])
    explained.save_rds("set.rds")
    explained[0].save_rds("strength.rds")
    Path("examples.R").write_text("\n".join([data, own, *code]))
    done = subprocess.run(["Rscript", "examples.R"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
