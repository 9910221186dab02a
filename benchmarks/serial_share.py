"""Runs w2v, and prints the CPU seconds spent outside its parallel, GIL-free loops.

That is an upper bound on the work that is serial or holds the GIL. It also prints how many
scores the kernel computed."""

import atexit
import os
import time
from collections.abc import Callable
from typing import Any
from unittest import mock

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as w2v does before it imports NumPy

from w2vcli._native.text.letters import Letters
from w2vcli._native.text.words import WordTable, renumber
from w2vcli.cli.programs import w2v as main
from w2vcli.training.engine.updates import WorkerFactory

parallel_seconds: list[float] = []
scores: list[int] = []
make_worker = WorkerFactory.make


def timed(function: Callable[..., Any]) -> Callable[..., Any]:
    def wrapped(*arguments: Any) -> Any:
        started = time.thread_time()
        result = function(*arguments)
        parallel_seconds.append(time.thread_time() - started)
        return result

    return wrapped


class TimedWorker:
    def __init__(self, *arguments: Any) -> None:
        self._worker = make_worker(*arguments)
        self._train = timed(self._worker.train)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._worker, name)

    def train(self, *arguments: Any) -> Any:
        result = self._train(*arguments)
        scores.append(result[2])
        return result


class TimedTable(WordTable):
    scan = timed(WordTable.scan)


class TimedLetters(Letters):
    rewrite = timed(Letters.rewrite)


mock.patch.object(WorkerFactory, "make", lambda *arguments: TimedWorker(*arguments)).start()
mock.patch.multiple(
    "w2vcli.corpus.text.scanner", WordTable=TimedTable, Letters=TimedLetters
).start()
mock.patch("w2vcli.corpus.cache.renumber", timed(renumber)).start()
atexit.register(lambda: print([time.process_time() - sum(parallel_seconds), sum(scores)]))
main()
