import os
from importlib.resources import files

import pandas as pd
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's own cache."""
    os.environ["MIXWRIGHT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


def example(name):
    return pd.read_csv(files("mixwright") / "examples" / name)


@pytest.fixture
def slump():
    return example("concrete_slump.csv")


@pytest.fixture
def suzuki():
    return example("suzuki_case1.csv")


@pytest.fixture
def strength():
    return example("concrete_strength.csv")
