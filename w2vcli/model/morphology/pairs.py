"""Pairs of words that may be forms of the same word, such as "walked" and "walking"."""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.train.sparse import row_products
from w2vcli.basics.arrays import Flags, Floats, Ids, row_slices
from w2vcli.basics.parallel import ordered_map


@dataclass(frozen=True)
class Pairs:
    """Pairs of words as three parallel arrays: the rows of both words, and the rule's number.

    A rule is the change of spelling that leads from the first word to the second word, such as
    ed → ing.
    """

    firsts: Ids
    seconds: Ids
    rules: Ids

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, some: Flags | Ids) -> "Pairs":
        return Pairs(self.firsts[some], self.seconds[some], self.rules[some])

    def __add__(self, other: "Pairs") -> "Pairs":
        """Concatenates two sets of pairs. The rules keep their numbers."""
        return Pairs(*map(np.append, vars(self).values(), vars(other).values()))

    def cosines(self, units: Floats, threads: int) -> Floats:
        """Returns the dot product of each pair's rows, which is the cosine for unit vectors."""

        def of_batch(batch: slice) -> Floats:
            return row_products(units, self.firsts[batch], self.seconds[batch])

        batches = row_slices(len(self), units.shape[1], 1 << 22)
        return np.concatenate([np.empty(0, np.float32), *ordered_map(of_batch, batches, threads)])
