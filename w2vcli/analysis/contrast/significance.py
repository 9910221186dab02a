"""Tests every word for a difference between the slices, with a permutation test.

Each shuffle deals the word's documents out to the slices at random. The p-value is the share of
shuffles in which the slices differ at least as much as the real slices do.
"""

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
# A test stops once this many shuffles have given a difference at least as large as the observed
# difference, because p is then known well enough (the sequential test of Besag and Clifford).
ENOUGH = 50
# A word is significant if its q is at most this false-discovery rate.
FALSE_DISCOVERIES = 0.05
# To bound the time, a word gets at most MOST_SHUFFLED_DOCUMENTS / (its number of documents)
# shuffles. That limit is never lower than SHUFFLES.
MOST_SHUFFLED_DOCUMENTS = 10**9


class WordTests:
    """Runs the test for every word of the corpus, and holds the results by word id.

    Attributes:
        difference: How much the word's use differs between the slices. This value, `p` and `q` are
            NaN for a word that is in too few documents to be tested.
        p: The p-value.
        q: The p-value adjusted for the number of tested words (Benjamini-Hochberg).
        documents: How many documents of each slice contain the word. The counts stay 0 for a word
            that is too rare to be tested.
        tested: How many words were tested.
        wholes: How much the slices differ over all words together.
    """

    def __init__(
        self, uses: Uses, words: list[str], seed: int, threads: int, on_progress: OnShare
    ) -> None:
        self._uses, self._words, self._seed = uses, words, seed
        self._threads, self._on_progress = threads, on_progress
        self.documents = np.zeros((len(words), uses.slices), np.int32)
        self.wholes = Wholes(uses, seed)
        self.difference, self._excess, self.p, self.q = np.full((4, len(words)), np.nan)
        # This marks the words whose p is limited by the number of shuffles, and may fall with more.
        self._is_at_floor = np.zeros(len(words), bool)
        self._run(np.flatnonzero(uses.counts >= 2 * FEWEST_DOCUMENTS), SHUFFLES)
        self.tested = int(np.count_nonzero(~np.isnan(self.p)))
        self._resolve()

    def seed_of(self, word: int) -> int:
        """Returns a word's random seed, which depends on the word's text and not on its id."""
        return self._seed ^ zlib.crc32(encode_word(self._words[word])) << 32

    def leading(self, count: int) -> Ints:
        """Returns the ids of the `count` words to report.

        The significant words come first, by descending `Wholes.excess`. The other tested words
        follow by ascending p.
        """
        tested = np.flatnonzero(~np.isnan(self.p))
        doubt = np.where(self.q[tested] <= FALSE_DISCOVERIES, 0, self.p[tested])
        return tested[np.lexsort((-self._excess[tested], doubt))[:count]]

    def _resolve(self) -> None:
        """Runs more shuffles for the words that may be significant but whose p is still too coarse.

        When many words are tested and few of them differ, a word is significant only with a p far
        below 1 / SHUFFLES, which the first round of shuffles cannot show.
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
    """Returns Benjamini-Hochberg q-values.

    A word's q is the lowest false-discovery rate at which the word is significant.
    """
    order = np.argsort(-p, kind="stable")
    q = np.empty(len(p))
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return q
