"""Shows progress on stderr, and reports the queries that fail within a batch."""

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
    """Clears any progress bar, and prints a line on stderr."""
    with suppress(OSError):  # A closed stderr must not end a run.
        for bar in _bars:
            bar.clear()
        if sys.stderr:
            print(for_terminal(message) + "\n", end="", file=sys.stderr, flush=True)


class Status:
    """Shows progress on stderr, unless it is `quiet`.

    A terminal or notebook gets a progress bar. If stderr is a file or a pipe, it gets an occasional
    line instead.
    """

    reword: Callable[[str], str] = str  # The command line turns keywords into flags with this.

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        self._is_live = in_notebook or bool(sys.stderr and sys.stderr.isatty())
        self._shown = time.monotonic()
        self._logged_share = 0.0
        self._bar: Any = None

    def line(self, message: str) -> None:
        """Prints a message that stays on the screen, unlike the progress bar."""
        if not self._quiet:
            say(message)

    def advise(self, message: str) -> None:
        """Prints a message that names settings in backticks, which the CLI shows as flags."""
        self.line(Status.reword(message))

    def update(self, text: str, share: float | None = None) -> None:
        """Shows the current activity. A call that comes too soon after the last one is ignored.

        Args:
            text: What is being done.
            share: The completed fraction, from 0 to 1, or None if that is unknown.
        """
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
        """Shows how many tokens of a corpus have been read so far."""
        self.update(f"reading: {tokens:,} tokens")

    def on_reading_edges(self, names: int) -> None:
        """Shows how many node names of an edge list have been read so far."""
        self.update(f"reading: {names:,} node names")

    def clear(self) -> None:
        """Removes the progress bar, if there is one."""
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
    from tqdm import tqdm  # tqdm is slow to import, and a short run never draws a bar.

    # By default tqdm starts a monitor thread and creates a multiprocessing lock. A library should
    # leave neither behind in the calling program.
    quiet = type("Bar", (tqdm,), {"monitor_interval": 0, "_lock": threading.RLock()})
    return partial(quiet, total=1, leave=False, ascii="-#")


def _size_of_stderr() -> dict[str, int]:
    """Returns tqdm's size arguments for the terminal, or for 80 x 24 if it reports no size.

    With a size of zero, tqdm would hide its bar.
    """
    width = height = 0
    with suppress(OSError, ValueError):  # A notebook's stderr is no terminal.
        width, height = os.get_terminal_size(sys.stderr.fileno())
    return {"ncols": (width or 80) - 1, "nrows": height or 24}


def status_for(progress: "bool | Status") -> Status:
    """Returns the Status for a `progress` argument. The CLI passes a Status of its own."""
    return progress if isinstance(progress, Status) else Status(quiet=not progress)


def each_answer(
    queries: Iterable[Query], answer: Callable[[Query], Result], tell: Callable[[str], None]
) -> Iterator[Result]:
    """Yields the answer to each query. A query that raises W2VError is skipped with a warning.

    Args:
        queries: The queries, in order.
        answer: The function that answers one query.
        tell: If some queries failed, this gets a final line that says how many were answered.

    Raises:
        W2VError: Every query failed.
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
