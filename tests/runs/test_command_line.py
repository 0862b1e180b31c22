import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from mixwright import cli
from samples import needs_quarto

RUN = "run study.toml --out results --jobs 1 --format none"
PROMISED = {
    "summary": "variable n mean sd min max",
    "correlations": "x y method r p n",
    "pca": "component eigenvalue share",
    "predictions": "response model repeat fold row measured predicted",
    "metrics": "response model r2 rmse mae mape p95",
    "shap": "response row factor value shap",
    "designs": "Cement SLUMP(cm) role extrapolated",
}


def csv(text):
    return pd.read_csv(io.StringIO(text))


@needs_quarto
def test_the_slump_example_runs_from_init_to_a_report(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert command("init --example slump")[0] == 0
    status, output, _ = command("run study.toml --out results --effort quick --format html,docx,pdf")
    assert status == 0 and "28-day strength is predicted very well" in output
    out = tmp_path / "results"
    for name, columns in PROMISED.items():
        frame = pd.read_csv(out / "results" / f"{name}.csv")
        assert len(frame) and set(columns.split()) <= set(frame)
    for name in (
        "report.html",
        "report.docx",
        "tables.docx",
        "tables.xlsx",
        "tables/scores.tex",
        "confirm.csv",
    ):
        assert (out / name).stat().st_size > 200
    assert not [path for path in out.rglob("*") if path.suffix in (".pickle", ".pkl")]
    run = json.loads((out / "run.json").read_text())
    assert (run["format"], run["seed"], run["settings"]["effort"]) == (2, 42, "quick")
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(out / "report.pdf").pages).split())
    for words in ("What to make next", "5-fold cross-validation", "REFORMS", run["data_hash"][:12]):
        assert words in text
    assert "?@" not in text and str(tmp_path) not in text
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_dir() or path.name[0] == ".") == [
        "results"
    ]


def test_predict_and_confirm_work_from_the_folder(lab, command):
    assert command(RUN)[0] == 0
    Path("new.csv").write_text("binder;Heat;Water\nSlag;15,0;15\nlime;40;15\n")
    predicted = csv(command("predict results new.csv --csv")[1])
    assert list(predicted)[3:] == ["Strength", "Strength low", "Strength high", "extrapolated"]
    assert predicted["Strength low"][0] < 34 < predicted["Strength high"][0]  # 2 · 15 + 4.
    assert predicted["extrapolated"].tolist() == [False, True]
    assert "90% prediction interval" in " ".join(command("predict results new.csv")[1].split())
    Path("new.csv").write_text("Binder,Heat,Water\nclay,15,15\n")
    status, _, message = command("predict results new.csv")
    assert status == 2 and '"lime", "slag"' in message
    Path("tested.csv").write_text("Binder,Heat,Water,Strength\nslag,15,15,33\nslag,15,15,35\n")
    status, output, _ = command("confirm results tested.csv --csv --out confirmed")
    assert status == 0 and csv(output)["predicted"][0] == pytest.approx(predicted["Strength"][0])
    assert (
        list(Path("confirmed/figures").glob("*.png"))
        and command("confirm results tested.csv --out confirmed")[0] == 2
    )


def test_describe_needs_no_study_and_says_how_it_read_the_file(lab, command):
    _, output, notes = command("describe lab.csv --csv")
    summary = csv(output).set_index("variable")
    np.testing.assert_allclose(summary["sd"], pd.read_csv("lab.csv").std(numeric_only=True))
    assert "separated by commas" in notes and '"Binder" is text' in notes


def test_audit_exits_with_1_only_on_a_disagreement(lab, command):
    Path("scores.csv").write_text("Model,RMSE,MAE\nA,2.10,1.60\nB,3.00,2.20\n")
    assert command("audit scores.csv")[0] == 0
    Path("scores.csv").write_text("Model,RMSE,MAE\nA,2.10,2.90\nB,3.00,2.20\n")
    status, output, _ = command("audit scores.csv --csv")
    assert status == 1 and {"check", "place", "printed", "recomputed", "verdict"} <= set(csv(output))


def test_audit_expands_a_pattern_that_the_shell_left(lab, command):
    Path("scores1.csv").write_text("Model,RMSE,MAE\nA,2.10,1.60\nB,3.00,2.20\n")
    Path("scores2.csv").write_text("Model,RMSE,MAE\nC,2.10,2.90\nD,3.00,2.20\n")
    assert command("audit scores*.csv")[0] == 1
    assert 'no file "marks*.csv"' in command("audit marks*.csv")[2]


def test_a_windows_code_page_stops_no_output(tmp_path, monkeypatch):
    (tmp_path / "lab.csv").write_text("强度,x\n-1,2\n-3,4\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert cli.main(["describe", str(tmp_path / "lab.csv"), "--csv"]) == 0
    assert "强度" in sys.stdout.buffer.getvalue().decode()


def test_without_a_goal_the_design_is_skipped_and_the_run_says_how_to_add_one(lab, command):
    Path("study.toml").unlink()
    assert command("init lab.csv --responses strength")[0] == 0
    status, output, _ = command(f"{RUN} --effort quick --only design")
    assert status == 0 and "goal" in output and not Path("results/results/designs.csv").exists()


def test_without_quarto_everything_but_word_and_pdf_is_written(lab, command, monkeypatch, recwarn):
    monkeypatch.setenv("PATH", str(lab))
    status, _, message = command("run study.toml --out results --only describe --jobs 1 --format html,pdf")
    assert status == 0 and "needs Quarto" in message
    assert Path("results/report.html").exists() and not Path("results/report.pdf").exists()


def test_a_table_too_small_to_model_is_still_described(lab, command):
    pd.concat([pd.read_csv("lab.csv")[:4]] * 3).to_csv("lab.csv", index=False)
    status, output, _ = command(RUN)
    assert status == 0 and "4 independent runs" in " ".join(output.split())
    assert len(pd.read_csv("results/results/summary.csv")) == 3
    assert command("predict results lab.csv")[0] == 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run absent.toml --out results", "absent.toml"),
        ("run study.toml --out results --only compair", 'Did you mean "compare"'),
        ("run study.toml --out results --format word", '"docx"'),
        ("run study.toml --out results --jobs 0", "at least 1"),
        ("init lab.csv", "--responses"),
        ("init --example slum", 'Did you mean "slump"'),
        ("predict . lab.csv", "no run.json"),
        ("describe .", "folder"),
    ],
)
def test_a_mistake_gets_one_message(lab, command, line, words):
    status, output, message = command(line)
    assert (status, output, message.count("\n")) == (2, "", 1) and words in message


def test_help_and_import_load_no_heavy_library():
    script = "import sys, mixwright.cli as c; c.parser().format_help(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "argparse" in loaded and not {"numpy", "pandas", "sklearn", "keras", "matplotlib"} & set(loaded)
