"""Computes how a word is used in each document.

A use is the context of one occurrence of the word: the sum of the vectors of the surrounding words,
scaled to length 1. The vectors are weighted by SIF (smooth inverse frequency), so frequent words
count less. A document is represented by the mean of its uses.
"""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.query.uses import SliceTest, sum_uses
from w2vcli._native.text.words import LINE_END
from w2vcli.analysis.contrast.slices import FEWEST_DOCUMENTS, is_sampled
from w2vcli.analysis.occurrences import MOST_TOKENS, Occurrences
from w2vcli.basics.arrays import Doubles, Floats, Ids, Ints
from w2vcli.basics.csr import CSR, is_first
from w2vcli.errors import W2VError
from w2vcli.model.model import padded

# `of_any_word` samples at most this many positions of the text.
ANY_WORD_PLACES = 200_000


@dataclass
class WordUses:
    """One word's uses in a sample of the documents that contain it, sorted by slice.

    Attributes:
        counts: How often the word occurs in each slice.
        documents: How many documents of each slice contain the word.
        slices: The slice number of each sampled document.
        rows: Each sampled document's mean use, multiplied by the document's weight.
        weights: Each sampled document's weight, which is the square root of its number of uses.
    """

    counts: Ints
    documents: Ints
    slices: Ints
    rows: Floats
    weights: Doubles

    def test(self) -> SliceTest | None:
        """Returns the permutation test over the slices that have the word in enough documents.

        The result is None if there are fewer than two such slices.
        """
        sizes = np.bincount(self.slices, minlength=len(self.counts))
        is_large = sizes >= FEWEST_DOCUMENTS
        if is_large.sum() < 2:
            return None
        kept = np.flatnonzero(is_large[self.slices])
        kept = kept[np.argsort(sizes[self.slices[kept]], kind="stable")]
        starts = np.append(0, np.sort(sizes[is_large]).cumsum())
        return SliceTest(self.rows[kept], self.weights[kept], starts)

    def means(self) -> Floats:
        """Returns a row for each slice, which points in the direction of the slice's mean use.

        The rows are not normalised. A slice with too few documents gets a row of zeros.
        """
        means = np.zeros((len(self.counts), self.rows.shape[1]), np.float32)
        for number in np.flatnonzero(np.bincount(self.slices) >= FEWEST_DOCUMENTS):
            means[number] = self.rows[self.slices == number].sum(axis=0)
        return means


class Uses:
    """An inverted index of the documents, from which any word's uses are computed."""

    def __init__(self, documents: CSR, owners: Ints, rows: Ids, table: Floats) -> None:
        """Indexes the documents.

        Args:
            documents: The word ids of each document. The documents must be sorted by slice.
            owners: Each document's slice number.
            rows: For each word id, the word's row in `table`, or UNKNOWN.
            table: The weighted vector that each word adds to a context.

        Raises:
            W2VError: The documents have more than MOST_TOKENS tokens.
        """
        if len(documents.members) > MOST_TOKENS:
            raise W2VError(f"contrast takes at most {MOST_TOKENS:,} tokens; give fewer documents")
        self._firsts = documents.starts + np.arange(len(documents.starts))
        self._text = Occurrences(documents)
        self._owners = owners
        self.slices = int(self._owners.max()) + 1
        self.rows = rows
        # The SIMD code that sums rows is fastest if their length is a multiple of ROW_ALIGN.
        size = table.shape[1]
        self.table = np.pad(table, ((0, 0), (0, padded(size) - size)))
        lengths = self._text.places.lengths
        self.counts = np.pad(lengths, (0, len(rows) - len(lengths)))

    def of_word(self, word: int) -> WordUses:
        """Returns the uses of the word with this id. The word must occur in some slice."""
        places = self._text.places
        return self._at(places.members[places.starts[word] : places.starts[word + 1]])

    def of_any_word(self) -> WordUses:
        """Returns the uses at a random sample of all positions, as if all tokens were one word."""
        ids = self._text.ids
        count = min(len(ids), ANY_WORD_PLACES)
        places = np.unique(np.random.RandomState(0).randint(len(ids), size=count, dtype=np.uint32))
        return self._at(places[ids[places] != LINE_END])

    def _at(self, places: Ids) -> WordUses:
        text = self._text
        documents = np.searchsorted(self._firsts, places) - 1
        starts = np.flatnonzero(is_first(documents))
        by_document = CSR(np.append(starts, len(places)), places)
        slices = self._owners[documents[starts]]

        in_sample = is_sampled(slices)
        sample = by_document.take(np.flatnonzero(in_sample))
        sums, used = sum_uses(text.ids, self.rows, self.table, sample.starts, sample.members)
        weights = np.sqrt(used[used > 0])
        return WordUses(
            counts=np.bincount(self._owners[documents], minlength=self.slices),
            documents=np.bincount(slices, minlength=self.slices),
            slices=slices[in_sample][used > 0],
            rows=np.divide(sums[used > 0], weights[:, None], dtype=np.float32),
            weights=weights,
        )
