"""Scores a word similarity test set, by correlating cosines with human ratings of word pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli.analysis.lookup import find_test_words, folded
from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.basics.arrays import Flags
from w2vcli.model.vectors import Vectors, normalize


@dataclass
class PairsScore:
    """The correlations between the cosines and the ratings of a test set's word pairs.

    A correlation is NaN if it covers fewer than two pairs, or if either series is constant.

    Attributes:
        spearman: Spearman's rank correlation over the answered pairs.
        pearson: Pearson's correlation over the answered pairs.
        answered: How many pairs have a vector for both words. The other pairs are skipped.
        total: How many pairs the test set has.
        unseen: How many of the answered pairs have an out-of-vocabulary word, whose vector was
            built from its character n-grams.
        spearman_in_vocabulary: `spearman` without the pairs that have an out-of-vocabulary word, so
            that models with and without subwords can be compared.
        pearson_in_vocabulary: `pearson` without those pairs.
    """

    spearman: float
    pearson: float
    answered: int
    total: int
    unseen: int
    spearman_in_vocabulary: float
    pearson_in_vocabulary: float


def evaluate_pairs(
    vectors: Vectors,
    pairs: list[tuple[str, str, float]],
    fold: Callable[[str], str] = folded,
    spelling: Callable[[str], str] = str,
) -> PairsScore:
    """Scores the pairs in which both words have a trained vector.

    Args:
        vectors: The vectors to score.
        pairs: The test set, as two words and a rating for each pair.
        fold: Gives the key by which words are matched with the vocabulary.
        spelling: Rewrites an out-of-vocabulary word before its n-grams are taken.
    """
    found = find_test_words(vectors, {word for pair in pairs for word in pair[:2]}, fold, spelling)
    untrained = set(vectors.of_words(list(found.values())).untrained.tolist())
    found = {word: form for at, (word, form) in enumerate(found.items()) if at not in untrained}
    known = [(found[a], found[b], score) for a, b, score in pairs if a in found and b in found]
    asked = vectors.of_words([word for pair in known for word in pair[:2]])
    unit = normalize(asked.matrix.copy())
    cosines = (unit[::2] * unit[1::2]).sum(axis=1)
    scores = np.array([score for _, _, score in known])
    has_rows = np.array([a in vectors.index and b in vectors.index for a, b, _ in known], bool)

    def correlations(some: Flags | slice) -> tuple[float, float]:
        return spearman(scores[some], cosines[some]), pearson(scores[some], cosines[some])

    counts = len(known), len(pairs), int(np.count_nonzero(~has_rows))
    return PairsScore(*correlations(slice(None)), *counts, *correlations(has_rows))
