"""What people and programs write where there is no value."""

import re

# Among numbers, these can only mean that there is none. Among words, "None" and "NA" may be levels.
_NO_NUMBER = {
    "na",
    "n/a",
    "n.a.",
    "nan",
    "<na>",
    "null",
    "none",
    "missing",
    "-",
    "--",
    "–",
    "—",
    "/",
    "?",
    ".",
}
_NO_VALUE = re.compile(r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|NaN|nan|<NA>")
_NOT_AVAILABLE = {"NA", "N/A", "N/a", "n/a", "n.a.", "NULL", "null"}


def means_no_value(text: str) -> bool:
    return bool(_NO_VALUE.fullmatch(text))


def means_no_number(text: str) -> bool:
    return text.casefold() in _NO_NUMBER or means_no_value(text)


def may_mean_no_level(text: str) -> bool:
    """Whether `text` is a gap among words too, in a table that uses it for gaps among numbers."""
    return text in _NOT_AVAILABLE
