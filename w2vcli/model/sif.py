"""Smooth inverse frequency (SIF) weighting, which says what each word adds to a text's vector.

SIF gives rare words more weight, and removes the direction that all words share. The weights and
the direction both come from the model, so a text's vector does not depend on any other text.

The vectors of a contrastive model already include their weights, and are used unchanged.
"""

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats, row_slices
from w2vcli.model.vectors import Vectors

SMOOTHING = 1e-3  # A word with this share of the tokens has half the weight of a very rare word.


class SifWeighting:
    """Each word's weight in a text, and the common direction that is removed."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors
        if vectors.is_weighted:
            return
        shares = vectors.shares()
        weights = SMOOTHING / (SMOOTHING + shares)
        self._weights = np.append(weights, 1)  # The last weight is for out-of-vocabulary words.
        mass = shares * weights
        common = sum(mass[r] @ vectors.packed(r) for r in row_slices(len(vectors), vectors.size))
        self._common: Doubles = np.divide(common, np.linalg.norm(common) or 1)

    def rows_of(self, words: list[str]) -> Floats:
        """Returns the words' weighted vectors, whose mean over a text is the text's vector.

        An out-of-vocabulary word gets its vector from its n-grams, and has the weight 1.

        Raises:
            UnknownWord: A word has no vector.
        """
        vectors = self.vectors
        rows = [vectors.index.get(word, -1) for word in words]
        found = vectors.of_words(words).matrix if -1 in rows else vectors.rows_at(rows)
        if vectors.is_weighted:
            return np.ascontiguousarray(found)
        own = found.astype(np.float64)
        # This avoids a matrix product, whose rounding would depend on the other rows in the batch.
        own -= (own * self._common).sum(axis=1, keepdims=True) * self._common
        own *= self._weights.take(rows)[:, None]
        return own.astype(np.float32)
