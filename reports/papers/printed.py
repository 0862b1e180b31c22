"""The numbers that the papers print, kept as text so that their last digit is known."""

from pathlib import Path

import pandas as pd

from mixwright.auditing.printed import Printed, parse

DATA = Path(__file__).parents[2] / "data"


def printed(paper: str, name: str, labels: int = 1, skip: int = 1) -> pd.DataFrame:
    """A file of data/printed, indexed by its first `labels` columns. `skip` rows come before its header."""
    path = DATA / "printed" / paper / f"{name}.csv"
    frame = pd.read_csv(path, skiprows=skip, dtype=str, keep_default_na=False)
    first = frame.columns[0]
    frame[first] = frame[first].mask(frame[first] == "").ffill()  # A label is printed once for its rows.
    return frame.set_index(list(frame.columns[:labels]))


def read(text: str) -> Printed:
    found = parse(text)
    if found is None:
        raise ValueError(f'"{text}" is not a printed number.')
    return found


def value(text: str) -> float:
    return read(text).value


def correlation_pairs(paper: str) -> pd.DataFrame:
    """The printed correlations as x, y and r."""
    pairs = printed(paper, "correlations", 2)["Pearson r"].map(value)
    return pairs.reset_index().set_axis(["x", "y", "r"], axis=1)
