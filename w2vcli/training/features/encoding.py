"""Gives each feature in a table an integer id, and lists the features of each token.

A *token* here is an item that the table describes, as named in the table's first column.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from w2vcli.basics.arrays import Ids, Ints
from w2vcli.basics.csr import CSR, is_first
from w2vcli.corpus.features import Column, FeatureTable
from w2vcli.files.database import database
from w2vcli.training.features.cells import values_in
from w2vcli.training.features.kinds import LABELS, Values, features_of


class Summary(NamedTuple):
    """A column's name, and the kind of values that it was found to hold, such as "dates"."""

    name: str
    kind: str
    tokens: int  # This many tokens have a value in the column.


@dataclass(frozen=True)
class Encoded:
    """A feature table in which every feature has been replaced by an id.

    Attributes:
        features: For each of the table's tokens, the ids of its distinct features.
        columns: A summary of each column.
        column_of: For each feature, the index of its column in `columns`.
    """

    features: CSR
    columns: list[Summary]
    column_of: Ints


def encode(table: FeatureTable) -> Encoded:
    """Converts the table's cells to features, whose ids follow their order of first appearance.

    The ids must not change, because checkpoints store a digest that depends on them.
    """
    summaries: list[Summary] = []
    # Each pair has a token's index in its high 32 bits, and a feature's id in its low 32 bits.
    pairs: list[Ints] = []
    first_rows: list[Ints] = []
    column_of: list[Ints] = []
    with database(1, spills=False) as db:
        for name, texts, by_row in _split_columns(table):
            rows, members = _distinct(table.owners, by_row.owners(), by_row.members)
            uses = np.bincount(members, minlength=len(texts))
            tokens = int(np.count_nonzero(np.bincount(table.owners[rows])))
            kind, tables = features_of(db, Values(name, texts, uses, tokens))
            for by_value in tables:
                lists = by_value.take(members.astype(np.int64))
                own_rows, features = _distinct(table.owners, rows[lists.owners()], lists.members)
                # Drop the features that only one token has. A word that occurs in only one title
                # would just dilute the title's other words.
                if kind != LABELS:
                    is_shared = np.bincount(features)[features] > 1
                    own_rows, features = own_rows[is_shared], features[is_shared]
                _, firsts, numbers = np.unique(features, return_index=True, return_inverse=True)
                numbers += sum(map(len, first_rows))
                pairs.append(table.owners[own_rows].astype(np.int64) << 32 | numbers)
                first_rows.append(own_rows[firsts])
                column_of.append(np.full(len(firsts), len(summaries)))
            summaries.append(Summary(name, kind, tokens))
    order = np.argsort(np.concatenate(first_rows), kind="stable")
    places = np.argsort(order)
    for part in pairs:
        part[:] = part >> 32 << 32 | places[part.astype(np.uint32)]
    keys = np.concatenate(pairs)
    del pairs
    keys.sort()
    starts = np.searchsorted(keys, np.arange(len(table.tokens) + 1) << 32)
    return Encoded(CSR(starts, keys.astype(np.uint32)), summaries, np.concatenate(column_of)[order])


def _distinct(owners: Ids, rows: Ints, members: Ids) -> tuple[Ints, Ids]:
    """Removes repeats from the parallel arrays `rows` and `members`, and returns both arrays.

    Entry i says that the table's row `rows[i]` has the value or the feature with the id
    `members[i]`. `owners` gives the token of each row. If a token has the same id several times,
    only the first entry is kept.
    """
    keys = owners[rows].astype(np.int64) << 32 | members
    order = np.argsort(keys, kind="stable")
    is_kept = np.zeros(len(keys), bool)
    is_kept[order] = is_first(keys[order])
    return rows[is_kept], members[is_kept]


def _split_columns(table: FeatureTable) -> Iterator[tuple[str, list[str], CSR]]:
    """Yields each column's name, its distinct values, and each row's indexes into those values.

    A column of vectors, such as the embeddings of pictures, yields a column for each dimension.
    """
    for name, column in table.columns.items():
        texts, by_cell = _split_cells(column)
        by_row = by_cell.take(np.array(column.by_row, np.int64))
        if (size := _vector_size(texts, by_cell)) < 2:
            yield name, texts, by_row
            continue
        for place in range(size):
            used, members = np.unique(by_row.members[place::size], return_inverse=True)
            own = CSR(by_row.starts // size, members.astype(np.uint32))
            yield f"{name}[{place}]", [texts[value] for value in used.tolist()], own


def _split_cells(column: Column) -> tuple[list[str], CSR]:
    numbers: dict[str, int] = {}
    starts, members = [0], []
    for cell in column.cells:
        members += [numbers.setdefault(value, len(numbers)) for value in values_in(cell)]
        starts.append(len(members))
    return list(numbers), CSR(np.array(starts), np.array(members, np.uint32))


def _vector_size(texts: list[str], by_cell: CSR) -> int:
    """Returns the length of the cells if all are equally long lists of floats, and otherwise 0."""
    size = int(by_cell.lengths.max())
    if size < 2 or (by_cell.lengths % size).any():
        return 0
    try:
        numbers = list(map(float, texts))
    except ValueError:
        return 0
    return 0 if all(map(float.is_integer, numbers)) else size
