"""Cuts the text of a CSV, TSV or JSON Lines table into sheets.

A sheet is about 8 MB of consecutive whole records. Sheets are independent of each other, so several
threads can parse them with DuckDB in parallel.
"""

import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from w2vcli.files.inputs import count_lines

SHEET_BYTES = 1 << 23
# The first sheet is larger, because the field names of JSON Lines are discovered from it.
FIRST_SHEET_FACTOR = 2


class Sheet(NamedTuple):
    """Consecutive whole records of a table.

    Attributes:
        data: The records as UTF-8, with a line feed at the end of each line.
        first_line: The line number in the file at which the sheet starts, counted from 1.
    """

    data: bytes
    first_line: int

    def lines(self) -> Iterator[str]:
        """Returns the sheet's decoded lines, each with its line feed."""
        return (line.decode(errors="replace") for line in io.BytesIO(self.data))


def sheets(runs: Iterable[bytes], line: int = 1) -> Iterator[Sheet]:
    """Combines chunks of whole records into sheets. `line` is the first chunk's line number."""
    held, room = [], FIRST_SHEET_FACTOR * SHEET_BYTES
    for run in filter(None, runs):
        held.append(run)
        if (room := room - len(run)) <= 0:
            yield Sheet(b"".join(held), line)
            line += sum(map(count_lines, held))
            held, room = [], SHEET_BYTES
    if held:
        yield Sheet(b"".join(held), line)
