import csv
import re
import shutil

import pandas as pd
import pytest

from papers.inverse_design import figures as inverse_figures
from papers.multiscale import arithmetic as multiscale
from papers.printed import DATA, PRINTED, Claim, Transcript
from papers.rubber_aging import figures as rubber_figures
from papers.sbs_tables import SharedRecords
from papers.side_by_side import SideBySide, singly
from papers.values import Number, Outcome, Setting, Status, exact, recomputed
from papers.verdict import PAPERS, Verdict


def stand_in(name):
    return pd.read_csv(DATA / "stand-ins" / f"{name}.csv")


def real(printed, *draws, **flags):
    return Number(claim=Claim.of(printed), draws=draws, synthetic=False, **flags)


def held(*seeds):
    return Outcome(claim=Claim("It wins"), draws=tuple(("", each) for each in seeds), synthetic=False)


def checked(name, status):
    table = PAPERS[name].arithmetic(Transcript(name))
    return [(value.printed, value.shown) for value in table.values() if value.status == status]


@pytest.mark.parametrize(
    ("found", "status"),
    [
        (recomputed("10.6", lambda a, b: 100 * (b / a - 1), "79.9", "88.4"), Status.FOLLOWS),
        (recomputed("10.8", lambda a, b: 100 * (b / a - 1), "79.9", "88.4"), Status.FOLLOWS),
        (recomputed("10.9", lambda a, b: 100 * (b / a - 1), "79.9", "88.4"), Status.CONFLICTS),
        (exact("1070", 1072), Status.CONFLICTS),
        (exact(Claim("0.99", "above"), 0.9895), Status.CONFLICTS),
        (Number(claim=Claim("0.98"), draws=(0.98,), synthetic=True), Status.SYNTHETIC),
        (real("0.98", 0.984, 0.984), Status.AGREES),
        (real("0.98", 0.986, 0.986), Status.DIFFERS),
        (real("0.98", 0.986, handicapped=True), Status.UNSURE),
        (real("0.98", float("nan")), Status.UNSURE),
        # 1 to 5 have a mean of 3 and an SD of 1.581, and 2.776 × 1.581 × √1.2 is 4.81.
        (real("7.8", 1.0, 2.0, 3.0, 4.0, 5.0), Status.AGREES),
        (real("7.9", 1.0, 2.0, 3.0, 4.0, 5.0), Status.DIFFERS),
        (held(True, True, False), Status.AGREES),
        (held(True, False, False), Status.UNSURE),
        (held(False, False, False), Status.DIFFERS),
        (Setting("1 × 10⁻³", "0.001"), Status.SAME),
        (Setting("128, 128, 64 neurons", "128, 64"), Status.CHANGED),
        (Setting("[1, 10], linear", "[1, 10], logarithmic"), Status.CHANGED),
    ],
)
def test_a_status_allows_for_rounding_and_seeds_and_no_more(found, status):
    assert found.status == status


def test_arithmetic_and_printed_text_cannot_pass_for_ours():
    with pytest.raises(TypeError, match="either our results or arithmetic"):
        SideBySide("mixed", "", "", singly({"a": exact("1", 1), "b": real("1", 1)}))
    with pytest.raises(TypeError, match="that the run computed"):
        real("50.0", "50.0")


def with_other_digits(folder):
    """Every printed decimal gets another last digit, but for the settings at which we look up or predict."""
    for path in folder.glob("*/*.csv"):
        rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
        for row in rows[2:]:
            is_input = path.match("sbs-multiscale/table-3.csv") or re.match("RP[DM]|AD|MT|ST", row[0])
            for k, cell in enumerate(row):
                if not is_input and re.fullmatch(r"[−\d.%±~ ]+|[\d.]+ to [\d.]+", cell):
                    row[k] = re.sub(
                        r"(\.\d*)(\d)", lambda found: f"{found[1]}{(int(found[2]) + 5) % 10}", cell
                    )
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


@pytest.mark.parametrize("name", PAPERS)
def test_nothing_of_ours_moves_when_the_printed_numbers_do(name, tmp_path, monkeypatch):
    def sides(verdict):
        values = [value for table in verdict.results.values() for value in table.values()]
        frames = [table.frame for table in verdict.manuscript.values()]
        own = [frame[~frame.iloc[:, 0].astype(str).str.endswith("quoted")].to_csv() for frame in frames]
        return [value.printed for value in values], repr([value.draws for value in values]), own

    printed, *ours = sides(Verdict(name))
    with_other_digits(shutil.copytree(PRINTED, tmp_path / ".printed"))
    monkeypatch.setattr("papers.printed.PRINTED", tmp_path / ".printed")
    altered, *again = sides(Verdict(name))
    assert again == ours and sum(a != b for a, b in zip(printed, altered, strict=True)) > len(printed) / 3


