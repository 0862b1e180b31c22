"""The experiment that is found in a table: what was set, measured or computed, and what is bookkeeping."""

import itertools

import numpy as np
import pandas as pd
import pytest

from mixwright.schema import Schema
from mixwright.stats.leaks import giving_away
from mixwright.studyfile.loading import from_frame


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def grid(copies=1, **levels):
    frame = pd.DataFrame(itertools.product(*levels.values()), columns=list(levels))
    return frame.loc[frame.index.repeat(copies)].reset_index(drop=True)


def scattered(rng, rows, names="abc"):
    return pd.DataFrame(rng.uniform(10, 50, (rows, len(names))).round(1), columns=list(names))


def composite():
    axial = 1.68 * np.vstack([np.eye(3), -np.eye(3)])
    coded = np.vstack([list(itertools.product([-1, 1], repeat=3)), axial, np.zeros((6, 3))])
    return pd.DataFrame(coded * [10, 5, 1] + [60, 30, 7], columns=["Temp", "Time", "pH"]).round(2)


def found(frame, rng):
    noise = {} if "y" in frame else {"y": rng.normal(50, 5, len(frame)).round(2)}
    return from_frame(frame.assign(**noise), responses="y").spec


L9 = grid(A=[1, 2, 3], B=[1, 2, 3]).eval("C = (A + B) % 3 + 1").eval("D = (A + 2 * B) % 3 + 1")
DESIGNS = {
    "replicated": lambda rng: grid(3, Temp=[120, 140, 160], Speed=[100, 150, 200, 250]),
    "shuffled": lambda rng: grid(3, Temp=[120, 140, 160], Speed=[100, 150]).sample(frac=1, random_state=1),
    "composite": lambda rng: composite(),
    "orthogonal": lambda rng: L9,
    "categories": lambda rng: grid(4, Soil=["sand", "clay"], Treatment=list("pqr")),
    "repeated at random points": lambda rng: scattered(rng, 15).loc[np.arange(45) // 3],
}


@pytest.mark.parametrize("design", DESIGNS)
def test_what_was_measured_beside_a_design_is_no_factor(rng, design):
    frame = DESIGNS[design](rng)
    measured = {name: rng.normal(20, 2, len(frame)).round(2) for name in ("m1", "m2")}
    assert list(found(frame.assign(**measured), rng).factors) == list(frame)


def test_a_result_that_follows_from_scattered_settings_is_no_factor(rng):
    frame = scattered(rng, 40)
    softening = (frame["a"] - frame["b"] / 2 + rng.normal(0, 2, 40)).round(1)
    assert list(found(frame.assign(Soft=softening), rng).factors) == list("abc")


SETTINGS = DESIGNS | {
    "scattered": lambda rng: scattered(rng, 30),
    "categories, then numbers": lambda rng: (
        grid(5, u=list("pq"), v=list("rs"))
        .sample(frac=1, random_state=1, ignore_index=True)
        .join(scattered(rng, 20))
    ),
    "levels drawn at random": lambda rng: pd.DataFrame(
        rng.choice([2, 4, 6], (60, 2)), columns=["u", "v"]
    ).join(scattered(rng, 60, "a")),
    "a series for each sample": lambda rng: grid(4, u=[5, 10, 15], v=[2, 4, 6]).assign(
        t=np.sort(rng.uniform(1, 99, (9, 4))).ravel().round(1)
    ),
    "a mixture": lambda rng: pd.DataFrame(rng.dirichlet([3] * 4, 40).round(3), columns=list("abcd")),
    "a replaced share": lambda rng: grid(Ash=[0, 40, 80, 120], Age=[7, 28, 90]).eval(
        "Cement = 400 - Ash * Ash / 90"
    ),
    "half of a factorial": lambda rng: grid(2, A=[-1, 1], B=[-1, 1]).eval("C = A * B"),
    "kelvins": lambda rng: grid(T=[298.15, 323.15, 373.15], Speed=[355, 500, 710], Dose=[0.075, 0.125, 0.45]),
}


@pytest.mark.parametrize("kind", SETTINGS)
def test_settings_stay_as_they_are(kind):
    for rng in map(np.random.default_rng, range(3)):
        frame = SETTINGS[kind](rng)
        kinds = {name: "number" if frame[name].dtype.kind in "if" else "category" for name in frame}
        assert {name: factor.kind for name, factor in found(frame, rng).factors.items()} == kinds


def test_columns_that_take_a_few_patterns_are_one_material(rng):
    sieves = np.array([[7, 40, 13], [9, 40, 4], [9, 74, 44], [9, 78, 26]])
    frame = grid(3, Viscosity=[408.5, 414, 676.5], g=range(4), Content=[4.5, 5, 5.5, 6, 6.5])
    frame["Gmm"] = np.repeat(rng.normal(2.45, 0.03, 60), 3).round(3)
    frame["Voids"] = rng.normal(4, 1, 180).round(2)
    names = [f"Passing {size}" for size in (200, 4, 38)]
    frame[names] = sieves[frame.pop("g")]
    dataset = from_frame(frame.assign(y=rng.random(180)).drop([5, 17, 90]), responses="y")
    assert dict(zip(dataset.schema.names, dataset.schema.counts, strict=True)) == {
        "Viscosity": 3,
        "Content": 0,
        "Gradation": 4,
    }
    assert dataset.spec.factors["Gradation"].columns == names


def test_a_dose_given_again_in_other_units_is_no_factor(rng):
    frame = scattered(rng, 40)
    frame.insert(2, "per a", 1400 * frame["b"] / frame["a"] * rng.choice([1, 1.02], 40))
    assert list(found(frame, rng).factors) == list("abc")


def test_a_material_that_has_a_name_goes_by_it(rng):
    frame = grid(Binder=["SK70", "ES90", "SBS"], Content=[4, 5, 6, 7])
    frame["Penetration"] = frame["Binder"].map({"SK70": 68, "ES90": 87, "SBS": 55})
    assert list(found(frame, rng).factors) == ["Binder", "Content"]


def test_of_settings_and_their_ratio_only_the_ratio_goes(rng):
    frame = pd.DataFrame({"P/W": 10 * rng.integers(8, 25, 30), "v/mm/s": 50 * rng.integers(9, 25, 30)})
    frame["t/um"] = rng.choice([30, 40, 50], 30)
    frame.insert(0, "E/J.mm-3", (1e4 * frame["P/W"] / frame["v/mm/s"] / frame["t/um"]).round(1))
    assert list(found(frame, rng).factors) == ["P/W", "v/mm/s", "t/um"]


@pytest.mark.parametrize(
    ("columns", "block"),
    [
        (
            {"StdOrder": range(20, 0, -1), "PtType": [1] * 8 + [-1] * 6 + [0] * 6, "Blocks": [1, 2] * 10},
            "Blocks",
        ),
        ({"Std": range(20, 0, -1), "Type": ["Factorial"] * 8 + ["Axial"] * 6 + ["Center"] * 6}, None),
        ({"Pattern": ["+-+"] * 8 + ["a00"] * 6 + ["000"] * 6, "Day": [1, 2] * 10}, "Day"),
        ({"Versuch": range(1, 21), "Author": list("pqrs") * 5}, None),
    ],
)
def test_bookkeeping_is_no_factor_and_a_block_stays_a_block(rng, columns, block):
    spec = found(pd.DataFrame(columns).join(composite()), rng)
    assert (list(spec.factors), spec.block, spec.group) == (["Temp", "Time", "pH"], block, [])


@pytest.mark.parametrize(
    ("run", "reading"), [("Condition", "Measurement"), ("组号", "次"), ("Lauf", "Messung")]
)
def test_readings_of_one_run_are_a_group(rng, run, reading):
    frame = grid(Temp=[120, 135, 150, 165], Speed=[100, 150, 200], **{reading: [1, 2, 3]})
    frame[run] = np.repeat(rng.permutation(12) + 1, 3)
    spec = found(frame, rng)
    assert (list(spec.factors), spec.group) == (["Temp", "Speed"], [run])


def test_a_factor_of_levels_1_2_3_is_no_counter_if_it_moves_the_response(rng):
    frame = grid(Temp=[120, 135, 150, 165], Speed=[100, 150, 200], Passes=[1, 2, 3])
    assert "Passes" in found(frame.assign(y=frame["Passes"] + rng.normal(0, 0.5, 36)), rng).factors


def test_too_few_groups_to_model_are_not_set(rng):
    frame = grid(2, Wear=[0, 0.1, 0.3], Depth=[0.25, 0.5], Feed=[7, 9, 11, 13])
    spec = found(frame.assign(Tool_ID=np.repeat([43, 53, 33, 13, 23, 81], 8)), rng)
    assert (list(spec.factors), spec.group) == (list(frame), [])


def test_an_id_that_alone_says_what_was_made_is_a_category(rng):
    spec = found(grid(Mix=[f"M{n}" for n in range(10)], Age=[7, 28, 90]), rng)
    assert (list(spec.factors), spec.group) == (["Mix", "Age"], [])


def test_factors_with_gaps_stay(rng):
    frame = scattered(rng, 200, "abcdefgh")
    assert list(found(frame.mask(rng.random(frame.shape) < 0.3), rng).factors) == list(frame)


def test_one_row_of_codes_costs_no_factor(rng):
    frame = scattered(rng, 40, "abcy")
    frame.loc[3] = 99999
    assert list(found(frame, rng).factors) == list("abc")


def accused(frame, y):
    return giving_away(frame.to_numpy(dtype=float), y.to_numpy(), Schema.of(frame))


@pytest.mark.parametrize(
    ("formula", "members"),
    [
        ("a * b * c / 900", "abc"),
        ("a / b ** 2 * 99", "ab"),
        ("(a + b + d) / 3", "abd"),
        ("a - d", "ad"),
        ("100 * (b - c) / b", "bc"),
    ],
)
def test_factors_that_give_a_response_away_are_named_despite_rounding_and_a_typo(rng, formula, members):
    true = pd.DataFrame(rng.uniform(10, 50, (40, 4)), columns=list("abcd"))
    y = true.eval(formula).round(2)
    y[7] *= 10
    assert accused(true.round(1), y) == list(members)


def test_a_clean_function_of_settings_is_not_accused(rng):
    design, points = grid(a=[1, 2, 3, 4], b=[10, 20, 30], c=[2, 5]), scattered(rng, 40)
    assert accused(design, design.eval("a * b / c")) == []
    assert accused(points, (points.eval("a * b") * rng.normal(1, 0.01, 40)).round(1)) == []
    assert accused(points, points.eval("3 * a + 0.7 * b - c")) == []
