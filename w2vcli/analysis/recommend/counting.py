"""Baseline recommenders that only count users' events. docs/methods.md has the formulas.

Co-occurrence is counted in three ways, and tuning.py chooses one way for each data set:

- "following" counts the items up to NEAR positions after an item.
- "near" counts the items up to NEAR positions before or after an item.
- "together" counts the items up to FAR positions before or after an item.

"following" and "near" weight a pair by 1 / sqrt(distance). "together" weights all pairs equally.
"""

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
NEAR, FAR = 10, 50  # These are window sizes, in positions.
NEIGHBORS = 200  # Only this many of the most frequent co-occurring items are kept for each item.
PLACES_AT_ONCE = 1 << 16
# Co-occurrence scores are multiplied by this factor, so that a 50:50 blend with the model suits
# most data sets.
SCALE = 5
TIE_BREAK = 1e-4
# This is additive smoothing for the bonus on a user's own items. Up to a constant, the bonus is
# log(the item's count in the user's history + OWN_UNIT).
OWN_UNIT = 0.05
TREND, POPULARITY_PENALTY = 0.5, 0.1  # These are the weights of the two `corrections`.
TREND_DECAY, TREND_PRIOR = 0.7, 5


class Popularity(Recommender):
    """Recommends the most frequent items, whatever the history.

    Attributes:
        counts: Each item's count, raised to at least 0.5 so that its log is finite.
        log_shares: The log of each item's share of all counts.
    """

    def __init__(self, counts: Ints) -> None:
        self.width, self.counts = len(counts), np.maximum(counts, 0.5, dtype=np.float32)
        self.log_shares: Floats = np.log(self.counts / self.counts.sum(dtype=np.float64))
        self.log_shares = self.log_shares.astype(np.float32)
        # Other recommenders start from these tiny scores, so a tie goes to the more popular item.
        self._tie_breaks = np.float32(TIE_BREAK) * np.log(2 * self.counts)

    def scores(self, histories: Prefixes) -> Floats:
        """Returns a copy of `log_shares` for each history."""
        return np.tile(self.log_shares, (len(histories), 1))

    def slabs(self, histories: Prefixes) -> Iterator[tuple[int, Floats]]:
        """Yields `scores` in slabs, each with the id of its first item."""
        for items in row_slices(self.width, len(histories), SLAB_SCORES):
            yield items.start, np.tile(self.log_shares[items], (len(histories), 1))

    def tie_breaks(self, histories: Prefixes) -> Floats:
        """Returns a new score matrix with tiny values that grow with each item's popularity."""
        return np.tile(self._tie_breaks, (len(histories), 1))


@dataclass(frozen=True)
class PairCounts:
    """How often each item co-occurs with its most frequent neighbours, in each of the `WAYS`.

    Attributes:
        neighbors: For each item, the list of the items that co-occur with it most.
        counts: The weighted counts, with three axes. Axis 0 follows `neighbors.members`, and axis 2
            is the way of counting. On axis 1, index 1 has the pairs that involve an event of
            tuning's validation set, and index 0 has the other pairs. Tuning uses only index 0, and
            the final baseline uses the sum. The validation set is a part of the training events,
            and is not an evaluation's test set.
    """

    neighbors: CSR
    counts: Floats

    @classmethod
    def of(cls, sentences: CSR, is_held_out: Flags, items: int, threads: int) -> "PairCounts":
        """Counts the pairs in one pass over the sentences.

        Args:
            sentences: The item ids of each user's events.
            is_held_out: Marks the events that tuning holds out. Their pairs are counted separately.
            items: How many items the catalog has.
            threads: How many threads count.
        """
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
        """Returns the neighbours of only the marked `items`, without the held-out counts."""
        is_kept = np.repeat(items, self.neighbors.lengths)
        return PairCounts(self.neighbors.where(is_kept), self.counts[is_kept, :1])


