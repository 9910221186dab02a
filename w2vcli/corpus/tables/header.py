"""Finds the header of CSV and TSV. It is the row that names the fields, and shows the delimiter."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from w2vcli.corpus.tables.part import places_of
from w2vcli.errors import W2VError
from w2vcli.files.cells import csv_rows
from w2vcli.files.inputs import excerpt

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # A table of one column gets this, so that its commas stay text.
TITLE_LINES, SAMPLE_LINES = 50, 200
SAMPLE_WIDTH = 20_000
NUMBER = re.compile(r"\s*[-+]?\d+(\.\d+)?\s*")
YEARS = range(1800, 2200)
NAME_THE_COLUMNS = "name its columns with `columns`"


@dataclass
class Header:
    """A table's column names, their line and their delimiter."""

    line: int  # Lines count from 0 here. A table with no header has it on line -1.
    names: list[str]
    delimiter: str
    fit: float  # This is the share of the sampled rows that have as many cells.

    @property
    def is_one_cell(self) -> bool:
        return not any(self.names[1:])

    @property
    def first_line(self) -> int:
        """The number that an editor shows for the line after the header."""
        return self.line + 2


def sample_of(head: str) -> list[str]:
    lines = head.split("\n", TITLE_LINES + SAMPLE_LINES)[: TITLE_LINES + SAMPLE_LINES]
    return [line[:SAMPLE_WIDTH] for line in lines]


def find_header(lines: list[str], fields: Sequence[str], table: str) -> Header:
    """Finds the header. A title may stand above it, and may even be the name of a field."""
    found = []
    for delimiter in DELIMITERS:
        widths = [len(cells) for cells in _rows(lines, delimiter) if cells]
        for number, line in enumerate(lines[:TITLE_LINES]):
            names = next(_rows([line], delimiter), [])
            if any(names) and not line.startswith("sep="):
                fit = widths.count(len(names)) / len(widths) if len(names) > 1 else 0.5
                found.append(Header(number, names, delimiter if names[1:] else NO_DELIMITER, fit))

    def known(header: Header) -> int:
        return sum(bool(places_of(field, header.names)) for field in fields)

    def merit(header: Header) -> tuple[int, bool, bool, int, int]:
        is_wide = header.fit > 0.5 and not header.is_one_cell
        return known(header), is_wide, header.fit > 0.5, -header.line, len(header.names)

    best = max(found, key=merit, default=Header(0, [], NO_DELIMITER, 0))
    is_doubtful = not known(best) or any(map(NUMBER.fullmatch, fields))
    if _is_data(best, lines, is_doubtful):
        lack = f"has no field named {fields[0]!r}, and " if fields else ""
        raise W2VError(
            f"{table} {lack}seems to have no header: line {best.line + 1} is "
            f"{excerpt(lines[best.line])}; {NAME_THE_COLUMNS if fields else 'add one'}"
        )
    return best


def given_header(lines: list[str], columns: Sequence[str], table: str) -> Header:
    """Finds the delimiter that gives these columns. A first row that names them is a header."""
    found = []
    for delimiter in f"{DELIMITERS} " if columns[1:] else NO_DELIMITER:
        rows = [cells for cells in _rows(lines, delimiter) if cells]
        # A delimiter at the end of each line adds an empty cell.
        fitting = sum(len(row) >= len(columns) and not any(row[len(columns) :]) for row in rows)
        found.append(Header(-1, list(columns), delimiter, fitting / max(len(rows), 1)))
    best = max(found, key=lambda header: header.fit)
    number = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if not best.fit and columns[1:]:
        raise W2VError(
            f"{table}, line {number + 1}: {excerpt(lines[number])} does not have the "
            f"{len(columns)} cells that `columns` names"
        )
    first = next(_rows(lines[number:], best.delimiter), [])
    if all(places_of(column, first) for column in columns):
        best.line, best.names = number, first
    return best


def first_record(lines: list[str], header: Header) -> dict[str, str]:
    """Returns the first row's cells by name, without those whose name occurs twice."""
    cells = next(filter(any, _rows(lines[header.line + 1 :], header.delimiter)), [])
    record = zip(header.names, cells, strict=False)
    return {name: cell for name, cell in record if header.names.count(name) == 1}


def fits_layout(head: str, field: str, columns: Sequence[str]) -> bool:
    """Returns whether a text has a header with this field, or mostly rows with these columns."""
    lines = [line.replace("::", "\t") for line in sample_of(head) if line.strip()]
    for delimiter in DELIMITERS:
        if any(places_of(field, names) for names in _rows(lines[:TITLE_LINES], delimiter)):
            return True
    if len(columns) < 2:
        return False
    try:
        header = given_header(lines or [""], columns, "")
    except W2VError:
        return False
    # A few sentences may have that many words by chance.
    return header.fit > 0.9 and len(lines) >= 20 if header.delimiter == " " else header.fit > 0.5


def _is_data(header: Header, lines: list[str], is_doubtful: bool) -> bool:
    """Returns whether a supposed header has numbers in the same cells as the rows around it."""
    if not any(shape := _shape(header.names)) or _is_numbered(header.names):
        return False
    above = list(map(_shape, _rows(lines[: header.line], header.delimiter)))
    below = list(map(_shape, _rows(lines[header.line + 1 :], header.delimiter)))
    return shape in above or (is_doubtful and shape in below)


def _shape(cells: list[str]) -> list[bool]:
    return [bool(NUMBER.fullmatch(cell)) for cell in cells]


def _is_numbered(names: list[str]) -> bool:
    """Returns whether the columns are numbered from 0, as by pandas, or are a run of years."""
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 5]
    if not numbers or len(numbers) < sum(_shape(names)):
        return False
    is_run = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    is_from_zero = numbers[0] == 0 and len(numbers) == sum(map(bool, names))
    return is_run and (is_from_zero or (len(numbers) > 1 and numbers[0] in YEARS))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv_rows(lines, delimiter, strips=delimiter != " ")
