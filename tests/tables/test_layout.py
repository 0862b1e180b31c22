from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixwright as mw
from mixwright.tables import Column, Table
from mixwright.tables.fitting import PAGE, fit
from mixwright.tables.layout import lay_out
from samples import big_table, scores


def texts(table, column):
    return [cell.text.replace("\xa0", " ") for cell in lay_out(table).strips[column].cells]


def test_cells_read_as_a_journal_prints_them():
    assert texts(scores(), 1) == ["−0.020", "0.512", "0.430", "−0.100", "0.998", "–"]
    assert texts(scores(), 2)[::3] == ["8.81 ± 1.20", "0.0712 ± 0.0100"]
    assert texts(scores(), 3)[1] == "−10.50 [−20.00, 14.50]"
    assert texts(scores(), 4)[:2] == ["< 0.001", "0.040"]


def test_the_best_of_each_group_is_bold():
    assert [cell.bold for cell in lay_out(scores()).strips[2].cells] == [False, True, False] * 2


@pytest.mark.parametrize(("values", "bold"), [([0.911, 0.912, 0.5], [1, 1, 0]), ([0.911, 0.912], [0, 0])])
def test_values_that_print_alike_are_treated_alike(values, bold):
    table = mw.tables.table(pd.DataFrame({"r2": values}), decimals=2, best={"r2": "max"})
    assert [cell.bold for cell in lay_out(table).strips[0].cells] == bold


def test_columns_scaled_by_row_share_each_rows_decimals():
    frame = pd.DataFrame({"mean": [230.4, 0.512], "sd": [78.9, 0.104]})
    table = Table("t", "", frame, [Column(key, key, scale="row") for key in frame])
    assert [texts(table, 0), texts(table, 1)] == [["230.4", "0.512"], ["78.9", "0.104"]]


@given(st.lists(st.tuples(*[st.floats(-1e5, 1e5)] * 4), min_size=2, max_size=6))
def test_points_line_up_in_values_spreads_and_intervals(rows):
    frame = pd.DataFrame(rows, columns=list("vslh"))
    column = Column("v", "V", spread="s", interval=("l", "h"), decimals=2)
    lines = str(Table("t", "", frame, [column])).split("\n")[3:-1]
    points = {tuple(place for place, character in enumerate(line) if character == ".") for line in lines}
    assert len(points) == 1 and len(points.pop()) == 4


def test_a_wide_table_first_gets_smaller_type():
    assert [[part.size for part in fit(lay_out(big_table(3, columns)))] for columns in (5, 12)] == [[9], [8]]


def test_a_wider_table_is_split_evenly_with_its_stub_repeated_and_nothing_lost():
    parts = fit(lay_out(big_table(3, 24)))
    headers = [[strip.header for strip in part.layout.strips] for part in parts]
    assert [name for names in headers for name in names[1:]] == [f"Factor{n}" for n in range(24)]
    assert all(
        part.layout.strips[0].cells[0].text == "Mix0" and sum(part.widths) < PAGE + 0.01 for part in parts
    )
    assert max(map(len, headers)) - min(map(len, headers)) <= 2
    assert parts[1].layout.caption == "Big (continued)"


def test_any_frame_makes_a_table():
    frame = pd.DataFrame(
        {"a": pd.array([1, None], "Int64"), "ok": [True, False], "mixed": [1.5, ">100"], "p": [0.0001, 0.5]},
        index=pd.Index(["x", "y"], name="Mix"),
    ).set_axis(["a", "a", 3, "p"], axis="columns")
    table = mw.tables.table(frame)
    assert [strip.header for strip in lay_out(table).strips] == ["Mix", "a", "a", "3", "p"]
    assert [texts(table, n) for n in range(1, 5)] == [
        ["1", "–"],
        ["yes", "no"],
        ["1.50", ">100"],
        ["< 0.001", "0.500"],
    ]


def test_a_two_level_header_becomes_spanners(suzuki):
    summary = suzuki.groupby(suzuki.columns[0])[list(suzuki.columns[-2:])].agg(["mean", "std"])
    spanners = lay_out(mw.tables.table(summary)).spanners
    assert spanners == [("", 0, 1), (suzuki.columns[-2], 1, 2), (suzuki.columns[-1], 3, 2)]


def test_phosphorus_is_no_p_value():
    assert texts(mw.tables.table(pd.DataFrame({"P": [0.0004, 0.0021]})), 0) == ["0.00040", "0.00210"]


def test_scattered_rows_of_a_group_are_brought_together():
    frame = pd.DataFrame({"g": ["b", "a", "b", np.nan], "v": [1, 2, 3, 4]})
    table = mw.tables.table(frame, group="g")
    assert (lay_out(table).headings, texts(table, 0)) == ({0: "b", 2: "a", 3: "–"}, ["1", "3", "2", "4"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: mw.tables.table(scores().frame, units={"rmes": "cm"}), 'Did you mean "rmse"'),
        (lambda: mw.tables.table(scores().frame, best={"r2": "high"}), '"max", "min"'),
        (lambda: mw.tables.table(scores().frame, decimals=-1), "from 0 to 15"),
        (lambda: str(replace(scores(), group="responses")), 'Did you mean "response"'),
        (lambda: scores().save("table.doc"), 'Did you mean ".docx"'),
        (lambda: scores().to_pandoc("pptx"), '"docx"'),
    ],
)
def test_a_mistake_is_named_with_its_fix(mistake, message):
    with pytest.raises(mw.MixwrightError, match=message):
        mistake()


def test_plus_minus_signs_line_up_without_gaps_where_groups_differ_in_decimals():
    frame = pd.DataFrame({"of": ["a", "b"], "rmse": [68.1, 0.305], "sd": [9.5, 0.07]})
    shown = Table("t", "", frame, [Column("rmse", "RMSE", spread="sd", scale="group")], group="of")
    lines = [line.replace("\xa0", " ") for line in repr(shown).splitlines() if "±" in line]
    assert [line.strip() for line in lines] == ["68.1 ± 9.5", "0.305 ± 0.070"]
    assert lines[0].index("±") == lines[1].index("±")
