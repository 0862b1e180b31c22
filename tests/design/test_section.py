import json
import pickle
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from design.known import cube, study
from mixwright.figures.recipes import radar_plot
from mixwright.figures.style import Plot
from mixwright.report.document import Paragraph, Ref
from mixwright.space.region import Region
from mixwright.stages.design.compute import design_study
from mixwright.stages.design.section import section
from mixwright.study.spec import Spec
from mixwright.tables.designs import recipes_table
from mixwright.tables.table import Table
from mixwright.workers import Workers

FUNCTIONS = {"y": lambda X: X[:, 0] + X[:, 1], "z": lambda X: X[:, 0] ** 2, "w": lambda X: X[:, 1] ** 2}
THREE = {"y": {"goal": "max", "label": "Yield"}, "z": {"goal": "min"}, "w": {"goal": 0.1}}
SHORT = {"generations": 10, "population": 20, "seeds": 2}
SPEC = Spec(factors={"Dose": {}}, responses={"a": {}, "b": {}, "c": {}})


def reported(factors, **keys):
    dataset, predictor = study(factors, FUNCTIONS, **{"design": SHORT, **keys})
    result = design_study(dataset, predictor, Workers())
    return result, section(dataset, result)


def words(blocks):
    parts = [part for block in blocks if isinstance(block, Paragraph) for part in block.parts]
    return "".join(part for part in parts if isinstance(part, str))


@pytest.mark.parametrize(
    ("factors", "keys"),
    [
        (cube(2).assign(kind=["A", "B"] * 31), {"responses": THREE}),
        (cube(11), {"responses": {"y": {"goal": "max"}, "z": {"max": 0.5}, "w": {}}}),
        (cube(2), {"responses": list(THREE), "settings": {"x1": {"goal": "min", "step": 0.5}}, "design": {}}),
    ],
)
def test_every_table_and_figure_is_referred_to_and_can_be_made(factors, keys):
    result, made = reported(factors, **keys)
    exhibits = [block for block in made.body if isinstance(block, Table | Plot)]
    parts = [part for block in made.body if isinstance(block, Paragraph) for part in block.parts]
    assert [part.target.name for part in parts if isinstance(part, Ref)] == [each.name for each in exhibits]
    assert len({each.name for each in exhibits}) == len(exhibits)
    for each in exhibits:
        assert pickle.loads(pickle.dumps(each)).figure().axes if isinstance(each, Plot) else each.to_html()
    assert "nan " not in words([*made.findings, *made.body, *made.methods, *made.details])
    plain = {name: value for name, value in asdict(result).items() if not isinstance(value, pd.DataFrame)}
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain


@pytest.mark.parametrize("skilful", [True, False])
def test_advice_from_a_model_no_better_than_the_mean_says_so(skilful):
    _, made = reported(cube(2), responses=THREE, skilful=skilful)
    table = next(block for block in made.body if isinstance(block, Table))
    for text in (words(made.findings), table.note):
        assert ("no usable model of Yield, z or w" in text) != skilful


def test_a_response_that_was_not_measured_near_the_recipes_is_named():
    dataset, predictor = study(cube(2), FUNCTIONS, responses=THREE | {"w": {}}, design=SHORT)
    predictor.models["w"] = replace(predictor.models["w"], region=Region(dataset.X / 5, (0, 0)))
    made = section(dataset, design_study(dataset, predictor, Workers()))
    assert "outside the region where w was measured" in words(made.findings)


def test_methods_give_the_runs_own_settings():
    _, made = reported(cube(2), responses=THREE, design=SHORT | {"mutation": 0.2, "crossover_index": 7})
    for phrase in (
        "population of 20",
        "probability 0.2 per factor",
        "index 7",
        "10 generations",
        "42 and 43",
    ):
        assert phrase in words(made.details)


def test_printed_recipes_keep_every_digit():
    recipes = pd.DataFrame({"role": ["A", "B"], "Dose": [1234.5625, 2.0]})
    assert "1234.5625" in recipes_table(SPEC, recipes).to_markdown()


def test_settings_that_a_spreadsheet_computed_are_cut_to_five_digits():
    text = recipes_table(
        SPEC, pd.DataFrame({"role": ["A", "B"], "Dose": [296.412536, 2.5420000001]})
    ).to_markdown()
    assert "296.41 " in text.replace("\u2007", " ") and "2.542" not in text


def test_a_radar_of_ratios_takes_reciprocals_where_less_is_better():
    recipes = pd.DataFrame({"role": ["A", "B"], "a": [5, 10], "b": [2, 8], "c": [4, 1]})
    plot = radar_plot(SPEC, recipes, {"a": "max", "b": "min", "c": "min"}, scale="ratio")
    assert plot.figure().axes[0].lines[0].get_ydata().tolist() == [0.5, 1, 0.25, 0.5]
    with pytest.raises(mw.MixwrightError, match="positive"):
        radar_plot(SPEC, recipes.assign(b=[-1, 2]), {"a": "max", "b": "min", "c": "min"}, scale="ratio")


def test_true_values_of_recommended_recipes_fall_inside_their_intervals():
    inside = []
    for seed in range(4):
        frame, rng = cube(2, 40, seed), np.random.default_rng(seed)
        truths = {"y": "sin(3 * x1) + x2", "z": "(x1 - 0.3) ** 2 + x2 ** 2"}
        noisy = {name: frame.eval(truth) + 0.05 * rng.normal(size=42) for name, truth in truths.items()}
        goals = {"y": {"goal": "max"}, "z": {"goal": "min"}}
        keys = {"factors": list(frame), "responses": goals, "effort": "quick", "jobs": 1, "progress": False}
        recipes = mw.Study(frame.assign(**noisy), **keys).design().designs
        for name, truth in truths.items():
            inside.append(recipes.eval(truth).between(recipes[f"{name} low"], recipes[f"{name} high"]).mean())
    assert np.mean(inside) >= 0.8


def test_a_response_with_no_usable_model_gets_no_prediction():
    keys = {
        "responses": {"y": {"goal": "max"}, "z": {}, "w": {"max": 2}},
        "formulas": {"twice": {"formula": "2 * z"}},
    }
    dataset, predictor = study(cube(2), FUNCTIONS, design=SHORT, **keys)
    for name in "zw":
        predictor.models[name] = replace(predictor.models[name], skilful=False)
    result = design_study(dataset, predictor, Workers())
    assert result.designs[["z", "z low", "z high", "twice"]].isna().all(axis=None)
    made = section(dataset, result)
    card = made.findings[-1].frame.set_index("property")["value"]
    assert card["z"] == card["twice"] == "no usable model" and card["w"].endswith("a guess")
    assert not made.digests.get("z")
