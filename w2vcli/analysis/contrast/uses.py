"""Finds how a word is used in each document: as the mean direction of the words around it."""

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

ANY_WORD_PLACES = 200_000


@dataclass
class WordUses:
    """One word's documents, in the order of their slices."""

    counts: Ints  # It occurs this often in each slice,
    documents: Ints  # and in this many documents.
    slices: Ints  # Each sampled document is in this slice.
    rows: Floats  # This is the document's mean use, times its weight.
    weights: Doubles

    def test(self) -> SliceTest | None:
        """Returns the test over the slices that have enough documents, if there are two."""
        sizes = np.bincount(self.slices, minlength=len(self.counts))
        is_large = sizes >= FEWEST_DOCUMENTS
        if is_large.sum() < 2:
            return None
        kept = np.flatnonzero(is_large[self.slices])
        kept = kept[np.argsort(sizes[self.slices[kept]], kind="stable")]
        starts = np.append(0, np.sort(sizes[is_large]).cumsum())
        return SliceTest(self.rows[kept], self.weights[kept], starts)

    def means(self) -> Floats:
        """Returns the direction of each slice's mean use, or zeros if the slice has too few."""
        means = np.zeros((len(self.counts), self.rows.shape[1]), np.float32)
        for number in np.flatnonzero(np.bincount(self.slices) >= FEWEST_DOCUMENTS):
            means[number] = self.rows[self.slices == number].sum(axis=0)
        return means


class Uses:
    """An index of the documents, which finds the uses of any word."""

    def __init__(self, documents: CSR, owners: Ints, rows: Ids, table: Floats) -> None:
        """The documents are sorted by `owners`, their slices. `rows` leads a word to the table."""
        if len(documents.members) > MOST_TOKENS:
            raise W2VError(f"contrast takes at most {MOST_TOKENS:,} tokens; give fewer documents")
        self._firsts = documents.starts + np.arange(len(documents.starts))
        self._text = Occurrences(documents)
        self._owners = owners
        self.slices = int(self._owners.max()) + 1
        self.rows = rows
        size = table.shape[1]  # The kernel sums padded rows fastest.
        self.table = np.pad(table, ((0, 0), (0, padded(size) - size)))
        lengths = self._text.places.lengths
        self.counts = np.pad(lengths, (0, len(rows) - len(lengths)))

    def of_word(self, word: int) -> WordUses:
        """The word must occur in some slice."""
        places = self._text.places
        return self._at(places.members[places.starts[word] : places.starts[word + 1]])

    def of_any_word(self) -> WordUses:
        """Returns the uses at a sample of all the places in the text."""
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
