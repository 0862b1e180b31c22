"""What a very large table leaves out to save time, tried here with small limits."""

import numpy as np
import pandas as pd
import pytest

from mixwright.models import gaussian_process, make, trees
from mixwright.stages.compare import folds
from mixwright.stages.compare.plan import make_plan
from samples import quick_study


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((600, 2)), columns=["a", "b"])
    return frame.assign(y=np.sin(4 * frame["a"]) + frame["b"] + 0.05 * random.normal(size=600))


def test_models_are_chosen_on_a_sample_that_keeps_a_rare_response_and_scored_on_every_row(frame, monkeypatch):
    monkeypatch.setattr(folds, "MOST_TRIAL_ROWS", 100)
    study = quick_study(
        frame.assign(rare=frame["a"][:20] ** 2 + frame["y"]), ["y", "rare"], compare={"models": ["linear"]}
    )
    for split in make_plan(study.dataset, {}).splits:
        for fold in split.inner:
            assert fold.among.sum() == 120 and fold.among[:20].all()
            assert not ((fold.train | fold.test) & (split.test | ~fold.among)).any()
    scores = study.compare().metrics.query("model == 'auto'")
    assert scores["n"].tolist() == [600, 20] and scores["skilful"].all()


@pytest.mark.parametrize("name", ["gp", "rf"])
def test_a_model_that_sees_a_share_of_the_rows_still_fits_and_says_so(frame, name, monkeypatch):
    for module, limit, rows in [(gaussian_process, "MOST_CENTRES", 70), (gaussian_process, "MOST_ROWS", 300)]:
        monkeypatch.setattr(module, limit, rows)
    monkeypatch.setattr(trees, "MOST_DRAWN", 300)
    model = make(name).fit(frame[["a", "b"]][:500], frame["y"][:500])
    assert model.score(frame[["a", "b"]][500:], frame["y"][500:]) > 0.97
    assert "300" in model.summary(500)
