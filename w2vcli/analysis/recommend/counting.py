"""Recommenders that count the events of a log. docs/methods.md has the formulas."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from w2vcli._native.query.ranking import add_neighbors, add_own_items, count_near
from w2vcli.analysis.occurrences import Occurrences
from w2vcli.analysis.recommend.recommender import Recommender
from w2vcli.analysis.top_k import SLAB_SCORES
from w2vcli.basics.arrays import Flags, Floats, Ids, Ints, row_slices
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.basics.parallel import ordered_map

WAYS = ("following", "near", "together")
NEAR, FAR = 10, 50  # The first two ways reach this many places, and the third way this many.
NEIGHBORS = 200  # This many neighbours are kept for each item.
PLACES_AT_ONCE = 1 << 16
SCALE = 5  # With this factor, an even blend with the model suits most logs.
TIE_BREAK = 1e-4
OWN_UNIT = 0.05  # An item that the user never had counts as this much of an event.
TREND, POPULARITY_PENALTY = 0.5, 0.1  # These are the weights of the two `corrections`.
TREND_DECAY, TREND_PRIOR = 0.7, 5


class Popularity(Recommender):
    """Answers every history with the most frequent items."""

    def __init__(self, counts: Ints) -> None:
        self.width, self.counts = len(counts), np.maximum(counts, 0.5, dtype=np.float32)
        self.log_shares: Floats = np.log(self.counts / self.counts.sum(dtype=np.float64))
        self.log_shares = self.log_shares.astype(np.float32)
        # Other recommenders start from these tiny scores, so a tie goes to the more popular item.
        self._tie_breaks = np.float32(TIE_BREAK) * np.log(2 * self.counts)

    def scores(self, histories: Prefixes) -> Floats:
        return np.tile(self.log_shares, (len(histories), 1))

    def slabs(self, histories: Prefixes) -> Iterator[tuple[int, Floats]]:
        for items in row_slices(self.width, len(histories), SLAB_SCORES):
            yield items.start, np.tile(self.log_shares[items], (len(histories), 1))

    def tie_breaks(self, histories: Prefixes) -> Floats:
        return np.tile(self._tie_breaks, (len(histories), 1))


@dataclass(frozen=True)
class PairCounts:
    """How often each item's most frequent companions occur near it, in each of the `WAYS`."""

    neighbors: CSR
    counts: Floats  # The axes are the pair, whether it has a held-out event, and the way.

    @classmethod
    def of(cls, sentences: CSR, is_held_out: Flags, items: int, threads: int) -> "PairCounts":
        text = Occurrences(sentences)
        held_out = np.insert(is_held_out, sentences.starts, False).view(np.uint8)
        offsets = np.arange(-FAR, FAR + 1)
        near = (abs(offsets) <= NEAR) / np.sqrt(np.maximum(abs(offsets), 1))
        far = np.full(len(offsets), NEAR / FAR)
        weights = np.column_stack([near * (offsets > 0), near / 2, far]).astype(np.float32)

        def count(rows: slice) -> tuple[Ints, Ids, Floats]:
            places = text.places[rows].arrays
            return count_near(*places, text.ids, held_out, weights, items, NEIGHBORS)

        parts = ordered_map(count, text.places.parts(max(items, PLACES_AT_ONCE)), threads)
        lengths, members, counts = map(np.concatenate, zip(*parts, strict=True))
        starts = np.append(0, np.pad(lengths, (0, items - len(lengths))).cumsum())
        return cls(CSR(starts, members), counts)

    def for_tuning(self, items: Flags) -> "PairCounts":
        """Returns the pairs of only these items, without the counts of the held-out events."""
        is_kept = np.repeat(items, self.neighbors.lengths)
        return PairCounts(self.neighbors.where(is_kept), self.counts[is_kept, :1])


@dataclass(frozen=True)
class Constants:
    """What counting leaves open. tuning.py chooses these values for each log."""

    way: str = "following"
    decay: float = 0.6  # This is the weight of each history item relative to the one after it.
    trust: float = 1.0  # The lower this is, the more often a pair must be seen to count in full.
    damping: float = 0.1  # A pair's count is divided by the answer's popularity to this power.
    own_weight: float = 0.0  # This is the weight of the user's own items.
    own_decay: float = 0.998


class Cooccurrence(Recommender):
    """Answers with the items that occur near those of the history, and with the user's own."""

    def __init__(self, pairs: PairCounts, popularity: Popularity, constants: Constants) -> None:
        self.width, self._popularity, self._constants = popularity.width, popularity, constants
        way = pairs.counts[:, :, WAYS.index(constants.way)]
        counts = way[:, 0] + way[:, 1] if way.shape[1] > 1 else way[:, 0]
        usual = np.average(popularity.counts)
        factors = constants.trust * (usual / popularity.counts) ** np.float32(constants.damping)
        self._neighbors = pairs.neighbors.where(is_counted := counts > 0)
        self._values = SCALE * np.log1p(counts[is_counted] * factors[self._neighbors.members])

    def scores(self, histories: Prefixes) -> Floats:
        scores, how = self._popularity.tie_breaks(histories), self._constants
        add_neighbors(*histories.arrays, how.decay, *self._neighbors.arrays, self._values, scores)
        if how.own_weight:
            add_own_items(*histories.arrays, how.own_decay, OWN_UNIT, how.own_weight, scores)
        return scores


class OwnItems(Recommender):
    """Answers with the history's most frequent items, and then with the most popular ones."""

    def __init__(self, popularity: Popularity) -> None:
        self.width, self._popularity = popularity.width, popularity

    def scores(self, histories: Prefixes) -> Floats:
        scores = self._popularity.tie_breaks(histories)
        add_own_items(*histories.arrays, 1, OWN_UNIT, 1, scores)
        return scores


def corrections(sentences: CSR, popularity: Popularity) -> Floats:
    """Returns what a blend adds to each item's score: more for a trend, and less for popularity.

    An item is on the rise if its events lie late in their sentences. Popularity is in the scores of
    both the model and counting, so their sum would count it twice.
    """
    from_end = np.repeat(sentences.starts[1:], sentences.lengths) - np.arange(sentences.starts[-1])
    lateness = TREND_DECAY ** np.minimum(from_end, FAR, dtype=np.float32)
    late = np.bincount(sentences.members, lateness / lateness.mean(), popularity.width)
    trend = np.log((late + TREND_PRIOR) / (popularity.counts + TREND_PRIOR))
    added: Floats = (TREND * trend - POPULARITY_PENALTY * popularity.log_shares).astype(np.float32)
    return added


@dataclass(frozen=True)
class Counters:
    """All recommenders that count one corpus."""

    popularity: Popularity
    cooccurrence: Recommender
    way: str  # This names the way in which `cooccurrence` counts.
    for_blend: Recommender  # This is `cooccurrence`, with the user's own items if they may repeat.
    corrections: Floats  # An even blend adds this to each item's score.
    history: OwnItems | None = None
