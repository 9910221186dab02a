"""Cuts a table of text into sheets, which DuckDB can read side by side."""

import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from w2vcli.files.inputs import count_lines

SHEET_BYTES = 1 << 23
FIRST_SHEET_FACTOR = 2  # The first sheet is larger, because the fields are looked for in it.


class Sheet(NamedTuple):
    """Some whole records of a table, as UTF-8 with line feeds."""

    data: bytes
    first_line: int

    def lines(self) -> Iterator[str]:
        return (line.decode(errors="replace") for line in io.BytesIO(self.data))


def sheets(runs: Iterable[bytes], line: int = 1) -> Iterator[Sheet]:
    """Puts runs of whole records together into sheets."""
    held, room = [], FIRST_SHEET_FACTOR * SHEET_BYTES
    for run in filter(None, runs):
        held.append(run)
        if (room := room - len(run)) <= 0:
            yield Sheet(b"".join(held), line)
            line += sum(map(count_lines, held))
            held, room = [], SHEET_BYTES
    if held:
        yield Sheet(b"".join(held), line)
