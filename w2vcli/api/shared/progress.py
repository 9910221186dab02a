"""Shows progress, and the failures within a batch of queries, on stderr."""

import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

from w2vcli.basics.escapes import for_terminal
from w2vcli.errors import W2VError, warn

REDRAW_SECONDS = 0.1
LOG_SECONDS = 30
BAR_WIDTH = 20
NOTEBOOK_COLUMNS = 80
Query = TypeVar("Query")
Result = TypeVar("Result")


def say(message: str) -> None:
    """Prints a line on stderr, in place of any progress bar."""
    _write(f"{_eraser()}{for_terminal(message)}\n")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


class Status:
    """Shows progress: as a bar in a terminal or notebook, and as a few lines in a log file."""

    reword: Callable[[str], str] = str  # The command line turns keywords into flags with this.

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._live = bool(_eraser())
        self._shown = time.monotonic()
        self._shown_share = 0.0
        self._first: tuple[float, float] | None = None

    def line(self, message: str) -> None:
        if not self._quiet:
            say(message)

    def advise(self, message: str) -> None:
        """Shows a line that names settings."""
        self.line(Status.reword(message))

    def update(self, text: str, share: float | None = None) -> None:
        now = time.monotonic()
        is_due = now - self._shown >= (REDRAW_SECONDS if self._live else LOG_SECONDS)
        if share is not None and not self._first:
            self._first = now, share
            is_due = is_due or self._live
        if self._quiet or not is_due:
            return
        if share is not None and self._first:
            if not self._live and share - self._shown_share < 0.05:
                return
            self._shown_share = share
            started, first_share = self._first
            text = f"{share:4.0%}  {text}"
            if share > first_share:
                text += f"  {clock((now - started) * (1 - share) / (share - first_share))} left"
            if self._live:
                text = f"[{'#' * round(share * BAR_WIDTH):-<{BAR_WIDTH}}] {text}"
        self._shown = now
        if self._live:
            self._draw(text)
        else:
            say(text)

    def reading(self, tokens: int) -> None:
        self.update(f"reading: {tokens:,} tokens")

    def clear(self) -> None:
        if not self._quiet:
            _write(_eraser())

    def _draw(self, text: str) -> None:
        """Draws over the last bar. Erasing it first would flicker."""
        if _in_notebook():
            _write(f"\r{text:{NOTEBOOK_COLUMNS}.{NOTEBOOK_COLUMNS}}")
        else:
            _write(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K")


def status_for(progress: "bool | Status") -> Status:
    return progress if isinstance(progress, Status) else Status(quiet=not progress)


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def _eraser() -> str:
    """Returns the text that clears the current line, or "" if stderr cannot do that."""
    if _in_notebook():  # A notebook has no escape code for it.
        return f"\r{' ' * NOTEBOOK_COLUMNS}\r"
    return "\r\x1b[K" if sys.stderr and sys.stderr.isatty() else ""


def _write(text: str) -> None:
    if sys.stderr:
        with suppress(OSError):  # A closed stderr must not end a run.
            print(text, end="", file=sys.stderr, flush=True)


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
