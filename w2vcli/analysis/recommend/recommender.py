"""What every way of recommending has to provide."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from w2vcli.basics.arrays import Flags, Floats
from w2vcli.basics.csr import Prefixes

BATCH_CELLS = 1 << 20
FEWEST_HISTORIES = 16  # With fewer histories, a matrix product would only wait for memory.
MOST_HISTORIES = 384


class Recommender(ABC):
    """Scores the first `width` items of a catalog. A history is a list of the catalog's ids."""

    width: int

    @abstractmethod
    def scores(self, histories: Prefixes) -> Floats:
        """Returns a new matrix with a row for each history: log probabilities plus any constant."""

    def slabs(self, histories: Prefixes) -> Iterator[tuple[int, Floats]]:
        """Yields `scores` a few columns at a time, each slab with the id of its first item."""
        yield 0, self.scores(histories)

    def can_answer(self, histories: Prefixes) -> Flags:
        """Marks the histories whose scores mean something."""
        return np.ones(len(histories), bool)

    def batch(self, count: int) -> int:
        """Returns how many histories to pass at a time, to find `count` answers for each."""
        return min(max(BATCH_CELLS // self.width, FEWEST_HISTORIES), MOST_HISTORIES)
