"""Counts the pairs of adjacent words in an id cache. Memory grows with the distinct pairs."""

import threading
from collections.abc import Callable
from functools import reduce

import numpy as np

from w2vcli._native.text.bigrams import merged
from w2vcli._native.text.words import LINE_END
from w2vcli.basics.arrays import Hashes, Ids, Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.corpus.cache import SPAN_IDS, IdCache

Run = tuple[Hashes, Ints]  # Distinct keys, and the count of each.

SHARDS = 64
SHARD_STARTS = np.arange(SHARDS, dtype=np.uint64) * np.uint64(2**64 // SHARDS)
# Multiplying by an odd number spreads the pairs evenly over the shards, and can be undone.
SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)
UNSCRAMBLER = np.uint64(pow(int(SCRAMBLER), -1, 2**64))


def pack(first: Ids, second: Ids) -> Hashes:
    """Packs each pair of ids into a 64-bit key, with the first id in the high half."""
    return first.astype(np.uint64) << np.uint64(32) | second


def unpack(pairs: Hashes) -> tuple[Ids, Ids]:
    """Returns the first ids and the second ids of pairs that `pack` has packed."""
    halves = pairs.view(np.uint32)
    return halves[1::2], halves[::2]


def count_pairs(
    cache: IdCache, threads: int, as_first: Callable[[Ids], Ids] = lambda ids: ids
) -> Run:
    """Counts the pairs of adjacent words. Line ends are ignored, so a pair may span two lines.

    Args:
        as_first: A function that is applied to the ids of the pairs' first words before counting.
            For example, `Connected.last_words` turns `of england` into `england`.

    Returns:
        The distinct packed pairs, in no particular order, and their counts.
    """
    shards = [_Shard() for _ in range(SHARDS)]

    def count(pairs: Hashes, first_shard: int = 0) -> None:
        keys, counts = np.unique(pairs * SCRAMBLER, return_counts=True)
        edges = [*keys.searchsorted(SHARD_STARTS).tolist(), len(keys)]
        # Threads start at different shards, so that they do not queue for the same locks.
        for number in np.roll(range(SHARDS), -first_shard):
            own = slice(edges[number], edges[number + 1])
            shards[number].add((keys[own].copy(), counts[own].copy()))

    def count_span(start: int) -> Ids:
        ids = cache.read(start, start + SPAN_IDS)
        ids = ids[ids != LINE_END]
        count(pack(as_first(ids[:-1]), ids[1:]), start // SPAN_IDS * SHARDS // threads)
        return np.append(ids[:1], ids[-1:])

    # Each span returns its first and last id, which give the pairs that cross two spans.
    seams = np.concatenate(list(ordered_map(count_span, cache.span_starts(), threads)))[1:-1]
    count(pack(as_first(seams[::2]), seams[1::2]))
    keys, counts = zip(*ordered_map(_Shard.total, shards, threads), strict=True)
    return np.concatenate(keys), np.concatenate(counts)


class _Shard:
    """The counts of the pairs in one range of scrambled keys. Any thread may add to them."""

    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._lock = threading.Lock()

    def add(self, run: Run) -> None:
        with self._lock:
            # Merging only runs of similar size keeps the total work at O(n log n).
            while self._runs and 2 * len(run[0]) >= len(self._runs[-1][0]):
                run = merged(self._runs.pop(), run)
            self._runs.append(run)

    def total(self) -> Run:
        """Returns the shard's pairs and their counts, and empties the shard."""
        keys, counts = reduce(merged, reversed(self._runs))
        self._runs.clear()
        return keys * UNSCRAMBLER, counts
