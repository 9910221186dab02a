"""Reads all the tables of a corpus as one source.

Each record (row) is a sentence. With `group_by`, each group of records is a sentence.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from operator import itemgetter
from urllib.parse import unquote

from w2vcli.basics.parallel import ordered_map
from w2vcli.config.reading import Decoding
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.times import Period
from w2vcli.corpus.events.log import groups
from w2vcli.corpus.sources.column import CellLines, joined_cells
from w2vcli.corpus.sources.files import Member, Source, Tokens
from w2vcli.corpus.tables import delimited, json_lines
from w2vcli.corpus.tables.frames import Frames
from w2vcli.corpus.tables.part import Part, Pick, Wanted
from w2vcli.corpus.tables.typed import parquet_part
from w2vcli.errors import W2VError
from w2vcli.files.database import PARQUET, Database, Row, database
from w2vcli.files.inputs import decode, is_plain_file
from w2vcli.files.temporary import copy_of, path_of

# A file that starts with comments or a code fence is still recognised as JSON Lines, so that the
# error can point at the line that is not JSON.
JSON_LINES = re.compile(r"((#|//|```).*\n+)*\{")
FETCHED_RECORDS = 2048
# The maximum number of threads that parse sheets (see `tables/sheets.py`). The one thread that cuts
# the sheets cannot keep more parsers busy, and each parser holds a few sheets in memory.
MOST_PARSERS = 8
Table = Source | Member | Frames
# Hive and Spark write this in a partition folder's name when the value is missing.
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass
class TableSource:
    """A source whose sentences come from the rows of tables.

    Attributes:
        names: An optional output list, to which `read` appends each sentence's `group_by` or `id`
            value.
        pick: A function that chooses the columns to read, in place of `reading.field`.
        period: The time span of the events. It is set when a log is read with `order_by`.
    """

    name: str
    tables: Iterable[Table]
    reading: ReadingJob
    threads: int
    names: list[str] | None = None
    pick: Pick | None = None
    period: Period | None = None
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        """Yields text or tokens with one line for each record or group.

        `decoding` is ignored, because the tables are decoded as `reading` says.

        Raises:
            W2VError: A table is malformed or lacks a requested field.
        """
        how, lines = self.reading, CellLines(self.reading)
        with database(self.threads, spills=bool(how.group_by)) as db:
            if how.group_by:
                rows = groups(db, self.parts(db), how, self._note)
                yield from lines.of(self._cells(rows, self.names))
            else:
                yield from self._records(db, lines)
        lines.warn_of_empty()

    def parts(self, db: Database) -> Iterator[Part]:
        """Yields the `Part`s of all tables in order. Each is a query to run on `db`."""
        for table in self.tables:
            partition = {} if isinstance(table, Frames) else _partition(table.name)
            wanted = Wanted(self.reading, self.pick, partition)
            yield from (replace(part, clock=wanted.clock) for part in _parts(db, table, wanted))

    def _note(self, period: Period) -> None:
        self.period = period

    def _records(self, db: Database, lines: CellLines) -> Iterator[str | Tokens]:
        """Yields the records' text in order, while other threads parse the following records."""

        def as_text(batches: Iterable[list[Row]]) -> tuple[list[str | Tokens], list[str]]:
            names: list[str] = []
            cells = self._cells(chain.from_iterable(batches), None if self.names is None else names)
            return list(lines.of(cells)), names

        # Each worker thread parses its own sheet (about 8 MB of records). DuckDB does not split a
        # sheet among threads, so it needs no extra threads of its own.
        with database(1, spills=False) as parser:
            shares = _shares(self.parts(db), db, parser)
            with closing(ordered_map(as_text, shares, min(self.threads, MOST_PARSERS))) as results:
                for texts, names in results:
                    if self.names is not None:
                        self.names += names
                    yield from texts

    def _cells(
        self, rows: Iterable[Row], names: list[str] | None
    ) -> Iterator[str | tuple[str, ...] | None]:
        fields = len(self.reading.fields)
        if names is None and fields == 1:
            yield from map(itemgetter(0), rows)
            return
        for row in rows:
            if names is not None:
                names.append((row[fields] or "").strip())
            yield row[0] if fields == 1 else joined_cells(row[:fields], self.reading)


def _parts(db: Database, table: Table, wanted: Wanted) -> Iterator[Part]:
    """Detects a table's format from its content, and yields the table's parts."""
    reading = wanted.reading
    if isinstance(table, Frames):
        _refuse_columns(reading, table.name)
        yield from table.parts(db, wanted)
        return
    chunks = table.chunks()
    chunks = chain([first := next(chunks, b"")], filter(None, chunks))
    if first.startswith(PARQUET):
        _refuse_columns(reading, table.name)
        path = table.path if table.path and is_plain_file(table.path) else None
        with open(path, "rb") if path else copy_of(chunks, table.name) as file:
            yield parquet_part(db, path_of(file.fileno()), table.name, wanted)
        return
    texts = decode(filter(None, chunks), table.name, reading.decoding)
    start = (head := next(texts)).lstrip()
    if JSON_LINES.match(start):
        _refuse_columns(reading, table.name)
        yield from json_lines.parts(chain([head], texts), table.name, wanted)
    elif start.startswith("[") and start[1:].lstrip().startswith("{"):
        raise W2VError(f"{table.name} is one JSON array; make it JSON Lines with: jq -c '.[]'")
    elif start:  # An empty file is skipped, and is not an error for lacking the fields.
        yield from delimited.parts(chain([head], texts), table.name, wanted)


def _refuse_columns(reading: ReadingJob, table: str) -> None:
    if reading.columns or reading.header is not None:
        raise W2VError(f"{table} names its own fields; `columns` and `header` are for CSV and TSV")


def _partition(path: str) -> dict[str, str | None]:
    """Returns the fields that are encoded in the folder names of a partitioned table.

    Spark, pandas and Hive write paths such as `log/user=7/part.parquet`, for which the result is
    {"user": "7"}.
    """
    pairs = (folder.split("=", 1) for folder in path.split("/")[:-1] if "=" in folder)
    return {unquote(key): None if text == NO_VALUE else unquote(text) for key, text in pairs}


def _shares(parts: Iterable[Part], db: Database, parser: Database) -> Iterator[Iterable[list[Row]]]:
    """Yields units of work for the threads. Each unit is an iterable of batches of rows.

    For CSV, TSV and JSON Lines, a unit is one sheet (see `tables/sheets.py`). The unit is a lazy
    generator, so the sheet is parsed by the worker thread that iterates over it. For Parquet and
    data frames, the query runs here, and a unit is one batch of rows that is already fetched.
    """

    def batches(part: Part, fetch: Callable[..., Iterator[list[Row]]]) -> Iterator[list[Row]]:
        with part.opened() as parameters:
            yield from fetch(part.query, FETCHED_RECORDS, **parameters)

    for part in parts:
        if part.sheet:
            yield batches(part, parser.batches_on_this_thread)
        else:
            yield from ([rows] for rows in batches(part, db.batches))
