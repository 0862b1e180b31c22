import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mixwright.errors import MixwrightError
from mixwright.reading import grid
from mixwright.reading.cells import escape_cell, unescape_cell
from mixwright.reading.table import read, read_table

HEADER, BODY = "Mix,Water,Strength\n", "A,170,30.5\nB,180,28.25\nA,190,26\nB,200,24.1\n"
PLAIN = HEADER + BODY
EXPECTED = {"Mix": list("ABAB"), "Water": [170, 180, 190, 200], "Strength": [30.5, 28.25, 26, 24.1]}
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "lab.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def column_file(*cells):
    return "Mix;x\n" + "".join(f"M{i};{cell}\n" for i, cell in enumerate(cells))


FORMS = {
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons and decimal commas": EUROPEAN,
    "quoted decimal commas": "\n".join('"' + line.replace(";", '","') + '"' for line in EUROPEAN.split()),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "spaces": PLAIN.replace(",", " , "),
    "title": "Trial 4, spring\n\n" + PLAIN,
    "title with commas": "Trial 4: slag, ash, lime, and silica\n" + PLAIN,
    "full row above a gap": "Report,Lab A,Spring\n\n" + PLAIN,
    "export details": "sep=,\nOperator,Li\nTemperature,23\n" + PLAIN,
    "banner": "Inputs,,Outputs\n" + PLAIN,
    "units": HEADER + ",kg/m3,(MPa)\n" + BODY,
    "dashes for units": HEADER + ",-,-\n" + BODY,
    "types": HEADER + "TYPE,DATA,DATA\n" + BODY,
    "footnotes": PLAIN + "\nNote: cured in water, at room temperature\n* estimated\n",
    "totals": PLAIN + "Total,740,108.85\n",
    "totals with no label": PLAIN + ",740,108.85\n",
    "a mean for one mix": PLAIN.replace("B,200", "A,Average,28.25\nB,200"),
    "mean and SD": PLAIN + "Mean,185,27.2\nSD,12.9,2.8\n",
    "header again": PLAIN.replace("A,190", HEADER + "A,190"),
    "units after a gap": HEADER + "\n-,kg,MPa\n" + BODY,
    "empty rows and columns": ",,,,\n" + "".join(f",{line},\n,,,,\n" for line in PLAIN.split()),
    "Markdown": "".join(
        f"|{line.replace(',', '|')}|\n" for line in [HEADER[:-1], "---,---,---", *BODY.split()]
    ),
    "case of a level": PLAIN.replace("A,190", "a ,190"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_in_every_form(saved, form):
    assert read(saved(FORMS[form])).to_dict("list") == EXPECTED


@pytest.mark.parametrize("rows", [1, 100])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Temp (°C)", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(("抗压强度", encoding) for encoding in ("utf-8", "utf-16", "gbk")),
        ("Dichte (kg/m³)", "cp1252"),
        *((name, "cp1252") for name in ("Concentração", "Viscosity (Pa·s)", "Größe (µm)", "Año")),
        *((name, "gbk") for name in ("黏度(Pa·s)", "Viscosity (Pa·s)", "抗壓強度", "溫度(℃)", "針入度")),
        ("Seë Lägü-Fuçvésâ", "utf-8"),
    ],
)
def test_the_encoding_is_detected(saved, name, encoding, rows):
    assert list(read(saved(HEADER.replace("Water", name) + BODY * rows, encoding))) == [
        "Mix",
        name,
        "Strength",
    ]


def test_the_encoding_key_overrides_detection(saved):
    path = saved(PLAIN.replace("Mix", "Смесь"), "cp1251")
    assert read(path, encoding="cp1251").columns[0] == "Смесь"
    for wrong in ("utf-8", "no-such", "hex"):
        with pytest.raises(MixwrightError, match=f'encoding = "{wrong}"'):
            read(path, encoding=wrong)


