"""A pool of threads that Ctrl-C cannot jam.

`Thread.start` and futures take their locks in Python code. A KeyboardInterrupt between two of its
lines leaves a lock held, and the program hangs. Here the caller uses only locks and queues in C."""

import _thread
import sys
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")


class Task(Generic[Result]):
    def __init__(self, work: Callable[[], Result]) -> None:
        self._work, self._done = work, False
        self._failure: BaseException | None = None
        self._unfinished = _thread.allocate_lock()
        self._unfinished.acquire()

    def run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as failure:
            self._failure = failure
        del self._work  # and with it a block of text, say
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
    def __init__(self, threads: int) -> None:
        self._most, self._open = threads, True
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
        for serving in [] if sys.is_finalizing() else self._serving:  # when no thread runs again
            with serving:
                pass

    def _serve(self, serving: _thread.LockType) -> None:
        with serving:
            while self._open and (task := self._tasks.get()):
                task.run()


def interruptibly(work: Callable[[], Result]) -> Result:
    """For one long call of NumPy, during which the calling thread would hear no signal.

    If one comes, the work is left to finish on its own."""
    task = Task(work)
    _thread.start_new_thread(task.run, ())
    while not task.wait(0.1):  # the signal may have been delivered to another thread
        pass
    return task.result()
