"""Hashes the character n-grams of words into buckets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from w2vcli._native.text.ngrams import hash_ngrams
from w2vcli.basics.arrays import Ids, row_slices
from w2vcli.basics.csr import CSR, is_first
from w2vcli.config.settings import Settings
from w2vcli.model.vocabulary import encode_word

COLLISION_FREE_BUCKETS = 2**32 - 1  # With this many buckets, two n-grams hardly ever collide.


@dataclass(frozen=True)
class Ngrams:
    """The lengths of the n-grams, and the number of buckets that they are hashed into."""

    shortest: int
    longest: int
    buckets: int

    @classmethod
    def of(cls, settings: Settings) -> "Ngrams":
        """Returns the n-gram lengths and buckets of settings that have `subwords`."""
        assert settings.subwords
        shortest, longest = map(int, settings.subwords.split("-"))
        return cls(shortest, longest, settings.buckets)

    @property
    def lengths(self) -> str:
        """The lengths in the form of the option `subwords`, such as "3-6"."""
        return f"{self.shortest}-{self.longest}"

    def of_words(self, words: Sequence[str]) -> CSR:
        """Returns a list for each word, with the bucket of each of the word's n-grams."""
        return self.of_bytes(list(map(encode_word, words)))

    def of_bytes(self, words: list[bytes], edges_only: bool = False) -> CSR:
        """Returns `of_words` for words that are encoded as UTF-8.

        With `edges_only`, only the n-grams that start or end a word are listed.
        """
        starts, hashes = hash_ngrams(words, self.shortest, self.longest, edges_only)
        hashes %= self.buckets
        return CSR(starts, hashes)

    def at_edges(self, words: Sequence[str]) -> Ids:
        """Returns the sorted buckets of the n-grams that start or end these words."""
        return _distinct(self.of_bytes(list(map(encode_word, words)), edges_only=True).members)

    def in_use(self, words: Sequence[str]) -> Ids:
        """Returns the sorted buckets of all n-grams of these words."""
        batches = (self.of_words(words[batch]).members for batch in row_slices(len(words), 1))
        return _distinct(np.concatenate(list(map(_distinct, batches))))


def _distinct(buckets: Ids) -> Ids:
    buckets.sort()
    return buckets[is_first(buckets)]
