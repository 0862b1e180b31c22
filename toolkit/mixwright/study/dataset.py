"""A study joined to its checked table: what every stage starts from."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from .schema import Schema
from .spec import Spec


@dataclass(frozen=True)
class Sample:
    """The rows that have every factor and one response, as arrays."""

    rows: Ints  # 1-based among the data rows
    X: Floats  # (n, p) codes; see Schema
    y: Floats
    groups: Ints


@dataclass(frozen=True)
class Dataset:
    """`frame` has every data row, indexed from 1, and the study's columns under the study's names.

    Numbers are floats, categories are pandas Categoricals of text, and a missing value is NaN. In `spec`
    every factor's kind is filled in. Rows with the same value of `groups` must stay in one fold.
    `notes` are sentences on how the table was read, and `sources` are the study file and the data file.
    """

    spec: Spec
    frame: pd.DataFrame
    groups: pd.Series
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.frame[list(self.spec.factors)])

    @cached_property
    def X(self) -> Floats:
        """The factors of every row as codes (n, p)."""
        return self.schema.codes(self.frame)

    def sample(self, response: str) -> Sample:
        y = self.frame[response].to_numpy(dtype=float)
        usable = ~np.isnan(self.X).any(axis=1) & ~np.isnan(y)
        rows, groups = self.frame.index.to_numpy(), self.groups.to_numpy()
        return Sample(rows[usable], self.X[usable], y[usable], groups[usable])

    def left_out(self) -> pd.DataFrame:
        """Each row that a response's models cannot use: response, row, reason."""
        records = []
        for response in self.spec.responses:
            gaps = self.frame[[response, *self.spec.factors]].isna()
            first = gaps[gaps.any(axis=1)].idxmax(axis=1)
            records += [(response, row, f"{self.spec.label(name)} is missing") for row, name in first.items()]
        return pd.DataFrame(records, columns=["response", "row", "reason"])
