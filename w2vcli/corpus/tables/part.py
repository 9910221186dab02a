"""The parts of a table that each format hands to DuckDB, and the temporary files behind them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import IO

from w2vcli.errors import W2VError
from w2vcli.escapes import printable
from w2vcli.files.database import QueryError
from w2vcli.files.reading import BOM
from w2vcli.files.temporary import copy_of, path_of
from w2vcli.limits import LONGEST_RECORD
from w2vcli.vocab import encode_word

SHEET_BYTES = 1 << 24
LISTED_FIELDS = 50


@dataclass
class Part:
    """A query for some records, with a column of text for each field that was asked for.

    A list becomes its tokens, each with a NUL before it.
    """

    name: str
    query: str
    parameters: dict[str, object]
    # After a failure, this finds the faulty line and says what is wrong with it.
    find_fault: Callable[[], str | None] = lambda: None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns DuckDB's error into one that names the table and the line."""
        try:
            yield
        except QueryError as error:
            fault = self.find_fault()
            raise W2VError(f"{self.name}, {fault}" if fault else f"{self.name}: {error}") from error


def as_text(column: str) -> str:
    return f"replace({column}::VARCHAR, chr(0), ' ')"


def as_tokens(column: str) -> str:
    return f"chr(0) || array_to_string([{as_text('t')} FOR t IN {column}], chr(0))"


def places_of(field: str, names: Sequence[str]) -> list[int]:
    """Returns the positions of the field among the names. An exact match beats other cases."""
    exact = [at for at, name in enumerate(names) if name == field]
    folded = field.strip().casefold()
    return exact or [at for at, name in enumerate(names) if name.strip().casefold() == folded]


def place_of(field: str, names: Sequence[str], table: str) -> int:
    if len(places := places_of(field, names)) == 1:
        return places[0]
    listed = ", ".join(name[:60] for name in names[:LISTED_FIELDS])
    more = ", ..." if len(names) > LISTED_FIELDS else ""
    raise W2VError(
        f"{table} has {'several fields' if places else 'no field'} named {field!r}; its fields "
        f"are: {printable(listed)}{more}"
    )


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


def sheets(texts: Iterable[str], name: str, line: int = 1, quote: str = "") -> Iterator[Sheet]:
    """Cuts the text into sheets. None of them ends inside a quoted field."""
    runs = _whole_lines(texts, name)

    def filling(first: bytes) -> Iterator[bytes]:
        nonlocal line
        size = quotes = 0
        for run in chain([first], runs):
            yield run
            size += len(run)
            line += run.count(b"\n")
            quotes += run.count(quote.encode()) if quote else 0
            if size >= SHEET_BYTES and quotes % 2 == 0:
                return

    for run in runs:
        first_line = line
        with copy_of(filling(run), name) as file:
            yield Sheet(file, first_line)


def _whole_lines(texts: Iterable[str], name: str) -> Iterator[bytes]:
    rest = ""
    for text in texts:
        lines, end, tail = text.rpartition("\n")
        if end:  # Files that were joined with cat each bring a BOM.
            yield encode_word(f"{rest}{lines}\n".removeprefix(BOM).replace("\n" + BOM, "\n"))
        if len(rest := tail if end else rest + tail) > LONGEST_RECORD:
            raise W2VError(f"{name} has a line of more than {LONGEST_RECORD:,} characters")
    if rest:
        yield encode_word(rest + "\n")
