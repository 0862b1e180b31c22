import os
from importlib import import_module

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def keras(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_BACKEND", os.environ.get("KERAS_BACKEND", "jax"))
        patch.setenv("KERAS_HOME", str(tmp_path_factory.mktemp("keras")))
        return import_module("keras")


@pytest.fixture
def runs():
    """90 synthetic runs: a category, two numbers, and two responses on very different scales."""
    random = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "heat": random.uniform(150, 200, 90),
            "binder": random.choice(["soft", "hard", "沥青"], 90),
            "dose": random.uniform(0, 1e-3, 90),
        }
    )
    heat, dose, hard = (X["heat"] - 175) / 25, X["dose"] * 1e3, X["binder"] == "hard"
    return X, pd.DataFrame({"large": 1e9 * (5 + heat + hard), "small": 1e-6 * (dose + heat**2 / 2)})
