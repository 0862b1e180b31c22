import numpy as np
import pytest
from scipy import stats

from mixwright.models.fitted import FittedModel, Scale
from mixwright.models.intervals import Band
from mixwright.models.surrogate import Surrogate
from mixwright.space.region import Region

X = np.zeros((1, 1))
SIZE = np.array([1 / stats.t.ppf(0.95, 30)])


def constant(centre, scale):
    surrogate = Surrogate(np.array([centre]))
    return FittedModel("", surrogate, Band(below=SIZE, above=SIZE), Region(X, (0,)), 1, 0, True, scale=scale)


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        (Scale(), [0.5, -0.5, 1.5]),
        (Scale(low=0), [0.5, 0, 1.5]),
        (Scale("log"), np.exp([0.5, -0.5, 1.5])),
        (Scale("logit", 0, 100), 100 / (1 + np.exp([-0.5, 0.5, -1.5]))),
    ],
)
def test_predictions_intervals_and_draws_follow_the_scale(scale, expected):
    model = constant(0.5, scale)
    np.testing.assert_allclose(model.with_interval(X, 0.9)[:, 0], expected)
    draws = model.draws(X, 20_000, np.random.default_rng(0))
    np.testing.assert_allclose(np.quantile(draws, [0.5, 0.05, 0.95]), expected, rtol=0.03, atol=0.03)
    assert scale.linked(model.predict(X)) == pytest.approx(0.5)


def test_the_chance_of_a_limit_is_the_share_of_draws_that_meet_it():
    model = constant(0.2, Scale(low=0))
    draws = model.draws(X, 50_000, np.random.default_rng(0))
    for low, high in [(0, np.inf), (0.1, 0.7), (-np.inf, 0), (-np.inf, -1)]:
        share = np.mean((draws >= low) & (draws <= high))
        assert model.chance(X, low, high)[0] == pytest.approx(share, abs=0.01)
