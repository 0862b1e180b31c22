"""Made-up SBS binders: the trends that the two papers describe, with their printed statistics.

Every coefficient here is invented. The noise is that of routine binder tests, and is fitted to no score.
"""

import re

import numpy as np
import pandas as pd

from mixwright.stats.pairs import correlation_matrix

from ..printed import Transcript
from ..sbs import LEVELS, MICROSTRUCTURE, TARGETS, factorial
from .calibration import calibrated, with_margin

PAPER = Transcript("sbs-inverse-design")
EXTRA_RUNS = 208
# How much each SBS type adds to: coarseness, styrene, butadiene, and the strength of the network.
GRADES = {
    "SBS-796": (-0.1, -0.3, 0.6, -0.1),
    "SBS-791H": (0.0, 0.0, 0.2, -0.2),
    "SBS-792": (-0.3, 0.5, -0.8, -0.3),
    "SBS-161B": (0.4, -0.1, 0.0, 0.6),
}


def records(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The full factorial, and the same with some of its runs made again."""
    random, grid = np.random.default_rng(seed), factorial()
    runs = pd.concat([grid, _repeated(grid, random)], ignore_index=True)
    raw, margins = _trends(runs, random), _margins()
    for name in MICROSTRUCTURE:
        runs[name] = with_margin(np.exp(raw[name].to_numpy()), len(grid), *margins[name])
    target = correlation_matrix(PAPER.correlations()).to_numpy()
    runs[TARGETS] = calibrated(raw[TARGETS].to_numpy(), len(grid), [margins[n] for n in TARGETS], target)
    return runs[: len(grid)].round(3), runs.round(3)


def _repeated(grid: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """Runs that keep the materials and dosages in equal shares, as sbs-multiscale reports them."""
    cells = [cell for _, cell in grid.groupby(["Base asphalt", "SBS type", "SBS dosage"])]
    half, least = len(cells) // 2, EXTRA_RUNS // len(cells)
    # Half of the cells take one run more, like the black squares of a chessboard.
    sizes = [least + (k // half + k // 4 + k) % 2 for k in range(len(cells))]
    return pd.concat([cell.sample(n, random_state=random) for cell, n in zip(cells, sizes, strict=True)])


def _margins() -> dict[str, list[float]]:
    """Each measured column's minimum, maximum, mean and SD in the paper's Table 5."""
    rows = PAPER.table("table-5").iloc[len(LEVELS) :, 1:].agg(" ".join, axis=1)
    numbers = [[float(text) for text in re.findall(r"[\d.]+", row)] for row in rows]
    return dict(zip([*MICROSTRUCTURE, *TARGETS], numbers, strict=True))


def _trends(runs: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """On arbitrary scales, and in logarithms for the microstructure."""
    dose, heat = (runs["SBS dosage"] - 5.25) / 2.25, (runs["Shear temperature"] - 180) / 10
    rate, time = 1 - np.exp(1 - runs["Shear rate"] / 2000), 1 - np.exp(1 - runs["Shear time"] / 30)
    soft = np.where(runs["Base asphalt"] == "SK70", 0.5, -0.5)
    coarse, styrene, butadiene, strength = np.array([GRADES[name] for name in runs["SBS type"]]).T
    swelling, filled = 0.4 * heat - 0.6 * heat**2, dose - 0.35 * dose**2
    noise = random.normal(size=(8, len(runs)))
    size = 0.4 * dose + coarse - 0.8 * rate - 0.6 * time - 0.1 * heat + 0.15 * noise[0]
    ps = 0.5 * dose + 0.6 * styrene + 0.2 * swelling + 0.2 * noise[1]
    pb = 0.4 * dose + 0.7 * butadiene + 0.3 * swelling - 0.2 * heat * time + 0.2 * noise[2]
    network = 0.5 * swelling + 0.5 * time + 0.3 * rate * (1 + 0.5 * dose) - 0.15 * size
    columns = [
        size,
        ps,
        pb,
        -0.2 * dose + 0.4 * coarse - 0.5 * rate - 0.3 * time + 0.25 * noise[3],
        -0.8 * filled - 0.9 * swelling - 0.7 * rate - 0.3 * styrene + 0.5 * soft + 0.14 * noise[4],
        1.1 * dose + network + 0.8 * strength + 0.1 * soft + 0.09 * noise[5],
        0.4 * filled + 0.9 * pb + 0.6 * network - 0.7 * soft - 0.1 * size + 0.14 * noise[6],
        1.1 * dose + 0.15 * dose**2 + 0.5 * ps + 0.4 * network + 0.5 * rate - 0.2 * heat + 0.1 * noise[7],
    ]
    return pd.DataFrame(dict(zip([*MICROSTRUCTURE, *TARGETS], columns, strict=True)))
