"""The one error that users are meant to see, and the wording that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


class MixwrightError(ValueError):
    """A mistake in what the user gave us. The message says where, what was found, and the fix.

    >>> mw.read("absent.csv")
    Traceback (most recent call last):
    mixwright.errors.MixwrightError: ...absent.csv...
    """


def quoted(names: Iterable[object], most: int = 20) -> str:
    """Names in quotes with commas between them, cut short after `most`."""
    shown = [f'"{name}"' for name in names]
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest


def unknown(what: str, name: object, known: Iterable[object]) -> MixwrightError:
    """The error for a name that is not among `known`, with the nearest one if any is near."""
    by_folded = {str(option).casefold(): option for option in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
    return MixwrightError(f'Unknown {what} "{name}".{hint} Choose from: {quoted(by_folded.values())}.')