def test_what_does_not_follow_in_inverse_design():
    failed = checked("sbs-inverse-design", Status.CONFLICTS)
    assert failed == [("above 0.99", "0.981"), ("within", "28.52 against 30.1 to 39.2")]
    # Dividing by n gives the other three SDs, and n − 1 this one.
    assert ("8.17", "8.16") in checked("sbs-inverse-design", Status.UNSURE)
    assert {("604", "604"), ("15.9", "15.9")} <= {*checked("sbs-inverse-design", Status.FOLLOWS)}


def test_multiscales_text_is_held_against_the_model_that_it_names():
    assert {("0.9997", "0.9955"), ("0.9996", "0.9993")} <= {*checked("sbs-multiscale", Status.CONFLICTS)}
    assert checked("sbs-multiscale", Status.UNSURE) == [("38.7", "37.4")]
    assert {("above 72", "76.3"), ("30 to 40", "33.6 to 39.9")} <= {
        *checked("sbs-multiscale", Status.FOLLOWS)
    }


def test_moving_multiscales_table_down_two_rows_explains_it():
    printed = Transcript("sbs-multiscale")
    frame = multiscale.shifted_table(printed).frame
    assert frame["implied"].tolist() == pytest.approx(frame["sd"].astype(float).tolist(), rel=0.01)
    assert (
        "no conflicts" in (account := multiscale.causes(printed)[0].account)
        and "8 of the text's 8" in account
    )


def test_the_two_sbs_papers_cannot_share_their_softening_points():
    shared = SharedRecords.of_softening_points()
    assert (round(shared.least_mean, 1), round(shared.least_sd, 1), shared.possible) == (82.2, 19.8, False)


def test_rubber_agings_errors_fail_only_where_no_denominator_fits():
    assert [text for text, _ in checked("rubber-aging", Status.CONFLICTS)] == ["6.07", "1.12", "1.19"]
    assert "2.46" in dict(checked("rubber-aging", Status.UNSURE))


@pytest.mark.parametrize(
    ("name", "counts"),
    [("sbs-inverse-design", [4, 1, 1]), ("sbs-multiscale", [21, 6]), ("rubber-aging", [3])],
)
def test_every_failed_check_has_a_cause(name, counts):
    causes = Verdict(name).causes
    assert [count for _, count in causes] == counts and all(cause.account for cause, _ in causes)


def test_real_records_end_the_synthetic_labels_and_earn_verdicts_over_seeds(tmp_path):
    name = "sbs-inverse-design"
    before = Verdict(name).tally_of_results
    assert before.keys() == {Status.SYNTHETIC, Status.BUILT_IN}
    frame = stand_in(name).drop(columns="Synthetic")
    frame.assign(I_B=frame["I_B"] + 1).to_excel(tmp_path / f"{name}.xlsx", index=False)
    verdict = Verdict(name)
    after = verdict.tally_of_results
    assert after.total() == before.total() and not after.keys() & before.keys()
    means = {label: row["Mean"].status for label, row in verdict.results["domain"].rows.items()}
    assert (means["I_B"], means["I_PB"]) == (Status.DIFFERS, Status.AGREES)
    assert all(len(set(value.draws)) == 2 for value in verdict.results["accuracy"].values())
    figure = inverse_figures.targets(verdict.paper)
    exhibits = [figure, *verdict.manuscript.values(), *(own.table() for own in verdict.results.values())]
    assert not any(each.synthetic for each in exhibits) and "construction" not in figure.caption
    assert "Records" not in [each.item for each in verdict.departures]


def test_without_shapviz_the_figures_are_ours_and_say_so(monkeypatch):
    monkeypatch.setattr("mixwright.rbridge.shapviz_missing", lambda: "It is absent.")
    figures = rubber_figures.shap_pairs(Verdict("rubber-aging").paper)
    assert [("Drawn by mixwright" in each.caption, each.synthetic) for each in figures] == [(True, True)] * 3
