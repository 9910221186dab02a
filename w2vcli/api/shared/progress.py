"""Shows progress, and the failures within a batch of queries, on stderr."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from w2vcli.basics.escapes import for_terminal
from w2vcli.errors import W2VError, warn

REDRAW_SECONDS = 0.1
LOG_SECONDS = 30
BAR = "[{bar:20}] {percentage:3.0f}%  {desc}  {remaining} left"

Query = TypeVar("Query")
Result = TypeVar("Result")
_bars: list[Any] = []  # These are the bars that are on the screen.


def say(message: str) -> None:
    """Prints a line on stderr, in place of any progress bar."""
    with suppress(OSError):  # A closed stderr must not end a run.
        for bar in _bars:
            bar.clear()
        if sys.stderr:
            print(for_terminal(message) + "\n", end="", file=sys.stderr, flush=True)


class Status:
    """Shows progress: as a bar in a terminal or notebook, and as a few lines in a log file."""

    reword: Callable[[str], str] = str  # The command line turns keywords into flags with this.

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        self._is_live = in_notebook or bool(sys.stderr and sys.stderr.isatty())
        self._shown = time.monotonic()
        self._logged_share = 0.0
        self._bar: Any = None

    def line(self, message: str) -> None:
        if not self._quiet:
            say(message)

    def advise(self, message: str) -> None:
        """Shows a line that names settings."""
        self.line(Status.reword(message))

    def update(self, text: str, share: float | None = None) -> None:
        """Shows what is being done, and what share of it is done, if that is known."""
        waited = time.monotonic() - self._shown
        if self._quiet or waited < (REDRAW_SECONDS if self._is_live else LOG_SECONDS):
            return
        if self._is_live:
            self._draw(text, share)
        elif share is None:
            say(text)
        elif share - self._logged_share >= 0.05:
            say(f"{share:4.0%}  {text}")
            self._logged_share = share
        self._shown = time.monotonic()

    def on_reading(self, tokens: int) -> None:
        self.update(f"reading: {tokens:,} tokens")

    def on_reading_edges(self, names: int) -> None:
        self.update(f"reading: {names:,} node names")

    def clear(self) -> None:
        if self._bar is not None:
            _bars.remove(self._bar)
            self._bar.close()
            self._bar = None

    def _draw(self, text: str, share: float | None) -> None:
        if self._bar is not None and self._bar.disable:  # TQDM_DISABLE asks for no bar.
            return
        if self._bar is None or (share or 0) < self._bar.n or self._bar.bar_format != _form(share):
            self.clear()
            self._bar = _bar_class()(
                desc=text, initial=share or 0, bar_format=_form(share), **_size_of_stderr()
            )
            _bars.append(self._bar)
        self._bar.n, self._bar.desc = share or 0, text
        self._bar.refresh()


def _form(share: float | None) -> str:
    return "{desc}" if share is None else BAR


@cache
def _bar_class() -> Callable[..., Any]:
    from tqdm import tqdm  # It is slow to import, and short runs do without it.

    # tqdm would start a thread and a lock for processes, which a library should not leave behind.
    quiet = type("Bar", (tqdm,), {"monitor_interval": 0, "_lock": threading.RLock()})
    return partial(quiet, total=1, leave=False, ascii="-#")


def _size_of_stderr() -> dict[str, int]:
    """tqdm hides its bar on a terminal with no size, so such a terminal gets the usual one."""
    width = height = 0
    with suppress(OSError, ValueError):  # A notebook's stderr is no terminal.
        width, height = os.get_terminal_size(sys.stderr.fileno())
    return {"ncols": (width or 80) - 1, "nrows": height or 24}


def status_for(progress: "bool | Status") -> Status:
    return progress if isinstance(progress, Status) else Status(quiet=not progress)


def each_answer(
    queries: Iterable[Query], answer: Callable[[Query], Result], tell: Callable[[str], None]
) -> Iterator[Result]:
    """Yields the answer to each query. A query that fails gets a warning, and the rest go on.

    It is an error if all of them fail.
    """
    asked = answered = 0
    for query in queries:
        asked += 1
        try:
            result = answer(query)
        except W2VError as error:
            warn(str(error))
        else:
            answered += 1
            yield result
    if answered < asked:
        summary = f"answered {answered} of {asked} queries"
        if not answered:
            raise W2VError(summary)
        tell(summary)
