"""Records which words share which buckets, in a layout that makes sums over them fast.

A bucket stands for a character n-gram of a word, or for a feature of an item. Buckets with exactly
the same words behave alike, and form one group. A bucket of a single word needs no group. Groups
are sorted by their first word, so that rows that are used together lie together.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Ints
from w2vcli.basics.csr import CSR
from w2vcli.model.subwords.ngrams import Ngrams

EDGE_WEIGHT = 3  # This weighs a word's own row, and the n-grams at its ends: stems and endings.


class Groups:
    """The groups of each word, and the words of each group."""

    step = 1.0  # Composing moves a word by this much of the mean change.

    def __init__(self, rows: Ints, buckets_of_words: CSR) -> None:
        self.rows = rows  # These are the words' rows in the model. All arrays follow this order.
        self.lengths = buckets_of_words.lengths  # This counts each word's buckets.
        self.buckets, words_of_buckets = buckets_of_words.transposed()
        del buckets_of_words

        starts, members = words_of_buckets.starts[:-1], words_of_buckets.members
        first_words = members[starts]
        is_shared = words_of_buckets.lengths > 1
        self.private = np.bincount(first_words[~is_shared], minlength=len(rows))

        # A set of words is identified by its first word, and the sum of a random number for each.
        marks = np.random.RandomState(0).randint(2**32, size=len(rows), dtype=np.uint32)
        sums = np.add.reduceat(marks[members], starts, dtype=np.uint32) if len(starts) else starts
        keys = (first_words.astype(np.int64) << 32 | sums)[is_shared]
        _, examples, groups, self.group_buckets = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.words_of_groups = words_of_buckets.take(np.flatnonzero(is_shared)[examples])
        del words_of_buckets, members
        grouped, lists = self.words_of_groups.transposed()
        self.groups_of_words = CSR(
            lists.starts[np.searchsorted(grouped, np.arange(len(rows) + 1))], lists.members
        )
        # A bucket's owner is its word, or else its group. Groups are numbered after the words.
        self.owners = first_words.astype(np.int64)
        self.owners[is_shared] = len(rows) + groups

    def weights(self) -> tuple[Doubles, Doubles | float]:
        """Returns how much each bucket weighs in composing, and how much each word's own row.

        An item's own row weighs as much as all its features together.
        """
        return np.ones(len(self.buckets)), self.lengths.astype(np.float64)


class NgramGroups(Groups):
    """The groups of n-grams. Words are in alphabetical order, in which neighbours share most."""

    step = 2 / 3  # The changes that come by spelling are noisy. A shorter step averages that out.

    def __init__(self, words: list[str], ngrams: Ngrams) -> None:
        self._words, self._ngrams = words, ngrams
        rows = sorted(range(len(words)), key=words.__getitem__)
        super().__init__(np.array(rows), ngrams.of_words([words[row] for row in rows]))

    def weights(self) -> tuple[Doubles, float]:
        weights = np.ones(len(self.buckets))
        weights[np.searchsorted(self.buckets, self._ngrams.at_edges(self._words))] = EDGE_WEIGHT
        return weights, EDGE_WEIGHT


class DampedNgramGroups(NgramGroups):
    """The groups of n-grams, in which an n-gram weighs less if more words share it.

    A stem then links a word to its other forms, and an ending such as `-tion` links hardly at all.
    """

    step = 1.0

    def __init__(self, words: list[str], ngrams: Ngrams, damping: float) -> None:
        """An n-gram that n words share has the weight n to the power of minus `damping`."""
        super().__init__(words, ngrams)
        self._damping = damping

    def weights(self) -> tuple[Doubles, float]:
        words_by_owner = np.append(np.ones(len(self.rows)), self.words_of_groups.lengths)
        return (words_by_owner**-self._damping)[self.owners], 1
