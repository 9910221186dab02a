"""Results on stdout, as tables or JSON, and progress on stderr."""

import json
import math
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

from w2vcli.cli.exits import say

REDRAW_SECONDS = 0.1
LOG_SECONDS = 30
BAR_WIDTH = 20


def to_json(document: object) -> str:
    return json.dumps(_without_nan(document), ensure_ascii=False)


def _without_nan(value: object) -> object:
    """JSON has no NaN, so a figure that is not defined becomes null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def width(text: str) -> int:
    """Terminal columns: two for a Chinese character, none for a combining mark."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def printable(text: str) -> str:
    """Spells out control characters, so that a word cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def print_table(rows: Iterable[Sequence[object]], align: str) -> None:
    """`align` has a < or a > for each column."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (full - width(cell)) if side == "<" else " " * (full - width(cell)) + cell
            for cell, full, side in zip(row, widths, align, strict=True)
        )
        print("  ".join(padded).rstrip(" "))


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


class Status:
    """A terminal gets a bar that is redrawn, a log gets a few plain lines, and quiet gets none."""

    def __init__(self, quiet: bool) -> None:
        self._quiet, self._live = quiet, sys.stderr.isatty()
        self._shown, self._shown_share = time.monotonic(), 0.0
        self._first: tuple[float, float] | None = None

    def line(self, message: str) -> None:
        if not self._quiet:
            say(message)

    def update(self, text: str, share: float | None = None) -> None:
        now = time.monotonic()
        if share is not None:
            self._first = self._first or (now, share)
        if self._quiet or now - self._shown < (REDRAW_SECONDS if self._live else LOG_SECONDS):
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
            self._draw(text[: shutil.get_terminal_size().columns - 1])
        else:
            say(text)

    def reading(self, tokens: int) -> None:
        self.update(f"reading: {tokens:,} tokens")

    def clear(self) -> None:
        if self._live and not self._quiet:
            self._draw("")

    def _draw(self, text: str) -> None:
        with suppress(OSError):
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
