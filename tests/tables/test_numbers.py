import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwright.figures.style import axis_label
from mixwright.text import counted, listed, notation, number, p_value, percent


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-1.2345, "−1.23"),
        (9.996, "10.0"),
        (1234.6, "1235"),
        (0.0012, "0.00120"),
        (5, "5"),
        (0, "0"),
        (1360311.4, "1.36 × 10⁶"),
        (-1.234e-6, "−1.23 × 10⁻⁶"),
        (2e9, "2.00 × 10⁹"),
        (math.nan, "–"),
        (-math.inf, "−∞"),
    ],
)
def test_a_number_has_three_digits_and_a_true_minus(value, text):
    assert number(value).replace("\xa0", " ") == text


def test_a_value_that_rounds_to_zero_has_no_sign():
    assert number(-0.0001, 2) == "0.00"


@given(st.floats(1e-30, 1e30))
def test_the_printed_number_is_within_half_a_percent(value):
    plain = number(value).replace("\xa0×\xa010", "e").translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-"))
    assert float(plain) == pytest.approx(value, rel=0.0051, abs=0)


def test_round_off_beside_real_values_adds_no_decimals():
    assert notation([12.5, 1e-15, -2e-16]).text(12.5) == "12.5"


def test_values_that_differ_little_are_still_told_apart():
    densities = [2.4012, 2.4031, 2.4048]
    assert len({notation(densities).text(value) for value in densities}) == 3


def test_small_p_values_and_shares_near_one_are_not_rounded_into_certainty():
    assert [p_value(p) for p in (0, 0.00099, 0.001, 0.0421)] == ["<\xa00.001", "<\xa00.001", "0.001", "0.042"]
    assert [percent(share) for share in (0.763, 0.042, 0.996, 0.9999, 1)] == [
        "76%",
        "4.2%",
        "99.6%",
        ">\xa099.9%",
        "100%",
    ]


def test_lists_and_counts_read_as_english():
    assert [listed(names) for names in ([], "A", "AB", "ABC")] == ["", "A", "A and B", "A, B and C"]
    assert [counted(1, "row"), counted(1030, "mix", "mixes")] == ["1 row", "1,030 mixes"]


def test_a_very_long_label_keeps_its_start_and_its_unit():
    lines = axis_label("Dynamic modulus " * 9 + "(MPa)", 20).split("\n")
    assert (len(lines), lines[0], lines[-1][-5:]) == (3, "Dynamic modulus", "(MPa)")


def test_chinese_characters_count_double_in_a_label():
    assert axis_label("温" * 20, 20) == "温" * 10 + "\n" + "温" * 10