@dataclass(frozen=True)
class Constants:
    """The hyperparameters of `Cooccurrence`. tuning.py chooses their values for each data set.

    Attributes:
        way: Which of the `WAYS` of counting is used.
        decay: The weight of each history item relative to the item after it.
        trust: A factor on a pair's count, inside log(1 + count). The lower the factor is, the more
            often a pair must occur to get a high score.
        damping: The exponent of a penalty on popular items. A pair's count is divided by
            (the candidate's count / the mean count of all items) ** damping.
        own_weight: The weight of a bonus for the items that are in the user's own history.
        own_decay: The `decay` that is used for that bonus.
    """

    way: str = "following"
    decay: float = 0.6
    trust: float = 1.0
    damping: float = 0.1
    own_weight: float = 0.0
    own_decay: float = 0.998


class Cooccurrence(Recommender):
    """Recommends the items that co-occur with the items of the history.

    If `Constants.own_weight` is not zero, the history's own items get a bonus.
    """

    def __init__(self, pairs: PairCounts, popularity: Popularity, constants: Constants) -> None:
        self.width, self._popularity, self._constants = popularity.width, popularity, constants
        way = pairs.counts[:, :, WAYS.index(constants.way)]
        counts = way[:, 0] + way[:, 1] if way.shape[1] > 1 else way[:, 0]
        usual = np.average(popularity.counts)
        factors = constants.trust * (usual / popularity.counts) ** np.float32(constants.damping)
        self._neighbors = pairs.neighbors.where(is_counted := counts > 0)
        self._values = SCALE * np.log1p(counts[is_counted] * factors[self._neighbors.members])

    def scores(self, histories: Prefixes) -> Floats:
        """Returns every item's co-occurrence score, with a row for each history."""
        scores, how = self._popularity.tie_breaks(histories), self._constants
        add_neighbors(*histories.arrays, how.decay, *self._neighbors.arrays, self._values, scores)
        if how.own_weight:
            add_own_items(*histories.arrays, how.own_decay, OWN_UNIT, how.own_weight, scores)
        return scores


class OwnItems(Recommender):
    """Recommends the most frequent items of the user's own history, and then the most popular."""

    def __init__(self, popularity: Popularity) -> None:
        self.width, self._popularity = popularity.width, popularity

    def scores(self, histories: Prefixes) -> Floats:
        """Returns scores that grow with the log of each item's count in each history."""
        scores = self._popularity.tie_breaks(histories)
        add_own_items(*histories.arrays, 1, OWN_UNIT, 1, scores)
        return scores


def corrections(sentences: CSR, popularity: Popularity) -> Floats:
    """Returns what a blend adds to each item's score: a trend bonus and a popularity penalty.

    An item is trending if its events are near the ends of their sentences. Popularity is penalised
    because both the model and counting favour popular items, so their sum would count it twice.
    """
    from_end = np.repeat(sentences.starts[1:], sentences.lengths) - np.arange(sentences.starts[-1])
    lateness = TREND_DECAY ** np.minimum(from_end, FAR, dtype=np.float32)
    late = np.bincount(sentences.members, lateness / lateness.mean(), popularity.width)
    trend = np.log((late + TREND_PRIOR) / (popularity.counts + TREND_PRIOR))
    added: Floats = (TREND * trend - POPULARITY_PENALTY * popularity.log_shares).astype(np.float32)
    return added


@dataclass(frozen=True)
class Counters:
    """All the baselines that were counted from one corpus or graph.

    Attributes:
        popularity: The popularity baseline.
        cooccurrence: The co-occurrence baseline, or common neighbours for a graph.
        way: The name of the way in which `cooccurrence` counts.
        for_blend: The recommender that a blend uses. It is `cooccurrence`, with a bonus for the
            user's own items if items may be recommended again.
        corrections: What a 50:50 blend adds to each item's score.
        history: The baseline that recommends the user's own items. It is None for a graph, and if
            items may not be recommended again.
    """

    popularity: Popularity
    cooccurrence: Recommender
    way: str
    for_blend: Recommender
    corrections: Floats
    history: OwnItems | None = None
