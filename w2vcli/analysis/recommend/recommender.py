"""The interface that every recommender implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from w2vcli.basics.arrays import Flags, Floats
from w2vcli.basics.csr import Prefixes

BATCH_CELLS = 1 << 20
FEWEST_HISTORIES = 16  # With smaller batches, a matrix product is limited by memory bandwidth.
MOST_HISTORIES = 384


class Recommender(ABC):
    """Scores items, given histories. A history is a list of ids of a `Catalog`.

    Attributes:
        width: How many items are scored. They are the catalog's first `width` items.
    """

    width: int

    @abstractmethod
    def scores(self, histories: Prefixes) -> Floats:
        """Returns a new matrix with a row for each history and a column for each item.

        The scores are log probabilities, to which any constant may be added in each row.
        """

    def slabs(self, histories: Prefixes) -> Iterator[tuple[int, Floats]]:
        """Yields `scores` in slabs of consecutive columns, each with the id of its first item."""
        yield 0, self.scores(histories)

    def can_answer(self, histories: Prefixes) -> Flags:
        """Marks the histories for which the scores are meaningful. By default, all are marked."""
        return np.ones(len(histories), bool)

    def batch(self, count: int) -> int:
        """Returns how many histories to pass at a time, to find `count` answers for each."""
        return min(max(BATCH_CELLS // self.width, FEWEST_HISTORIES), MOST_HISTORIES)
