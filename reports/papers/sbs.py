"""The experiment that the two SBS papers share."""

from itertools import product

import pandas as pd

# sbs-inverse-design gives the ends and the counts of the levels, and sbs-multiscale all of them.
LEVELS: dict[str, tuple[str | float, ...]] = {
    "Base asphalt": ("ES70", "SK70"),
    "SBS type": ("SBS-796", "SBS-791H", "SBS-792", "SBS-161B"),
    "SBS dosage": (3.0, 4.5, 6.0, 7.5),
    "Shear temperature": (170, 180, 190),
    "Shear rate": (2000, 4000, 6000),
    "Shear time": (30, 60, 120),
}
MATERIALS, SETTINGS = list(LEVELS)[:2], list(LEVELS)[2:]
MICROSTRUCTURE = ["Particle size", "I_PS", "I_PB", "I_B"]
TARGETS = ["Penetration", "Softening point", "Ductility", "Viscosity"]
# One convention for every cell of both papers. The design gives their 1633 rpm with n, and 1634 with n − 1.
SD_NOTE = "SDs divide by n."


def factorial() -> pd.DataFrame:
    return pd.DataFrame(product(*LEVELS.values()), columns=list(LEVELS))


def statistics(column: pd.Series) -> dict[str, float]:
    found = {"Mean": column.mean(), "SD": column.std(ddof=0), "Min": column.min(), "Max": column.max()}
    return {name: float(own) for name, own in found.items()}
