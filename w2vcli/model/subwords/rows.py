"""The rows of the n-grams' buckets, which give a vector to a word that was never seen."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from w2vcli.basics.arrays import Flags, Floats, Ids, Ints
from w2vcli.basics.csr import CSR
from w2vcli.basics.parallel import thread_count
from w2vcli.model.subwords.fit import fit
from w2vcli.model.subwords.groups import NgramGroups
from w2vcli.model.subwords.ngrams import COLLISION_FREE_BUCKETS, Ngrams

BucketRows = tuple[Ids, Floats]  # These are the buckets in use, in order, and a row for each.


class Subwords:
    """Gives any word the mean of its n-grams' rows."""

    def __init__(
        self, ngrams: Ngrams, words: list[str], table: BucketRows | Callable[[], BucketRows]
    ) -> None:
        """`words` are those that the rows were learned from."""
        self.ngrams = ngrams
        self._words = words
        self._table = table

    @classmethod
    def fitted(
        cls, ngrams: Ngrams, words: list[str], matrix: Floats, threads: int | None = None
    ) -> "Subwords":
        """Returns subwords that are fitted on first use. Known words never need the fit."""
        return cls(ngrams, words, partial(_fit_anew, ngrams, words, matrix, threads))

    @cached_property
    def table(self) -> BucketRows:
        return self._table() if callable(self._table) else self._table

    def turned(self, axes: Floats) -> "Subwords":
        """Returns subwords whose rows are these times `axes`."""
        kind = BucketSubwords if isinstance(self, BucketSubwords) else Subwords
        return kind(self.ngrams, self._words, lambda: (self.table[0], self.table[1] @ axes))

    def vectors(self, words: Sequence[str]) -> Floats:
        """Returns the mean of each word's n-gram rows, or zeros if none was trained."""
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
        # A special token has no spelling. The n-grams of <pad> would even be those of pad.
        is_word = np.array([word[:1] + word[-1:] not in ("<>", "[]") for word in words], bool)
        is_word &= lists.where(_find(lists.members, self._seen)[1]).lengths > 0
        return is_word

    @property
    def _sieve(self) -> Ngrams:
        """The n-grams that tell whether a string has any trained n-gram.

        The model's buckets cannot tell: most strings hit one that is in use by chance. The shortest
        n-grams are enough, because two words that share any n-gram share one of those.
        """
        return Ngrams(self.ngrams.shortest, self.ngrams.shortest, COLLISION_FREE_BUCKETS)

    @cached_property
    def _seen(self) -> Ids:
        return self._sieve.in_use(self._words)


class BucketSubwords(Subwords):
    """Subwords from fastText or gensim. As there, any bucket that a word has trained counts."""

    @property
    def _sieve(self) -> Ngrams:
        return self.ngrams


def _fit_anew(ngrams: Ngrams, words: list[str], matrix: Floats, threads: int | None) -> BucketRows:
    return fit(NgramGroups(words, ngrams), matrix, thread_count(threads))


def _find(wanted: Ids, ordered: Ids) -> tuple[Ints, Flags]:
    places = np.searchsorted(ordered, wanted)
    return places, np.searchsorted(ordered, wanted, "right") > places
