"""Results on stdout, as tables or JSON."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from w2vcli.api import progress

# Released here; progress now belongs to the library.
from w2vcli.api.progress import Status as Status
from w2vcli.api.progress import clock as clock
from w2vcli.escapes import printable as printable

REDRAW_SECONDS, LOG_SECONDS, BAR_WIDTH = (
    progress.REDRAW_SECONDS,
    progress.LOG_SECONDS,
    progress.BAR_WIDTH,
)


def to_json(document: object) -> str:
    text = json.dumps(_without_nan(document), ensure_ascii=False)
    # json escapes the other control characters itself.
    return re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text)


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
