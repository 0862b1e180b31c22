"""Users' text, made fit to print in any format."""

import re
import unicodedata
import zlib

# XML forbids most of these, and the rest break a line or reverse the text round them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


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


def slug(name: str) -> str:
    """A name that is safe for a file and for a label in any format."""
    return re.sub("[^a-z0-9_]+", "-", name.lower())[:60].strip("-") or "untitled"


def anchor(kind: str, name: str) -> str:
    """What links to a table or figure point at. Word allows a bookmark 40 characters."""
    whole = f"{kind}-{name}"
    return whole if len(whole) <= 40 else f"{whole[:31]}-{zlib.crc32(whole.encode()):x}"


def markup(text: str) -> str:
    """Text for HTML or XML. Quarto looks for shortcodes and inline code even there, so it finds none."""
    return re.sub(r'[&<>"{}`]', lambda found: _ENTITIES.get(found[0], f"&#{ord(found[0])};"), printable(text))


def captioned(caption: str, synthetic: bool) -> str:
    return printable(f"[Synthetic data] {caption}" if synthetic else caption).strip()
