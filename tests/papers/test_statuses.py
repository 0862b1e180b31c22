import pandas as pd
import pytest

from mixwright import MixwrightError
from papers import index
from papers.inverse_design import figures as inverse_figures
from papers.inverse_design import tables as inverse
from papers.multiscale import tables as multiscale
from papers.paper import Paper
from papers.printed import DATA
from papers.rubber_aging import figures as rubber_figures
from papers.rubber_aging import tables as rubber
from papers.values import Claim, Status, exact, from_records, recomputed, setting


def stand_in(name):
    return pd.read_csv(DATA / "stand-ins" / f"{name}.csv")


def single(comparison, start):
    return next(row[""] for label, row in comparison.rows.items() if label.startswith(start))


def differing(comparison):
    return [value.printed for value in comparison.values() if value.status == Status.DIFFERS]


@pytest.mark.parametrize(
    ("found", "status"),
    [
        (recomputed("10.6", lambda a, b: 100 * (b / a - 1), "79.9", "88.4"), Status.AGREES),
        (recomputed("10.8", lambda a, b: 100 * (b / a - 1), "79.9", "88.4"), Status.AGREES),
        (recomputed("10.9", lambda a, b: 100 * (b / a - 1), "79.9", "88.4"), Status.DIFFERS),
        (exact("1072", 1073), Status.DIFFERS),
        (exact(Claim("0.99", "above"), 0.9895), Status.DIFFERS),
        (from_records("0.98", 0.98, synthetic=True), Status.SYNTHETIC),
        (from_records("0.98", 0.984, synthetic=False), Status.REAL_AGREES),
        (from_records("0.98", 0.986, synthetic=False), Status.REAL_DIFFERS),
        (from_records("", 0.98, synthetic=False), Status.UNAVAILABLE),
        (from_records("0.98", float("nan"), synthetic=False), Status.QUOTED),
        (setting("1 × 10⁻³", "0.001"), Status.SAME),
        (setting("128, 128, 64 neurons", "128, 64"), Status.CHANGED),
        (setting("[1, 10], linear", "[1, 10], logarithmic"), Status.CHANGED),
    ],
)
def test_a_status_allows_for_rounding_and_no_more(found, status):
    assert found.status == status


def test_inverse_designs_split_and_gains_follow_but_not_its_conclusion_on_r2():
    paper = Paper("sbs-inverse-design")
    statements, gains = inverse.statements(paper), inverse.gains(paper)
    sizes = [single(statements, f"{part} records").ours for part in ("Training", "Validation", "Test")]
    assert sizes == ["604", "130", "130"] and differing(statements) == ["above 0.99"]
    assert [row["Change (%)"].ours for row in list(gains.rows.values())[-3:]] == ["10.6", "15.9", "12.7"]
    assert not differing(gains) + differing(inverse.domain(paper)) + differing(inverse.validation(paper))


def test_multiscales_component_and_saving_follow_but_not_its_best_models():
    paper = Paper("sbs-multiscale")
    statements = multiscale.statements(paper)
    assert [single(statements, start).ours for start in ("Variance", "Time that")] == ["76.3", "33.6 to 39.9"]
    assert differing(multiscale.best_models(paper)) == ["SVM", "0.9996", "SVM", "XGBoost", "0.9993"]
    assert differing(multiscale.summary(paper)) == ["38.7"]


def test_rubber_agings_errors_differ_just_where_the_audit_says():
    assert differing(rubber.recipes(Paper("rubber-aging"))) == ["6.07", "1.12", "1.19", "2.46"]


def test_a_reduced_budget_shows_as_a_changed_setting():
    search = inverse.search(Paper("sbs-inverse-design"))
    changed = [label for label, row in search.rows.items() if row[""].status == Status.CHANGED]
    assert changed == ["Population size", "Generations"]


@pytest.mark.parametrize("name", index.COMPARISONS)
def test_real_records_end_the_synthetic_labels_and_earn_verdicts(name, tmp_path):
    before = index.statuses(Paper(name))
    stand_in(name).drop(columns="Synthetic").to_csv(tmp_path / f"{name}.csv", index=False)
    paper = Paper(name)
    after = index.statuses(paper)
    assert before[Status.SYNTHETIC] and before[Status.CALIBRATED]
    assert not before[Status.REAL_AGREES] + before[Status.REAL_DIFFERS]
    assert after[Status.REAL_AGREES] and after[Status.REAL_DIFFERS] and after.total() == before.total()
    assert not after[Status.SYNTHETIC] + after[Status.CALIBRATED]
    assert not any(build(paper).table().synthetic for build in index.COMPARISONS[name])


def test_verdicts_and_figures_follow_the_records(tmp_path):
    assert inverse_figures.targets(Paper("sbs-inverse-design")).synthetic
    frame = stand_in("sbs-inverse-design").drop(columns="Synthetic")
    frame.assign(I_B=frame["I_B"] + 1).to_excel(tmp_path / "sbs-inverse-design.xlsx", index=False)
    paper = Paper("sbs-inverse-design")
    means = {label: row["Mean"].status for (_, label), row in inverse.domain(paper).rows.items()}
    assert (means["I_B"], means["I_PB"]) == (Status.REAL_DIFFERS, Status.REAL_AGREES)
    figure = inverse_figures.targets(paper)
    assert not figure.synthetic and "construction" not in figure.caption


def test_a_copied_stand_in_stays_synthetic(tmp_path):
    stand_in("rubber-aging").to_csv(tmp_path / "rubber-aging.csv", index=False)
    assert Paper("rubber-aging").spec.synthetic


def test_records_that_lack_a_column_are_refused_by_name(tmp_path):
    stand_in("rubber-aging").drop(columns="MT").to_csv(tmp_path / "rubber-aging.csv", index=False)
    with pytest.raises(MixwrightError, match='"MT"'):
        Paper("rubber-aging")


def test_without_shapviz_the_figures_are_ours_and_say_so(monkeypatch):
    monkeypatch.setattr("mixwright.rbridge.shapviz_missing", lambda: "It is absent.")
    figures = rubber_figures.shap_pairs(Paper("rubber-aging"))
    assert [("Drawn by mixwright" in each.caption, each.synthetic) for each in figures] == [(True, True)] * 3


@pytest.mark.parametrize("name", index.COMPARISONS)
def test_a_page_shows_every_comparison_that_the_index_counts(name):
    page = (DATA.parent / "reports" / f"{name}.qmd").read_text(encoding="utf-8")
    assert [b.__name__ for b in index.COMPARISONS[name] if f"tables.{b.__name__}(paper)" not in page] == []
