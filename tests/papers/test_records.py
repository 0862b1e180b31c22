import pandas as pd
import pytest

from mixwright import MixwrightError
from papers.printed import DATA
from papers.records import records_of, unused_note
from papers.run import Run

SBS, RUBBER = "sbs-inverse-design", "rubber-aging"
HEADERS = [
    (
        SBS,
        r"Base asphalt|SBS type|SBS dosage, %|Shear temperature, °C|Shear rate, rpm|Shear time, min"
        r"|Particle size, μm|$I_{\mathrm{P}\mathrm{S}}$|$I_{\mathrm{P}\mathrm{B}}$|$I_{\mathrm{B}}$"
        r"|Penetration, 0.1 mm|Softening point, °C|Ductility (5 °C, 5 cm/min) (cm)|Viscosity at 135 °C, Pa·s",
    ),
    (
        SBS,
        "Base Asphalt|Additive|Dosage %|T °C|Rate rpm|Time min|Particle Size|IPS|IPB|IB|Pen. 0.1 mm|SP °C"
        "|Duc. cm|Visc. Pa·s",
    ),
    (
        SBS,
        "基质沥青|SBS类型|SBS掺量/%|剪切温度（℃）|剪切速率(r/min)|剪切时间/min|平均粒径/μm|聚苯乙烯指数"
        "|聚丁二烯指数|丁二烯指数|针入度(25℃,0.1mm)|软化点/℃|5℃延度/cm|135℃黏度（Pa·s）",
    ),
    (
        RUBBER,
        "RPD (%)|RPM (mesh)|AD (%)|MT (℃)|ST (min)|Rutting factor (kPa)|Ductility (cm)"
        "|Residual penetration ratio (%)",
    ),
    (
        RUBBER,
        "Rubber powder dosage (RPD)|Rubber powder mesh size (RPM)|Anti-aging agent dosage (AD)"
        "|Mixing temperature (MT)|Shearing time (ST)|车辙因子/kPa|延度(5℃)/cm|残留针入度比/%",
    ),
]


def stand_in(name):
    return (
        pd.read_csv(DATA / "stand-ins" / f"{name}.csv").drop(columns="Synthetic")[::9].reset_index(drop=True)
    )


@pytest.mark.parametrize(("paper", "headers"), HEADERS)
def test_the_papers_own_and_chinese_headers_give_the_same_records(paper, headers, tmp_path):
    frame = stand_in(paper)
    saved = frame.replace({"SBS-161B": "161B", "SBS-792": "792", "SBS-796": "sbs 796", "SK70": "SK-70#"})
    saved = saved.set_axis(headers.split("|"), axis=1).iloc[:, ::-1].assign(Operator="Li")
    encoding = "gb18030" if "延度" in headers else "utf-8-sig"
    saved.to_csv(tmp_path / f"{paper.replace('-', '_').upper()}.csv", index=False, encoding=encoding)
    pd.testing.assert_frame_equal(records_of(paper), frame, check_dtype=False)
    assert not unused_note()


def test_every_problem_is_listed_at_once_with_its_fix(tmp_path):
    frame = stand_in(SBS).rename(columns={"Viscosity": "Viscosity (mPa·s)"}).drop(columns="I_B")
    frame = frame.replace("SBS-792", "T6302").astype({"Penetration": str}).assign(**{"延度": 1})
    frame.loc[3, "Penetration"] = ">100"
    frame.to_csv(tmp_path / f"{SBS}.csv", index=False)
    with pytest.raises(MixwrightError) as error:
        records_of(SBS)
    message = str(error.value)
    assert message.count("\n- ") == 5 and "data/README.md" in message
    for words in [
        '"T6302". Write one of',
        'No column is "I_B"',
        '">100"',
        '"延度" could each',
        'mPa·s)" is, convert',
    ]:
        assert words in message


@pytest.mark.parametrize("header", ["Ductility (mm)", "Ductility after RTFOT (cm)", "Ductility at 15 °C"])
def test_another_unit_or_test_is_not_taken_for_the_papers(header, tmp_path):
    stand_in(RUBBER).rename(columns={"Ductility": header}).to_csv(tmp_path / f"{RUBBER}.csv", index=False)
    with pytest.raises(MixwrightError, match='No column is "Ductility", in cm at 5 °C'):
        records_of(RUBBER)


def test_a_row_of_units_is_heeded(tmp_path):
    head, rest = stand_in(RUBBER).to_csv(index=False).split("\n", 1)
    (tmp_path / f"{RUBBER}.csv").write_text(f"{head}\n%,mesh,%,°C,min,Pa,cm,%\n{rest}", encoding="utf-8")
    with pytest.raises(MixwrightError, match=r'yet:\n- No column is "Rutting factor".*\nColumns'):
        records_of(RUBBER)


def test_a_file_that_no_page_uses_is_named_and_two_for_one_paper_are_refused(tmp_path):
    for name in (
        "sbs.csv",
        "rubber-aging.xls",
        ".gitignore",
        "~$rubber-aging.xlsx",
        f"{SBS}.csv",
        f"{SBS}.xlsx",
    ):
        (tmp_path / name).touch()
    assert unused_note().startswith('No page uses "rubber-aging.xls", "sbs.csv" in data/records.')
    with pytest.raises(MixwrightError, match="Keep one of them"):
        records_of(SBS)


def test_a_copied_stand_in_stays_synthetic(tmp_path):
    stand_in(RUBBER).assign(Synthetic="yes").to_csv(tmp_path / f"{RUBBER}.csv", index=False)
    assert Run.of(RUBBER).spec.synthetic
