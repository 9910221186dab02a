"""Searches a matrix for the rows nearest to some queries. nearest.pyx has the method."""

from typing import Any, NamedTuple

import numpy as np

from w2vcli._native.query.nearest import Codes, Search
from w2vcli._native.text.words import UNKNOWN
from w2vcli._native.train.kernel import chosen
from w2vcli.basics.arrays import Bytes, Doubles, Flags, Floats, Ids

QUERIES_WITHOUT_CODES = 4  # Making the codes takes about as long as this many exact searches.


class Queries(NamedTuple):
    """Unit vectors. Query i may take the rows that allowed[kinds[i]] marks, except row own[i]."""

    vectors: Floats
    allowed: Flags
    kinds: Bytes
    own: Ids


class Searchable:
    """A matrix that gets 8-bit codes once it is searched often. Threads may share it."""

    def __init__(self, matrix: Floats, norms: Doubles) -> None:
        self._matrix = matrix
        self._norms = norms
        self._codes: Codes | None = None
        self._expected = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Searchable, (self._matrix, self._norms)

    def expect(self, queries: int) -> None:
        """Gets ready for this many more queries."""
        self._expected += queries
        if self._expected > QUERIES_WITHOUT_CODES and not self._codes:
            self._codes = Codes(self._matrix, self._norms, chosen())

    def best(self, queries: Queries, count: int, rows: slice) -> tuple[Ids, Floats]:
        """Returns each query's best among these rows, and their cosines, in no order.

        An unfilled place has the row UNKNOWN.
        """
        shape = len(queries.vectors), min(count, rows.stop - rows.start)
        best, cosines = np.full(shape, UNKNOWN, np.uint32), np.full(shape, -np.inf, np.float32)
        if best.size:
            rules = queries.allowed.view(np.uint8), queries.kinds, queries.own
            search = Search(self._matrix, self._norms, queries.vectors, *rules, cosines, best)
            if self._codes:
                search.add(self._codes, rows.start, rows.stop)
            else:
                search.add_exactly(rows.start, rows.stop)
        return best, cosines
