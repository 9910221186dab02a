"""Splits the start of a table into cells, and finds columns by their names."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from w2vcli._native.graph.edge_lines import Splitter
from w2vcli.basics.escapes import printable
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import decode_word, encode_word

SPACES = " "  # As a delimiter, this stands for any run of spaces and tabs.
# A byte that text is not expected to contain. It replaces a delimiter of several bytes, such as
# "::". It is also the delimiter of a one-column table, so that commas there are not split.
UNUSED = "\x1f"
MARKS = ("#", "%")  # A comment starts with one of these.
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
MISSING = ("", "na", "n/a", "nan", "null", "none")
TITLE_LINES = 50  # The header is looked for in this many rows, since titles may stand above it.
LISTED_FIELDS = 50  # An error message lists at most this many column names.


@dataclass(frozen=True)
class Hints:
    """What the caller and the user already know about a table."""

    names: Sequence[str] = ()  # A row that has all of these names is the header.
    columns: Sequence[str] = ()  # The names of all columns, if the user gave them.
    header: bool | None = None  # Whether the first row is a header, if the user said so.
    delimiter: str | None = None
    least: int = 1  # A row has at least this many cells.
    # The fewest values that a column needs to count as categorical. If each of those values occurs
    # at least twice, a first cell that occurs nowhere else is taken to be the column's name.
    fewest_labels: int = 20


class Row(NamedTuple):
    """A record of a table, with at least one cell that is not empty."""

    line: int  # The record starts on this line, counted from 1.
    cells: list[str]

    def cell(self, column: int) -> str:
        """Returns the cell at a position counted from 0, or "" if the row is too short."""
        return self.cells[column] if column < len(self.cells) else ""

    def fits(self, width: int) -> bool:
        """Returns whether the row has `width` cells, ignoring extra empty cells at its end.

        A delimiter at the end of a line adds such an empty cell.
        """
        return len(self.cells) >= width and not any(self.cells[width:])


def as_byte(delimiter: str) -> str:
    """Returns the delimiter if it is one byte long, and otherwise its stand-in `UNUSED`."""
    return delimiter if len(encode_word(delimiter)) == 1 else UNUSED


def split_rows(text: str, delimiter: str, line: int = 1) -> list[Row]:
    """Splits whole lines into rows, and skips empty rows. `line` is the first line's number."""
    byte = as_byte(delimiter)
    data, rows, done = encode_word(text.replace(delimiter, byte)), [], 0
    for offset, cells in Splitter(byte.encode(), True, byte in ",;|").rows(data):
        line, done = line + data.count(b"\n", done, offset), offset
        rows.append(Row(line, list(map(decode_word, cells))))
    return rows


def without_comments(rows: list[Row]) -> list[Row]:
    """Leaves out the rows that start with # or %, unless all rows start that way."""
    return [row for row in rows if not row.cells[0].startswith(MARKS)] or rows


def usual_width(rows: list[Row]) -> int:
    """Returns the most common number of cells, minus any last columns that are always empty."""
    widths = Counter(len(row.cells) for row in rows)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    return next((at + 1 for at in reversed(range(usual)) if any(r.cell(at) for r in rows)), 0)


def are_numbers(cells: Sequence[str]) -> bool:
    """Returns whether the cells hold at least one number, and otherwise only missing values."""
    present = [cell for cell in cells if cell.casefold() not in MISSING]
    return bool(present) and all(map(NUMBER.fullmatch, present))


def number_in(cell: str) -> float | None:
    """Returns the finite number in a cell, or None. A comma is read as a decimal point."""
    number = float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else math.inf
    return number if math.isfinite(number) else None


def places_of(name: str, names: Sequence[str]) -> list[int]:
    """Returns the positions at which `name` occurs in `names`.

    If there is no exact match, case and surrounding whitespace are ignored.
    """
    exact = [at for at, other in enumerate(names) if other == name]
    folded = name.strip().casefold()
    return exact or [at for at, other in enumerate(names) if other.strip().casefold() == folded]


def place_of(name: str, names: Sequence[str], table: str) -> int:
    """Returns the position of the only column called `name`, matched as in `places_of`.

    Args:
        name: The column to find.
        names: The names of all columns.
        table: The table's name, for the error message.

    Raises:
        W2VError: No column has this name, or several do.
    """
    if len(places := places_of(name, names)) == 1:
        return places[0]
    listed = ", ".join(other[:60] for other in names[:LISTED_FIELDS])
    more = ", ..." if len(names) > LISTED_FIELDS else ""
    raise W2VError(
        f"{table} has {'several fields' if places else 'no field'} named {name!r}; its fields "
        f"are: {printable(listed)}{more}"
    )
