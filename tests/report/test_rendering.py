import errno
import html
import os
import random
import re
import string
import subprocess
import tempfile
from dataclasses import replace

import docx
import pandas as pd
import pypdf
import pytest

from mixwright import MixwrightError
from mixwright.report import Bullets, Code, Document, Heading, Ref, Strong, paragraph
from mixwright.report.quarto import missing_quarto, render
from mixwright.tables import table
from mixwright.workers import Workers
from samples import (
    AWKWARD,
    awkward_table,
    big_table,
    line_plot,
    needs_chinese_font,
    needs_quarto,
    scores,
    squeezed,
)

FORMATS = ("html", "docx", "pdf")
ALL = " ".join(AWKWARD)


def text_of(path):
    if path.suffix == ".html":
        return html.unescape(re.sub(r"(?s)<head>.*?</head>|<nav.*?</nav>|<[^>]*>", "", path.read_text()))
    if path.suffix == ".docx":
        return "".join(docx.Document(path).element.xpath("//w:t/text()"))
    return "".join(page.extract_text().rpartition("\n")[0] for page in pypdf.PdfReader(path).pages)


@pytest.fixture(scope="module")
def document():
    small, big, plot = scores(), replace(big_table(), number="S5"), line_plot(ALL[:40], ALL, number="13")
    blocks = [
        Heading("Findings", 1),
        paragraph(
            "See!", Ref(small), ", ", Ref(big), " and ", Ref(plot), "(all). ", Strong("温度:"), Code("a = 1")
        ),
        *(small, Heading(ALL), paragraph(*map(Code, AWKWARD))),
        Bullets([paragraph(text) for text in AWKWARD]),
        *(paragraph(text) for text in AWKWARD),
        *(replace(awkward_table(), caption=ALL, note=ALL), big, plot),
    ]
    return Document(ALL, blocks, ALL)


@pytest.fixture(scope="module")
def reports(document, tmp_path_factory):
    """Rendered under a dot-folder, inside another project that would redirect the output."""
    outer = tmp_path_factory.mktemp("project")
    (outer / "_quarto.yml").write_text("project:\n  type: website\n  output-dir: elsewhere\n")
    (outer / ".hidden").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(outer / ".hidden"))
        return dict(
            zip(FORMATS, render(document, outer / ".hidden" / "out", FORMATS, Workers(2)), strict=True)
        )


@needs_quarto
@pytest.mark.parametrize("kind", FORMATS)
def test_awkward_text_comes_out_as_it_is_in_every_place(reports, kind):
    text = squeezed(text_of(reports[kind])).replace("•", "")
    # Title, subtitle, heading, code, bullets, paragraphs, two captions and a note; then the cells.
    assert text.count(squeezed(ALL)) == 9
    assert squeezed("".join(f"{cell}{row}" for row, cell in enumerate(AWKWARD))) in text


@needs_quarto
@pytest.mark.parametrize("kind", FORMATS)
def test_references_and_captions_carry_the_same_numbers(reports, kind):
    text = squeezed(text_of(reports[kind]))
    for part in (
        "See!Table 1, Table S5 and Figure 13(all).",
        "Table 1. Scores at 25 °C",
        "Table S5. Big",
        "Figure 13. =",
    ):
        assert squeezed(part) in text
    assert squeezed("GP 0.512 6.10 ± 0.50 −10.50 [−20.00, 14.50] 0.040") in text


@needs_quarto
@needs_chinese_font
@pytest.mark.parametrize("kind", FORMATS)
def test_chinese_text_shows(reports, kind):
    assert "温度" in squeezed(text_of(reports[kind]))


@needs_quarto
def test_the_html_is_one_offline_file_whose_links_all_land(reports):
    page = reports["html"].read_text()
    assert not re.findall(r'(?:src|href)="(?!#|data:)[^"]*"', page) and "<script>alert" not in page
    assert {"table-scores", "figure-line", "findings"} <= set(re.findall('href="#([^"]*)"', page))
    assert set(re.findall('href="#([^"]*)"', page)) <= set(re.findall(' id="([^"]*)"', page))


@needs_quarto
def test_word_has_no_nested_table_and_its_links_all_land(reports):
    body = docx.Document(reports["docx"]).element
    assert not body.xpath("//w:tbl//w:tbl") and not body.xpath("//w:tc[not(*[last()][self::w:p])]")
    links = set(body.xpath("//w:hyperlink/@w:anchor"))
    assert len(links) == 3 and links <= set(body.xpath("//w:bookmarkStart/@w:name"))
    assert len(body.xpath("//w:drawing")) == 1


