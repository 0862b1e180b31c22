import html
import re
import shutil
import subprocess
from dataclasses import replace

import docx
import openpyxl
import pandas as pd
import pypdf
import pytest

from mixwright.tables import table
from samples import AWKWARD, awkward_table, big_table, needs_quarto, scores, squeezed

SUFFIXES = (".docx", ".xlsx", ".tex", ".html", ".md", ".txt")


def sheet_of(exhibit, folder):
    return openpyxl.load_workbook(exhibit.save(folder / "t.xlsx")).active


def pandoc(text, *options):
    return subprocess.run(
        ["quarto", "pandoc", *options], input=text, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_table_without_rows_is_written(suffix, tmp_path):
    empty = replace(scores(), frame=scores().frame.iloc[:0])
    assert empty.save(tmp_path / f"t{suffix}").stat().st_size > 0
    assert "There are no rows to show." in str(empty)


def test_word_gets_an_editable_table_with_three_rules_and_a_repeating_header(tmp_path):
    document = docx.Document(replace(scores(), number="2").save(tmp_path / "t.docx"))
    (grid,) = document.tables
    assert [cell.text for cell in grid.rows[1].cells] == ["Model", "R²", "RMSE", "Bias (kg/m³)", "p"]
    assert [run.text for run in grid.cell(4, 1).paragraphs[0].runs if run.bold] == ["0.512"]
    assert [rule.tag.split("}")[1] for rule in grid._tbl.xpath(".//w:tblBorders/*")] == ["top", "bottom"]
    assert {rule.tag.split("}")[1] for rule in grid._tbl.xpath(".//w:tcBorders/*")} == {"bottom"}
    assert len(grid._tbl.xpath(".//w:tblHeader")) == 2
    assert "".join(document.paragraphs[0]._p.xpath(".//w:t/text()")) == "Table 2. Scores at 25 °C"


def test_word_pads_numbers_to_one_width_on_each_side_of_the_point(tmp_path):
    cells = docx.Document(scores().save(tmp_path / "t.docx")).tables[0].column_cells(3)
    numbers = [cell.text for cell in cells if "[" in cell.text]
    assert (
        len(numbers) == 6 and len({(text.index("."), text.rindex("."), len(text)) for text in numbers}) == 1
    )


def test_excel_holds_every_number_at_full_precision_with_a_format(tmp_path):
    row = sheet_of(scores(), tmp_path)[5]
    assert [cell.value for cell in row] == ["Mean", -0.02, 8.81, 1.2, 1.25, -1, 3, 1e-6]
    assert [row[n].number_format for n in (1, 7)] == ['0.000;"−"0.000', '[<0.001]"< 0.001";0.000']


def test_excel_never_holds_a_formula(tmp_path):
    sheet = sheet_of(replace(awkward_table(), caption="=1+1", note="=2+2", number="=3"), tmp_path)
    assert [cell.value for cell in sheet["A"][2:-1]] == AWKWARD
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_word_and_html_show_awkward_text_as_it_is(tmp_path):
    cells = docx.Document(awkward_table().save(tmp_path / "t.docx")).tables[0].column_cells(0)
    assert [cell.text for cell in cells[1:]] == AWKWARD
    found = re.findall(r'<td class="mw-text[^>]*>([^<]*)</td>', awkward_table().to_html())
    assert list(map(html.unescape, found)) == AWKWARD


def test_control_characters_become_spaces(tmp_path):
    exhibit = table(pd.DataFrame({"a\x00b": ["c\r\nd\x1b"]}))
    cells = docx.Document(exhibit.save(tmp_path / "t.docx")).tables[0].column_cells(0)
    assert [cell.text for cell in cells] == ["a b", "c d "]


@needs_quarto
@pytest.mark.parametrize("reader", ["gfm", "markdown"])
def test_markdown_shows_awkward_text_as_it_is(reader):
    page = pandoc(awkward_table().to_markdown(), "--from", reader, "--wrap", "none")
    assert list(map(html.unescape, re.findall(r"<td[^>]*left[^>]*>([^<]*)</td>", page))) == AWKWARD


@needs_quarto
def test_a_raw_block_needs_nothing_but_pandoc(tmp_path):
    pandoc(scores().to_pandoc("docx"), "--output", tmp_path / "t.docx")
    assert docx.Document(tmp_path / "t.docx").tables[0].cell(3, 0).text == "Mean"
    for target in ("html", "latex", "typst"):
        assert "0.512" in pandoc(scores().to_pandoc(target), "--to", target)


def test_latex_for_latin_and_greek_text_is_plain_ascii():
    exhibit = table(pd.DataFrame({"Δη at 25 °C (µm⁻³)": ["CO₂ ≤ 5 ± 1 × α − β"]}))
    assert exhibit.to_latex().isascii() and scores().to_latex().isascii()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_stays_within_the_margins(tmp_path):
    greek = table(pd.DataFrame({"x": ["αβγδεζηθικλμνξοπρςστυφχψω", "ΑΒΓΔΘΛΞΠΣΦΨΩ é ü ℃ ‰ ₂"]}), number="S5")
    body = "\n\\clearpage\n".join(t.to_latex() for t in (scores(), awkward_table(), greek, big_table()))
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}"
    source = rf"{preamble}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "t.tex").write_text(source, encoding="utf-8")
    log = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    text = squeezed("".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "t.pdf").pages))
    assert b"Overfull \\hbox" not in log
    assert all(
        squeezed(part) in text for part in ("Table S5", "<script>alert(1)</script>", "{{< include x >}}")
    )


def test_a_terminal_lines_up_chinese_text():
    lines = str(table(pd.DataFrame({"name": ["温度", "time"], "n": [1, 2]}))).split("\n")
    assert lines[3:5] == ["温度  1", "time  2"]


def test_latex_holds_nothing_that_quarto_takes_for_a_shortcode():
    latex = table(pd.DataFrame({"name": ["<b>"], "p": [1e-9]})).to_pandoc("latex")
    assert "<" in latex and "{{<" not in latex
