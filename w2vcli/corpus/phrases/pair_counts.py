"""Counts the pairs of neighbouring words in an id cache. Memory grows with the distinct pairs."""

from collections.abc import Callable

import numpy as np

from w2vcli._native.text.words import LINE_END
from w2vcli.basics.arrays import Hashes, Ids, Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.corpus.cache import SPAN_IDS, IdCache


def pack(first: Ids, second: Ids) -> Hashes:
    return first.astype(np.uint64) << np.uint64(32) | second


def unpack(pairs: Hashes) -> tuple[Ids, Ids]:
    halves = pairs.view(np.uint32)
    return halves[1::2], halves[::2]


def count_pairs(
    cache: IdCache, threads: int, as_first: Callable[[Ids], Ids] = lambda ids: ids
) -> tuple[Hashes, Ints]:
    """Returns the packed pairs in order, and their counts. A pair may span a line end."""

    def count_span(start: int) -> tuple[Ids, tuple[Hashes, Ints]]:
        ids = cache.read(start, start + SPAN_IDS)
        ids = ids[ids != LINE_END]
        ends = np.append(ids[:1], ids[-1:])
        return ends, np.unique(pack(as_first(ids[:-1]), ids[1:]), return_counts=True)

    runs: list[tuple[Hashes, Ints]] = []
    edges = []
    for ends, run in ordered_map(count_span, cache.span_starts(), threads):
        edges.append(ends)
        runs.append(run)
        # Merging only runs of like size keeps the total work at n log n.
        while len(runs) > 1 and 2 * len(runs[-1][0]) > len(runs[-2][0]):
            runs.append(_merge(runs.pop(), runs.pop()))
    seams = np.concatenate(edges)[1:-1]
    total = np.unique(pack(as_first(seams[::2]), seams[1::2]), return_counts=True)
    while runs:
        total = _merge(runs.pop(), total)
    return total


def _merge(one: tuple[Hashes, Ints], other: tuple[Hashes, Ints]) -> tuple[Hashes, Ints]:
    keys = np.concatenate([one[0], other[0]])
    # A stable sort finds the two sorted runs, and merges them.
    order = np.argsort(keys, kind="stable")
    keys, counts = keys[order], np.concatenate([one[1], other[1]])[order]
    del order
    repeated = np.flatnonzero(keys[1:] == keys[:-1])
    counts[repeated + 1] += counts[repeated]
    return np.delete(keys, repeated), np.delete(counts, repeated)
