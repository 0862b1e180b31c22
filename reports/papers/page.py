"""What the three pages have in common."""

import csv
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

from mixwright.figures.picture import Picture
from mixwright.figures.style import Plot
from mixwright.report import Page, Ref, paragraph
from mixwright.report.document import Code, Strong
from mixwright.tables import Table
from mixwright.tables.audit import audit_table
from mixwright.text import counted

from .paper import Paper
from .printed import DATA
from .side_by_side import SideBySide

Exhibit = TypeVar("Exhibit", Table, Plot, Picture)


def numbered(paper: Paper, exhibit: Exhibit, number: int | str | None = None, lead: str = "") -> Exhibit:
    """An exhibit made from the records, under the paper's number. `lead` goes before its caption."""
    return replace(
        exhibit,
        number=None if number is None else str(number),
        caption=f"{lead} {exhibit.caption}".strip(),
        synthetic=paper.spec.synthetic,
    )


class PaperPage:
    """Tables that the paper does not have are numbered A1, A2 and so on."""

    def __init__(self, paper: Paper) -> None:
        self.paper, self._page, self._extra = paper, Page(paper.name), count(1)
        self.progress, self.downloads = self._page.progress, self._page.downloads

    def show(self, *blocks: Any) -> None:
        self._page.show(*map(self._block, blocks))

    def _block(self, block: Any) -> Any:
        block = block.table() if isinstance(block, SideBySide) else block
        if not isinstance(block, Table | Plot | Picture):
            return block
        number = block.number or f"A{next(self._extra)}"
        return replace(block, number=number, name=f"{number.lower()}-{block.name}")

    def source(self) -> None:
        """The paper's title, and whether the records are real."""
        with (DATA / "printed" / self.paper.name / "statements.csv").open(encoding="utf-8") as file:
            title = next(csv.reader(file))[0]
        rows, place = counted(len(self.paper.frame), "row"), Code(f"data/records/{self.paper.name}.csv")
        if self.paper.spec.synthetic:
            records = paragraph(
                Strong("The records are synthetic."),
                f" The paper's own are not available, so its method runs on {rows} of stand-in data. Such "
                "results show the method at work and say nothing about the paper. Where they resemble its "
                "trends, the stand-ins were made so, and a similar score is chance. Put the real records in ",
                place,
                ", and the labels and verdicts change.",
            )
        else:
            records = paragraph(Strong("The records are real:"), f" {rows} from data/records.")
        study = Code(f"reports/studies/{self.paper.name}.toml")
        self.show(paragraph(f"This page follows “{title}”, through the study file ", study, "."), records)

    def unavailable(self, item: str, reason: str) -> None:
        self.show(paragraph(Strong(f"{item}: not available."), f" {reason}"))

    def audit(self) -> None:
        findings = self.paper.audit()
        checked = findings[findings["check"] != "table"]  # Those say only that no check applies to a file.
        table = self._block(audit_table(checked, agreements=False))
        text = " lists the checks that the printed numbers do not clearly pass. They use no records."
        self._page.show(paragraph(Ref(table), text), table)

    def methods(self, *stages: str) -> None:
        """As the toolkit words them from the run's own settings."""
        results = self.paper.results
        self.show(*(block for name in stages for block in results.sections[name].methods))

    def checklists(self) -> None:
        results = self.paper.results
        _, _, *tables = results.sections["compare"].appendix(results.sections, results.info)
        self.show(*(numbered(self.paper, table) for table in tables if isinstance(table, Table)))
