"""Records which words share which n-gram buckets, in a layout that makes sums over them fast.

Buckets with exactly the same words behave alike, and form one group. A bucket of a single word
needs no group. Words are sorted alphabetically, and groups by their first word, so that rows that
are used together lie together.
"""

import numpy as np

from w2vcli.basics.csr import CSR
from w2vcli.model.subwords.ngrams import Ngrams


class NgramGroups:
    """The groups of each word, and the words of each group."""

    def __init__(self, words: list[str], ngrams: Ngrams) -> None:
        rows = sorted(range(len(words)), key=words.__getitem__)
        # These are the words' vocabulary rows. All other arrays follow this order.
        self.rows = np.array(rows)
        buckets_of_words = ngrams.of_words([words[row] for row in rows])
        self.ngrams = buckets_of_words.lengths  # This counts each word's n-grams.
        self.buckets, words_of_buckets = buckets_of_words.transposed()
        del buckets_of_words

        starts, members = words_of_buckets.starts[:-1], words_of_buckets.members
        first_words = members[starts]
        is_shared = words_of_buckets.lengths > 1
        self.private = np.bincount(first_words[~is_shared], minlength=len(words))

        # A set of words is identified by its first word, and the sum of a random number for each.
        marks = np.random.RandomState(0).randint(2**32, size=len(words), dtype=np.uint32)
        sums = np.add.reduceat(marks[members], starts, dtype=np.uint32) if len(starts) else starts
        keys = (first_words.astype(np.int64) << 32 | sums)[is_shared]
        _, examples, groups, self.group_buckets = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.words_of_groups = words_of_buckets.take(np.flatnonzero(is_shared)[examples])
        del words_of_buckets, members
        grouped, lists = self.words_of_groups.transposed()
        self.groups_of_words = CSR(
            lists.starts[np.searchsorted(grouped, np.arange(len(words) + 1))], lists.members
        )
        # A bucket's owner is its word, or else its group. Groups are numbered after the words.
        self.owners = first_words.astype(np.int64)
        self.owners[is_shared] = len(words) + groups
