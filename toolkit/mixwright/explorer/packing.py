"""Plain values and arrays as compact text, which assets/start.js unpacks. No number loses a digit.

The text is base 64, so that nothing in it means anything to HTML, Markdown or Quarto. It holds a deflated
length, that much JSON, and the arrays, to which the JSON points. Each piece starts at a multiple of 8 bytes.
"""

import base64
import json
import math
import struct
import zlib
from typing import Any

import numpy as np

SPEED = 1  # zlib's quickest level. Its slowest saves a tenth of the size, for twenty times as long.


def packed(value: Any) -> str:
    places: dict[bytes, int] = {}
    header = json.dumps(_pointing(value, places), allow_nan=False, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    whole = b"".join([struct.pack("<Q", len(header)), header, *places])
    return base64.encodebytes(zlib.compress(whole, SPEED)).decode()


def _pointing(value: Any, places: dict[bytes, int]) -> Any:
    """`value` with each array replaced by its place. Models share many arrays, which are kept once."""
    if isinstance(value, np.ndarray):
        kind = "<f8" if value.dtype.kind == "f" else "<i4"
        content = value.astype(kind).tobytes()
        content += bytes(-len(content) % 8)
        place = places.setdefault(content, sum(map(len, places)))
        return {"array": kind, "shape": value.shape, "place": place}
    if isinstance(value, dict):
        return {key: _pointing(each, places) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_pointing(each, places) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": json.dumps(value)}
    return value.item() if isinstance(value, np.generic) else value
