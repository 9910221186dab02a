"""Reads all the tables of a corpus as one source, in which a record or a group is a sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from operator import methodcaller
from typing import Protocol

from w2vcli.corpus.in_memory import BLOCK_BYTES, in_runs
from w2vcli.corpus.sources import GAP, Tokens
from w2vcli.corpus.tables import delimited, json_lines
from w2vcli.corpus.tables.columnar import Frame, frame_part, parquet_part
from w2vcli.corpus.tables.events import groups
from w2vcli.corpus.tables.part import Part
from w2vcli.errors import W2VError, warn
from w2vcli.files.database import PARQUET, Database, Row, database
from w2vcli.files.reading import decode, is_plain_file
from w2vcli.files.temporary import copy_of, path_of
from w2vcli.reading import Decoding, Reading
from w2vcli.vocab import encode_word

# A comment may come first, so that the error can name it as the fault.
JSON_LINES = re.compile(r"((#|//|```).*\n+)*\{")
FETCHED_RECORDS = 2048


class File(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def path(self) -> str | None: ...

    def chunks(self) -> Iterator[bytes]: ...


@dataclass
class TableSource:
    name: str
    tables: Iterable[File | Frame]
    reading: Reading
    threads: int
    names: list[str] | None = None  # If this is a list, it receives each sentence's group or id.
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str | Tokens]:
        how = self.reading
        fields = [field for field in (how.field, how.group_by or how.id, how.order_by) if field]
        with database(self.threads) as db:
            parts = (p for table in self.tables for p in _parts(db, table, fields, decoding))
            rows = groups(db, parts, fields) if how.group_by else _records(db, parts, how)
            for batch in _in_blocks(rows):
                if self.names is not None:
                    self.names += [(row[1] or "").strip() for row in batch]
                yield from _as_lines([row[0] or "" for row in batch], how.separator or " ")


def _parts(
    db: Database, table: File | Frame, fields: Sequence[str], decoding: Decoding
) -> Iterator[Part]:
    if isinstance(table, Frame):
        yield frame_part(db, table, fields)
        return
    chunks = table.chunks()
    chunks = chain([first := next(chunks, b"")], filter(None, chunks))
    if first.startswith(PARQUET):
        path = table.path if table.path and is_plain_file(table.path) else None
        with open(path, "rb") if path else copy_of(chunks, table.name) as file:
            yield parquet_part(db, path_of(file.fileno()), table.name, fields)
        return
    texts = decode(filter(None, chunks), table.name, decoding)
    start = (head := next(texts)).lstrip()
    if JSON_LINES.match(start):
        yield from json_lines.parts(chain([head], texts), table.name, fields)
    elif start.startswith("[") and start[1:].lstrip().startswith("{"):
        raise W2VError(f"{table.name} is one JSON array; make it JSON Lines with: jq -c '.[]'")
    elif start:  # An empty file is skipped, though it lacks the fields.
        yield from delimited.parts(head, texts, table.name, fields)


def _records(db: Database, parts: Iterable[Part], reading: Reading) -> Iterator[Row]:
    empty = 0
    for part in parts:
        with part.blamed():
            for rows in db.batches(part.query, FETCHED_RECORDS, **part.parameters):
                empty += sum(not row[0] or row[0] == GAP or row[0].isspace() for row in rows)
                yield from rows
    if empty and not reading.by_record:
        warn(f"skipped {empty:,} record(s) in which {reading.field!r} is empty")


def _in_blocks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    block, size = [], 0
    for row in rows:
        block.append(row)
        if (size := size + len(row[0] or "") + 1) >= BLOCK_BYTES:
            yield block
            block, size = [], 0
    yield block


def _as_lines(values: list[str], gap: str) -> Iterator[str | Tokens]:
    for is_list, run in groupby(values, methodcaller("startswith", GAP)):
        space = " " if is_list else gap
        lines = [v.replace("\r\n", "\n").replace("\r", "\n") if "\r" in v else v for v in run]
        text = "\n".join([line.replace("\n", space) for line in lines] + [""])
        yield from in_runs(encode_word(text)) if is_list else [text]
