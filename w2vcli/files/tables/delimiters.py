"""Chooses a table's delimiter.

A delimiter wins if it splits a row into the column names that the user asked for. Otherwise, the
most consistent delimiter wins: the one with the largest share of rows that have the same number of
cells.
"""

import re
from functools import cached_property

from w2vcli.files.tables.cells import (
    MARKS,
    NUMBER,
    SPACES,
    TITLE_LINES,
    UNUSED,
    Hints,
    places_of,
    split_rows,
    usual_width,
    without_comments,
)
from w2vcli.files.tables.headers import spellings

DELIMITERS = ("\t", ";", ",", "|", "::")
IN_NAMES = ("|", "::")  # Ids such as sp|P04637|P53 contain these.
# A decimal comma after two fields and whitespace, as in "a b 0,5". Such a comma is not a delimiter.
DECIMAL_COMMA = re.compile(r"^(\S+[ \t]+\S+[ \t]+(?:\S+ +)*\d+),(?=\d)", re.MULTILINE)
# Prose has spaces too. Unless the table must have several columns, spaces count as a delimiter only
# if more than this share of the rows have the same number of cells.
SPACED_FIT = 0.9


class _Trial:
    """A sample of a table, split at one candidate delimiter."""

    def __init__(self, sample: str, comment: str, delimiter: str, hints: Hints) -> None:
        self.delimiter, self._hints = delimiter, hints
        rows = split_rows(sample, delimiter)
        self._tops = split_rows(comment, delimiter, 0) + rows[:TITLE_LINES]
        self._rows = without_comments(rows)

    @cached_property
    def fit(self) -> float:
        """The share of the rows that have as many cells as the table has columns.

        The number of columns comes from `hints.columns` if that is given, and is otherwise the most
        common number of cells. Titles above the first row of that width do not count. The share is
        0 if there is only one column.
        """
        width = len(self._hints.columns) or usual_width(self._rows)
        fits = [row.fits(width) for row in self._rows]
        titles = fits.index(True) if any(fits[: len(fits) // 4]) else 0
        return sum(fits) / (len(fits) - titles) if width > 1 and fits else 0

    @cached_property
    def divides(self) -> bool:
        """Whether this delimiter splits enough of the rows to be the table's delimiter."""
        if self.delimiter == SPACES and self._hints.least < 2:
            return self.fit > SPACED_FIT
        wide = sum(any(row.cells[max(self._hints.least - 1, 1) :]) for row in self._rows)
        return self.fit > 0 and 2 * wide >= len(self._rows)

    @property
    def cuts_quotes(self) -> bool:
        """Whether this delimiter cuts a quoted cell in two in most rows."""
        cut = sum(any(cell.count('"') % 2 for cell in row.cells) for row in self._rows)
        return 2 * cut > len(self._rows)

    def has_numbers_from(self, column: int) -> bool:
        """Returns whether, below the first row, all cells from this column on are numbers."""
        return all(NUMBER.fullmatch(cell) for row in self._rows[1:] for cell in row.cells[column:])

    @cached_property
    def named(self) -> tuple[int, bool, int, int]:
        """The score of the row that looks most like a header with the wanted column names.

        Scores are compared as tuples: the number of wanted names in the row, whether the row spans
        the table's columns, the negated line number, and the number of cells. Without the second
        criterion, a one-cell title such as "text" would beat a real header with a column "text",
        because the title comes earlier.
        """
        width = usual_width(self._rows)
        merits = [(0, False, 0, 0)]
        for row in self._tops if self.delimiter != SPACES or self.divides else ():
            for cells in spellings(row.cells, self.delimiter):
                known = sum(bool(places_of(name, cells)) for name in self._hints.names)
                is_wide = any(cells[1:]) and len(cells) >= width and self.fit > 0.5
                merits.append((known, is_wide, -row.line, len(cells)))
        return max(merits)


def choose_delimiter(sample: str, comment: str, hints: Hints) -> str:
    """Returns the delimiter of a table.

    Args:
        sample: The table's first lines, below any leading comments.
        comment: The last comment line above the sample, which may be the header.
        hints: What is already known about the table.

    Returns:
        One of `DELIMITERS`, `SPACES` for runs of whitespace, or `UNUSED` for a one-column table.
    """
    if len(hints.columns) == 1:
        return UNUSED
    sample = DECIMAL_COMMA.sub(r"\1.", sample)
    present = [one for one in DELIMITERS if one in sample or one in comment]
    trials = [_Trial(sample, comment, one, hints) for one in (*present, SPACES)]
    *marked, spaced = trials
    if hints.names:
        best = max([*trials, _Trial(sample, comment, UNUSED, hints)], key=lambda one: one.named)
        known, is_wide, _, cells = best.named
        if known and (is_wide or hints.least < 2):
            return best.delimiter if cells > 1 else UNUSED

    def is_in_names(one: _Trial) -> bool:
        is_rival = spaced.fit == 1 and spaced.has_numbers_from(2)
        return one.delimiter in IN_NAMES and is_rival and not one.has_numbers_from(2)

    dividing = [one for one in marked if one.divides and not is_in_names(one)]
    if not dividing:
        return SPACES if spaced.divides or hints.least > 1 else UNUSED
    delimiter = max(dividing, key=lambda one: (not one.cuts_quotes, one.fit)).delimiter
    # Tabs may be mere padding that aligns the columns, alone or together with spaces.
    data = "".join(line for line in sample.splitlines(True) if not line.startswith(MARKS))
    has_gaps = spaced.has_numbers_from(0) if " " in data else "\t\t" in data
    return SPACES if delimiter == "\t" and spaced.fit == 1 and has_gaps else delimiter
