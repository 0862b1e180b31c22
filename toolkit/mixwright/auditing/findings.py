"""The outcome of one check."""

from typing import Literal, NamedTuple

Verdict = Literal["agrees", "disagrees", "cannot tell"]


class Finding(NamedTuple):
    """`printed` keeps the table's own digits. `note` says what was compared, and never why it differs."""

    check: str
    place: str
    printed: str
    recomputed: str
    verdict: Verdict
    note: str = ""
