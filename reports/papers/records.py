"""A paper's real records, from a file with the headers that a download or the paper itself has."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mixwright import MixwrightError
from mixwright.auditing.printed import plain
from mixwright.errors import quoted
from mixwright.reading.table import RawTable, read_table

from .printed import CITATIONS, DATA

RECORDS = DATA / "records"
SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
MARK = "Synthetic"  # A column that travels with the rows, so that a copy is never taken for real records.


def squashed(text: str) -> str:
    """Only the letters and digits, so that "Viscosity, Pa·s" and "viscosity (Pa.s)" are alike."""
    return re.sub(r"[\W_]", "", plain(text).casefold())


@dataclass(frozen=True)
class Field:
    """A column. `names` and `extras` are patterns for squashed text: its names, and its unit and conditions.

    A header must consist of these alone, so that another unit or test temperature is never taken for ours.
    """

    unit: str
    names: str
    extras: str = ""
    levels: dict[str, str] | None = None

    def matches(self, header: str) -> bool:
        either = f"(?:{self.names}|{self.extras or self.names})"
        return bool(re.fullmatch(f"{either}*(?:{self.names}){either}*", squashed(header)))

    def resembles(self, header: str) -> bool:
        return bool(re.search(self.names, squashed(header)))

    def level(self, text: str) -> str | None:
        return next(
            (name for name, own in (self.levels or {}).items() if re.fullmatch(own, squashed(text))), None
        )


_CELSIUS, _MINUTES, _PER_CENT = "o?c|degc|摄氏度", "min(?:ute)?s?|分钟", "wt|percent"
_BINDERS = {"ES70": "(?:es|esso|埃索)(?:70号?)?", "SK70": "sk(?:70号?)?"}
_GRADES = {f"SBS-{grade}": f"(?:sbs|yh|dl)?{grade.lower()}" for grade in ("796", "791H", "792", "161B")}
_TIME = Field("min", "(?:shear(?:ing)?)?time|^(?:st|tmin)|剪切时间", _MINUTES)
_SBS = {
    "Base asphalt": Field(
        "", "(?:base)?(?:asphalt|bitumen|binder)|(?:基质)?沥青", "type|种类|类型|型号", _BINDERS
    ),
    "SBS type": Field(
        "", "sbs(?:type|grade|种类|类型|型号)|^sbs$|additive|modifier|改性剂", "type|种类|类型", _GRADES
    ),
    "SBS dosage": Field("%", "(?:sbs|改性剂)?(?:dosage|content|掺量|含量|用量)", _PER_CENT),
    "Shear temperature": Field("°C", "(?:shear(?:ing)?)?temp(?:erature)?|^tc$|剪切温度", _CELSIUS),
    "Shear rate": Field(
        "rpm", "(?:shear(?:ing)?)?(?:rate|speed)|剪切(?:速率|速度|转速)|转速", "rpm|rmin1?|转分钟?"
    ),
    "Shear time": _TIME,
    "Particle size": Field("μm", "(?:sbs)?(?:particlesize|(?:平均)?粒径)", "[μu]m|微米"),
    "I_PS": Field("", "ips|polystyreneindex|聚?苯乙烯(?:官能团)?指数"),
    "I_PB": Field("", "ipb|polybutadieneindex|聚丁二烯(?:官能团)?指数"),
    "I_B": Field("", "ib|butadieneindex|丁二烯(?:官能团)?指数"),
    "Penetration": Field("0.1 mm at 25 °C", "pen(?:etration)?|针入度", "01mm|dmm|(?:at)?25c|100g|5s"),
    "Softening point": Field("°C", "softeningpoint|^sp|软化点", _CELSIUS),
    # The two papers give different temperatures for what they credit to one source.
    "Ductility": Field("cm", "duc(?:tility)?|延度", "cm|(?:at)?2?5c|5cmmin"),
    "Viscosity": Field(
        "Pa·s at 135 °C", "(?:rotational)?visc(?:osity)?|(?:布氏|旋转)*[黏粘]度", "pas|(?:at)?135c"
    ),
}
FIELDS = {
    "sbs-inverse-design": _SBS,
    "sbs-multiscale": _SBS,
    "rubber-aging": {
        "RPD": Field("%", "rpd|rubber(?:powder)?(?:dosage|content)|橡?胶粉(?:掺量|含量|用量)", _PER_CENT),
        "RPM": Field("mesh", "rpm|(?:rubber(?:powder)?)?mesh(?:size)?|(?:橡?胶粉)?目数", "mesh|目"),
        "AD": Field(
            "%",
            "^ad|ad$|anti(?:agingagent|oxidant)|(?:抗|防)(?:老化?|氧化?)剂",
            f"dosage|掺量|用量|{_PER_CENT}",
        ),
        "MT": Field("°C", "mt|mixingtemp(?:erature)?|(?:拌[和合]|混合|搅拌)温度", _CELSIUS),
        "ST": Field("min", _TIME.names, f"st|{_MINUTES}"),
        "Rutting factor": Field("kPa at 60 °C", "ruttingfactor|gsinδ|车辙因子", "kpa|(?:at)?60c"),
        "Ductility": Field("cm at 5 °C", "ductility|延度", "cm|(?:at)?5c|5cmmin"),
        "Residual penetration ratio": Field(
            "%", "residualpenetrationratio|残留针入度比", "(?:at)?25c|percent"
        ),
    },
}


def _files() -> list[Path]:
    """Those that a person put there: not git's, the system's or Excel's lock files."""
    return sorted(path for path in RECORDS.glob("*") if not path.name.startswith((".", "~$")))


