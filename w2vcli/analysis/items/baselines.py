"""Baselines that predict the next item by counting.

Items are numbered by falling count, so a tie goes to the more popular one.
"""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.query.ranking import add_neighbors, count_near
from w2vcli._native.text.words import LINE_END, UNKNOWN
from w2vcli.analysis.occurrences import Occurrences
from w2vcli.analysis.top_k import SLAB_SCORES, TopK
from w2vcli.basics.arrays import Floats, Ids, Ints
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import ordered_map

NEIGHBORS = 200  # This many neighbours are kept for each item.
PLACES_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Counting:
    """A way to count what occurs with an item."""

    before: int  # This many positions before the item are counted.
    after: int
    falloff: float  # A pair counts 1 / distance to this power.
    decay: float  # This is the weight of each history item relative to the one after it.


WAYS = {
    "following": Counting(0, 5, 0.5, 0.6),
    "near": Counting(5, 5, 0.5, 0.6),
    "together": Counting(50, 50, 0, 1),
}


class Popularity:
    """Answers every history with the most frequent items."""

    def __init__(self, items: int, count: int, keep_seen: bool) -> None:
        self._all = np.ones(items, bool)
        self._count = count
        self._keep_seen = keep_seen
        self.batch = max(1, SLAB_SCORES // items)

    def best(self, histories: Prefixes) -> Ids:
        barred = Prefixes.empty(len(histories)) if self._keep_seen else histories
        return TopK(barred, self._all, self._count).add(self.scores(histories)).ranked()[0]

    def scores(self, histories: Prefixes) -> Floats:
        width = min(len(self._all), self._count + int(histories.lengths.max()))
        return np.zeros((len(histories), width), np.float32)


class Cooccurrence(Popularity):
    """Answers with the items that most often occur near those of the history."""

    def __init__(
        self, text: Occurrences, way: Counting, count: int, keep_seen: bool, threads: int
    ) -> None:
        super().__init__(items := len(text.places), count, keep_seen)
        before, after = (
            np.arange(1, reach + 1, dtype=np.float32) ** -way.falloff
            for reach in (way.before, way.after)
        )
        self._decay = way.decay
        shape = (items, min(NEIGHBORS, items))
        self._neighbors = np.zeros(shape, np.uint32)
        self._shares = np.zeros(shape, np.float32)

        def count_batch(rows: slice) -> None:
            kept = self._shares[rows], self._neighbors[rows]
            count_near(*text.places[rows].arrays, text.ids, LINE_END, before, after, items, *kept)

        list(ordered_map(count_batch, text.places.parts(max(items, PLACES_AT_ONCE)), threads))

    def scores(self, histories: Prefixes) -> Floats:
        scores = np.zeros((len(histories), len(self._all)), np.float32)
        add_neighbors(*histories.arrays, self._decay, self._neighbors, self._shares, scores)
        return scores


def by_popularity(counts: Ints) -> Ids:
    """Returns each item's number for the baselines, or UNKNOWN if it has a count of 0."""
    ranks = np.argsort(np.argsort(-counts, kind="stable")).astype(np.uint32)
    ranks[counts == 0] = UNKNOWN
    return ranks
