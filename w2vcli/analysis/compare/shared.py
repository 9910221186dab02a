"""Finds the words that two sets of vectors share, and the rotation that aligns the sets."""

from functools import cached_property

import numpy as np

from w2vcli.analysis.queries.neighbors import near_each
from w2vcli.basics.arrays import Doubles, Flags, Ints
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import SENTENCE_MARK

ANCHORS = 10_000  # The most frequent words serve as anchors, since their vectors are the surest.
STEADY_SHARE = 0.8
REFITS = 2
FEWEST_USES = 5  # A run that went on from a model leaves a rarer word nearly where it was.
OVERLAP_WORDS = 1000
OVERLAP_NEIGHBORS = 10


class Shared:
    """Both sides' vectors of the words that both have trained, the most frequent first."""

    def __init__(self, a: Vectors, b: Vectors, dictionary: dict[str, str] | None = None) -> None:
        """A `dictionary` leads from A's words to B's. Both sides then have A's words."""
        in_a, in_b = _placed(a), set(_placed(b))
        self.dictionary = dictionary
        pairs = {word: word if dictionary is None else dictionary.get(word, "") for word in in_a}
        pairs = {word: other for word, other in pairs.items() if other in in_b}
        rows_a = np.array(a.rows_among(pairs), np.int64)
        rows_b = np.array(b.rows_among(pairs.values()), np.int64)
        is_trained = _is_trained(a)[rows_a] & _is_trained(b)[rows_b]
        self.untrained = int(np.count_nonzero(~is_trained))
        rows_a, rows_b = rows_a[is_trained], rows_b[is_trained]

        a, b = (side.changed(counts=_own_counts(side), trained_counts=None) for side in (a, b))
        self.by_counts = all(side.counts is not None and side.counts.any() for side in (a, b))
        rarity = self._rarity(a)[rows_a] + self._rarity(b)[rows_b]
        order = np.argsort(rarity, kind="stable")
        self.a = a.take(rows_a[order].tolist())
        self.b = b.take(rows_b[order].tolist()).changed(words=self.a.words)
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

    def unmoved(self) -> int:
        """Returns how many words have the very same vector on both sides."""
        return int((self.a.matrix == self.b.matrix).all(axis=1).sum())

    def overlap(self, threads: int) -> float:
        """Returns the mean share of neighbours that the sides agree on, over all ranks."""
        rows = np.linspace(0, len(self) - 1, min(len(self), OVERLAP_WORDS)).round().astype(int)
        near_a, near_b = (
            list(near_each(side, side.take(rows.tolist()), OVERLAP_NEIGHBORS, threads=threads))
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


def _own_counts(side: Vectors) -> Ints | None:
    return side.counts if side.trained_counts is None else side.trained_counts


def _is_trained(side: Vectors) -> Flags:
    if side.trained_counts is not None:
        return side.trained_counts >= FEWEST_USES
    if side.counts is None or not side.counts.any():
        return np.ones(len(side), bool)
    fewest = FEWEST_USES if side.counts.min() == 0 else 1  # A 0 shows that it went on from vectors.
    return side.counts >= fewest


def _procrustes(a: Doubles, b: Doubles) -> Doubles:
    left, _, right = np.linalg.svd(b.T @ a, full_matrices=False)
    return np.asarray(left @ right)
