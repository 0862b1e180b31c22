"""Labels that fit beside an axis."""

import textwrap

from ..text import columns_of, printable


def axis_label(text: str, width: int = 24, lines: int = 3) -> str:
    """`text` wrapped at about `width` letters. Past `lines` it loses its middle, since units come last."""
    text = printable(text)
    characters = max(1, width * len(text) // max(1, columns_of(text)))
    wrapped = textwrap.wrap(text, characters)
    if len(wrapped) > lines:
        head, tail = wrapped[: lines - 1], text[-characters:].lstrip()
        return (
            "\n".join([*head, f"…{tail}"])
            if head
            else f"{text[: characters // 2]}…{text[-characters // 2 :]}"
        )
    return "\n".join(wrapped)
