"""Made-up records that let the pages run. `python -m papers.stand_ins`, in reports/, writes them."""

import pandas as pd

from ..records import MARK
from . import rubber, sbs

SEED = 42


def stand_ins() -> dict[str, pd.DataFrame]:
    factorial, extended = sbs.records(SEED)
    tables = {
        "sbs-inverse-design": factorial,
        "sbs-multiscale": extended,
        "rubber-aging": rubber.records(SEED),
    }
    return {paper: table.assign(**{MARK: "yes"}) for paper, table in tables.items()}
