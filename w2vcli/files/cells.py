"""Splits lines into cells, whatever separates them. DuckDB reads the body of a corpus's table."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

SEPARATORS = "\t;, "
FILLER = re.compile(r"[,;\s]*|sep=.")  # Spreadsheets add such lines.
SAMPLE_LINES = 50


@dataclass
class Row:
    """A line of a small table, such as a test set."""

    number: int
    line: str
    cells: list[str]  # Empty cells keep their place, unless they end the row.
    separator: str

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def split_rows(numbered: Iterable[tuple[int, str]], least: int) -> tuple[list[Row], str]:
    """Returns the rows, and the file's usual separator.

    A line is split at the usual separator, or else at the first one that gives `least` cells.
    """
    lines = [(number, line) for number, line in numbered if not FILLER.fullmatch(line)]
    rows = (_split(*line, SEPARATORS, least) for line in lines[:SAMPLE_LINES][::-1])
    votes = Counter(row.separator for row in rows if row.separator)
    usual = votes.most_common(1)[0][0] if votes else " "
    return [_split(*line, usual + SEPARATORS, least) for line in lines], usual


def number_in(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _split(number: int, line: str, separators: str, least: int) -> Row:
    cells, separator = split_line(line, separators, least)
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, line, cells, separator)


def split_line(line: str, delimiters: str, least: int) -> tuple[list[str], str]:
    """Returns the cells by the first delimiter that gives `least`; or else the words, and ""."""
    for delimiter in delimiters:
        if len(cells := next(csv_rows([line], delimiter), [])) >= least:
            return [cell.strip() for cell in cells], delimiter
    return line.split(), ""


def csv_rows(lines: Iterable[str], delimiter: str, strips: bool = True) -> Iterator[list[str]]:
    """Yields rows as far as they can be read. With `strips`, spaces before a cell are dropped."""
    with suppress(csv.Error):
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=strips)
