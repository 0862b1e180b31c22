import datetime
import itertools
import zipfile

import openpyxl
import pytest
import xlsxwriter

from mixwright.errors import MixwrightError
from mixwright.reading.table import read, read_table
from samples import scores

TABLE = [["Mix", "Water", "Strength"], ["A", 170, 30.5], ["B", 180, 28.25], ["C", 190, 26]]


@pytest.fixture
def saved(tmp_path):
    def save(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            for span in merged:
                sheet.merge_cells(span)
        book.save(tmp_path / "lab.xlsx")
        return tmp_path / "lab.xlsx"

    return save


def test_a_banner_and_a_row_of_descriptions_are_no_data(saved):
    rows = [
        ["INPUT", None, "OUTPUT"],
        TABLE[0],
        ["The mix", "Added water", "Peak load over area"],
        *TABLE[1:],
    ]
    frame = read(saved(["A1:B1"], Data=rows))
    assert [list(frame), *frame.to_numpy().tolist()] == TABLE


def test_a_merged_header_of_two_rows_names_each_column(saved):
    rows = [["Aging", "Strength", None], [None, 7, 28], ["None", 20, 30], ["RTFO", 21, 33]]
    frame = read(saved(["A1:A2", "B1:C1"], Data=rows))
    assert frame.to_dict("list") == {
        "Aging": ["None", "RTFO"],
        "Strength 7": [20, 21],
        "Strength 28": [30, 33],
    }


def test_cells_merged_downwards_fill_their_rows(saved):
    rows = [["温度", "催化剂", "转化率"], [250, "A1", 2], [300, None, 15], [250, "A2", 4], [300, None, 38]]
    assert read(saved(["B2:B3", "B4:B5"], Data=rows))["催化剂"].tolist() == ["A1", "A1", "A2", "A2"]


def test_with_several_tables_the_message_lists_the_sheets(saved):
    path = saved(First=TABLE, Second=TABLE[:3])
    with pytest.raises(MixwrightError, match=r'"First", "Second".*sheet = '):
        read(path)
    assert len(read(path, sheet="second ")) == 2
    with pytest.raises(MixwrightError, match='Did you mean "Second"'):
        read(path, sheet="Secnd")


def test_empty_sheets_and_pages_of_notes_need_no_choice(saved):
    reading = read_table(saved(Notes=[["Made in spring"], ["by", "Li"]], Data=TABLE, Empty=[]))
    assert reading.notes[0] == 'Read sheet "Data" of lab.xlsx.'


def test_stored_numbers_are_not_reread_under_the_decimal_mark_of_typed_ones(saved):
    rows = [["Mix", "x"], ["A", 1.234], ["B", "2,5"], ["C", 7.000000000000001]]
    assert read(saved(Data=rows))["x"].tolist() == [1.234, 2.5, 7]


def test_a_number_that_the_spreadsheet_turned_into_a_date_is_named(saved):
    with pytest.raises(MixwrightError, match=r'"2024-05-01" \(cell C5\)'):
        read(saved(Data=[*TABLE, ["D", 200, datetime.date(2024, 5, 1)]]))


def test_an_error_cell_is_missing_and_named(saved):
    reading = read_table(saved(Data=[*TABLE, ["D", 200, "#DIV/0!"]]))
    assert reading.frame["Strength"].isna().tolist() == [False, False, False, True]
    assert 'Read as missing: "#DIV/0!" ("Strength", cell C5).' in reading.notes


def test_the_content_decides_the_format_and_not_the_name(tmp_path):
    (tmp_path / "export.xls").write_text("x\ty\n1\t2\n")
    assert read(tmp_path / "export.xls").to_dict("list") == {"x": [1], "y": [2]}


def test_a_damaged_workbook_gets_a_message(saved):
    path = saved(Data=TABLE)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(MixwrightError, match="Cannot open the workbook lab"):
        read(path)


def test_our_own_workbook_keeps_the_heading_of_its_first_group(tmp_path):
    models = read_table(scores().save(tmp_path / "scores.xlsx"), keep_totals=True).text["Model"]
    assert models.tolist() == ["Slump", "Mean", "GP", "SVR", "Strength", "Mean", "GP", "SVR"]


def edited(path, change):
    book = openpyxl.load_workbook(path)
    change(book.active)
    book.save(path)
    return path


def test_hidden_rows_and_columns_are_named_until_the_key_settles_them(saved):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
        sheet.row_dimensions[9].hidden = sheet.column_dimensions["H"].hidden = True  # These are empty.

    path = edited(saved(Data=TABLE), hide)
    with pytest.raises(MixwrightError, match=r'row 3; column B \("Water"\)\. Set hidden = "skip"'):
        read(path)
    assert read(path, hidden="skip").to_dict("list") == {"Mix": ["A", "C"], "Strength": [30.5, 26]}
    assert read(path, hidden="read").to_numpy().tolist() == TABLE[1:]
    assert 'Skipped as hidden: row 3; column B ("Water").' in read_table(path, hidden="skip").notes


def test_a_hidden_row_still_gives_its_merged_label_to_the_rows_in_view(saved):
    rows = [TABLE[0], ["A", 1, 2], [None, 3, 4], ["B", 5, 6], [None, 7, 8]]
    path = edited(
        saved(["A2:A3", "A4:A5"], Data=rows), lambda s: setattr(s.row_dimensions[4], "hidden", True)
    )
    assert read(path, hidden="skip")["Mix"].tolist() == ["A", "A", "B"]


def test_an_opendocument_workbook_is_checked_alike(tmp_path):
    def row(cells, extra=""):
        return (
            f"<table:table-row {extra}>{''.join(f'<table:table-cell {c}/>' for c in cells)}</table:table-row>"
        )

    def number(value, kind="float"):
        return f'office:value-type="{kind}" office:value="{value}"'

    rows = [
        row(f'office:value-type="string" office:string-value="{name}"' for name in ("Ash", "Strength")),
        row([number(0.1, "percentage"), number(30)], 'table:number-rows-repeated="2"'),
        row([number(20), number(999)], 'table:visibility="filter"'),
    ]
    spaces = (f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table"))
    with zipfile.ZipFile(path := tmp_path / "lab.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    with pytest.raises(MixwrightError, match="hidden data: row 4"):
        read(path)
    with pytest.raises(MixwrightError, match=r'"20" \(cell A4\), unlike cell A2'):
        read(path, hidden="read")
    assert read(path, hidden="skip")["Strength"].tolist() == [30, 30]


def test_formulas_with_no_stored_value_are_named_unless_they_are_totals(saved):
    with pytest.raises(MixwrightError, match=r"no stored value: cell C5\. Open the workbook"):
        read(saved(Data=[*TABLE, ["D", 200, "=B5/8"]]))
    assert len(read(saved(Data=[*TABLE, ["Total", "=SUM(B2:B4)", "=SUM(C2:C4)"]]))) == 3


@pytest.mark.parametrize("stored", [0, 25])
def test_the_zero_that_stands_in_for_an_uncalculated_formula_is_no_value(tmp_path, stored):
    with xlsxwriter.Workbook(path := tmp_path / "lab.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([*TABLE, ["D", 200]]):
            sheet.write_row(index, 0, row)
        sheet.write_formula("C5", "=B5/8", None, stored)
    if stored:
        assert read(path)["Strength"].tolist() == [30.5, 28.25, 26, 25]
    else:
        with pytest.raises(MixwrightError, match="no stored value: cell C5"):
            read(path)


@pytest.mark.parametrize(
    ("values", "formats", "named"),
    [
        ([0.1, 0.2, 30], ["0%", "0.0%", "General"], "B4"),
        ([0.1, 20, 0.3], ["0%", '0"%"', "0%"], "B3"),
        ([1.2, 1.1, "90%"], ["0%", "0%", "0%"], "B4"),
        ([0, 0.2, 0.3], ["General", "0%", "0%"], None),
        ([10, 20, 30], ["General", r"0\%", '0" %"'], None),
    ],
)
def test_a_column_that_is_only_partly_formatted_as_percentages_is_named(saved, values, formats, named):
    def fill(sheet):
        for cell, value, code in zip(sheet["B"][1:], values, formats, strict=True):
            cell.value, cell.number_format = value, code

    reading = read_table(edited(saved(Data=TABLE), fill))
    if named:
        assert f"(cell {named}), unlike cell B2" in reading.problems[0]
        assert reading.frame["Water"].isna().sum() == 1
    else:
        assert not reading.problems and reading.frame["Water"].tolist() == values


@pytest.mark.parametrize(("name", "minutes"), [("Cure", 1), ("Cure (h)", 60), ("Cure (min)", 1)])
def test_times_are_minutes_unless_the_header_has_another_unit(saved, name, minutes):
    times = [datetime.time(0), datetime.time(0, 15, 30), datetime.timedelta(hours=36), 25 / 24]
    path = saved(Data=[[name, "y"], *([time, 1.5] for time in times)])
    edited(path, lambda sheet: setattr(sheet["A5"], "number_format", "h:mm"))
    assert (read(path)[name] * minutes).tolist() == pytest.approx([0, 15.5, 2160, 1500])


def test_a_plain_number_among_times_is_named(saved):
    rows = [["Cure", "y"], [datetime.time(0, 15), 1], [datetime.time(1), 2], [2, 3]]
    with pytest.raises(MixwrightError, match=r'"2" \(cell A4\), among times'):
        read(saved(Data=rows))


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("Cure", ["0:15", "1:30", "12:00"], [15, 90, 720]),
        ("Mixing (mm:ss)", ["0:15", "1:30", "12:00"], [0.25, 1.5, 12]),
        ("Dilution", ["1:10", "1:20", "1:50"], ["1:10", "1:20", "1:50"]),
        ("Blend", ["95:05", "90:10", "100:00"], ["95:05", "90:10", "100:00"]),
        ("Mix", [f"1.{k}" for k in range(1, 13)], [f"1.{k}" for k in range(1, 13)]),
        ("Load", ["1.1", "1.10", "1.37", "1.5"], [1.1, 1.1, 1.37, 1.5]),
        ("Cured", [True, False, 1, 0, "TRUE"], ["True", "False", "True", "False", "True"]),
        ("Cured", [1, 0, 1, 0, 1, "yes"], ["Yes", "No", "Yes", "No", "Yes", "Yes"]),
        ("Cured", [1, 0, 1], [1, 0, 1]),
    ],
)
def test_times_ratios_ids_and_truth_values_are_told_apart(saved, name, cells, expected):
    rows = [[name, "y"], *([cell, 0.5 * k] for k, cell in enumerate(cells))]
    assert read(saved(Data=rows))[name].tolist() == expected


RUNS = [["Mix", "pH", "Temp", "Yield"], *([f"M{k}", 5 + k % 3, 25 + k, 50.5 + k] for k in range(12))]


@pytest.mark.parametrize(
    "below",
    [
        [["Variable", "Minimum", "Maximum"], ["pH", 5, 9], ["Temp", 25, 55]],
        [["Levels"], ["Factor", -1, 0, 1], ["pH", 5, 7, 9], ["Temp (°C)", 25, 40, 55]],
        [["pH", 5, 9], ["Temp", 25, 55]],
        [["Material", "Price", "Density"], ["Lime", 5, 2.2], [], ["Slag", 3, 2.9]],
    ],
)
def test_a_small_table_below_the_data_is_no_data(saved, below):
    reading = read_table(saved(Data=[*RUNS, [], *below]))
    assert reading.frame.to_numpy().tolist() == RUNS[1:]
    assert any(note.startswith("Skipped as another table: row 15") for note in reading.notes)


def test_runs_after_an_empty_row_are_data_unless_their_header_differs(saved):
    for between in ([[]], [[], RUNS[0]]):
        assert read(saved(Data=[*RUNS[:9], *between, *RUNS[9:]])).to_numpy().tolist() == RUNS[1:]
    with pytest.raises(MixwrightError, match="second table, with another header, from row 11"):
        read(saved(Data=[*RUNS[:9], [], ["Mix", "Temp", "pH", "Yield"], *RUNS[9:]]))


@pytest.mark.parametrize("first", [0, 1, 2])
def test_labels_that_are_written_once_for_each_block_fill_it_at_every_depth(saved, first):
    runs = itertools.product(["OPC", "FA"], [5, 10, 15], [3, 7, 28])
    whole = [[k + 1, *run, 20.5 + k] for k, run in enumerate(runs)]
    typed = [
        [n, None if k % 9 else b, None if k % 3 else d, *rest] for k, (n, b, d, *rest) in enumerate(whole)
    ]
    rows = [row[first:] for row in [["Run", "Binder", "Dose", "Age", "Strength"], *typed]]
    assert read(saved(Data=rows)).to_numpy().tolist() == [row[first:] for row in whole]


def test_gaps_at_uneven_intervals_stay_gaps(saved):
    rows = [["Dose", "Age", "y"], *([k if k in (0, 2, 7) else None, k, 0.5 * k] for k in range(10))]
    assert read(saved(Data=rows))["Dose"].count() == 3


def test_a_marker_with_a_unit_does_not_erase_the_plain_number(saved):
    frame = read(saved(Data=[["Temp", "y"], [25, 1], ["25", 2], [35, "25 °C"]]), missing=["25°C"])
    assert frame["Temp"].tolist() == [25, 25, 35] and frame["y"].isna().tolist() == [False, False, True]
