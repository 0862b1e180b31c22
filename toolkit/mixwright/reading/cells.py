"""The text of one cell: tidying and comparing it, marks for no value, and escaping formulas."""

import re
import unicodedata

# Text is a str. A number that the source itself stores as a number is a float, and has no spelling.
Cell = str | float

# A plain negative number is no formula, and stays a number for other readers of our files.
_FORMULA = re.compile(r"'*(?!-[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?\Z)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff]")
_LOOSE_SPACE = re.compile(r"(?<!\d) | (?!\d)")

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


def escape_cell(text: str) -> str:
    """`text` with an apostrophe in front if a spreadsheet would take it for a formula.

    Text that looks already escaped gets one more, which makes `unescape_cell` an exact inverse.
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    """The inverse of `escape_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def tidy(text: str) -> str:
    """`text` on one line, with single spaces, composed accents and no invisible characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def squeezed(text: str) -> str:
    """What is left of a name without its spacing, full-width forms and final full stop."""
    plain = tidy(unicodedata.normalize("NFKC", text).replace("_", " "))
    return _LOOSE_SPACE.sub("", plain).removesuffix(".") or plain


def folded(text: str) -> str:
    """Equal for two spellings of one name."""
    return squeezed(text).casefold()


def shown(cell: Cell) -> str:
    """A cell as text, with 12.0 as 12."""
    return cell if isinstance(cell, str) else repr(float(cell) + 0.0).removesuffix(".0")


def letters(position: int) -> str:
    """A spreadsheet's name for the column at a 0-based position: A, ..., Z, AA."""
    before, last = divmod(position, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)


def some(items: list[str], most: int = 4) -> str:
    """The first few items, and how many follow."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")


def means_no_value(text: str) -> bool:
    return bool(_NO_VALUE.fullmatch(text))


def means_no_number(text: str) -> bool:
    return text.casefold() in _NO_NUMBER or means_no_value(text)


def may_mean_no_level(text: str) -> bool:
    """Whether `text` is a gap among words too, in a table that uses it for gaps among numbers."""
    return text in _NOT_AVAILABLE
