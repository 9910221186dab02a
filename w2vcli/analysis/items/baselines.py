"""Predicting by counting alone. Items are numbered by falling count, so a tie goes to the more
popular one."""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.ranking import add_neighbors, count_near
from w2vcli._native.words import LINE_END
from w2vcli.analysis.top_k import TILE_SCORES, Leaders, empty_lists
from w2vcli.arrays import Floats, Ids, row_blocks
from w2vcli.csr import Lists
from w2vcli.parallel import ordered_map

NEIGHBORS = 200  # kept for each item


@dataclass(frozen=True)
class Counting:
    """A way to count what occurs with an item."""

    before: int  # places
    after: int
    falloff: float  # a pair counts 1 / distance to this power
    decay: float  # an item of the history weighs this much of the next


WAYS = {
    "following": Counting(0, 5, 0.5, 0.6),
    "near": Counting(5, 5, 0.5, 0.6),
    "together": Counting(50, 50, 0, 1),
}


class Popularity:
    def __init__(self, items: int, count: int, keep_seen: bool) -> None:
        self._all, self._count, self._keep_seen = np.ones(items, bool), count, keep_seen
        self.batch = max(1, TILE_SCORES // items)

    def best(self, histories: Lists) -> Ids:
        barred = empty_lists(len(histories)) if self._keep_seen else histories
        return Leaders(barred, self._all, self._count).meet(self._scores(histories)).ranked()[0]

    def _scores(self, histories: Lists) -> Floats:
        width = min(len(self._all), self._count + int(histories.lengths.max()))
        return np.zeros((len(histories), width), np.float32)


class Cooccurrence(Popularity):
    def __init__(
        self, text: "Text", way: Counting, count: int, keep_seen: bool, threads: int
    ) -> None:
        super().__init__(items := len(text.places), count, keep_seen)
        before, after = (
            np.arange(1, reach + 1, dtype=np.float32) ** -way.falloff
            for reach in (way.before, way.after)
        )
        self._decay, shape = way.decay, (items, min(NEIGHBORS, items))
        self._neighbors, self._shares = np.empty(shape, np.uint32), np.empty(shape, np.float32)

        def count_block(rows: slice) -> None:
            places = text.places[rows]
            counts = np.zeros((len(places), items), np.float32)
            count_near(places.starts, places.members, text.ids, LINE_END, before, after, counts)
            leaders = Leaders(empty_lists(len(places)), self._all, NEIGHBORS, 0).meet(counts)
            self._neighbors[rows], kept = leaders.ranked()
            self._shares[rows] = kept / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)

        list(ordered_map(count_block, row_blocks(items, items, TILE_SCORES), threads))

    def _scores(self, histories: Lists) -> Floats:
        scores = np.zeros((len(histories), len(self._all)), np.float32)
        near = self._neighbors, self._shares
        add_neighbors(histories.starts, histories.members, self._decay, *near, scores)
        return scores


class Text:
    """All histories, with a line end on both sides of each; and the places of each item."""

    def __init__(self, histories: Lists) -> None:
        self.ids = np.insert(histories.members, histories.starts, LINE_END)
        places = np.argsort(self.ids, kind="stable").astype(np.uint32)
        self.places = Lists(np.append(0, np.bincount(histories.members).cumsum()), places)
