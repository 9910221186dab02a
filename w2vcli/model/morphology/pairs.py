"""Pairs of words that may be forms of one word, such as walked and walking."""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.train.sparse import row_products
from w2vcli.basics.arrays import Flags, Floats, Ids, row_slices
from w2vcli.basics.parallel import ordered_map


@dataclass(frozen=True)
class Pairs:
    """Pairs of rows, each with the number of its rule.

    A rule is the change of spelling that leads from the first word to the second, such as ed → ing.
    """

    firsts: Ids
    seconds: Ids
    rules: Ids

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, some: Flags | Ids) -> "Pairs":
        return Pairs(self.firsts[some], self.seconds[some], self.rules[some])

    def __add__(self, other: "Pairs") -> "Pairs":
        """Returns the pairs of both. The rules keep their numbers."""
        return Pairs(*map(np.append, vars(self).values(), vars(other).values()))

    def cosines(self, units: Floats, threads: int) -> Floats:
        """Returns each pair's cosine, given rows of length 1."""

        def of_batch(batch: slice) -> Floats:
            return row_products(units, self.firsts[batch], self.seconds[batch])

        batches = row_slices(len(self), units.shape[1], 1 << 22)
        return np.concatenate([np.empty(0, np.float32), *ordered_map(of_batch, batches, threads)])
