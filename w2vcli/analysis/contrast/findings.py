"""Describes each reported word, with a confidence interval and its neighbours in each slice."""

import math
from dataclasses import dataclass

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.contrast.significance import FALSE_DISCOVERIES, WordTests
from w2vcli.analysis.contrast.slices import FEWEST_DOCUMENTS, Slice
from w2vcli.analysis.contrast.uses import Uses
from w2vcli.analysis.queries.neighbors import near_each
from w2vcli.analysis.top_k import Ranking
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.model.vectors import Vectors

RESAMPLES = 500
NEIGHBORS = 10


@dataclass
class InSlice:
    """A word's counts and neighbours in one slice.

    Attributes:
        name: The slice's name.
        count: How often the word occurs in the slice.
        documents: How many of the slice's documents contain the word.
        neighbors: The words nearest to the word's mean context in the slice, as (word, cosine)
            pairs. The list is empty if too few of the slice's documents contain the word.
    """

    name: str
    count: int
    documents: int
    neighbors: Ranking


@dataclass
class Difference:
    """How one word's use differs between the slices.

    All figures are NaN if the word is in too few documents to be tested.

    Attributes:
        word: The word.
        difference: The squared distance between two slices' mean contexts of the word, divided by
            the sum of their squared lengths. With more slices, the numerator and the denominator
            are each averaged over all pairs of slices. The value is scaled down for a word, such as
            a stop word, whose mean context is close to the mean context of the whole corpus.
        interval: The 95 % bootstrap interval of `difference`.
        p: The p-value of a permutation test that shuffles the documents among the slices.
        q: The p-value adjusted for the number of tested words (Benjamini-Hochberg). The difference
            is significant if q is at most 0.05.
        slices: The word's counts and neighbours in each slice.
    """

    word: str
    difference: float
    interval: tuple[float, float]
    p: float
    q: float
    slices: list[InSlice]

    def __str__(self) -> str:
        if math.isnan(self.difference):
            return "in too few documents to be tested"
        low, high = self.interval
        verdict = "significant" if self.q <= FALSE_DISCOVERIES else "may be chance"
        return (
            f"difference {self.difference:.3f} ({low:.3f} to {high:.3f}), "
            f"p {self.p:.2g}, q {self.q:.2g}: {verdict}"
        )


@dataclass
class Describer:
    """Builds the `Difference` of each word that is to be reported."""

    uses: Uses
    tests: WordTests
    slices: list[Slice]
    words: list[str]
    threads: int

    def describe(self, words: Ints) -> tuple[list[Difference], Floats]:
        """Describes the words with these ids.

        Returns:
            Each word's `Difference`, and an array of the words' mean uses as `WordUses.means` gives
            them. The array's axes are the word, the slice and the vector's dimension.
        """
        found = list(ordered_map(self._without_neighbors, words.tolist(), self.threads))
        entries = [entry for entry, _ in found]
        means = np.array([mean for _, mean in found], np.float32)
        for number in range(len(self.slices)):
            pool = self._words_of_slice(number)
            asked = np.flatnonzero(means[:, number].any(axis=1)).tolist() if len(pool) else []
            queries = Vectors([entries[at].word for at in asked], means[asked, number])
            for at, near in zip(
                asked, near_each(pool, queries, NEIGHBORS, threads=self.threads), strict=True
            ):
                entries[at].slices[number].neighbors = near
        return entries, means

    def _words_of_slice(self, number: int) -> Vectors:
        """Returns the candidate neighbours in a slice: the words in enough of its documents.

        Without this limit, a slice of old texts could get modern words as neighbours.
        """
        rows = self.uses.rows
        is_usual = self.tests.documents[:, number] >= FEWEST_DOCUMENTS
        ids = np.flatnonzero(is_usual & (rows != UNKNOWN))
        return Vectors([self.words[id] for id in ids], self.uses.table[rows[ids]])

    def _without_neighbors(self, word: int) -> tuple[Difference, Floats]:
        uses, tests = self.uses.of_word(word), self.tests
        low = high = math.nan
        if test := uses.test():
            samples = test.resample(tests.seed_of(word), RESAMPLES)
            # A bootstrap sample repeats documents, which lengthens its mean vectors and so lowers
            # its difference. Centring the samples on the observed difference removes that bias.
            samples += test.observed - np.nanmedian(samples)
            samples *= tests.wholes.scale(test)
            low, high = np.nanpercentile(samples, [2.5, 97.5]).tolist()
        figures = zip(self.slices, uses.counts.tolist(), uses.documents.tolist(), strict=True)
        slices = [InSlice(one.name, count, documents, []) for one, count, documents in figures]
        difference, p, q = (float(values[word]) for values in (tests.difference, tests.p, tests.q))
        return Difference(self.words[word], difference, (low, high), p, q, slices), uses.means()
