"""Finds the words that two sets of vectors share, and the rotation that aligns the sets."""

from functools import cached_property

import numpy as np

from w2vcli.analysis.queries.neighbors import near_each
from w2vcli.basics.arrays import Doubles, Flags, Ints
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import SENTENCE_MARK

# This many of the most frequent words are the anchors, because their vectors are the most reliable.
ANCHORS = 10_000
# Each refit of the rotation uses this share of the anchors: the ones that fit best.
STEADY_SHARE = 0.8
REFITS = 2
# After continued training, a word is compared only if it occurred at least this often in the new
# text. A rarer word has hardly moved from its earlier vector.
FEWEST_USES = 5
OVERLAP_WORDS = 1000
OVERLAP_NEIGHBORS = 10


class Shared:
    """The words that both A and B have trained, with both sides' vectors, the most frequent first.

    Attributes:
        a: A's vectors of the shared words.
        b: B's vectors of the shared words, in the same order, and named by A's words.
        words: The shared words.
        anchors: The rows of the anchors. The anchors are the most frequent shared words, by which
            the sides are aligned and against which changes are measured.
        untrained: How many words are on both sides, but are left out because one side has hardly or
            never trained them.
        by_counts: Whether both sides have counts. If not, frequencies are estimated for the side or
            sides without counts from the order of the words.
        dictionary: The translation from A's words to B's, or None.
    """

    def __init__(self, a: Vectors, b: Vectors, dictionary: dict[str, str] | None = None) -> None:
        """Pairs the equal words of A and B, or only the words that a `dictionary` pairs."""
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
        """The orthogonal Procrustes rotation from B's space to A's, fitted to the anchors.

        If there are enough anchors, the fit is repeated without the anchors that fit worst.
        """
        a, b = (side.unit(self.anchors).astype(np.float64) for side in (self.a, self.b))
        rotation = _procrustes(a, b)
        steady = int(STEADY_SHARE * len(a))
        for _ in range(REFITS if steady >= 2 * max(self.a.size, self.b.size) else 0):
            kept = np.argsort(np.linalg.norm(a - b @ rotation, axis=1), kind="stable")[:steady]
            rotation = _procrustes(a[kept], b[kept])
        return rotation

    def unmoved(self) -> int:
        """Returns how many words have exactly the same vector on both sides."""
        return int((self.a.matrix == self.b.matrix).all(axis=1).sum())

    def overlap(self, threads: int) -> float:
        """Returns the mean share of a word's nearest neighbours that are the same on both sides.

        The mean is over a sample of words that is spread evenly over the frequency ranks.
        """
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
    """Returns the words that can be compared: all but </s> and words whose vector is all zeros."""
    placed = zip(side.words, np.asarray(side.matrix.any(axis=1)).tolist(), strict=True)
    return [word for word, is_placed in placed if is_placed and word != SENTENCE_MARK]


def _own_counts(side: Vectors) -> Ints | None:
    """Returns the counts of the last run if the side was fine-tuned, and else its plain counts."""
    return side.counts if side.trained_counts is None else side.trained_counts


def _is_trained(side: Vectors) -> Flags:
    """Marks the words that occurred often enough in the side's last run to be compared."""
    if side.trained_counts is not None:
        return side.trained_counts >= FEWEST_USES
    if side.counts is None or not side.counts.any():
        return np.ones(len(side), bool)
    # A run from scratch has no word with a count of 0. Such a word was inherited from earlier
    # vectors, which shows that the run continued training.
    fewest = FEWEST_USES if side.counts.min() == 0 else 1
    return side.counts >= fewest


def _procrustes(a: Doubles, b: Doubles) -> Doubles:
    left, _, right = np.linalg.svd(b.T @ a, full_matrices=False)
    return np.asarray(left @ right)
