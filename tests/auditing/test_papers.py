from functools import cache
from pathlib import Path

import pytest

from mixwright import audit, pca, read

PRINTED = Path(__file__).parents[2] / "data" / "printed"


@cache
def findings(paper):
    return audit(*sorted((PRINTED / paper).glob("*.csv")))


def judged(paper, check, verdict):
    found = findings(paper)
    return found[(found["check"] == check) & (found["verdict"] == verdict)]


def disagreements(paper, check):
    return judged(paper, check, "disagrees")


def test_inverse_designs_scores_imply_other_sds_than_its_summary():
    found = disagreements("sbs-inverse-design", "R² and RMSE against SD")
    assert found["recomputed"].tolist() == ["SD 1.43", "SD 5.47", "SD 3.46", "SD 0.257"]
    assert found["printed"].tolist() == ["SD 7.275", "SD 21.565", "SD 8.223", "SD 1.185"]


def test_multiscales_last_two_rows_repeat_the_first_two_in_both_tables():
    found = disagreements("sbs-multiscale", "repeated row")
    assert found["place"].tolist() == [
        f"table-{table}.csv: Viscosity at 135 °C, {model}" for table in (1, 2) for model in ("RF", "SVM")
    ]
    assert found["recomputed"].tolist() == ["same as Penetration, ANN", "same as Penetration, XGBoost"] * 2


def test_eight_of_multiscales_rows_imply_another_responses_sd():
    found = disagreements("sbs-multiscale", "R² and RMSE against SD")
    assert [place.split(", ")[-1] for place in found["place"]] == ["RF", "SVM"] * 4
    owners = ["Softening point", "Ductility", "Viscosity", "Penetration"]
    assert all(f"table-5.csv: {owners[k // 2]}" in note for k, note in enumerate(found["note"]))


def test_four_softening_points_and_a_particle_size_exceed_multiscales_maxima():
    found = disagreements("sbs-multiscale", "value against range")
    assert found["printed"].tolist() == ["15.00", "110.88", "127.81", "109.76", "100.22"]


def test_three_of_rubber_agings_errors_fit_no_denominator_and_one_fits_the_mean():
    assert set(disagreements("rubber-aging", "relative error")["printed"]) == {"6.07%", "1.12%", "1.19%"}
    # 1.71 / 69.365 is 2.465%.
    assert judged("rubber-aging", "relative error", "cannot tell")["printed"].tolist() == ["2.46%"]


def test_a_proposed_recipe_may_lie_below_the_studied_range():
    found = judged("rubber-aging", "value against range", "cannot tell")
    assert found[["place", "printed", "recomputed"]].to_numpy().tolist() == [
        ["table-1.csv: AD (%), C", "0.14", "0.3 to 2.0"]
    ]


@pytest.mark.parametrize(
    ("paper", "count"), [("sbs-inverse-design", 4), ("sbs-multiscale", 19), ("rubber-aging", 3)]
)
def test_nothing_else_disagrees_but_two_rankings_of_the_displaced_rows(paper, count):
    assert (findings(paper)["verdict"] == "disagrees").sum() == count


def test_the_printed_correlations_give_the_first_component_76_per_cent():
    pairs = read(PRINTED / "sbs-multiscale" / "correlations.csv").set_axis(["x", "y", "r"], axis=1)
    assert pca(correlation=pairs).components["share"][0] == pytest.approx(0.763, abs=0.0005)


def test_every_file_opens_with_a_title_that_the_readme_credits():
    credits = (PRINTED / "README.md").read_text(encoding="utf-8")
    titles = {
        path.read_text(encoding="utf-8").splitlines()[0].rstrip(",") for path in PRINTED.glob("*/*.csv")
    }
    assert [f"*{title}*" in credits for title in titles] == [True] * 3
