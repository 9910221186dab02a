"""Cuts a table of text into temporary files, which DuckDB reads one after the other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO

from w2vcli.files.temporary import copy_of, path_of

SHEET_BYTES = 1 << 24


@dataclass
class Sheet:
    """A temporary file with some whole records of a table, as UTF-8 with line feeds."""

    file: IO[bytes]
    first_line: int

    @property
    def path(self) -> str:
        return path_of(self.file.fileno())

    def lines(self) -> Iterator[str]:
        self.file.seek(0)
        return (line.decode(errors="replace") for line in self.file)


def sheets(runs: Iterable[bytes], name: str, line: int = 1) -> Iterator[Sheet]:
    """Puts runs of whole records together into sheets."""
    runs = filter(None, runs)

    def filling(first: bytes) -> Iterator[bytes]:
        nonlocal line
        size = 0
        for run in chain([first], runs):
            yield run
            line += run.count(b"\n")
            if (size := size + len(run)) >= SHEET_BYTES:
                return

    for run in runs:
        first_line = line
        with copy_of(filling(run), name) as file:
            yield Sheet(file, first_line)
