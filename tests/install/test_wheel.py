"""Installs into clean environments, so it needs a package index and has its own target: `make test-install`.

MIXWRIGHT_PYTHONS may list other interpreters to try, separated by spaces.
"""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
PYTHONS = os.environ.get("MIXWRIGHT_PYTHONS", "").split() or [sys.executable]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize("python", PYTHONS)
def test_the_wheel_and_a_git_url_run_the_example_without_r_keras_or_quarto(python, wheel, tmp_path):
    run(python, "-m", "venv", tmp_path / "env")
    programs = tmp_path / "env" / "bin"
    bare = {"PATH": str(programs), "HOME": str(tmp_path), "MIXWRIGHT_CACHE": str(tmp_path / "cache")}
    sources = {"wheel": [wheel]}
    if (ROOT / ".git").exists():
        sources["git"] = ["--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}"]
    for name, source in sources.items():
        run(programs / "pip", "install", "--quiet", *source)
        assert "jax" not in run(programs / "pip", "list").stdout
        (folder := tmp_path / name).mkdir()
        run("mixwright", "init", "--example", "slump", cwd=folder, env=bare)
        run("mixwright", "run", "study.toml", "--out", "results", cwd=folder, env=bare)
        assert (folder / "results" / "report.html").exists() and (folder / "results" / "tables.docx").exists()
        scores = pd.read_csv(folder / "results" / "results" / "metrics.csv")
        assert scores.query("model == 'auto'")["r2"].max() > 0.99
        assert pd.read_csv(folder / "results" / "results" / "not_modelled.csv").empty
