import io
import shutil
import subprocess

import pandas as pd
import pytest


@pytest.fixture
def r(tmp_path):
    """Runs R code on a frame named d, and returns the data frame that the code ends with."""
    if not shutil.which("Rscript"):
        pytest.skip("R is the reference here, and Rscript is not on the path")

    def run(frame, code):
        frame.to_csv(tmp_path / "d.csv", index=False)
        script = f'd <- read.csv("d.csv", stringsAsFactors = TRUE)\nwrite.csv({{{code}}}, row.names = FALSE)'
        (tmp_path / "check.R").write_text(script)
        done = subprocess.run(["Rscript", "check.R"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout))

    return run


@pytest.fixture
def mixes(slump):
    """The slump table under names that R can use."""
    names = ["cement", "slag", "ash", "water", "sp", "coarse", "fine", "slump", "flow", "strength"]
    return slump.drop(columns="No").set_axis(names, axis=1)
