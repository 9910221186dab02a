"""Threads over a stream of work, in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TypeVar

from w2vcli.pool import Pool, Task

Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`. Each thread meets its items in their order, and a failure is raised here."""
    pending: deque[Task[Result]] = deque()
    with closing(Pool(threads)) as pool:
        for item in items:
            pending.append(pool.submit(partial(function, item)))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
