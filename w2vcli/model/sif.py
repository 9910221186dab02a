"""Smooth inverse frequency (SIF): what each word adds to the vector of a text.

It gives rare words more weight, and removes the direction that all words share. Both come from the
model, so no text's vector depends on another text.

The rows of a contrastive model have their weights in them already, and are used as they are.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats, row_slices
from w2vcli.model.vectors import Vectors

SMOOTHING = 1e-3  # A word with this share of the text weighs half as much as a rare word.


class SifWeighting:
    """Each word's weight in a text, and the common direction that is removed."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors
        if vectors.is_weighted:
            return
        shares = vectors.shares()
        weights = SMOOTHING / (SMOOTHING + shares)
        self._weights = np.append(weights, 1)  # The last one is for out-of-vocabulary words.
        mass = shares * weights
        common = sum(mass[r] @ vectors.packed(r) for r in row_slices(len(vectors), vectors.size))
        self._common: Doubles = np.divide(common, np.linalg.norm(common) or 1)

    def rows_of(self, words: list[str]) -> Floats:
        """Returns rows whose mean is a text's vector. A word known by its spelling weighs 1."""
        vectors = self.vectors
        rows = [vectors.index.get(word, -1) for word in words]
        found = vectors.of_words(words).matrix if -1 in rows else vectors.rows_at(rows)
        if vectors.is_weighted:
            return np.ascontiguousarray(found)
        own = found.astype(np.float64)
        # A matrix product would round differently depending on the other rows.
        own -= (own * self._common).sum(axis=1, keepdims=True) * self._common
        own *= self._weights.take(rows)[:, None]
        return own.astype(np.float32)
