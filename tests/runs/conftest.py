import numpy as np
import pandas as pd
import pytest

from mixwright.cli import main

STUDY = """
data = "lab.csv"
effort = "quick"
synthetic = true

[factors]
Water = { unit = "kg" }
Heat = { goal = "min" }
Binder = {}

[responses]
Strength = { unit = "MPa", goal = "max" }
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A working folder with a small synthetic study in it."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(10, 20, (40, 2)).round(1), columns=["Water", "Heat"])
    frame["Binder"] = ["lime", "slag"] * 20
    strength = 2 * frame["Heat"] - (frame["Water"] - 15) ** 2 / 3 + 4 * (frame["Binder"] == "slag")
    frame.assign(Strength=(strength + random.normal(0, 0.5, 40)).round(2)).to_csv(
        tmp_path / "lab.csv", index=False
    )
    (tmp_path / "study.toml").write_text(STUDY)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(capsys):
    """Runs a command line in this process, and returns its status, output and messages."""

    def run(line):
        return main(line.split()), *capsys.readouterr()

    return run
