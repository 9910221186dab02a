"""How many threads a call uses: our own, and those of NumPy's matrix products."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from w2vcli import checks, limits

_LOCK = threading.Lock()
_restorers = ExitStack()
_users = 0


def thread_count(threads: int | None) -> int:
    if threads is None:
        return min(limits.usable_cpus(), limits.MOST_THREADS)
    return checks.whole("threads", threads, 1, limits.MOST_THREADS)


@contextmanager
def matrix_threads(threads: int | None) -> Iterator[None]:
    """None leaves NumPy as the caller has set it up.

    The number belongs to the process, so of calls that overlap, the last to end puts it back."""
    global _users
    if threads is None:
        yield
        return
    with _LOCK:
        limiter = _pools().limit(limits=thread_count(threads), user_api="blas")
        if not _users:
            _restorers.enter_context(limiter)
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _restorers.close()


@cache
def _pools() -> Any:
    variable = "KMP_DUPLICATE_LIB_OK"  # importing threadpoolctl sets it
    was_set = variable in os.environ
    from threadpoolctl import ThreadpoolController

    if not was_set:
        os.environ.pop(variable, None)
    return ThreadpoolController()
