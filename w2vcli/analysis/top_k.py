"""Keeps the k best columns of each row, from scores that arrive a slab of columns at a time."""

from collections.abc import Sequence

import numpy as np

from w2vcli._native.query.ranking import keep_best
from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats, Ids
from w2vcli.basics.csr import Prefixes

Ranking = list[tuple[str, float]]
SLAB_SCORES = 1 << 20  # Smaller slabs lose more to the GIL than they gain from the cache.


class TopK:
    """A heap of the best scores for each row."""

    def __init__(
        self, barred: Prefixes, allowed: Flags, count: int, floor: float = -np.inf
    ) -> None:
        """`barred` lists the columns that each row may not take. Scores must exceed `floor`."""
        self._barred = barred
        self._allowed = allowed.view(np.uint8)
        shape = len(barred), min(count, len(allowed))
        self._scores = np.full(shape, floor, np.float32)
        self._columns = np.full(shape, UNKNOWN, np.uint32)

    @classmethod
    def among(cls, rows: int, columns: int, count: int, floor: float = -np.inf) -> "TopK":
        """Returns one in which every row may take every column."""
        return cls(Prefixes.empty(rows), np.ones(columns, bool), count, floor)

    def add(self, scores: Floats, first: int = 0, enough: Floats | None = None) -> "TopK":
        """Takes the scores from column `first` on. Slabs come in order, and ties go left.

        A row may settle for any scores that are above its entry in `enough`.
        """
        heaps = self._scores, self._columns
        keep_best(scores, first, *self._barred.arrays, self._allowed, *heaps, enough)
        return self

    def ranked(self) -> tuple[Ids, Floats]:
        """Returns the columns and their scores, the best first. An unfilled place is UNKNOWN."""
        return in_order(self._columns, self._scores)

    def rankings(self, words: Sequence[str]) -> list[Ranking]:
        return as_rankings(words, *self.ranked())


def in_order(columns: Ids, scores: Floats) -> tuple[Ids, Floats]:
    """Sorts each row's columns by falling score. Ties go to the lower column."""
    order = np.lexsort((columns, -scores))
    rows = np.arange(len(order))[:, None]
    return columns[rows, order], scores[rows, order]


def as_rankings(words: Sequence[str], rows: Ids, scores: Floats) -> list[Ranking]:
    return [
        [(words[row], score) for row, score in zip(*found, strict=True) if row != UNKNOWN]
        for found in zip(rows.tolist(), scores.tolist(), strict=True)
    ]


def across_sides(scores: Floats, row_sides: Flags, column_sides: Flags) -> Floats:
    """Returns the scores with those ruled out whose row and column are on the same side."""
    return np.where(row_sides[:, None] != column_sides, scores, np.float32(-np.inf))
