from ..printed import DATA
from . import stand_ins

for paper, table in stand_ins().items():
    table.to_csv(DATA / "stand-ins" / f"{paper}.csv", index=False, float_format="%.10g", lineterminator="\n")
