import json
import multiprocessing
import os
import pickle
import random
import subprocess
import sys
import time
from importlib.util import find_spec

import joblib
import numpy as np
import pandas as pd
import pytest

import mixwright as mw
from mixwright import cache
from mixwright.workers import Workers

TUNED = {"models": ["gp", "svr", "rf", "xgboost"], "tuning": "optuna", "trials": 2, "folds": 3}


@pytest.fixture
def run(lab, tmp_path_factory, monkeypatch):
    """Each call starts from an empty cache, so that it really computes."""

    def run(**options):
        monkeypatch.setenv("MIXWRIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        return mw.run("study.toml", compare=TUNED, progress=False, **options)

    return run


def assert_same(first, second):
    assert list(first.frames) == list(second.frames) and "designs" in first.frames
    for name in first.frames:
        frames = (each.frames[name].drop(columns="seconds", errors="ignore") for each in (first, second))
        pd.testing.assert_frame_equal(*frames, check_exact=True, obj=name)


def test_any_number_of_workers_gives_the_same_numbers_and_the_callers_random_state_is_left_alone(run):
    states = random.getstate(), pickle.dumps(np.random.get_state())
    alone = run(jobs=1)
    assert states == (random.getstate(), pickle.dumps(np.random.get_state()))
    assert_same(alone, run(jobs=2))


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, all on the loopback address."""
    file, quiet = tmp_path / "scheduler.json", {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    dask = [sys.executable, "-m", "dask"]
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        file,
    ]
    processes = [subprocess.Popen([*dask, "scheduler", "--port", "0", *local], **quiet)]
    processes += [
        subprocess.Popen([*dask, "worker", "--nthreads", "1", "--no-nanny", *local], **quiet) for _ in "ab"
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.skipif(find_spec("distributed") is None, reason="the extra `cluster` is not installed")
def test_a_cluster_gives_a_local_runs_numbers_even_when_a_worker_is_killed(run, cluster, monkeypatch):
    address, workers = cluster
    local, keep, kept = run(jobs=1), cache.keep, []

    def kill_in_the_middle(key, value):
        kept.append(key)
        if len(kept) == 12:
            workers[0].kill()
        keep(key, value)

    assert_same(local, run(jobs=1, cluster=address))
    monkeypatch.setattr(cache, "keep", kill_in_the_middle)
    assert_same(local, run(jobs=1, cluster=address))
    assert workers[0].wait(10) != 0 and workers[1].poll() is None


@pytest.fixture
def where(tmp_path):
    """A task that waits until two processes have each begun one."""

    def task(number):
        (tmp_path / str(os.getpid())).touch()
        for _ in range(1200):
            if len(list(tmp_path.iterdir())) < 2:
                time.sleep(0.1)
        if number < 0 and os.getpid() != -number:
            raise LookupError("from a helper")
        return number, os.getpid()

    return task


def test_tasks_are_shared_with_a_helper_and_come_back_in_order(where):
    numbers, processes = zip(*Workers(2).map(where, range(50), "test"), strict=True)
    assert numbers == tuple(range(50)) and len(set(processes)) == 2 and os.getpid() in processes
    assert joblib.Parallel(2)(joblib.delayed(abs)(k) for k in (-1, -2)) == [1, 2]


def test_a_helpers_error_is_raised_here_and_the_next_work_is_done(where):
    with pytest.raises(LookupError, match="from a helper"):
        Workers(2).map(where, [-os.getpid()] * 2, "test")
    assert Workers(2).map(abs, [-1, -2, -3], "test") == [1, 2, 3]


def test_a_worker_of_the_users_own_pool_does_the_tasks_itself():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(Workers(2).map, (abs, [-1, -2], "test")) == [1, 2]


def test_work_ahead_fills_the_cache_that_is_in_use_now(where, tmp_path_factory, monkeypatch):
    Workers(2).map(where, range(2), "test")
    monkeypatch.setenv("MIXWRIGHT_CACHE", str(tmp_path_factory.mktemp("moved")))
    Workers(2).ahead(lambda: cache.keep("drawn", 1))
    for _ in range(1200):
        time.sleep(0.1 * (cache.fetch("drawn") is cache.MISSING))
    assert cache.fetch("drawn") == 1
