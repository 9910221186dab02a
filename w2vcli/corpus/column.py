"""Reads a column, in which each cell is one sentence: a text, or a list of tokens."""

import datetime
import numbers
import reprlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import methodcaller
from typing import Any

import numpy as np

from w2vcli.corpus.in_memory import BLOCK_BYTES, in_runs
from w2vcli.corpus.sources import GAP, Tokens
from w2vcli.errors import W2VError, warn
from w2vcli.reading import Decoding, Reading
from w2vcli.vocab import as_word, encode_word, in_order, is_whole_number

LISTS = (list, tuple, set, frozenset, np.ndarray)
PRINTABLE = (numbers.Number, datetime.date, datetime.time, datetime.timedelta, np.datetime64)


@dataclass
class Column:
    cells: Iterable[Any]
    reading: Reading = field(default=Reading())
    name = "the column"
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        return as_sentences(self._texts(), self.reading)

    def _texts(self) -> Iterator[str | None]:
        for number, cell in enumerate(self.cells, 1):
            try:
                text = cell_text(cell)
                if text and not text.isascii():
                    text.encode()
            except (TypeError, UnicodeError) as error:
                raise W2VError(f"row {number:,}: {error}") from None
            yield text


def cell_text(cell: Any) -> str | None:
    """Returns a cell's text, or None if it is missing. Each token of a list follows a NUL."""
    if not isinstance(cell, LISTS):
        return _value_text(cell)
    tokens = cell.tolist() if isinstance(cell, np.ndarray) else in_order(cell)
    try:
        if (text := GAP + GAP.join(tokens)).count(GAP) == len(tokens):
            return text
    except TypeError:
        pass  # Some token is no string.
    return GAP + GAP.join(filter(None, map(_value_text, tokens)))


def is_missing(value: Any) -> bool:
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, PRINTABLE) and bool(value != value)


def _value_text(value: Any) -> str | None:
    """Turns one value into text, by the rule that `files/columns.py` has for typed columns."""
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


def as_sentences(cells: Iterable[str | None], reading: Reading) -> Iterator[str | Tokens]:
    """Yields the text of cells, a line for each, and warns of those that are empty."""
    block, size, empty = [], 0, 0
    for cell in cells:
        if not cell or cell == GAP or cell.isspace():
            empty += 1
        block.append(cell := cell or "")
        if (size := size + len(cell) + 1) >= BLOCK_BYTES:
            yield from _as_lines(block, reading.separator or " ")
            block, size = [], 0
    yield from _as_lines(block, reading.separator or " ")
    if empty and not reading.by_record:
        which = f"in which {reading.field!r} is empty" if reading.field else "that are empty"
        warn(f"skipped {empty:,} record(s) {which}")


def _as_lines(values: list[str], gap: str) -> Iterator[str | Tokens]:
    for is_list, run in groupby(values, methodcaller("startswith", GAP)):
        space = " " if is_list else gap
        lines = [v.replace("\r\n", "\n").replace("\r", "\n") if "\r" in v else v for v in run]
        text = "\n".join([line.replace("\n", space) for line in lines] + [""])
        yield from in_runs(encode_word(text)) if is_list else [text]
