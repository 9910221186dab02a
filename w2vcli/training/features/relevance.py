"""Finds the columns of features that have nothing to do with the corpus.

Such a column would only add noise to the vectors. The test is a permutation test: in a column that
matters, tokens that stand close together share features more often, or less often, than they would
if the rows of the table were shuffled.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from w2vcli.basics.arrays import Doubles, Flags, Ints
from w2vcli.basics.csr import CSR
from w2vcli.corpus.cache import IdCache

DISTANCES = (1, 2)  # In a bipartite graph, only nodes two steps apart are of the same kind.
STRIPES, STRIPE_IDS = 256, 1024  # The pairs come from this many evenly spaced parts of the corpus.
MOST_LOOKUPS = 500_000  # With many features for each token, fewer pairs are used.
SHUFFLES = 12
LEAST_DEVIATIONS = 3
MOST_UNCERTAINTY = 0.1  # A test whose result varies by a larger share could miss a real effect.


def close_pairs(cache: IdCache, words: int) -> list[Ints]:
    """Returns, for each of the `DISTANCES`, pairs of different rows in a fixed random order."""
    step = max(cache.length // STRIPES, STRIPE_IDS)
    stripes = [cache.read(start, start + STRIPE_IDS) for start in range(0, cache.length, step)]
    found = []
    for distance in DISTANCES:
        spans = [np.zeros((0, distance + 1), np.uint32)]
        spans += [sliding_window_view(ids, distance + 1) for ids in stripes if len(ids) > distance]
        windows = np.concatenate(spans).astype(np.int64)
        ends = windows[(windows < words).all(axis=1)][:, [0, -1]]
        keys, counts = np.unique(ends[ends[:, 0] != ends[:, 1]] @ [words, 1], return_counts=True)
        # A few popular pairs would decide the test, so a pair counts by the root of its count.
        keys = np.random.RandomState(0).permutation(keys.repeat(np.sqrt(counts).astype(np.int64)))
        found.append(np.column_stack(np.divmod(keys, words)))
    return found


def judge_columns(
    lists: CSR, column_of: Ints, columns: int, pairs: list[Ints]
) -> tuple[Flags, Flags]:
    """Marks the columns that are related to the corpus, and those that are unrelated to it.

    A column is neither if the corpus is too small to tell.
    `lists` has the features of each row of the model, and `column_of` the column of each feature.
    """
    keys = np.sort(lists.owners().astype(np.int64) << 32 | lists.members)
    # A rare feature says more about a pair than a common one does.
    weights = 1 / np.sqrt(np.maximum(np.bincount(lists.members, minlength=len(column_of)), 1))

    def shared(some: Ints) -> Doubles:
        own = lists.take(some[:, 0])
        wanted = np.sort(some[own.owners(), 1] << 32 | own.members)
        found = wanted[keys.take(keys.searchsorted(wanted), mode="clip") == wanted] & 0xFFFFFFFF
        return np.bincount(column_of[found], weights[found], columns).astype(np.float64)

    has_effect, has_power = np.zeros((2, columns), bool)
    random = np.random.RandomState(0)
    for some in pairs:
        some = some[(lists.lengths[some] > 0).all(axis=1)]
        if not len(some := some[lists.lengths[some[:, 0]].cumsum() <= MOST_LOOKUPS]):
            continue
        rows, places = np.unique(some.ravel(), return_inverse=True)
        chance = [shared(random.permutation(rows)[places].reshape(-1, 2)) for _ in range(SHUFFLES)]
        mean, deviation = np.mean(chance, axis=0), np.std(chance, axis=0, ddof=1)
        has_effect |= abs(shared(some) - mean) > LEAST_DEVIATIONS * deviation + 1e-9 * mean
        has_power |= (deviation > 1e-9 * mean) & (deviation < MOST_UNCERTAINTY * mean)
    return has_effect, has_power & ~has_effect
