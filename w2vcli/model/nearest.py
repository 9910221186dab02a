"""Finds the rows of a matrix that have the highest cosines with some query vectors.

`_native/query/nearest.pyx` explains the method.
"""

from typing import Any, NamedTuple

import numpy as np

from w2vcli._native.query.nearest import Codes, Search
from w2vcli._native.text.words import UNKNOWN
from w2vcli._native.train.kernel import chosen
from w2vcli.basics.arrays import Bytes, Doubles, Flags, Floats, Ids

# Building the 8-bit codes takes about as long as this many searches without codes.
QUERIES_WITHOUT_CODES = 4


class Queries(NamedTuple):
    """A batch of queries, with the rows that each query may return.

    Attributes:
        vectors: The unit vector of each query.
        allowed: One or more masks, each of which has a flag for every row of the matrix.
        kinds: For each query, the index of its mask in `allowed`. Query i may return only the rows
            that are flagged in `allowed[kinds[i]]`.
        own: A row that each query must not return, usually the row of the query word itself.
    """

    vectors: Floats
    allowed: Flags
    kinds: Bytes
    own: Ids


class Searchable:
    """A matrix and its rows' norms, for nearest-neighbour search. Threads may share an instance.

    Once enough queries are expected, an 8-bit copy of the unit vectors is built, called the codes.
    The codes make searches faster, and do not change the results.
    """

    def __init__(self, matrix: Floats, norms: Doubles) -> None:
        self._matrix = matrix
        self._norms = norms
        self._codes: Codes | None = None
        self._expected = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Searchable, (self._matrix, self._norms)

    def expect(self, queries: int) -> None:
        """Counts upcoming queries, and builds the codes once the total makes that worthwhile."""
        self._expected += queries
        if self._expected > QUERIES_WITHOUT_CODES and not self._codes:
            self._codes = Codes(self._matrix, self._norms, chosen())

    def best(self, queries: Queries, count: int, rows: slice) -> tuple[Ids, Floats]:
        """Finds each query's `count` nearest rows within the range `rows`.

        Returns:
            The row numbers and their cosines, as two arrays with one unsorted row for each query.
            If a query has too few allowed rows, its spare entries are UNKNOWN, with a cosine of
            -inf.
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
