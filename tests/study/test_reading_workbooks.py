import datetime

import openpyxl
import pytest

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
