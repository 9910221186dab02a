"""Compares the cosines of word pairs with people's ratings of them."""

from collections.abc import Callable
from dataclasses import dataclass

from w2vcli.analysis.lookup import find_test_words, folded
from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.model.vectors import Vectors, normalize


@dataclass
class PairsScore:
    """The correlations over the pairs whose words are known."""

    spearman: float
    pearson: float
    answered: int
    total: int
    unseen: int = 0  # This counts the answered pairs with a word that is known by spelling.


def evaluate_pairs(
    vectors: Vectors,
    pairs: list[tuple[str, str, float]],
    fold: Callable[[str], str] = folded,
    spelling: Callable[[str], str] = str,
) -> PairsScore:
    """Scores the pairs whose words are found. `spelling` rewrites a word for its n-grams."""
    found = find_test_words(vectors, {word for pair in pairs for word in pair[:2]}, fold, spelling)
    known = [(found[a], found[b], score) for a, b, score in pairs if a in found and b in found]
    asked = vectors.of_words([word for pair in known for word in pair[:2]])
    unit = normalize(asked.matrix.copy())
    cosines = (unit[::2] * unit[1::2]).sum(axis=1)
    scores = [score for _, _, score in known]
    unseen = sum(a not in vectors.index or b not in vectors.index for a, b, _ in known)
    correlations = spearman(scores, cosines), pearson(scores, cosines)
    return PairsScore(*correlations, answered=len(known), total=len(pairs), unseen=unseen)
