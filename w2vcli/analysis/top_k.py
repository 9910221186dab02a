"""The best columns of each row of scores that arrive a tile at a time."""

import numpy as np

from w2vcli._native.ranking import keep_best
from w2vcli._native.words import UNKNOWN
from w2vcli.arrays import Flags, Floats, Ids
from w2vcli.csr import Lists

TILE_SCORES = 1 << 20  # smaller tiles spend more on the GIL than they save in the cache


class Leaders:
    def __init__(self, barred: Lists, allowed: Flags, count: int, floor: float = -np.inf) -> None:
        """`barred` has a list for each row. Only scores above the floor count."""
        members = barred.members[np.lexsort((barred.members, barred.owners()))]
        self._rules = barred.starts, members, allowed.view(np.uint8)
        shape = len(barred), min(count, len(allowed))
        self._scores = np.full(shape, floor, np.float32)
        self._columns = np.full(shape, UNKNOWN, np.uint32)

    def meet(self, scores: Floats, first: int = 0) -> "Leaders":
        """Tiles come from left to right, and of equal scores the left one wins."""
        keep_best(scores, first, *self._rules, self._scores, self._columns)
        return self

    def ranked(self) -> tuple[Ids, Floats]:
        """Columns and scores, best first. A place that nothing took is UNKNOWN."""
        order = np.lexsort((self._columns, -self._scores))
        return np.take_along_axis(self._columns, order, 1), np.take_along_axis(
            self._scores, order, 1
        )


def empty_lists(count: int) -> Lists:
    return Lists(np.zeros(count + 1, np.int64), np.zeros(0, np.uint32))
