"""Computes each text's vector as a weighted mean of its words' vectors. See model/sif.py."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.lookup import find_token
from w2vcli.basics.arrays import Floats, Ids, Ints, row_slices
from w2vcli.basics.escapes import examples
from w2vcli.config import limits
from w2vcli.corpus.indexed import IndexedCorpus
from w2vcli.errors import W2VError, warn
from w2vcli.model.sif import SifWeighting
from w2vcli.model.vectors import Vectors, nonfinite_rows, normalize

UNKNOWN_WARNING = 0.25  # A larger share of unknown tokens gets a warning.
FEWEST_JUDGED_TOKENS = 100  # With fewer tokens than this, that warning is not given.


def word_parts(weighting: SifWeighting, words: list[str]) -> tuple[Ids, Floats]:
    """Computes the weighted vectors of a corpus's distinct words.

    Returns:
        A pair (rows, table). `table` is the matrix of weighted vectors. `rows` has each word's row
        number in `table`, or UNKNOWN for a word that has no vector.

    Raises:
        W2VError: The table would not fit in memory.
    """
    vectors, index = weighting.vectors, weighting.vectors.index
    words = [find_token(vectors, word) for word in words]
    unseen = set(vectors.unseen(words))
    places = [place for place, word in enumerate(words) if word in index or word in unseen]
    rows = np.full(len(words), UNKNOWN, np.uint32)
    rows[places] = np.arange(len(places))
    limits.require_memory(
        4 * len(places) * vectors.size, "the vectors of the corpus's words", "split the corpus"
    )
    table = np.empty((len(places), vectors.size), np.float32)
    for batch in row_slices(*table.shape, 1 << 22):
        table[batch] = weighting.rows_of([words[place] for place in places[batch]])
    return rows, table


class TextVectors(Vectors):
    """The vectors of a corpus's texts, with the texts' ids as the `words`.

    Rows are computed on demand, so writing them to a file needs little memory.
    """

    def __init__(self, weighting: SifWeighting, corpus: IndexedCorpus, normalizes: bool) -> None:
        self.words = corpus.names  # type: ignore[assignment]
        self.name = "the texts' vectors"
        self._corpus = corpus
        self.word_rows, self._table = word_parts(weighting, corpus.words)
        self._normalizes = normalizes

    @property
    def size(self) -> int:
        return int(self._table.shape[1])

    @cached_property
    def matrix(self) -> Floats:  # type: ignore[override]
        """All the texts' vectors. Raises W2VError if they would not fit in memory."""
        limits.require_memory(
            4 * len(self) * self.size, "the texts' vectors", "write them to a file instead"
        )
        return self.packed(slice(0, len(self)))

    def empty_rows(self) -> Ints:
        """Returns the rows of the texts that have no known word."""
        found = (
            run.start + np.flatnonzero(self._corpus[run].as_rows(self.word_rows).lengths == 0)
            for run in self._corpus.runs(len(self))
        )
        return np.concatenate([np.empty(0, np.int64), *found])

    def nonfinite_rows(self) -> Ints:
        """Returns an empty array, without computing any rows.

        No row can hold NaN or infinity, because `packed`, which computes the rows, refuses those.
        """
        return np.empty(0, np.int64)

    def packed(self, rows: slice) -> Floats:
        """Computes the vectors of a slice of the texts. A text with no known word gets zeros.

        Raises:
            W2VError: The sum of a text's word vectors overflows.
        """
        start, stop, _ = rows.indices(len(self))
        means = np.zeros((stop - start, self.size), np.float32)
        for run in self._corpus.runs(len(self), rows):
            texts = self._corpus[run].as_rows(self.word_rows)
            batch = texts.add_rows(self._table, means[run.start - start : run.stop - start])
            batch /= np.maximum(texts.lengths, 1)[:, None].astype(np.float32)
        if len(bad := nonfinite_rows(means)):
            raise W2VError(
                f"record {start + bad[0] + 1:,}: its words' vectors are too large to add"
            )
        return normalize(means) if self._normalizes else means

    def rows_at(self, rows: slice | Sequence[int]) -> Floats:
        return self.packed(rows) if isinstance(rows, slice) else self.matrix[rows]

    def __reduce__(self) -> tuple[object, ...]:
        return Vectors, (list(self.words), self.matrix, None, None, self.name)


def embed_corpus(
    weighting: SifWeighting, corpus: IndexedCorpus, normalizes: bool = False
) -> tuple[TextVectors, list[int]]:
    """Returns the texts' vectors, and the row numbers of the texts that have no known word.

    A warning is issued if there are such texts, or if many tokens are unknown. With `normalizes`,
    each vector is scaled to length 1.

    Raises:
        W2VError: The vectors of the corpus's words would not fit in memory.
    """
    texts = TextVectors(weighting, corpus, normalizes)
    tokens = corpus.counts.sum()
    unknown = corpus.counts[texts.word_rows == UNKNOWN].sum() / max(tokens, 1)
    fix = ""
    if unknown > UNKNOWN_WARNING:
        fix = "; check that `tokenize` and `lowercase` match how the model was trained"
    if empty := texts.empty_rows().tolist():
        warn(
            f"{len(empty):,} of {len(texts):,} records have no known word, and get zeros: "
            f"{examples([texts.words[row] for row in empty[:10]])}{fix}"
        )
    elif unknown > UNKNOWN_WARNING and tokens >= FEWEST_JUDGED_TOKENS:
        warn(f"the model does not know {unknown:.0%} of the tokens{fix}")
    return texts, empty
