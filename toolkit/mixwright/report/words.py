"""Small pieces of English for a report's prose."""

from collections.abc import Iterable


def listed(names: Iterable[object], conjunction: str = "and") -> str:
    """A, B and C."""
    words = [str(name) for name in names]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """1 row, or 1,030 rows. Give `plural` where adding an s would be wrong."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def with_unit(amount: str, unit: str) -> str:
    """6.8 cm, but 15%. The space does not break."""
    return amount + ("" if unit in ("", "%") else "\xa0") + unit
