"""Finds the columns of a feature table that are unrelated to the corpus.

Such a column would only add noise to the vectors. Each column gets a permutation test. If a column
is related to the corpus, tokens that occur close together share its features more often, or less
often, than they would if the rows of the table were shuffled.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from w2vcli.basics.arrays import Doubles, Flags, Ints
from w2vcli.basics.csr import CSR
from w2vcli.corpus.cache import IdCache

# Pairs two tokens apart are tested too, because in a walk on a bipartite graph, adjacent nodes are
# never on the same side.
DISTANCES = (1, 2)
STRIPES, STRIPE_IDS = 256, 1024  # The pairs come from this many evenly spaced parts of the corpus.
MOST_LOOKUPS = 500_000  # With many features for each token, fewer pairs are used.
SHUFFLES = 12
LEAST_DEVIATIONS = 3
# A test could miss a real effect if its standard deviation exceeds this share of its mean.
MOST_UNCERTAINTY = 0.1


def close_pairs(cache: IdCache, words: int) -> list[Ints]:
    """Samples pairs of different words that occur close together in the corpus.

    Args:
        cache: The corpus as token ids.
        words: The size of the vocabulary. No pair includes or spans a higher id, such as a line
            end.

    Returns:
        For each of the `DISTANCES`, an array with the two ids of a pair in each row. The rows are
        shuffled with a fixed seed.
    """
    step = max(cache.length // STRIPES, STRIPE_IDS)
    stripes = [cache.read(start, start + STRIPE_IDS) for start in range(0, cache.length, step)]
    found = []
    for distance in DISTANCES:
        spans = [np.zeros((0, distance + 1), np.uint32)]
        spans += [sliding_window_view(ids, distance + 1) for ids in stripes if len(ids) > distance]
        windows = np.concatenate(spans).astype(np.int64)
        ends = windows[(windows < words).all(axis=1)][:, [0, -1]]
        keys, counts = np.unique(ends[ends[:, 0] != ends[:, 1]] @ [words, 1], return_counts=True)
        # A pair that occurs n times is used √n times, so that a few popular pairs do not decide the
        # test.
        keys = np.random.RandomState(0).permutation(keys.repeat(np.sqrt(counts).astype(np.int64)))
        found.append(np.column_stack(np.divmod(keys, words)))
    return found


def judge_columns(
    lists: CSR, column_of: Ints, columns: int, pairs: list[Ints]
) -> tuple[Flags, Flags]:
    """Tests each column for a relation to the corpus.

    Args:
        lists: The features of each of the model's words.
        column_of: The index of each feature's column.
        columns: The number of columns.
        pairs: The result of `close_pairs`.

    Returns:
        Two arrays with a flag for each column: whether the column is related to the corpus, and
        whether it is unrelated. Both flags are false if the corpus is too small to tell.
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
