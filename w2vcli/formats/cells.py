"""The lines of a test set as rows of cells, whatever separates them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

SEPARATORS = "\t;, "
FILLER = re.compile(r"[,;\s]*|sep=.")  # what spreadsheets add
SAMPLE_LINES = 50


@dataclass
class Row:
    number: int
    line: str
    cells: list[str]  # empty ones keep their place, unless they end the row
    separator: str

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def split_rows(numbered: Iterable[tuple[int, str]], least: int) -> tuple[list[Row], str]:
    """Each line is cut at the file's usual separator, or else at the first that gives `least`
    cells. Also returns the usual one."""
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
