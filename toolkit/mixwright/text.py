"""Users' text, made fit to print in any format."""

import re
import unicodedata

# XML forbids most of these, and the rest break a line or reverse the text round them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")


def printable(text: object) -> str:
    """The text on one line, with a space for each run of control characters."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub(" ", str(text)))


def is_wide(character: str) -> bool:
    """Chinese, Japanese and Korean characters take the room of two letters."""
    return unicodedata.east_asian_width(character) in "WF"


def columns_of(text: str) -> int:
    """How many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    return sum(1 + is_wide(character) for character in text if not unicodedata.combining(character))
