"""Finds the words that two sets of vectors share, and the rotation that aligns the sets."""

from functools import cached_property

import numpy as np

from w2vcli.analysis.neighbors import near_each
from w2vcli.arrays import Doubles
from w2vcli.vectors import Vectors
from w2vcli.vocab import SENTENCE_MARK

ANCHORS = 10_000  # The most frequent words serve as anchors, since their vectors are the surest.
STEADY_SHARE = 0.8
REFITS = 2
OVERLAP_WORDS = 1000
OVERLAP_NEIGHBORS = 10


class Shared:
    """Both sides' vectors of the shared words. The words most frequent in both come first."""

    def __init__(self, a: Vectors, b: Vectors) -> None:
        in_b = set(_placed(b))
        words = [word for word in _placed(a) if word in in_b]
        rows_a, rows_b = (np.array(side.rows_among(words), np.int64) for side in (a, b))
        self.by_counts = all(side.counts is not None and side.counts.any() for side in (a, b))
        rarity = self._rarity(a)[rows_a] + self._rarity(b)[rows_b]
        order = np.argsort(rarity, kind="stable")
        self.a, self.b = a.take(rows_a[order].tolist()), b.take(rows_b[order].tolist())
        self.words = self.a.words
        self.anchors = slice(max(ANCHORS, 4 * a.size))

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def rotation(self) -> Doubles:
        """The Procrustes rotation from B's space to A's. Each refit drops the worst anchors."""
        a, b = (side.unit(self.anchors).astype(np.float64) for side in (self.a, self.b))
        rotation = _procrustes(a, b)
        steady = int(STEADY_SHARE * len(a))
        for _ in range(REFITS if steady >= 2 * max(self.a.size, self.b.size) else 0):
            kept = np.argsort(np.linalg.norm(a - b @ rotation, axis=1), kind="stable")[:steady]
            rotation = _procrustes(a[kept], b[kept])
        return rotation

    def overlap(self) -> float:
        """Returns the mean share of neighbours that the sides agree on, over all ranks."""
        rows = np.linspace(0, len(self) - 1, min(len(self), OVERLAP_WORDS)).round().astype(int)
        near_a, near_b = (
            near_each(side, side.take(rows.tolist()), OVERLAP_NEIGHBORS)
            for side in (self.a, self.b)
        )
        pairs = zip(map(dict, near_a), map(dict, near_b), strict=True)
        return float(np.mean([len(a.keys() & b.keys()) / len(a) for a, b in pairs]))

    def _rarity(self, side: Vectors) -> Doubles:
        if self.by_counts and side.counts is not None:
            return 1 / np.maximum(side.counts, 0.5)
        return 1 / (side.shares() + 1e-12)


def _placed(side: Vectors) -> list[str]:
    """Returns the words that can be compared: not </s>, and none with a row of zeros."""
    placed = zip(side.words, np.asarray(side.matrix.any(axis=1)).tolist(), strict=True)
    return [word for word, is_placed in placed if is_placed and word != SENTENCE_MARK]


def _procrustes(a: Doubles, b: Doubles) -> Doubles:
    left, _, right = np.linalg.svd(b.T @ a, full_matrices=False)
    return np.asarray(left @ right)
