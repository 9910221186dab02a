"""Threading utilities: a pool that is safe under Ctrl-C, parallel maps, and thread limits."""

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
# A progress callback. It receives the fraction of the work that is done, from 0 to 1.
OnShare = Callable[[float], None]
_LOCK = threading.Lock()
_restorers = ExitStack()
_users = 0


class Task(Generic[Result]):
    """A function call to run on another thread, and its result or exception, like a future."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._work = work
        self._done = False
        self._failure: BaseException | None = None
        self._unfinished = _thread.allocate_lock()
        self._unfinished.acquire()

    def run(self) -> None:
        """Calls the function on the current thread, and stores its result or exception."""
        try:
            self._result = self._work()
        except BaseException as failure:
            self._failure = failure
        del self._work  # This frees the function's arguments, which may hold a lot of text.
        self._done = True
        self._unfinished.release()

    def wait(self, seconds: float = -1) -> bool:
        """Waits up to `seconds`, or without limit for -1. Returns whether the task has finished."""
        return self._done or self._unfinished.acquire(timeout=seconds)

    def result(self) -> Result:
        """Waits for the task, and returns the function's result or raises its exception."""
        self.wait()
        if self._failure:
            raise self._failure
        return self._result


class Pool:
    """A thread pool that Ctrl-C cannot deadlock.

    `Thread.start` and `concurrent.futures` acquire and release their locks in Python code. A
    KeyboardInterrupt at the wrong line of that code leaves a lock held, and the program hangs. This
    pool uses only locks and queues that are written in C.
    """

    def __init__(self, threads: int) -> None:
        self._most = threads
        self._open = True
        self._tasks: SimpleQueue[Task[Any] | None] = SimpleQueue()
        self._serving: list[_thread.LockType] = []

    def submit(self, work: Callable[[], Result]) -> Task[Result]:
        """Queues a call and returns its task. Starts another thread if the pool is not yet full."""
        if len(self._serving) < self._most:
            self._serving.append(serving := _thread.allocate_lock())
            _thread.start_new_thread(self._serve, (serving,))
        self._tasks.put(task := Task(work))
        return task

    def close(self) -> None:
        """Discards the tasks that have not started, and waits for the running tasks."""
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
    """Starts `work` on a new thread, and returns its task. Waiting for the task is optional."""
    task = Task(work)
    _thread.start_new_thread(task.run, ())
    return task


def interruptibly(work: Callable[[], Result]) -> Result:
    """Runs one long NumPy call on another thread, so that this thread can still handle signals.

    Returns the call's result, or raises its exception. If a signal such as Ctrl-C interrupts the
    wait, the call keeps running in the background until it finishes.
    """
    task = started(work)
    # A signal that is delivered to another thread would not end the wait, so this polls.
    while not task.wait(0.1):
        pass
    return task.result()


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result, None, None]:
    """Works like `background_map`, except that `threads=1` runs on the calling thread."""
    yield from map(function, items) if threads == 1 else background_map(function, items, threads)


def for_each(step: Callable[[Item], object], items: Iterable[Item], threads: int) -> None:
    """Calls `step` on each item in parallel, waits for all calls, and discards their results."""
    deque(ordered_map(step, items, threads), maxlen=0)


def background_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Works like `map`, but calls the function on `threads` other threads.

    Results are yielded in the order of the items. Items are also started in order, so a thread
    never gets item 5 after item 7. Only about `2 * threads` items are in progress at once, which
    bounds the memory. An exception from the function, or from iterating over the items, is raised
    in the caller after all earlier results have been yielded.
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
    """Works like `chain.from_iterable(map(function, items))`, on several items in parallel.

    Results are yielded in the order of the items. Items are also started in order, so a thread
    never gets item 5 after item 7. At most `2 * threads` items are in progress at once, but there
    is no limit on the results that are buffered for those items. An exception from the function is
    raised in the caller after all earlier results have been yielded.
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
    """Returns how many threads to use: `threads`, or for None the number of usable CPUs.

    The default is capped at `limits.MOST_THREADS`.

    Raises:
        SettingsError: `threads` is not an integer from 1 to `limits.MOST_THREADS`.
    """
    if threads is None:
        return min(limits.usable_cpus(), limits.MOST_THREADS)
    return checks.whole("threads", threads, 1, limits.MOST_THREADS)


@contextmanager
def matrix_threads(threads: int | None) -> Iterator[None]:
    """Limits the BLAS threads of NumPy's matrix products inside a `with` block.

    None sets no limit. The limit applies to the whole process, so if several blocks overlap, the
    original limit is restored when the last block ends.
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
    """Lets any thread set the next BLAS limit.

    After one thread sets a limit, threadpoolctl ignores other threads until a `with limit()` block
    ends. This function therefore runs such a block, which changes no limit.
    """
    with _pools().limit():
        pass


def matrix_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Works like `ordered_map`, for a function whose matrix products should each use one thread.

    The BLAS limit applies to the whole process, so it would also slow the caller's own products.
    Unless BLAS is single-threaded anyway, the items are therefore processed in batches. Each batch
    is finished, and the limit is lifted, before the batch's results are yielded.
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
    # Importing threadpoolctl sets this variable, and the change should not outlast the import.
    variable = "KMP_DUPLICATE_LIB_OK"
    was_set = variable in os.environ
    from threadpoolctl import ThreadpoolController

    if not was_set:
        os.environ.pop(variable, None)
    return ThreadpoolController()
