"""Threads: a pool that is safe under Ctrl-C, an ordered map, and how many threads a call uses."""

import _thread
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from w2vcli.config import checks, limits

Result = TypeVar("Result")
Item = TypeVar("Item")
OnShare = Callable[[float], None]  # Long work calls this with the share that is done.
_LOCK = threading.Lock()
_restorers = ExitStack()
_users = 0


class Task(Generic[Result]):
    """One piece of work, and its result or failure."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._done = False
        self._failure: BaseException | None = None
        self._unfinished = _thread.allocate_lock()
        self._unfinished.acquire()

    def run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as failure:
            self._failure = failure
        del self._work  # This frees what the work refers to, such as a passage of text.
        self._done = True
        self._unfinished.release()

    def wait(self, seconds: float = -1) -> bool:
        return self._done or self._unfinished.acquire(timeout=seconds)

    def result(self) -> Result:
        self.wait()
        if self._failure:
            raise self._failure
        return self._result


class Pool:
    """A thread pool that Ctrl-C cannot deadlock.

    `Thread.start` and futures take their locks in Python code. A KeyboardInterrupt between two of
    those lines leaves a lock held, and the program hangs. This pool uses only locks and queues that
    are written in C.
    """

    def __init__(self, threads: int) -> None:
        self._most = threads
        self._open = True
        self._tasks: SimpleQueue[Task[Any] | None] = SimpleQueue()
        self._serving: list[_thread.LockType] = []

    def submit(self, work: Callable[[], Result]) -> Task[Result]:
        if len(self._serving) < self._most:
            self._serving.append(serving := _thread.allocate_lock())
            _thread.start_new_thread(self._serve, (serving,))
        self._tasks.put(task := Task(work))
        return task

    def close(self) -> None:
        """Drops the tasks that have not begun, and waits for the others."""
        self._open = False
        for _ in self._serving:
            self._tasks.put(None)
        if sys.is_finalizing():  # No other thread will run again, so waiting would hang.
            return
        for serving in self._serving:
            with serving:
                pass

    def _serve(self, serving: _thread.LockType) -> None:
        with serving:
            while self._open and (task := self._tasks.get()):
                task.run()


def started(work: Callable[[], Result]) -> Task[Result]:
    """Starts the work on a thread of its own. If nobody waits, the work finishes unheeded."""
    task = Task(work)
    _thread.start_new_thread(task.run, ())
    return task


def interruptibly(work: Callable[[], Result]) -> Result:
    """Runs one long NumPy call on another thread, so that this thread can hear signals.

    If a signal comes, the call is left to finish on its own.
    """
    task = started(work)
    while not task.wait(0.1):  # Polling is needed, as a signal may reach another thread.
        pass
    return task.result()


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Works like `background_map`, but a single thread is the caller's own."""
    yield from map(function, items) if threads == 1 else background_map(function, items, threads)


def for_each(step: Callable[[Item], object], items: Iterable[Item], threads: int) -> None:
    """Runs a step on each item, on several threads."""
    deque(ordered_map(step, items, threads), maxlen=0)


def background_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Works like `map`, on other threads and in bounded memory.

    Each thread meets its items in their order. A failure of the function or of the items is raised
    in the caller, after the results before it.
    """
    pending: deque[Task[Result]] = deque()
    with closing(Pool(threads)) as pool:

        def tasks() -> Iterator[Task[Result]]:
            try:
                for item in items:
                    pending.append(pool.submit(partial(function, item)))
                    if len(pending) > 2 * threads:
                        yield pending.popleft()
            except Exception:
                yield from pending
                raise
            while pending:
                yield pending.popleft()

        yield from map(Task.result, tasks())


def chained_map(
    function: Callable[[Item], Iterable[Result]], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Works like `chain.from_iterable(map(...))`, with several items side by side.

    Each thread meets its items in their order. Only a few items are begun ahead of the caller, but
    all their results are held. A failure is raised in the caller, after the results before it.
    """
    if threads == 1:
        yield from chain.from_iterable(map(function, items))
        return
    is_wanted = True

    def fill(item: Item, results: SimpleQueue[list[Result]]) -> None:
        try:
            for result in function(item):
                results.put([result])
                if not is_wanted:
                    return
        finally:
            results.put([])

    def begin(item: Item) -> tuple[Task[None], SimpleQueue[list[Result]]]:
        results: SimpleQueue[list[Result]] = SimpleQueue()
        return pool.submit(partial(fill, item, results)), results

    with closing(Pool(threads)) as pool:
        try:
            begun = map(begin, items)
            pending = deque(islice(begun, 2 * threads))
            while pending:
                task, results = pending.popleft()
                yield from chain.from_iterable(iter(results.get, []))
                task.result()
                pending.extend(islice(begun, 1))
        finally:
            is_wanted = False


def thread_count(threads: int | None) -> int:
    if threads is None:
        return min(limits.usable_cpus(), limits.MOST_THREADS)
    return checks.whole("threads", threads, 1, limits.MOST_THREADS)


@contextmanager
def matrix_threads(threads: int | None) -> Iterator[None]:
    """Limits the threads of NumPy's matrix products for a while. None changes nothing.

    The limit is one for the whole process. If calls overlap, the last one to end restores it.
    """
    global _users
    if threads is None:
        yield
        return
    with _LOCK:
        limiter = _pools().limit(limits=thread_count(threads), user_api="blas")
        if not _users:
            _restorers.callback(limiter.restore_original_limits)
        _users += 1
        _let_any_thread_limit()
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _restorers.close()
                _let_any_thread_limit()


def _let_any_thread_limit() -> None:
    """After a thread sets a limit, threadpoolctl ignores other threads until a `with` ends."""
    with _pools().limit():
        pass


def matrix_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Works like `ordered_map`, for a function that makes matrix products on its own thread.

    If NumPy has to be limited for that, nothing runs ahead while the caller uses a result.
    """
    if not _users and all(pool["num_threads"] == 1 for pool in _pools().info()):
        return ordered_map(function, items, threads)
    pending = iter(items)

    def next_round() -> list[Result]:
        with matrix_threads(1):
            return list(ordered_map(function, list(islice(pending, 4 * threads)), threads))

    return chain.from_iterable(iter(next_round, []))


@cache
def _pools() -> Any:
    variable = "KMP_DUPLICATE_LIB_OK"  # Importing threadpoolctl sets this, which we undo.
    was_set = variable in os.environ
    from threadpoolctl import ThreadpoolController

    if not was_set:
        os.environ.pop(variable, None)
    return ThreadpoolController()
