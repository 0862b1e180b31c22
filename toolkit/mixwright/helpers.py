"""Helper processes that share tasks with this one.

joblib's own pool would leave this process idle, and load the libraries once more. On a small study that is a
sixth of the time and a third of the memory.
"""

import gc
import math
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from operator import call
from queue import Empty, SimpleQueue
from threading import RLock, Thread, Timer
from typing import Any

from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor
from joblib.externals.loky.backend.reduction import dumps
from threadpoolctl import ThreadpoolController

TRIP_SECONDS = 0.3  # Of work that a helper is sent at once.
IDLE_SECONDS = 300  # After which helpers end, and give their memory back.
# Apple's Accelerate ignores threadpoolctl, but obeys its variable. The others spare idle threads.
_ONE_THREAD = dict.fromkeys(["VECLIB_MAXIMUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

Numbered = tuple[int, Any]  # A task or its result, with its place among the others.


class _Pool:
    """Kept between calls, so that the libraries are loaded once.

    We end its processes between calls. If loky ended one for being idle or large just as a task was sent, it
    would warn from its own thread, and hang where warnings are errors.
    """

    def __init__(self) -> None:
        self.lock, self.users, self.size = RLock(), 0, 0
        self.executor: Any = None
        self.timer = Timer(0, int)

    @contextmanager
    def borrowed(self, size: int) -> Iterator[Executor]:
        with self.lock:
            self.timer.cancel()
            if size != self.size or not self._answers():
                self.dismiss()
            if self.executor is None:
                self.executor, self.size = _started(size), size
            self.users += 1
        try:
            yield self.executor
        finally:
            with self.lock:
                self.users -= 1
                self.timer.cancel()
                self.timer = Timer(IDLE_SECONDS, self.dismiss)
                self.timer.daemon = True
                self.timer.start()

    def _answers(self) -> bool:
        """A helper may have been killed while it was idle."""
        with suppress(BrokenProcessPool):
            return self.executor is not None and bool(self.executor.submit(int))
        return False

    def dismiss(self) -> None:
        """Ends the helpers, unless another thread's work is under way."""
        with self.lock:
            if self.executor is not None and not self.users:
                self.executor.shutdown(kill_workers=True)
                self.executor = None


_pool = _Pool()
dismiss = _pool.dismiss
if sys.platform != "win32":  # A forked copy of this process must start helpers of its own.
    os.register_at_fork(after_in_child=partial(_Pool.__init__, _pool))


def _started(size: int) -> Executor:
    """loky's own timeout is for helpers whose caller was killed."""
    return ProcessPoolExecutor(size, timeout=2 * IDLE_SECONDS, initializer=_settle, env=_ONE_THREAD)


def _settle() -> None:
    process_executor._MAX_MEMORY_LEAK_SIZE = (
        math.inf
    )  # The libraries alone are more than it takes for a leak.
    gc.set_threshold(100_000)  # Python's default would sweep all loaded libraries again and again.


def _takes_part() -> bool:
    """Whether this process gives a helper's numbers to the last bit, so that no result depends on timing.

    R, whose reticulate loads rpytools, lends Python its own BLAS, and Apple's has as many threads as it
    started with.
    """
    return "rpytools" not in sys.modules and (
        sys.platform != "darwin" or os.environ.get("VECLIB_MAXIMUM_THREADS") == "1"
    )


def begin(work: Callable[[], object], cores: int, everywhere: bool) -> None:
    """Gives every helper work whose result nobody waits for, or else one helper that is running already."""
    if everywhere or _pool.executor is not None:
        with _pool.borrowed(size := cores - _takes_part()) as executor:
            for _ in range(size if everywhere else 1):
                executor.submit(_run_packed, _packed(call, [(0, work)]))


def shared(
    function: Callable, tasks: dict[int, Any], cores: int, first: Callable[[], object]
) -> Iterator[Numbered]:
    """Each task's result as it is finished.

    Whoever is free takes the next task; this process does `first`.
    """
    waiting, arrived, takes_part = deque(tasks.items()), SimpleQueue[Any](), _takes_part()
    try:
        with _pool.borrowed(cores - takes_part) as executor:
            for _ in range(min(cores, len(tasks)) - takes_part):
                Thread(target=_feed, args=(executor, function, waiting, arrived, cores), daemon=True).start()
            first()
            for _ in tasks:
                own = _taken(waiting, 1) if takes_part and arrived.empty() else []
                outcome = run_one(function, *own[0]) if own else _next(arrived)
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
    except BaseException:
        waiting.clear()
        dismiss()
        raise


def _next(arrived: SimpleQueue) -> Any:
    """Windows does not let Ctrl-C end an endless wait."""
    while True:
        with suppress(Empty):
            return arrived.get(timeout=0.5)


def _feed(
    executor: Executor, function: Callable, waiting: deque[Numbered], arrived: SimpleQueue, cores: int
) -> None:
    """Short tasks travel together, since each trip takes about as long as fitting a small model.

    A helper gets none until it has loaded the function, so that short work never waits for it.
    """
    try:
        executor.submit(_run_packed, _packed(function, [])).result()
        size = 1
        while tasks := _taken(waiting, size):
            start = time.monotonic()
            for outcome in executor.submit(_run_packed, _packed(function, tasks)).result():
                arrived.put(outcome)
            timely = int(len(tasks) * TRIP_SECONDS / (time.monotonic() - start + 1e-3))
            size = max(1, min(timely, 2 * size, len(waiting) // (2 * cores)))
    except BaseException as error:
        arrived.put(error)


def _taken(waiting: deque[Numbered], most: int) -> list[Numbered]:
    tasks: list[Numbered] = []
    with suppress(IndexError):
        while len(tasks) < most:
            tasks.append(waiting.popleft())
    return tasks


def _packed(function: Callable, tasks: list[Numbered]) -> bytes:
    """This process's own task may add a cached property to an object just while it is pickled.

    That passes.
    """
    for _ in range(10):
        with suppress(RuntimeError):
            return bytes(dumps((function, tasks)))
    return bytes(dumps((function, tasks)))


def _run_packed(packed: bytes) -> list[Numbered]:
    function, tasks = pickle.loads(packed)
    return [run_one(function, *each) for each in tasks]


def run_one(function: Callable, index: int, task: Any) -> Numbered:
    # Threads change the order of floating-point sums, so every task gets exactly one wherever it runs.
    with thread_pools().limit(limits=1):
        return index, function(task)


def thread_pools() -> ThreadpoolController:
    """Scanning for native libraries takes milliseconds, so it is repeated only after new imports."""
    return _scanned(len(sys.modules))


@lru_cache(maxsize=1)
def _scanned(module_count: int) -> ThreadpoolController:
    return ThreadpoolController()
