"""From a table to a finished report, against ROBERT; and the peak memory of each example's run."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_path

from .harness import Row, example, measured_command, mixwright, ratio

PEER = "robert==2.1.2"
RUN = "run study.toml --out results"


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as temporary:
        folders = {name: Path(temporary, name) for name in ("slump", "suzuki", "strength", "peer")}
        for folder in folders.values():
            folder.mkdir()
        peer = folders.pop("peer")
        for name, folder in folders.items():
            mixwright(f"init --example {name}", folder)
        mixwright(RUN, folders["suzuki"])  # Numba compiles once for each installation, and is not timed.
        for name, folder in folders.items():
            seconds, peak = mixwright(RUN, folder)
            again, _ = mixwright(RUN, folder, cold=False)
            measured = f"{seconds:.1f} s and {peak:.2f} GB; {again:.1f} s when repeated"
            yield Row(f"Default run of the {name} example, to HTML", measured, "under 2 GB", peak < 2)
        yield against_robert(folders["slump"], peer)


def against_robert(folder: Path, peer: Path) -> Row:
    """ROBERT models one response and ends in a PDF, so ours ends in one too, and is timed per response."""
    seconds, _ = mixwright(f"{RUN} --format pdf", folder)
    scores = pd.read_csv(folder / "results/results/metrics.csv").query("model == 'auto'")
    rmse = scores["rmse"].iloc[-1]
    peer_seconds, peer_rmse = robert(peer)
    work = (
        f"Table to PDF report, concrete_slump, per response (strength RMSE {rmse:.2f}, ROBERT "
        f"{peer_rmse:.2f} MPa)"
    )
    return ratio(work, seconds / len(scores), peer_seconds, "ROBERT", 21, rmse <= peer_rmse)


def robert(folder: Path) -> tuple[float, float]:
    """Its seconds, and its best cross-validated RMSE. Its pinned libraries need their own environment."""
    home = user_cache_path("mixwright") / "peers" / "robert"
    python = str(home / "bin" / "python")
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True, capture_output=True)
    names = ["No", "cement", "slag", "ash", "water", "sp", "coarse", "fine", "slump", "flow", "strength"]
    table = example("concrete_slump.csv").set_axis(names, axis=1).drop(columns=["slump", "flow"])
    table.to_csv(folder / "slump.csv", index=False)
    command = [python, "-m", "robert", "--csv_name", "slump.csv", "--y", "strength", "--names", "No"]
    seconds, _ = measured_command(command, cwd=folder, stderr=subprocess.DEVNULL)
    log = (folder / "PREDICT" / "PREDICT_data.dat").read_text()
    return seconds, min(float(value) for value in re.findall(r"fold CV.*RMSE = ([\d.]+)", log))