def test_notes_say_how_the_file_was_read(saved):
    assert read_table(saved("Trial 4\n" + EUROPEAN + "Total;740;108,85\n", "utf-16")).notes == (
        "Read lab.csv as UTF-16 text, separated by semicolons.",
        "The header is line 2.",
        'Skipped as a title: line 1 ("Trial 4").',
        'Skipped as a total or other summary: line 7 ("Total").',
        "The decimal mark is a comma.",
    )


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["2.103E+03", "1e-6"], [2103, 1e-6]),
        (["1.5×10⁻³", "2 x 10^3"], [0.0015, 2000]),
        (["−5", "+5", "１２", ".5"], [-5, 5, 12, 0.5]),
        (["12%", "0.5 %", "7"], [12, 0.5, 7]),
        (["7 d", "28d"], [7, 28]),
        (["1 day", "7 days"], [1, 7]),
        (["0", "0", "5%"], [0, 0, 5]),
        (["5", "n/a", "-", "#DIV/0!", ""], [5, np.nan, np.nan, np.nan, np.nan]),
    ],
)
def test_numbers_are_read_as_people_spell_them(saved, cells, values):
    np.testing.assert_array_equal(read(saved(column_file(*cells)))["x"], values)


def test_an_ambiguous_number_is_settled_by_another_column_or_by_the_key(saved):
    assert read(saved("x;y\n1.234;0,5\n2.500;0,25\n"))["x"].tolist() == [1234, 2500]
    path = saved("x;y\n1.234;5\n2.500;6\n")
    with pytest.raises(MixwrightError, match=r'"1.234" \(line 2\).*1.234 or 1234.*decimal = ","'):
        read(path)
    assert read(path, decimal=".")["x"].tolist() == [1.234, 2.5]
    assert read(path, decimal=",")["x"].tolist() == [1234, 2500]


def test_between_commas_a_point_is_decimal_but_a_quoted_comma_is_in_doubt(saved):
    assert read(saved("x,y\n1.234,5\n2.500,6\n"))["x"].tolist() == [1.234, 2.5]
    with pytest.raises(MixwrightError, match="decimal"):
        read(saved('x,y\n"1,234",5\n"2,500",6\n'))


@pytest.mark.parametrize("position", [0, 2, 4])
@pytest.mark.parametrize("cell", [">100", "12,5 (est.)", "broken", "n.d.", "inf", "1e999", "3 kg", "1,5"])
def test_a_bad_cell_is_named_and_its_column_stays_numeric(saved, cell, position):
    cells = ["1.5", "2.5", "3.5", "4.5"]
    cells.insert(position, cell)
    reading = read_table(path := saved(column_file(*cells)))
    assert reading.frame["x"].dropna().tolist() == [1.5, 2.5, 3.5, 4.5]
    assert reading.text["x"][position] == cell
    assert f'"{cell}" (line {position + 2})' in reading.notes[-1]
    with pytest.raises(MixwrightError, match='Column "x"'):
        read(path)


def test_a_fraction_beside_percentages_is_not_guessed(saved):
    with pytest.raises(MixwrightError, match=r'"0.3" \(line 4\).*another unit'):
        read(saved(column_file("25%", "40%", "0.3")))


def test_a_marker_in_most_cells_is_named_with_the_key_that_declares_it(saved):
    path = saved(column_file("NS", "NS", "NS", "ns", "NS", "2.5", "2.7", "2.9", "-999.0"))
    with pytest.raises(MixwrightError, match=r'missing = \["NS"\]'):
        read(path)
    assert read(path, missing=["NS", "-999"])["x"].dropna().tolist() == [2.5, 2.7, 2.9]


