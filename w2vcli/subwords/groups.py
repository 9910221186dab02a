"""Which words share which buckets, laid out so that passing rows between the two is quick.

Buckets that have just the same words behave alike, and are one *group*. A bucket of one word alone
needs no group. Words are in alphabetical order, and groups in the order of their first words, so
that what is used together lies together."""

import numpy as np

from w2vcli.csr import Lists
from w2vcli.subwords.ngrams import Ngrams


class Sharing:
    def __init__(self, words: list[str], ngrams: Ngrams) -> None:
        rows = sorted(range(len(words)), key=words.__getitem__)
        self.rows = np.array(rows)  # of the words in their vocabulary; all else is in this order
        buckets_of_words = ngrams.of_words([words[row] for row in rows])
        self.ngrams = buckets_of_words.lengths  # of each word
        self.buckets, words_of_buckets = buckets_of_words.transposed()
        del buckets_of_words

        starts, members = words_of_buckets.starts[:-1], words_of_buckets.members
        first_words, is_shared = members[starts], words_of_buckets.lengths > 1
        self.private = np.bincount(first_words[~is_shared], minlength=len(words))

        # A set of words is told by its first word, and the sum of a random number for each.
        marks = np.random.RandomState(0).randint(2**32, size=len(words), dtype=np.uint32)
        sums = np.add.reduceat(marks[members], starts, dtype=np.uint32) if len(starts) else starts
        keys = (first_words.astype(np.int64) << 32 | sums)[is_shared]
        _, examples, groups, self.group_buckets = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.words_of_groups = words_of_buckets.take(np.flatnonzero(is_shared)[examples])
        del words_of_buckets, members
        grouped, lists = self.words_of_groups.transposed()
        self.groups_of_words = Lists(
            lists.starts[np.searchsorted(grouped, np.arange(len(words) + 1))], lists.members
        )
        # Each bucket's place in a list of the words and then the groups.
        self.owners = first_words.astype(np.int64)
        self.owners[is_shared] = len(words) + groups
