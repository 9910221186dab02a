"""Compares the cosines of word pairs with people's ratings of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli.analysis.lookup import find_test_words, folded
from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.basics.arrays import Flags
from w2vcli.model.vectors import Vectors, normalize


@dataclass
class PairsScore:
    """The correlations over the pairs whose words are known."""

    spearman: float
    pearson: float
    answered: int
    total: int
    unseen: int  # This counts the answered pairs with an out-of-vocabulary word.
    # These leave those pairs out, so that models with and without subwords can be compared.
    spearman_in_vocabulary: float
    pearson_in_vocabulary: float


def evaluate_pairs(
    vectors: Vectors,
    pairs: list[tuple[str, str, float]],
    fold: Callable[[str], str] = folded,
    spelling: Callable[[str], str] = str,
) -> PairsScore:
    """Scores the pairs whose words are found and trained.

    `spelling` rewrites a word for its n-grams.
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