def _is_for(path: Path, paper: str) -> bool:
    return squashed(path.stem) == squashed(paper) and path.suffix.lower() in SUFFIXES


def unused_note() -> str:
    """A sentence on the files that no page uses, if there are any."""
    unused = [path.name for path in _files() if not any(_is_for(path, paper) for paper in CITATIONS)]
    names = quoted(f"{paper}.csv" for paper in CITATIONS)
    advice = f"Records are read from {names}, or from .xlsx files with those names."
    return f"No page uses {quoted(unused)} in data/records. {advice}" if unused else ""


def records_of(paper: str) -> pd.DataFrame | None:
    """The paper's records under the study's names, or None if there is no file."""
    found = [path for path in _files() if _is_for(path, paper)]
    if len(found) > 1:
        raise MixwrightError(f"data/records has {quoted(path.name for path in found)}. Keep one of them.")
    if not found:
        return None
    table, fields = read_table(found[0]), FIELDS[paper]
    headers = {name: f"{name} {column.unit}".strip() for name, column in table.columns.items()}
    matched = {
        name: [own for own in headers if field.matches(headers[own])] for name, field in fields.items()
    }
    spare = {own: headers[own] for own in headers if not any(own in each for each in matched.values())}
    problems = [_problem(name, fields[name], own, table, spare) for name, own in matched.items()]
    if any(problems):
        lines = [f"- {problem}" for problem in problems if problem]
        others = f"Columns that were not used: {quoted(spare)}. " if spare else ""
        ending = f"{others}data/README.md lists the headers that are understood."
        raise MixwrightError("\n".join([f"data/records/{found[0].name} cannot be used yet:", *lines, ending]))
    columns = {
        name: table.text[own].map(field.level) if (field := fields[name]).levels else table.frame[own]
        for name, (own,) in matched.items()
    }
    return pd.DataFrame(columns | ({MARK: "yes"} if table.find(MARK) else {}))


def _problem(
    name: str, field: Field, matched: list[str], table: RawTable, spare: dict[str, str]
) -> str | None:
    wanted = f'"{name}"' + (f", in {field.unit}" if field.unit else "")
    if len(matched) > 1:
        return f"{quoted(matched)} could each be {wanted}. Keep one of them."
    if not matched:
        if near := [header for header in spare.values() if field.resembles(header)]:
            return (
                f'No column is {wanted}. If {quoted(near)} is, convert it where needed and head it "{name}".'
            )
        return f'No column is {wanted}. Add one, or head the right one "{name}".'
    if not any(table.text[matched[0]]):
        return f'"{matched[0]}" is empty. Fill it in.'
    if not field.levels:
        return table.columns[matched[0]].problem
    strange = [text for text in table.text[matched[0]].unique() if text and not field.level(text)]
    return (
        f'"{matched[0]}" holds {quoted(strange)}. Write one of {quoted(field.levels)}.' if strange else None
    )
