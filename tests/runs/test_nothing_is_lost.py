import errno
import os
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright import cache, pipeline
from mixwright.report import exhibits
from mixwright.stages.compare import cross_validation
from mixwright.stages.compare.cross_validation import run_job
from mixwright.storage import swap
from mixwright.workers import Workers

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


def test_a_cached_entry_with_one_changed_byte_is_not_used():
    cache.keep("weights", np.ones(1000))
    path = cache.folder() / "weights.pickle"
    whole = path.read_bytes()
    for position in (0, 70, 4000, len(whole) - 1):
        path.write_bytes(whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :])
        assert cache.fetch("weights") is cache.MISSING


def test_a_rejected_result_is_computed_again():
    calls = []
    for _ in range(2):
        Workers().map(lambda x: calls.append(x) or x, [1, -1], "Signs", key=str, keep=lambda x: x > 0)
    assert calls == [1, -1, -1]


def test_an_absent_library_has_no_version(monkeypatch):
    monkeypatch.setattr(cache, "LIBRARIES", ("numpy", "not-installed"))
    assert cache.library_versions.__wrapped__() == {"numpy": np.__version__}


def replace(text):
    with swap.replacing(Path("results")) as (folder, manifest):
        manifest |= {"format": 1, "mixwright": "0"}
        (folder / "tables.docx").write_text(text)


def refuse(monkeypatch, owner, name, when):
    """Makes a call fail as it does on Windows, whenever `when` holds for its arguments."""
    real = getattr(owner, name)

    def call(*arguments, **options):
        if when(*arguments, **options):
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, call)
    monkeypatch.setattr(swap, "PAUSES", (0, 0, 0))


def test_a_file_that_word_has_open_is_named_before_the_work_starts(lab, monkeypatch):
    replace("first")
    refuse(monkeypatch, Path, "open", lambda path, mode="r", **_: path.name == "tables.docx" and "+" in mode)
    monkeypatch.setattr(pipeline.Study, "stage", lambda *_: pytest.fail("The work started."))
    with pytest.raises(mw.MixwrightError, match=r'has "tables\.docx" in "results" open'):
        run()


def test_words_owner_file_gives_a_warning_and_is_not_carried_over(lab):
    replace("first")
    Path("results/~$tables.docx").touch()
    with pytest.warns(UserWarning, match="seems to be open"):
        swap.check_replaceable(Path("results"))
    replace("second")
    assert not Path("results/~$tables.docx").exists()


@pytest.mark.parametrize("held", ["results", ".results.mixwright-new"])
def test_a_folder_that_stays_locked_costs_neither_the_old_results_nor_the_new(lab, monkeypatch, held):
    replace("first")
    refuse(monkeypatch, Path, "rename", lambda source, target: source.name.startswith(held))
    with pytest.raises(mw.MixwrightError, match=r'new results are in ".*results-new"'):
        replace("second")
    assert [Path(name, "tables.docx").read_text() for name in ("results", "results-new")] == [
        "first",
        "second",
    ]
    assert not list(lab.glob(".*"))


def test_a_passing_lock_is_waited_for(lab, monkeypatch):
    replace("first")
    attempts = []
    refuse(monkeypatch, Path, "rename", lambda *paths: attempts.append(paths) or len(attempts) % 3)
    replace("second")
    assert Path("results/tables.docx").read_text() == "second" and not list(lab.glob(".*"))


def test_a_read_only_file_leaves_nothing_behind(lab, monkeypatch):
    replace("first")
    Path("results/tables.docx").chmod(0o444)
    refuse(
        monkeypatch, os, "unlink", lambda path, dir_fd=None: not os.stat(path, dir_fd=dir_fd).st_mode & 0o200
    )
    replace("second")
    assert not list(lab.glob(".*"))


def test_a_remnant_that_cannot_be_deleted_blocks_nothing_and_never_returns(lab, monkeypatch):
    replace("first")
    refuse(monkeypatch, os, "unlink", lambda path, **_: str(path).endswith("tables.docx"))
    for text in ("second", "third"):
        replace(text)
    Path("results").rename("moved")
    assert swap.readable(Path("results")) == Path("results")
    replace("fourth")
    assert sorted(path.name for path in Path("results").iterdir()) == ["run.json", "tables.docx"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_what_was_private_stays_private(lab):
    replace("first")
    modes = {Path("results"): 0o700, Path("results/tables.docx"): 0o600}
    for path, mode in modes.items():
        path.chmod(mode)
    replace("second")
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes


def test_a_changed_file_is_named_if_loading_reads_it(lab):
    expected = run(only="compare", compare={"models": ["linear"]}).metrics
    for name in ("results/predictions.csv", "models.npz", "models.json"):
        whole = (path := Path("results", name)).read_bytes()
        for damage in (lambda path: path.write_bytes(path.read_bytes()[:-40]), Path.unlink):
            damage(path)
            with pytest.raises(mw.MixwrightError, match=f"damaged or was edited: {name} is"):
                mw.load("results")
        path.write_bytes(whole)
    Path("results/tables.docx").write_text("edited")
    (path := Path("results/results/metrics.csv")).write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    pd.testing.assert_frame_equal(mw.load("results").metrics, expected)


def test_code_is_compiled_even_where_it_cannot_be_kept():
    homeless = eval("lambda x: 2 * x")  # With no source file, numba has no place for it, as when read-only.
    assert cache.compiled(nogil=True)(homeless)(21) == 42


def test_a_folder_knows_where_its_rows_came_from_and_an_older_one_opens_without(lab):
    table = pd.read_csv("lab.csv")
    table[:25].to_csv("week-2.csv", index=False)
    table[25:].to_csv("week-1.csv", index=False)
    fresh = run(data=["week-2.csv", "week-1.csv"], where=["Water > 12"]).dataset
    loaded = mw.load("results").dataset
    pd.testing.assert_series_equal(loaded.batches, fresh.batches, check_names=True, check_index=False)
    assert loaded.unselected == (table["Water"] <= 12).sum() > 0
    last = loaded.frame.index[-1]
    assert loaded.address("Heat", last)[0] == f"line {last - 24} of week-1.csv"
    older = mw.load(Path(__file__).with_name("format-1")).dataset
    assert (older.batches, older.unselected, older.origins) == (None, 0, ())


def test_a_model_that_could_not_be_loaded_is_tried_again(lab, monkeypatch):
    keys = {"compare": {"models": ["linear", "xgboost"], "folds": 3}}
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "xgboost", None)
        assert "xgboost" not in set(run(None, "compare", **keys).metrics["model"])
    assert "xgboost" in set(run(None, "compare", **keys).metrics["model"])
