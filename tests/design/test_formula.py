import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mixwright import MixwrightError
from mixwright.space.formula import parse_constraint, parse_formula
from mixwright.space.rules import Rules
from mixwright.studyfile.loading import from_frame

VALUES = {"a": 2, "b": 3, "a-b": 10, "Fly": 5, "Fly ash": 7, "Coarse Aggr.": 11, "SLUMP(cm)": 13}
VALUES |= {"水泥": 17, "水": 19, "7 day": 23, "28": 29, "min": 31, "Binder": 1}
NAMES = dict.fromkeys(VALUES, ()) | {"Binder": ("ES70", "SK 70")}
COLUMNS = {name: np.array([float(value)]) for name, value in VALUES.items()}


def value(text):
    return parse_formula(text, NAMES).evaluate(COLUMNS)[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + a * b", 7),
        ("12 / a / b", 2),
        ("-a^2", -4),
        ("a ** b ^ a", 512),
        ("a^-1", 0.5),
        ("1.5e2 + .5", 150.5),
        ("a-b", 10),
        ("a - b", -1),
        ("Fly ash-Fly", 2),
        ("Coarse Aggr.*2 + SLUMP(cm)", 35),
        ("（水泥−水）×2", -4),
        ("7 day + 7", 30),
        ("28 + '28'", 57),
        ('"Fly ash" + `fly` + FLY ASH', 19),
        ("min(min, b, 9) + max(a, b)", 6),
        ("log(exp(a)) + sqrt(abs(-9)) + log10(100)", 7),
        ("4 * (Binder == 'SK 70') + 8 * (Binder = ES70) - (Binder != ES70)", 3),
        ("(a > 0) + (b > 5) + 10 * (1 < a <= b) + 100 * (b < a < 9)", 11),
        ("max(a != 2, 0.1 + 0.2 = 0.3)", 1),
        ("a >= b", 0),
    ],
)
def test_formulas_have_their_hand_values(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["1 / (a - 2)", "log(-a)", "9^9^9^9", "log(-a) > 0", "(-8)^0.5"])
def test_arithmetic_without_a_finite_result_is_nan(text):
    assert math.isnan(value(text))


def test_a_chain_gives_one_constraint_for_each_relation():
    constraints = parse_constraint("1 ≤ a <= b > 5", NAMES)
    assert [each.excess.evaluate(COLUMNS)[0] for each in constraints] == [-1, -1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Coarse Agr. <= 1", 'Did you mean "Coarse Aggr."'),
        ("Fly ahs <= 1", 'Did you mean "Fly ash"'),
        ("2 a <= 1", 'Expected an operator such as . or . at "a <= 1"'),
        ("(a <= 1", "closing bracket"),
        ("a <=", "at the end"),
        ("a + b", "compares nothing"),
        ("'a <= 1", "never closed"),
        ("Binder <= 1", "is a category"),
        ("(Binder == ES7) <= 1", 'Did you mean "ES70"'),
        ("a <= 1e999", "too large"),
        ("__import__('os') <= 1", "Unknown name"),
        ("a.real <= 1", "Expected an operator"),
        ("(" * 900 + "a", "nested more than 50"),
        ("-" * 900 + "a", "nested more than 50"),
        ("(0 < " * 20 + "a" + " < 1)" * 20, "too many comparisons"),
        ("a+" * 6000, "the limit is 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(MixwrightError, match=message):
        parse_constraint(text, NAMES)


@pytest.mark.parametrize(
    ("text", "holds"), [("(a > 0) + (b > 0) <= 1", False), ("Binder = 'SK 70'", True), ("a != 2", False)]
)
def test_a_constraint_may_count_comparisons_or_be_a_test(text, holds):
    (constraint,) = parse_constraint(text, NAMES)
    assert (constraint.excess.evaluate(COLUMNS)[0] <= 0) == holds


def test_a_label_stands_for_its_name_unless_it_is_shared_or_is_a_name():
    labels = {"Cement (kg)": {}, "p": {"label": "Dose"}, "q": {"label": "Dose"}, "r": {"label": "P"}}
    frame = pd.DataFrame([[1, 2, 3, 4, 5], [2, 3, 4, 5, 6]], columns=[*labels, "y"])

    def names(text):
        dataset = from_frame(frame, factors=labels, responses="y", constraints=text)
        return Rules.of(dataset.spec, dataset.schema).constraints[0].excess.names

    assert names("cement <= P") == {"Cement (kg)", "p"}
    with pytest.raises(MixwrightError, match='Unknown name "Dose"'):
        names("Dose <= 1")


def test_a_long_sum_needs_no_recursion():
    assert value("+".join(["a"] * 4000)) == 8000


PIECES = st.sampled_from(
    [*NAMES, *"+-*/^(),<>='\"` .", "<=", "==", "1e", "0", "log(", "max(", "ſqrt(", "ES70"]
)


@settings(max_examples=1000)
@given(st.lists(PIECES | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_is_evaluated_or_refused_with_our_error(text):
    for attempt in (text, f"{text} <= 1", f"a * ({text}) = 1"):
        try:
            constraints = parse_constraint(attempt, NAMES)
        except MixwrightError as error:
            assert str(error).endswith(".")
        else:
            assert all(each.excess.evaluate(COLUMNS).shape == (1,) for each in constraints)


def joined(parts):
    return st.tuples(parts, st.sampled_from("+-*"), parts).map(" ".join) | parts.map("-({})".format)


@settings(max_examples=300)
@given(st.recursive(st.sampled_from(["a", "b", "1.5", "7", "a ** 2"]), joined))
def test_precedence_agrees_with_pandas(text):
    assert value(text) == pytest.approx(pd.eval(text, local_dict={"a": 2.0, "b": 3.0}, engine="python"))


@settings(max_examples=300)
@given(st.text(min_size=1).filter(lambda name: "`" not in name))
def test_any_column_name_can_be_quoted(name):
    assert parse_formula(f"2 * `{name}`", {name: ()}).evaluate({name: np.array([4.0])})[0] == 8
