"""Vectors that were made elsewhere, checked as a file's would be."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.api.vectors import WordVectors
from w2vcli.api.word_lists import Word
from w2vcli.errors import W2VError
from w2vcli.vectors import Vectors, nonfinite_rows
from w2vcli.vocab import spelled


def from_arrays(
    words: Iterable[Word], matrix: ArrayLike, counts: ArrayLike | None = None
) -> WordVectors:
    """Vectors with a copy of this matrix, which has a row for each word."""
    vectors = Vectors(list(map(spelled, words)), np.array(matrix, np.float32))
    if vectors.matrix.ndim != 2 or len(vectors.matrix) != len(vectors) or not vectors.matrix.size:
        raise W2VError(
            f"{len(vectors):,} words need a row each, and the matrix has the shape "
            f"{vectors.matrix.shape}"
        )
    if counts is not None:
        vectors.counts = np.array(counts, np.int64)
        if vectors.counts.shape != (len(vectors),) or vectors.counts.min() < 0:
            raise W2VError(f"{len(vectors):,} words need a count each, of 0 or more")
    unfit = (row for row, word in enumerate(vectors.words) if not word or {"\n", "\0"} & set(word))
    for flaw, rows in (
        ("is empty, or holds a line feed or a NUL", unfit),
        ("occurs twice", vectors.duplicate_rows()),
        ("has NaN or infinity in its vector", nonfinite_rows(vectors.matrix).tolist()),
    ):
        for row in rows:
            raise W2VError(f"row {row + 1}: the word {vectors.words[row]!r} {flaw}")
    return WordVectors(vectors, "these vectors")


def from_gensim(vectors: Any) -> WordVectors:
    """A copy of gensim's KeyedVectors, or of the vectors of one of its models."""
    keyed = getattr(vectors, "wv", vectors)
    counts = keyed.expandos.get("count")
    # Where a file has no counts, gensim makes them up, counting down.
    if np.array_equal(counts, np.arange(len(keyed), 0, -1)):
        counts = None
    return from_arrays(keyed.index_to_key, keyed.vectors, counts)
