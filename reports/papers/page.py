"""What the three pages have in common. Each opens with its verdict."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

import mixwright as mw
from mixwright.report import Bullets, Code, Page, Strong, paragraph
from mixwright.tables import Table, writers
from mixwright.tables.audit import audit_table
from mixwright.tables.layout import lay_out
from mixwright.text import counted, listed

from .libraries import CrossCheck
from .printed import CITATIONS
from .protocol import Cost
from .records import unused_note
from .side_by_side import SideBySide
from .values import Status
from .verdict import Verdict

# By a status's first sign. _pages.css has their colours.
LOOKS = {"✓": "good", "× d": "bad", "? c": "unsure", "≠": "changed", "needs records": "open"}
FORMATS = {"Word": "docx", "LaTeX": "tex", "Excel": "xlsx"}
EXAMPLES = {
    "slump": "measured concrete mixes",
    "strength": "measured concrete strengths",
    "suzuki": "a measured chemical reaction",
}

# Optuna and shap say this on import, of progress bars that no page has.
warnings.filterwarnings("ignore", "IProgress not found")


def emit(markdown: str) -> None:
    for sign, look in LOOKS.items():
        markdown = re.sub(f'(<td class="[^"]*)(">{re.escape(sign)})', rf"\1 status-{look}\2", markdown)
    display(Markdown(f"\n{markdown}\n"))


def callout(kind: str, title: str, body: str) -> str:
    return f'::: {{.callout-{kind} icon=false title="{title}"}}\n{body}\n:::\n'


def failed_checks(verdict: Verdict) -> list[Any]:
    return [
        paragraph(Strong(cause.title), f" {cause.account} ({counted(checks, 'check')})")
        for cause, checks in verdict.causes
    ]


def on_the_records(verdict: Verdict) -> str:
    """What the comparisons with our run come to."""
    tally = verdict.tally_of_results
    if verdict.paper.run.spec.synthetic:
        return f"{tally.total()} printed results and claims need the records, and get no verdict."
    judged = tally.total() - tally[Status.TIMED]
    return (
        f"Of {judged} printed results and claims, {tally[Status.AGREES]} agree with our run on the real "
        f"records, {tally[Status.DIFFERS]} differ, and for {tally[Status.UNSURE]} we cannot tell."
    )


class PaperPage:
    """Tables and figures keep the paper's numbering, and those that it lacks are A1, A2 and so on."""

    def __init__(self, name: str) -> None:
        self._page, self._shown = Page(name), set[str]()
        self._extra = {True: count(1), False: count(1)}  # For tables, and for figures.
        self.progress = self._page.progress
        self.verdict = Verdict(name)
        self.paper = self.verdict.paper

    def show(self, *blocks: Any) -> None:
        """A str that names one of the paper's comparisons stands for its table."""
        emit(self._markdown(*blocks))

    def _markdown(self, *blocks: Any) -> str:
        return self._page.markdown(*map(self._block, blocks))

    @cached_property
    def _comparisons(self) -> dict[str, SideBySide]:
        return self.verdict.results | self.verdict.settings

    def _block(self, block: Any) -> Any:
        if isinstance(block, str) and block in self._comparisons:
            self._shown.add(block)
            block = self._comparisons[block]
        block = block.table() if isinstance(block, SideBySide) else block
        if not hasattr(block, "number"):
            return block
        number = block.number or f"A{next(self._extra[isinstance(block, Table)])}"
        return replace(block, number=number, name=f"{number.lower()}-{block.name}")

    @cached_property
    def _cross_checks(self) -> Sequence[CrossCheck]:
        return self.verdict.contents.libraries(self.paper.run)

    def opening(self) -> None:
        """All that a reader needs, on one screen."""
        verdict = self.verdict
        with self.progress():
            boxes = [self._follows(), self._does_not_follow(), self._needs_records()]
            checks = " ".join(check.finding for check in self._cross_checks)
            links = self._manuscript()
        unused = [
            callout("warning", "Unused files", self._markdown(note)) for note in [unused_note()] if note
        ]
        departures = f"[{counted(len(verdict.departures), 'way')}](#departures)"
        ending = (
            f"- Our run departs from the paper in {departures}.\n"
            f"- [Cross-check](#libraries): {self._markdown(checks)}"
            f"- The paper's tables in its own layout, filled with our results: {links}."
        )
        emit("\n".join([self._markdown(CITATIONS[verdict.name]), *unused, *boxes, ending]))

    def _follows(self) -> str:
        statuses: dict[str, set[Status]] = {}
        for group, _, value in self.verdict.arithmetic.labelled():
            statuses.setdefault(group, set()).add(value.status)
        whole = [group for group, own in statuses.items() if own == {Status.FOLLOWS}]
        tally = self.verdict.tally
        text = f"{tally[Status.FOLLOWS]} of {tally.total()} checks pass"
        text += f", among them every one under {listed(f'“{group}”' for group in whole)}." if whole else "."
        text += f" For {tally[Status.UNSURE]} more we cannot tell."
        return callout("tip", "✓ What follows from the printed numbers", self._markdown(text))

    def _does_not_follow(self) -> str:
        failed = failed_checks(self.verdict)
        body = self._markdown(Bullets(failed) if failed else "Nothing that we checked.")
        return callout("important", "× What does not, by likely cause", f"{body}\n[The evidence](#evidence)")

    def _needs_records(self) -> str:
        run, text = self.paper.run, on_the_records(self.verdict)
        rows = counted(len(run.frame), "row")
        if not run.spec.synthetic:
            gaps = int(run.frame.isna().any(axis=1).sum())
            left_out = f", {gaps} of them with a gap, which is never filled" if gaps else ""
            body = paragraph(Strong("The records are real:"), f" {rows} from data/records{left_out}. {text}")
            return callout("note", "What the records give", self._markdown(body))
        body = paragraph(
            Strong("The records here are synthetic."),
            f" {text} The method runs on {rows} of stand-ins, which say nothing about the paper: where they "
            "resemble its trends they were made so, and a similar score is chance. Put the real records in ",
            Code(f"data/records/{self.verdict.name}.csv"),
            " and render again.",
        )
        return callout("note", "What needs the records", self._markdown(body))

    def _manuscript(self) -> str:
        """Writes the files, and returns their links."""
        layouts = [lay_out(table) for table in self.verdict.manuscript.values()]
        folder = Path(f"{self._page.folder}-manuscript")
        paths = {name: writers.save(layouts, folder / f"tables.{suffix}") for name, suffix in FORMATS.items()}
        return listed(f"[{name}]({path.as_posix()})" for name, path in paths.items())

    def arithmetic(self) -> None:
        self.show(self.verdict.arithmetic)

    def audit(self) -> None:
        self.show(audit_table(self.verdict.audit, agreements=False))

    def departures(self) -> None:
        frame = pd.DataFrame(self.verdict.departures).set_axis(["Item", "The paper", "This run"], axis=1)
        self.show(mw.tables.table(frame, "Every departure from the paper.", name="departures"))

    def protocol(self) -> None:
        run, example = self.paper.run, self.verdict.contents.example
        own = "the synthetic stand-ins" if run.spec.synthetic else "the real records"
        for name, data, each in (
            ("records", own, run.variant(group=list(self.verdict.contents.one_run))),
            (example, EXAMPLES[example], run.on_example(example)),
        ):
            with self.progress():
                cost = Cost.of(each)
            self.show(
                paragraph(Strong(f"On {data},"), f" {cost.sentence()}"), cost.table(f"protocol-{name}", data)
            )

    def libraries(self) -> None:
        self.show(*(self.paper.numbered(each) for check in self._cross_checks for each in check.exhibits))

    def methods(self, *stages: str) -> None:
        """As the toolkit words them from the run's own settings."""
        sections = self.paper.run.results.sections
        self.show(*(block for name in stages for block in (*sections[name].methods, *sections[name].details)))

    def checklists(self) -> None:
        results = self.paper.run.results
        blocks = results.sections["compare"].appendix(results.sections, results.info)
        self.show(*(self.paper.numbered(block) for block in blocks if isinstance(block, Table)))

    def downloads(self) -> None:
        if hidden := self._comparisons.keys() - self._shown:
            raise LookupError(f"The verdict counts {listed(sorted(hidden))}, which the page does not show.")
        self._page.downloads()
