"""Reads the table of the `features` option, whose first column holds the tokens.

Each other column holds a feature of the tokens, such as an item's brand.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.basics.arrays import Ids
from w2vcli.config.reading import Reading
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.opening import opened
from w2vcli.corpus.sources.files import GAP, AnySource
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.tables.part import Part
from w2vcli.corpus.text.tokenizers import in_case, in_form
from w2vcli.errors import W2VError
from w2vcli.files.database import Database, database
from w2vcli.files.inputs import BOM, excerpt
from w2vcli.files.tables.cells import places_of
from w2vcli.model.vocabulary import encode_word

ROWS_AT_ONCE = 1 << 14
NO_NAME = ("", "Unnamed: 0", "__index_level_0__")  # The names that pandas gives to an index.


class Column:
    """A column of a feature table, in which each distinct value is stored once.

    Attributes:
        cells: Maps each distinct value to its code. The code 0 stands for a missing value.
        by_row: The code of each row's value.
    """

    def __init__(self) -> None:
        self.cells: dict[str | None, int] = {None: 0}
        self.by_row = array("I")

    def add(self, first_row: int, cells: Sequence[str | None]) -> None:
        """Appends the cells of the rows from `first_row` on. Skipped rows get a missing value."""
        self.by_row.extend([0] * (first_row - len(self.by_row)))  # A file may lack the column.
        self.by_row.extend([self.cells.setdefault(cell, len(self.cells)) for cell in cells])


@dataclass
class FeatureTable:
    """A table's tokens and its feature columns. A token may have several rows.

    Attributes:
        name: The table's name in messages.
        column: The name of the column that holds the tokens.
        tokens: The distinct tokens, in order of first appearance.
        owners: For each row, the index of its token in `tokens`.
        columns: The feature columns by name.
    """

    name: str
    column: str
    tokens: list[str]
    owners: Ids
    columns: dict[str, Column]


def read_features(
    sources: Sequence[AnySource], own: ReadingJob, corpus: Reading, threads: int
) -> FeatureTable:
    """Reads a feature table.

    Args:
        sources: The files or data frames that make up the table.
        own: The options for reading the table itself, such as its encoding and `header`.
        corpus: The options of the training corpus. The table's tokens are converted to the same
            letter case and Unicode form as the corpus's tokens.

    Raises:
        W2VError: The table is malformed, its first column does not hold valid tokens, or it has no
            features.
    """
    tokens: dict[str, int] = {}
    owners, columns = array("I"), defaultdict[str, Column](Column)
    with database(threads, spills=False) as db:
        for part, names in _parts(db, sources, own, corpus, threads):
            start = len(owners)
            with part.opened() as parameters:
                for rows in db.batches(part.query, ROWS_AT_ONCE, **parameters):
                    ids, *others = zip(*rows, strict=True)
                    for name, cells in zip(names[1:], others, strict=True):
                        columns[name].add(len(owners), cells)
                    for cell in ids:
                        token = _token(cell or "", corpus, part, len(owners) - start)
                        owners.append(tokens.setdefault(token, len(tokens)))
            # A column of structs is not read. It counts as empty, so that a warning names it.
            columns |= {n: Column() for n in part.columns if n not in (*columns, *names, *NO_NAME)}
    if not any(any(column.cells) for column in columns.values()):
        raise W2VError(f"`features`: {sources[0].name} holds no features")
    return FeatureTable(sources[0].name, names[0], list(tokens), np.array(owners), columns)


def _parts(
    db: Database, sources: Sequence[AnySource], own: ReadingJob, corpus: Reading, threads: int
) -> Iterator[tuple[Part, list[str]]]:
    """Opens the table, and yields each of its parts with the names of the part's columns."""
    names: list[str] = []

    def pick(examples: Mapping[str, str]) -> list[str]:
        names[:] = _columns(list(examples), corpus, sources[0].name)
        return names

    [table] = opened(sources, own, threads, pick)
    assert isinstance(table, TableSource)
    return ((part, names) for part in table.parts(db))


def _columns(names: list[str], corpus: Reading, table: str) -> list[str]:
    """Returns the names of the columns to read, starting with the token column.

    An unnamed index column is never taken for the token column. If the corpus is an event log and
    the table has a column with the name of the log's `field`, that column must come first, or
    directly after an unnamed index column.
    """
    own = (
        [at for field in corpus.fields for at in places_of(field, names)] if corpus.group_by else []
    )
    if own == [1] and names[0] in NO_NAME:
        names, own = names[1:], [0]
    if not names or names[0] in NO_NAME or own not in ([], [0]):
        raise W2VError(
            f"`features`: the first column of {table} must hold the tokens, and have a name; its "
            f"columns are {excerpt(', '.join(names))}"
        )
    return [name for name in names if name not in NO_NAME]


def _token(cell: str, corpus: Reading, part: Part, row: int) -> str:
    token = in_case(in_form(cell.strip().lstrip(BOM), corpus), corpus)
    if not 0 < len(encode_word(token)) <= LONGEST_TOKEN or GAP in token or "\n" in token:
        raise W2VError(
            f"{part.name}, {part.place(row)}: {excerpt(token)} is not a valid token; a token has "
            f"1 to {LONGEST_TOKEN:,} bytes, and is not a list or several lines"
        )
    return token
