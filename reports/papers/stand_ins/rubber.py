"""Made-up rubber binders: the trends that the paper describes, drawn through its four tested recipes.

Every coefficient here is invented. The noise is that of a mean of three tests, and is fitted to no score.
"""

import numpy as np
import pandas as pd
from scipy.interpolate import RBFInterpolator
from scipy.stats import qmc

from mixwright.arrays import Floats

from ..rubber_aging.ours import FACTORS, TARGETS
from ..rubber_aging.recipes import printed_recipes, studied_ranges

RUNS = 100
DECIMALS = (1, 0, 2, 0, 0, 2, 2, 2)
RELATIVE_NOISE = (0.04, 0.04, 0.015)


def records(seed: int) -> pd.DataFrame:
    """A Latin hypercube that reaches both ends of every stated range."""
    random, (low, high) = np.random.default_rng(seed), studied_ranges()
    shares = qmc.LatinHypercube(len(FACTORS), scramble=False, rng=random).random(RUNS)
    X = low + (high - low) * (shares - shares.min()) / np.ptp(shares)
    X = np.column_stack([x.round(places) for x, places in zip(X.T, DECIMALS, strict=False)])
    Y = noiseless(X) * (1 + random.normal(size=(RUNS, len(TARGETS))) * RELATIVE_NOISE)
    frame = pd.DataFrame(np.hstack([X, Y]), columns=[*FACTORS, *TARGETS])
    return frame.round(dict(zip(frame, DECIMALS, strict=True)))


def noiseless(X: Floats) -> Floats:
    """The trends, times a smooth correction that makes them meet the printed test values."""
    tested = printed_recipes("Test Value")
    at = _coded(tested[FACTORS].to_numpy())
    gaps = np.log(tested[TARGETS].to_numpy() / _trends(at))
    correction = RBFInterpolator(at, gaps, kernel="gaussian", epsilon=1.0, degree=0, smoothing=0.01)
    return _trends(_coded(X)) * np.exp(correction(_coded(X)))


def _coded(X: Floats) -> Floats:
    low, high = studied_ranges()
    return 2 * (X - low) / (high - low) - 1


def _trends(Z: Floats) -> Floats:
    rubber, mesh, agent, heat, time = Z.T
    rutting = 5.0 + 1.8 * np.tanh(1.3 * heat) + 0.8 * time + 0.75 * rubber + 0.35 * heat * time + 0.05 * mesh
    ductility = 17.5 - 4.6 * heat - 3.0 * time - 1.2 * rubber - 1.8 * rubber * heat + 0.3 * mesh
    moderate = np.exp(-(((heat + 0.1) / 0.7) ** 2))
    ratio = 72 + 13 * moderate + (3 + 1.5 * moderate) * agent - 7 * time - 9 * time**2 + 0.8 * rubber
    return np.column_stack([rutting, ductility, ratio])
