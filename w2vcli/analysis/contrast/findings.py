"""Describes the words that are listed: each gets an interval, and its neighbours in each slice."""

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
    """A word's counts and neighbours in one slice."""

    name: str
    count: int
    documents: int
    neighbors: Ranking  # This is empty if the slice has the word in too few documents.


@dataclass
class Difference:
    """How one word's use differs. The figures are NaN if it is in too few documents."""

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
    """Makes the entries of the words that are listed."""

    uses: Uses
    tests: WordTests
    slices: list[Slice]
    words: list[str]
    threads: int

    def describe(self, words: Ints) -> tuple[list[Difference], Floats]:
        """Returns the words' entries, and for each word the mean use in each slice."""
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
        """Returns the possible neighbours. Without this, the past would have today's words."""
        rows = self.uses.rows
        is_usual = self.tests.documents[:, number] >= FEWEST_DOCUMENTS
        ids = np.flatnonzero(is_usual & (rows != UNKNOWN))
        return Vectors([self.words[id] for id in ids], self.uses.table[rows[ids]])

    def _without_neighbors(self, word: int) -> tuple[Difference, Floats]:
        uses, tests = self.uses.of_word(word), self.tests
        low = high = math.nan
        if test := uses.test():
            samples = test.resample(tests.seed_of(word), RESAMPLES)
            # A resample repeats documents, which lengthens its means and so lowers its difference.
            samples += test.observed - np.nanmedian(samples)
            samples *= tests.wholes.scale(test)
            low, high = np.nanpercentile(samples, [2.5, 97.5]).tolist()
        figures = zip(self.slices, uses.counts.tolist(), uses.documents.tolist(), strict=True)
        slices = [InSlice(one.name, count, documents, []) for one, count, documents in figures]
        difference, p, q = (float(values[word]) for values in (tests.difference, tests.p, tests.q))
        return Difference(self.words[word], difference, (low, high), p, q, slices), uses.means()
