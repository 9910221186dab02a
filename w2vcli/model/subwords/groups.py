"""Records which words share which buckets, in a layout that makes sums over the buckets fast.

A *bucket* represents a character n-gram of a word, or a feature of an item. Buckets that belong to
exactly the same words always get the same values, so they are handled as one *group*. A bucket that
belongs to a single word needs no group. Groups are sorted by their first word, so that rows that
are used together are close in memory.

Unlike fastText, training updates only whole word vectors. From time to time it pauses, and passes
each word's change on to the words that share its buckets. This step is called *composing*. A
bucket's change is a capped sum of its words' changes. A word then moves by a weighted mean of its
own change and its buckets' changes. See training/engine/composer.py.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Ints
from w2vcli.basics.csr import CSR
from w2vcli.model.subwords.ngrams import Ngrams

# In composing, a word's own change has this weight. So do the n-grams that start or end a word,
# which tend to be stems and endings. Other n-grams have the weight 1.
EDGE_WEIGHT = 3


class Groups:
    """The groups of each word, and the words of each group.

    Attributes:
        rows: Each word's row in the model. All other attributes number the words in this order.
        lengths: Each word's number of buckets.
        private: Each word's number of buckets that no other word has.
        buckets: The sorted buckets that are in use.
        owners: For each bucket, the number of its word if only one word has the bucket. For a
            bucket in group g, the value is the number of words plus g.
        group_buckets: Each group's number of buckets.
        words_of_groups: The list of each group's words.
        groups_of_words: The list of each word's groups.
    """

    # Composing moves a word by this factor times the weighted mean of its own change and its
    # buckets' changes.
    step = 1.0

    def __init__(self, rows: Ints, buckets_of_words: CSR) -> None:
        self.rows = rows
        self.lengths = buckets_of_words.lengths
        self.buckets, words_of_buckets = buckets_of_words.transposed()
        del buckets_of_words

        starts, members = words_of_buckets.starts[:-1], words_of_buckets.members
        first_words = members[starts]
        is_shared = words_of_buckets.lengths > 1
        self.private = np.bincount(first_words[~is_shared], minlength=len(rows))

        # Each word gets a random number. A set of words is identified by its first word and by the
        # sum of its words' numbers.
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
        self.owners = first_words.astype(np.int64)
        self.owners[is_shared] = len(rows) + groups

    def weights(self) -> tuple[Doubles, Doubles | float]:
        """Returns the weights in composing: of each bucket, and of each word's own row.

        An item's own row weighs as much as all its features together.
        """
        return np.ones(len(self.buckets)), self.lengths.astype(np.float64)


class NgramGroups(Groups):
    """The groups of character n-grams.

    The words are in alphabetical order, because adjacent words then share the most n-grams.
    """

    step = 2 / 3  # Changes that arrive through n-grams are noisy. A shorter step averages them out.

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

    A rare n-gram, such as a stem, then passes much of a word's change on to the word's other forms.
    A common ending such as `-tion` passes on almost nothing.
    """

    step = 1.0

    def __init__(self, words: list[str], ngrams: Ngrams, damping: float) -> None:
        """An n-gram that n words share has the weight n to the power of minus `damping`."""
        super().__init__(words, ngrams)
        self._damping = damping

    def weights(self) -> tuple[Doubles, float]:
        words_by_owner = np.append(np.ones(len(self.rows)), self.words_of_groups.lengths)
        by_owner: Doubles = words_by_owner.astype(np.float64) ** -self._damping
        return by_owner[self.owners], 1
