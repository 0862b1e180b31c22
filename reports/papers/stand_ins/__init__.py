"""Made-up records that let the pages run. `python -m papers.stand_ins`, in reports/, writes them."""

import pandas as pd

from . import rubber, sbs

SEED = 42
MARK = "Synthetic"  # A column that travels with the rows, so that a copy is never taken for real records.


def stand_ins() -> dict[str, pd.DataFrame]:
    factorial, extended = sbs.records(SEED)
    tables = {
        "sbs-inverse-design": factorial,
        "sbs-multiscale": extended,
        "rubber-aging": rubber.records(SEED),
    }
    return {paper: table.assign(**{MARK: "yes"}) for paper, table in tables.items()}
