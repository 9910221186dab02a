"""Keeps the k best columns of each row, from scores that arrive a slab of columns at a time."""

import numpy as np

from w2vcli._native.query.ranking import keep_best
from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats, Ids
from w2vcli.basics.csr import Prefixes

SLAB_SCORES = 1 << 20  # Smaller slabs lose more to the GIL than they gain from the cache.


class TopK:
    def __init__(
        self, barred: Prefixes, allowed: Flags, count: int, floor: float = -np.inf
    ) -> None:
        """`barred` lists the columns that each row may not take. Scores must exceed `floor`."""
        self._barred = barred
        self._allowed = allowed.view(np.uint8)
        shape = len(barred), min(count, len(allowed))
        self._scores = np.full(shape, floor, np.float32)
        self._columns = np.full(shape, UNKNOWN, np.uint32)

    def add(self, scores: Floats, first: int = 0) -> "TopK":
        """Takes the scores from column `first` on. Slabs come in order, and ties go left."""
        keep_best(
            scores,
            first,
            self._barred.starts,
            self._barred.stops,
            self._barred.members,
            self._allowed,
            self._scores,
            self._columns,
        )
        return self

    def ranked(self) -> tuple[Ids, Floats]:
        """Returns the columns and their scores, the best first. An unfilled place is UNKNOWN."""
        order = np.lexsort((self._columns, -self._scores))
        return np.take_along_axis(self._columns, order, 1), np.take_along_axis(
            self._scores, order, 1
        )
