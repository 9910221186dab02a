"""Moves rare words toward the other words that share their character n-grams.

This step improves rare compounds, and derived words that no rule describes. A frequent word already
has a reliable vector and hardly moves, so "carpet" is not pulled toward "carpentry".
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import for_each
from w2vcli.model.morphology.units import scale
from w2vcli.model.subwords.groups import NgramGroups
from w2vcli.model.subwords.ngrams import COLLISION_FREE_BUCKETS, Ngrams

NGRAMS = Ngrams(4, 4, COLLISION_FREE_BUCKETS)
# A word's n-gram vector is scaled to the length PRIOR_COUNT / (PRIOR_COUNT + the word's count), and
# is then added to the word's unit vector.
PRIOR_COUNT = 5
POWER = -0.75
PART = 1 << 13  # A thread adds up this many rows at a time.


def lean_on_spelling(layout: NgramGroups, units: Floats, counts: Doubles, threads: int) -> None:
    """Adds to each word its n-gram vector: a weighted mean of the words that share an n-gram.

    Args:
        layout: The record of which words share which n-grams.
        units: The unit vector of each word. The rows are changed in place, and keep length 1.
        counts: The count of each word.
    """
    words_of_groups, groups_of_words = layout.words_of_groups, layout.groups_of_words
    members = layout.rows.astype(np.uint32)[words_of_groups.members]
    rows_of_groups = CSR(words_of_groups.starts, members)
    # An n-gram that few words share is more informative, so it gets a higher weight.
    others = words_of_groups.lengths - 1
    weights = (layout.group_buckets * others**POWER).astype(np.float32)[:, None]
    own_weights = groups_of_words.add_rows(weights, np.zeros((len(units), 1), np.float32))
    shares = (PRIOR_COUNT / (PRIOR_COUNT + counts)).astype(np.float32)[:, None]
    sums = np.zeros((len(words_of_groups), units.shape[1]), np.float32)

    def add_up(groups: slice) -> None:
        rows_of_groups[groups].add_rows(units, sums[groups])
        sums[groups] *= weights[groups]

    def move(words: slice) -> None:
        own = units[rows := layout.rows[words]]
        spelled = groups_of_words[words].add_rows(sums, own * -own_weights[words])
        scale(spelled)
        spelled *= shares[rows]
        spelled += own
        scale(spelled)
        units[rows] = spelled

    for_each(add_up, rows_of_groups.parts(PART), threads)
    for_each(move, groups_of_words.parts(PART), threads)
