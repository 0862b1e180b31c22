"""The three verdicts, for the front page."""

import pandas as pd

import mixwright as mw
from mixwright.report import Bullets, Page, paragraph
from mixwright.text import counted

from .page import callout, emit, on_the_records
from .records import unused_note
from .values import MEANINGS, Status
from .verdict import PAPERS, Verdict


def verdicts(page: Page) -> None:
    """The index and the pages share mixwright's cache, so whichever comes second fits nothing."""
    if note := unused_note():
        emit(callout("warning", "Unused files", page.markdown(note)))
    for name in PAPERS:
        with page.progress():
            emit(_card(page, Verdict(name)))


def _card(page: Page, verdict: Verdict) -> str:
    tally, causes = verdict.tally, verdict.causes
    counts = {
        "good": f"✓ {tally[Status.FOLLOWS]} of {tally.total()} checks of the printed numbers pass.",
        "unsure": f"? For {tally[Status.UNSURE]} we cannot tell.",
        "bad": f"× {tally[Status.CONFLICTS]} fail, with {counted(len(causes), 'likely cause')}:",
    }
    departures = f"Our run departs from the paper in {counted(len(verdict.departures), 'way')}."
    titles = Bullets([paragraph(cause.title) for cause, _ in causes])
    parts = [
        f"### [{verdict.paper.printed.title}]({verdict.name}.qmd) {{.unlisted}}",
        f"{verdict.contents.subject}.",
        " ".join(f"[{text}]{{.status-{look}}}" for look, text in counts.items()),
        page.markdown(titles, f"{on_the_records(verdict)} {departures}"),
    ]
    return "\n\n".join(["::: {.verdict}", *parts, ":::"])


def statuses(page: Page) -> None:
    frame = pd.DataFrame({"Status": [status.value for status in MEANINGS], "Meaning": MEANINGS.values()})
    emit(page.markdown(mw.tables.table(frame, "What each status means.", name="statuses")))
