"""A vector for each text: the mean of its words', weighed by smooth inverse frequency (SIF).

Weights and the common direction come from the model, so that no text depends on another."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from w2vcli import limits
from w2vcli._native.words import UNKNOWN
from w2vcli.arrays import Doubles, Floats, Ids, Ints, row_blocks
from w2vcli.corpus.indexed import NumberedCorpus
from w2vcli.errors import W2VError
from w2vcli.suggestions import underscored
from w2vcli.vectors import Vectors, nonfinite_rows

SMOOTHING = 1e-3  # a word with this share of the text weighs half of what a rare one does


class Weighing:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors, shares = vectors, vectors.shares()
        self._weights = SMOOTHING / (SMOOTHING + shares)
        mass = shares * self._weights
        common = sum(mass[r] @ vectors.packed(r) for r in row_blocks(len(vectors), vectors.size))
        self._common: Doubles = np.divide(common, np.linalg.norm(common) or 1)

    def parts(self, words: list[str]) -> tuple[Ids, Floats]:
        """What each word adds to a text: its row of a table, or UNKNOWN; and the table."""
        vectors, index = self._vectors, self._vectors.index
        words = [w if w in index or underscored(w) not in index else underscored(w) for w in words]
        unseen = set(vectors.unseen(words))
        places = [place for place, word in enumerate(words) if word in index or word in unseen]
        rows = np.full(len(words), UNKNOWN, np.uint32)
        rows[places] = np.arange(len(places))
        limits.require_memory(4 * len(places) * vectors.size, "the corpus's words", "split it")
        table = np.empty((len(places), vectors.size), np.float32)
        for block in row_blocks(*table.shape, 1 << 22):
            some = [words[place] for place in places[block]]
            own = vectors.of_words(some).matrix.astype(np.float64)
            # Not a matrix product, whose rounding would depend on the other rows.
            own -= (own * self._common).sum(axis=1, keepdims=True) * self._common
            weights = [self._weights[index[word]] if word in index else 1 for word in some]
            table[block] = own * np.array(weights)[:, None]
        return rows, table


class TextVectors(Vectors):
    """Rows are worked out as they are written, so that they are never all in memory."""

    def __init__(self, weighing: Weighing, corpus: NumberedCorpus) -> None:
        self.words, self._corpus = corpus.names, corpus  # type: ignore[assignment]
        self.word_rows, self._table = weighing.parts(corpus.words)

    @property
    def size(self) -> int:
        return int(self._table.shape[1])

    @cached_property
    def matrix(self) -> Floats:  # type: ignore[override]
        limits.require_memory(4 * len(self) * self.size, "the texts' vectors", "write a file")
        return self.packed(slice(0, len(self)))

    def empty_rows(self) -> Ints:
        """Of the texts that have no known word."""
        found = (
            run.start + np.flatnonzero(self._corpus[run].as_rows(self.word_rows).lengths == 0)
            for run in self._corpus.runs(len(self))
        )
        return np.concatenate([np.empty(0, np.int64), *found])

    def nonfinite_rows(self) -> Ints:
        """Rows are checked as they are made."""
        return np.empty(0, np.int64)

    def packed(self, rows: slice) -> Floats:
        start, stop, _ = rows.indices(len(self))
        means = np.zeros((stop - start, self.size), np.float32)
        for run in self._corpus.runs(len(self), rows):
            texts = self._corpus[run].as_rows(self.word_rows)
            block = texts.add_rows(self._table, means[run.start - start : run.stop - start])
            block /= np.maximum(texts.lengths, 1)[:, None].astype(np.float32)
        for row in nonfinite_rows(means):
            raise W2VError(f"record {start + row + 1:,}: its words' vectors are too large to add")
        return means

    def _rows(self, rows: slice | Sequence[int]) -> Floats:
        return self.packed(rows) if isinstance(rows, slice) else self.matrix[rows]

    def __reduce__(self) -> tuple[object, ...]:
        return Vectors, (list(self.words), self.matrix)