def test_none_and_na_are_levels_unless_the_numbers_use_na_for_gaps(saved):
    text = "Aging,Aggregate,y\nNone,NA,1\nRTFO,RA,2\nNone,RA,{}\n"
    assert read(saved(text.format(3))).notna().all(axis=None)
    frame = read(saved(text.format("NA")))
    assert frame["Aging"].tolist() == ["None", "RTFO", "None"]
    assert frame["Aggregate"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize(
    "cells", [["60/70", "80/100"], ["1A", "2A"], ["<5", "5-10", ">10"], ["1:2:4", "1:3:6"]]
)
def test_codes_that_contain_digits_stay_text(saved, cells):
    assert read(saved(column_file(*cells * 2)))["x"].tolist() == cells * 2


def test_text_keeps_the_printed_digits(saved):
    assert read_table(saved(column_file("0,50", "1.200,0", "", "< 0,001"))).text["x"].tolist() == [
        *("0.50", "1200.0", "", "< 0,001")
    ]


def test_a_table_of_statistics_keeps_its_rows(saved):
    assert len(read(saved("Statistic,x\nMean,5\nSD,1\nMin,2\nMax,9\n"))) == 4
    assert len(read(saved("Filler,x\nLime,5\nAsh,1\nSlag,3\nSD,2\n"))) == 4
    assert len(read_table(saved(PLAIN + "Mean,185,27.2\n"), keep_totals=True).frame) == 5


def test_columns_may_be_named_by_numbers_or_by_letters_that_are_units(saved):
    assert list(read(saved("Mix,0.075,2.36\nA,5,30\nB,6,35\n"))) == ["Mix", "0.075", "2.36"]
    assert list(read(saved("Trial 4\nT,P,t\n1,5,30\n2,6,35\n"))) == ["T", "P", "t"]


def test_unnamed_and_repeated_columns_are_told_apart(saved):
    assert list(read(saved(",x,x\n0,1,2\n1,3,4\n"))) == ["Column A", "x [column B]", "x [column C]"]


def test_subheadings_take_the_heading_above_them(saved):
    frame = read(saved("Mix,Strength,,Slump\n,7 d,28 d,\nA,20,30,5\nB,21,33,6\n"))
    assert list(frame) == ["Mix", "Strength 7 d", "Strength 28 d", "Slump"]


def test_a_label_written_once_for_a_block_of_rows_applies_to_all_of_them(saved):
    frame = read(saved("Mix,Water,Age,y\nM1,170,7,20\n,,28,30\nM2,180,7,18\n,,28,27\n"))
    assert frame[["Mix", "Water"]].to_numpy().tolist() == [["M1", 170]] * 2 + [["M2", 180]] * 2


def test_one_column_with_decimal_commas_is_not_split(saved):
    assert read(saved("x\n1,5\n2,25\n"))["x"].tolist() == [1.5, 2.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        (BODY, "no header"),
        (PLAIN.replace("28.25", "28,25"), "line 3 has 4 fields but the header has 3"),
        (PLAIN.replace("B,180", '"B,180'), "line 3.*quotation mark"),
        (PLAIN.replace("B,", '"B,'), "line 3.*quotation mark"),
    ],
)
def test_a_broken_file_gets_a_message_that_names_the_cause(saved, text, message):
    with pytest.raises(MixwrightError, match=message):
        read(saved(text))


def test_a_missing_file_gets_the_nearest_name(saved):
    with pytest.raises(MixwrightError, match=r'Did you mean "lab\.csv"'):
        read(saved(PLAIN).with_name("labs.csv"))


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_ROWS", 3), ("MOST_COLUMNS", 2), ("MOST_CELLS", 11), ("FILE_MEGABYTES", 0)]
)
def test_a_table_past_a_limit_is_refused(saved, monkeypatch, limit, value):
    monkeypatch.setattr(grid, limit, value)
    with pytest.raises(MixwrightError, match=f"the limit is {value}"):
        read(saved(PLAIN))


@given(st.text("'=+-@\t a1", max_size=6))
def test_escaping_is_an_exact_round_trip_that_leaves_no_formula(text):
    assert unescape_cell(escape_cell(text)) == text
    if escape_cell(text).strip().startswith(("=", "+", "-", "@")):
        assert float(text) <= 0  # Only a plain negative number may start so.


def test_reading_undoes_our_escapes(saved):
    levels = ["=1+1", "-control", "'=x", "'tis"]
    frame = pd.DataFrame({escape_cell("@name"): map(escape_cell, levels), "y": [1, 2, 3, 4]})
    assert read(saved(frame.to_csv(index=False)))["@name"].tolist() == levels


CELLS = [
    "",
    "",
    "1",
    "2.5",
    "1,234",
    "-",
    "NA",
    "x",
    "Mean",
    "kg",
    "(",
    '"',
    ">3",
    "5%",
    "1e999",
    "²",
    "_",
    ".",
]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6), st.sampled_from(",;"))
def test_any_text_gives_a_table_or_our_own_error(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(separator.join, rows)), encoding="utf-8")
    try:
        reading = read_table(path)
    except MixwrightError as error:
        assert "any.csv" in str(error)
    else:
        assert reading.frame.shape == reading.text.shape and reading.notes


def test_other_columns_do_not_turn_2103_among_hundreds_into_a_fraction(tmp_path):
    path = tmp_path / "lab.csv"
    path.write_text("Dose;Density\n1,5;2,250\n2,5;2,103\n")
    assert read(path)["Density"].tolist() == [2.25, 2.103]
    path.write_text("Dose;Load\n1,5;980\n2,5;2,103\n")
    with pytest.raises(MixwrightError, match=r"could be 2103 or 2\.103"):
        read(path)
