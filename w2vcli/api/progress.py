"""Progress on stderr, for those who ask for it."""

import shutil
import sys
import time
from contextlib import suppress

from w2vcli.escapes import for_terminal

REDRAW_SECONDS = 0.1
LOG_SECONDS = 30
BAR_WIDTH = 20
NOTEBOOK_COLUMNS = 80


def say(message: str) -> None:
    """A line on stderr, over any progress bar."""
    _write(f"{_eraser()}{for_terminal(message)}\n")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


class Status:
    """A terminal or notebook gets a bar that is redrawn, a log a few lines, and quiet nothing."""

    def __init__(self, quiet: bool) -> None:
        self._quiet, self._live = quiet, bool(_eraser())
        self._shown, self._shown_share = time.monotonic(), 0.0
        self._first: tuple[float, float] | None = None

    def line(self, message: str) -> None:
        if not self._quiet:
            say(message)

    def update(self, text: str, share: float | None = None) -> None:
        now = time.monotonic()
        is_due = now - self._shown >= (REDRAW_SECONDS if self._live else LOG_SECONDS)
        if share is not None and not self._first:
            self._first, is_due = (now, share), is_due or self._live
        if self._quiet or not is_due:
            return
        if share is not None and self._first:
            if not self._live and share - self._shown_share < 0.05:
                return
            self._shown_share, (started, first_share) = share, self._first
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
        """Over the last bar: erasing that first would flicker."""
        if _in_notebook():
            _write(f"\r{text:{NOTEBOOK_COLUMNS}.{NOTEBOOK_COLUMNS}}")
        else:
            _write(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K")


def status_for(progress: "bool | Status") -> Status:
    return progress if isinstance(progress, Status) else Status(quiet=not progress)


def _in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def _eraser() -> str:
    """What clears the current line, if anything does. A notebook has no code for that."""
    if _in_notebook():
        return f"\r{' ' * NOTEBOOK_COLUMNS}\r"
    return "\r\x1b[K" if sys.stderr and sys.stderr.isatty() else ""


def _write(text: str) -> None:
    if sys.stderr:
        with suppress(OSError):  # a log that has gone away must not end a run
            print(text, end="", file=sys.stderr, flush=True)
