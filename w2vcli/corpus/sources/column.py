"""Reads a column, in which each cell is one sentence: a text, or a list of tokens."""

import datetime
import numbers
import re
import reprlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import methodcaller
from typing import Any

import numpy as np

from w2vcli.config.reading import Decoding
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.sources.files import GAP, Tokens
from w2vcli.corpus.sources.in_memory import BATCH_BYTES, in_runs
from w2vcli.corpus.sources.libraries import cells_of, is_column
from w2vcli.errors import W2VError, warn
from w2vcli.model.vocabulary import as_word, encode_word, in_order, is_whole_number

LINE_BREAK = re.compile(r"\r\n?|\n")
LISTS = (list, tuple, set, frozenset, np.ndarray)
PRINTABLE = (numbers.Number, datetime.date, datetime.time, datetime.timedelta, np.datetime64)


@dataclass
class Column:
    """A source whose sentences are the cells of a Series, an array or a list."""

    cells: Iterable[Any]
    reading: ReadingJob = field(default=ReadingJob())
    name = "the column"
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        """Yields text or tokens with one line for each cell. `decoding` is ignored.

        Raises:
            W2VError: A cell is neither text nor a list of tokens, or is not valid Unicode.
        """
        lines = CellLines(self.reading)
        yield from lines.of(self._texts())
        lines.warn_of_empty()

    def _texts(self) -> Iterator[str | None]:
        for number, cell in enumerate(self.cells, 1):
            try:
                text = cell_text(cell)
                if text and not text.isascii():
                    text.encode()
            except (TypeError, UnicodeError) as error:
                raise W2VError(f"row {number:,}: {error}") from None
            yield text


def is_list(cell: Any) -> bool:
    """Returns whether a cell holds tokens: it is a list, a set, or any library's array."""
    return isinstance(cell, LISTS) or (not isinstance(cell, str) and is_column(cell))


def cell_text(cell: Any) -> str | None:
    """Returns a cell as text, or None if the value is missing.

    A list of tokens is encoded with a NUL (`GAP`) before each token. A NUL in a text becomes a
    space, so a result starts with a NUL only if the cell is a list.

    Raises:
        TypeError: The cell, or an item of its list, cannot be converted to text.
        UnicodeError: The cell holds bytes that are not UTF-8.
    """
    if not is_list(cell):
        return _value_text(cell)
    if isinstance(cell, np.ndarray):
        cell = cell.tolist()
    tokens = in_order(cell) if isinstance(cell, LISTS) else list(cells_of(cell))
    try:
        if (text := GAP + GAP.join(tokens)).count(GAP) == len(tokens):
            return text
    except TypeError:
        pass  # Some token is not a string, so each token is converted below.
    return GAP + GAP.join(filter(None, map(_value_text, tokens)))


def is_missing(value: Any) -> bool:
    """Returns whether the value is None, NaN, NaT or pandas' NA."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, PRINTABLE) and bool(value != value)


def _value_text(value: Any) -> str | None:
    """Converts one value to text, by the same rule as `files/columns.py` for typed columns."""
    if isinstance(value, bytes):
        value = value.decode()
    if isinstance(value, str):
        return value.replace(GAP, " ")
    if is_whole_number(value):
        return as_word(value)
    if is_missing(value):
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, PRINTABLE) or type(value).__name__ in ("UUID", "Period", "Interval"):
        return str(value)
    raise TypeError(f"{reprlib.repr(value)} is neither text nor a list of tokens")


class CellLines:
    """Converts cells to text with one line for each cell. Threads may share an instance."""

    def __init__(self, reading: ReadingJob) -> None:
        self._reading = reading
        self._empty_counts: list[int] = []

    def of(self, cells: Iterable[str | tuple[str, ...] | None]) -> Iterator[str | Tokens]:
        """Yields the cells' lines in batches: `str` for text cells, and `Tokens` for lists.

        Each cell is a result of `cell_text` or `joined_cells`. A line break inside a cell does not
        end the line. An empty cell gives a blank line, and is counted for `warn_of_empty`.
        """
        gap = self._reading.separator or " "
        batch: list[str] = []
        size = empty = 0
        for cell in cells:
            if isinstance(cell, tuple):
                yield from _as_lines(batch, gap)
                yield from _mixed_line(cell, gap)
                batch, size = [], 0
                continue
            empty += _is_empty(cell)
            batch.append(cell := cell or "")
            if (size := size + len(cell) + 1) >= BATCH_BYTES:
                yield from _as_lines(batch, gap)
                batch, size = [], 0
        yield from _as_lines(batch, gap)
        self._empty_counts.append(empty)

    def warn_of_empty(self) -> None:
        """Warns of the empty cells so far, unless `by_record` keeps them as empty sentences."""
        if (empty := sum(self._empty_counts)) and not self._reading.by_record:
            fields = " + ".join(map(repr, self._reading.fields))
            which = f"in which {fields} is empty" if fields else "that are empty"
            warn(f"skipped {empty:,} record(s) {which}")


def joined_cells(cells: Iterable[str | None], reading: ReadingJob) -> str | tuple[str, ...]:
    """Joins the fields of one record into a single cell, leaving out the empty fields.

    If some fields are text and others are lists of tokens, they are returned as a tuple instead,
    because only the text fields are to be tokenized.
    """
    filled = tuple(cell for cell in cells if cell and not _is_empty(cell))
    lists = sum(cell.startswith(GAP) for cell in filled)
    if not lists:
        return (reading.separator or " ").join(filled)
    return "".join(filled) if lists == len(filled) else filled


def _is_empty(cell: str | None) -> bool:
    return not cell or cell == GAP or cell.isspace()


def _mixed_line(cells: tuple[str, ...], gap: str) -> Iterator[str | Tokens]:
    for cell in cells:
        if cell.startswith(GAP):
            yield Tokens(encode_word(LINE_BREAK.sub(" ", cell) + GAP))
        else:
            yield LINE_BREAK.sub(gap, cell) + gap
    yield "\n"


def _as_lines(values: list[str], gap: str) -> Iterator[str | Tokens]:
    for are_lists, run in groupby(values, methodcaller("startswith", GAP)):
        space = " " if are_lists else gap
        lines = [v.replace("\r\n", "\n").replace("\r", "\n") if "\r" in v else v for v in run]
        text = "\n".join([line.replace("\n", space) for line in lines] + [""])
        yield from in_runs(encode_word(text)) if are_lists else [text]
