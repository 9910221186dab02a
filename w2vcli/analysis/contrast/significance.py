"""Tests every word for a difference between the slices, by shuffling documents among them."""

import math
import zlib

import numpy as np

from w2vcli.analysis.contrast.slices import FEWEST_DOCUMENTS
from w2vcli.analysis.contrast.uses import Uses
from w2vcli.analysis.contrast.wholes import Wholes
from w2vcli.basics.arrays import Doubles, Ints, row_slices
from w2vcli.basics.parallel import OnShare, ordered_map
from w2vcli.model.vocabulary import encode_word

SHUFFLES = 1000
ENOUGH = 50  # Once this many shuffles differ as much, p is known well enough (Besag and Clifford).
FALSE_DISCOVERIES = 0.05
MOST_SHUFFLED_DOCUMENTS = 10**9  # This bounds the time that further shuffles take for one word.


class WordTests:
    """Has a `difference`, `p` and `q` for each word, which are NaN if it cannot be tested."""

    def __init__(
        self, uses: Uses, words: list[str], seed: int, threads: int, on_progress: OnShare
    ) -> None:
        self._uses, self._words, self._seed = uses, words, seed
        self._threads, self._on_progress = threads, on_progress
        self.documents = np.zeros((len(words), uses.slices), np.int32)
        self.wholes = Wholes(uses, seed)
        self.difference, self._excess, self.p, self.q = np.full((4, len(words)), np.nan)
        self._is_at_floor = np.zeros(len(words), bool)  # Its p would fall with more shuffles.
        self._run(np.flatnonzero(uses.counts >= 2 * FEWEST_DOCUMENTS), SHUFFLES)
        self.tested = int(np.count_nonzero(~np.isnan(self.p)))
        self._resolve()

    def seed_of(self, word: int) -> int:
        return self._seed ^ zlib.crc32(encode_word(self._words[word])) << 32

    def leading(self, count: int) -> Ints:
        """Returns the significant words with the largest excess, then those with the lowest p."""
        tested = np.flatnonzero(~np.isnan(self.p))
        doubt = np.where(self.q[tested] <= FALSE_DISCOVERIES, 0, self.p[tested])
        return tested[np.lexsort((-self._excess[tested], doubt))[:count]]

    def _resolve(self) -> None:
        """Shuffles on where hardly any shuffle differed as much.

        Among many words, a few can be discovered only with a p far below 1 / SHUFFLES.
        """
        shuffles = SHUFFLES
        while len(words := np.flatnonzero(self._is_at_floor & (self.q > FALSE_DISCOVERIES))):
            needed = math.ceil(2 * self.tested / (FALSE_DISCOVERIES * len(words)))
            if needed < 1.2 * shuffles:
                return
            self._run(words, shuffles := needed)

    def _run(self, words: Ints, shuffles: int) -> None:
        # Frequent words take longest, so a mixed order keeps the progress steady.
        words = np.random.RandomState(0).permutation(words)

        def test_some(some: slice) -> float:
            for word in words[some].tolist():
                self._test(word, shuffles)
            return float(some.stop / len(words))

        batches = row_slices(len(words), shuffles, 16 * SHUFFLES)
        for share in ordered_map(test_some, batches, self._threads):
            self._on_progress(share)
        is_tested = ~np.isnan(self.p)
        self.q[is_tested] = _false_discovery_rates(self.p[is_tested])

    def _test(self, word: int, shuffles: int) -> None:
        uses = self._uses.of_word(word)
        self.documents[word] = uses.documents
        if test := uses.test():
            most = max(min(shuffles, MOST_SHUFFLED_DOCUMENTS // len(uses.rows)), SHUFFLES)
            as_large, done = test.shuffle(self.seed_of(word), most, ENOUGH)
            self.difference[word] = self.wholes.scale(test) * test.observed
            self._excess[word] = self.wholes.excess(test)
            self.p[word] = as_large / done if as_large == ENOUGH else (as_large + 1) / (done + 1)
            self._is_at_floor[word] = as_large <= 1


def _false_discovery_rates(p: Doubles) -> Doubles:
    """Returns Benjamini and Hochberg's q: the lowest rate at which each word is discovered."""
    order = np.argsort(-p, kind="stable")
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
