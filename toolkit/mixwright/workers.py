"""Runs independent tasks here, on all cores or on a Dask cluster, with progress and the cache."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from multiprocessing import current_process
from pathlib import Path
from typing import Any, TypeVar

import joblib
from tqdm import tqdm

from . import cache
from .errors import MixwrightError
from .helpers import begin, run_one, shared

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """Where tasks run. `jobs=None` means every core. The numbers never depend on this choice.

    `unkept` gathers the labels of work that `keep` rejected. What builds on that must not be cached either.
    """

    jobs: int | None = 1
    cluster: str | None = None
    progress: bool = False
    unkept: set[str] = field(default_factory=set, compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, int) or self.jobs < 1):
            raise MixwrightError(f"jobs must be a whole number of at least 1, but it is {self.jobs!r}.")

    @property
    def cores(self) -> int:
        """A daemon, such as a worker of multiprocessing's Pool, may start no processes."""
        return 1 if current_process().daemon else self.jobs or int(joblib.cpu_count())

    def local(self) -> "Workers":
        """The same cores without the cluster, for tasks that write files."""
        return Workers(self.jobs, None, self.progress, self.unkept)

    def say(self, message: str) -> None:
        if self.progress and sys.stderr:  # A windowed Python on Windows has no streams.
            tqdm.write(message, file=sys.stderr)

    def prepare(self, *modules: str) -> None:
        """Lets the helper processes load these modules, while this one is busy with something else."""
        if self.cores > 1 and not self.cluster:
            begin(partial(_import_all, modules), self.cores, everywhere=True)

    def ahead(self, work: Callable[[], None]) -> None:
        """Lets a helper, if there is one, do `work` that fills the cache. Nothing rests on its being done."""
        if self.cores > 1 and not self.cluster:
            begin(partial(_with_cache, cache.folder().parent.absolute(), work), self.cores, everywhere=False)

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        label: str,
        *,
        key: Callable[[Task], object | None] | None = None,
        keep: Callable[[Result], bool] | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> list[Result]:
        """`function` of each task, in order.

        With `key`, each result is cached as soon as it arrives, under the content that `key` returns,
        which must be all that the result depends on. A key of None leaves that task out of the cache, and
        so does a result that `keep` rejects, such as a failure that installing something would cure.
        `meanwhile` is other work for this process, which helpers need not wait for.
        """
        contents = [key(task) if key else None for task in tasks]
        keys = [None if content is None else cache.key_of(label, content) for content in contents]
        results = [cache.fetch(name) if name else cache.MISSING for name in keys]
        pending = {index: tasks[index] for index, result in enumerate(results) if result is cache.MISSING}
        for index, result in self._shown(
            self._finished(function, pending, meanwhile), label, len(pending), len(tasks)
        ):
            results[index] = result
            if keep and not keep(result):
                self.unkept.add(label)
            elif name := keys[index]:
                cache.keep(name, result)
        return results

    def _finished(
        self, function: Callable, pending: dict[int, Any], meanwhile: Callable[[], object]
    ) -> Iterator[tuple[int, Any]]:
        if not self.cluster and self.cores > 1 and len(pending) > 1:
            return shared(function, pending, self.cores, meanwhile)
        meanwhile()
        if self.cluster and pending:
            return _on_cluster(self.cluster, function, pending)
        return (run_one(function, index, task) for index, task in pending.items())

    def _shown(self, finished: Iterator, label: str, count: int, total: int) -> Iterator:
        if not (self.progress and count and sys.stderr):
            yield from finished
        elif sys.stderr.isatty():
            yield from tqdm(finished, desc=label, total=total, initial=total - count, leave=False)
        else:
            yield from self._logged(finished, label, total - count, total)

    def _logged(self, finished: Iterator, label: str, cached: int, total: int) -> Iterator:
        """A line every ten seconds, because a redrawn bar would flood a log file."""
        last = time.monotonic()
        for done, item in enumerate(finished, start=cached + 1):
            yield item
            if time.monotonic() - last > 10:
                self.say(f"  {label}: {done} of {total}")
                last = time.monotonic()


def _import_all(modules: Sequence[str]) -> None:
    for name in modules:
        import_module(name)


def _with_cache(home: Path, work: Callable[[], None]) -> None:
    """In a helper, which may have started before the user moved the cache."""
    os.environ["MIXWRIGHT_CACHE"] = str(home)
    work()


def _on_cluster(address: str, function: Callable, pending: dict[int, Any]) -> Iterator[tuple[int, Any]]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise MixwrightError('A cluster needs Dask. In the checkout, run: pip install ".[cluster]"') from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MixwrightError(f'No Dask scheduler answers at "{address}": {error}') from None
    with client:
        if any(theirs != cache.code_hash() for theirs in client.run(_code_hash).values()):
            raise MixwrightError(
                "A worker of the cluster has another version of mixwright or of its libraries, so its "
                "numbers could differ. Install the same versions there as on this machine."
            )
        futures = [client.submit(run_one, function, *item, pure=False) for item in pending.items()]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()


def _code_hash() -> str:
    return cache.code_hash()
