import io
import sys

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright.tables import table
from mixwright.tables.writers import excel, latex


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "gbk"])
def test_a_table_prints_to_a_stream_of_any_encoding_with_its_numbers_intact(encoding, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    print(table(pd.DataFrame({"σ ≤ 5": ["10⁻⁷", "温度"], "y": [-1.5, 2.5]})), flush=True)
    text = stream.buffer.getvalue().decode(encoding)
    assert "-1.5" in text and "10^-7" in text


def test_a_word_caption_takes_its_number_from_the_manuscript_it_is_pasted_into():
    assert r'w:instr=" SEQ Table \* ARABIC "' in table(pd.DataFrame({"x": [1]}), "A", number=7).to_pandoc(
        "docx"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ą", r"{\fontencoding{T1}\selectfont\k{a}}"),
        ("Łódź", r"\L{}\'{o}d\'{z}"),
        ("ή", r"\ensuremath{\acute{\eta}}"),
        ("ϑ", r"\ensuremath{{\vartheta}}"),
        ("x\u0304", r"\={x}"),
        ("1⅓ \u2126", r"1⅓ \ensuremath{{\Omega}}"),
        ("%\u0489", "\\%\u0489"),
    ],
)
def test_latex_spells_out_accents_and_variant_letters(text, expected):
    assert latex.escape(text) == expected


def test_latex_says_when_it_needs_another_engine():
    european = "".join(chr(code) for code in (*range(0xC0, 0x126), *range(0x3AC, 0x3CF)))
    assert "XeLaTeX" not in table(pd.DataFrame({"x": [european]})).to_latex()
    assert "XeLaTeX" in table(pd.DataFrame({"x": ["Смесь"]})).to_latex()


def test_a_lab_sheet_reads_back_as_it_was_written(tmp_path):
    frame = pd.DataFrame({"=Mix": ["=1+1", "<r>b</r>"], "Water": [1.234, -170.0], "Strength": np.nan})
    (path := tmp_path / "confirm.xlsx").write_bytes(excel.form(frame, "confirm"))
    pd.testing.assert_frame_equal(mw.read(path), frame, check_dtype=False)
