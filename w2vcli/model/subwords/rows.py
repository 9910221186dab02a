"""The rows of the n-gram buckets, which give vectors to out-of-vocabulary words."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from w2vcli.basics.arrays import Flags, Floats, Ids, Ints
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import thread_count
from w2vcli.model.subwords.fit import fit
from w2vcli.model.subwords.groups import NgramGroups
from w2vcli.model.subwords.ngrams import COLLISION_FREE_BUCKETS, Ngrams

BucketRows = tuple[Ids, Floats]  # The sorted buckets that are in use, and a row for each bucket.


class Subwords:
    """Computes the vector of any word as the mean of its n-grams' rows."""

    def __init__(
        self, ngrams: Ngrams, words: list[str], table: BucketRows | Callable[[], BucketRows]
    ) -> None:
        """Stores the rows, or a function that computes them.

        Args:
            words: The vocabulary that the rows were learned from.
            table: The buckets and their rows, or a function that is called for them on first use.
        """
        self.ngrams = ngrams
        self._words = words
        self._table = table

    @classmethod
    def fitted(
        cls, ngrams: Ngrams, words: list[str], matrix: Floats, threads: int | None = None
    ) -> "Subwords":
        """Returns subwords whose rows are fitted to `matrix`, the vectors of `words`.

        The fit is put off until the rows are first used, since in-vocabulary words never need it.
        """
        return cls(ngrams, words, partial(_fit_anew, ngrams, words, matrix, threads))

    @cached_property
    def table(self) -> BucketRows:
        """The sorted buckets that are in use, and a row for each bucket."""
        return self._table() if callable(self._table) else self._table

    def turned(self, axes: Floats) -> "Subwords":
        """Returns subwords whose rows are multiplied by the matrix `axes`."""
        kind = BucketSubwords if isinstance(self, BucketSubwords) else Subwords
        return kind(self.ngrams, self._words, lambda: (self.table[0], self.table[1] @ axes))

    def vectors(self, words: Sequence[str]) -> Floats:
        """Returns the mean of each word's n-gram rows, or zeros if it has no trained n-gram."""
        lists = self.ngrams.of_words(words)
        means = self.sums(lists)
        means *= (self._trained(words) / np.maximum(lists.lengths, 1))[:, None]
        return means

    def sums(self, lists: CSR) -> Floats:
        """Returns the sum of the rows of each list's buckets. An unused bucket counts as zero."""
        buckets, rows = self.table
        places, found = _find(lists.members, buckets)
        stored = CSR(lists.starts, places.astype(np.uint32)).where(found)
        return stored.add_rows(rows, np.zeros((len(lists), rows.shape[1]), np.float32))

    def every_row(self, buckets: slice) -> Floats:
        """Returns a row for each of these buckets, with zeros for those that are not in use."""
        used, rows = self.table
        some = slice(*np.searchsorted(used, np.array([buckets.start, buckets.stop], used.dtype)))
        batch = np.zeros((buckets.stop - buckets.start, rows.shape[1]), np.float32)
        batch[used[some] - buckets.start] = rows[some]
        return batch

    def _trained(self, words: Sequence[str]) -> Flags:
        lists = self._sieve.of_words(words)
        # A special token such as <pad> or [CLS] gets no vector, because its letters mean nothing.
        # The n-grams of <pad> would even include those of the word pad.
        is_word = np.array([word[:1] + word[-1:] not in ("<>", "[]") for word in words], bool)
        is_word &= lists.where(_find(lists.members, self._seen)[1]).lengths > 0
        return is_word

    @property
    def _sieve(self) -> Ngrams:
        """The hashing that is used to test whether a string has any trained n-gram.

        The model's own buckets cannot show that, because most strings hit a used bucket by chance.
        The test therefore uses a separate hashing, with so many buckets that collisions are rare.
        The shortest n-grams are enough, because two words that share any n-gram also share one of
        the shortest length.
        """
        return Ngrams(self.ngrams.shortest, self.ngrams.shortest, COLLISION_FREE_BUCKETS)

    @cached_property
    def _seen(self) -> Ids:
        return self._sieve.in_use(self._words)


class BucketSubwords(Subwords):
    """Subwords that were loaded from fastText or gensim.

    As in those libraries, an n-gram counts as trained if any word uses its bucket, even through a
    hash collision.
    """

    @property
    def _sieve(self) -> Ngrams:
        return self.ngrams


def _fit_anew(ngrams: Ngrams, words: list[str], matrix: Floats, threads: int | None) -> BucketRows:
    return fit(NgramGroups(words, ngrams), matrix, thread_count(threads))


def _find(wanted: Ids, ordered: Ids) -> tuple[Ints, Flags]:
    """Returns the position of each `wanted` id in the sorted ids, and whether it is there."""
    places = np.searchsorted(ordered, wanted)
    return places, np.searchsorted(ordered, wanted, "right") > places
