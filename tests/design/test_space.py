from itertools import product

import numpy as np
import pandas as pd
import pytest

from design.known import designed
from mixwright import MixwrightError
from mixwright.search import SearchPlan
from mixwright.search.nsga2 import search
from mixwright.space.space import Space
from mixwright.studyfile.validation import validated

PART = {"min": 0, "max": 80}
PLAN = SearchPlan(False, 40, 60, None, 0, 0.9, 15, 0.25, 20, "all")


def space_of(factors, **keys):
    return Space.of(validated({"factors": factors, "responses": {"y": {}}, **keys}))


@pytest.fixture
def space():
    factors = {"A": PART, "B": PART, "C": PART | {"step": 5}, "Kind": {"levels": ["soft", "hard"]}}
    cost = {"Cost": {"formula": "A + 9 * (Kind == hard)", "max": 50}}
    return space_of(factors, constraints=["A + B + C = 100", "A * B <= 1200"], formulas=cost)


def test_a_space_needs_no_data_and_no_model(space):
    X = space.recipes(space.random(500, np.random.default_rng(0)))
    a, b, c, hard = X[space.violation(X) == 0].T
    assert len(a) > 100 and set(hard) == {0, 1}
    np.testing.assert_allclose(a + b + c, 100)
    assert (c % 5 == 0).all() and (a * b <= 1200).all() and (a + 9 * hard <= 50).all()


def test_a_search_takes_any_objective_and_shows_it_allowed_recipes_only(space):
    def objective(X):
        assert not space.violation(X).any()
        return -X[:, [0]], np.zeros(len(X))

    best = search(space, objective, 1, PLAN, np.empty((0, 4)), [0]).front.X[0]
    assert (best[0], best[3]) == (50, 0)


@pytest.mark.parametrize(
    ("factor", "message"), [({"min": 0}, "needs both min and max"), ({"kind": "category"}, "List its levels")]
)
def test_without_data_a_factor_must_state_its_values(factor, message):
    with pytest.raises(MixwrightError, match=message):
        space_of({"A": factor})


@pytest.mark.parametrize(("keys", "on_the_shelf"), [({}, True), ({"step": 1}, False)])
def test_a_materials_property_keeps_to_the_materials_that_were_studied(keys, on_the_shelf):
    mixes = pd.DataFrame(product([408.5, 414, 676.5], [4.5, 5, 5.5, 6]), columns=["Viscosity", "Binder"])
    peak = {"y": lambda X: X[:, 1] - (X[:, 0] / 100 - 5) ** 2}
    best = designed(mixes, peak, responses={"y": {"goal": "max"}}, settings={"Viscosity": keys}).designs
    assert best["Viscosity"][0] == (414 if on_the_shelf else 500)
