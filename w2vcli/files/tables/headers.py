"""Decides from a table's cells whether a row is a header. docs/reading.md lists the rules."""

import re
from collections import Counter
from collections.abc import Sequence

from w2vcli.files.tables.cells import (
    MARKS,
    MISSING,
    NUMBER,
    SPACES,
    Hints,
    Row,
    are_numbers,
    places_of,
)

_KIN = r"[ _]?(node)?[ _]?(id)?"  # an optional suffix, as in source_node_id
SOURCE_AND_TARGET = re.compile(rf"(source|src|from){_KIN}\n(target|dst|to){_KIN}", re.IGNORECASE)
TWINS = re.compile(r"(?=.*[a-z])(\D{2,})(1\n\1[2]|A\n\1B|_a\n\1_b)")  # such as word1 and word2
ENDING = re.compile(r"(\d+|[A-Z]|_[a-z])$")
WHOLE = re.compile(r"[-+]?\d+(\.0*)?")
DIGIT = re.compile(r"\d")
YEARS = range(1800, 2200)


def spellings(cells: list[str], delimiter: str) -> list[list[str]]:
    """Returns the ways to read a row that may be a commented header, such as `#user,item`.

    If the row starts with # or %, the result has the cells without that character, and then the
    cells as written. Otherwise, the result has only the cells as written.
    """
    if not cells[0].startswith(MARKS):
        return [cells]
    first = cells[0].lstrip("".join(MARKS) + " ")
    return [[first, *cells[1:]] if first or delimiter != SPACES else cells[1:], cells]


def has_names(cells: list[str], names: Sequence[str], above: list[Row], below: list[Row]) -> bool:
    """Returns whether a row is a header that has all the wanted names.

    A row of data can contain the names by chance. A row that has numbers is therefore taken for
    data if another row has numbers in exactly the same columns. The exception is a row that numbers
    the columns, such as pandas' default header `0,1,2`.

    Args:
        cells: The row to judge.
        names: The column names that the user gave.
        above: The rows above, with which the row is compared.
        below: The rows below. They are compared only if one of the `names` is a number, since such
            a name is far more likely to occur in the data by chance.
    """
    if not names or not all(places_of(name, cells) for name in names):
        return False
    if not any(shape := _shape(cells)) or _is_numbered(cells):
        return True
    rivals = above + below if any(map(NUMBER.fullmatch, names)) else above
    return all(_shape(row.cells) != shape for row in rivals)


def is_header(cells: list[str], below: list[Row], hints: Hints) -> bool | None:
    """Returns True if `cells` is a header for the rows `below`, False if data, None if unclear."""
    if SOURCE_AND_TARGET.fullmatch(pair := "\n".join(cells[:2])):
        return True
    # Files that were joined with cat repeat the header.
    below = [row for row in below if row.cells != cells]
    columns = [
        (top, [cell for row in below if (cell := row.cell(at))]) for at, top in enumerate(cells)
    ]
    columns = [(top, column) for top, column in columns if top]
    if numbers := [(top, column) for top, column in columns if NUMBER.fullmatch(top)]:
        if not _is_numbered(cells, first=1):
            return False
        is_above_text = numbers[0][1] and not any(map(NUMBER.fullmatch, numbers[0][1]))
        is_above_fractions = all(c and not any(map(WHOLE.fullmatch, c)) for _, c in numbers)
        if not cells[0] or is_above_text or is_above_fractions:
            return True
    names = [(top, column) for top, column in columns if _may_be_name(top)]
    if any(top in column for top, column in names):
        return False
    if any(are_numbers(column) for _, column in names):
        return True
    values = {cell for row in below for cell in row.cells}
    stems = {ENDING.sub("", cell) for cell in values if ENDING.search(cell)}
    if numbers or any(t in values or _has_stem_in(t, stems) for t, _ in columns):
        return False
    # A user who gives `columns` probably has a file with no header, and the remaining tests are too
    # weak to overrule that.
    if hints.columns:
        return False
    plain = (column for top, column in names if column and not DIGIT.search(top))
    is_above_codes = any(all(map(DIGIT.search, column)) for column in plain)
    is_above_labels = any(_are_labels(column, hints.fewest_labels) for _, column in names[1:])
    return True if is_above_codes or is_above_labels or TWINS.fullmatch(pair) else None


def _are_labels(column: list[str], fewest: int) -> bool:
    """Returns whether the column has at least `fewest` values, and every value repeats.

    A cell that occurs only once above such a column is probably its name.
    """
    return len(column) >= fewest and min(Counter(column).values()) > 1


def _may_be_name(cell: str) -> bool:
    return not cell[0].isdigit() and not NUMBER.fullmatch(cell) and cell.casefold() not in MISSING


def _has_stem_in(cell: str, stems: set[str]) -> bool:
    """Returns whether the cell is one of a series in the data, as user1 is if user2 follows.

    `stems` holds the data's cells without their endings, such as "user". A name in capitals, such
    as IP, is never part of a series.
    """
    stem = ENDING.sub("", cell)
    return stem != cell and stem in stems and not (cell.isalpha() and cell.isupper())


def _shape(cells: list[str]) -> list[bool]:
    """Returns, for each cell, whether the cell is a number."""
    return [bool(NUMBER.fullmatch(cell)) for cell in cells]


def _is_numbered(cells: list[str], first: int = 0) -> bool:
    """Returns whether a row's numbers are consecutive, as in the header 0,1,2 or 2019,2020,2021.

    The first number must be 0, `first` or a year.
    """
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    if not numbers or len(numbers) < sum(_shape(cells)):
        return False
    is_run = numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    if len(numbers) == 1:
        return numbers == [0] and not any(cell for cell in cells if cell != "0")
    return is_run and (numbers[0] in (0, first) or numbers[0] in YEARS)