@needs_quarto
def test_a_long_table_repeats_its_header_on_each_page_of_the_pdf(reports):
    pages = [page.extract_text() for page in pypdf.PdfReader(reports["pdf"]).pages]
    with_rows = [text for text in pages if "Mix" in text]
    assert len(with_rows) > 2 and all(-1 < text.find("Factor") < text.find("Mix") for text in with_rows)


@needs_quarto
def test_an_unchanged_document_is_not_rendered_again_but_a_changed_cell_is(
    document, reports, tmp_path, monkeypatch
):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], 0, "", "nothing"))
    (again,) = render(document, tmp_path, ["docx"], Workers())
    assert again.read_bytes() == reports["docx"].read_bytes()
    extra = replace(scores(), frame=scores().frame.assign(r2=0.5))
    # This Quarto exits happily without writing, which must not pass for success.
    with pytest.raises(MixwrightError, match=r"did not make report\.docx"):
        render(replace(document, blocks=[*document.blocks, extra]), tmp_path, ["docx"], Workers())


@needs_quarto
def test_any_punctuation_survives_in_prose_and_cells(tmp_path):
    choose, pieces = random.Random(0).choices, [*string.punctuation, *"a1I     "]
    texts = ["".join(choose(pieces, k=length)) + " z" for length in (1, 2, 3, 6) * 100]
    blocks = [*map(paragraph, texts), table(pd.DataFrame({"": texts}))]
    for path in render(Document("", blocks), tmp_path, FORMATS, Workers(2)):
        assert squeezed(text_of(path)).split("z")[:400] == [squeezed(text)[:-1] for text in texts]
        assert squeezed(text_of(path)).endswith(squeezed("".join(texts)))


@needs_quarto
def test_a_reference_to_nothing_is_refused(tmp_path):
    with pytest.raises(MixwrightError, match='table "scores", which is not among the blocks'):
        render(Document("Title", [paragraph(Ref(scores()))]), tmp_path, ["html"], Workers())


@needs_quarto
def test_a_pdf_without_a_chinese_font_says_which_to_install(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("mixwright.figures.saving.font_families", lambda: ["DejaVu Sans"])
    render(Document("温度", []), tmp_path, ["pdf"], Workers())
    (message,) = caplog.messages
    assert "Noto Sans CJK" in message


@needs_quarto
def test_one_format_that_fails_costs_no_other_and_neither_does_a_failed_clean_up(tmp_path, monkeypatch):
    run, unlink = subprocess.run, os.unlink

    def without_typst(command, **options):
        broken = "typst" in (options["cwd"] / "_quarto.yml").read_text()
        return subprocess.CompletedProcess(command, 1, "", "no Typst") if broken else run(command, **options)

    def held(path, **options):
        if str(path).endswith("report.qmd"):
            raise OSError(errno.EBUSY, "In use")
        unlink(path, **options)

    document = Document("Partly", [paragraph("Kept.")])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path / "nowhere"))
    monkeypatch.setattr(subprocess, "run", without_typst)
    monkeypatch.setattr(os, "unlink", held)
    with pytest.raises(MixwrightError, match=r"(?s)did not make report\.pdf.*no Typst.*report\.docx"):
        render(document, tmp_path / "out", ["pdf", "docx"], Workers())
    assert "Kept." in text_of(tmp_path / "out" / "report.docx") and not (tmp_path / "nowhere").exists()


def test_html_needs_no_quarto(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MixwrightError, match=r"(?s)needs Quarto.*all the same: report\.html"):
        render(Document("Plain", [scores()]), tmp_path, FORMATS)
    assert "Table 1. Scores" in text_of(tmp_path / "report.html")


@pytest.mark.parametrize("programs", ["bin", "Library/bin"])
def test_an_absent_or_unactivated_quarto_gets_advice(tmp_path, monkeypatch, programs):
    monkeypatch.setenv("PATH", str(tmp_path / programs))
    assert "https://quarto.org" in missing_quarto()
    for name in (f"{programs}/quarto", "conda-meta/quarto-1.9.json"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.delenv("QUARTO_SHARE_PATH", raising=False)
    assert f'conda activate "{tmp_path}"' in missing_quarto()
    monkeypatch.setenv("QUARTO_SHARE_PATH", "share")
    assert missing_quarto() is None
