from dataclasses import replace

from mixwright.report import Document, Heading, Html, Ref, paragraph
from mixwright.report.document import Catalogue, Supplement, divided
from mixwright.report.source import Source
from samples import scores


def test_prose_and_headings_follow_the_exhibits_that_they_introduce():
    kept, other = scores(), replace(scores(), name="other")
    both, aside, remark = paragraph(Ref(other), Ref(kept)), paragraph(Ref(other)), paragraph("Remark.")
    first, second, opening = Heading("First"), Heading("Second"), paragraph("Opening.")
    main, rest = divided([opening, first, both, kept, second, aside, other, remark], ["scores"])
    assert list(map(id, main)) == list(map(id, [opening, first, both, kept]))
    assert list(map(id, rest)) == list(map(id, [second, aside, other, remark]))


def test_the_supplement_is_numbered_from_s1_and_folded_in_html_only():
    blocks = [scores(), Supplement(), Heading("Models"), scores(), scores()]
    catalogue = Document("", blocks).catalogue()
    assert [table.number for table in catalogue.tables] == ["1", "S1", "S2"]
    html, word = (Source(catalogue, {}, [target]).markdown(blocks) for target in ("html", "docx"))
    assert html.index("<summary>Tables S1 and S2") < html.index("Table S2.") < html.index("</details>")
    assert "details>" not in word


def test_an_html_block_and_its_title_reach_html_only():
    block = Html("<script>let fence = '```';</script>", "Explorer")
    html, word = (Source(Catalogue(False), {}, [target]).markdown([block]) for target in ("html", "docx"))
    assert html == f"# Explorer\n\n````{{=html}}\n{block.content}\n````\n" and not word.strip()
