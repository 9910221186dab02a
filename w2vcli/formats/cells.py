"""Splits the lines of a test set into cells, whatever separates them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

SEPARATORS = "\t;, "
FILLER = re.compile(r"[,;\s]*|sep=.")  # Spreadsheets add such lines.
SAMPLE_LINES = 50


@dataclass
class Row:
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
    for separator in separators if len(line) < csv.field_size_limit() else "":
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        if len(cells := [cell.strip() for cell in cells]) >= least:
            while cells and not cells[-1]:
                cells.pop()
            return Row(number, line, cells, separator)
    return Row(number, line, line.split(), "")
