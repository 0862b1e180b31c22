import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import mixwright as mw
from mixwright import cache
from mixwright.report import exhibits
from mixwright.stages.compare import cross_validation
from mixwright.stages.compare.cross_validation import run_job

COMMAND = ["run", "study.toml", "--out", "results", "--only", "compare", "--format", "none", "--jobs", "1"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MIXWRIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def fits(monkeypatch):
    """The jobs that were really carried out. `fits.limit` makes a Ctrl-C arrive after that many."""

    class Fits(list):
        limit = None

    done, carry_out = Fits(), run_job

    def counted(job):
        if len(done) == done.limit:
            raise KeyboardInterrupt
        done.append(job)
        return carry_out(job)

    monkeypatch.setattr(cross_validation, "run_job", counted)
    return done


def run(out="results", only="describe", **keys):
    return mw.run("study.toml", out=out, only=only, formats="none", jobs=1, progress=False, **keys)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("out", [".", "..", "lab.csv", "lab.csv/results", "thesis"])
def test_a_place_that_is_not_ours_is_refused_and_untouched(lab, out):
    Path("thesis").mkdir()
    Path("thesis/run.json").write_text('{"format": 1}')
    before = contents(lab)
    with pytest.raises(mw.MixwrightError, match="Choose a new or empty folder"):
        run(out)
    assert contents(lab) == before


def test_what_the_user_added_or_edited_survives_every_later_run(lab):
    run()
    Path("results/notes.txt").write_text("mine")
    for edit in ("first", "second"):
        Path("results/tables.docx").write_text(edit)
        with pytest.warns(UserWarning, match="is kept as"):
            run()
    kept = [
        Path("results", name).read_text() for name in ("notes.txt", "tables-yours.docx", "tables-yours2.docx")
    ]
    assert kept == ["mine", "first", "second"] and Path("results/tables.docx").read_bytes().startswith(b"PK")


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Disk full"), mw.MixwrightError)],
)
def test_a_fault_while_writing_leaves_the_earlier_results_whole(lab, monkeypatch, fault, seen):
    run()
    before = contents(lab)

    def fail(*arguments):
        raise fault

    monkeypatch.setattr(exhibits, "write_exhibits", fail)
    with pytest.raises(seen):
        run(title="Another")
    assert contents(lab) == before


@pytest.mark.parametrize("renames", [0, 1])
def test_a_kill_at_either_rename_loses_nothing(lab, renames):
    run(title="Earlier")
    Path("results/notes.txt").write_text("mine")
    script = f"""
import os, pathlib, mixwright
rename, done = pathlib.Path.rename, []
pathlib.Path.rename = lambda *paths: os._exit(9) if len(done) == {renames} else done.append(rename(*paths))
mixwright.run("study.toml", out="results", only="describe", formats="none", jobs=1)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 9
    assert mw.load("results").dataset.spec.title == "Earlier"
    run(title="Later")
    assert (
        mw.load("results").dataset.spec.title == "Later" and Path("results/notes.txt").read_text() == "mine"
    )
    assert not list(lab.glob(".*"))


def test_an_interrupted_run_resumes_from_its_finished_fits(lab, fits):
    run(None, "compare", seed=1)
    whole = len(fits)
    fits.clear()
    fits.limit = 30
    with pytest.raises(KeyboardInterrupt):
        run(None, "compare")
    fits.limit = None
    run(None, "compare")
    assert 30 < len(fits) <= whole  # The two attempts together did no more than one whole run.


def test_a_changed_caption_or_goal_refits_nothing_and_a_changed_cell_is_never_stale(lab, fits):
    first = run(None, "compare")
    fits.clear()
    again = run(None, "compare", title="New", responses={"Strength": {"label": "Might", "goal": "min"}})
    assert not fits and "Might" in repr(again.tables["scores"])
    table = pd.read_csv("lab.csv")
    table.loc[3, "Strength"] += 0.01
    table.to_csv("lab.csv", index=False)
    changed = run(None, "compare")
    assert fits and changed.info["data_hash"] != first.info["data_hash"]
    assert (changed.metrics["rmse"] != first.metrics["rmse"]).all()


def test_two_runs_at_once_share_a_cache_and_a_folder(lab, fits):
    runs = [
        subprocess.Popen([sys.executable, "-m", "mixwright", *COMMAND], stdout=subprocess.DEVNULL)
        for _ in "ab"
    ]
    assert [each.wait(300) for each in runs] == [0, 0]
    pd.testing.assert_frame_equal(run(None, "compare").metrics, mw.load("results").metrics)
    assert not fits and not list(cache.folder().glob("*.part"))


def test_a_damaged_or_unwritable_cache_only_costs_time(lab, monkeypatch):
    expected = run(None).summary
    for path in cache.folder().iterdir():
        path.write_bytes(path.read_bytes()[:50])
    pd.testing.assert_frame_equal(run(None).summary, expected)
    monkeypatch.setenv("MIXWRIGHT_CACHE", str(lab / "lab.csv"))
    pd.testing.assert_frame_equal(run(None).summary, expected)


def test_the_cache_drops_what_was_used_longest_ago():
    for age, key in enumerate("abc"):
        cache.keep(key, bytes(1000))
        os.utime(cache.folder() / f"{key}.pickle", (age, age))
    cache.fetch("a")
    cache.trim(2500)
    assert [cache.fetch(key) is cache.MISSING for key in "abc"] == [False, True, False]
