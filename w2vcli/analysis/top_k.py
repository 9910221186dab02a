"""Selects the k best-scoring columns in each row of a score matrix.

A row is usually a query, and a column is a candidate answer. The matrix may arrive in slabs, so
that it never has to be in memory as a whole. A slab is a range of consecutive columns of all rows.
"""

from collections.abc import Sequence

import numpy as np

from w2vcli._native.query.ranking import keep_best
from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats, Ids
from w2vcli.basics.csr import Prefixes

# A ranking lists words with their scores, the best first.
Ranking = list[tuple[str, float]]
# A slab has this many scores. Smaller slabs would fit the CPU cache better, but would be slower
# overall, because each slab needs Python calls that hold the GIL.
SLAB_SCORES = 1 << 20


class TopK:
    """Keeps a heap of the best scores and their columns for each row."""

    def __init__(
        self, barred: Prefixes, allowed: Flags, count: int, floor: float = -np.inf
    ) -> None:
        """Starts with empty heaps.

        Args:
            barred: For each row, a list of the columns that must not be selected.
            allowed: For each column, whether any row may select the column.
            count: How many columns to keep for each row.
            floor: Only scores above this value are kept.
        """
        self._barred = barred
        self._allowed = allowed.view(np.uint8)
        shape = len(barred), min(count, len(allowed))
        self._scores = np.full(shape, floor, np.float32)
        self._columns = np.full(shape, UNKNOWN, np.uint32)

    @classmethod
    def among(cls, rows: int, columns: int, count: int, floor: float = -np.inf) -> "TopK":
        """Returns a `TopK` for a `rows` by `columns` matrix, in which no column is ruled out."""
        return cls(Prefixes.empty(rows), np.ones(columns, bool), count, floor)

    def add(self, scores: Floats, first: int = 0, enough: Floats | None = None) -> "TopK":
        """Adds a slab of scores, and returns `self`.

        Slabs must be added from left to right. Of two equal scores, the lower column wins.

        Args:
            scores: The slab.
            first: The number of the slab's first column in the whole matrix.
            enough: A threshold for each row. The scan of a row may stop as soon as the row's heap
                is full of scores above the threshold, so the heap may then miss the very best
                scores.
        """
        heaps = self._scores, self._columns
        keep_best(scores, first, *self._barred.arrays, self._allowed, *heaps, enough)
        return self

    def ranked(self) -> tuple[Ids, Floats]:
        """Returns each row's best columns and their scores, the best first.

        If a row has too few eligible columns, the remaining entries have the column UNKNOWN.
        """
        return in_order(self._columns, self._scores)

    def rankings(self, words: Sequence[str]) -> list[Ranking]:
        """Returns each row's best columns as (word, score) pairs. `words` names the columns."""
        return as_rankings(words, *self.ranked())


def in_order(columns: Ids, scores: Floats) -> tuple[Ids, Floats]:
    """Returns `columns` and `scores`, each row sorted by descending score and then by column."""
    order = np.lexsort((columns, -scores))
    rows = np.arange(len(order))[:, None]
    return columns[rows, order], scores[rows, order]


def as_rankings(words: Sequence[str], rows: Ids, scores: Floats) -> list[Ranking]:
    """Turns each query's word ids (`rows`) and scores into (word, score) pairs, without UNKNOWN."""
    return [
        [(words[row], score) for row, score in zip(*found, strict=True) if row != UNKNOWN]
        for found in zip(rows.tolist(), scores.tolist(), strict=True)
    ]


def across_sides(scores: Floats, row_sides: Flags, column_sides: Flags) -> Floats:
    """Returns a copy of `scores` with -inf for pairs on the same side of a bipartite graph.

    `row_sides` and `column_sides` mark the rows and the columns that are on the second side.
    """
    return np.where(row_sides[:, None] != column_sides, scores, np.float32(-np.inf))
