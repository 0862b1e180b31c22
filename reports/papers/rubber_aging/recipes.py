"""The paper's printed ranges and its four recipes."""

import numpy as np
import pandas as pd

from mixwright.arrays import Floats

from ..printed import Transcript, value
from .ours import FACTORS, TARGETS

PAPER = Transcript("rubber-aging")


def studied_ranges() -> Floats:
    """(2, factors): the lowest and highest values."""
    return np.array([[value(end) for end in text.split("–")] for text in PAPER.table("ranges")["Range"]]).T


def printed_block(block: str) -> pd.DataFrame:
    """A row for each recipe of Table 1: its settings, and its "NSGA-Ⅱ", "Test Value" or "Error" as text."""
    table = PAPER.table("table-1").iloc[:, 1:]
    return pd.concat([table[: len(FACTORS)], table.loc[block]]).set_axis([*FACTORS, *TARGETS]).T


def printed_recipes(block: str) -> pd.DataFrame:
    return printed_block(block).map(value)
