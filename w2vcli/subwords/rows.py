"""The rows of the n-grams' buckets, which give a vector to a word that was never seen."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np

from w2vcli import limits
from w2vcli.arrays import Flags, Floats, Ids, Ints
from w2vcli.csr import Lists
from w2vcli.subwords.fit import fit
from w2vcli.subwords.groups import Sharing
from w2vcli.subwords.ngrams import NO_SHARING, Ngrams

Table = tuple[Ids, Floats]  # the buckets in use, in order, and a row for each


class Subwords:
    def __init__(
        self, ngrams: Ngrams, words: list[str], table: Table | Callable[[], Table]
    ) -> None:
        """`words` are those that the rows were learned from."""
        self.ngrams, self._words, self._table = ngrams, words, table

    @classmethod
    def fitted(cls, ngrams: Ngrams, words: list[str], matrix: Floats) -> "Subwords":
        """The fit waits until it is needed: known words and plain vector files do without."""
        return cls(ngrams, words, partial(_fit_anew, ngrams, words, matrix))

    @cached_property
    def table(self) -> Table:
        return self._table() if callable(self._table) else self._table

    def vectors(self, words: Sequence[str]) -> Floats:
        """The mean of each word's n-gram rows; zero if none of its n-grams was trained."""
        lists = self.ngrams.of_words(words)
        means = self.sums(lists)
        means *= (self._trained(words) / np.maximum(lists.lengths, 1))[:, None]
        return means

    def sums(self, lists: Lists) -> Floats:
        """Of the rows of each list's buckets. A bucket that is not in use counts as zero."""
        buckets, rows = self.table
        places, found = _find(lists.members, buckets)
        stored = Lists(lists.starts, places.astype(np.uint32)).where(found)
        return stored.add_rows(rows, np.zeros((len(lists), rows.shape[1]), np.float32))

    def every_row(self, buckets: slice) -> Floats:
        """The rows of these buckets, in use or not."""
        used, rows = self.table
        some = slice(*np.searchsorted(used, np.array([buckets.start, buckets.stop], used.dtype)))
        block = np.zeros((buckets.stop - buckets.start, rows.shape[1]), np.float32)
        block[used[some] - buckets.start] = rows[some]
        return block

    def _trained(self, words: Sequence[str]) -> Flags:
        lists = self._sieve.of_words(words)
        return lists.where(_find(lists.members, self._seen)[1]).lengths > 0

    @property
    def _sieve(self) -> Ngrams:
        """Buckets would not do: most strings hit one that is in use, by chance alone. A word that
        shares any n-gram shares one of the shortest."""
        return Ngrams(self.ngrams.shortest, self.ngrams.shortest, NO_SHARING)

    @cached_property
    def _seen(self) -> Ids:
        return self._sieve.in_use(self._words)


def _fit_anew(ngrams: Ngrams, words: list[str], matrix: Floats) -> Table:
    return fit(Sharing(words, ngrams), matrix, limits.usable_cpus())


def _find(wanted: Ids, ordered: Ids) -> tuple[Ints, Flags]:
    places = np.searchsorted(ordered, wanted)
    return places, np.searchsorted(ordered, wanted, "right") > places
